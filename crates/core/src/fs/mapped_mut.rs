//! Adding keys to a file in place.

#![allow(unsafe_code)]

use std::collections::HashMap;
use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;
use std::vec::Vec;

use memmap2::{Mmap, MmapOptions};

use crate::base::error::{Error, Result};
use crate::base::geometry::{Geometry, addressable};
use crate::base::names::Ability;
use crate::base::types::{AnyHash, AnyKind};
use crate::batch::keys::{Keys, are_integers};
use crate::batch::pipeline;
use crate::filter::open::{Body, TypedDraft, open};
use crate::format::header::Header;
use crate::format::journal::{self, Journal};
use crate::fs::lock::Lock;
use crate::fs::system;
use crate::hash::key::is_integer;
use crate::hash::{Digest, Hasher, Key, Secret};
use crate::kinds::abilities::Share;

/// The changed words that wait in memory, at most.
const MOST_WAITING: usize = 1 << 19;
/// Changes within this many bytes are written together.
const PAGE: usize = 4096;

/// A classic or blocked filter's file, mapped to take more keys. Only the pages that those keys
/// touch are read or written, so the file may be far larger than memory.
///
/// Keys reach the disk at [`commit`](Self::commit), and earlier once many wait. If the process or
/// the machine dies meanwhile, the file either is as it was or fails its CRC until it is
/// [mended](Self::mend). No committed key is lost either way.
///
/// Opening does not check the payload's CRC, so damage there can make a stored key test absent
/// here. The file goes on failing its CRC after any number of commits.
#[derive(Debug)]
pub struct MappedMut {
    // Before the file, so that the lock is the last to go.
    map: Mmap,
    held: Held,
    header: Header,
    /// The bits to set, by the offset of their word in the file.
    waiting: HashMap<u64, u64>,
}

impl MappedMut {
    /// Opens a file, waiting for its lock, and finishes a commit that was cut short. Another kind
    /// of filter, or a file with bytes of your own after its end, is [`Error::Unsupported`]. One
    /// that is open as a shared filter is [`Error::InUse`].
    ///
    /// # Safety
    ///
    /// Nothing that ignores the lock may write to the file or shorten it while this lives.
    pub unsafe fn open(path: impl AsRef<Path>, secret: Option<&Secret>) -> Result<Self> {
        // SAFETY: the caller's promise is passed on.
        let (mut mapped, _) = unsafe { Self::lock_and_map(path.as_ref()) }?;
        (mapped.header, _) = open(
            &mapped.map,
            secret,
            TypedDraft::<AnyKind, AnyHash>::hold,
            |header| Body::of(header, &mapped.map, false),
        )?;
        mapped.header.hasher.check_tableless()?;
        #[cfg(unix)]
        let _ = mapped.map.advise(memmap2::Advice::Random); // no reading ahead; a mere hint
        Ok(mapped)
    }

    /// Finishes a commit that was cut short, says whether there was one, and checks the whole file's
    /// CRC. It never computes a new CRC from the file's bits, so a damaged file stays refused.
    ///
    /// # Safety
    ///
    /// As for [`open`](Self::open).
    pub unsafe fn mend(path: impl AsRef<Path>) -> Result<bool> {
        // SAFETY: the caller's promise is passed on.
        let (mapped, mended) = unsafe { Self::lock_and_map(path.as_ref()) }?;
        let header = Header::parse(&mapped.map)?;
        let is_whole = Body::of(&header, &mapped.map, true)?.crc == Some(header.body_crc);
        is_whole.then_some(mended).ok_or(Error::PayloadChecksum)
    }

    unsafe fn lock_and_map(path: &Path) -> Result<(Self, bool)> {
        let (lock, file) = Lock::with_file(path)?;
        #[cfg(unix)]
        let was_live = crate::fs::live::retire(&file)?;
        #[cfg(not(unix))]
        let was_live = false;
        // SAFETY: the lock, and the caller's promise, keep other writers away.
        let whole = unsafe { Mmap::map(&file) }?;
        #[cfg(unix)]
        if whole
            .first_chunk()
            .is_some_and(|&front| crate::fs::live::mark_of(front).is_some())
        {
            return Err(Error::Unsaved);
        }
        let header = Header::parse(&whole)?;
        header.geometry.kind.require(Ability::Share)?;
        if header.is_stamped() {
            return Err(Error::Stamped);
        }
        let len = addressable(header.file_len())?;
        let tail = whole.get(len..).ok_or(Error::Truncated)?;
        if !journal::may_be(tail) {
            return Err(Error::Unsupported);
        }
        // SAFETY: the same. No reference into it lives across a write of ours, and of `whole`
        // only the bytes after these are used from here on.
        let map = unsafe { MmapOptions::new().len(len).map(&file) }?;
        let mut mapped = Self {
            map,
            held: Held {
                file,
                uncut: None,
                _lock: lock,
            },
            header,
            waiting: HashMap::new(),
        };
        let mended = mapped.apply(tail)? || was_live;
        if !tail.is_empty() {
            drop(whole);
            mapped.drop_journal();
        }
        Ok((mapped, mended))
    }

    /// The filter's kind and size.
    pub const fn geometry(&self) -> &Geometry {
        &self.header.geometry
    }

    /// The filter's hasher.
    pub const fn hasher(&self) -> &Hasher {
        &self.header.hasher
    }

    /// Visits the word and mask of each of a digest's bits that is clear in the file.
    fn each_clear(header: &Header, file: &[u8], digest: Digest, mut visit: impl FnMut(u64, u64)) {
        let (geometry, start) = (&header.geometry, header.payload_start() as u64);
        let step = |bit: u64| {
            if file[(start + bit / 8) as usize] >> (bit % 8) & 1 == 0 {
                visit(start + bit / 64 * 8, 1 << (bit % 64));
            }
        };
        with_kind!(
            geometry.kind,
            |L: Share| L::each_bit(geometry, digest, step),
            ()
        );
    }

