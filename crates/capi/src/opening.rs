//! The steps that the constructors without a heap share.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use bloomwire::raw::{self, Readable, Writable};
use bloomwire::{Error, Filter, Geometry, Hasher, Header, Secret};

use crate::device::{Device, bloomwire_read_fn};
use crate::handle::{Open, bloomwire_filter};
use crate::memory::Memory;
use crate::parts::{Parts, bloomwire_kind_part};
use crate::pointers::{Resident, bytes, filled, room};
use crate::status::{Failure, Outcome};

impl Open {
    /// A handle for any filter. This links every kind and hash.
    #[inline]
    pub(crate) fn new(filter: Filter<Memory>, writable: bool) -> Outcome<Self> {
        let parts = Parts::of(filter.geometry(), filter.hasher())?;
        let mut open = Self::with(parts, filter, writable);
        open.fuse();
        Ok(open)
    }
}

/// A filter with its last checks still to come.
pub(crate) struct Draft<'a> {
    open: Open,
    parts: Parts<'a>,
    secret_check: u32,
}

/// Fills a handle with a draft that passes its last checks. They run on the handle itself, once
/// the header has left the stack, of which firmware has little.
#[inline(always)]
pub(crate) unsafe fn admit<'a>(
    handle: *mut bloomwire_filter,
    draft: impl FnOnce() -> Outcome<Draft<'a>>,
) -> Outcome {
    // SAFETY: the caller's promise is passed on.
    unsafe { place(handle, draft).and_then(|(kind, check)| confirm(handle, kind, check)) }
}

#[inline(never)]
unsafe fn place<'a>(
    handle: *mut bloomwire_filter,
    draft: impl FnOnce() -> Outcome<Draft<'a>>,
) -> Outcome<(&'a bloomwire_kind_part, u32)> {
    let split = |draft: Draft<'a>| (draft.open, (draft.parts.kind, draft.secret_check));
    // SAFETY: the caller's promise is passed on.
    unsafe { Open::put_and(handle, || draft().map(split)) }
}

#[inline(never)]
unsafe fn confirm(
    handle: *mut bloomwire_filter,
    kind: &bloomwire_kind_part,
    secret_check: u32,
) -> Outcome {
    // SAFETY: `place` has filled the handle, so the compiler may drop the checks on it.
    unsafe {
        let open = Open::get(handle).unwrap_unchecked();
        raw::check_secret(open.filter.hasher(), open.hash, secret_check)
            .map_err(Failure::from)
            .and_then(|()| (kind.validate)(&open.filter))
            .inspect_err(|_| Open::free(handle))
    }
}

/// The parts for a header: those named, or else any.
pub(crate) trait Choice<'a>: Copy {
    fn parts(self, header: &Header) -> Outcome<Parts<'a>>;

    #[inline(always)]
    fn tune(self, _: &mut Open) {}
}

impl<'a> Choice<'a> for Parts<'a> {
    #[inline(always)]
    fn parts(self, header: &Header) -> Outcome<Self> {
        self.check(header.geometry(), header.hasher())
            .map(|()| self)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Any;

impl<'a> Choice<'a> for Any {
    #[inline(always)]
    fn parts(self, header: &Header) -> Outcome<Parts<'a>> {
        Parts::of(header.geometry(), header.hasher())
    }

    #[inline(always)]
    fn tune(self, open: &mut Open) {
        open.fuse();
    }
}

#[inline(always)]
fn draft<'a>(
    choice: impl Choice<'a>,
    mut header: Header,
    secret: Option<&Secret>,
    memory: impl FnOnce(&Header) -> Outcome<Memory>,
) -> Outcome<Draft<'a>> {
    let parts = choice.parts(&header)?;
    let secret_check = header.take_secret(secret)?;
    let filter = Filter::assemble(*header.geometry(), *header.hasher(), memory(&header)?);
    let mut open = Open::with(parts, filter, false);
    choice.tune(&mut open);
    Ok(Draft {
        open,
        parts,
        secret_check,
    })
}

