//! Constructors that need no heap. Each has a form that names its kind and hash, and one that
//! looks them up, which links them all.

use core::ffi::c_void;

use bloomwire::advanced::{Body, Code, Readable};
use bloomwire::{Error, Filter, HashFunction, Header, Kind};

use crate::device::{Device, bloomwire_read_fn};
use crate::handle::{Open, bloomwire_filter, erase};
use crate::hasher::{bloomwire_options, from_options};
use crate::memory::Memory;
use crate::parts::{any, bloomwire_hash_part, bloomwire_kind_part, named};
use crate::pointers::{self, Resident, bytes, input, room};
use crate::sizing::bloomwire_geometry;
use crate::status::{Failure, Outcome, bloomwire_status, run};

/// The parts that the caller names, or None for any.
pub(crate) type Named = Option<(*const bloomwire_kind_part, *const bloomwire_hash_part)>;

#[inline(always)]
unsafe fn choose(
    parts: Named,
) -> Outcome<impl FnOnce(Kind, HashFunction) -> Result<Code<Memory>, Error>> {
    // SAFETY: the caller's promise is passed on.
    let code = parts
        .map(|(kind, hash)| unsafe { named(kind, hash) })
        .transpose()?;
    Ok(
        #[inline(always)]
        move |kind, hash| code.map_or_else(|| any(kind, hash), Ok),
    )
}

#[inline(always)]
pub(crate) unsafe fn view(
    filter: *mut bloomwire_filter,
    parts: Named,
    (file, len): (*const c_void, usize),
    secret: *const u8,
    verify: bool,
) -> Outcome {
    // SAFETY: the caller's promise is passed on.
    unsafe {
        Open::put_in(
            filter,
            #[inline(always)]
            |place| {
                let (choice, file) = (choose(parts)?, bytes(file, len)?);
                Open::open(
                    place,
                    choice,
                    file,
                    pointers::secret(secret),
                    #[inline(always)]
                    |header| Ok(Body::of(header, file, verify)?.map(Memory::view)),
                )
            },
        )
    }
}

/// `memory` is `len` bytes that start with a file. Those after it need not be initialised.
#[inline(always)]
unsafe fn resume(
    filter: *mut bloomwire_filter,
    parts: Named,
    (memory, len): (*mut c_void, usize),
    secret: *const u8,
) -> Outcome {
    // SAFETY: the caller's promise is passed on. The payload is a part of the file.
    unsafe {
        Open::put_in(
            filter,
            #[inline(always)]
            |place| {
                let (choice, front) = (
                    choose(parts)?,
                    bytes(memory, room(memory, len)?.len().min(Header::BYTES))?,
                );
                let fetch = |header: &Header| {
                    let file = bytes(memory, header.file_len().min(len as u64) as usize);
                    let start = header.payload_start();
                    Ok(
                        Body::of(header, file.unwrap_or_default(), true)?.map(|view| {
                            let payload = memory.byte_add(start).cast();
                            Memory::lent(
                                payload,
                                len - start,
                                view.payload().len(),
                                view.metadata(),
                            )
                        }),
                    )
                };
                Open::open(place, choice, front, pointers::secret(secret), fetch)
            },
        )
    }
}

#[inline(always)]
pub(crate) unsafe fn external(
    filter: *mut bloomwire_filter,
    parts: Named,
    (read, context): (bloomwire_read_fn, *mut c_void),
    secret: *const u8,
    verify: bool,
) -> Outcome {
    // SAFETY: the caller's promise is passed on.
    unsafe {
        Open::put_in(
            filter,
            #[inline(always)]
            |place| {
                let (choice, device) = (
                    choose(parts)?,
                    Device::new(read.ok_or(Failure::ARGUMENT)?, context),
                );
                let mut front = [0; Header::BYTES];
                device.read_file(0, &mut front)?;
                let fetch = |header: &Header| {
                    let mut payload = device;
                    payload.start = header.payload_start();
                    payload.size = header.file_len() - payload.start as u64;
                    let read = &mut |offset, buffer: &mut [u8]| device.read_file(offset, buffer);
                    Body::behind(header, read, verify, Memory::external(payload))
                };
                Open::open(place, choice, &front, pointers::secret(secret), fetch)
            },
        )
    }
}

/// The caller's memory, with no bytes in use.
#[inline(always)]
unsafe fn unused(memory: *mut c_void, len: usize) -> Outcome<Memory> {
    // SAFETY: the caller's promise is passed on.
    unsafe { room(memory, len).map(|room| Memory::lent(room.as_mut_ptr().cast(), len, 0, &[])) }
}

/// Makes an empty filter in `memory`, which is borrowed for the filter's life. It needs
/// `bloomwire_geometry_bytes` bytes at any alignment, and is fastest at an address that 64 divides.
/// An elastic or scalable filter grows into what is spare.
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
            let code = any(geometry.kind(), hasher.hash())?;
            Ok(Open::init(code, geometry, hasher, unused(memory, len)?)?)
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
        Open::put_in(filter, |place| {
            let (code, geometry) = (named(kind, hash)?, input(geometry)?.to_unchecked()?);
            let hasher = from_options(options, code.1.function())?;
            Ok(place.write(Open::init(code, geometry, hasher, unused(memory, len)?)?))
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
    run(|| unsafe { view(filter, None, (file, len), secret, true) })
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
    run(|| unsafe { view(filter, Some((kind, hash)), (file, len), secret, true) })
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
    run(|| unsafe { view(filter, None, (file, len), secret, false) })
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
            erase(view, Memory::view)
        })
    })
}

/// Checks the file at the start of `memory` and goes on with it in place, to take more keys.
/// `memory` is borrowed for the filter's life, and a filter that grows takes what is spare. The
/// header in it is not kept up to date: write the filter out to get a file again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_resume(
    filter: *mut bloomwire_filter,
    memory: *mut c_void,
    len: usize,
    secret: *const u8,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { resume(filter, None, (memory, len), secret) })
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
    run(|| unsafe { resume(filter, Some((kind, hash)), (memory, len), secret) })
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
    run(|| unsafe { external(filter, None, (read, context), secret, true) })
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
    run(|| unsafe { external(filter, Some((kind, hash)), (read, context), secret, true) })
}