    /// As [`Filter::contains`](crate::Filter::contains), for committed and waiting keys alike.
    #[must_use]
    pub fn contains(&self, key: impl Key) -> bool {
        let mut all = true;
        if let Ok(digest) = self.hasher().digest(key) {
            Self::each_clear(&self.header, &self.map, digest, |offset, mask| {
                all &= self
                    .waiting
                    .get(&offset)
                    .is_some_and(|bits| bits & mask != 0);
            });
        }
        all
    }

    /// As [`Filter::insert`](crate::Filter::insert).
    pub fn insert(&mut self, key: impl Key) -> Result<bool> {
        self.hasher().admit(is_integer(&key))?;
        let (digest, mut new) = (self.hasher().digest(key)?, false);
        if self.waiting.len() >= MOST_WAITING {
            self.commit()?;
        }
        let most = self.geometry().hashes.into();
        self.waiting
            .try_reserve(most)
            .map_err(|_| Error::OutOfMemory)?;
        Self::each_clear(&self.header, &self.map, digest, |offset, mask| {
            let bits = self.waiting.entry(offset).or_default();
            new |= *bits & mask == 0;
            *bits |= mask;
        });
        Ok(new)
    }

    /// As [`Filter::insert_batch`](crate::Filter::insert_batch).
    pub fn insert_batch(&mut self, keys: &(impl Keys + ?Sized)) -> Result<()> {
        let (hasher, kernel) = (*self.hasher(), crate::arch::Kernel::best());
        hasher.admit(are_integers(keys))?;
        hasher.check_batch(keys)?;
        pipeline::stream(keys, &hasher, kernel, 0, &mut |_, chunk| {
            chunk
                .digests
                .iter()
                .try_for_each(|digest| self.insert(digest).map(drop))
        })
    }

    /// Puts every key so far on the disk. Dropping does the same, but cannot report a failure.
    /// After one the keys still wait, and this may be tried again.
    pub fn commit(&mut self) -> Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        self.finish_failed_commit()?;
        let mut changes = Vec::new();
        changes
            .try_reserve_exact(self.waiting.len())
            .map_err(|_| Error::OutOfMemory)?;
        changes.extend(self.waiting.iter().map(|(&offset, &bits)| {
            let word = self.map.as_chunks().0[(offset / 8) as usize];
            (offset, bits & !u64::from_le_bytes(word))
        }));
        changes.sort_unstable();
        let journal = journal::encode(&self.map, &changes)?;
        self.held.uncut = None;
        self.write(self.header.file_len(), &journal)?;
        system::flush(&self.held.file)?;
        self.apply(&journal)?;
        self.drop_journal();
        self.waiting.clear();
        Ok(())
    }

    /// A commit that failed half way left its journal, without which its bits would never verify.
    fn finish_failed_commit(&mut self) -> Result<()> {
        let (end, mut tail) = (self.header.file_len(), Vec::new());
        let len = addressable(self.held.file.metadata()?.len().saturating_sub(end))?;
        tail.try_reserve_exact(len)
            .map_err(|_| Error::OutOfMemory)?;
        self.held.file.seek(SeekFrom::Start(end))?;
        std::io::Read::read_to_end(&mut self.held.file, &mut tail)?;
        self.apply(&tail).map(drop)
    }

    /// Carries out a journal, if it is whole and still to be done. The CRCs go last.
    fn apply(&mut self, tail: &[u8]) -> Result<bool> {
        let Some(journal) = Journal::parse(&self.map, tail) else {
            return Ok(false);
        };
        // A failed write is an error, where a store through the map would be a signal.
        let (mut changes, mut page) = (journal.changes().peekable(), [0; PAGE]);
        while let Some(&(first, _)) = changes.peek() {
            let payload = self.header.payload_start() as u64..self.map.len() as u64 / 8 * 8;
            if !payload.contains(&first) || first % 8 != 0 {
                return Err(Error::Malformed);
            }
            let end = payload.end.min((first + 1).next_multiple_of(PAGE as u64));
            let page = &mut page[..(end - first) as usize];
            page.copy_from_slice(&self.map[first as usize..end as usize]);
            while let Some((offset, bits)) = changes.next_if(|(at, _)| (first..end).contains(at)) {
                let word = &mut page.as_chunks_mut().0[(offset - first) as usize / 8];
                *word = (u64::from_le_bytes(*word) | bits).to_le_bytes();
            }
            self.write(first, page)?;
        }
        system::flush(&self.held.file)?;
        let (offset, crcs) = journal.seal();
        self.write(offset, &crcs)?;
        Ok(system::flush(&self.held.file).map(|()| true)?)
    }

    fn write(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.held.file.seek(SeekFrom::Start(offset))?;
        Ok(self.held.file.write_all(bytes)?)
    }

    /// A journal that stays does no harm: readers ignore it, and it no longer matches the header.
    fn drop_journal(&mut self) {
        let len = self.header.file_len();
        self.held.uncut = self.held.file.set_len(len).is_err().then_some(len);
    }
}

impl Drop for MappedMut {
    fn drop(&mut self) {
        let _ = self.commit();
    }
}

/// A filter's file, locked.
#[derive(Debug)]
struct Held {
    file: File,
    /// The length to cut the file to once it is unmapped, if Windows refused that before.
    uncut: Option<u64>,
    _lock: Lock,
}

impl Drop for Held {
    fn drop(&mut self) {
        let _ = self.uncut.map(|len| self.file.set_len(len));
    }
}
