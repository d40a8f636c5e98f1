//! Timed filters.

use core::ffi::c_void;

use crate::handle::{Open, bloomwire_filter, readable, writable};
use crate::pointers::{Resident, bytes, output};
use crate::status::{bloomwire_status, run};

/// A timed filter's clock, in your own unit.
#[repr(C)]
pub struct bloomwire_clock {
    /// How long a key is remembered, at the least, after its last insert.
    pub duration: u64,
    /// The latest time that the filter has been given.
    pub now: u64,
}

/// Sets how long a timed filter remembers a key, and the time, in any one unit. This is done once,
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
/// filter's, which changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_advance(
    filter: *mut bloomwire_filter,
    now: u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(writable(filter)?.advance(now)?) })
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

/// A timed filter's clock, once it has been started.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_get_clock(
    filter: *const bloomwire_filter,
    out: *mut bloomwire_clock,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        output(out, || {
            let bloomwire::Clock { duration, now, .. } = readable(filter)?.clock()?;
            Ok(bloomwire_clock { duration, now })
        })
    })
}
