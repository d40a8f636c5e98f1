//! The clock of a kind that forgets by time.

use crate::base::error::Result;
use crate::base::geometry::Geometry;
use crate::base::types;
use crate::hash::Digest;

/// A timed filter's clock, in the caller's unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Clock {
    /// How long a key is remembered, at the least, after its last insert.
    pub duration: u64,
    /// The latest time that the filter has been given.
    pub now: u64,
}

impl Clock {
    /// The times that the command and the Redis module take for milliseconds since 1970: the years
    /// 2001 to 2286. Seconds, microseconds and most ticks lie outside them.
    #[doc(hidden)]
    pub const UNIX_MILLIS: core::ops::Range<u64> = 1_000_000_000_000..10_000_000_000_000;
}

pub(crate) trait Expire: types::Expire {
    /// The clock, once it has been started.
    fn clock(payload: &[u8]) -> Result<Clock>;

    fn start_clock(payload: &mut [u8], duration: u64, now: u64) -> Result<()>;

    /// Moves the clock forward to `now`, if that is later, and says whether it was.
    fn advance(geometry: &Geometry, payload: &mut [u8], now: u64) -> Result<bool>;

    /// What `contains` would say after `advance`.
    fn contains_at(geometry: &Geometry, payload: &[u8], digest: Digest, now: u64) -> Result<bool>;
}
