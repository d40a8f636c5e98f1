//! Building static filters.

use core::ffi::c_void;
use std::boxed::Box;
use std::vec::Vec;

use bloomwire::{Builder, Digest, Error, HashFunction};

use crate::batch::{bloomwire_keys, with_keys};
use crate::digest::bloomwire_digest;
use crate::handle::{Open, bloomwire_filter, readable};
use crate::hasher::{bloomwire_options, from_options};
use crate::heap::on_heap;
use crate::pointers::{Resident, bytes, input, output, sized};
use crate::status::{Outcome, bloomwire_status, run};

/// Gathers the keys of a static filter. Its contents are private. One thread uses it at a time.
#[repr(C, align(8))]
pub struct bloomwire_builder {
    opaque: [u64; 4],
}

/// An array, because only a vector can be allocated with an error in place of an abort.
struct Boxed(Box<[Builder; 1]>);

impl Resident for Boxed {
    type Handle = bloomwire_builder;
    const TAG: usize = 0xb6;
}

impl Boxed {
    fn new(builder: Builder) -> Outcome<Self> {
        let mut one = Vec::new();
        one.try_reserve_exact(1).map_err(|_| Error::OutOfMemory)?;
        one.push(builder);
        Ok(Self(one.try_into().map_err(|_| Error::OutOfMemory)?))
    }
}

/// Leaves the cause of a spill file's failure in `errno`.
fn with_errno<T>(result: Result<T, Error>) -> Outcome<T> {
    #[cfg(any(unix, windows))]
    if let Err(Error::Io(code)) = result {
        errno::set_errno(errno::Errno(code));
    }
    Ok(result?)
}

unsafe fn inside<'a>(handle: *mut bloomwire_builder) -> Outcome<&'a mut Builder> {
    // SAFETY: the caller's promise is passed on.
    Ok(&mut unsafe { Boxed::get_mut(handle) }?.0[0])
}

/// Hosted. Makes a builder with no keys, for a static filter with false-positive rate `rate`.
/// `options` may be NULL. Release it with `bloomwire_builder_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_builder_create(
    builder: *mut bloomwire_builder,
    rate: f64,
    options: *const bloomwire_options,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        Boxed::put(builder, || {
            Boxed::new(Builder::new(
                rate,
                from_options(options, HashFunction::default())?,
            )?)
        })
    })
}

/// Hosted. Makes a builder for the next version of the static filter `old`, with its rate, hash and
/// key rules. Give it both whole lists as they are today. The filter that it builds keeps the base
/// of `old` and adds a small amendment, so a patch from any earlier version is small. `old` is not
/// needed after this call. Release the builder with `bloomwire_builder_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_builder_create_amending(
    builder: *mut bloomwire_builder,
    old: *const bloomwire_filter,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Boxed::put(builder, || Boxed::new(Builder::amending(readable(old)?)?)) })
}

/// What an amended static filter says of its amendment.
#[repr(C)]
pub struct bloomwire_amendment {
    /// `sizeof(bloomwire_amendment)`, which the caller sets.
    pub size: u32,
    /// 1 if it has grown so large that a new base would be better.
    pub outgrown: u32,
    /// The bytes that it adds to the base.
    pub bytes: u64,
    /// The keys whose answer it corrects.
    pub changes: u64,
    /// At least this many members of the base are on neither list, and so still test present.
    pub dropped: u64,
}

/// Hosted. Gives 1 and fills `out` if the filter has an amendment, and else 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_get_amendment(
    filter: *const bloomwire_filter,
    out: *mut bloomwire_amendment,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let (amendment, size) = (readable(filter)?.amendment(), sized(out.cast_const())?.size);
        let Some(amendment) = amendment else {
            return Ok(false);
        };
        let filled = bloomwire_amendment {
            size,
            outgrown: amendment.outgrown.into(),
            bytes: amendment.bytes,
            changes: amendment.changes,
            dropped: amendment.dropped,
        };
        output(out, || Ok(filled)).map(|()| true)
    })
}

/// Hosted. Limits the threads that the builder starts. The default, 0, is one for each core.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_builder_set_threads(
    builder: *mut bloomwire_builder,
    threads: u32,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { inside(builder) }.map(|builder| builder.set_threads(threads as usize)))
}

