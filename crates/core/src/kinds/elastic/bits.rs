//! Strings of bits in bytes, lowest bit first. Each function may touch the 8 bytes that start at
//! its last bit's byte, and the directory that ends a payload leaves room for that.

use crate::base::error::{Error, Result};
use crate::base::storage::Source;

/// The bits that a word holds from any bit of its first byte.
pub(super) const WINDOW: u32 = 57;

/// The lowest `width` bits, for a width below 64.
#[inline(always)]
pub(super) const fn mask(width: u32) -> u64 {
    (1u64 << (width % 64)) - 1
}

/// At least `WINDOW` bits, from bit `at` on.
#[inline(always)]
pub(super) fn window(source: &mut impl Source, at: u64) -> Result<u64> {
    Ok(load(source, at / 8)? >> (at % 8))
}

/// The word at a byte's offset.
#[inline(always)]
pub(super) fn load(source: &mut impl Source, offset: u64) -> Result<u64> {
    source.with(offset, |word| u64::from_le_bytes(*word))
}

#[inline(always)]
fn word(bytes: &mut [u8], at: u64) -> Result<&mut [u8; 8]> {
    let rest = bytes.get_mut((at / 8) as usize..);
    rest.and_then(<[u8]>::first_chunk_mut)
        .ok_or(Error::Malformed)
}

/// Writes the `width` bits of `value` from bit `at` on. They must fit a window.
#[inline(always)]
pub(super) fn put(bytes: &mut [u8], at: u64, width: u32, value: u64) -> Result<()> {
    let word = word(bytes, at)?;
    let others = u64::from_le_bytes(*word) & !(mask(width) << (at % 8));
    *word = (others | value << (at % 8)).to_le_bytes();
    Ok(())
}

/// Moves the bits from `from` to `to` up by 1 to 63 places, and zeroes the rest of their last
/// byte if `pad`. The bits that they leave hold anything.
#[inline(always)]
pub(super) fn shift_up(bytes: &mut [u8], from: u64, to: u64, by: u32, pad: bool) -> Result<()> {
    let (start, end) = (from / 8, to + u64::from(by) - from / 8 * 8);
    let words = bytes.get_mut(start as usize..(start + end / 64 * 8 + 8) as usize);
    let words = words.ok_or(Error::Malformed)?.as_chunks_mut::<8>().0;
    let (Some(&first), Some(&last)) = (words.first(), words.last()) else {
        return Err(Error::Malformed);
    };
    let mut carry = 0;
    for word in words.iter_mut() {
        let old = u64::from_le_bytes(*word);
        *word = (old << by | carry).to_le_bytes();
        carry = old >> (64 - by);
    }
    let restore = |word: Option<&mut [u8; 8]>, old: [u8; 8], kept: u64| {
        if let Some(word) = word {
            let new = u64::from_le_bytes(*word) & !kept;
            *word = (new | u64::from_le_bytes(old) & kept).to_le_bytes();
        }
    };
    restore(words.first_mut(), first, mask(from as u32 % 8));
    let after = !mask(end as u32 % 64);
    let padding = if pad {
        mask(end.wrapping_neg() as u32 % 8) << (end % 64)
    } else {
        0
    };
    restore(
        words.last_mut(),
        (u64::from_le_bytes(last) & !padding).to_le_bytes(),
        after,
    );
    Ok(())
}

/// Writes bits in turn, up to the end of some bytes.
pub(super) struct Writer<'a> {
    bytes: &'a mut [u8],
    /// The first byte that is not yet whole, and its bits so far.
    at: usize,
    pending: u64,
    used: u32,
}

impl<'a> Writer<'a> {
    /// Starts at a bit, and clears those before it in its byte.
    pub(super) fn after(bytes: &'a mut [u8], bit: u32) -> Self {
        Self {
            bytes,
            at: bit as usize / 8,
            pending: 0,
            used: bit % 8,
        }
    }

    /// Adds the bits of `value`, which must fit a window.
    #[inline(always)]
    pub(super) fn push(&mut self, value: u64, width: u32) {
        (self.pending, self.used) = (self.pending | value << self.used, self.used + width);
        match self.bytes.get_mut(self.at..self.at + 8) {
            Some(word) => word.copy_from_slice(&self.pending.to_le_bytes()),
            None => self.flush(),
        }
        let whole = self.used / 8;
        self.pending = self.pending >> (4 * whole) >> (4 * whole);
        (self.at, self.used) = (self.at + whole as usize, self.used % 8);
    }

    /// Writes what is pending. The rest of its byte is zeros.
    #[inline(always)]
    pub(super) fn flush(&mut self) {
        let mut pending = self.pending;
        for byte in self.bytes.iter_mut().skip(self.at).take(8) {
            (*byte, pending) = (pending as u8, pending >> 8);
        }
    }
}
