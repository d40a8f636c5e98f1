//! Constructors that need no heap. Each has a form that names its kind and hash, and one that
//! looks them up, which links them all.

use core::ffi::c_void;

use bloomwire::raw::{self, Opening, Readable};
use bloomwire::{Error, Filter, HashFunction, Header};

use crate::handle::{Device, Lent, Memory, Open, bloomwire_filter, bloomwire_read_fn};
use crate::hasher::{bloomwire_options, from_options};
use crate::parts::{bloomwire_hash_part, bloomwire_kind_part, check_parts};
use crate::pointers::{self, Resident, bytes, bytes_mut, input};
use crate::sizing::bloomwire_geometry;
use crate::status::{Failure, Outcome, bloomwire_status, run};

type Parts<'a> = (&'a bloomwire_kind_part, &'a bloomwire_hash_part);

fn parts_for(header: &Header) -> Outcome<Parts<'static>> {
    Ok((
        bloomwire_kind_part::of(header.geometry().kind())?,
        bloomwire_hash_part::of(header.hasher().function())?,
    ))
}

/// Checks a header against the parts and the secret.
#[inline(always)]
fn admit(
    header: &mut Header,
    (kind, hash): Parts<'_>,
    secret: Option<&bloomwire::Secret>,
) -> Outcome {
    check_parts(kind, hash, header.geometry(), header.hasher())?;
    Ok(header.unlock(secret, hash.hash)?)
}

#[inline(always)]
fn view(
    parts: Parts<'_>,
    file: &[u8],
    secret: Option<&bloomwire::Secret>,
    verify: bool,
) -> Outcome<Open> {
    let mut header = Header::parse(file)?;
    admit(&mut header, parts, secret)?;
    let body = header.body(file, verify)?;
    (parts.0.validate)(header.geometry(), body.payload())?;
    let filter = raw::assemble(
        *header.geometry(),
        *header.hasher(),
        Lent::read_only(body.payload(), body.metadata()),
    );
    Ok(Open {
        hash: parts.1.hash,
        contains: parts.0.contains,
        insert: None,
        filter,
    })
}

fn view_any(file: &[u8], secret: Option<&bloomwire::Secret>, verify: bool) -> Outcome<Open> {
    view(parts_for(&Header::parse(file)?)?, file, secret, verify)
}

fn resume(
    parts: Parts<'_>,
    buffer: &mut [u8],
    secret: Option<&bloomwire::Secret>,
) -> Outcome<Open> {
    let mut open = view(parts, buffer, secret, true)?;
    let (metadata_len, payload_len) = (open.filter.metadata().len(), open.filter.payload().len());
    let (front, rest) = buffer
        .split_at_mut_checked(open.filter.file_len() - payload_len)
        .ok_or(Error::Truncated)?;
    let metadata = front
        .get(Header::BYTES..Header::BYTES + metadata_len)
        .ok_or(Error::Truncated)?;
    *raw::storage_mut(&mut open.filter) = Lent::writable(rest, payload_len, metadata);
    open.insert = Some(parts.0.insert);
    Ok(open)
}

fn init(
    (kind, hash): Parts<'_>,
    geometry: bloomwire::Geometry,
    hasher: bloomwire::Hasher,
    buffer: &mut [u8],
) -> Outcome<Open> {
    check_parts(kind, hash, &geometry, &hasher)?;
    let len = usize::try_from(geometry.bytes()).map_err(|_| Error::TooLarge)?;
    let payload = buffer.get_mut(..len).ok_or(Error::BufferTooSmall)?;
    payload.fill(0);
    (kind.start)(&geometry, payload)?;
    let filter = raw::assemble(geometry, hasher, Lent::writable(buffer, len, &[]));
    Ok(Open {
        hash: hash.hash,
        contains: kind.contains,
        insert: Some(kind.insert),
        filter,
    })
}

#[inline(always)]
fn external(
    parts: impl FnOnce(&Header) -> Outcome<Parts<'static>>,
    read: bloomwire_read_fn,
    context: *mut c_void,
    secret: Option<&bloomwire::Secret>,
) -> Outcome<Open> {
    let mut device = Device {
        read: read.ok_or(Failure::ARGUMENT)?,
        context,
        start: 0,
        size: 0,
    };
    let read = &mut device.reader();
    let mut header = Header::read_from(read)?;
    let (kind, hash) = parts(&header)?;
    admit(&mut header, (kind, hash), secret)?;
    header.verify_from(read)?;
    let mut reader = header.reader(read);
    (kind.validate_external)(header.geometry(), &mut reader)?;
    (device.start, device.size) = (reader.start, reader.size);
    let filter = raw::assemble(
        *header.geometry(),
        *header.hasher(),
        Memory::External(device),
    );
    Ok(Open {
        hash: hash.hash,
        contains: kind.contains_external,
        insert: None,
        filter,
    })
}

/// A handle for a filter that the core made in the caller's `buffer`, whose bytes it takes over.
pub(crate) fn made_in(
    buffer: &mut [u8],
    make: impl FnOnce(&mut [u8]) -> Result<Filter<bloomwire::Borrowed<'_>>, Error>,
) -> Outcome<Open> {
    let made = make(buffer)?;
    let (geometry, hasher, len) = (*made.geometry(), *made.hasher(), made.payload().len());
    Open::new(
        raw::assemble(geometry, hasher, Lent::writable(buffer, len, &[])),
        true,
    )
}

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
            let (geometry, hasher) = (
                input(geometry)?.to_core()?,
                from_options(options, HashFunction::default())?,
            );
            let parts = (
                bloomwire_kind_part::of(geometry.kind())?,
                bloomwire_hash_part::of(hasher.function())?,
            );
            init(parts, geometry, hasher, bytes_mut(memory, len)?)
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
            let parts = (input(kind)?, input(hash)?);
            init(
                parts,
                input(geometry)?.to_core()?,
                from_options(options, parts.1.function)?,
                bytes_mut(memory, len)?,
            )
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
        Open::put(filter, || {
            view_any(bytes(file, len)?, pointers::secret(secret), true)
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
        Open::put(filter, || {
            view(
                (input(kind)?, input(hash)?),
                bytes(file, len)?,
                pointers::secret(secret),
                true,
            )
        })
    })
}

/// `bloomwire_view` in constant time: the payload's CRC is not checked, so damage there can make a
/// stored key test absent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_view_unverified(
    filter: *mut bloomwire_filter,
    file: *const c_void,
    len: usize,
    secret: *const u8,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        Open::put(filter, || {
            view_any(bytes(file, len)?, pointers::secret(secret), false)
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
            Open::new(
                raw::map_storage(view, |view| Lent::read_only(view.payload(), &[])),
                false,
            )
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
        Open::put(filter, || {
            let buffer = bytes_mut(memory, len)?;
            resume(
                parts_for(&Header::parse(buffer)?)?,
                buffer,
                pointers::secret(secret),
            )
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
        Open::put(filter, || {
            resume(
                (input(kind)?, input(hash)?),
                bytes_mut(memory, len)?,
                pointers::secret(secret),
            )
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
        Open::put(filter, || {
            external(parts_for, read, context, pointers::secret(secret))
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
        Open::put(filter, || {
            external(
                |_| Ok((input(kind)?, input(hash)?)),
                read,
                context,
                pointers::secret(secret),
            )
        })
    })
}
