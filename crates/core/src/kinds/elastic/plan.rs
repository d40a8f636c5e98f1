//! From a rate and a ceiling to the length of a fingerprint.
//!
//! A table of n fingerprints of F bits passes exactly n in 2^F digests. So the rate holds at every
//! count if it holds at the ceiling. The geometry's hashes are F, its capacity is the ceiling, and
//! its cells are the most copies of a key that are counted.

use super::Elastic;
use super::block::STUCK;
use super::shape::{Load, Shape};
use crate::base::error::{Error, Result};
use crate::base::geometry::{Geometry, MAX_COUNT};
use crate::base::math::pow;
use crate::base::names::Kind;
use crate::base::sizing::Sizing;

/// Two blocks, 64 homes and a bit of remainder.
pub(super) const LEAST_BITS: u8 = 8;
const DEFAULT_CEILING: u64 = 1 << 32;

/// The bits of a digest that are its fingerprint.
#[inline(always)]
pub(super) const fn kept(geometry: &Geometry) -> u64 {
    u64::MAX << (64u8.wrapping_sub(geometry.hashes) % 64)
}

/// The most fingerprints of `bits` bits that leave each a bit of remainder.
#[inline(always)]
pub(super) const fn room(bits: u8) -> u64 {
    1 << (bits.wrapping_sub(1) % 64)
}

/// The most fingerprints of `bits` bits that keep within `rate`, where 0 is no limit. This works on
/// the double's bits, so that a union in firmware links no floating point.
pub(super) const fn ceiling(bits: u8, rate: f64) -> u64 {
    let exponent = (rate.to_bits() >> 52) as u32;
    if rate.to_bits() == 0 || exponent >= 1022 {
        return room(bits);
    }
    // The rate is this fraction of 2^64, halved once for each step that its exponent is below 1022.
    let fraction = rate.to_bits() << 11 | 1 << 63;
    match fraction.checked_shr(1022 - exponent + 64u32.saturating_sub(bits as u32)) {
        Some(keys) => keys,
        None => 0,
    }
}

/// The shortest fingerprints of which `keys` keep within `rate`.
pub(super) const fn bits(keys: u64, rate: f64) -> Result<u8> {
    let mut bits = LEAST_BITS;
    while bits <= 64 {
        if keys <= ceiling(bits, rate) {
            return Ok(bits);
        }
        bits += 1;
    }
    Err(Error::RateUnreachable)
}

const fn clamp(value: u64, least: u64, most: u64) -> u64 {
    let value = if value > most { most } else { value };
    if value < least { least } else { value }
}

impl Elastic {
    #[inline(always)]
    pub(crate) const fn check(geometry: &Geometry) -> Result<()> {
        if matches!(geometry.hashes, LEAST_BITS..=64)
            && geometry.generations == 0
            && (geometry.cells == 1 || geometry.cells == STUCK as u64)
            && geometry.capacity.wrapping_sub(1) < room(geometry.hashes)
        {
            Ok(())
        } else {
            Err(Error::InvalidGeometry)
        }
    }

    #[inline(always)]
    pub(crate) const fn bytes(_: &Geometry) -> u64 {
        const { Shape::first(LEAST_BITS).bytes(0) }
    }

    #[inline(always)]
    pub(crate) const fn start(geometry: &Geometry, payload: &mut [u8]) -> Result<()> {
        Shape::first(geometry.hashes).write(Load::NONE, payload)
    }

    /// The keys of a request are only a guess, which may raise the default ceiling.
    pub(crate) const fn solve(request: &Sizing) -> Result<Geometry> {
        let Sizing {
            rate: Some(rate),
            bytes: None,
            bits_per_key: None,
            ..
        } = *request
        else {
            return Err(Error::InvalidSizing);
        };
        let copies = if request.removable { STUCK } else { 1 };
        let mut draft = request.draft(Kind::Elastic, copies as u64, 0);
        let guess = draft.capacity;
        draft.capacity = match request.max_keys {
            Some(most) if most < guess => return Err(Error::InvalidCeiling),
            Some(most) => most,
            None => {
                let wanted = clamp(guess.saturating_mul(2), DEFAULT_CEILING, MAX_COUNT);
                clamp(wanted, guess, ceiling(64, rate))
            }
        };
        if draft.capacity > MAX_COUNT {
            return Err(Error::TooLarge);
        }
        let needed = attempt!(bits(draft.capacity, rate));
        if request.hashes.is_some() && draft.hashes != needed {
            return Err(Error::InvalidGeometry);
        }
        draft.hashes = needed;
        Ok(draft)
    }

    pub(crate) const fn rate_at(geometry: &Geometry, keys: u64) -> f64 {
        clamp(keys, 0, geometry.capacity) as f64 * pow(0.5, geometry.hashes as u64)
    }

    pub(crate) const fn bytes_at(geometry: &Geometry, keys: u64) -> u64 {
        let fingerprints = clamp(keys, 0, geometry.capacity);
        Shape::of(
            geometry,
            Load {
                fingerprints,
                digits: 0,
            },
        )
        .bytes(0)
    }
}
