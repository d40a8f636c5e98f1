//! Classic and blocked filters that threads share without a lock.

#[cfg(all(feature = "alloc", not(all(feature = "std", unix, not(loom)))))]
mod aligned;
#[cfg(all(feature = "std", unix, not(loom)))]
mod shared_memory;

use core::fmt;
#[cfg(not(loom))]
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

#[cfg(loom)]
use loom::sync::atomic::AtomicUsize;

#[cfg(all(feature = "alloc", not(all(feature = "std", unix, not(loom)))))]
use self::aligned::Aligned as Memory;
#[cfg(all(feature = "std", unix, not(loom)))]
use self::shared_memory::SharedMemory as Memory;
use crate::arch::{Kernel, prefetch};
use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::names::Ability;
use crate::base::storage::{Borrowed, Storage, Writable};
use crate::batch::keys::{Keys, are_integers};
use crate::batch::pipeline::{check_results, stream};
use crate::filter::Filter;
use crate::hash::key::is_integer;
use crate::hash::{Digest, Hasher, Key};
use crate::kinds::abilities::Share as _;

const WORD: usize = size_of::<usize>();
const BITS: u64 = usize::BITS as u64;

/// A classic or blocked filter that any number of threads insert into and query at once. Its
/// bytes are those of a sequential build.
///
/// # Ordering
///
/// A query or snapshot finds every key whose insert *happens before* it: earlier on the same
/// thread, or through a join, lock, channel or release and acquire. A key whose insert is under
/// way may test either way. If threads insert one new key at once, at least one is told that it
/// was new, and several may be. The filter orders no other memory.
///
/// ```
/// use bloomwire::Concurrent;
///
/// let filter = Concurrent::new(1000, 0.01)?;
/// std::thread::scope(|scope| {
///     scope.spawn(|| filter.insert("left"));
///     scope.spawn(|| filter.insert("right"));
/// });
/// assert!(filter.snapshot()?.contains("left"));
/// # Ok::<(), bloomwire::Error>(())
/// ```
pub struct Concurrent<A = HeapAtomic> {
    geometry: Geometry,
    hasher: Hasher,
    storage: A,
}

/// Atomic words for a [`Concurrent`] filter: [`HeapAtomic`], [`FixedAtomic`] or `&[AtomicUsize]`.
pub trait AtomicStorage: Words {}
impl<A: Words> AtomicStorage for A {}

pub trait Words {
    fn words(&self) -> &[AtomicUsize];
}

/// Atomic words that the filter owns.
#[derive(Debug)]
#[non_exhaustive]
pub struct HeapAtomic {
    #[cfg(feature = "alloc")]
    memory: Memory,
}

#[cfg(feature = "alloc")]
impl Words for HeapAtomic {
    #[inline]
    fn words(&self) -> &[AtomicUsize] {
        self.memory.words()
    }
}

/// `N` atomic words inside the filter itself. `N` is [`bytes!`](crate::bytes) divided by the size
/// of a `usize`.
#[derive(Debug)]
#[cfg_attr(not(target_os = "none"), repr(align(64)))]
pub struct FixedAtomic<const N: usize>([AtomicUsize; N]);

impl<const N: usize> Words for FixedAtomic<N> {
    #[inline]
    fn words(&self) -> &[AtomicUsize] {
        &self.0
    }
}

impl Words for &[AtomicUsize] {
    #[inline]
    fn words(&self) -> &[AtomicUsize] {
        self
    }
}

/// The words that a geometry needs.
const fn words_for(geometry: &Geometry, hasher: &Hasher) -> Result<usize> {
    attempt!(geometry.kind.require(Ability::Share));
    attempt!(hasher.check_tableless());
    Ok(attempt!(geometry.memory(geometry.kind)) / WORD)
}

#[cfg(feature = "alloc")]
impl Concurrent<HeapAtomic> {
    /// An empty filter for `keys` keys at rate `rate`, with the default kind and hasher.
    pub fn new(keys: u64, rate: f64) -> Result<Self> {
        Self::create(
            crate::base::sizing::Sizing::new()
                .keys(keys)
                .rate(rate)
                .plan()?,
            Hasher::default(),
        )
    }

