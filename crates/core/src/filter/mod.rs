//! The one filter type, over any storage.

pub(crate) mod batch;
mod combine;
mod create;
mod estimate;
#[cfg(feature = "std")]
mod file;
mod fold;
#[cfg(feature = "std")]
mod parallel;
mod serialize;

use core::fmt;

use crate::arch::line_index;
use crate::kinds::blocked::{USUAL_HASHES, UsualProbe};
use crate::kinds::{self, counting, scalable, window};
use crate::{
    Digest, Error, Geometry, Hasher, Heap, Kernel, Key, Kind, Result, Storage, StorageMut,
};

/// Whether the target has room for a second way through each single call.
const SHORTCUTS: bool = cfg!(target_pointer_width = "64");

/// A Bloom filter of any [`Kind`], in any [`Storage`].
#[derive(Clone)]
pub struct Filter<S = Heap> {
    pub(crate) geometry: Geometry,
    pub(crate) hasher: Hasher,
    /// None in a filter made at compile time, which cannot know its CPU.
    pub(crate) kernel: Option<Kernel>,
    /// The kernel again, if this is the usual filter, for which single calls take a short way:
    /// blocked, with the usual hash count, and keeping keys whole.
    pub(crate) shortcut: Option<Kernel>,
    pub(crate) storage: S,
}

impl<S> Filter<S> {
    #[inline]
    pub(crate) fn assemble(geometry: Geometry, hasher: Hasher, storage: S) -> Self {
        let mut filter = Self {
            geometry,
            hasher,
            kernel: None,
            shortcut: None,
            storage,
        };
        filter.set_kernel(Kernel::best());
        filter
    }

    /// The filter's kind and size.
    pub const fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// The filter's hasher. Filters with equal hashers can share a [`Digest`].
    pub const fn hasher(&self) -> &Hasher {
        &self.hasher
    }

    /// The kernel in use.
    #[inline(always)]
    pub fn kernel(&self) -> Kernel {
        #[cfg_attr(not(target_os = "none"), cold, inline(never))]
        fn detect() -> Kernel {
            Kernel::best()
        }
        self.kernel.unwrap_or_else(detect)
    }

    /// Forces a kernel, for tests and measurements. Answers and bytes stay the same.
    #[inline]
    pub fn set_kernel(&mut self, kernel: Kernel) {
        let usual = (self.geometry.kind, self.geometry.hashes) == (Kind::Blocked, USUAL_HASHES)
            && self.hasher.keeps_keys_whole();
        (self.kernel, self.shortcut) = (Some(kernel), (SHORTCUTS && usual).then_some(kernel));
    }

    fn require(&self, kind: Kind) -> Result<()> {
        if self.geometry.kind == kind {
            Ok(())
        } else {
            Err(Error::Unsupported)
        }
    }
}

impl<S: Storage> Filter<S> {
    /// False if the key is certainly absent, true if it may be present. A key that breaks the
    /// hasher's length rule gives true; [`Hasher::digest`] reports it as an error.
    #[inline(always)]
    pub fn contains(&self, key: impl Key) -> bool {
        if let Some(kernel) = self.shortcut.filter(|_| SHORTCUTS)
            && let Ok(digest) = self.hasher.digest_whole(&key)
            && let (lines, _) = self.payload().as_chunks()
            && let Some(index) = line_index(digest, lines.len())
        {
            return kernel.run(UsualProbe(&lines[index], digest));
        }
        self.contains_any_key(key)
    }

    #[cold]
    #[inline(never)]
    fn contains_any_key(&self, key: impl Key) -> bool {
        let digest = self.hasher.digest(key);
        digest.map_or(true, |digest| self.contains_any_kind(digest))
    }

    #[inline(never)]
    fn contains_any_kind(&self, digest: Digest) -> bool {
        let (geometry, payload) = (&self.geometry, &mut self.payload());
        kinds::contains(geometry.kind, geometry, self.kernel(), payload, digest).unwrap_or(true)
    }

    /// Whether some key may start with `prefix`. Only a filter that keeps a prefix no longer than
    /// this one ([`Hasher::with_prefix`]) can say no.
    pub fn contains_prefix(&self, prefix: impl AsRef<[u8]>) -> bool {
        let kept = self.hasher.select_prefix(prefix.as_ref());
        kept.is_none_or(|kept| self.contains(self.hasher.digest_selected(kept)))
    }

