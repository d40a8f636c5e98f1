//! Forgetting by the wall clock or the caller's.

use core::time::Duration;

use super::Filter;
use crate::base::error::{Error, Result};
use crate::base::storage::{Storage, StorageMut};
use crate::base::types::{Expire, HashType};
use crate::hash::Key;
use crate::hash::key::is_integer;
use crate::kinds::clock::{Clock, ClockUnit};

impl<S: Storage, K: Expire, H: HashType> Filter<S, K, H> {
    /// A timed filter's duration and time, once [`start_clock`](Self::start_clock) has set them.
    pub fn clock(&self) -> Result<Clock> {
        with_ability!(self.kind(), |L: Expire| L::clock(self.payload()))
    }

    /// What [`contains`](Self::contains) would say after [`advance`](Self::advance), with no change
    /// to the filter.
    pub fn contains_at(&self, key: impl Key, now: u64) -> Result<bool> {
        let digest = self.digest(key)?;
        with_ability!(self.kind(), |L: Expire| L::contains_at(
            &self.geometry,
            self.payload(),
            digest,
            now
        ))
    }
}

impl<S: StorageMut, K: Expire, H: HashType> Filter<S, K, H> {
    /// Sets how long a timed filter remembers a key by the wall clock. From then on it reads that
    /// clock itself, in every program that has one. Where there is none, this is `Unsupported`.
    pub fn start_wall_clock(&mut self, duration: Duration) -> Result<()> {
        let now = ClockUnit::Millis.now().ok_or(Error::Unsupported)?;
        let millis = duration.as_nanos().div_ceil(1_000_000);
        self.start_clock(millis.try_into().unwrap_or(u64::MAX), now)?;
        self.set_clock_unit(ClockUnit::Millis)
    }

    /// States that the times given to [`start_clock`](Self::start_clock) were the wall clock's, in
    /// this unit. From then on the filter reads that clock itself. This is done once.
    pub fn set_clock_unit(&mut self, unit: ClockUnit) -> Result<()> {
        with_ability!(self.kind(), |L: Expire| L::set_unit(
            self.storage.payload_mut(),
            unit
        ))
    }

    /// Sets how long a timed filter remembers a key, and the time, in a unit of your own. This is
    /// done once, and the file keeps both.
    ///
    /// A key is present for at least `duration` after its last insert, and is gone within one more
    /// generation, which lasts `duration` ÷ (generations − 1), rounded up.
    ///
    /// ```
    /// use bloomwire::{Filter, Hasher, Kind, plan};
    ///
    /// let mut seen = Filter::create(plan(Kind::Timed, 10_000, 0.001)?, Hasher::default())?;
    /// seen.start_clock(600, 1_000)?;
    /// seen.insert("ada")?;
    /// seen.advance(1_600)?;
    /// assert!(seen.contains("ada"));
    /// seen.advance(2_200)?;
    /// assert!(!seen.contains("ada"));
    /// # Ok::<(), bloomwire::Error>(())
    /// ```
    pub fn start_clock(&mut self, duration: u64, now: u64) -> Result<()> {
        with_ability!(self.kind(), |L: Expire| L::start_clock(
            self.storage.payload_mut(),
            duration,
            now
        ))
    }

    /// Tells a timed filter the time, and so forgets keys that are old. Inserts count as made at
    /// the latest time given, so call this before them. An earlier time changes nothing, and gives
    /// false. One that is earlier by more than the duration is an error.
    pub fn advance(&mut self, now: u64) -> Result<bool> {
        with_ability!(self.kind(), |L: Expire| L::advance(
            &self.geometry,
            self.storage.payload_mut(),
            now
        ))
    }

    /// [`advance`](Self::advance) for a 32-bit tick that wraps. Ticks less than 2^31 apart are
    /// put in their true order.
    pub fn advance_tick(&mut self, tick: u32) -> Result<bool> {
        let latest = self.clock()?.now;
        let step = tick.wrapping_sub(latest as u32).cast_signed();
        match latest.checked_add_signed(step.into()) {
            Some(now) => self.advance(now),
            None if u64::from(step.unsigned_abs()) <= self.clock()?.duration => Ok(false),
            None => Err(Error::ClockBehind),
        }
    }

    /// [`advance`](Self::advance) and [`insert`](Self::insert), with no look at the wall clock, so
    /// that a replica that replays these calls has the same bytes.
    pub fn insert_at(&mut self, key: impl Key, now: u64) -> Result<bool> {
        self.hasher.admit(is_integer(&key))?;
        let digest = self.digest(key)?;
        self.advance(now)?;
        let (kind, geometry) = (self.kind(), &self.geometry);
        with_ability!(kind, |L: Expire| L::insert_now(
            geometry,
            self.storage.payload_mut(),
            digest
        ))
    }
}
