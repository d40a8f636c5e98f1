//! Constructors on the heap.

use core::ffi::c_void;

use bloomwire::{Filter, HashFunction};

use crate::handle::{Open, bloomwire_filter, erase, readable};
use crate::hasher::{bloomwire_options, from_options};
use crate::memory::Memory;
use crate::pointers::{self, Resident, bytes, input};
use crate::sizing::bloomwire_geometry;
use crate::status::{Outcome, bloomwire_status, run};

pub(crate) fn on_heap(filter: Filter) -> Outcome<Open> {
    erase(filter, Memory::heap)
}

/// Hosted. Makes an empty filter for `keys` keys at false-positive rate `rate`, with the default
/// kind and options. Release it with `bloomwire_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_new(
    filter: *mut bloomwire_filter,
    keys: u64,
    rate: f64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Open::put(filter, || on_heap(Filter::new(keys, rate)?)) })
}

/// Hosted. Makes an empty elastic filter, which needs no size, at false-positive rate `rate`.
/// Release it with `bloomwire_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_new_elastic(
    filter: *mut bloomwire_filter,
    rate: f64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Open::put(filter, || on_heap(Filter::elastic(rate)?)) })
}

/// Hosted. Makes an empty filter on the heap. Release it with `bloomwire_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_create(
    filter: *mut bloomwire_filter,
    geometry: *const bloomwire_geometry,
    options: *const bloomwire_options,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        Open::put(filter, || {
            on_heap(Filter::create(
                input(geometry)?.to_core()?,
                from_options(options, HashFunction::default())?,
            )?)
        })
    })
}

/// Hosted. Checks a file and copies it to the heap. Release it with `bloomwire_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_from_bytes(
    filter: *mut bloomwire_filter,
    file: *const c_void,
    len: usize,
    secret: *const u8,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        Open::put(filter, || {
            on_heap(Filter::from_bytes(
                bytes(file, len)?,
                pointers::secret(secret),
            )?)
        })
    })
}

/// Hosted. Makes a writable copy of `source` on the heap. Release it with `bloomwire_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_copy(
    filter: *mut bloomwire_filter,
    source: *const bloomwire_filter,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Open::put(filter, || on_heap(readable(source)?.to_heap()?)) })
}
