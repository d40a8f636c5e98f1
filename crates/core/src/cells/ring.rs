//! A record, then a ring of generations, each an array of bits. The record's first word is the
//! generation that takes inserts.

use super::{Fill, cells};
use crate::arch::Kernel;
use crate::batch::Chunk;
use crate::error::{Error, Result};
use crate::geometry::{Geometry, whole_words};
use crate::hash::Digest;
use crate::layout::RECORD;
use crate::storage::{Source, part_mut};

pub(crate) const fn check(geometry: &Geometry) -> Result<()> {
    super::check(geometry, geometry.generations >= 2 && geometry.capacity > 0)
}

/// Where a generation's bits start. The one after the last gives the payload's length.
#[inline(always)]
pub(crate) const fn offset(geometry: &Geometry, generation: u8) -> u64 {
    RECORD as u64 + whole_words(geometry.cells) * generation as u64
}

/// One of the record's eight words.
#[inline]
pub(crate) fn word(source: &mut impl Source, index: u64) -> Result<u64> {
    source.read(8 * index).map(u64::from_le_bytes)
}

pub(crate) fn set_word(payload: &mut [u8], index: usize, value: u64) -> Result<()> {
    let word = payload.as_chunks_mut().0.get_mut(index);
    word.map(|word| *word = value.to_le_bytes())
        .ok_or(Error::Truncated)
}

/// Checks the current generation, and that the record's words from `used` on are zero.
pub(crate) fn validate(geometry: &Geometry, source: &mut impl Source, used: u64) -> Result<()> {
    let mut valid = word(source, 0)? < geometry.generations.into();
    for index in used..8 {
        valid &= word(source, index)? == 0;
    }
    valid.then_some(()).ok_or(Error::Malformed)
}

/// Whether any of the generations has the digest.
#[inline]
pub(crate) fn contains(
    geometry: &Geometry,
    source: &mut impl Source,
    digest: Digest,
    generations: impl Iterator<Item = u8>,
) -> Result<bool> {
    let cells = cells(digest, geometry.cells, geometry.hashes);
    for generation in generations {
        if super::contains(source, offset(geometry, generation), cells)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn current<'a>(geometry: &Geometry, payload: &'a mut [u8]) -> Result<&'a mut [u8]> {
    let start = offset(geometry, word(&mut &*payload, 0)? as u8);
    part_mut(payload, start, whole_words(geometry.cells))
}

/// Sets a digest's cells in the current generation.
pub(crate) fn insert(geometry: &Geometry, payload: &mut [u8], digest: Digest) -> Result<()> {
    let cells = cells(digest, geometry.cells, geometry.hashes);
    super::insert(current(geometry, payload)?, cells).map(drop)
}

/// Clears the oldest generation and makes it the current one.
pub(crate) fn turn(geometry: &Geometry, payload: &mut [u8]) -> Result<()> {
    let next = word(&mut &*payload, 0)? + 1;
    set_word(
        payload,
        0,
        if next < geometry.generations.into() {
            next
        } else {
            0
        },
    )?;
    current(geometry, payload).map(|bits| bits.fill(0))
}

pub(crate) fn fetch(geometry: &Geometry, payload: &[u8], chunk: Chunk<'_>, index: usize) {
    if let Some(digest) = chunk.soon(index, payload) {
        let cells = cells(digest, geometry.cells, geometry.hashes.min(8));
        (0..geometry.generations).for_each(|at| cells.fetch(payload, offset(geometry, at), 3));
    }
}

/// The fill of each generation.
pub(crate) fn fills(
    geometry: &Geometry,
    kernel: Kernel,
    payload: &[u8],
) -> impl Iterator<Item = Fill> {
    let bits =
        move |at| payload.get(offset(geometry, at) as usize..offset(geometry, at + 1) as usize);
    (0..geometry.generations)
        .filter_map(bits)
        .map(move |bits| Fill::of_bits(geometry, kernel, [bits; 2]))
}
