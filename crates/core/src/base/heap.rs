//! Payloads on the heap: aligned to cache lines, on huge pages when large, and never aborting
//! for want of memory.

use alloc::vec::Vec;
use core::fmt;

use crate::base::error::{Error, Result};
use crate::base::storage::{Readable, Writable, check_metadata};

const LINE: usize = 64;

/// Memory that the filter owns, from the global allocator.
#[derive(Default)]
pub struct Heap {
    /// Padding up to a line boundary, then the payload.
    bytes: Vec<u8>,
    start: usize,
    metadata: Vec<u8>,
}

impl Heap {
    /// The allocator's own zeroed memory: pages cost nothing until they are written.
    pub(crate) fn zeroed(len: usize) -> Result<Self> {
        let mut bytes =
            bytemuck::try_zeroed_vec(len + LINE - 1).map_err(|()| Error::OutOfMemory)?;
        advise_huge_pages(&bytes);
        let start = line_start(&bytes);
        bytes.truncate(start + len);
        Ok(Self {
            bytes,
            start,
            metadata: Vec::new(),
        })
    }

    /// Shortens the payload where it lies. `resize` would copy it, to give the rest back.
    pub(crate) fn truncate(&mut self, len: usize) {
        self.bytes.truncate(self.start + len);
    }

    pub(crate) fn copy_of(storage: &impl Readable) -> Result<Self> {
        let mut heap = Self::zeroed(storage.payload().len())?;
        heap.payload_mut().copy_from_slice(storage.payload());
        heap.set_metadata(storage.metadata())?;
        Ok(heap)
    }

    /// Copies up to 65,535 bytes of the user's own.
    pub fn set_metadata(&mut self, metadata: &[u8]) -> Result<()> {
        check_metadata(metadata)?;
        let mut copy = Vec::new();
        copy.try_reserve_exact(metadata.len())
            .map_err(|_| Error::OutOfMemory)?;
        copy.extend_from_slice(metadata);
        self.metadata = copy;
        Ok(())
    }
}

/// The index of the first item that starts a cache line.
pub(crate) fn line_start<T>(items: &[T]) -> usize {
    items.as_ptr().addr().wrapping_neg() % LINE / size_of::<T>()
}

/// Asks for huge pages, which spare a large filter a TLB miss on almost every probe.
#[allow(unsafe_code)]
pub(crate) fn advise_huge_pages<T>(items: &[T]) {
    #[cfg(all(feature = "std", target_os = "linux"))]
    {
        const HUGE: usize = 2 << 20;
        let skipped = items.as_ptr().addr().wrapping_neg() % HUGE;
        let len = size_of_val(items).saturating_sub(skipped) / HUGE * HUGE;
        if len > 0 {
            // SAFETY: the range lies within `items`, and this advice changes no contents. If the
            // kernel declines, the pages stay small.
            unsafe {
                libc::madvise(
                    items.as_ptr().byte_add(skipped).cast_mut().cast(),
                    len,
                    libc::MADV_HUGEPAGE,
                )
            };
        }
    }
    let _ = items;
}

impl Readable for Heap {
    #[inline(always)]
    fn payload(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    fn metadata(&self) -> &[u8] {
        &self.metadata
    }
}

impl Writable for Heap {
    #[inline(always)]
    fn payload_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[self.start..]
    }

    fn replace_metadata(&mut self, metadata: &[u8]) -> Result<()> {
        self.set_metadata(metadata)
    }

    fn resize(&mut self, len: usize) -> Result<()> {
        let old = self.payload().len();
        if len > old {
            // Growth in place, which an allocator does for large blocks without a second copy.
            let wanted = len + LINE - 1 - self.bytes.len();
            self.bytes
                .try_reserve_exact(wanted)
                .map_err(|_| Error::OutOfMemory)?;
            self.bytes.resize(len + LINE - 1, 0);
            advise_huge_pages(&self.bytes);
            let start = line_start(&self.bytes);
            if start != self.start {
                self.bytes.copy_within(self.start..self.start + old, start);
                self.bytes[start + old..].fill(0);
                self.start = start;
            }
        } else if self.bytes.capacity() - len > len / 64 + 4 * LINE
            && let Ok(mut smaller) = Self::zeroed(len)
        {
            // What is left over is worth a copy to give back.
            smaller
                .payload_mut()
                .copy_from_slice(&self.payload()[..len]);
            (self.bytes, self.start) = (smaller.bytes, smaller.start);
        }
        self.bytes.truncate(self.start + len);
        Ok(())
    }
}

/// Panics if memory runs out; [`Filter::to_heap`](crate::Filter::to_heap) gives an error instead.
impl Clone for Heap {
    fn clone(&self) -> Self {
        Self::copy_of(self).expect("cannot copy the filter")
    }
}

impl fmt::Debug for Heap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Heap")
            .field("bytes", &self.payload().len())
            .finish()
    }
}
