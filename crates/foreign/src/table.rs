//! A whole table of RocksDB or LevelDB, queried in place.

mod block;
mod compression;
mod file;
mod filters;
pub(crate) mod order;
mod part;
pub(crate) mod ranges;
pub(crate) mod wire;

use std::ops::Range;

use self::block::Names;
pub(crate) use self::file::is_table;
use self::file::{File, damaged};
use self::filters::{Filters, Held, Shape};
use self::order::{Order, SUFFIX_BYTES};
use self::part::{Kind, Part};
use self::ranges::Ranges;
use crate::bits::{sampled_rate, stranger};
use crate::error::require;
use crate::rocksdb::Layout;
use crate::{Error, Format, Info};

/// The filters of an SST file of RocksDB, or of an `.ldb` file of LevelDB. `B` holds the file's
/// bytes, and may be a memory map: no data block is read.
///
/// ```
/// use bloomwire_foreign::Table;
///
/// let table = Table::open(std::fs::read("tests/fixtures/rocksdb/version-7.sst")?)?;
/// assert!(table.contains("key-7"));
/// assert_eq!(table.info().keys, Some(1000));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Table<B> {
    bytes: B,
    contents: Contents,
}

/// What a table's filters cost and save.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TableInfo {
    /// The engine that wrote it: [`Format::RocksDb`] or [`Format::LevelDb`].
    pub format: Format,
    /// The filter's kind in words, such as `partitioned ribbon`, `block-based bloom` or `none`.
    pub filter: String,
    /// The number of partitions, or of stretches of data, that have a filter of their own.
    pub parts: u64,
    /// The filters' size, with their own index. RocksDB calls this `filter_size`.
    pub bytes: u64,
    /// The length of the prefixes, if the filters hold only those.
    pub prefix: Option<usize>,
    /// RocksDB's name for the table's column family.
    pub column_family: Option<String>,
    /// The distinct keys and prefixes in the filters, or else the table's entries. LevelDB records
    /// neither.
    pub keys: Option<u64>,
    /// What the bits of all parts tell together, unless the table is
    /// [`unfiltered`](Table::unfiltered). The rate is for absent keys that fall evenly on the parts.
    pub bits: Option<Info>,
}

#[derive(Debug)]
struct Contents {
    format: Format,
    column_family: Option<String>,
    keys: Option<u64>,
    deleted: Ranges,
    /// The error is always [`Error::Unsupported`].
    filters: Result<Filters, Error>,
}

impl Contents {
    fn read(bytes: &[u8]) -> Result<Self, Error> {
        let mut contents = Self {
            format: Format::RocksDb,
            column_family: None,
            keys: None,
            deleted: Ranges::default(),
            filters: Err(Error::Unsupported("an unread table".into())),
        };
        contents.filters = match contents.explore(bytes) {
            Err(error) if !matches!(error, Error::Unsupported(_)) => return Err(error),
            found => found,
        };
        Ok(contents)
    }

    /// Notes what the properties say, which holds even if the filters cannot be used.
    fn explore(&mut self, bytes: &[u8]) -> Result<Filters, Error> {
        let mut file = File::open(bytes)?;
        let metaindex = Names::read(&file, file.metaindex)?;
        let properties = match metaindex.handle("rocksdb.properties")? {
            Some(handle) => {
                file.is_rocksdb = true;
                Names::read(&file, handle)?
            }
            None if file.is_rocksdb => return Err(damaged("has no properties")),
            None => {
                self.format = Format::LevelDb;
                Names::default()
            }
        };
        let family = properties
            .get("rocksdb.column.family.name")
            .filter(|name| !name.is_empty());
        self.column_family = family.map(|name| String::from_utf8_lossy(name).into());
        let filtered = properties
            .number("rocksdb.num.filter_entries")?
            .filter(|&keys| keys > 0);
        self.keys = filtered.or(properties.number("rocksdb.num.entries")?);
        if let Some(handle) = metaindex.handle("rocksdb.range_del")? {
            self.deleted = deleted_ranges(&Names::read(&file, handle)?, &properties)?;
        }
        Filters::find(&file, &metaindex, &properties)
    }
}

/// Each entry of `block` has a range's first key, with the engine's suffix, and its end.
fn deleted_ranges(block: &Names, properties: &Names) -> Result<Ranges, Error> {
    let order = properties.get("rocksdb.comparator").and_then(Order::named);
    let has_timestamps = properties.number("rocksdb.user.defined.timestamps.persisted")? != Some(0);
    let timestamp = usize::from(has_timestamps) * order.unwrap_or_default().timestamp_bytes;
    let without = |key: &[u8], bytes| Some(key[..key.len().checked_sub(bytes)?].into());
    let ranges = block.entries().map(|(first, end)| {
        Some([
            without(first, timestamp + SUFFIX_BYTES)?,
            without(end, timestamp)?,
        ])
    });
    let ranges = ranges.collect::<Option<_>>();
    Ok(Ranges::new(
        order,
        ranges.ok_or_else(|| damaged("has a damaged range"))?,
    ))
}

impl Table<()> {
    /// Whether a file that ends in these bytes (eight are enough) is a table.
    pub fn is_table(end: &[u8]) -> bool {
        is_table(end)
    }
}

