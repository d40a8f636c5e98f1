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

/// Writes bits in turn, and changes no byte after the last of them.
pub(super) struct Writer<'a> {
    rest: &'a mut [u8],
    pending: u64,
    used: u32,
}

impl<'a> Writer<'a> {
    pub(super) fn new(bytes: &'a mut [u8]) -> Self {
        Self {
            rest: bytes,
            pending: 0,
            used: 0,
        }
    }

    /// Adds the 1 to 64 bits of `value`.
    #[inline(always)]
    pub(super) fn push(&mut self, value: u64, width: u32) {
        self.pending |= value << self.used;
        if self.used + width >= 64 {
            if let Some((word, rest)) = core::mem::take(&mut self.rest).split_first_chunk_mut() {
                (*word, self.rest) = (self.pending.to_le_bytes(), rest);
            }
            self.pending = value >> 1 >> (63 - self.used);
        }
        self.used = (self.used + width) % 64;
    }

    /// Fills the last byte with zeros.
    pub(super) fn finish(self) {
        let bytes = self.pending.to_le_bytes().into_iter();
        let places = self.rest.iter_mut().take(self.used.div_ceil(8) as usize);
        places.zip(bytes).for_each(|(place, byte)| *place = byte);
    }
}
