//! The one filter type, over any storage.

mod bare;
mod batch;
pub(crate) mod blocklist;
mod combine;
mod convert;
pub(crate) mod create;
#[cfg(feature = "alloc")]
pub(crate) mod entries;
pub(crate) mod erased;
mod estimate;
mod expire;
mod fold;
pub(crate) mod guard;
pub(crate) mod headroom;
pub(crate) mod open;
#[cfg(feature = "std")]
mod parallel;
#[cfg(feature = "serde")]
mod serde;
mod serialize;
mod stamped;
pub(crate) mod typed;

use core::fmt;
use core::marker::PhantomData;

use crate::arch::line::Line;
use crate::arch::{Kernel, line_index};
use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::heap::Heap;
use crate::base::names::{Ability, HashFunction, Kind};
use crate::base::storage::{Storage, StorageMut};
use crate::base::types::{self, AnyHash, AnyKind, HashType, Insert, KindType, Remove, Turn};
use crate::hash::key::is_integer;
use crate::hash::rules::hash_of;
use crate::hash::words::WIDE;
use crate::hash::{Digest, Hasher, Key};
use crate::kinds::blocked::{USUAL_HASHES, UsualProbe};
use crate::kinds::layout::Layout;
use crate::kinds::{Scalable, Static, dispatch};

/// A filter in any [`Storage`]. Its [`Kind`] and hash function are chosen at run time, unless it
/// was made by [`Typed`](crate::Typed).
#[derive(Clone)]
pub struct Filter<S = Heap, K = AnyKind, H = AnyHash> {
    pub(crate) geometry: Geometry,
    pub(crate) hasher: Hasher,
    /// None in a filter made at compile time, which cannot know its CPU.
    kernel: Option<Kernel>,
    route: Route,
    pub(crate) storage: S,
    types: PhantomData<(K, H)>,
}

impl<S, K: KindType, H: HashType> Filter<S, K, H> {
    /// Joins parts that have passed `start` or `validate`.
    #[inline(always)]
    pub(crate) fn assemble(geometry: Geometry, hasher: Hasher, storage: S) -> Self {
        let mut filter = Self::undetected(geometry, hasher, storage);
        filter.set_kernel(Kernel::best());
        filter
    }

    /// `assemble`, leaving the kernel to be looked up at each call.
    #[inline(always)]
    pub(crate) const fn undetected(geometry: Geometry, hasher: Hasher, storage: S) -> Self {
        let (route, types) = (Route::of(&geometry, &hasher), PhantomData);
        Self {
            geometry,
            hasher,
            kernel: None,
            route,
            storage,
            types,
        }
    }

    #[inline(always)]
    fn kind(&self) -> Kind {
        types::kind::<K>(self.geometry.kind)
    }

    #[inline(always)]
    fn function(&self) -> HashFunction {
        types::hash::<H>(self.hasher.function)
    }

    #[inline(always)]
    fn digest(&self, key: impl Key) -> Result<Digest> {
        self.hasher.digest_as::<H, _>(&key)
    }

    /// The kernel and digest for the short way, if this filter and key can take it.
    #[inline(always)]
    fn shortcut(&self, function: HashFunction, key: &impl Key) -> Option<(Kernel, Digest)> {
        if !(Self::HAS_SHORTCUT && self.route == Route::Usual) {
            return None;
        }
        let digest = self.hasher.digest_plain::<H, _>(function, key)?;
        match Kernel::BUILT_IN {
            Some(kernel) if K::FIXED.is_some() => Some((kernel, digest)),
            _ => Some((self.kernel(), digest)),
        }
    }

    const HAS_SHORTCUT: bool = WIDE && matches!(K::FIXED, None | Some(Kind::Blocked));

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
        self.kernel.unwrap_or_else(Kernel::best)
    }

    /// Forces a kernel, for tests and measurements. Answers and bytes stay the same. A typed
    /// filter's single calls keep to the instructions that the program was compiled for.
    #[inline]
    pub fn set_kernel(&mut self, kernel: Kernel) {
        self.kernel = Some(kernel);
    }
}

/// How much of the general path a filter's single calls can skip.
#[derive(Clone, Copy, PartialEq)]
enum Route {
    General,
    /// The hasher has no rule for text, so most keys are hashed as they are. Only the C calls of a
    /// 64-bit target make use of that alone.
    #[cfg(target_pointer_width = "64")]
    Plain,
    /// The hasher has no rule for text, and the filter is blocked, with the usual hash count.
    Usual,
}

impl Route {
    #[inline(always)]
    const fn of(geometry: &Geometry, hasher: &Hasher) -> Self {
        match (geometry.kind, geometry.hashes) {
            _ if !(WIDE && hasher.is_plain()) => Self::General,
            (Kind::Blocked, USUAL_HASHES) => Self::Usual,
            #[cfg(target_pointer_width = "64")]
            _ => Self::Plain,
            #[cfg(not(target_pointer_width = "64"))]
            _ => Self::General,
        }
    }
}

