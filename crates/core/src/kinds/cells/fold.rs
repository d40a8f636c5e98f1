//! Shrinking a filter without its keys.
//!
//! A unit (a cell, or a blocked filter's line) stands for a range of hash values. Each new unit
//! takes in every old unit whose range overlaps its own.

use core::ops::Range;

use crate::base::geometry::Geometry;
use crate::base::math::{divisor, pow};

/// For each of `new` units, the `old` units that overlap it. None lies before the new unit, so
/// folding works in place.
pub(crate) fn overlaps(old: u64, new: u64) -> impl Iterator<Item = Range<u64>> {
    let (whole, part) = (old / divisor(new), old % divisor(new));
    let (mut at, mut remainder) = (0, 0);
    (0..new).map(move |_| {
        let start = at;
        (at, remainder) = if remainder + part >= new {
            (at + whole + 1, remainder + part - new)
        } else {
            (at + whole, remainder + part)
        };
        start..at + u64::from(remainder > 0)
    })
}

/// Whether any of these bits is set.
pub(crate) fn any_set(payload: &[u8], bits: Range<u64>) -> bool {
    let words = payload.as_chunks().0;
    let (first, last) = (bits.start / 64, (bits.end - 1) / 64);
    (first..last + 1).any(|index| {
        let word = words
            .get(index as usize)
            .map_or(0, |word| u64::from_le_bytes(*word));
        let low = if index == first {
            !0 << (bits.start % 64)
        } else {
            !0
        };
        let high = if index == last {
            !0 >> (63 - (bits.end - 1) % 64)
        } else {
            !0
        };
        word & low & high != 0
    })
}

/// The rate that cells of `width` bits would show in `cells`, judged by the first `sample`.
pub(crate) fn rate(
    geometry: &Geometry,
    payload: &[u8],
    width: u64,
    cells: u64,
    sample: u64,
) -> f64 {
    let set: u64 = (overlaps(geometry.cells, cells).zip(0..sample))
        .map(|(old, _)| u64::from(any_set(payload, old.start * width..old.end * width)))
        .sum();
    pow(set as f64 / sample as f64, geometry.hashes.into())
}

/// Clears what lies between the last of `used` bits and the end of its word.
pub(crate) fn pad(payload: &mut [u8], used: u64) {
    if let Some(word) = payload.as_chunks_mut().0.get_mut((used / 64) as usize) {
        *word = (u64::from_le_bytes(*word) & !(!0 << (used % 64))).to_le_bytes();
    }
}
