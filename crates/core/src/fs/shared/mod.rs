//! One filter for many processes, in a file that each of them maps.

#![allow(unsafe_code)]

mod file;
mod seal;

use core::sync::atomic::{Ordering, compiler_fence};
use std::path::Path;

use self::file::{Departure, SharedFile};
use self::seal::Seal;
use crate::base::error::{Error, Field, Result};
use crate::base::geometry::Geometry;
use crate::base::names::Ability;
use crate::base::sizing::Sizing;
use crate::base::storage::{Borrowed, Storage};
use crate::batch::keys::Keys;
use crate::filter::Filter;
use crate::format::header::Header;
use crate::fs::lock::Lock;
use crate::fs::mapped::Mapped;
use crate::fs::settled::settled;
use crate::fs::{live, replace};
use crate::hash::{Hasher, Key, Secret};
use crate::stores::concurrent::Concurrent;

/// A classic or blocked filter that any number of processes and threads on one machine use at once.
/// It lives in a file, and is offered on Linux and macOS.
///
/// Inserts take no lock, and every process finds a key once its insert has returned. A process
/// that is killed loses no finished insert, and holds up no other.
///
/// The file is whole on the disk after a [`checkpoint`](Self::checkpoint), or once its users have
/// closed it. If the machine stops at any other time, the file may lack keys, and every reader
/// refuses it as [`Error::Unsaved`].
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("users.bloom");
/// use bloomwire::Shared;
///
/// // SAFETY: only Bloomwire writes to the file.
/// let [one, other] = [(); 2].map(|()| unsafe { Shared::new(&path, 100_000, 0.01) });
/// one?.insert("ada@example.com")?;
/// assert!(other?.contains("ada@example.com"));
/// # Ok::<(), bloomwire::Error>(())
/// ```
#[derive(Debug)]
pub struct Shared {
    /// Queries go through a read-only map of their own, and so take a plain filter's route.
    view: Filter<Mapped>,
    bits: Concurrent<SharedFile>,
    seal: Seal,
    /// Last, so that the maps have let go of the lock.
    _departure: Departure,
}

impl Shared {
    /// [`create`](Self::create) for `keys` keys at rate `rate`, with the default kind and hasher.
    ///
    /// # Safety
    ///
    /// As for [`open`](Self::open).
    pub unsafe fn new(path: impl AsRef<Path>, keys: u64, rate: f64) -> Result<Self> {
        let geometry = Sizing::new().keys(keys).rate(rate).plan()?;
        // SAFETY: the caller's promise is passed on.
        unsafe { Self::create(path, geometry, Hasher::default()) }
    }

    /// Opens the file, after making it empty if there is none. Any number of processes may do so
    /// at once. A file with another geometry or hasher is [`Error::Mismatch`].
    ///
    /// # Safety
    ///
    /// As for [`open`](Self::open).
    pub unsafe fn create(
        path: impl AsRef<Path>,
        geometry: Geometry,
        hasher: Hasher,
    ) -> Result<Self> {
        geometry.kind.require(Ability::Share)?;
        hasher.check_tableless()?;
        let path = path.as_ref();
        replace::create(path, |file| {
            Ok(Filter::create(geometry, hasher)?.write_to(file)?)
        })?;
        let [low, high] = hasher.keying.secret.map(u128::from);
        let secret = hasher
            .has_secret()
            .then_some((high << 64 | low).to_le_bytes());
        // SAFETY: the caller's promise is passed on.
        let shared = unsafe { Self::open(path, secret.as_ref()) }?;
        shared.view.check_compatible(&geometry, &hasher)?;
        if *shared.geometry() != geometry {
            return Err(Error::Mismatch(Field::Size));
        }
        Ok(shared)
    }

