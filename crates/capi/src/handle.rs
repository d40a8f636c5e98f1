//! What a `bloomwire_filter` holds.

use core::slice;

use bloomwire::raw::{self, Readable, Writable};
use bloomwire::{Digest, Error, Filter, View};

use crate::external::Device;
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
    if let Memory::External(_) = raw::storage(filter) {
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

/// Where a filter's bytes are.
pub(crate) enum Memory {
    Lent(Lent),
    External(Device),
    #[cfg(feature = "std")]
    Heap(bloomwire::Heap),
    #[cfg(all(feature = "std", any(unix, windows)))]
    Mapped(bloomwire::Mapped),
}

/// The caller's memory, which outlives the handle by the header's rules.
pub(crate) struct Lent {
    payload: *mut u8,
    len: usize,
    /// The bytes that may be written: none for a view.
    room: usize,
    pub(crate) metadata: *const [u8],
}

impl Lent {
    #[inline(always)]
    pub(crate) fn read_only(view: &View<'_>) -> Memory {
        let (payload, metadata) = (view.payload(), view.metadata());
        Memory::Lent(Self {
            payload: payload.as_ptr().cast_mut(),
            len: payload.len(),
            room: 0,
            metadata,
        })
    }

    /// A payload of `len` bytes at the start of `buffer`.
    #[inline(always)]
    pub(crate) fn writable(buffer: &mut [u8], len: usize, metadata: &[u8]) -> Memory {
        Memory::Lent(Self {
            len: len.min(buffer.len()),
            room: buffer.len(),
            payload: buffer.as_mut_ptr(),
            metadata,
        })
    }

    #[inline(always)]
    fn buffer(&mut self) -> (&mut [u8], &mut usize) {
        // SAFETY: `writable` took these bytes from a mutable slice, which is still lent; a view has none.
        (
            unsafe { slice::from_raw_parts_mut(self.payload, self.room) },
            &mut self.len,
        )
    }
}

impl Readable for Memory {
    #[inline(always)]
    fn payload(&self) -> &[u8] {
        match self {
            // SAFETY: these bytes came from a slice, which is still lent.
            Self::Lent(lent) => unsafe { slice::from_raw_parts(lent.payload, lent.len) },
            Self::External(_) => &[],
            #[cfg(feature = "std")]
            Self::Heap(heap) => heap.payload(),
            #[cfg(all(feature = "std", any(unix, windows)))]
            Self::Mapped(mapped) => mapped.payload(),
        }
    }

    fn metadata(&self) -> &[u8] {
        match self {
            // SAFETY: these bytes came from a slice, which is still lent.
            Self::Lent(lent) => unsafe { &*lent.metadata },
            Self::External(_) => &[],
            #[cfg(feature = "std")]
            Self::Heap(heap) => heap.metadata(),
            #[cfg(all(feature = "std", any(unix, windows)))]
            Self::Mapped(mapped) => mapped.metadata(),
        }
    }
}

impl Writable for Memory {
    #[inline(always)]
    fn payload_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Lent(lent) => {
                let (buffer, &mut len) = lent.buffer();
                buffer.get_mut(..len).unwrap_or_default()
            }
            #[cfg(feature = "std")]
            Self::Heap(heap) => heap.payload_mut(),
            _ => &mut [],
        }
    }

    fn resize(&mut self, len: usize) -> Result<(), Error> {
        match self {
            Self::Lent(lent) => {
                let (buffer, used) = lent.buffer();
                raw::resize_within(buffer, used, len)
            }
            #[cfg(feature = "std")]
            Self::Heap(heap) => heap.resize(len),
            _ => Err(Error::Unsupported),
        }
    }
}

/// Releases what the filter owns, ends its borrows and zeroes the handle. NULL and zeroed handles
/// are fine. A filter in your own memory owns nothing, so there this only wipes the secret.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_free(filter: *mut bloomwire_filter) {
    // SAFETY: the header's rules.
    unsafe { Open::free(filter) }
}
