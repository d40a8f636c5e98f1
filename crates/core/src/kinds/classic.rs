//! Classic probes: k cells anywhere in the array. Counters, layers and generations use them too.

use super::{Source, mulhi};
use crate::{Digest, Error, Result};

/// A multiplier with good spectral properties modulo 2^64. Each step gives a fresh 64-bit
/// fraction, where double hashing would give small filters only m² different probe sequences.
const STEP: u64 = 0xd134_2543_de82_ef95;

/// The cells of one key.
#[derive(Clone, Copy)]
pub(crate) struct Cells {
    state: u64,
    range: u64,
    left: u8,
}

#[inline(always)]
pub(crate) fn cells(digest: Digest, range: u64, hashes: u8) -> Cells {
    Cells {
        state: digest.0 | 1,
        range,
        left: hashes,
    }
}

impl Iterator for Cells {
    type Item = u64;

    #[inline(always)]
    fn next(&mut self) -> Option<u64> {
        self.left = self.left.checked_sub(1)?;
        let cell = mulhi(self.state, self.range);
        self.state = self.state.wrapping_mul(STEP);
        Some(cell)
    }
}

/// Whether all of `cells` are set in the bit array at `offset`.
#[inline]
pub(crate) fn contains(source: &mut impl Source, offset: u64, cells: Cells) -> Result<bool> {
    for cell in cells {
        let [byte] = source.read(offset + cell / 8)?;
        if byte & 1 << (cell % 8) == 0 {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Sets `cells`, and counts those that were clear.
#[inline]
pub(crate) fn insert(bits: &mut [u8], cells: impl Iterator<Item = u64>) -> Result<u64> {
    let mut new = 0;
    for cell in cells {
        let byte = bits.get_mut((cell / 8) as usize).ok_or(Error::Truncated)?;
        new += u64::from(*byte & 1 << (cell % 8) == 0);
        *byte |= 1 << (cell % 8);
    }
    Ok(new)
}
