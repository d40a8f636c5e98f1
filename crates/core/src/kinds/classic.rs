//! One array of bits, with a key's cells anywhere in it.

use crate::arch::Kernel;
use crate::base::error::{Error, Result};
use crate::base::geometry::{Geometry, whole_words};
use crate::base::storage::{Source, Writable};
use crate::batch::pipeline::{Chunk, Results};
use crate::hash::Digest;
use crate::kinds::abilities::{Insert, InsertChunk, Share};
use crate::kinds::cells::{self, Array, fold};
use crate::kinds::layout::{Grid, Layout, QueryChunk};

kind!(Classic);

/// A byte has 2^`SHIFT` cells.
const SHIFT: u32 = 3;

impl Classic {
    pub(crate) const GRID: Grid = cells::GRID;

    #[inline(always)]
    pub(crate) const fn check(geometry: &Geometry) -> Result<()> {
        cells::check(geometry, geometry.generations == 0)
    }

    #[inline(always)]
    pub(crate) const fn bytes(geometry: &Geometry) -> u64 {
        whole_words(geometry.cells)
    }

    pub(crate) const fn rate_at(geometry: &Geometry, keys: u64) -> f64 {
        cells::rate(geometry.cells, geometry.hashes, keys)
    }
}

impl Layout for Classic {
    #[inline(always)]
    fn contains(
        geometry: &Geometry,
        _: Kernel,
        source: &mut impl Source,
        digest: Digest,
    ) -> Result<bool> {
        cells::contains(source, 0, cells::of(digest, geometry))
    }
}

impl QueryChunk for Classic {
    fn contains_chunk(
        geometry: &Geometry,
        _: Kernel,
        payload: &[u8],
        chunk: Chunk<'_>,
        results: &mut [bool],
    ) -> Result<()> {
        cells::batch::contains::<SHIFT>(geometry, payload, chunk, results)
    }
}

impl InsertChunk for Classic {
    fn insert_chunk(
        geometry: &Geometry,
        kernel: Kernel,
        storage: &mut impl Writable,
        chunk: Chunk<'_>,
        results: impl Results,
    ) -> Result<()> {
        cells::batch::insert::<Self, SHIFT>(geometry, kernel, storage, chunk, results)
    }
}
impl Insert for Classic {
    #[inline(always)]
    fn insert(
        geometry: &Geometry,
        _: Kernel,
        storage: &mut impl Writable,
        digest: Digest,
    ) -> Result<bool> {
        Ok(cells::insert(storage.payload_mut(), cells::of(digest, geometry))? > 0)
    }
}

impl Array for Classic {
    fn folded_rate(geometry: &Geometry, payload: &[u8], cells: u64, sample: u64, keys: f64) -> f64 {
        fold::rate(geometry, payload, 1, cells, sample) + cells::collisions(keys)
    }

    fn fold_cells(geometry: &Geometry, payload: &mut [u8], cells: u64) -> Result<()> {
        for (new, old) in (0u64..).zip(fold::overlaps(geometry.cells, cells)) {
            let set = fold::any_set(payload, old);
            let byte = payload
                .get_mut((new / 8) as usize)
                .ok_or(Error::Truncated)?;
            *byte = *byte & !(1 << (new % 8)) | u8::from(set) << (new % 8);
        }
        fold::pad(payload, cells);
        Ok(())
    }
}

impl Share for Classic {
    #[inline(always)]
    fn each_bit(geometry: &Geometry, digest: Digest, visit: impl FnMut(u64)) {
        cells::of(digest, geometry).for_each(visit);
    }
}

#[cfg(feature = "std")]
impl crate::kinds::abilities::Scatter for Classic {
    fn items(geometry: &Geometry) -> usize {
        geometry.hashes.into()
    }

    #[inline(always)]
    fn scatter(geometry: &Geometry, digest: Digest, mut push: impl FnMut(u64, Digest)) {
        Self::each_bit(geometry, digest, |bit| push(bit / 512, Digest(bit)));
    }

    fn gather(_: &Geometry, _: Kernel, region: &mut [u8], first: usize, items: &[Digest]) {
        for bit in items.iter().map(|bit| bit.0 - first as u64 * 512) {
            region[(bit / 8) as usize] |= 1 << (bit % 8);
        }
    }
}
