//! The steps that the constructors without a heap share.

use core::ffi::c_void;

use bloomwire::raw::{self, Opening, Readable};
use bloomwire::{Error, Filter, Geometry, Hasher, Header, Secret};

use crate::external::{Device, bloomwire_read_fn};
use crate::handle::{Open, bloomwire_filter};
use crate::memory::Memory;
use crate::parts::{Parts, bloomwire_kind_part};
use crate::pointers::Resident;
use crate::status::{Failure, Outcome};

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
    // SAFETY: the caller's promise is passed on.
    unsafe {
        let open = Open::get(handle)?;
        raw::check_secret(open.filter.hasher(), open.hash, secret_check)
            .map_err(Failure::from)
            .and_then(|()| (kind.validate)(&open.filter))
            .inspect_err(|_| Open::free(handle))
    }
}

/// The parts for a header: those named, or else any.
pub(crate) trait Choice<'a>: Copy {
    fn parts(self, header: &Header) -> Outcome<Parts<'a>>;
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
    let filter = raw::assemble(*header.geometry(), *header.hasher(), memory(&header)?);
    Ok(Draft {
        open: Open::with(parts, filter, false),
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

#[inline(always)]
pub(crate) fn resume<'a>(
    choice: impl Choice<'a>,
    buffer: &mut [u8],
    secret: Option<&Secret>,
) -> Outcome<Draft<'a>> {
    let mut draft = draft(choice, Header::parse_fields(buffer)?, secret, |header| {
        let body = header.body(buffer, true)?;
        let lengths = (body.metadata().len(), body.payload().len());
        let (front, rest) = buffer
            .split_at_mut_checked(header.payload_start())
            .ok_or(Error::Truncated)?;
        let metadata = front.get(Header::BYTES..Header::BYTES + lengths.0);
        Ok(Memory::lent(
            rest,
            lengths.1,
            metadata.ok_or(Error::Truncated)?,
        ))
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
) -> Outcome<Draft<'a>> {
    let device = Device {
        read: read.ok_or(Failure::ARGUMENT)?,
        context,
        start: 0,
        size: 0,
    };
    let read = &mut |offset, buffer: &mut [u8]| device.read_file(offset, buffer);
    draft(choice, Header::read_from(read)?, secret, |header| {
        header.verify_from(read)?;
        let start = header.payload_start() as u64;
        Ok(Memory::external(Device {
            start,
            size: header.file_len() - start,
            ..device
        }))
    })
}

pub(crate) fn init(
    parts: Parts<'_>,
    geometry: Geometry,
    hasher: Hasher,
    buffer: &mut [u8],
) -> Outcome<Open> {
    parts.check(&geometry, &hasher)?;
    let len = usize::try_from(geometry.bytes()).map_err(|_| Error::TooLarge)?;
    let payload = buffer.get_mut(..len).ok_or(Error::BufferTooSmall)?;
    payload.fill(0);
    (parts.kind.start)(&geometry, payload)?;
    let filter = raw::assemble(geometry, hasher, Memory::lent(buffer, len, &[]));
    Ok(Open::with(parts, filter, true))
}

/// A handle for a filter that the core made in the caller's `buffer`, whose bytes it takes over.
pub(crate) fn made_in(
    buffer: &mut [u8],
    make: impl FnOnce(&mut [u8]) -> Result<Filter<bloomwire::Borrowed<'_>>, Error>,
) -> Outcome<Open> {
    let made = make(buffer)?;
    let (geometry, hasher, len) = (*made.geometry(), *made.hasher(), made.payload().len());
    let filter = raw::assemble(geometry, hasher, Memory::lent(buffer, len, &[]));
    Open::new(filter, true)
}