    /// For a counting filter, an upper bound on the key's inserts less its removals. It is
    /// `u32::MAX` once the key's counters have all stuck at 15.
    pub fn count(&self, key: impl Key) -> Result<u32> {
        self.require(Kind::Counting)?;
        let least = counting::least(
            &self.geometry,
            &mut self.storage.payload(),
            self.hasher.digest(key)?,
        )?;
        Ok(if least == counting::STUCK {
            u32::MAX
        } else {
            least.into()
        })
    }

    /// The number of layers in a scalable filter. Other kinds have one.
    pub fn layers(&self) -> usize {
        match self.geometry.kind {
            Kind::Scalable => scalable::layers(self.payload()).count(),
            _ => 1,
        }
    }

    /// The bare payload, with no header or CRC, for [`Filter::view_payload`].
    pub fn payload(&self) -> &[u8] {
        self.storage.payload()
    }

    /// The user's own bytes that are saved with the filter.
    pub fn metadata(&self) -> &[u8] {
        self.storage.metadata()
    }
}

impl<S: StorageMut> Filter<S> {
    /// Inserts a key, and says whether it was new: whether it tested absent just before.
    ///
    /// It fails, changing nothing, if the key breaks the hasher's length rule or a scalable filter
    /// cannot grow. Past its capacity a filter takes keys all the same, and its rate rises.
    #[inline(always)]
    pub fn insert(&mut self, key: impl Key) -> Result<bool> {
        if let Some(kernel) = self.shortcut.filter(|_| SHORTCUTS)
            && let Ok(digest) = self.hasher.digest_whole(&key)
            && let (lines, _) = self.storage.payload_mut().as_chunks_mut()
            && let Some(index) = line_index(digest, lines.len())
        {
            return Ok(kernel.run(UsualProbe(&mut lines[index], digest)));
        }
        let mut error = None;
        let new = self.insert_any_key(key, &mut error);
        error.map_or(Ok(new), Err)
    }

    /// The outcome comes back through memory. As a value it would be packed into a register, and
    /// the shortcut would pay for packing its own to match.
    #[cold]
    #[inline(never)]
    fn insert_any_key(&mut self, key: impl Key, error: &mut Option<Error>) -> bool {
        let outcome = (self.hasher.digest(key)).and_then(|digest| self.insert_any_kind(digest));
        *error = outcome.err();
        outcome == Ok(true)
    }

    #[inline(always)]
    pub(crate) fn insert_as(&mut self, kind: Kind, digest: Digest) -> Result<bool> {
        kinds::insert(
            kind,
            &self.geometry,
            self.kernel(),
            &mut self.storage,
            digest,
        )
    }

    #[inline(never)]
    fn insert_any_kind(&mut self, digest: Digest) -> Result<bool> {
        self.insert_as(self.geometry.kind, digest)
    }

    /// Undoes one insert in a counting filter. A key that tests absent gives false and changes
    /// nothing. Remove only keys that were inserted: removing a false positive can make other
    /// keys test absent.
    pub fn remove(&mut self, key: impl Key) -> Result<bool> {
        self.require(Kind::Counting)?;
        counting::remove(
            &self.geometry,
            self.storage.payload_mut(),
            self.hasher.digest(key)?,
        )
    }

    /// Makes a window forget its oldest generation now, on a timer for example. The window is
    /// shorter until the generation that this cut short has been forgotten in its turn.
    pub fn turn(&mut self) -> Result<()> {
        self.require(Kind::Window)?;
        window::turn(&self.geometry, self.storage.payload_mut())
    }

    /// Forgets every key. A scalable filter goes back to its first layer.
    pub fn clear(&mut self) {
        // Neither step can fail: this storage already held the empty filter.
        if self.geometry.kind == Kind::Scalable {
            let _ = self.storage.resize(self.geometry.bytes() as usize);
        }
        self.storage.payload_mut().fill(0);
        let _ = kinds::start(
            self.geometry.kind,
            &self.geometry,
            self.storage.payload_mut(),
        );
    }
}

/// Filters are equal if they would save the same file.
impl<S: Storage, T: Storage> PartialEq<Filter<T>> for Filter<S> {
    fn eq(&self, other: &Filter<T>) -> bool {
        (self.geometry, self.hasher, self.metadata(), self.payload())
            == (
                other.geometry,
                other.hasher,
                other.metadata(),
                other.payload(),
            )
    }
}

impl<S> fmt::Debug for Filter<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Filter")
            .field("geometry", &self.geometry)
            .field("hasher", &self.hasher)
            .finish_non_exhaustive()
    }
}