#[inline(always)]
pub(crate) fn view<'a>(
    choice: impl Choice<'a>,
    file: &[u8],
    secret: Option<&Secret>,
    verify: bool,
) -> Outcome<Draft<'a>> {
    draft(choice, Header::parse_fields(file)?, secret, |header| {
        Ok(Memory::view(header.body(file, verify)?))
    })
}

/// `memory` is `len` bytes that start with a file. Those after it need not be initialised.
#[inline(always)]
pub(crate) unsafe fn resume<'a>(
    choice: impl Choice<'a>,
    memory: *mut c_void,
    len: usize,
    secret: Option<&Secret>,
) -> Outcome<Draft<'a>> {
    // SAFETY: the caller's promise is passed on.
    let header = Header::parse_fields(unsafe { bytes(memory, len.min(Header::BYTES)) }?)?;
    // SAFETY: the same. The payload is a part of the file, and the metadata ends before it.
    let mut draft = draft(choice, header, secret, |header| unsafe {
        let file = bytes(memory, header.file_len().min(len as u64) as usize)?;
        let (body, start) = (header.body(file, true)?, header.payload_start());
        let rest = room(memory.byte_add(start), len - start)?;
        Ok(Memory::lent(rest, body.payload().len(), body.metadata()))
    })?;
    draft.open.insert = Some(draft.parts.kind.insert);
    Ok(draft)
}

#[inline(always)]
pub(crate) fn external<'a>(
    choice: impl Choice<'a>,
    read: bloomwire_read_fn,
    context: *mut c_void,
    secret: Option<&Secret>,
    verify: bool,
) -> Outcome<Draft<'a>> {
    let device = Device {
        read: read.ok_or(Failure::ARGUMENT)?,
        context,
        start: 0,
        size: 0,
    };
    let read = &mut |offset, buffer: &mut [u8]| device.read_file(offset, buffer);
    draft(choice, Header::read_from(read)?, secret, |header| {
        if verify {
            header.verify_from(read)?;
        }
        let start = header.payload_start() as u64;
        Ok(Memory::external(Device {
            start,
            size: header.file_len() - start,
            ..device
        }))
    })
}

/// Checks the geometry with its own kind's code alone.
#[inline(always)]
pub(crate) fn init(
    parts: Parts<'_>,
    geometry: Geometry,
    hasher: Hasher,
    buffer: &mut [MaybeUninit<u8>],
) -> Outcome<Open> {
    parts.check(&geometry, &hasher)?;
    let bytes = (parts.kind.measure)(&geometry);
    geometry.check_measured(bytes)?;
    let len = usize::try_from(bytes).map_err(|_| Error::TooLarge)?;
    // SAFETY: no bytes are in use yet.
    let mut memory = unsafe { Memory::lent(buffer, 0, &[]) };
    memory.resize(len)?;
    (parts.kind.start)(&geometry, memory.payload_mut())?;
    Ok(Open::with(
        parts,
        Filter::assemble(geometry, hasher, memory),
        true,
    ))
}

/// A handle for a filter of `geometry` that the core makes in the caller's `len` bytes of `memory`.
pub(crate) unsafe fn made_in(
    memory: *mut c_void,
    len: usize,
    geometry: &Geometry,
    make: impl FnOnce(&mut [u8]) -> Result<Filter<bloomwire::Borrowed<'_>>, Error>,
) -> Outcome<Open> {
    // SAFETY: the caller's promise is passed on, and `filled` initialises the bytes in use.
    unsafe {
        room(memory, len)?;
        let used = usize::try_from(geometry.bytes())
            .ok()
            .filter(|&used| used <= len);
        let used = used.ok_or(Error::BufferTooSmall)?;
        let hasher = *make(filled(memory.cast(), used, 0)?)?.hasher();
        let memory = Memory::lent(room(memory, len)?, used, &[]);
        Open::new(Filter::assemble(*geometry, hasher, memory), true)
    }
}
