//! A record, then a ring of generations, each an array of bits. The record's first word is the
//! generation that takes inserts.

use super::{Fill, STEP, cells};
use crate::arch::Kernel;
use crate::base::error::{Error, Result};
use crate::base::geometry::{Geometry, whole_words};
use crate::base::math::mulhi;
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

/// The generation that takes inserts, after a turn if `turns`. A valid record's first word fits in
/// its first byte.
#[inline(always)]
pub(crate) fn current<'a>(
    geometry: &Geometry,
    payload: &'a mut [u8],
    turns: bool,
) -> Result<&'a mut [u8]> {
    let ([at, ..], ring) = payload
        .split_first_chunk_mut::<RECORD>()
        .ok_or(Error::Truncated)?;
    if turns {
        *at = if *at < geometry.generations - 1 {
            *at + 1
        } else {
            0
        };
    }
    let len = whole_words(geometry.cells) as usize;
    let bits = ring
        .get_mut(len * usize::from(*at)..)
        .and_then(|rest| rest.get_mut(..len));
    let bits = bits.ok_or(Error::Truncated)?;
    if turns {
        bits.fill(0);
    }
    Ok(bits)
}

/// Sets a digest's cells in the current generation.
#[inline(always)]
pub(crate) fn insert(geometry: &Geometry, payload: &mut [u8], digest: Digest) -> Result<()> {
    let bits = current(geometry, payload, false)?;
    super::insert(bits, super::of(digest, geometry)).map(drop)
}

/// Fills `cells` with a digest's first cells among `range`, in the least work for a small CPU.
#[inline(never)]
pub(crate) fn list(cells: &mut [u32], range: u32, digest: Digest) {
    let mut state = digest.0 | 1;
    for cell in cells {
        let high = (state >> 32) as u32;
        // The state's low half adds less than `range` to the product, which seldom carries.
        *cell = if range >> 16 == 0 && high.wrapping_mul(range) <= !range {
            ((high >> 16) * range + (((high & 0xffff) * range) >> 16)) >> 16
        } else {
            mulhi(state, range.into()) as u32
        };
        state = state.wrapping_mul(STEP);
    }
}

/// `contains` for listed cells, in every generation of `len` bytes.
#[inline(never)]
pub(crate) fn contains_listed(len: usize, payload: &[u8], cells: &[u32]) -> bool {
    let mut rest = payload.get(RECORD..).unwrap_or_default();
    while let Some((bits, later)) = rest.split_at_checked(len) {
        let is_set = |cell: &u32| {
            let byte = bits.get((cell / 8) as usize);
            byte.is_none_or(|&byte| u32::from(byte) >> (cell % 8) & 1 == 1)
        };
        if cells.iter().all(is_set) {
            return true;
        }
        rest = later;
    }
    false
}

/// Sets listed cells in a generation.
#[inline(always)]
pub(crate) fn insert_listed(bits: &mut [u8], cells: &[u32]) -> Option<()> {
    for cell in cells {
        *bits.get_mut((cell / 8) as usize)? |= 1 << (cell % 8);
    }
    Some(())
}

/// Clears the oldest generation and makes it the current one.
#[inline(always)]
pub(crate) fn turn(geometry: &Geometry, payload: &mut [u8]) -> Result<()> {
    current(geometry, payload, true).map(drop)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn listed_cells_are_the_usual_ones() {
        let mut digest = Digest(1);
        for range in [1, 1536, 65_535, 65_536, u32::MAX] {
            // Enough for the low half to carry.
            for _ in 0..20_000 {
                digest.0 = digest.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) + 1;
                let mut listed = [0; 16];
                list(&mut listed, range, digest);
                assert!(cells(digest, range.into(), 16).eq(listed.map(u64::from)));
            }
        }
    }
}
