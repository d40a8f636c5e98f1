//! The manifest: the edits that, in order, give a database's live tables.

use std::collections::BTreeMap;
use std::io::Read;

use super::log::{self, Record};
use crate::Error;
use crate::table::order::{Order, SUFFIX_BYTES};
use crate::table::wire::{string, varint};

/// A field whose tag has this bit starts with its length, so that older readers can skip it.
const SKIPPABLE: u64 = 1 << 13;

/// A live table.
#[derive(Debug)]
pub struct Live {
    pub level: u64,
    /// The first and last keys, as the engine stores them.
    ends: [Box<[u8]>; 2],
}

#[derive(Debug, Default)]
pub struct Family {
    /// The comparator's name.
    comparator: Option<Vec<u8>>,
    /// Timestamps are kept in memory alone.
    drops_timestamps: bool,
    /// The oldest log that may have writes which are in none of its tables.
    pub first_log: u64,
    /// By number.
    pub tables: BTreeMap<u64, Live>,
}

/// The users' keys between which all of a table's keys lie.
#[derive(Debug)]
pub struct Span {
    order: Order,
    ends: [Box<[u8]>; 2],
}

impl Span {
    pub fn contains(&self, key: &[u8]) -> bool {
        let [first, last] = &self.ends;
        self.order.compare(first, key).is_le() && self.order.compare(key, last).is_le()
    }
}

impl Family {
    pub fn order(&self) -> Option<Order> {
        self.comparator
            .as_deref()
            .map_or(Some(Order::default()), Order::named)
    }

    /// Gives nothing if the keys' order is unknown.
    pub fn span(&self, table: &Live) -> Option<Span> {
        let order = self.order()?;
        let suffix = SUFFIX_BYTES + usize::from(!self.drops_timestamps) * order.timestamp_bytes;
        let user_key = |key: &[u8]| Some(key[..key.len().checked_sub(suffix)?].into());
        let ends = [user_key(&table.ends[0])?, user_key(&table.ends[1])?];
        Some(Span { order, ends })
    }
}

/// Each column family, by its number. LevelDB has only 0.
pub fn read(file: impl Read) -> Result<BTreeMap<u64, Family>, Error> {
    let mut families = BTreeMap::new();
    log::read(file, |record| match record {
        Record::Data(bytes) => {
            Edit::read(bytes)?.apply(&mut families);
            Ok(())
        }
        Record::TimestampSizes(_) => Ok(()),
    })?;
    if families.is_empty() {
        return Err(Error::Malformed("the manifest has no whole record".into()));
    }
    Ok(families)
}

#[derive(Default)]
struct Edit<'a> {
    family: u64,
    drops_family: bool,
    first_log: u64,
    comparator: Option<&'a [u8]>,
    drops_timestamps: Option<bool>,
    removed: Vec<u64>,
    added: Vec<(u64, Live)>,
}

/// Steps over fields: `n` for each number, and `s` for each string.
fn skip(bytes: &mut &[u8], fields: &str) -> Result<(), Error> {
    fields.bytes().try_for_each(|field| match field {
        b'n' => varint(bytes).map(drop),
        _ => string(bytes).map(drop),
    })
}

/// Steps over tagged fields, up to the tag `end`.
fn skip_extras(bytes: &mut &[u8], field: &str, end: u64) -> Result<(), Error> {
    while varint(bytes)? != end {
        skip(bytes, field)?;
    }
    Ok(())
}

impl<'a> Edit<'a> {
    fn read(mut record: &'a [u8]) -> Result<Self, Error> {
        let (mut edit, bytes) = (Self::default(), &mut record);
        while !bytes.is_empty() {
            match varint(bytes)? {
                1 => edit.comparator = Some(string(bytes)?),
                2 => edit.first_log = varint(bytes)?,
                // Counters of logs, files, writes and families; an atomic group; a log's removal.
                3 | 4 | 9 | 10 | 203 | 300 | 8197 => skip(bytes, "n")?,
                // Where the next compaction starts.
                5 => skip(bytes, "ns")?,
                6 => {
                    skip(bytes, "n")?;
                    edit.removed.push(varint(bytes)?);
                }
                tag @ (7 | 100 | 102 | 103) => {
                    let (level, number) = (varint(bytes)?, varint(bytes)?);
                    skip(bytes, if tag == 102 { "nn" } else { "n" })?;
                    let ends = [string(bytes)?.into(), string(bytes)?.into()];
                    skip(bytes, if tag == 7 { "" } else { "nn" })?;
                    if tag == 103 {
                        skip_extras(bytes, "s", 1)?;
                    }
                    edit.added.push((number, Live { level, ends }));
                }
                200 => edit.family = varint(bytes)?,
                // A new family's name.
                201 => skip(bytes, "s")?,
                202 => edit.drops_family = true,
                // A new file of large values, and garbage in one.
                tag @ (400 | 401 | 8194 | 8195) => {
                    skip(bytes, if tag % 2 == 0 { "nnnss" } else { "nnn" })?;
                    skip_extras(bytes, "s", 0)?;
                }
                // A new log.
                8196 => {
                    skip(bytes, "n")?;
                    skip_extras(bytes, "n", 1)?;
                }
                8201 => edit.drops_timestamps = Some(string(bytes)? != [1]),
                tag if tag & SKIPPABLE != 0 => skip(bytes, "s")?,
                tag => return Err(Error::Unsupported(format!("a manifest with the tag {tag}"))),
            }
        }
        Ok(edit)
    }

    fn apply(self, families: &mut BTreeMap<u64, Family>) {
        if self.drops_family {
            families.remove(&self.family);
            return;
        }
        let family = families.entry(self.family).or_default();
        if let Some(name) = self.comparator {
            family.comparator = Some(name.into());
        }
        family.drops_timestamps = self.drops_timestamps.unwrap_or(family.drops_timestamps);
        family.first_log = family.first_log.max(self.first_log);
        // A table that only changes level is removed and added by one edit.
        for number in &self.removed {
            family.tables.remove(number);
        }
        family.tables.extend(self.added);
    }
}
