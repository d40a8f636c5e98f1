//! Batches on one array of cells, in which every line is fetched before it is read.

use core::hint::select_unpredictable;

use super::{STEP, of};
use crate::arch::{Kernel, prefetch};
use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::math::mulhi;
use crate::base::storage::Writable;
use crate::batch::pipeline::{CHUNK, Chunk, Results};
use crate::kinds::abilities::Insert;

/// Tests the first cell of every key, then the second cell of those that are left, and so on. So
/// an absent key reads two lines on average, and no branch depends on a cell.
///
/// A byte of the payload has 2^`SHIFT` cells.
pub(crate) fn contains<const SHIFT: u32>(
    geometry: &Geometry,
    payload: &[u8],
    chunk: Chunk<'_>,
    results: &mut [bool],
) -> Result<()> {
    let (width, range) = (8u64 >> SHIFT, geometry.cells);
    let fetch = |cell: u64| prefetch(payload.as_ptr().wrapping_add((cell >> SHIFT) as usize));
    // Each key that is left has its state, its next cell, and its place in the chunk.
    let (mut states, mut cells, mut places) = ([0; CHUNK], [0; CHUNK], [0u8; CHUNK]);
    for (digests, results) in chunk.digests.chunks(CHUNK).zip(results.chunks_mut(CHUNK)) {
        for (at, &digest) in digests.iter().enumerate() {
            (states[at % CHUNK], places[at % CHUNK]) = (of(digest, geometry).state, at as u8);
            cells[at % CHUNK] = mulhi(states[at % CHUNK], range);
        }
        let mut left = digests.len();
        for rounds_left in (0..geometry.hashes).rev() {
            let mut kept = 0;
            for at in 0..left.min(CHUNK) {
                let byte = payload
                    .get((cells[at] >> SHIFT) as usize)
                    .ok_or(Error::Truncated)?;
                let value = u64::from(*byte) >> (cells[at] * width % 8) & ((1 << width) - 1);
                let state = states[at].wrapping_mul(STEP);
                let cell = mulhi(state, range);
                // A key that is done fetches the line that it has just read, which costs nothing.
                let goes_on = (value != 0) & (rounds_left > 0);
                fetch(select_unpredictable(goes_on, cell, cells[at]));
                (states[kept % CHUNK], cells[kept % CHUNK]) = (state, cell);
                places[kept % CHUNK] = places[at];
                kept += usize::from(value != 0);
            }
            left = kept;
        }
        let results = results
            .get_mut(..digests.len())
            .ok_or(Error::InvalidBatch)?;
        results.fill(false);
        for &place in places.iter().take(left) {
            *results
                .get_mut(usize::from(place))
                .ok_or(Error::InvalidBatch)? = true;
        }
    }
    for &digest in chunk.ahead {
        of(digest, geometry).take(1).for_each(fetch);
    }
    Ok(())
}

/// Inserts in order, and fetches all the cells of a later key meanwhile.
#[inline(always)]
pub(crate) fn insert<L: Insert, const SHIFT: u32>(
    geometry: &Geometry,
    kernel: Kernel,
    storage: &mut impl Writable,
    chunk: Chunk<'_>,
    results: impl Results,
) -> Result<()> {
    chunk.each(
        storage,
        results,
        |storage, index| {
            if let Some(&digest) = chunk.ahead.get(index) {
                of(digest, geometry).fetch(storage.payload(), 0, SHIFT);
            }
        },
        |storage, digest| L::insert(geometry, kernel, storage, digest),
    )
}
