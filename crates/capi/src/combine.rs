//! Set operations, folding and export.

use core::ffi::c_void;

use bloomwire::Filter;

use crate::handle::made_in;
use crate::handle::{Open, bloomwire_filter, readable, writable};
use crate::memory::Memory;
use crate::pointers::{Resident, output};
use crate::status::{Failure, Outcome, bloomwire_status, run};

/// One filter to change and another to read.
unsafe fn pair<'a>(
    filter: *mut bloomwire_filter,
    other: *const bloomwire_filter,
) -> Outcome<(&'a mut Open, &'a Filter<Memory>)> {
    // SAFETY: the caller's promise is passed on, and the two are not the same handle.
    unsafe {
        readable(filter)?;
        if core::ptr::eq(filter, other) {
            Err(Failure::ARGUMENT)
        } else {
            writable(filter)?;
            Ok((Open::get_mut(filter)?, readable(other)?))
        }
    }
}

/// Adds the keys of `other`, which is another handle over other memory. Any two elastic filters with
/// the same options unite, unless the result would be full. Others must be classic,
/// blocked or counting, and agree in kind, size, hash count and options; the error names the field
/// that differs. `filter` keeps its capacity, rate and metadata.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_union(
    filter: *mut bloomwire_filter,
    other: *const bloomwire_filter,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let (filter, other) = pair(filter, other)?;
        Ok(filter.union(other)?)
    })
}

/// Keeps the keys that `other` has too, under the conditions of `bloomwire_union`. Counters that
/// both use add up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_intersect(
    filter: *mut bloomwire_filter,
    other: *const bloomwire_filter,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let (filter, other) = pair(filter, other)?;
        Ok(filter.intersect(other)?)
    })
}

/// The estimated number of keys in either filter. They must be fit for `bloomwire_union`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_estimated_union(
    filter: *const bloomwire_filter,
    other: *const bloomwire_filter,
    out: *mut f64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        output(out, || {
            Ok(readable(filter)?.estimated_union(readable(other)?)?)
        })
    })
}

/// The estimated number of keys in both filters. They must be fit for `bloomwire_union`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_estimated_intersection(
    filter: *const bloomwire_filter,
    other: *const bloomwire_filter,
    out: *mut f64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        output(out, || {
            Ok(readable(filter)?.estimated_intersection(readable(other)?)?)
        })
    })
}

/// Shrinks a filter as far as keeps its estimated rate within `rate`.
/// One that is above it already gives `BLOOMWIRE_ERROR_RATE_UNREACHABLE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_fold(
    filter: *mut bloomwire_filter,
    rate: f64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(writable(filter)?.fold(rate)?) })
}

/// Shrinks a filter to at most `bytes` bytes of payload, whatever that
/// does to its rate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_fold_to(
    filter: *mut bloomwire_filter,
    bytes: u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(writable(filter)?.fold_to(bytes)?) })
}

/// Makes the classic filter that gives the answers of the counting filter `source`. It borrows
/// `memory`, of `BLOOMWIRE_CLASSIC_BYTES(cells)` bytes, for its life. Hosted: if `memory` is NULL,
/// it is made on the heap with the metadata of `source`; release it with `bloomwire_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_to_classic(
    filter: *mut bloomwire_filter,
    source: *const bloomwire_filter,
    memory: *mut c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        Open::put(filter, || {
            let source = readable(source)?;
            #[cfg(feature = "std")]
            if memory.is_null() {
                return crate::heap::on_heap(source.to_classic()?);
            }
            made_in(memory, len, &source.classic_geometry()?, |buffer| {
                source.to_classic_in(buffer)
            })
        })
    })
}
