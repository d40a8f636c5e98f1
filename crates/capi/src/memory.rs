//! Where the bytes of a handle's filter are.

use core::slice;

use bloomwire::advanced::{Backing, Readable, Source, Writable, check_metadata};
use bloomwire::{Error, Header, View};

use crate::device::{Device, Payload};

/// The payload stands apart from its owner, so that a probe need not ask who that is.
pub(crate) struct Memory {
    payload: *mut u8,
    len: usize,
    owner: Owner,
}

enum Owner {
    /// The caller, whose memory outlives the handle by the header's rules.
    Caller {
        /// The bytes from `payload` on that may be written: none for a view.
        room: usize,
        metadata: *const [u8],
    },
    /// The payload in memory is empty.
    Device(Device),
    #[cfg(feature = "std")]
    Heap(bloomwire::Heap),
    #[cfg(all(feature = "std", any(unix, windows)))]
    Mapped(bloomwire::Mapped),
}

impl Memory {
    #[inline(always)]
    fn new(payload: *const [u8], owner: Owner) -> Self {
        Self {
            payload: payload.cast_mut().cast(),
            len: payload.len(),
            owner,
        }
    }

    #[inline(always)]
    pub(crate) fn view(view: View<'_>) -> Self {
        let metadata = view.metadata();
        Self::new(view.payload(), Owner::Caller { room: 0, metadata })
    }

    /// A payload of `len` initialised bytes at the start of `room` bytes that the caller lends.
    #[inline(always)]
    pub(crate) unsafe fn lent(payload: *mut u8, room: usize, len: usize, metadata: &[u8]) -> Self {
        Self {
            payload,
            len: len.min(room),
            owner: Owner::Caller { room, metadata },
        }
    }

    #[inline(always)]
    pub(crate) fn external(device: Device) -> Self {
        Self::new(&[], Owner::Device(device))
    }

    #[cfg(feature = "std")]
    pub(crate) fn heap(mut heap: bloomwire::Heap) -> Self {
        Self::new(core::ptr::from_mut(heap.payload_mut()), Owner::Heap(heap))
    }

    #[cfg(all(feature = "std", any(unix, windows)))]
    pub(crate) fn mapped(mapped: bloomwire::Mapped) -> Self {
        Self::new(mapped.payload(), Owner::Mapped(mapped))
    }

    #[inline(always)]
    pub(crate) fn device(&self) -> Option<&Device> {
        let Owner::Device(device) = &self.owner else {
            return None;
        };
        Some(device)
    }

    /// The heap copies `bytes`, and the caller's memory borrows them.
    pub(crate) fn set_metadata(&mut self, bytes: &[u8]) -> Result<(), Error> {
        match &mut self.owner {
            Owner::Caller { metadata, .. } => check_metadata(bytes).map(|()| *metadata = bytes),
            #[cfg(feature = "std")]
            Owner::Heap(heap) => heap.set_metadata(bytes),
            Owner::Device(_) => Err(Error::Unsupported),
            #[cfg(all(feature = "std", any(unix, windows)))]
            Owner::Mapped(_) => Err(Error::Unsupported),
        }
    }
}

impl Backing for Memory {
    #[inline(always)]
    fn empty() -> Self {
        Self::new(
            &[],
            Owner::Caller {
                room: 0,
                metadata: &[],
            },
        )
    }

    #[inline(always)]
    fn source(&self) -> impl Source {
        Payload {
            bytes: self.payload(),
            device: self.device(),
        }
    }

    #[inline(always)]
    fn read_stored(&self, offset: usize, buffer: &mut [u8]) -> Result<(), Error> {
        if let Some(device) = self.device() {
            return device.read_file((Header::BYTES + offset) as u64, buffer);
        }
        let stored = (self.metadata().get(offset..)).and_then(|rest| rest.get(..buffer.len()));
        (buffer.iter_mut().zip(stored.ok_or(Error::Malformed)?)).for_each(|(to, from)| *to = *from);
        Ok(())
    }

    #[inline(always)]
    fn is_writable(&self) -> bool {
        #[cfg(feature = "std")]
        if let Owner::Heap(_) = self.owner {
            return true;
        }
        matches!(self.owner, Owner::Caller { room: 1.., .. })
    }
}

impl Readable for Memory {
    #[inline(always)]
    fn payload(&self) -> &[u8] {
        // SAFETY: these bytes came from a slice that the owner still holds, and has not moved.
        unsafe { slice::from_raw_parts(self.payload, self.len) }
    }

    fn metadata(&self) -> &[u8] {
        match &self.owner {
            // SAFETY: these bytes came from a slice, which is still lent.
            Owner::Caller { metadata, .. } => unsafe { &**metadata },
            Owner::Device(_) => &[],
            #[cfg(feature = "std")]
            Owner::Heap(heap) => heap.metadata(),
            #[cfg(all(feature = "std", any(unix, windows)))]
            Owner::Mapped(mapped) => mapped.metadata(),
        }
    }
}

impl Writable for Memory {
    #[inline(always)]
    fn payload_mut(&mut self) -> &mut [u8] {
        // SAFETY: as for `payload`. The core changes only what `is_writable`, which is `lent` and
        // `heap` memory, and those may be written.
        unsafe { slice::from_raw_parts_mut(self.payload, self.len) }
    }

    #[cfg(feature = "std")]
    fn replace_metadata(&mut self, metadata: &[u8]) -> Result<(), Error> {
        let Owner::Heap(heap) = &mut self.owner else {
            return Err(Error::BlocklistUnsupported);
        };
        heap.set_metadata(metadata)
    }

    #[inline]
    fn resize(&mut self, len: usize) -> Result<(), Error> {
        match &mut self.owner {
            Owner::Caller { room, .. } => {
                if len > *room {
                    return Err(Error::BufferTooSmall);
                }
                // SAFETY: `lent` was promised `room` bytes; a view has none.
                unsafe {
                    self.payload
                        .add(self.len)
                        .write_bytes(0, len.saturating_sub(self.len))
                };
                self.len = len;
                Ok(())
            }
            #[cfg(feature = "std")]
            Owner::Heap(heap) => {
                let outcome = heap.resize(len);
                let payload = heap.payload_mut();
                (self.len, self.payload) = (payload.len(), payload.as_mut_ptr());
                outcome
            }
            Owner::Device(_) => Err(Error::Unsupported),
            #[cfg(all(feature = "std", any(unix, windows)))]
            Owner::Mapped(_) => Err(Error::Unsupported),
        }
    }
}
