//! The clock of a kind that forgets by time.

use core::time::Duration;

use crate::base::error::Result;
use crate::base::geometry::Geometry;
use crate::base::types;
use crate::hash::Digest;

/// What a timed filter's times count. The file records it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClockUnit {
    /// Whatever the caller counts. The filter knows only the times that it is given.
    Own = 0,
    /// Seconds since 1970.
    Seconds = 1,
    /// Milliseconds since 1970.
    Millis = 2,
    /// Microseconds since 1970.
    Micros = 3,
    /// Nanoseconds since 1970.
    Nanos = 4,
}

impl ClockUnit {
    /// Every unit, in the order of their numbers in a file.
    pub const ALL: &[Self] = &[
        Self::Own,
        Self::Seconds,
        Self::Millis,
        Self::Micros,
        Self::Nanos,
    ];

    /// The length of one unit, unless it is the caller's own.
    pub const fn length(self) -> Option<Duration> {
        match self {
            Self::Own => None,
            Self::Seconds => Some(Duration::from_secs(1)),
            Self::Millis => Some(Duration::from_millis(1)),
            Self::Micros => Some(Duration::from_micros(1)),
            Self::Nanos => Some(Duration::from_nanos(1)),
        }
    }

    /// The wall clock's time in this unit. Firmware and WebAssembly have no wall clock.
    #[inline]
    pub fn now(self) -> Option<u64> {
        #[cfg(all(feature = "std", not(target_family = "wasm")))]
        if let Some(length) = self.length() {
            let nanos = std::time::UNIX_EPOCH.elapsed().ok()?.as_nanos();
            return Some(u64::try_from(nanos).ok()? / length.as_nanos() as u64);
        }
        None
    }
}

/// Whether this target has a wall clock.
pub(crate) const HAS_WALL_CLOCK: bool = cfg!(all(feature = "std", not(target_family = "wasm")));

/// A timed filter's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Clock {
    /// How long a key is remembered, at the least, after its last insert.
    pub duration: u64,
    /// The latest time that the filter has advanced to.
    pub now: u64,
    /// What both count.
    pub unit: ClockUnit,
}

pub(crate) trait Expire: types::Expire {
    /// The clock, once it has been started.
    fn clock(payload: &[u8]) -> Result<Clock>;

    fn start_clock(payload: &mut [u8], duration: u64, now: u64) -> Result<()>;

    fn set_unit(payload: &mut [u8], unit: ClockUnit) -> Result<()>;

    /// Inserts at the clock's time, whatever the wall clock says.
    fn insert_now(geometry: &Geometry, payload: &mut [u8], digest: Digest) -> Result<bool>;

    /// Moves the clock forward to `now`, if that is later, and says whether it was.
    fn advance(geometry: &Geometry, payload: &mut [u8], now: u64) -> Result<bool>;

    /// What `contains` would say after `advance`.
    fn contains_at(geometry: &Geometry, payload: &[u8], digest: Digest, now: u64) -> Result<bool>;
}