    /// An empty filter in memory of its own. A child that is forked afterwards shares it, so that
    /// each process finds the other's keys.
    pub fn create(geometry: Geometry, hasher: Hasher) -> Result<Self> {
        let memory = Memory::zeroed(words_for(&geometry, &hasher)?)?;
        Ok(Self::over(geometry, hasher, HeapAtomic { memory }))
    }
}

#[cfg(not(loom))]
impl<const N: usize> Concurrent<FixedAtomic<N>> {
    /// An empty filter that holds its own `N` words, fit for a `static`.
    pub const fn fixed(geometry: Geometry, hasher: Hasher) -> Result<Self> {
        if attempt!(words_for(&geometry, &hasher)) > N {
            return Err(Error::BufferTooSmall);
        }
        Ok(Self {
            geometry,
            hasher,
            storage: FixedAtomic([const { AtomicUsize::new(0) }; N]),
        })
    }
}

impl<'a> Concurrent<&'a [AtomicUsize]> {
    /// An empty filter in the caller's words, which must span [`Geometry::bytes`] bytes.
    pub fn init(geometry: Geometry, hasher: Hasher, words: &'a mut [AtomicUsize]) -> Result<Self> {
        let storage = words
            .get(..words_for(&geometry, &hasher)?)
            .ok_or(Error::BufferTooSmall)?;
        storage.iter().for_each(|word| word.store(0, Relaxed));
        Ok(Self {
            geometry,
            hasher,
            storage,
        })
    }
}

impl<A: AtomicStorage> Concurrent<A> {
    /// `storage` holds the payload of a filter with this geometry, whose kind can be shared.
    #[cfg(feature = "alloc")]
    pub(crate) fn over(geometry: Geometry, hasher: Hasher, storage: A) -> Self {
        Self {
            geometry,
            hasher,
            storage,
        }
    }

    #[cfg(all(feature = "std", unix, target_has_atomic = "64", not(loom)))]
    pub(crate) fn storage(&self) -> &A {
        &self.storage
    }

    /// The filter's kind and size.
    pub const fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// The filter's hasher.
    pub const fn hasher(&self) -> &Hasher {
        &self.hasher
    }

    /// Visits the word and mask of each of a digest's bits. Says whether any visit gave true.
    /// The words hold the payload's bytes in a file's order.
    #[inline(always)]
    fn any_bit(&self, digest: Digest, visit: impl Fn(&AtomicUsize, usize) -> bool) -> bool {
        let (geometry, words, mut any) = (&self.geometry, self.storage.words(), false);
        let step = |bit: u64| {
            let word = words.get((bit / BITS) as usize);
            any |= word.is_some_and(|word| visit(word, (1usize << (bit % BITS)).to_le()));
        };
        with_kind!(
            geometry.kind,
            |L: Share| L::each_bit(geometry, digest, step),
            ()
        );
        any
    }

    /// As [`Filter::insert`].
    #[inline]
    pub fn insert(&self, key: impl Key) -> Result<bool> {
        self.hasher.admit(is_integer(&key))?;
        // Bits are only ever set, so coherence on each word alone gives the stated ordering. A
        // bit that is set already is only read, which leaves its cache line shared.
        Ok(self.any_bit(self.hasher.digest(key)?, |word, mask| {
            word.load(Relaxed) & mask == 0 && word.fetch_or(mask, Relaxed) & mask == 0
        }))
    }

    /// As [`Filter::contains`].
    #[inline]
    #[must_use]
    pub fn contains(&self, key: impl Key) -> bool {
        let Ok(digest) = self.hasher.digest(key) else {
            return true;
        };
        !self.any_bit(digest, |word, mask| word.load(Relaxed) & mask == 0)
    }

    /// As [`Filter::insert_batch`].
    pub fn insert_batch(&self, keys: &(impl Keys + ?Sized)) -> Result<()> {
        self.hasher.admit(are_integers(keys))?;
        self.each(keys, |_, digest| self.insert(digest).map(drop))
    }

