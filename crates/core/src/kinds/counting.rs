//! Classic cells as 4-bit counters. A counter that reaches 15 stays there, since it no longer
//! knows how many keys rest on it.

use crate::arch::Kernel;
use crate::base::error::{Error, Result};
use crate::base::geometry::{Geometry, whole_words};
use crate::base::storage::{Source, Writable};
use crate::batch::pipeline::{Chunk, Results};
use crate::hash::Digest;
use crate::kinds::abilities::{Insert, InsertChunk, Remove};
use crate::kinds::cells::{self, Array, Fill, fold};
use crate::kinds::layout::{Grid, Layout, QueryChunk};

kind!(Counting);

/// A byte has 2^`SHIFT` cells.
const SHIFT: u32 = 1;

const STUCK: u8 = 15;

#[inline(always)]
fn counter(byte: u8, cell: u64) -> u8 {
    byte >> (cell % 2 * 4) & 15
}

/// The byte with `cell`'s counter replaced.
#[inline(always)]
fn with_counter(byte: u8, cell: u64, value: u8) -> u8 {
    byte & !(15 << (cell % 2 * 4)) | value << (cell % 2 * 4)
}

/// Each counter of a word as its lowest bit: 1 unless the counter is 0.
#[inline(always)]
fn occupied(word: u64) -> u64 {
    let word = word | word >> 2;
    (word | word >> 1) & 0x1111_1111_1111_1111
}

/// The least of a key's counters.
fn least(geometry: &Geometry, source: &mut impl Source, digest: Digest) -> Result<u8> {
    let mut least = STUCK;
    for cell in cells::of(digest, geometry) {
        let [byte] = source.read(cell / 2)?;
        least = least.min(counter(byte, cell));
        if least == 0 {
            break;
        }
    }
    Ok(least)
}

/// Changes each of a key's counters that is not stuck, and says whether any was 0.
#[inline]
fn update(
    geometry: &Geometry,
    payload: &mut [u8],
    digest: Digest,
    change: impl Fn(u8) -> u8,
) -> Result<bool> {
    let mut any_zero = false;
    for cell in cells::of(digest, geometry) {
        let byte = payload
            .get_mut((cell / 2) as usize)
            .ok_or(Error::Truncated)?;
        let count = counter(*byte, cell);
        any_zero |= count == 0;
        if count != STUCK {
            *byte = with_counter(*byte, cell, change(count));
        }
    }
    Ok(any_zero)
}

/// The sums of two bytes' counters.
#[inline(always)]
fn add(a: u8, b: u8) -> u8 {
    ((a & 15) + (b & 15)).min(STUCK) | ((a >> 4) + (b >> 4)).min(STUCK) << 4
}

impl Counting {
    pub(crate) const GRID: Grid = cells::GRID;

    #[inline(always)]
    pub(crate) const fn check(geometry: &Geometry) -> Result<()> {
        cells::check(geometry, geometry.generations == 0)
    }

    #[inline(always)]
    pub(crate) const fn bytes(geometry: &Geometry) -> u64 {
        whole_words(geometry.cells * 4)
    }

    pub(crate) const fn rate_at(geometry: &Geometry, keys: u64) -> f64 {
        cells::rate(geometry.cells, geometry.hashes, keys)
    }

    /// Sets a bit for each counter that is not 0.
    pub(crate) fn export(counters: &[u8], bits: &mut [u8]) {
        for (word, bits) in counters.as_chunks().0.iter().zip(bits.as_chunks_mut().0) {
            let mut packed = occupied(u64::from_le_bytes(*word));
            packed = (packed | packed >> 3) & 0x0303_0303_0303_0303;
            packed = (packed | packed >> 6) & 0x000f_000f_000f_000f;
            packed = (packed | packed >> 12) & 0x0000_00ff_0000_00ff;
            *bits = ((packed | packed >> 24) as u16).to_le_bytes();
        }
    }
}

impl Layout for Counting {
    #[inline(always)]
    fn contains(
        geometry: &Geometry,
        _: Kernel,
        source: &mut impl Source,
        digest: Digest,
    ) -> Result<bool> {
        Ok(least(geometry, source, digest)? > 0)
    }
}

impl QueryChunk for Counting {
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

impl InsertChunk for Counting {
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
impl Insert for Counting {
    fn insert(
        geometry: &Geometry,
        _: Kernel,
        storage: &mut impl Writable,
        digest: Digest,
    ) -> Result<bool> {
        update(geometry, storage.payload_mut(), digest, |count| count + 1)
    }
}

impl Remove for Counting {
    fn remove(geometry: &Geometry, storage: &mut impl Writable, digest: Digest) -> Result<bool> {
        let payload = storage.payload_mut();
        let present = least(geometry, &mut &*payload, digest)? > 0;
        if present {
            update(geometry, payload, digest, |count| count.saturating_sub(1))?;
        }
        Ok(present)
    }

    fn count(geometry: &Geometry, mut payload: &[u8], digest: Digest) -> Result<u32> {
        let least = least(geometry, &mut payload, digest)?;
        Ok(if least == STUCK {
            u32::MAX
        } else {
            least.into()
        })
    }
}

impl Array for Counting {
    fn fill(geometry: &Geometry, kernel: Kernel, both: [&[u8]; 2]) -> Fill {
        Fill::of(geometry, kernel, both, occupied)
    }

    #[inline(always)]
    fn either(ours: u8, theirs: u8) -> u8 {
        add(ours, theirs)
    }

    /// A counter that both use keeps the inserts of both, so that undoing any of them takes
    /// nothing from another key. The lesser counter would not.
    #[inline(always)]
    fn both(ours: u8, theirs: u8) -> u8 {
        let shared = occupied(ours.into()) & occupied(theirs.into());
        add(ours, theirs) & (shared as u8 * 15)
    }

    fn folded_rate(geometry: &Geometry, payload: &[u8], cells: u64, sample: u64, keys: f64) -> f64 {
        fold::rate(geometry, payload, 4, cells, sample) + cells::collisions(keys)
    }

    fn fold_cells(geometry: &Geometry, payload: &mut [u8], cells: u64) -> Result<()> {
        for (new, old) in (0u64..).zip(fold::overlaps(geometry.cells, cells)) {
            let count = |cell: u64| {
                payload
                    .get((cell / 2) as usize)
                    .map_or(0, |&byte| counter(byte, cell))
            };
            let sum = old.fold(0, |sum, cell| STUCK.min(sum + count(cell)));
            let byte = payload
                .get_mut((new / 2) as usize)
                .ok_or(Error::Truncated)?;
            *byte = with_counter(*byte, new, sum);
        }
        fold::pad(payload, cells * 4);
        Ok(())
    }
}