    /// Opens a file that exists, such as one that [`Filter::save`] wrote. It waits for a writer
    /// that has the file to itself, and the first to open the file checks its CRC.
    ///
    /// # Safety
    ///
    /// Nothing but this library may write to the file or shorten it while this lives.
    pub unsafe fn open(path: impl AsRef<Path>, secret: Option<&Secret>) -> Result<Self> {
        let path = path.as_ref();
        let file = Lock::join(path)?;
        let (view, start) = settled(path, &file, |start| {
            // SAFETY: the caller's promise is passed on.
            Ok((
                unsafe { Filter::map_file(&file, start, secret, true) }?,
                *start,
            ))
        })?;
        view.geometry.kind.require(Ability::Share)?;
        view.hasher.check_tableless()?;
        if Header::parse(start.bytes())?.is_stamped() {
            return Err(Error::Stamped);
        }
        let front = *start.bytes().first_chunk().ok_or(Error::Truncated)?;
        // SAFETY: the same.
        let file = unsafe { SharedFile::map(file, &view) }?;
        let _departure = Departure::prepare(path, file.file())?;
        if !start.is_live {
            live::enliven(file.file(), front)?;
        }
        Ok(Self {
            bits: Concurrent::over(view.geometry, view.hasher, file),
            view,
            seal: Seal::new(front),
            _departure,
        })
    }

    /// The filter as it is now, for any call that only reads, such as
    /// [`estimated_keys`](Filter::estimated_keys). To save it, take a [`snapshot`](Self::snapshot).
    #[inline(always)]
    pub fn view(&self) -> &Filter<Mapped> {
        // The bits may have changed since the last call, so none may be remembered from it.
        compiler_fence(Ordering::Acquire);
        &self.view
    }

    /// The filter's kind and size.
    pub const fn geometry(&self) -> &Geometry {
        self.view.geometry()
    }

    /// The filter's hasher.
    pub const fn hasher(&self) -> &Hasher {
        self.view.hasher()
    }

    /// As [`Filter::contains`].
    #[inline(always)]
    #[must_use]
    pub fn contains(&self, key: impl Key) -> bool {
        self.view().contains(key)
    }

    /// As [`Filter::contains_batch`].
    pub fn contains_batch(&self, keys: &(impl Keys + ?Sized), results: &mut [bool]) -> Result<()> {
        self.view().contains_batch(keys, results)
    }

    /// As [`Concurrent::insert`]. The first insert after a checkpoint waits for one write to the
    /// disk.
    #[inline]
    pub fn insert(&self, key: impl Key) -> Result<bool> {
        self.marking(self.bits.insert(key))
    }

    /// As [`Concurrent::insert_batch`].
    pub fn insert_batch(&self, keys: &(impl Keys + ?Sized)) -> Result<()> {
        self.marking(self.bits.insert_batch(keys))
    }

    /// As [`Concurrent::insert_batch_reporting`].
    pub fn insert_batch_reporting(
        &self,
        keys: &(impl Keys + ?Sized),
        new: &mut [bool],
    ) -> Result<()> {
        self.marking(self.bits.insert_batch_reporting(keys, new))
    }

    /// As [`Concurrent::union`].
    pub fn union(&self, other: &Filter<impl Storage>) -> Result<()> {
        self.marking(self.bits.union(other))
    }

    /// A call that failed may have set bits too.
    #[inline(always)]
    fn marking<T>(&self, outcome: Result<T>) -> Result<T> {
        self.seal.mark(self.bits.storage()).and(outcome)
    }

    /// A plain copy with the file's metadata, which saves as an ordinary file. Writers may go on
    /// meanwhile.
    pub fn snapshot(&self) -> Result<Filter> {
        self.view().to_heap()
    }

    /// As [`Concurrent::snapshot_in`].
    pub fn snapshot_in<'a>(&self, buffer: &'a mut [u8]) -> Result<Filter<Borrowed<'a>>> {
        self.bits.snapshot_in(buffer)
    }

    /// Puts every key on the disk. From then until the next insert by any process, the file
    /// survives a power cut. This reads the whole filter, and holds up no insert.
    ///
    /// Dropping does the same, but cannot report a failure. It is an error if the file has been
    /// deleted, or replaced by other means than this library's.
    pub fn checkpoint(&self) -> Result<()> {
        self.seal.checkpoint(self.bits.storage())?;
        self.bits.storage().check_named()
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        if !self.seal.is_whole(self.bits.storage()) {
            let _ = self.checkpoint();
        }
    }
}
