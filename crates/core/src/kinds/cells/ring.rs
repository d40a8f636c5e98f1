//! A record, then a ring of generations, each an array of bits. The record's first word is the
//! generation that takes inserts.

use super::{Fill, cells};
use crate::arch::Kernel;
use crate::base::error::{Error, Result};
use crate::base::geometry::{Geometry, whole_words};
use crate::base::storage::Source;
use crate::batch::pipeline::Chunk;
use crate::hash::Digest;
use crate::kinds::layout::RECORD;

#[inline(always)]
pub(crate) const fn check(geometry: &Geometry) -> Result<()> {
    super::check(geometry, geometry.generations >= 2 && geometry.capacity > 0)
}

/// Where a generation's bits start. The one after the last gives the payload's length.
#[inline(always)]
pub(crate) const fn offset(geometry: &Geometry, generation: u8) -> u64 {
    RECORD as u64 + whole_words(geometry.cells) * generation as u64
}

/// One of the record's eight words.
#[inline(always)]
pub(crate) fn word(source: &mut impl Source, index: u64) -> Result<u64> {
    source.read(8 * index).map(u64::from_le_bytes)
}

#[inline(always)]
pub(crate) fn set_word(payload: &mut [u8], index: usize, value: u64) -> Result<()> {
    let word = payload.as_chunks_mut().0.get_mut(index);
    word.map(|word| *word = value.to_le_bytes())
        .ok_or(Error::Truncated)
}

/// Checks that the record's first words are at most `limits`, and that the rest are zero.
#[inline(always)]
pub(crate) fn validate(source: &mut impl Source, limits: &[u64]) -> Result<()> {
    let is_valid = source.with(0, |record: &[u8; RECORD]| {
        let mut limits = limits.iter().copied();
        let mut words = record.as_chunks().0.iter();
        words.all(|word| u64::from_le_bytes(*word) <= limits.next().unwrap_or(0))
    })?;
    is_valid.then_some(()).ok_or(Error::Malformed)
}

/// The limit of the record's first word.
#[inline(always)]
pub(crate) fn last(geometry: &Geometry) -> u64 {
    u64::from(geometry.generations) - 1
}

/// Whether any of the generations has the digest.
#[inline(always)]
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

/// The generation that takes inserts. A valid record's first word fits in its first byte.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline)]
fn current<'a>(geometry: &Geometry, payload: &'a mut [u8]) -> Option<&'a mut [u8]> {
    let (record, ring) = payload.split_first_chunk_mut::<RECORD>()?;
    let len = whole_words(geometry.cells) as usize;
    ring.get_mut(len * usize::from(record[0])..)?.get_mut(..len)
}

/// Sets a digest's cells in the current generation.
#[inline(always)]
pub(crate) fn insert(geometry: &Geometry, payload: &mut [u8], digest: Digest) -> Result<()> {
    let bits = current(geometry, payload).ok_or(Error::Truncated)?;
    super::insert(bits, super::of(digest, geometry)).map(drop)
}

/// Clears the oldest generation and makes it the current one.
#[inline(always)]
pub(crate) fn turn(geometry: &Geometry, payload: &mut [u8]) -> Result<()> {
    let at = payload.first_mut().ok_or(Error::Truncated)?;
    *at = if *at < geometry.generations - 1 {
        *at + 1
    } else {
        0
    };
    current(geometry, payload).ok_or(Error::Truncated)?.fill(0);
    Ok(())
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
