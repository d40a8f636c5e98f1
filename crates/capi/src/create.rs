//! Constructors that need no heap. Each has a form that names its kind and hash, and one that
//! looks them up, which links them all.

use core::ffi::c_void;

use bloomwire::{Filter, HashFunction};

use crate::device::bloomwire_read_fn;
use crate::handle::{Open, bloomwire_filter};
use crate::hasher::{bloomwire_options, from_options};
use crate::memory::Memory;
use crate::opening::{Any, admit, external, init, resume, view};
use crate::parts::{Parts, bloomwire_hash_part, bloomwire_kind_part};
use crate::pointers::{self, Resident, bytes, input, room};
use crate::sizing::bloomwire_geometry;
use crate::status::{bloomwire_status, run};

/// Makes an empty filter in `memory`, which is borrowed for the filter's life. It needs
/// `bloomwire_geometry_bytes` bytes at any alignment, and is fastest at an address that 64 divides.
/// A scalable filter grows into what is spare.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_init(
    filter: *mut bloomwire_filter,
    geometry: *const bloomwire_geometry,
    options: *const bloomwire_options,
    memory: *mut c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        Open::put(filter, || {
            let geometry = input(geometry)?.to_core()?;
            let hasher = from_options(options, HashFunction::default())?;
            let parts = Parts::of(&geometry, &hasher)?;
            let mut open = init(parts, geometry, hasher, room(memory, len)?)?;
            open.fuse();
            Ok(open)
        })
    })
}

/// `bloomwire_init`, linking only the kind and hash named. Options that name no hash get that one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_init_with(
    filter: *mut bloomwire_filter,
    kind: *const bloomwire_kind_part,
    hash: *const bloomwire_hash_part,
    geometry: *const bloomwire_geometry,
    options: *const bloomwire_options,
    memory: *mut c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        Open::put(filter, || {
            let (parts, geometry) = (Parts::named(kind, hash)?, input(geometry)?.to_unchecked()?);
            let hasher = from_options(options, parts.hash.function)?;
            init(parts, geometry, hasher, room(memory, len)?)
        })
    })
}

/// Checks a file and queries it in place, at any alignment. `file` is borrowed for the filter's
/// life, and must not change. Bytes after the file's end are ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_view(
    filter: *mut bloomwire_filter,
    file: *const c_void,
    len: usize,
    secret: *const u8,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        admit(filter, move || {
            view(Any, bytes(file, len)?, pointers::secret(secret), true)
        })
    })
}

/// `bloomwire_view`, linking only the kind and hash named. Any other file is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_view_with(
    filter: *mut bloomwire_filter,
    kind: *const bloomwire_kind_part,
    hash: *const bloomwire_hash_part,
    file: *const c_void,
    len: usize,
    secret: *const u8,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        admit(filter, move || {
            let parts = Parts::named(kind, hash)?;
            view(parts, bytes(file, len)?, pointers::secret(secret), true)
        })
    })
}

/// `bloomwire_view` without reading the bits: the payload's CRC is not checked, so damage there can
/// make a stored key test absent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_view_unverified(
    filter: *mut bloomwire_filter,
    file: *const c_void,
    len: usize,
    secret: *const u8,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        admit(filter, move || {
            view(Any, bytes(file, len)?, pointers::secret(secret), false)
        })
    })
}

/// Queries a bare payload (see `bloomwire_info`), which is borrowed for the filter's life. Only its
/// length can be checked: with another geometry or options than it was built with, stored keys
/// test absent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_view_payload(
    filter: *mut bloomwire_filter,
    geometry: *const bloomwire_geometry,
    options: *const bloomwire_options,
    payload: *const c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        Open::put(filter, || {
            let view = Filter::view_payload(
                input(geometry)?.to_core()?,
                from_options(options, HashFunction::default())?,
                bytes(payload, len)?,
            )?;
            Open::new(view.recast(Memory::view), false)
        })
    })
}

/// Checks the file at the start of `memory` and goes on with it in place, to take more keys.
/// `memory` is borrowed for the filter's life, and a scalable filter grows into what is spare. The
/// header in it is not kept up to date: write the filter out to get a file again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_resume(
    filter: *mut bloomwire_filter,
    memory: *mut c_void,
    len: usize,
    secret: *const u8,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        admit(filter, move || {
            resume(Any, memory, len, pointers::secret(secret))
        })
    })
}

/// `bloomwire_resume`, linking only the kind and hash named.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_resume_with(
    filter: *mut bloomwire_filter,
    kind: *const bloomwire_kind_part,
    hash: *const bloomwire_hash_part,
    memory: *mut c_void,
    len: usize,
    secret: *const u8,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        admit(filter, move || {
            let parts = Parts::named(kind, hash)?;
            resume(parts, memory, len, pointers::secret(secret))
        })
    })
}

/// Checks a file that is not in memory, reading all of it once, and queries it through `read`.
/// `context` is borrowed for the filter's life. A query of a blocked filter makes one read, and a
/// failed read gives `BLOOMWIRE_ERROR_IO`. Such a filter takes single queries only.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_external(
    filter: *mut bloomwire_filter,
    read: bloomwire_read_fn,
    context: *mut c_void,
    secret: *const u8,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        admit(filter, move || {
            external(Any, read, context, pointers::secret(secret), true)
        })
    })
}

/// `bloomwire_external`, linking only the kind and hash named.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_external_with(
    filter: *mut bloomwire_filter,
    kind: *const bloomwire_kind_part,
    hash: *const bloomwire_hash_part,
    read: bloomwire_read_fn,
    context: *mut c_void,
    secret: *const u8,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        admit(filter, move || {
            external(
                Parts::named(kind, hash)?,
                read,
                context,
                pointers::secret(secret),
                true,
            )
        })
    })
}