impl<B: AsRef<[u8]>> Table<B> {
    /// Finds the filters, and verifies their checksums. A sound table whose filters cannot be used
    /// opens too, and may hold any key: see [`unfiltered`](Self::unfiltered).
    pub fn open(bytes: B) -> Result<Self, Error> {
        let contents = Contents::read(bytes.as_ref())?;
        Ok(Self { bytes, contents })
    }

    /// Why every key is answered with "maybe", if it is: the table has no filter, say.
    pub fn unfiltered(&self) -> Option<&Error> {
        self.contents.filters.as_ref().err()
    }

    /// Whether the table may hold the key, or a deletion of it or of a range around it.
    pub fn contains(&self, key: impl AsRef<[u8]>) -> bool {
        let filters = self.contents.filters.as_ref().ok();
        filters.is_none_or(|filters| filters.contains(self.bytes.as_ref(), key.as_ref()))
            || self.contents.deleted.contains(key.as_ref())
    }

    /// Says that the database's comparator is not the default, which a LevelDB table only hints at.
    pub(crate) fn note_other_comparator(&mut self) {
        if let (Format::LevelDb, Ok(filters)) = (self.contents.format, &mut self.contents.filters) {
            filters.forget_order();
        }
    }

    /// Describes the filters, reading all of their bits.
    pub fn info(&self) -> TableInfo {
        let (file, contents) = (self.bytes.as_ref(), &self.contents);
        let mut info = TableInfo {
            format: contents.format,
            filter: "none".into(),
            parts: 0,
            bytes: 0,
            prefix: None,
            column_family: contents.column_family.clone(),
            keys: contents.keys,
            bits: None,
        };
        let Ok(filters) = &contents.filters else {
            return info;
        };
        let parts: Vec<&Part> = filters
            .parts
            .iter()
            .filter(|part| part.kind != Kind::Empty)
            .collect();
        let largest = parts.iter().max_by_key(|part| part.place.len());
        info.filter = name(filters.shape, largest.map(|part| part.kind));
        (info.parts, info.bytes) = (parts.len() as u64, filters.bytes);
        let mut bits = summary(contents.format, file, &parts);
        if filters.asks_every_part() && parts.len() > 1 {
            bits.estimated_rate = 1.0 - (1.0 - bits.estimated_rate).powf(parts.len() as f64);
        }
        info.bits = Some(bits);
        if let Held::Fixed(length) | Held::Capped(length) = filters.held {
            info.prefix = Some(length);
        }
        info
    }
}

impl<B> std::fmt::Debug for Table<B> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Contents { format, keys, .. } = &self.contents;
        f.debug_struct("Table")
            .field("format", format)
            .field("keys", keys)
            .finish_non_exhaustive()
    }
}

/// The parts' sums, their mean rate, and the hash of the largest.
fn summary(format: Format, file: &[u8], parts: &[&Part]) -> Info {
    let mut sum = Info {
        format,
        hash: "none",
        bytes: 0,
        hashes: 0,
        seed: None,
        capacity: None,
        target_rate: None,
        estimated_keys: 0.0,
        estimated_rate: 0.0,
    };
    let mut largest = 0;
    for part in parts {
        let Some(one) = part.describe(file) else {
            sum.estimated_rate += 1.0;
            continue;
        };
        if one.bytes > largest {
            (largest, sum.hash, sum.hashes) = (one.bytes, one.hash, one.hashes);
        }
        sum.bytes += one.bytes;
        sum.estimated_keys += one.estimated_keys;
        sum.estimated_rate += one.estimated_rate;
    }
    sum.estimated_rate /= parts.len().max(1) as f64;
    // No formula follows the probes that come from LevelDB, so try them.
    let is_erratic = |part: &&Part| {
        matches!(
            part.kind,
            Kind::LevelDb(_) | Kind::RocksDb(Layout::Legacy { .. })
        )
    };
    if parts.iter().any(is_erratic) {
        let passes =
            |trial: u32| parts[trial as usize % parts.len()].passes(file, stranger(trial.into()));
        sum.estimated_rate = sampled_rate(1 << 17, passes).unwrap_or(sum.estimated_rate);
    }
    sum
}

/// A Ribbon policy makes a Bloom filter of a small partition, so the largest part gives the name.
fn name(shape: Shape, largest: Option<Kind>) -> String {
    let kind = match largest {
        Some(Kind::RocksDb(layout)) => layout.name(),
        Some(Kind::LevelDb(_)) => "bloom",
        Some(Kind::Empty | Kind::Everything) | None => "empty",
    };
    match shape {
        Shape::Full => kind.into(),
        Shape::Partitioned => format!("partitioned {kind}"),
        Shape::BlockBased => format!("block-based {kind}"),
    }
}

/// The place of a table's one filter of whole keys, or nothing if `file` is not a table.
pub(crate) fn only_filter(file: &[u8]) -> Result<Option<Range<usize>>, Error> {
    if !is_table(file) {
        return Ok(None);
    }
    let filters = Contents::read(file)?.filters?;
    let what = match (filters.shape, filters.held) {
        (Shape::Full, Held::Whole) => "",
        (Shape::Full, _) => "a filter of prefixes alone",
        (Shape::Partitioned, _) => "a partitioned filter",
        (Shape::BlockBased, _) => "a block-based filter",
    };
    require!(what.is_empty(), Unsupported, "outside `Table`, {what}");
    Ok(Some(filters.parts[0].place.clone()))
}
