//! Atomic words from the allocator, for systems that do not fork.

use alloc::vec::Vec;

use super::{AtomicUsize, WORD};
use crate::base::error::{Error, Result};
use crate::base::heap::line_start;

#[derive(Debug)]
pub(super) struct Aligned {
    words: Vec<AtomicUsize>,
    start: usize,
}

impl Aligned {
    /// `len` zeros, starting a cache line.
    pub(super) fn zeroed(len: usize) -> Result<Self> {
        let mut words = Vec::new();
        (words.try_reserve_exact(len + 64 / WORD)).map_err(|_| Error::OutOfMemory)?;
        let start = line_start(&words);
        words.resize_with(start + len, || AtomicUsize::new(0));
        Ok(Self { words, start })
    }

    #[inline]
    pub(super) fn words(&self) -> &[AtomicUsize] {
        self.words.get(self.start..).unwrap_or_default()
    }
}
