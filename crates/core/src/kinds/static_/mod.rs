//! The static kind: a ribbon filter. Each key is a linear equation over a band of 64 slots, and
//! the payload is a solution of them all, which a stranger's equation fits only by chance.
//!
//! This module reads and plans. [`Builder`](crate::Builder) writes.

pub(crate) mod amendment;
pub(crate) mod batch;
pub(crate) mod part;
pub(crate) mod plan;
mod probe;
pub(crate) mod row;

use self::amendment::{Counts, FIRST_PART, TRAILER};
use self::part::{LEAST_BYTES, Part};
use self::plan::{MAX_KEYS, Plan, collisions};
use self::row::BAND;
use crate::arch::Kernel;
use crate::base::error::{Error, Result};
use crate::base::geometry::{Geometry, MAX_COUNT, MAX_HASHES};
use crate::base::math;
use crate::base::names::Kind;
use crate::base::sizing::Sizing;
use crate::base::storage::{Source, Writable};
use crate::batch::pipeline::Chunk;
use crate::hash::Digest;
use crate::kinds::layout::{Estimate, Layout, QueryChunk, Validate};

kind!(Static);

/// The geometry of a payload of `bytes` whose first part has `columns`.
pub(crate) const fn geometry(bytes: u64, columns: u32, keys: u64, rate: f64) -> Geometry {
    Geometry {
        kind: Kind::Static,
        hashes: columns as u8 + 1,
        generations: 0,
        cells: 8 * bytes,
        capacity: keys,
        rate,
    }
}

/// The geometry that a build is expected to come to.
const fn estimate(keys: u64, rate: f64) -> Result<Geometry> {
    let plan = attempt!(Plan::first(keys, 0, rate));
    Ok(geometry(plan.bytes(), plan.columns, keys, rate))
}

/// A size that a filter must keep to.
#[derive(Clone, Copy)]
enum Room {
    /// An average build fits.
    Expected(u64),
    /// An unlucky build fits too.
    Budget(u64),
}

const fn fits(keys: u64, rate: f64, room: Room) -> bool {
    match (Plan::first(keys, 0, rate), room) {
        (Ok(plan), Room::Expected(bytes)) => plan.bytes() <= bytes,
        (Ok(plan), Room::Budget(bytes)) => plan.most_bytes() <= bytes,
        (Err(_), _) => false,
    }
}

/// The lowest rate at which `keys` keys fit, or else 1.
const fn least_rate(keys: u64, room: Room) -> f64 {
    // Positive doubles are ordered like their bits.
    let (mut fails, mut holds) = (0u64, 1f64.to_bits());
    while holds - fails > 1 {
        let middle = fails.midpoint(holds);
        if fits(keys, f64::from_bits(middle), room) {
            holds = middle;
        } else {
            fails = middle;
        }
    }
    f64::from_bits(holds)
}

const fn most_keys(rate: f64, bytes: u64) -> u64 {
    let (mut holds, mut fails) = (0u64, MAX_KEYS + 1);
    while fails - holds > 1 {
        let middle = holds.midpoint(fails);
        if fits(middle, rate, Room::Budget(bytes)) {
            holds = middle;
        } else {
            fails = middle;
        }
    }
    holds
}

/// The share of digests that a part passes.
fn passing(part: &Part, mut payload: &[u8]) -> Result<f64> {
    let (first_wide, band) = (u64::from(part.narrow) * u64::from(BAND), u64::from(BAND));
    let mut sum = 0.0;
    for shard in 0..part.shards {
        let shard = part.shard(&mut payload, shard)?;
        // A wide block passes half as many as a narrow one.
        sum += match (
            u64::from(shard.slots),
            first_wide.saturating_sub(shard.first),
        ) {
            (0, _) => 0.0,
            (_, 0) => 0.5,
            (slots, narrow) if narrow + band > slots => 1.0,
            (slots, narrow) => 0.5 + 0.5 * (narrow + band / 2) as f64 / slots as f64,
        };
    }
    Ok(sum / f64::from(part.shards) * math::pow(0.5, part.columns.into()))
}

/// The share of digests that a valid payload passes.
fn rate(mut payload: &[u8]) -> Result<f64> {
    let (mut reversed, mut passes) = (0.0, 1.0);
    let mut next = Some(Part::read(&mut payload, 0, 0)?);
    while let Some(part) = next {
        if part.number == FIRST_PART {
            (reversed, passes) = (passes, 1.0);
        }
        passes *= passing(&part, payload)?;
        next = part.next(&mut payload)?;
    }
    Ok(passes * (1.0 - reversed) + reversed * (1.0 - passes))
}

/// Whether a valid payload was built with excluded keys.
pub(crate) fn is_exact(mut payload: &[u8]) -> bool {
    match Counts::read(payload) {
        Some((_, counts)) => counts.excluded > 0,
        None => Part::read(&mut payload, 0, 0).is_ok_and(|first| !first.is_last(&payload)),
    }
}

impl Static {
    /// The short way for a query, where the filter and the key can take it.
    #[inline(always)]
    pub(crate) fn contains_usual(kernel: Kernel, payload: &[u8], digest: Digest) -> Option<bool> {
        kernel.run(probe::Usual(payload, digest))
    }

