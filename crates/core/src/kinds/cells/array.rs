//! Kinds whose whole payload is one array of cells. They estimate, merge and fold alike.

use super::Fill;
use crate::arch::Kernel;
use crate::base::error::{Error, Field, Result};
use crate::base::geometry::Geometry;
use crate::base::storage::Writable;
use crate::base::types;
use crate::kinds::abilities::{Merge, Side};
use crate::kinds::layout::Estimate;

/// The defaults are for cells that are bits, with a key's cells anywhere.
pub(crate) trait Array: types::Merge + types::Fold {
    /// The cells in use in either of two payloads.
    fn fill(geometry: &Geometry, kernel: Kernel, both: [&[u8]; 2]) -> Fill {
        Fill::of_bits(geometry, kernel, both)
    }

    fn rate(geometry: &Geometry, kernel: Kernel, payload: &[u8]) -> f64 {
        Self::fill(geometry, kernel, [payload; 2]).rate()
    }

    /// One byte of a union.
    #[inline(always)]
    fn either(ours: u8, theirs: u8) -> u8 {
        ours | theirs
    }

    /// One byte of an intersection.
    #[inline(always)]
    fn both(ours: u8, theirs: u8) -> u8 {
        ours & theirs
    }

    /// The rate that `keys` keys would have in `cells`, judged by the first `sample` units.
    fn folded_rate(geometry: &Geometry, payload: &[u8], cells: u64, sample: u64, keys: f64) -> f64;

    /// Moves the keys into the first `cells`.
    fn fold_cells(geometry: &Geometry, payload: &mut [u8], cells: u64) -> Result<()>;
}

impl<L: Array> Estimate for L {
    fn estimated_keys(geometry: &Geometry, kernel: Kernel, payload: &[u8]) -> f64 {
        L::fill(geometry, kernel, [payload; 2]).keys()
    }

    fn estimated_rate(geometry: &Geometry, kernel: Kernel, payload: &[u8]) -> f64 {
        L::rate(geometry, kernel, payload)
    }

    fn is_overfull(geometry: &Geometry, kernel: Kernel, payload: &[u8]) -> bool {
        L::fill(geometry, kernel, [payload; 2]).exceeds(geometry.capacity)
    }
}

impl<L: Array> Merge for L {
    fn check_alike(ours: &Geometry, theirs: &Geometry) -> Result<()> {
        if ours.cells != theirs.cells {
            Err(Error::Mismatch(Field::Size))
        } else if ours.hashes != theirs.hashes {
            Err(Error::Mismatch(Field::Hashes))
        } else {
            Ok(())
        }
    }

    fn unite(_: &mut Geometry, storage: &mut impl Writable, other: Side<'_>) -> Result<()> {
        combine(storage.payload_mut(), other.1, L::either);
        Ok(())
    }

    fn intersect(_: &mut Geometry, storage: &mut impl Writable, other: Side<'_>) -> Result<()> {
        combine(storage.payload_mut(), other.1, L::both);
        Ok(())
    }

    fn keys_in_either(kernel: Kernel, ours: Side<'_>, theirs: Side<'_>) -> f64 {
        L::fill(ours.0, kernel, [ours.1, theirs.1]).keys()
    }
}

#[inline]
fn combine(ours: &mut [u8], theirs: &[u8], byte: impl Fn(u8, u8) -> u8) {
    for (ours, &theirs) in ours.iter_mut().zip(theirs) {
        *ours = byte(*ours, theirs);
    }
}
