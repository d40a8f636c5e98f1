//! Classic probes: k cells anywhere in an array. Bits, counters, layers and generations use them.

mod array;
pub(crate) mod batch;
mod fill;
pub(crate) mod fold;
pub(crate) mod ring;

pub(crate) use array::Array;
pub(crate) use fill::Fill;

use crate::arch::prefetch;
use crate::base::error::{Error, Result};
use crate::base::geometry::{Geometry, MAX_COUNT, MAX_HASHES};
use crate::base::math::{mulhi, one_minus_exp_neg, pow};
use crate::base::storage::Source;
use crate::hash::Digest;
use crate::kinds::layout::Grid;

pub(crate) const GRID: Grid = Grid {
    step: 64,
    most_steps: MAX_COUNT / 64,
    hashes: &[],
    unit: 1,
    generations: 0,
};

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

#[inline(always)]
pub(crate) fn of(digest: Digest, geometry: &Geometry) -> Cells {
    cells(digest, geometry.cells, geometry.hashes)
}

impl Cells {
    /// Starts to fetch the cells of the array at `offset`, which has 2^`shift` in a byte.
    #[inline(always)]
    pub(crate) fn fetch(self, payload: &[u8], offset: u64, shift: u32) {
        let start = payload.as_ptr().wrapping_add(offset as usize);
        self.for_each(|cell| prefetch(start.wrapping_add((cell >> shift) as usize)));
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
        let Some(byte) = bits.get_mut((cell / 8) as usize) else {
            return Err(Error::Truncated);
        };
        new += u64::from(*byte & 1 << (cell % 8) == 0);
        *byte |= 1 << (cell % 8);
    }
    Ok(new)
}

/// Checks the cells and hash count of a geometry, and passes on whether the rest `suits` its kind.
#[inline(always)]
pub(crate) const fn check(geometry: &Geometry, suits: bool) -> Result<()> {
    if suits && geometry.cells > 0 && matches!(geometry.hashes, 1..=MAX_HASHES) {
        Ok(())
    } else {
        Err(Error::InvalidGeometry)
    }
}

/// The chance that a stranger's digest probes like one of `keys` others. Classic probes ignore
/// the digest's lowest bit.
pub(crate) const fn collisions(keys: f64) -> f64 {
    keys / (1u64 << 63) as f64
}

/// Goel and Gupta's upper bound: the textbook rate with half a key more and one bit fewer. The
/// textbook's own is too low for tiny filters.
pub(crate) const fn rate(cells: u64, hashes: u8, keys: u64) -> f64 {
    if cells == 1 {
        return 1.0;
    }
    let fill = one_minus_exp_neg(hashes as f64 * (keys as f64 + 0.5) / (cells - 1) as f64);
    pow(fill, hashes as u64) + collisions(keys as f64)
}