    #[inline(always)]
    pub(crate) const fn check(geometry: &Geometry) -> Result<()> {
        let Geometry { cells, hashes, .. } = *geometry;
        let sized = cells >= 8 * LEAST_BYTES && cells.is_multiple_of(64);
        if sized && hashes != 0 && hashes <= MAX_HASHES && geometry.generations == 0 {
            Ok(())
        } else {
            Err(Error::InvalidGeometry)
        }
    }

    #[inline(always)]
    pub(crate) const fn bytes(geometry: &Geometry) -> u64 {
        geometry.cells / 8
    }

    /// There is no empty filter to fill.
    #[inline(always)]
    pub(crate) const fn start(_: &Geometry, payload: &mut [u8]) -> Result<()> {
        Err(if payload.is_empty() {
            Error::Truncated
        } else {
            Error::Immutable
        })
    }

    pub(crate) const fn solve(request: &Sizing) -> Result<Geometry> {
        let bytes = match (request.keys, request.bytes, request.bits_per_key) {
            (Some(keys), None, Some(bits)) => Some(math::ceil(keys as f64 * bits / 8.0)),
            (_, bytes, None) => bytes,
            _ => return Err(Error::InvalidSizing),
        };
        let (keys, rate) = match (request.keys, request.rate, bytes) {
            (_, _, Some(bytes)) if bytes > MAX_COUNT => return Err(Error::TooLarge),
            (Some(keys), Some(rate), None) => (keys, rate),
            (Some(keys), None, Some(bytes)) => (keys, least_rate(keys, Room::Budget(bytes))),
            (None, Some(rate), Some(bytes)) => (most_keys(rate, bytes), rate),
            _ => return Err(Error::InvalidSizing),
        };
        let planned = attempt!(estimate(keys, rate));
        let too_small = keys == 0 || rate >= 1.0;
        match (request.hashes, request.generations) {
            (Some(hashes), _) if hashes != planned.hashes => Err(Error::InvalidGeometry),
            (_, None | Some(0)) if !too_small => Ok(planned),
            _ => Err(Error::InvalidGeometry),
        }
    }

    /// Past its capacity, this is the rate of a filter built anew in the same size.
    pub(crate) const fn rate_at(geometry: &Geometry, keys: u64) -> f64 {
        if keys <= geometry.capacity && geometry.rate > 0.0 {
            geometry.rate
        } else {
            least_rate(keys, Room::Expected(Self::bytes(geometry)))
        }
    }

    /// Likewise, this is the size of one built anew at the same rate. As for every kind, no keys
    /// give `bytes`.
    pub(crate) const fn bytes_at(geometry: &Geometry, keys: u64) -> u64 {
        match estimate(keys, geometry.rate) {
            Ok(anew) if keys != 0 && keys != geometry.capacity => Self::bytes(&anew),
            _ => Self::bytes(geometry),
        }
    }
}

impl Layout for Static {
    #[inline]
    fn contains(
        _: &Geometry,
        kernel: Kernel,
        source: &mut impl Source,
        digest: Digest,
    ) -> Result<bool> {
        let payload = source.in_memory().filter(|_| !probe::SMALL);
        match payload.and_then(|payload| Self::contains_usual(kernel, payload, digest)) {
            Some(found) => Ok(found),
            None => kernel.run(probe::Single(source, digest)),
        }
    }

    /// Leaves the filter of no keys, which takes none either.
    fn clear(geometry: &mut Geometry, storage: &mut impl Writable) {
        if storage.resize(LEAST_BYTES as usize).is_ok()
            && let Some(payload) = storage
                .payload_mut()
                .first_chunk_mut::<{ LEAST_BYTES as usize }>()
        {
            *payload = [0; _];
            // The record's count of shards, and its columns.
            (payload[0], payload[12]) = (1, geometry.hashes - 1);
            (geometry.cells, geometry.capacity) = (8 * LEAST_BYTES, 0);
        }
    }
}

impl Validate for Static {
    fn validate(geometry: &Geometry, source: &mut impl Source) -> Result<()> {
        let mut part = Part::read(source, 0, 0)?;
        if part.columns + 1 != u32::from(geometry.hashes) {
            return Err(Error::Malformed);
        }
        while part.end() <= source.size() {
            part.check(source)?;
            let trailer = if part.number < FIRST_PART { 0 } else { TRAILER };
            if source.size() - part.end() == trailer {
                return Ok(());
            }
            part = part.next(source)?.ok_or(Error::Malformed)?;
        }
        Err(Error::Malformed)
    }
}

impl QueryChunk for Static {
    fn contains_chunk(
        _: &Geometry,
        kernel: Kernel,
        payload: &[u8],
        chunk: Chunk<'_>,
        results: &mut [bool],
    ) -> Result<()> {
        kernel.run(batch::Batch {
            payload,
            chunk,
            results,
        })
    }
}

impl Estimate for Static {
    fn estimated_keys(geometry: &Geometry, _: Kernel, _: &[u8]) -> f64 {
        geometry.capacity as f64
    }

    fn estimated_rate(geometry: &Geometry, _: Kernel, payload: &[u8]) -> f64 {
        rate(payload).map_or(1.0, |rate| {
            rate + (1.0 - rate) * collisions(geometry.capacity)
        })
    }

    fn is_overfull(_: &Geometry, _: Kernel, _: &[u8]) -> bool {
        false
    }
}
