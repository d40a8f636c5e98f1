//! A ring of generations that turns by a clock. Time is cut into spans, a generation for each, and
//! all but the current generation cover the duration.
//!
//! The keys of a whole duration may arrive in one span, so each generation has room for them all.

use crate::arch::Kernel;
use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::math::divisor;
use crate::base::storage::{Source, Writable};
use crate::batch::pipeline::Chunk;
use crate::hash::Digest;
use crate::kinds::abilities::Insert;
use crate::kinds::cells::{self, Fill, ring};
use crate::kinds::clock::{Clock, ClockUnit, Expire, HAS_WALL_CLOCK};
use crate::kinds::layout::{Estimate, Fetch, Grid, Layout, RECORD, Validate};

kind!(Timed);

/// The record's words after the current generation.
const DURATION: usize = 1;
const NOW: usize = 2;
const UNIT: usize = 3;

impl Clock {
    /// The clock, once it has been started.
    fn read(source: &mut impl Source) -> Result<Self> {
        let mut word = |index| ring::word(source, index as u64);
        let (duration, now) = (word(DURATION)?, word(NOW)?);
        let unit = *ClockUnit::ALL
            .get(word(UNIT)? as usize)
            .ok_or(Error::Malformed)?;
        (duration > 0)
            .then_some(Self {
                duration,
                now,
                unit,
            })
            .ok_or(Error::NoClock)
    }

    /// The wall clock's time, if the filter is on it and it is ahead of the filter's.
    #[inline(always)]
    fn wall(source: &mut impl Source) -> Option<u64> {
        let clock = HAS_WALL_CLOCK.then(|| Self::read(source))?.ok()?;
        clock.unit.now().filter(|&now| now > clock.now)
    }

    /// The generations that end between the clock's time and `now`. Spans start at multiples of
    /// their length, so filters that were started apart still turn together.
    fn turns(self, geometry: &Geometry, now: u64) -> u8 {
        let others = divisor(u64::from(geometry.generations) - 1);
        let span = divisor(self.duration.div_ceil(others));
        let turns = (now / span).saturating_sub(self.now / span);
        turns.min(geometry.generations.into()) as u8
    }
}

impl Timed {
    pub(crate) const GRID: Grid = Grid {
        generations: 2,
        ..cells::GRID
    };

    #[inline(always)]
    pub(crate) const fn check(geometry: &Geometry) -> Result<()> {
        ring::check(geometry)
    }

    #[inline(always)]
    pub(crate) const fn bytes(geometry: &Geometry) -> u64 {
        ring::offset(geometry, geometry.generations)
    }

    /// `keys` arrive in each duration, and at worst each of them comes again in every span.
    pub(crate) const fn rate_at(geometry: &Geometry, keys: u64) -> f64 {
        cells::rate(geometry.cells, geometry.hashes, keys) * geometry.generations as f64
    }
}

impl Layout for Timed {
    fn contains(
        geometry: &Geometry,
        _: Kernel,
        source: &mut impl Source,
        digest: Digest,
    ) -> Result<bool> {
        match Clock::wall(source) {
            Some(now) => contains_at(geometry, source, digest, now),
            None => ring::contains(geometry, source, digest, 0..geometry.generations),
        }
    }

    /// The clock runs on.
    fn clear(_: &mut Geometry, storage: &mut impl Writable) {
        storage
            .payload_mut()
            .get_mut(RECORD..)
            .unwrap_or_default()
            .fill(0);
    }
}

impl Validate for Timed {
    fn validate(geometry: &Geometry, source: &mut impl Source) -> Result<()> {
        let started = ring::word(source, DURATION as u64)? != 0;
        let limits = [
            ring::last(geometry),
            u64::MAX,
            u64::MAX,
            ClockUnit::Nanos as u64,
        ];
        ring::validate(source, if started { &limits } else { &[] })
    }
}

impl Fetch for Timed {
    fn fetch(geometry: &Geometry, payload: &[u8], chunk: Chunk<'_>, index: usize) {
        ring::fetch(geometry, payload, chunk, index);
    }
}

impl Estimate for Timed {
    fn estimated_keys(geometry: &Geometry, kernel: Kernel, payload: &[u8]) -> f64 {
        ring::fills(geometry, kernel, payload).map(Fill::keys).sum()
    }

    fn estimated_rate(geometry: &Geometry, kernel: Kernel, payload: &[u8]) -> f64 {
        Fill::rate_of_any(ring::fills(geometry, kernel, payload))
    }

    fn is_overfull(geometry: &Geometry, kernel: Kernel, payload: &[u8]) -> bool {
        ring::fills(geometry, kernel, payload).any(|fill| fill.exceeds(geometry.capacity))
    }
}

impl Insert for Timed {
    fn insert(
        geometry: &Geometry,
        _: Kernel,
        storage: &mut impl Writable,
        digest: Digest,
    ) -> Result<bool> {
        if let Some(now) = Clock::wall(&mut storage.payload()) {
            Self::advance(geometry, storage.payload_mut(), now)?;
        }
        Self::insert_now(geometry, storage.payload_mut(), digest)
    }
}

impl Expire for Timed {
    fn clock(mut payload: &[u8]) -> Result<Clock> {
        Clock::read(&mut payload)
    }

    fn start_clock(payload: &mut [u8], duration: u64, now: u64) -> Result<()> {
        if duration == 0 || Clock::read(&mut &*payload).is_ok() {
            return Err(Error::InvalidClock);
        }
        ring::set_word(payload, DURATION, duration)?;
        ring::set_word(payload, NOW, now)
    }

    fn set_unit(payload: &mut [u8], unit: ClockUnit) -> Result<()> {
        if ![ClockUnit::Own, unit].contains(&Self::clock(payload)?.unit) {
            return Err(Error::InvalidClock);
        }
        ring::set_word(payload, UNIT, unit as u64)
    }

    /// Keys that come before the clock is started count as inserted at its start.
    #[inline(always)]
    fn insert_now(geometry: &Geometry, payload: &mut [u8], digest: Digest) -> Result<bool> {
        let seen = ring::contains(geometry, &mut &*payload, digest, 0..geometry.generations)?;
        ring::insert(geometry, payload, digest).map(|()| !seen)
    }

    fn advance(geometry: &Geometry, payload: &mut [u8], now: u64) -> Result<bool> {
        let clock = Clock::read(&mut &*payload)?;
        if clock.now.saturating_sub(now) > clock.duration {
            return Err(Error::ClockBehind);
        }
        (0..clock.turns(geometry, now)).try_for_each(|_| ring::turn(geometry, payload))?;
        ring::set_word(payload, NOW, now.max(clock.now))?;
        Ok(now > clock.now)
    }

    fn contains_at(
        geometry: &Geometry,
        mut payload: &[u8],
        digest: Digest,
        now: u64,
    ) -> Result<bool> {
        contains_at(geometry, &mut payload, digest, now)
    }
}

fn contains_at(
    geometry: &Geometry,
    source: &mut impl Source,
    digest: Digest,
    now: u64,
) -> Result<bool> {
    let (count, current) = (geometry.generations, ring::word(source, 0)? as u8);
    let kept = count - Clock::read(source)?.turns(geometry, now);
    let newest_first = (0..=current).rev().chain((current..count).skip(1).rev());
    ring::contains(geometry, source, digest, newest_first.take(kept.into()))
}
