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

/// The probes between tests for an early answer. A branch after each would be mispredicted half
/// the time, which costs a large CPU more than the probes that it saves.
pub(crate) const BURST: u8 = if cfg!(target_os = "none") { 1 } else { 4 };

/// Whether all of `cells` are set in the bit array at `offset`.
#[inline(always)]
pub(crate) fn contains(source: &mut impl Source, offset: u64, mut cells: Cells) -> Result<bool> {
    let mut all = 1;
    while cells.left > 0 && all != 0 {
        for _ in 0..BURST {
            let Some(cell) = cells.next() else { break };
            let [byte] = source.read(offset + cell / 8)?;
            all &= u32::from(byte) >> (cell % 8);
        }
    }
    Ok(all != 0)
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
