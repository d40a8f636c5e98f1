//! What a `bloomwire_filter` holds.

use bloomwire::{Digest, Error, Filter, raw};

use crate::memory::Memory;
use crate::parts::Parts;
use crate::pointers::Resident;
use crate::status::{Failure, Outcome, bloomwire_status};

/// A filter of any kind. Its contents are private.
#[repr(C, align(8))]
pub struct bloomwire_filter {
    opaque: [u64; 24],
}

/// A single probe goes through these pointers, so firmware links only those that it stored.
#[repr(C)]
pub(crate) struct Open {
    pub(crate) hash: raw::Hash,
    pub(crate) contains: Contains,
    /// None if the filter is read-only.
    pub(crate) insert: Option<Insert>,
    pub(crate) filter: Filter<Memory>,
}

pub(crate) type Contains = fn(&Filter<Memory>, Digest) -> bloomwire_status;
pub(crate) type Insert = fn(&mut Filter<Memory>, Digest) -> bloomwire_status;

impl Resident for Open {
    type Handle = bloomwire_filter;
    const TAG: usize = 0xb1;
}

impl Open {
    #[inline(always)]
    pub(crate) fn with(parts: Parts<'_>, filter: Filter<Memory>, writable: bool) -> Self {
        Self {
            hash: parts.hash.hash,
            contains: parts.kind.contains,
            insert: writable.then_some(parts.kind.insert),
            filter,
        }
    }

    /// A handle for any filter. This links every kind and hash.
    #[inline]
    pub(crate) fn new(filter: Filter<Memory>, writable: bool) -> Outcome<Self> {
        let parts = Parts::of(filter.geometry(), filter.hasher())?;
        Ok(Self::with(parts, filter, writable))
    }
}

/// The handle's filter, if its bytes are in memory.
#[inline]
pub(crate) unsafe fn readable<'a>(handle: *const bloomwire_filter) -> Outcome<&'a Filter<Memory>> {
    // SAFETY: the caller's promise is passed on.
    let filter = &unsafe { Open::get(handle) }?.filter;
    if raw::storage(filter).device().is_some() {
        Err(Error::Unsupported.into())
    } else {
        Ok(filter)
    }
}

/// The handle's filter, if it may change.
#[inline]
pub(crate) unsafe fn writable<'a>(
    handle: *mut bloomwire_filter,
) -> Outcome<&'a mut Filter<Memory>> {
    // SAFETY: the caller's promise is passed on.
    let open = unsafe { Open::get_mut(handle) }?;
    open.insert
        .map(|_| &mut open.filter)
        .ok_or(Failure::READ_ONLY)
}

/// Releases what the filter owns, ends its borrows and zeroes the handle. NULL and zeroed handles
/// are fine. A filter in your own memory owns nothing, so there this only wipes the secret.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_free(filter: *mut bloomwire_filter) {
    // SAFETY: the header's rules.
    unsafe { Open::free(filter) }
}
