//! One array of bits, with a key's cells anywhere in it.

use crate::arch::Kernel;
use crate::base::error::{Error, Result};
use crate::base::geometry::{Geometry, whole_words};
use crate::base::storage::{Source, Writable};
use crate::batch::pipeline::Chunk;
use crate::hash::Digest;
use crate::kinds::cells::{self, Fill, estimates_from_fill, fold};
use crate::kinds::layout::{Grid, Layout};

kind!(Classic: Insert, Merge, Fold, Share);

impl Classic {
    defaults!(bytes_at, start, solve, loads);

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

fn fill(geometry: &Geometry, kernel: Kernel, both: [&[u8]; 2]) -> Fill {
    Fill::of_bits(geometry, kernel, both)
}

impl Layout for Classic {
    const GRID: Option<Grid> = Some(cells::GRID);

    estimates_from_fill!();

    #[inline(always)]
    fn contains(
        geometry: &Geometry,
        _: Kernel,
        source: &mut impl Source,
        digest: Digest,
    ) -> Result<bool> {
        cells::contains(source, 0, cells::of(digest, geometry))
    }

    #[inline]
    fn fetch(geometry: &Geometry, payload: &[u8], chunk: Chunk<'_>, index: usize) {
        if let Some(&digest) = chunk.ahead.get(index) {
            cells::cells(digest, geometry.cells, geometry.hashes.min(8)).fetch(payload, 0, 3);
        }
    }

    fn estimated_rate(geometry: &Geometry, kernel: Kernel, payload: &[u8]) -> f64 {
        fill(geometry, kernel, [payload; 2]).rate()
    }

    #[inline(always)]
    fn insert(
        geometry: &Geometry,
        _: Kernel,
        storage: &mut impl Writable,
        digest: Digest,
    ) -> Result<bool> {
        Ok(cells::insert(storage.payload_mut(), cells::of(digest, geometry))? > 0)
    }

    fn folded_rate(geometry: &Geometry, payload: &[u8], cells: u64, sample: u64, keys: f64) -> f64 {
        fold::rate(geometry, payload, 1, cells, sample) + cells::collisions(keys)
    }

    fn fold(geometry: &Geometry, payload: &mut [u8], cells: u64) -> Result<()> {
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

    #[inline(always)]
    fn each_bit(geometry: &Geometry, digest: Digest, visit: impl FnMut(u64)) {
        cells::of(digest, geometry).for_each(visit);
    }
}
