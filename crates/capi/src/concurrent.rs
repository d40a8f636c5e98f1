//! Filters that threads or processes share.

use core::ffi::c_void;
use core::sync::atomic::AtomicUsize;

use bloomwire::{Concurrent, Digest, Error, HashFunction, Hasher, Key};

use crate::batch::{bloomwire_keys, maybes, with_keys};
use crate::describe::bloomwire_info;
use crate::digest::bloomwire_digest;
use crate::handle::made_in;
use crate::handle::{Open, bloomwire_filter, readable};
use crate::hasher::{bloomwire_hasher, bloomwire_options, from_options};
use crate::pointers::{Resident, bytes, filled, input, sized};
use crate::sizing::bloomwire_geometry;
use crate::status::{Outcome, bloomwire_status, run};

/// A classic or blocked filter that any number of threads insert into and query at once, without a
/// lock: every call but the constructors and `bloomwire_concurrent_free` takes it as const. A query
/// or snapshot finds every key whose insert happens before it. If threads insert one new key at
/// once, at least one is told that it was new. The archives for CPUs without atomic instructions
/// (Cortex-M0, RV32IMC) lack these functions.
#[repr(C, align(8))]
pub struct bloomwire_concurrent {
    opaque: [u64; 16],
}

pub(crate) enum Held {
    /// Over the caller's memory, which outlives the handle by the header's rules.
    Lent(Concurrent<&'static [AtomicUsize]>),
    #[cfg(feature = "std")]
    Heap(Concurrent),
    #[cfg(all(feature = "std", unix, target_has_atomic = "64"))]
    File(std::boxed::Box<[bloomwire::Shared; 1]>),
}

impl Resident for Held {
    type Handle = bloomwire_concurrent;
    const TAG: usize = 0xb3;
}

/// Evaluates `$body` with the handle's filter, in an `unsafe` block.
macro_rules! with_filter {
    ($handle:expr, |$filter:ident| $body:expr) => {
        match Held::get($handle)? {
            Held::Lent($filter) => $body,
            #[cfg(feature = "std")]
            Held::Heap($filter) => $body,
            #[cfg(all(feature = "std", unix, target_has_atomic = "64"))]
            Held::File(shared) => {
                let [$filter] = &**shared;
                $body
            }
        }
    };
}

unsafe fn contains(handle: *const bloomwire_concurrent, key: impl Key) -> Outcome<bool> {
    // SAFETY: the caller's promise is passed on.
    unsafe { with_filter!(handle, |it| Ok(it.contains(it.hasher().digest(key)?))) }
}

unsafe fn insert(handle: *const bloomwire_concurrent, key: impl Key) -> Outcome<bool> {
    // SAFETY: the caller's promise is passed on.
    unsafe { with_filter!(handle, |it| Ok(!it.insert(key)?)) }
}

/// Makes an empty filter in `memory`, which is borrowed for the filter's life. It needs
/// `bloomwire_geometry_bytes` bytes, aligned like a `size_t`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_concurrent_init(
    filter: *mut bloomwire_concurrent,
    geometry: *const bloomwire_geometry,
    options: *const bloomwire_options,
    memory: *mut c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        Held::put(filter, || {
            let (geometry, hasher) = (
                input(geometry)?.to_core()?,
                from_options(options, HashFunction::default())?,
            );
            let len = usize::try_from(geometry.bytes())
                .ok()
                .filter(|&needed| needed <= len)
                .ok_or(Error::BufferTooSmall)?;
            let words = filled(memory.cast::<usize>(), len / size_of::<usize>(), 0)?;
            let words = &mut *(core::ptr::from_mut(words) as *mut [AtomicUsize]);
            Ok(Held::Lent(Concurrent::init(geometry, hasher, words)?))
        })
    })
}

/// Hosted. Makes an empty filter in memory of its own, which a child that is forked afterwards
/// shares. Release it with `bloomwire_concurrent_free`.
#[cfg(feature = "std")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_concurrent_create(
    filter: *mut bloomwire_concurrent,
    geometry: *const bloomwire_geometry,
    options: *const bloomwire_options,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        Held::put(filter, || {
            Ok(Held::Heap(Concurrent::create(
                input(geometry)?.to_core()?,
                from_options(options, HashFunction::default())?,
            )?))
        })
    })
}

