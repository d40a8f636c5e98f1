//! Files on disk.

use core::ffi::{CStr, c_char};
use std::path::Path;

use bloomwire::{Error, Filter};

use crate::handle::{Open, bloomwire_filter, erase, readable};
use crate::heap::on_heap;
use crate::memory::Memory;
use crate::pointers::{self, Resident, input};
use crate::status::{Failure, Outcome, bloomwire_status, run};

/// Does `work` on a path, and leaves the cause of a failure in `errno`.
pub(crate) unsafe fn at<T>(
    path: *const c_char,
    work: impl FnOnce(&Path) -> Result<T, Error>,
) -> Outcome<T> {
    // SAFETY: not null, and a C string by the caller's promise.
    let path = unsafe { input(path).map(|_| CStr::from_ptr(path)) }?;
    #[cfg(unix)]
    let path = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path.to_bytes());
    #[cfg(not(unix))]
    let path = path.to_str().map_err(|_| Failure::ARGUMENT)?;
    work(Path::new(path)).map_err(with_errno)
}

pub(crate) fn with_errno(error: Error) -> Failure {
    if let Error::Io(code) = error {
        errno::set_errno(errno::Errno(code));
    }
    Failure::from(error)
}

fn mapped(filter: Filter<bloomwire::Mapped>) -> Outcome<Open> {
    erase(filter, Memory::mapped)
}

/// Hosted. Reads a file into the heap and checks it. Release it with `bloomwire_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_load(
    filter: *mut bloomwire_filter,
    path: *const c_char,
    secret: *const u8,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        Open::put(filter, || {
            on_heap(at(path, |path| {
                Filter::load(path, pointers::secret(secret))
            })?)
        })
    })
}

/// Hosted. Maps a file read-only and checks it. Until `bloomwire_free`, nothing may write to the
/// file or shorten it; replacing it by a rename, as `bloomwire_save` does, is safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_map(
    filter: *mut bloomwire_filter,
    path: *const c_char,
    secret: *const u8,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        Open::put(filter, || {
            mapped(at(path, |path| {
                Filter::map(path, pointers::secret(secret))
            })?)
        })
    })
}

/// Hosted. `bloomwire_map` without reading the bits: the payload's CRC is not checked, so damage
/// there can make a stored key test absent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_map_unverified(
    filter: *mut bloomwire_filter,
    path: *const c_char,
    secret: *const u8,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        Open::put(filter, || {
            mapped(at(path, |path| {
                Filter::map_unverified(path, pointers::secret(secret))
            })?)
        })
    })
}

/// Hosted. Writes the filter beside `path`, flushes it to disk and renames it to `path`, so that a
/// crash leaves the old file or the new one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_save(
    filter: *const bloomwire_filter,
    path: *const c_char,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let filter = readable(filter)?;
        at(path, |path| filter.save(path))
    })
}
