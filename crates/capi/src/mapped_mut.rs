//! Adding keys to a file in place.

use core::ffi::{c_char, c_void};

use bloomwire::{Digest, Key, MappedMut};

use crate::batch::{bloomwire_keys, with_keys};
use crate::digest::bloomwire_digest;
use crate::file::{at, with_errno};
use crate::pointers::{self, Resident, bytes, input};
use crate::status::{Outcome, bloomwire_status, run};

/// A classic or blocked filter's file, mapped to take more keys. Only the pages that those keys
/// touch are read or written, so the file may be far larger than memory.
#[repr(C, align(8))]
pub struct bloomwire_mapped_mut {
    opaque: [u64; 32],
}

impl Resident for MappedMut {
    type Handle = bloomwire_mapped_mut;
    const TAG: usize = 0xbd;
}

unsafe fn contains(handle: *const bloomwire_mapped_mut, key: impl Key) -> Outcome<bool> {
    // SAFETY: the caller's promise is passed on.
    let mapped = unsafe { MappedMut::get(handle) }?;
    Ok(mapped.contains(mapped.hasher().digest(key)?))
}

unsafe fn insert(handle: *mut bloomwire_mapped_mut, key: impl Key) -> Outcome<bool> {
    // SAFETY: the caller's promise is passed on.
    let mapped = unsafe { MappedMut::get_mut(handle) }?;
    Ok(!mapped.insert(key).map_err(with_errno)?)
}

/// Hosted. Opens a file, waiting for its lock, and finishes a commit that was cut short. Until
/// `bloomwire_mapped_mut_free`, nothing that ignores the lock may write to the file or shorten it.
/// The payload's CRC is not checked, so damage there can make a stored key test absent through this
/// handle; the file goes on failing its CRC.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_mapped_mut_open(
    mapped: *mut bloomwire_mapped_mut,
    path: *const c_char,
    secret: *const u8,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        MappedMut::put(mapped, || {
            at(path, |path| MappedMut::open(path, pointers::secret(secret)))
        })
    })
}

/// Hosted. As `bloomwire_contains`, for committed and waiting keys alike.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_mapped_mut_contains(
    mapped: *const bloomwire_mapped_mut,
    key: *const c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { contains(mapped, bytes(key, len)?) })
}

/// Hosted. `bloomwire_mapped_mut_contains` for an integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_mapped_mut_contains_u64(
    mapped: *const bloomwire_mapped_mut,
    key: u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { contains(mapped, key) })
}

/// Hosted. `bloomwire_mapped_mut_contains` for a key that is hashed already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_mapped_mut_contains_digest(
    mapped: *const bloomwire_mapped_mut,
    digest: bloomwire_digest,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { contains(mapped, Digest::from(digest)) })
}

/// Hosted. As `bloomwire_insert`. The key reaches the disk at the next commit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_mapped_mut_insert(
    mapped: *mut bloomwire_mapped_mut,
    key: *const c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { insert(mapped, bytes(key, len)?) })
}

/// Hosted. `bloomwire_mapped_mut_insert` for an integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_mapped_mut_insert_u64(
    mapped: *mut bloomwire_mapped_mut,
    key: u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { insert(mapped, key) })
}

/// Hosted. `bloomwire_mapped_mut_insert` for a key that is hashed already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_mapped_mut_insert_digest(
    mapped: *mut bloomwire_mapped_mut,
    digest: bloomwire_digest,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { insert(mapped, Digest::from(digest)) })
}

/// Hosted. As `bloomwire_insert_batch`, with no results.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_mapped_mut_insert_batch(
    mapped: *mut bloomwire_mapped_mut,
    keys: *const bloomwire_keys,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let mapped = MappedMut::get_mut(mapped)?;
        with_keys!(input(keys)?, |keys| mapped
            .insert_batch(keys)
            .map_err(with_errno))
    })
}

/// Hosted. Puts every key so far on the disk. If the process or the machine dies meanwhile, the
/// file either is as it was or fails its CRC until `bloomwire_mend`. No committed key is lost.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_mapped_mut_commit(
    mapped: *mut bloomwire_mapped_mut,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { MappedMut::get_mut(mapped)?.commit().map_err(with_errno) })
}

/// Hosted. Commits, with no report of a failure, unlocks the file and zeroes the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_mapped_mut_free(mapped: *mut bloomwire_mapped_mut) {
    // SAFETY: the header's rules.
    unsafe { MappedMut::free(mapped) }
}

/// Hosted. Finishes a commit that was cut short, and checks the whole file's CRC. Returns 1 if there
/// was such a commit, 0 if not, or an error: a damaged file stays refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_mend(path: *const c_char) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { at(path, |path| MappedMut::mend(path)) })
}
