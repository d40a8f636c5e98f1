//! Making and changing a filter of domains or addresses, which needs a heap for its table.

use super::Filter;
use super::blocklist::EachKey;
use super::typed::Typed;
use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::heap::Heap;
use crate::base::names::{Ability, KeyType, Kind};
use crate::base::sizing::Sizing;
use crate::base::storage::{Storage, StorageMut};
use crate::base::types::{HashType, Insert, KindType};
use crate::batch::keys::Keys;
use crate::format::blocklist::{Head, Table};
use crate::hash::Hasher;
use crate::hash::entry::Entry;
use crate::hash::key::Form;

/// Gives `visit` each entry of a key that is to be stored, and whether the key is an exception.
pub(crate) fn each_entry(
    hasher: &Hasher,
    (form, key): (Form, &[u8]),
    mut visit: impl FnMut(Entry<'_>, bool) -> Result<()>,
) -> Result<()> {
    let (is_exception, key) = Entry::split_exception(hasher.key_type, form, key);
    let visit = |entry: Entry<'_>| match entry.bytes.is_empty() {
        true => Err(Error::Spelling(hasher.key_type)),
        false => visit(entry, is_exception).map(|()| true),
    };
    match is_exception {
        true => Entry::all(hasher.key_type, key, visit).map(drop),
        false => Entry::all_of_key(hasher.key_type, form, key, visit).map(drop),
    }
}

/// Checks that every key of a batch can be stored.
pub(crate) fn check_entries<B: Keys + ?Sized>(hasher: &Hasher, keys: &B) -> Result<()> {
    keys.try_each(|_, key| each_entry(hasher, (B::FORM, key), |_, _| Ok(())))
}

/// An empty filter of domains or addresses that has exactly this geometry, for a tool that has read
/// the whole list. [`Filter::create`] would allow for every level that a later entry could have.
/// It records `rate` as the planned rate of a query.
pub fn create_blocklist(geometry: Geometry, hasher: Hasher, rate: f64) -> Result<Filter> {
    Typed::create_blocklist(Geometry { rate, ..geometry }, hasher)
}

impl Geometry {
    /// The geometry that [`Filter::create`] gives a filter of this key type. That is this one, unless
    /// a query of a domain or an address needs more room to keep the rate over all its probes.
    pub fn for_key_type(self, key_type: KeyType) -> Result<Self> {
        let rate = self.rate / f64::from(key_type.most_probes());
        if !key_type.is_blocklist()
            || self.rate == 0.0
            || self.capacity == 0
            || self.worst_rate() <= rate
        {
            return Ok(self);
        }
        let sizing = Sizing::new().kind(self.kind).rate(rate);
        let sizing = match self.kind == Kind::Elastic {
            true => sizing.max_keys(self.capacity),
            false => sizing.keys(self.capacity),
        };
        Ok(Self {
            rate: self.rate,
            ..sizing.plan()?
        })
    }
}

impl<K: KindType, H: HashType> Typed<K, H> {
    pub(super) fn create_blocklist(
        geometry: Geometry,
        hasher: Hasher,
    ) -> Result<Filter<Heap, K, H>> {
        let is_set = matches!(geometry.kind, Kind::Classic | Kind::Blocked)
            || geometry.kind == Kind::Elastic && geometry.cells == 1;
        if geometry.kind == Kind::Static {
            return Err(Error::Immutable);
        } else if !is_set || !hasher.is_blocklist() {
            return Err(Error::BlocklistUnsupported);
        }
        let mut heap = Heap::zeroed(Self::memory(&geometry, &hasher)?)?;
        heap.set_metadata(Table::empty()?.bytes())?;
        Self::start(geometry, hasher, heap)
    }
}

impl<S: StorageMut, K: KindType, H: HashType> Filter<S, K, H> {
    fn table(&self) -> Result<Table> {
        Table::of(self.storage.metadata())
    }

    pub(super) fn set_table(&mut self, table: &Table) -> Result<()> {
        let stored = table.before(self.metadata())?;
        self.storage.replace_metadata(&stored)
    }

    /// Replaces the user's own metadata, and keeps the table.
    pub(super) fn set_own_metadata(&mut self, own: &[u8]) -> Result<()> {
        let stored = self.table()?.before(own)?;
        self.storage.replace_metadata(&stored)
    }

    /// Takes the levels of `other`, before its entries are taken.
    pub(super) fn unite_tables(&mut self, other: &Filter<impl Storage, K, H>) -> Result<()> {
        let mut table = self.table()?;
        table.unite(&Table::of(other.storage.metadata())?)?;
        self.set_table(&table)
    }
}

impl<S: StorageMut, K: Insert, H: HashType> Filter<S, K, H> {
    /// Inserts a key's entries, and says whether it tested absent before. An exception is never new.
    #[inline(never)]
    pub(super) fn insert_entries(&mut self, form: Form, key: &[u8]) -> Result<bool> {
        let is_new = self.covers(form, key) == Ok(false);
        self.store_entries(form, key).map(|()| is_new)
    }

    fn store_entries(&mut self, form: Form, key: &[u8]) -> Result<()> {
        self.kind().require(Ability::Insert)?;
        let hasher = self.hasher;
        each_entry(&hasher, (form, key), |entry, is_exception| {
            let levels = Head::of(self.storage.metadata())?.levels();
            if is_exception || !levels.has(entry.level) {
                let mut table = self.table()?;
                match is_exception {
                    true => table.add_exception(entry)?,
                    false => table.add_level(entry),
                }
                self.set_table(&table)?;
            }
            if !is_exception {
                self.insert_any_kind(entry.digest(&hasher))?;
            }
            Ok(())
        })
    }

    /// Whether a batch's keys are to be read as entries.
    #[inline(always)]
    pub(super) fn takes_entries<B: Keys + ?Sized>(&self, _: &B) -> bool {
        self.reads_entries() && !B::FORM.is_digest()
    }

    /// Inserts a batch, if all its keys can be read. `new` is told which were new, if it is given.
    #[inline(never)]
    pub(super) fn insert_entry_batch<B: Keys + ?Sized>(
        &mut self,
        keys: &B,
        mut new: Option<&mut [bool]>,
    ) -> Result<()> {
        check_entries(&self.hasher, keys)?;
        let mut room = 0;
        keys.try_each(|index, key| {
            let Some(new) = new.as_mut().and_then(|new| new.get_mut(index)) else {
                return self.store_entries(B::FORM, key);
            };
            room = if room == 0 { self.headroom()? } else { room } - 1;
            self.insert_entries(B::FORM, key)
                .map(|is_new| *new = is_new)
        })
    }
}
