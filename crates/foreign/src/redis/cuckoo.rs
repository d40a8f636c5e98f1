//! RedisBloom's cuckoo filter: a list of tables of one-byte fingerprints. Every choice of a slot
//! is RedisBloom's, so that the same commands give the same dump.

mod dump;
#[cfg(test)]
mod tests;

use std::ops::Range;

use murmur2::murmur64a;

use crate::Error;
use crate::bits::Bits;
use crate::error::require;

type Result<T> = std::result::Result<T, Error>;

/// The largest capacity that `CF.RESERVE` takes.
pub const MAX_CAPACITY: u64 = 1 << 30;
/// The dump counts tables in 64 bits, but RedisBloom holds the count in 16.
const MAX_TABLES: usize = u16::MAX as usize;
/// Keeps every size and dump iterator far inside an `i64`.
const MAX_BYTES: u64 = 1 << 48;
// What `CF.INFO` counts for a filter and for each table, beside the slots.
const FILTER_OVERHEAD: u64 = 40;
const TABLE_OVERHEAD: u64 = 16;

const EMPTY: u8 = 0;

/// The arguments of `CF.RESERVE`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Options {
    /// The slots of the first table, which are rounded to a power of two of buckets.
    pub capacity: u64,
    /// The slots in each bucket.
    pub bucket_size: u8,
    /// How many items an insert may move before it adds a table.
    pub max_iterations: u16,
    /// Each table's size over the one before, or 0 for a filter that does not grow.
    pub expansion: u16,
}

/// What stays the same for a filter's whole life.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Shape {
    /// In the first table: a power of two.
    pub buckets: u64,
    /// As in [`Options`].
    pub bucket_size: u8,
    /// As in [`Options`].
    pub max_iterations: u16,
    /// Each table's size over the one before: a power of two, or 0 if there is only ever one.
    pub expansion: u16,
}

impl Shape {
    /// The slots in a table, or `None` if the filter cannot have that table.
    fn slots(&self, table: usize) -> Option<u64> {
        let growth = u64::from(self.expansion).checked_pow(table.try_into().ok()?)?;
        let slots = growth
            .checked_mul(self.buckets)?
            .checked_mul(self.bucket_size.into())?;
        (table < MAX_TABLES && (1..=MAX_BYTES).contains(&slots)).then_some(slots)
    }

    fn bucket(&self, table: &[u8], hash: u64) -> Range<usize> {
        let size = usize::from(self.bucket_size);
        // The number of buckets is a power of two.
        let buckets = 1 << (table.len().trailing_zeros() - size.trailing_zeros());
        let start = (hash as usize & (buckets - 1)) * size;
        start..start + size
    }

    /// An item's slots in a table, in the order in which they are tried.
    fn slots_of(&self, table: &[u8], item: Item) -> impl Iterator<Item = usize> + use<> {
        let first = self.bucket(table, item.hash);
        first.chain(self.bucket(table, item.moved().hash))
    }

    fn find(&self, table: &[u8], item: Item, byte: u8) -> Option<usize> {
        self.slots_of(table, item).find(|&slot| table[slot] == byte)
    }

    /// Puts an item in a free slot of its own, if it has one.
    fn place(&self, table: &mut [u8], item: Item) -> bool {
        let free = self.find(table, item, EMPTY);
        free.map(|slot| table[slot] = item.fingerprint).is_some()
    }

    /// Makes room by pushing other items to their other buckets, or else changes nothing.
    fn force(&self, table: &mut [u8], mut item: Item) -> bool {
        let mut displaced = Vec::new();
        for step in 0..usize::from(self.max_iterations) {
            let slot = self.bucket(table, item.hash).start + step % usize::from(self.bucket_size);
            let fingerprint = std::mem::replace(&mut table[slot], item.fingerprint);
            displaced.push((slot, fingerprint));
            item.fingerprint = fingerprint;
            item = item.moved();
            let mut bucket = self.bucket(table, item.hash);
            if let Some(free) = bucket.find(|&slot| table[slot] == EMPTY) {
                table[free] = fingerprint;
                return true;
            }
        }
        for (slot, fingerprint) in displaced.into_iter().rev() {
            table[slot] = fingerprint;
        }
        false
    }
}

#[derive(Clone, Copy)]
struct Item {
    /// Its low bits are a bucket's number, in a table of any size.
    hash: u64,
    fingerprint: u8,
}

impl Item {
    fn of(text: &[u8]) -> Self {
        let hash = murmur64a(text, 0);
        let fingerprint = (hash % 255) as u8 + 1;
        Self { hash, fingerprint }
    }

    /// The same item, in its other bucket.
    fn moved(self) -> Self {
        let hash = self.hash ^ (u64::from(self.fingerprint) * 0x5bd1_e995);
        Self { hash, ..self }
    }
}

/// The filter behind the `CF.` commands. Any call that fails leaves it unchanged.
#[derive(Debug, PartialEq)]
pub struct Filter {
    shape: Shape,
    items: u64,
    deletes: u64,
    /// Oldest first. While a dump loads, they hold only what has arrived.
    tables: Vec<Vec<u8>>,
    /// The bytes of the dump that have yet to arrive.
    missing: u64,
}

fn empty_table(slots: u64, may_allocate: impl FnOnce(u64) -> bool) -> Result<Vec<u8>> {
    if !may_allocate(slots) {
        return Err(Error::OutOfMemory(slots));
    }
    Ok(Bits::zeroed(slots)?.0)
}

