//! One key at a time.

use core::ffi::c_void;

use bloomwire::Digest;

use crate::digest::bloomwire_digest;
use crate::handle::{Open, bloomwire_filter, readable, writable};
use crate::pointers::{Resident, bytes, output};
use crate::status::{bloomwire_status, run};

/// `BLOOMWIRE_ABSENT`, `BLOOMWIRE_MAYBE` or an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_contains(
    filter: *const bloomwire_filter,
    key: *const c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(Open::get(filter)?.contains(bytes(key, len)?)) })
}

/// `bloomwire_contains` for an integer, which is its 8 little-endian bytes. C's conversion of a
/// signed value to `uint64_t` gives the right key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_contains_u64(
    filter: *const bloomwire_filter,
    key: u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(Open::get(filter)?.contains(key)) })
}

/// `bloomwire_contains` for a key that is hashed already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_contains_digest(
    filter: *const bloomwire_filter,
    digest: bloomwire_digest,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(Open::get(filter)?.contains(Digest::from(digest))) })
}

/// Whether some key may start with `prefix`. Only a filter that keeps a prefix no longer than this
/// one can answer `BLOOMWIRE_ABSENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_contains_prefix(
    filter: *const bloomwire_filter,
    prefix: *const c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(Open::get(filter)?.contains_prefix(bytes(prefix, len)?)) })
}

/// Inserts a key, and returns what `bloomwire_contains` would have just before: `BLOOMWIRE_ABSENT`
/// if the key is new, else `BLOOMWIRE_MAYBE`. Test for errors with `< 0`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_insert(
    filter: *mut bloomwire_filter,
    key: *const c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(Open::get_mut(filter)?.insert(bytes(key, len)?)) })
}

/// `bloomwire_insert` for an integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_insert_u64(
    filter: *mut bloomwire_filter,
    key: u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(Open::get_mut(filter)?.insert(key)) })
}

/// `bloomwire_insert` for a key that is hashed already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_insert_digest(
    filter: *mut bloomwire_filter,
    digest: bloomwire_digest,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(Open::get_mut(filter)?.insert(Digest::from(digest))) })
}

/// Undoes one insert in a filter that can remove, and returns `BLOOMWIRE_MAYBE`. A key that tests
/// absent returns `BLOOMWIRE_ABSENT` and changes nothing. Remove only keys that were inserted:
/// removing a false positive can make other keys test absent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_remove(
    filter: *mut bloomwire_filter,
    key: *const c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let digest = Open::get(filter)?.digest(bytes(key, len)?)?;
        Ok(Open::get_mut(filter)?.remove(digest)?)
    })
}

/// `bloomwire_remove` for an integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_remove_u64(
    filter: *mut bloomwire_filter,
    key: u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        Ok(bloomwire_remove_digest(
            filter,
            Open::get(filter)?.digest(key)?.into(),
        ))
    })
}

/// `bloomwire_remove` for a key that is hashed already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_remove_digest(
    filter: *mut bloomwire_filter,
    digest: bloomwire_digest,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(Open::get_mut(filter)?.remove(Digest::from(digest))?) })
}

/// For a filter that can remove, an upper bound on the key's inserts less its removals. It is
/// `UINT32_MAX` once the key's counters have all stuck at 15, which means 15 or more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_count(
    filter: *const bloomwire_filter,
    key: *const c_void,
    len: usize,
    out: *mut u32,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let digest = Open::get(filter)?.digest(bytes(key, len)?)?;
        Ok(bloomwire_count_digest(filter, digest.into(), out))
    })
}

/// `bloomwire_count` for an integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_count_u64(
    filter: *const bloomwire_filter,
    key: u64,
    out: *mut u32,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        Ok(bloomwire_count_digest(
            filter,
            Open::get(filter)?.digest(key)?.into(),
            out,
        ))
    })
}

/// `bloomwire_count` for a key that is hashed already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_count_digest(
    filter: *const bloomwire_filter,
    digest: bloomwire_digest,
    out: *mut u32,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        output(out, || {
            readable(filter)?;
            Ok(Open::get(filter)?.count(Digest::from(digest))?)
        })
    })
}

/// Makes a window forget its oldest generation now, which shortens the window for a while.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_turn(filter: *mut bloomwire_filter) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(writable(filter)?.turn()?) })
}

/// Forgets every key. A scalable filter goes back to its first layer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_clear(filter: *mut bloomwire_filter) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { writable(filter).map(|filter| filter.clear()) })
}
