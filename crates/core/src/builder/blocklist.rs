//! What a builder keeps beside its digests when the keys are domains or addresses.

use alloc::vec::Vec;

use super::Builder;
use crate::base::error::{Error, Result};
use crate::base::names::Kind;
use crate::base::types::{self, AnyHash, AnyKind};
use crate::batch::keys::Keys;
use crate::filter::Filter;
use crate::filter::blocklist::EachKey;
use crate::filter::entries::{check_entries, each_entry};
use crate::format::blocklist::{self, Head, Table};
use crate::hash::entry::Entry;
use crate::hash::key::Form;
use crate::hash::rules::hash_of;
use crate::hash::{Hasher, Key};

#[derive(Clone)]
pub(super) struct Listed {
    table: Table,
    /// The names or addresses that must test absent, each after its level and its length. Which
    /// digests a query for one tries is known only when all the entries are in.
    excluded: Vec<u8>,
    /// The most that the base of an amendment was built for.
    pub(super) most_probes: u32,
}

impl Listed {
    /// None for a hasher of other keys.
    pub(super) fn of(hasher: &Hasher) -> Result<Option<Self>> {
        if !hasher.is_blocklist() {
            return Ok(None);
        }
        types::check::<AnyKind, AnyHash>(Kind::Static, hasher.function, hasher.needs())?;
        Ok(Some(Self {
            table: Table::empty()?,
            excluded: Vec::new(),
            most_probes: u32::MAX,
        }))
    }

    fn exclude(&mut self, entry: Entry<'_>) -> Result<()> {
        (self.excluded.try_reserve(2 + entry.bytes.len())).map_err(|_| Error::OutOfMemory)?;
        self.excluded.extend([entry.level, entry.bytes.len() as u8]);
        self.excluded.extend(entry.bytes);
        Ok(())
    }
}

impl Builder {
    /// Whether keys of this batch's type are read as entries.
    pub(super) fn reads_entries<B: Keys + ?Sized>(&self, _: &B) -> bool {
        self.listed.is_some() && !B::FORM.is_digest()
    }

    /// Runs `work` with the table taken out, while the builder takes only digests.
    fn apart<T>(&mut self, work: impl FnOnce(&mut Self, &mut Listed) -> Result<T>) -> Result<T> {
        let mut listed = self.listed.take().ok_or(Error::Unsupported)?;
        let outcome = work(self, &mut listed);
        self.listed = Some(listed);
        outcome
    }

    /// Inserts a key, if it is to be read as an entry.
    #[inline(always)]
    pub(super) fn insert_entry<K: Key>(&mut self, key: &K) -> Option<Result<()>> {
        (self.listed.is_some() && !K::FORM.is_digest())
            .then(|| self.store(K::FORM, key.key_bytes().as_ref()))
    }

    pub(super) fn insert_entries<B: Keys + ?Sized>(&mut self, keys: &B) -> Result<()> {
        check_entries(&self.hasher, keys)?;
        keys.try_each(|_, key| self.store(B::FORM, key))
    }

    fn store(&mut self, form: Form, key: &[u8]) -> Result<()> {
        let hasher = self.hasher;
        self.apart(|builder, listed| {
            each_entry(&hasher, (form, key), |entry, is_exception| {
                if is_exception {
                    return listed.table.add_exception(entry);
                }
                listed.table.add_level(entry);
                builder.insert(entry.digest(&hasher))
            })
        })
    }

    /// Excludes a key, if it is to be read as a name or an address.
    #[inline(always)]
    pub(super) fn exclude_entry<K: Key>(&mut self, key: &K) -> Option<Result<()>> {
        (self.listed.is_some() && !K::FORM.is_digest())
            .then(|| self.keep_out(K::FORM, key.key_bytes().as_ref()))
    }

    pub(super) fn exclude_entries<B: Keys + ?Sized>(&mut self, keys: &B) -> Result<()> {
        check_entries(&self.hasher, keys)?;
        keys.try_each(|_, key| self.keep_out(B::FORM, key))
    }

    fn keep_out(&mut self, form: Form, key: &[u8]) -> Result<()> {
        let listed = self.listed.as_mut().ok_or(Error::Unsupported)?;
        each_entry(&self.hasher, (form, key), |entry, is_exception| {
            match entry.is_single() && !is_exception {
                true => listed.exclude(entry),
                false => Err(Error::WideExclusion),
            }
        })
    }

    /// Builds for the rate of one probe, having excluded every digest that a query for an excluded
    /// key would try.
    pub(super) fn build_blocklist(&mut self) -> Result<Filter> {
        let (hasher, rate) = (self.hasher, self.rate);
        let hashing = (&hasher, hash_of(hasher.function, false));
        self.apart(|builder, listed| {
            let (table, excluded) = (&listed.table, &listed.excluded);
            let read = &mut |at, buffer: &mut [u8]| blocklist::copy(table.bytes(), at, buffer);
            let (head, mut rest) = (Head::read(read)?, excluded.as_slice());
            if head.levels().probes() > listed.most_probes {
                return Err(Error::MoreLevels);
            }
            while let [level, len, after @ ..] = rest {
                let bytes;
                (bytes, rest) = after.split_at((*len).into());
                let entry = Entry::restored(hasher.key_type(), *level, bytes);
                if !head.lets_through(entry, read)? {
                    let exclude = |digest| builder.exclude(digest).map(|()| false);
                    entry.any_digest(&head.levels(), hashing, exclude)?;
                }
            }
            builder.rate = rate / f64::from(head.levels().probes());
            let built = builder.build();
            builder.rate = rate;
            let mut filter = built?;
            filter.geometry.rate = rate;
            filter.storage.set_metadata(table.bytes()).map(|()| filter)
        })
    }
}
