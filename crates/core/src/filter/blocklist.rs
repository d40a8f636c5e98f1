//! Filters of domains or addresses, in which one entry covers many keys.

use super::Filter;
use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::names::Kind;
use crate::base::storage::Storage;
use crate::base::types::{self, HashType, KindType};
use crate::batch::keys::Keys;
use crate::format::blocklist::{self, Head, ReadTable};
use crate::hash::entry::Entry;
use crate::hash::key::Form;
use crate::hash::rules::{Hash, hash_of};
use crate::hash::{Digest, Hasher};

/// Whether an entry may cover `key`, and no exception does. Every reader's query comes here:
/// `read` reads its table, and `probe` looks for a digest in its payload.
#[inline(always)]
pub(crate) fn covers(
    hashing: (&Hasher, Hash),
    (form, key): (Form, &[u8]),
    mut read: impl ReadTable,
    mut probe: impl FnMut(Digest) -> Result<bool>,
) -> Result<bool> {
    let head = Head::read(&mut read)?;
    Entry::all_of_key(hashing.0.key_type, form, key, |entry| {
        Ok(entry.any_digest(&head.levels(), hashing, &mut probe)?
            && !head.lets_through(entry, &mut read)?)
    })
}

/// A batch's keys one by one, since an entry's text is not hashed as it stands.
pub(crate) trait EachKey: Keys {
    fn try_each(&self, mut visit: impl FnMut(usize, &[u8]) -> Result<()>) -> Result<()> {
        (0..self.count()).try_for_each(|index| {
            let [key] = self.group(index).ok_or(Error::InvalidBatch)?;
            visit(index, key.as_ref())
        })
    }
}

impl<B: Keys + ?Sized> EachKey for B {}

impl<S, K: KindType, H: HashType> Filter<S, K, H> {
    /// Whether the filter holds domains or addresses.
    #[inline(always)]
    pub(super) fn is_blocklist(&self) -> bool {
        types::may_be_blocklist::<H>() && self.hasher.is_blocklist()
    }

    /// Whether it does, and its type has the code for them.
    #[inline(always)]
    pub(super) fn reads_entries(&self) -> bool {
        H::BLOCKLISTS && self.hasher.is_blocklist()
    }

    /// Fails for a call that such a filter does not offer.
    #[inline(always)]
    pub(super) fn refuse_blocklist(&self) -> Result<()> {
        match self.is_blocklist() {
            true => Err(Error::BlocklistUnsupported),
            false => Ok(()),
        }
    }
}

impl<S: Storage, K: KindType, H: HashType> Filter<S, K, H> {
    #[inline(never)]
    pub(super) fn covers(&self, form: Form, key: &[u8]) -> Result<bool> {
        let (stored, hash) = (self.storage.metadata(), hash_of(self.function(), false));
        covers(
            (&self.hasher, hash),
            (form, key),
            #[inline(always)]
            |offset, buffer: &mut [u8]| blocklist::copy(stored, offset, buffer),
            #[inline(always)]
            |digest| {
                Ok(match K::FIXED {
                    Some(kind) => self.contains_as(kind, digest),
                    None => self.contains_any_kind(digest),
                })
            },
        )
    }

    /// Answers a batch, if its keys are to be read as names or addresses.
    #[inline(always)]
    pub(super) fn covers_batch<B: Keys + ?Sized>(
        &self,
        keys: &B,
        results: &mut [bool],
    ) -> Option<Result<()>> {
        (self.reads_entries() && !B::FORM.is_digest()).then(|| {
            keys.try_each(|index, key| {
                *results.get_mut(index).ok_or(Error::InvalidBatch)? = self.covers(B::FORM, key)?;
                Ok(())
            })
        })
    }

    /// The most digests that one query tries. It is 1, except in a filter of domains or addresses,
    /// where it is the number of label counts or prefix lengths in use.
    pub fn probes(&self) -> u32 {
        let head = (self.is_blocklist()).then(|| Head::of(self.storage.metadata()));
        (head.and_then(Result::ok)).map_or(1, |head| head.levels().probes())
    }

    /// Runs a kind's code, which takes the planned rate to be that of one probe.
    #[inline(always)]
    pub(super) fn by_probe(
        &mut self,
        change: impl FnOnce(Kind, &mut Geometry, &mut S) -> Result<()>,
    ) -> Result<()> {
        let (kind, rate, probes) = (self.kind(), self.geometry.rate, self.probes());
        // Without a heap such a filter is only read, and firmware is spared the arithmetic.
        let each = (cfg!(feature = "alloc") && probes > 1).then(|| rate / f64::from(probes));
        self.geometry.rate = each.unwrap_or(rate);
        let outcome = change(kind, &mut self.geometry, &mut self.storage);
        if let Some(each) = each {
            self.geometry.rate = match self.geometry.rate {
                same if same == each => rate,
                other => (other * f64::from(probes)).min(1.0),
            };
        }
        outcome
    }
}
