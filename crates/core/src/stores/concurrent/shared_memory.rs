//! Atomic words that a forked child shares with its parent.

#![allow(unsafe_code)]

use core::ptr::NonNull;
use core::sync::atomic::AtomicUsize;

use crate::base::error::{Error, Result};

#[derive(Debug)]
pub(super) struct SharedMemory(NonNull<[AtomicUsize]>);

// SAFETY: it owns its words, which are atomic.
unsafe impl Send for SharedMemory {}
// SAFETY: the same.
unsafe impl Sync for SharedMemory {}

impl SharedMemory {
    /// `len` zeros, starting a page.
    pub(super) fn zeroed(len: usize) -> Result<Self> {
        let (access, sharing) = (
            libc::PROT_READ | libc::PROT_WRITE,
            libc::MAP_SHARED | libc::MAP_ANON,
        );
        let bytes = len * size_of::<usize>();
        // SAFETY: this asks for new memory, wherever the system likes.
        let start = unsafe { libc::mmap(core::ptr::null_mut(), bytes, access, sharing, -1, 0) };
        let start = NonNull::new(start.cast()).filter(|_| start != libc::MAP_FAILED);
        let memory = Self(NonNull::slice_from_raw_parts(
            start.ok_or(Error::OutOfMemory)?,
            len,
        ));
        crate::base::heap::advise_huge_pages(memory.words());
        Ok(memory)
    }

    #[inline(always)]
    pub(super) fn words(&self) -> &[AtomicUsize] {
        // SAFETY: the words are mapped until `self` is dropped.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for SharedMemory {
    fn drop(&mut self) {
        // SAFETY: this is the whole of the map, and no borrow of it is left.
        unsafe { libc::munmap(self.0.as_ptr().cast(), size_of_val(self.words())) };
    }
}
