//! Timed filters.

use core::ffi::c_void;
use core::time::Duration;

use bloomwire::{ClockUnit, Digest};

use crate::digest::bloomwire_digest;
use crate::handle::{Open, bloomwire_filter, readable, writable};
use crate::pointers::{Resident, bytes, output};
use crate::status::{Failure, bloomwire_status, run};

/// Times are in a unit of your own, and the filter knows only those that you give it.
pub const BLOOMWIRE_CLOCK_OWN: u32 = 0;
/// Times are seconds since 1970.
pub const BLOOMWIRE_CLOCK_SECONDS: u32 = 1;
/// Times are milliseconds since 1970.
pub const BLOOMWIRE_CLOCK_MILLIS: u32 = 2;
/// Times are microseconds since 1970.
pub const BLOOMWIRE_CLOCK_MICROS: u32 = 3;
/// Times are nanoseconds since 1970.
pub const BLOOMWIRE_CLOCK_NANOS: u32 = 4;

/// A timed filter's clock.
#[repr(C)]
pub struct bloomwire_clock {
    /// How long a key is remembered, at the least, after its last insert.
    pub duration: u64,
    /// The latest time that the filter has advanced to.
    pub now: u64,
    /// A `BLOOMWIRE_CLOCK_` value: what both count.
    pub unit: u64,
}

/// Sets how many milliseconds a timed filter remembers a key by the wall clock. From then on the
/// filter reads that clock itself. Firmware has none, and gets `BLOOMWIRE_ERROR_UNSUPPORTED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_start_wall_clock(
    filter: *mut bloomwire_filter,
    millis: u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(writable(filter)?.start_wall_clock(Duration::from_millis(millis))?) })
}

/// States, once, that the times given to `bloomwire_start_clock` were the wall clock's. `unit` is a
/// `BLOOMWIRE_CLOCK_` value. From then on the filter reads that clock itself, where there is one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_set_clock_unit(
    filter: *mut bloomwire_filter,
    unit: u32,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let unit = ClockUnit::ALL.get(unit as usize).ok_or(Failure::ARGUMENT)?;
        Ok(writable(filter)?.set_clock_unit(*unit)?)
    })
}

/// Sets how long a timed filter remembers a key, and the time, in your own unit. This is done once,
/// and the file keeps both. A key is present for at least `duration` after its last insert, and is
/// gone within one more generation, which lasts `duration` / (generations - 1), rounded up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_start_clock(
    filter: *mut bloomwire_filter,
    duration: u64,
    now: u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(writable(filter)?.start_clock(duration, now)?) })
}

/// Tells a timed filter the time, and so forgets keys that are old. Inserts count as made at the
/// latest time given, so call this before them. Returns 1, or 0 if the time is no later than the
/// filter's, which changes nothing. A time that is back by more than the duration is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_advance(
    filter: *mut bloomwire_filter,
    now: u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(writable(filter)?.advance(now)?) })
}

/// `bloomwire_advance` for a 32-bit tick that wraps. Ticks less than 2^31 apart are put in their
/// true order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_advance_tick(
    filter: *mut bloomwire_filter,
    tick: u32,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(writable(filter)?.advance_tick(tick)?) })
}

/// What `bloomwire_contains` would say after `bloomwire_advance`, with no change to the filter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_contains_at(
    filter: *const bloomwire_filter,
    key: *const c_void,
    len: usize,
    now: u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let digest = Open::get(filter)?.digest(bytes(key, len)?)?;
        Ok(readable(filter)?.contains_at(digest, now)?)
    })
}

/// `bloomwire_contains_at` for an integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_contains_at_u64(
    filter: *const bloomwire_filter,
    key: u64,
    now: u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(readable(filter)?.contains_at(Open::get(filter)?.digest(key)?, now)?) })
}

/// `bloomwire_contains_at` for a key that is hashed already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_contains_at_digest(
    filter: *const bloomwire_filter,
    digest: bloomwire_digest,
    now: u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(readable(filter)?.contains_at(Digest::from(digest), now)?) })
}

/// A timed filter's clock, once it has been started.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_get_clock(
    filter: *const bloomwire_filter,
    out: *mut bloomwire_clock,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        output(out, || {
            let bloomwire::Clock {
                duration,
                now,
                unit,
                ..
            } = readable(filter)?.clock()?;
            Ok(bloomwire_clock {
                duration,
                now,
                unit: unit as u64,
            })
        })
    })
}