impl<S: Storage, K: KindType, H: HashType> Filter<S, K, H> {
    /// False if the key is certainly absent, true if it may be present. A key that breaks one of the
    /// hasher's rules gives true; [`Hasher::digest`] reports it as an error.
    #[inline(always)]
    #[must_use]
    pub fn contains(&self, key: impl Key) -> bool {
        if let Some(found) = self.contains_usual(self.function(), &key) {
            return found;
        }
        if let Some(found) = self.contains_static(&key) {
            return found;
        }
        if Self::HAS_SHORTCUT {
            return self.contains_aside(key);
        }
        self.contains_any(key)
    }

    /// The short way for a static filter of integers, whose hash costs less than a call.
    #[inline(always)]
    fn contains_static<Q: Key>(&self, key: &Q) -> Option<bool> {
        let (kind, function) = (Kind::Static, HashFunction::Mix64);
        if !(const { WIDE && Q::FORM.is_word() }
            && self.kind() == kind
            && self.function() == function)
        {
            return None;
        }
        let digest = self.hasher.digest_plain::<H, _>(function, key)?;
        Static::contains_usual(self.kernel?, self.payload(), digest)
    }

    /// The short way for a query. `function` is the hasher's.
    #[inline(always)]
    fn contains_usual(&self, function: HashFunction, key: &impl Key) -> Option<bool> {
        let (kernel, digest) = self.shortcut(function, key)?;
        Some(kernel.run(self.usual_query(digest)?))
    }

    /// A usual filter's probe, in Rust and in C. There is none if the payload is behind a callback.
    #[inline(always)]
    fn usual_query(&self, digest: Digest) -> Option<UsualProbe<&Line>> {
        let lines = self.payload().as_chunks().0;
        Some(UsualProbe(&lines[line_index(digest, lines.len())?], digest))
    }

    #[cold]
    #[inline(never)]
    fn contains_aside(&self, key: impl Key) -> bool {
        self.contains_any(key)
    }

    #[inline(always)]
    fn contains_any<Q: Key>(&self, key: Q) -> bool {
        let Ok(digest) = self.digest(&key) else {
            return !self.reads_entries()
                || self.covers(Q::FORM, key.key_bytes().as_ref()) != Ok(false);
        };
        match K::FIXED {
            Some(kind) => self.contains_as(kind, digest),
            None => self.contains_any_kind(digest),
        }
    }

    #[inline(never)]
    fn contains_any_kind(&self, digest: Digest) -> bool {
        self.contains_as(self.kind(), digest)
    }

    #[inline(always)]
    fn contains_as(&self, kind: Kind, digest: Digest) -> bool {
        let (geometry, payload) = (&self.geometry, &mut self.payload());
        dispatch::contains(kind, geometry, self.kernel(), payload, digest).unwrap_or(true)
    }

    /// Whether some key may start with `prefix`. Only a filter that keeps a prefix no longer than
    /// this one ([`Hasher::with_prefix`]) can say no.
    #[must_use]
    pub fn contains_prefix(&self, prefix: impl AsRef<[u8]>) -> bool {
        let kept = self.hasher.select_prefix(prefix.as_ref());
        kept.is_none_or(|kept| self.contains(hash_of(self.function(), true)(&self.hasher, kept)))
    }

    /// The number of layers in a scalable filter. Other kinds have one.
    pub fn layers(&self) -> usize {
        if let Kind::Scalable = self.kind() {
            Scalable::layers(self.payload())
        } else {
            1
        }
    }

    /// The bare payload, with no header or CRC, for [`Filter::view_payload`].
    pub fn payload(&self) -> &[u8] {
        self.storage.payload()
    }

    /// The user's own bytes that are saved with the filter.
    pub fn metadata(&self) -> &[u8] {
        match self.is_blocklist() {
            true => crate::format::blocklist::split(self.storage.metadata()).1,
            false => self.storage.metadata(),
        }
    }
}

impl<S: StorageMut, K: Insert, H: HashType> Filter<S, K, H> {
    /// Inserts a key, and says whether it was new: whether it tested absent just before.
    ///
    /// It fails, changing nothing, if the key breaks one of the hasher's rules, an elastic or scalable filter
    /// cannot grow or a cuckoo filter has no room. Other kinds take keys past their capacity, and
    /// their rate rises.
    #[inline(always)]
    pub fn insert(&mut self, key: impl Key) -> Result<bool> {
        if let Some(new) = self.insert_usual(self.function(), &key) {
            return Ok(new);
        }
        if !Self::HAS_SHORTCUT {
            return self.insert_any(key);
        }
        let mut error = None;
        let new = self.insert_aside(key, &mut error);
        error.map_or(Ok(new), Err)
    }