impl Filter {
    /// Makes an empty filter: `CF.RESERVE`. `may_allocate` is first asked about its size in bytes,
    /// and a refusal gives [`Error::OutOfMemory`].
    pub fn new(options: Options, may_allocate: impl FnOnce(u64) -> bool) -> Result<Self> {
        require!(
            options.capacity <= MAX_CAPACITY
                && options.bucket_size > 0
                && options.max_iterations > 0
                && options.expansion <= 1 << 15,
            Parameter,
            "RedisBloom has no cuckoo filter with {options:?}"
        );
        let shape = Shape {
            buckets: (options.capacity / u64::from(options.bucket_size)).next_power_of_two(),
            bucket_size: options.bucket_size,
            max_iterations: options.max_iterations,
            expansion: match options.expansion {
                0 => 0,
                expansion => expansion.next_power_of_two(),
            },
        };
        let slots = shape.buckets * u64::from(shape.bucket_size);
        Ok(Self {
            shape,
            items: 0,
            deletes: 0,
            tables: vec![empty_table(slots, may_allocate)?],
            missing: 0,
        })
    }

    /// What stays the same as the filter grows.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The copies that it holds.
    pub fn items(&self) -> u64 {
        self.items
    }

    /// The removals since the last compaction.
    pub fn deletes(&self) -> u64 {
        self.deletes
    }

    /// The number of tables.
    pub fn tables(&self) -> usize {
        self.tables.len()
    }

    /// The slots in all tables.
    pub fn slots(&self) -> u64 {
        self.missing + self.tables.iter().map(Vec::len).sum::<usize>() as u64
    }

    /// The filter's memory in bytes, as RedisBloom counts it.
    pub fn size(&self) -> u64 {
        FILTER_OVERHEAD + TABLE_OVERHEAD * self.tables() as u64 + self.slots()
    }

    /// Fails while a dump is still being loaded, as each call that needs all tables does.
    pub fn require_whole(&self) -> Result<()> {
        require!(
            self.missing == 0,
            Parameter,
            "the filter still lacks chunks of its dump: finish CF.LOADCHUNK"
        );
        Ok(())
    }

    /// Whether the item may be present: `CF.EXISTS`. While a dump is incomplete, any item may be.
    pub fn contains(&self, text: &[u8]) -> bool {
        let item = Item::of(text);
        let holds = |table: &Vec<u8>| self.shape.find(table, item, item.fingerprint).is_some();
        self.missing > 0 || self.tables.iter().any(holds)
    }

    /// `CF.COUNT`. As in RedisBloom, an item whose two buckets are the same one counts double.
    pub fn count(&self, text: &[u8]) -> Result<u64> {
        self.require_whole()?;
        let item = Item::of(text);
        let copies = |table: &Vec<u8>| {
            let slots = self.shape.slots_of(table, item);
            slots.filter(|&at| table[at] == item.fingerprint).count() as u64
        };
        Ok(self.tables.iter().map(copies).sum())
    }

    /// Stores a copy of an item, in no more than `max_tables`. Says whether there was room.
    /// `may_allocate` is asked before a table is added.
    pub fn insert(
        &mut self,
        text: &[u8],
        max_tables: usize,
        may_allocate: impl FnOnce(u64) -> bool,
    ) -> Result<bool> {
        self.require_whole()?;
        let (item, shape, count) = (Item::of(text), self.shape, self.tables());
        let placed = (self.tables.iter_mut().rev()).any(|table| shape.place(table, item))
            || shape.force(&mut self.tables[count - 1], item);
        if !placed {
            let Some(slots) = shape.slots(count).filter(|_| count < max_tables) else {
                return Ok(false);
            };
            let mut table = empty_table(slots, may_allocate)?;
            shape.place(&mut table, item);
            self.tables.push(table);
        }
        self.items = self.items.saturating_add(1);
        Ok(true)
    }

    /// Takes a copy from the newest table that has one. If that was another item's, this item's own
    /// copy stays in a table that is no larger, where the two also look alike: neither is lost.
    pub fn remove(&mut self, text: &[u8]) -> Result<bool> {
        self.require_whole()?;
        let item = Item::of(text);
        let removed = self.tables.iter_mut().rev().any(|table| {
            let found = self.shape.find(table, item, item.fingerprint);
            found.map(|slot| table[slot] = EMPTY).is_some()
        });
        if removed {
            self.items = self.items.saturating_sub(1);
            self.deletes = self.deletes.saturating_add(1);
            if self.tables() > 1 && self.deletes > self.items / 10 {
                while self.tables() > 1 && self.drain(self.tables() - 1) {}
                self.deletes = 0;
            }
        }
        Ok(removed)
    }

    /// Moves items into older tables: `CF.COMPACT`.
    pub fn compact(&mut self) -> Result<()> {
        self.require_whole()?;
        for table in (1..self.tables()).rev() {
            self.drain(table);
        }
        self.deletes = 0;
        Ok(())
    }

    /// Moves a table's items to free slots of older ones, and says whether all found one. The
    /// newest table is then dropped.
    fn drain(&mut self, table: usize) -> bool {
        let shape = self.shape;
        let (older, newer) = self.tables.split_at_mut(table);
        let mut emptied = true;
        for (bucket, hash) in newer[0].chunks_mut(shape.bucket_size.into()).zip(0..) {
            for slot in bucket.iter_mut().filter(|slot| **slot != EMPTY) {
                let fingerprint = *slot;
                let item = Item { hash, fingerprint };
                match older.iter_mut().any(|table| shape.place(table, item)) {
                    true => *slot = EMPTY,
                    false => emptied = false,
                }
            }
        }
        if emptied && newer.len() == 1 {
            self.tables.pop();
        }
        emptied
    }
}
