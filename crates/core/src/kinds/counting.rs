//! Classic cells as 4-bit counters. A counter that reaches 15 stays there, since it no longer
//! knows how many keys rest on it.

use super::{Source, classic};
use crate::{Digest, Error, Geometry, Result};

pub(crate) const STUCK: u8 = 15;

#[inline(always)]
pub(crate) fn counter(byte: u8, cell: u64) -> u8 {
    byte >> (cell % 2 * 4) & 15
}

/// The byte with `cell`'s counter replaced.
#[inline(always)]
pub(crate) fn with_counter(byte: u8, cell: u64, value: u8) -> u8 {
    byte & !(15 << (cell % 2 * 4)) | value << (cell % 2 * 4)
}

/// Each counter of a word as its lowest bit: 1 unless the counter is 0.
#[inline(always)]
pub(crate) fn occupied(word: u64) -> u64 {
    let word = word | word >> 2;
    (word | word >> 1) & 0x1111_1111_1111_1111
}

/// The least of a key's counters.
pub(crate) fn least(geometry: &Geometry, source: &mut impl Source, digest: Digest) -> Result<u8> {
    let mut least = STUCK;
    for cell in classic::cells(digest, geometry.cells, geometry.hashes) {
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
    for cell in classic::cells(digest, geometry.cells, geometry.hashes) {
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

pub(crate) fn insert(geometry: &Geometry, payload: &mut [u8], digest: Digest) -> Result<bool> {
    update(geometry, payload, digest, |count| count + 1)
}

/// Removes a key that tests present, and says whether it did.
pub(crate) fn remove(geometry: &Geometry, payload: &mut [u8], digest: Digest) -> Result<bool> {
    let present = least(geometry, &mut &*payload, digest)? > 0;
    if present {
        update(geometry, payload, digest, |count| count.saturating_sub(1))?;
    }
    Ok(present)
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