/// As `bloomwire_free`. No other thread may be using the handle. For a shared file this makes a
/// checkpoint first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_concurrent_free(filter: *mut bloomwire_concurrent) {
    // SAFETY: the header's rules.
    unsafe { Held::free(filter) }
}

/// As `bloomwire_contains`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_concurrent_contains(
    filter: *const bloomwire_concurrent,
    key: *const c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { contains(filter, bytes(key, len)?) })
}

/// As `bloomwire_contains_u64`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_concurrent_contains_u64(
    filter: *const bloomwire_concurrent,
    key: u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { contains(filter, key) })
}

/// As `bloomwire_insert`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_concurrent_insert(
    filter: *const bloomwire_concurrent,
    key: *const c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { insert(filter, bytes(key, len)?) })
}

/// As `bloomwire_insert_u64`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_concurrent_insert_u64(
    filter: *const bloomwire_concurrent,
    key: u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { insert(filter, key) })
}

/// As `bloomwire_contains_digest`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_concurrent_contains_digest(
    filter: *const bloomwire_concurrent,
    digest: bloomwire_digest,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { contains(filter, Digest::from(digest)) })
}

/// As `bloomwire_insert_digest`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_concurrent_insert_digest(
    filter: *const bloomwire_concurrent,
    digest: bloomwire_digest,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { insert(filter, Digest::from(digest)) })
}

/// As `bloomwire_contains_batch`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_concurrent_contains_batch(
    filter: *const bloomwire_concurrent,
    keys: *const bloomwire_keys,
    results: *mut u8,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let results = maybes(results, input(keys)?)?;
        with_filter!(filter, |filter| with_keys!(input(keys)?, |keys| Ok(
            filter.contains_batch(keys, results)?
        )))
    })
}

/// As `bloomwire_insert_batch`, with no results.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_concurrent_insert_batch(
    filter: *const bloomwire_concurrent,
    keys: *const bloomwire_keys,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        with_filter!(filter, |filter| with_keys!(input(keys)?, |keys| Ok(
            filter.insert_batch(keys)?
        )))
    })
}

/// Hosted. As `bloomwire_insert_batch` with results.
#[cfg(feature = "std")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_concurrent_insert_batch_reporting(
    filter: *const bloomwire_concurrent,
    keys: *const bloomwire_keys,
    results: *mut u8,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let results = maybes(results, input(keys)?)?;
        with_filter!(filter, |filter| with_keys!(input(keys)?, |keys| {
            let outcome = filter.insert_batch_reporting(keys, results);
            results.iter_mut().for_each(|new| *new = !*new);
            Ok(outcome?)
        }))
    })
}

/// As `bloomwire_get_info`, with no payload or metadata.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_concurrent_get_info(
    filter: *const bloomwire_concurrent,
    info: *mut bloomwire_info,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let facts = with_filter!(filter, |it| bloomwire_info::of(it.geometry(), it.hasher()));
        sized(info).map(|_| info.write(facts))
    })
}

/// As `bloomwire_hasher_of`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_concurrent_hasher(
    hasher: *mut bloomwire_hasher,
    filter: *const bloomwire_concurrent,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        Hasher::put(hasher, || {
            with_filter!(filter, |filter| Ok(*filter.hasher()))
        })
    })
}

/// Adds the keys of a plain filter, such as one that was saved, as `bloomwire_union` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_concurrent_union(
    filter: *const bloomwire_concurrent,
    other: *const bloomwire_filter,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { with_filter!(filter, |filter| Ok(filter.union(readable(other)?)?)) })
}

/// Makes a plain copy of `source`, to save or estimate from, while writers go on. It borrows
/// `memory`, of `bloomwire_geometry_bytes` bytes, for its life. Hosted: if `memory` is NULL, it is
/// made on the heap; release it with `bloomwire_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_concurrent_snapshot(
    filter: *mut bloomwire_filter,
    source: *const bloomwire_concurrent,
    memory: *mut c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        Open::put(filter, || {
            #[cfg(feature = "std")]
            if memory.is_null() {
                return with_filter!(source, |source| crate::heap::on_heap(source.snapshot()?));
            }
            with_filter!(source, |source| made_in(
                memory,
                len,
                source.geometry(),
                |buffer| source.snapshot_in(buffer)
            ))
        })
    })
}
