//! What a `bloomwire_filter` holds.

use core::ffi::c_void;

use bloomwire::advanced::{Erased, Readable};
use bloomwire::{Borrowed, Error, Filter, Geometry};

use crate::memory::Memory;
use crate::parts;
use crate::pointers::{Resident, filled, room};
use crate::status::Outcome;

/// A filter of any kind. Its contents are private.
#[repr(C, align(8))]
pub struct bloomwire_filter {
    opaque: [u64; 24],
}

pub(crate) type Open = Erased<Memory>;

impl Resident for Open {
    type Handle = bloomwire_filter;
    const TAG: usize = 0xb1;
}

/// What a handle holds for a filter that the core has made. This links every kind and hash.
#[inline]
pub(crate) fn erase<S>(filter: Filter<S>, wrap: impl FnOnce(S) -> Memory) -> Outcome<Open> {
    let code = parts::any(filter.geometry().kind(), filter.hasher().hash())?;
    Ok(Open::new(code, filter, wrap)?)
}

/// The same for a filter of `geometry` that the core makes in the caller's `len` bytes of `memory`.
pub(crate) unsafe fn made_in(
    memory: *mut c_void,
    len: usize,
    geometry: &Geometry,
    make: impl FnOnce(&mut [u8]) -> Result<Filter<Borrowed<'_>>, Error>,
) -> Outcome<Open> {
    // SAFETY: the caller's promise is passed on, and `filled` initialises the bytes in use.
    unsafe {
        room(memory, len)?;
        let used = usize::try_from(geometry.bytes())
            .ok()
            .filter(|&used| used <= len);
        let made = make(filled(
            memory.cast(),
            used.ok_or(Error::BufferTooSmall)?,
            0,
        )?)?;
        erase(made, |lent| {
            Memory::lent(memory.cast(), len, lent.payload().len(), &[])
        })
    }
}

/// The handle's filter, if its bytes are in memory.
#[inline]
pub(crate) unsafe fn readable<'a>(handle: *const bloomwire_filter) -> Outcome<&'a Filter<Memory>> {
    // SAFETY: the caller's promise is passed on.
    let open = unsafe { Open::get(handle) }?;
    let in_memory = open.storage().device().is_none();
    Ok(in_memory.then(|| open.filter()).ok_or(Error::Unsupported)?)
}

/// The handle's filter, if it may change.
#[inline]
pub(crate) unsafe fn writable<'a>(
    handle: *mut bloomwire_filter,
) -> Outcome<&'a mut Filter<Memory>> {
    // SAFETY: the caller's promise is passed on.
    Ok(unsafe { Open::get_mut(handle) }?.filter_mut()?)
}

/// Releases what the filter owns, ends its borrows and zeroes the handle. NULL and zeroed handles
/// are fine. A filter in your own memory owns nothing, so there this only wipes the secret.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_free(filter: *mut bloomwire_filter) {
    // SAFETY: the header's rules.
    unsafe { Open::free(filter) }
}