    /// As [`Filter::insert_batch_reporting`].
    #[cfg(feature = "std")]
    pub fn insert_batch_reporting(
        &self,
        keys: &(impl Keys + ?Sized),
        new: &mut [bool],
    ) -> Result<()> {
        new.fill(false);
        check_results(keys, new)?;
        self.hasher.admit(are_integers(keys))?;
        let mut room = 0;
        self.each(keys, |index, digest| {
            if room == 0 {
                room = self.headroom()?;
            }
            room -= 1;
            *new.get_mut(index).ok_or(Error::InvalidBatch)? = self.insert(digest)?;
            Ok(())
        })
    }

    /// How many keys this caller may insert before asking again. Others insert meanwhile, so it is
    /// a small share of the capacity.
    #[cfg(feature = "std")]
    #[inline(never)]
    fn headroom(&self) -> Result<usize> {
        use crate::base::storage::View;
        use crate::filter::headroom::SAMPLE;

        let mut sample = [[0; WORD]; SAMPLE as usize / WORD];
        for (bytes, word) in sample.iter_mut().zip(self.storage.words()) {
            *bytes = word.load(Relaxed).to_ne_bytes();
        }
        let (payload, metadata) = (sample.as_flattened(), &[][..]);
        let start: Filter<_> =
            Filter::assemble(self.geometry, self.hasher, View { payload, metadata });
        let share = usize::try_from(self.geometry.capacity / 256 + 16).unwrap_or(usize::MAX);
        Ok(start.headroom()?.min(share))
    }

    /// As [`Filter::contains_batch`].
    pub fn contains_batch(&self, keys: &(impl Keys + ?Sized), results: &mut [bool]) -> Result<()> {
        results.fill(true);
        check_results(keys, results)?;
        self.each(keys, |index, digest| {
            *results.get_mut(index).ok_or(Error::InvalidBatch)? = self.contains(digest);
            Ok(())
        })
    }

    fn each(
        &self,
        keys: &(impl Keys + ?Sized),
        mut probe: impl FnMut(usize, Digest) -> Result<()>,
    ) -> Result<()> {
        self.hasher.check_batch(keys)?;
        let bytes = size_of_val(self.storage.words());
        stream(
            keys,
            &self.hasher,
            Kernel::best(),
            bytes,
            &mut |start, chunk| {
                chunk
                    .digests
                    .iter()
                    .enumerate()
                    .try_for_each(|(i, &digest)| {
                        if let Some(&later) = chunk.ahead.get(i) {
                            self.any_bit(later, |word, _| {
                                prefetch(word);
                                false
                            });
                        }
                        probe(start + i, digest)
                    })
            },
        )
    }

    /// Adds the keys of a plain filter, such as one that was saved, under the conditions of
    /// [`Filter::union`].
    pub fn union(&self, other: &Filter<impl Storage>) -> Result<()> {
        other.check_compatible(&self.geometry, &self.hasher)?;
        for (word, bytes) in self
            .storage
            .words()
            .iter()
            .zip(other.payload().as_chunks().0)
        {
            word.fetch_or(usize::from_ne_bytes(*bytes), Relaxed);
        }
        Ok(())
    }

    /// A plain copy, to save or estimate from. Writers may go on meanwhile.
    #[cfg(feature = "alloc")]
    pub fn snapshot(&self) -> Result<Filter> {
        Filter::create(self.geometry, self.hasher).map(|filter| self.copy_into(filter))
    }

    /// Like [`snapshot`](Self::snapshot), in the caller's memory.
    pub fn snapshot_in<'a>(&self, buffer: &'a mut [u8]) -> Result<Filter<Borrowed<'a>>> {
        Filter::init(self.geometry, self.hasher, buffer).map(|filter| self.copy_into(filter))
    }

    fn copy_into<S: Writable>(&self, mut filter: Filter<S>) -> Filter<S> {
        for (bytes, word) in filter
            .storage
            .payload_mut()
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(self.storage.words())
        {
            *bytes = word.load(Relaxed).to_ne_bytes();
        }
        filter
    }
}

impl<A> fmt::Debug for Concurrent<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Concurrent")
            .field("geometry", &self.geometry)
            .field("hasher", &self.hasher)
            .finish_non_exhaustive()
    }
}
