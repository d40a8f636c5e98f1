//! The size, and the length of fingerprint, for a request.

use super::Cuckoo;
use super::table::{LEAST_SLOTS, MAX_BITS, Table};
use crate::base::error::{Error, Result};
use crate::base::geometry::{Geometry, MAX_COUNT, whole_words};
use crate::base::math::{self, divisor};
use crate::base::names::Kind;
use crate::base::sizing::Sizing;
use crate::kinds::cells;
use crate::kinds::layout::RECORD;

/// Plans use no shorter fingerprints, which have too few distances to fill a table as far.
const LEAST_PLANNED_BITS: u8 = 5;
/// The record, and a word after the table so that every slot starts a whole word.
const FIXED_BYTES: u64 = RECORD as u64 + 8;

/// The number of pairs of a window and a fingerprint. Keys of one class look alike.
const fn classes(geometry: &Geometry) -> f64 {
    let table = Table::of(geometry);
    table.windows as f64 * table.fingerprints() as f64
}

/// Whether a geometry has room for its capacity, and then keeps within `rate`.
///
/// A table of m slots takes 0.957 m keys or more on average, with a standard deviation of 0.23 √m;
/// plans stay eight of those below 0.94 m. Apart from that, each class of five keys needs the
/// stash. With a quarter of such a class expected, eight come once in 10^9 filters.
const fn suffices(geometry: &Geometry, rate: f64) -> bool {
    let keys = geometry.capacity;
    let crowded = classes(geometry) * math::pow(keys as f64 / classes(geometry), 5) / 120.0;
    geometry.cells >= (keys * 50).div_ceil(47) + 2 * keys.isqrt()
        && crowded <= 0.25
        && Cuckoo::rate_at(geometry, keys) <= rate
}

/// The most slots that a payload of `bytes` has room for.
const fn slots_within(draft: &Geometry, bytes: u64) -> u64 {
    bytes.saturating_sub(FIXED_BYTES) / 8 * 64 / divisor(draft.hashes as u64 + 2)
}

/// Fills in what a request leaves open, for the draft's length of fingerprint.
const fn complete(mut draft: Geometry, request: &Sizing, bytes: Option<u64>) -> Option<Geometry> {
    let rate = if let Some(rate) = request.rate {
        rate
    } else {
        1.0
    };
    // Bisects the size between too small and enough, or the keys between too many and few enough.
    let (mut fails, mut holds) = match (bytes, request.keys) {
        (None, _) => (0, MAX_COUNT),
        (Some(_), None) => (MAX_COUNT, 1),
        (Some(_), Some(keys)) => (keys, keys),
    };
    loop {
        let done = holds.abs_diff(fails) <= 1;
        let trial = if done { holds } else { fails.midpoint(holds) };
        match bytes {
            None => draft.cells = slots_within(&draft, trial),
            Some(bytes) => (draft.cells, draft.capacity) = (slots_within(&draft, bytes), trial),
        }
        match (draft.cells >= LEAST_SLOTS && suffices(&draft, rate), done) {
            (true, true) => break,
            (false, true) => return None,
            (true, false) => holds = trial,
            (false, false) => fails = trial,
        }
    }
    if request.rate.is_none() {
        draft.rate = Cuckoo::rate_at(&draft, draft.capacity);
    }
    Some(draft)
}

impl Cuckoo {
    #[inline(always)]
    pub(crate) const fn check(geometry: &Geometry) -> Result<()> {
        let suits = geometry.cells >= LEAST_SLOTS && geometry.hashes <= MAX_BITS;
        cells::check(geometry, suits && geometry.generations == 0)
    }

    #[inline(always)]
    pub(crate) const fn bytes(geometry: &Geometry) -> u64 {
        FIXED_BYTES + whole_words(geometry.cells * (geometry.hashes as u64 + 2))
    }

    /// The chance that a stranger is in the class of one of the keys, or has its digest.
    pub(crate) const fn rate_at(geometry: &Geometry, keys: u64) -> f64 {
        let each = -math::ln_1m(1.0 / classes(geometry));
        math::one_minus_exp_neg(keys as f64 * each + cells::collisions(keys as f64))
    }

    /// Tries longer fingerprints until the result gets worse, and keeps the first best one.
    pub(crate) const fn solve(request: &Sizing) -> Result<Geometry> {
        let mut draft = request.draft(Kind::Cuckoo, LEAST_SLOTS, 0);
        attempt!(Self::check(&draft));
        let (bytes, failure) = match (
            request.keys,
            request.rate,
            request.bytes,
            request.bits_per_key,
        ) {
            (Some(keys), Some(rate), None, None) if 2.0 * cells::collisions(keys as f64) > rate => {
                return Err(Error::RateUnreachable);
            }
            (Some(_), Some(_), None, None) => (None, Error::TooLarge),
            (Some(_), None, Some(bytes), None) => (Some(bytes), Error::InvalidGeometry),
            (Some(keys), None, None, Some(bits)) => {
                let table = math::ceil(keys as f64 * bits / 64.0).saturating_mul(8);
                (
                    Some(table.saturating_add(FIXED_BYTES)),
                    Error::InvalidGeometry,
                )
            }
            (None, Some(_), Some(bytes), None) if bytes > FIXED_BYTES => {
                (Some(bytes), Error::RateUnreachable)
            }
            (None, Some(_), Some(_), None) => return Err(Error::InvalidGeometry),
            _ => return Err(Error::InvalidSizing),
        };
        if draft.capacity > MAX_COUNT || matches!(bytes, Some(bytes) if bytes > MAX_COUNT) {
            return Err(Error::TooLarge);
        }
        let (mut bits, last) = match request.hashes {
            None => (LEAST_PLANNED_BITS, MAX_BITS),
            Some(..LEAST_PLANNED_BITS) => return Err(Error::InvalidGeometry),
            Some(bits) => (bits, bits),
        };
        let (mut best, mut least) = (Err(failure), f64::INFINITY);
        while bits <= last {
            draft.hashes = bits;
            if let Some(plan) = complete(draft, request, bytes) {
                let cost = match (bytes, request.keys) {
                    (None, _) => Self::bytes(&plan) as f64,
                    (Some(_), None) => -(plan.capacity as f64),
                    (Some(_), Some(_)) => plan.rate,
                };
                if cost < least {
                    (best, least) = (Ok(plan), cost);
                } else if cost > least {
                    break;
                }
            }
            bits += 1;
        }
        best
    }
}
