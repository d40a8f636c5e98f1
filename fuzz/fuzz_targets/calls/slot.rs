//! A handle, with the memory that it borrows and the keys that it must hold.

use std::ffi::c_void;
use std::{mem, ptr};

use bloomwire_capi::*;

use crate::exact::Exact;
use crate::keys::slice;

pub const SECRET: &[u8; 16] = b"0123456789abcdef";

pub struct Slot {
    pub handle: bloomwire_filter,
    pub exact: Exact,
    pub secret: *const u8,
    /// Of the very size that the library is told, so that the sanitizer sees any overrun.
    memory: Vec<u8>,
}

impl Slot {
    pub fn closed() -> Self {
        Self {
            // SAFETY: a handle is an array of integers.
            handle: unsafe { mem::zeroed() },
            exact: Exact::default(),
            secret: ptr::null(),
            memory: Vec::new(),
        }
    }

    /// Runs a constructor, which may borrow `memory`, and takes the result if it succeeds.
    pub fn open(
        &mut self,
        (exact, secret): (Exact, *const u8),
        memory: Vec<u8>,
        construct: impl FnOnce(&mut bloomwire_filter, *mut c_void, usize) -> bloomwire_status,
    ) -> bloomwire_status {
        // At an odd address.
        let memory = [&[0], &memory[..]].concat();
        let mut new = Self::closed();
        (new.exact, new.secret, new.memory) = (exact, secret, memory);
        let start = new.memory.as_mut_ptr().wrapping_add(1).cast();
        let status = construct(&mut new.handle, start, new.memory.len() - 1);
        if status == BLOOMWIRE_OK {
            *self = new;
        } else {
            assert_eq!(new.contains(b""), BLOOMWIRE_ERROR_INVALID_HANDLE);
        }
        status
    }

    /// What a copy of this filter needs to be checked by.
    pub fn heritage(&self) -> (Exact, *const u8) {
        (self.exact.clone(), self.secret)
    }

    pub fn contains(&self, key: &[u8]) -> bloomwire_status {
        // SAFETY: the handle is open or zeroed, and the key is a slice.
        unsafe { bloomwire_contains(&self.handle, key.as_ptr().cast(), key.len()) }
    }

    /// The filter's file, which is empty if it has none.
    pub fn file(&self) -> Vec<u8> {
        // SAFETY: the handle is open or zeroed, and the buffer has the length given.
        unsafe {
            let mut file = vec![0; bloomwire_file_len(&self.handle)];
            let status = bloomwire_write(&self.handle, file.as_mut_ptr().cast(), file.len());
            assert_eq!(status == BLOOMWIRE_OK, !file.is_empty());
            file
        }
    }

    /// Asks for every key at once, and for a few in each other way.
    pub fn check(&self) {
        let keys: Vec<_> = self.exact.counts.keys().map(|key| slice(key)).collect();
        let mut results = vec![0; keys.len()];
        let batch = bloomwire_keys_slices(keys.as_ptr(), keys.len());
        // SAFETY: the handle is open or zeroed, and each key has its place in `results`.
        unsafe { bloomwire_contains_batch(&self.handle, &batch, results.as_mut_ptr()) };
        assert!(!results.contains(&0), "a false negative in a batch");

        for (key, &inserts) in self.exact.counts.iter().step_by(1 + keys.len() / 8) {
            assert_eq!(self.contains(key), BLOOMWIRE_MAYBE, "{key:?}");
            let (data, mut count) = (key.as_ptr().cast(), u32::MAX);
            // SAFETY: the handle is open, and no length passes the key's.
            let by_prefix = unsafe {
                bloomwire_count(&self.handle, data, key.len(), &mut count);
                bloomwire_contains_prefix(&self.handle, data, key.len() / 2)
            };
            assert!(count >= inserts && by_prefix != BLOOMWIRE_ABSENT, "{key:?}");
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        // SAFETY: the handle is open or zeroed, and its memory is dropped only after this.
        unsafe { bloomwire_free(&mut self.handle) };
    }
}
