//! The time that the command gives to timed filters: milliseconds since 1970.

use std::time::{Duration, SystemTime};

use bloomwire::{Clock, Filter, Storage};

/// False if `time` is in another unit, or counts from another start.
pub fn is_ours(time: u64) -> bool {
    Clock::UNIX_MILLIS.contains(&time)
}

/// `duration` in the clock's unit, rounded up.
pub fn ticks(duration: Duration) -> u64 {
    u64::try_from(duration.as_nanos().div_ceil(1_000_000)).unwrap_or(u64::MAX)
}

pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, ticks)
}

/// The time, if `filter` keeps it as the command does. Giving ours to any other would make it forget
/// every key, so it is left at the time that its file states.
pub fn now_for(filter: &Filter<impl Storage>) -> Option<u64> {
    let clock = filter.clock().ok()?;
    is_ours(clock.now).then(now)
}