    /// The short way for an insert.
    #[inline(always)]
    fn insert_usual(&mut self, function: HashFunction, key: &impl Key) -> Option<bool> {
        let (kernel, digest) = self.shortcut(function, key)?;
        Some(kernel.run(self.usual_insert(digest)?))
    }

    /// A usual filter's insert, in Rust and in C.
    #[inline(always)]
    fn usual_insert(&mut self, digest: Digest) -> Option<UsualProbe<&mut Line>> {
        let lines = self.storage.payload_mut().as_chunks_mut().0;
        let index = line_index(digest, lines.len())?;
        Some(UsualProbe(&mut lines[index], digest))
    }

    /// The outcome comes back through memory. As a value it would be packed into a register, and
    /// the shortcut would pay for packing its own to match.
    #[cold]
    #[inline(never)]
    fn insert_aside(&mut self, key: impl Key, error: &mut Option<Error>) -> bool {
        let outcome = self.insert_any(key);
        *error = outcome.err();
        outcome == Ok(true)
    }

    #[inline(always)]
    fn insert_any<Q: Key>(&mut self, key: Q) -> Result<bool> {
        self.hasher.admit(is_integer(&key))?;
        let digest = self.digest(&key);
        #[cfg(feature = "alloc")]
        if digest.is_err() && self.reads_entries() {
            return self.insert_entries(Q::FORM, key.key_bytes().as_ref());
        }
        let digest = digest?;
        match K::FIXED {
            Some(kind) => self.insert_as(kind, digest),
            None => self.insert_any_kind(digest),
        }
    }

    #[inline(never)]
    fn insert_any_kind(&mut self, digest: Digest) -> Result<bool> {
        self.insert_as(self.kind(), digest)
    }

    /// Inserts into a filter that is of `kind`, and links only that if it is a constant.
    #[inline(always)]
    pub(crate) fn insert_as(&mut self, kind: Kind, digest: Digest) -> Result<bool> {
        dispatch::insert(
            kind,
            &self.geometry,
            self.kernel(),
            &mut self.storage,
            digest,
        )
    }
}

impl<S: Storage, K: Remove, H: HashType> Filter<S, K, H> {
    /// For a [removable](Geometry::is_removable) filter, an upper bound on the key's inserts less its removals. It
    /// is `u32::MAX` once the key's counters have all stuck at 15, which means 15 or more.
    pub fn count(&self, key: impl Key) -> Result<u32> {
        self.kind().require(Ability::Remove)?;
        let digest = self.digest(key)?;
        with_ability!(self.kind(), |L: Remove| L::count(
            &self.geometry,
            self.payload(),
            digest
        ))
    }
}

impl<S: StorageMut, K: Remove, H: HashType> Filter<S, K, H> {
    /// Undoes one insert in a [removable](Geometry::is_removable) filter. A key that tests absent gives false and
    /// changes nothing. Remove only keys that were inserted: removing a false positive can make
    /// other keys test absent.
    pub fn remove(&mut self, key: impl Key) -> Result<bool> {
        self.kind().require(Ability::Remove)?;
        let digest = self.digest(key)?;
        with_ability!(self.kind(), |L: Remove| L::remove(
            &self.geometry,
            &mut self.storage,
            digest
        ))
    }
}

impl<S: StorageMut, K: Turn, H: HashType> Filter<S, K, H> {
    /// Makes a window forget its oldest generation now. The window is shorter until the generation
    /// that this cut short has been forgotten in its turn.
    pub fn turn(&mut self) -> Result<()> {
        with_ability!(self.kind(), |L: Turn| L::turn(
            &self.geometry,
            self.storage.payload_mut()
        ))
    }
}

impl<S: StorageMut, K: KindType, H: HashType> Filter<S, K, H> {
    /// Forgets every key. A scalable filter goes back to its first layer.
    pub fn clear(&mut self) {
        #[cfg(feature = "alloc")]
        if self.reads_entries() {
            // Where the table cannot change, it stays, and is right for an empty filter too.
            let _ = crate::format::blocklist::Table::empty().and_then(|it| self.set_table(&it));
        }
        with_kind!(self.kind(), |L| L::clear(
            &mut self.geometry,
            &mut self.storage
        ));
    }
}

/// Filters are equal if they would save the same file.
impl<S: Storage, T: Storage, K: KindType, H: HashType> PartialEq<Filter<T, K, H>>
    for Filter<S, K, H>
{
    fn eq(&self, other: &Filter<T, K, H>) -> bool {
        (
            self.geometry,
            self.hasher,
            self.storage.metadata(),
            self.payload(),
        ) == (
            other.geometry,
            other.hasher,
            other.storage.metadata(),
            other.payload(),
        )
    }
}

impl<S, K, H> fmt::Debug for Filter<S, K, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Filter")
            .field("geometry", &self.geometry)
            .field("hasher", &self.hasher)
            .finish_non_exhaustive()
    }
}
