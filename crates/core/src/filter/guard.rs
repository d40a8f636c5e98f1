//! A filter in front of a lookup.

use crate::base::heap::Heap;
use crate::base::storage::Storage;
use crate::base::types::{AnyHash, AnyKind, HashType, KindType};
use crate::filter::Filter;
use crate::hash::Key;

/// Puts a filter before a slow lookup: skips the lookup on "absent", always runs it on "maybe",
/// and counts what that saved. Insert each key into the filter before the store.
///
/// ```
/// use bloomwire::{Filter, Guard};
/// use std::collections::HashMap;
///
/// let store = HashMap::from([("ada", 1815)]);
/// let mut guard = Guard::new(Filter::new(100, 0.01)?);
/// guard.filter_mut().insert("ada")?;
///
/// assert_eq!(guard.get("ada", |key| store.get(key)), Some(&1815));
/// assert_eq!(guard.get("bob", |key| store.get(key)), None);
/// assert_eq!(guard.counts().skipped, 1);
/// # Ok::<(), bloomwire::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Guard<S = Heap, K = AnyKind, H = AnyHash> {
    filter: Filter<S, K, H>,
    counts: GuardCounts,
}

/// What a [`Guard`] has seen. A lookup that failed is in no count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GuardCounts {
    /// Lookups that the filter saved.
    pub skipped: u64,
    /// Lookups that found their key.
    pub found: u64,
    /// Lookups that found nothing after a "maybe".
    pub false_positives: u64,
}

impl<S: Storage, K: KindType, H: HashType> Guard<S, K, H> {
    /// A guard with all counts at 0.
    pub const fn new(filter: Filter<S, K, H>) -> Self {
        Self {
            filter,
            counts: GuardCounts {
                skipped: 0,
                found: 0,
                false_positives: 0,
            },
        }
    }

    /// The result of `lookup`, which is not called if the filter rules the key out.
    pub fn get<Q: Key, T>(&mut self, key: Q, lookup: impl FnOnce(Q) -> Option<T>) -> Option<T> {
        let Ok(value) = self.try_get(key, |key| Ok::<_, core::convert::Infallible>(lookup(key)));
        value
    }

    /// Like [`get`](Self::get), for a lookup that can fail.
    pub fn try_get<Q: Key, T, E>(
        &mut self,
        key: Q,
        lookup: impl FnOnce(Q) -> Result<Option<T>, E>,
    ) -> Result<Option<T>, E> {
        if !self.filter.contains(&key) {
            self.counts.skipped += 1;
            return Ok(None);
        }
        let value = lookup(key)?;
        match value {
            Some(_) => self.counts.found += 1,
            None => self.counts.false_positives += 1,
        }
        Ok(value)
    }

    /// The counts so far.
    pub const fn counts(&self) -> GuardCounts {
        self.counts
    }

    /// The filter.
    pub const fn filter(&self) -> &Filter<S, K, H> {
        &self.filter
    }

    /// The filter, to insert into or replace.
    pub const fn filter_mut(&mut self) -> &mut Filter<S, K, H> {
        &mut self.filter
    }
}
