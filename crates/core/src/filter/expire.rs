//! Forgetting by the caller's clock.

use super::Filter;
use crate::base::error::Result;
use crate::base::storage::{Storage, StorageMut};
use crate::base::types::{Expire, HashType};
use crate::hash::Key;
use crate::kinds::clock::Clock;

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
    /// Sets how long a timed filter remembers a key, and the time, in any one unit. This is done
    /// once, and the file keeps both.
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
    /// false.
    pub fn advance(&mut self, now: u64) -> Result<bool> {
        with_ability!(self.kind(), |L: Expire| L::advance(
            &self.geometry,
            self.storage.payload_mut(),
            now
        ))
    }
}
