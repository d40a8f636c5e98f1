//! Many keys at a time.

use super::Filter;
use crate::base::error::Result;
use crate::base::names::{Ability, HashFunction};
use crate::base::storage::{Storage, StorageMut};
use crate::base::types::{HashType, Insert, KindType};
use crate::batch::keys::{Keys, Part, Waiting, are_integers};
use crate::batch::pipeline::{Results, check_results, stream};
use crate::hash::{Digest, Key};
use crate::kinds::abilities::InsertChunk;
use crate::kinds::blocked::batch::Integers;
use crate::kinds::layout::QueryChunk;

impl<S: Storage, K: KindType, H: HashType> Filter<S, K, H> {
    /// [`contains`](Self::contains) for each key, and much faster. `results` must be as long as
    /// `keys`. A key that breaks the length rule is an error, and after an error every result is true.
    pub fn contains_batch(&self, keys: &(impl Keys + ?Sized), results: &mut [bool]) -> Result<()> {
        let outcome = check_results(keys, results).and_then(|()| self.query_batch(keys, results));
        if outcome.is_err() {
            results.fill(true);
        }
        outcome
    }

    fn query_batch(&self, keys: &(impl Keys + ?Sized), results: &mut [bool]) -> Result<()> {
        if let Some(outcome) = self.covers_batch(keys, results) {
            return outcome;
        }
        self.hasher.check_batch(keys)?;
        let (geometry, kernel, payload) = (&self.geometry, self.kernel(), self.payload());
        if self.inlines(keys) {
            let (keying, lines) = (self.hasher.keying, payload.as_chunks().0);
            return kernel.run(Integers {
                keying,
                lines,
                keys,
                results,
            });
        }
        stream(
            keys,
            &self.hasher,
            kernel,
            payload.len(),
            &mut |start, chunk| {
                let results = results.get_mut(start..).unwrap_or_default();
                with_kind!(self.kind(), |L| L::contains_chunk(
                    geometry, kernel, payload, chunk, results
                ))
            },
        )
    }

    /// Whether the pipeline has a copy compiled for this filter and these keys.
    #[inline(always)]
    fn inlines<B: Keys + ?Sized>(&self, _: &B) -> bool {
        (const { Self::HAS_SHORTCUT && B::FORM.is_word() })
            && self.route == super::Route::Usual
            && self.function() == HashFunction::Mix64
    }
}

impl<S: StorageMut, K: Insert, H: HashType> Filter<S, K, H> {
    /// [`insert`](Self::insert) for each key in turn, and much faster.
    ///
    /// If any key breaks a key rule, none is inserted. If the filter has no room for a key, those
    /// before it stay inserted.
    pub fn insert_batch(&mut self, keys: &(impl Keys + ?Sized)) -> Result<()> {
        #[cfg(feature = "alloc")]
        if self.takes_entries(keys) {
            return self.insert_entry_batch(keys, None);
        }
        self.admit_batch(keys)?;
        self.insert_all(keys, ())
    }

    /// Like [`insert_batch`](Self::insert_batch), and sets `new` to what `insert` says of each
    /// key. It must be as long as `keys`. After an error, keys that were not inserted read false.
    ///
    /// It stops with [`Overfull`](crate::Error::Overfull) before so many keys are in the filter
    /// that its rate doubles, since new keys would then be called repeats.
    pub fn insert_batch_reporting(
        &mut self,
        keys: &(impl Keys + ?Sized),
        new: &mut [bool],
    ) -> Result<()> {
        new.fill(false);
        check_results(keys, new)?;
        #[cfg(feature = "alloc")]
        if self.takes_entries(keys) {
            return self.insert_entry_batch(keys, Some(new));
        }
        self.admit_batch(keys)?;
        let mut start = 0;
        while let Some(rest @ [_, ..]) = new.get_mut(start..) {
            let count = self.headroom()?.min(rest.len());
            self.insert_all(&Part { keys, start, count }, &mut rest[..count])?;
            start += count;
        }
        Ok(())
    }

    pub(super) fn admit_batch(&self, keys: &(impl Keys + ?Sized)) -> Result<()> {
        self.kind().require(Ability::Insert)?;
        self.hasher.admit(are_integers(keys))?;
        self.hasher.check_batch(keys)
    }

    fn insert_all(&mut self, keys: &(impl Keys + ?Sized), mut results: impl Results) -> Result<()> {
        let (kind, kernel, inlines) = (self.kind(), self.kernel(), self.inlines(keys));
        let (geometry, hasher, storage) = (&self.geometry, &self.hasher, &mut self.storage);
        if inlines {
            let (keying, lines) = (hasher.keying, storage.payload_mut().as_chunks_mut().0);
            return kernel.run(Integers {
                keying,
                lines,
                keys,
                results,
            });
        }
        stream(
            keys,
            hasher,
            kernel,
            storage.payload().len(),
            &mut |start, chunk| {
                let results = results.after(start);
                with_ability!(kind, |L: Insert| L::insert_chunk(
                    geometry, kernel, storage, chunk, results
                ))
            },
        )
    }

    /// Inserts an iterator's keys in batches. After an error, those before it stay inserted.
    ///
    /// ```
    /// let mut filter = bloomwire::Filter::new(1000, 0.01)?;
    /// filter.try_extend((0..1000).map(|id| format!("user{id}")))?;
    /// assert!(filter.contains("user999"));
    /// # Ok::<(), bloomwire::Error>(())
    /// ```
    pub fn try_extend<T: Key>(&mut self, keys: impl IntoIterator<Item = T>) -> Result<()> {
        const HASHED: usize = if cfg!(target_os = "none") { 2 } else { 32 };
        const PROBED: usize = if cfg!(target_os = "none") { 2 } else { 4096 };
        let mut waiting = [const { Waiting(None) }; HASHED];
        self.kind().require(Ability::Insert)?;
        self.hasher.admit(are_integers(&waiting))?;
        let (mut keys, mut digests, mut count) = (keys.into_iter(), [Digest(0); PROBED], 0);
        loop {
            let taken = (waiting.iter_mut().zip(&mut keys)).map(|(place, key)| place.0 = Some(key));
            let taken = taken.count();
            let (taken, room) = (&waiting[..taken], &mut digests[count..][..taken]);
            if self.hasher.digest_batch(taken, room).is_err() {
                self.insert_batch(&digests[..count])?;
                taken
                    .iter()
                    .try_for_each(|key| self.insert(key).map(drop))?;
                return keys.try_for_each(|key| self.insert(key).map(drop));
            }
            count += taken.len();
            if taken.len() < HASHED {
                return self.insert_batch(&digests[..count]);
            }
            if count == PROBED {
                self.insert_batch(&digests)?;
                count = 0;
            }
        }
    }
}

/// Panics where [`Filter::try_extend`] gives an error, since a key must never be lost in silence.
impl<S: StorageMut, K: Insert, H: HashType, T: Key> Extend<T> for Filter<S, K, H> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, keys: I) {
        if let Err(error) = self.try_extend(keys) {
            panic!("cannot insert a key: {error}");
        }
    }
}