/// Hosted. Keeps about `bytes` of digests in memory at most, and the rest in nameless files in
/// `directory`. Without this, each key given takes 8 bytes of memory until the builder is freed.
#[cfg(any(unix, windows))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_builder_spill_to(
    builder: *mut bloomwire_builder,
    directory: *const core::ffi::c_char,
    bytes: u64,
) -> bloomwire_status {
    let bytes = usize::try_from(bytes).unwrap_or(usize::MAX);
    // SAFETY: the header's rules.
    run(|| unsafe {
        let builder = inside(builder)?;
        crate::file::at(directory, |directory| builder.spill_to(directory, bytes))
    })
}

/// Hosted. Adds a key that must test present.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_builder_insert(
    builder: *mut bloomwire_builder,
    key: *const c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { with_errno(inside(builder)?.insert(bytes(key, len)?)) })
}

/// Hosted. `bloomwire_builder_insert` for an integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_builder_insert_u64(
    builder: *mut bloomwire_builder,
    key: u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { with_errno(inside(builder)?.insert(key)) })
}

/// Hosted. `bloomwire_builder_insert` for a key that is hashed already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_builder_insert_digest(
    builder: *mut bloomwire_builder,
    digest: bloomwire_digest,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { with_errno(inside(builder)?.insert(Digest::from(digest))) })
}

/// Hosted. `bloomwire_builder_insert` for each key. If any has the wrong length, none is added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_builder_insert_batch(
    builder: *mut bloomwire_builder,
    keys: *const bloomwire_keys,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let builder = inside(builder)?;
        with_keys!(input(keys)?, |keys| with_errno(builder.insert_batch(keys)))
    })
}

/// Hosted. Adds a key that must test absent. One that was also inserted gives
/// `BLOOMWIRE_ERROR_CONFLICT`: here, if all inserts came before the first exclusion and none was
/// spilled, and else from `bloomwire_builder_build`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_builder_exclude(
    builder: *mut bloomwire_builder,
    key: *const c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { with_errno(inside(builder)?.exclude(bytes(key, len)?)) })
}

/// Hosted. `bloomwire_builder_exclude` for an integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_builder_exclude_u64(
    builder: *mut bloomwire_builder,
    key: u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { with_errno(inside(builder)?.exclude(key)) })
}

/// Hosted. `bloomwire_builder_exclude` for a key that is hashed already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_builder_exclude_digest(
    builder: *mut bloomwire_builder,
    digest: bloomwire_digest,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { with_errno(inside(builder)?.exclude(Digest::from(digest))) })
}

/// Hosted. `bloomwire_builder_exclude` for each key. If any has the wrong length or is found to
/// conflict, none is added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_builder_exclude_batch(
    builder: *mut bloomwire_builder,
    keys: *const bloomwire_keys,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let builder = inside(builder)?;
        with_keys!(input(keys)?, |keys| with_errno(builder.exclude_batch(keys)))
    })
}

/// Hosted. Right after `BLOOMWIRE_ERROR_CONFLICT`, gives 1 and the digest of a key that is on both
/// lists. With no conflict it gives 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_builder_conflict(
    builder: *const bloomwire_builder,
    digest: *mut bloomwire_digest,
) -> bloomwire_status {
    // SAFETY: the header's rules, and a `bloomwire_digest` has a `Digest`'s layout.
    run(|| unsafe {
        let conflict = Boxed::get(builder)?.0[0].conflict();
        conflict.map_or(Ok(false), |found| {
            output(digest.cast(), || Ok(found)).map(|()| true)
        })
    })
}

/// Hosted. Builds the filter on the heap, and tests every key of both lists against it. Release it
/// with `bloomwire_free`. The builder keeps its keys, so it can take more and build again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_builder_build(
    builder: *mut bloomwire_builder,
    filter: *mut bloomwire_filter,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Open::put(filter, || on_heap(with_errno(inside(builder)?.build())?)) })
}

/// Hosted. Releases the builder's memory and files, and zeroes the handle. NULL and zeroed handles
/// are fine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_builder_free(builder: *mut bloomwire_builder) {
    // SAFETY: the header's rules.
    unsafe { Boxed::free(builder) }
}
