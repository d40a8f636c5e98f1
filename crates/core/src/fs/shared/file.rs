//! A shared filter's file, mapped for atomic access.

use core::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::fs::File;
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

use memmap2::{MmapOptions, MmapRaw};
use rustix::io::Errno;

use super::seal::Disk;
use crate::base::checksum::Crc;
use crate::base::error::{Error, Result};
use crate::filter::Filter;
use crate::format::header::{CRCS, Header};
use crate::format::journal;
use crate::fs::live;
use crate::fs::mapped::Mapped;
use crate::fs::system::{self, Access};
use crate::stores::concurrent::Words;

const WORD: usize = size_of::<usize>();

#[derive(Debug)]
pub(super) struct SharedFile {
    map: MmapRaw,
    payload_start: usize,
    /// Holds the shared lock.
    file: File,
}

impl SharedFile {
    /// `view` is the same file's filter. Bytes of the user's own after it are refused, since the
    /// note would overwrite them.
    ///
    /// # Safety
    ///
    /// Nothing may shorten the filter, or change it other than by atomic operations.
    pub(super) unsafe fn map(file: File, view: &Filter<Mapped>) -> Result<Self> {
        let (len, mut tail) = (view.file_len(), [0; 64]);
        let tail_len = file.read_at(&mut tail, len as u64)?;
        if !journal::may_be(&tail[..tail_len]) {
            return Err(Error::Unsupported);
        }
        // A store into a hole on a full disk would be a signal, where this is an error.
        #[cfg(target_os = "linux")]
        if file.metadata()?.blocks() < len as u64 / 512 {
            let filled =
                rustix::fs::fallocate(&file, rustix::fs::FallocateFlags::empty(), 0, len as u64);
            system::unless_refused(filled.map_err(Into::into))?;
        }
        Ok(Self {
            map: MmapOptions::new().len(len).map_raw(&file)?,
            payload_start: len - view.payload().len(),
            file,
        })
    }

    pub(super) fn file(&self) -> &File {
        &self.file
    }

    /// The words from `start`, a multiple of 64 within the file, to the payload's end.
    #[inline(always)]
    fn words_from(&self, start: usize) -> &[AtomicUsize] {
        // SAFETY: the map starts a page and lives as long as `self`. By the promise made to `map`,
        // its words change only atomically.
        unsafe {
            let first = self.map.as_mut_ptr().add(start).cast();
            core::slice::from_raw_parts(first, (self.map.len() - start) / WORD)
        }
    }

    /// An error if no path leads to the file any more.
    pub(super) fn check_named(&self) -> Result<()> {
        match self.file.metadata()?.nlink() {
            0 => Err(io::Error::from(Errno::NOENT).into()),
            _ => Ok(()),
        }
    }

    fn flush(&self, len: usize) -> Result<()> {
        system::unless_refused(self.map.flush_range(0, len))?;
        // Only Linux's `msync` also empties the drive's own cache.
        if cfg!(not(target_os = "linux")) {
            system::flush(&self.file)?;
        }
        Ok(())
    }
}

impl Words for SharedFile {
    #[inline(always)]
    fn words(&self) -> &[AtomicUsize] {
        self.words_from(self.payload_start)
    }
}

impl Disk for SharedFile {
    #[inline(always)]
    fn word(&self) -> &AtomicU64 {
        // SAFETY: as in `words_from`. The header's CRCs are aligned, and in no slice of words.
        unsafe { AtomicU64::from_ptr(self.map.as_mut_ptr().add(CRCS).cast()) }
    }

    fn body_crc(&self) -> u32 {
        let (mut crc, mut piece) = (Crc::new(), [[0; WORD]; 512]);
        for words in self.words_from(Header::BYTES).chunks(piece.len()) {
            for (bytes, word) in piece.iter_mut().zip(words) {
                *bytes = word.load(Ordering::Relaxed).to_ne_bytes();
            }
            crc.update(piece[..words.len()].as_flattened());
        }
        crc.finalize()
    }

    fn flush_header(&self) -> Result<()> {
        self.flush(Header::BYTES)
    }

    fn flush_all(&self) -> Result<()> {
        self.flush(self.map.len())
    }
}

/// Lets the last user make the file an ordinary one again.
///
/// A forked child shares its parent's lock, so that lock cannot tell who is last. This is the file
/// opened a second time, which can be locked only once all have closed the first.
#[derive(Debug)]
pub(super) struct Departure(File);

impl Departure {
    pub(super) fn prepare(path: &Path, locked: &File) -> Result<Self> {
        let second = system::open(path, Access::ReadWrite)?;
        match system::names(path, locked)? {
            true => Ok(Self(second)),
            false => Err(io::Error::from(Errno::STALE).into()),
        }
    }
}

impl Drop for Departure {
    fn drop(&mut self) {
        if self.0.try_lock().is_ok() {
            let _ = live::retire(&self.0);
        }
    }
}
