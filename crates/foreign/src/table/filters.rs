//! Finds a table's filters, and which of them answer for a key.

use bytes::Buf;

use super::block::{IndexCoding, Names, Separator};
use super::file::{File, Handle, damaged};
use super::order::{Order, SUFFIX_BYTES};
use super::part::{Kind, Part};
use crate::Error;
use crate::error::require;
use crate::leveldb::Tail;

/// RocksDB's built-in policy. The first releases of 7.0 wrote the later names by mistake.
const ROCKSDB_POLICIES: [&str; 7] = [
    "rocksdb.BuiltinBloomFilter",
    "bloomfilter",
    "ribbonfilter",
    "rocksdb.internal.LegacyBloomFilter",
    "rocksdb.internal.FastLocalBloomFilter",
    "rocksdb.internal.Standard128RibbonFilter",
    "rocksdb.internal.DeprecatedBlockBasedBloomFilter",
];
const LEVELDB_POLICY: &str = "leveldb.BuiltinBloomFilter2";
/// The name in goleveldb, and in LevelDB before 1.18, whose hash followed the CPU's `char`.
const OLD_LEVELDB_POLICY: &str = "leveldb.BuiltinBloomFilter";
// Values of the property that gives the index's type.
const TWO_LEVELS: u32 = 2;
const WITH_FIRST_KEYS: u32 = 3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    Full,
    Partitioned,
    /// A filter for each stretch of data blocks, as LevelDB has.
    BlockBased,
}

/// What a filter holds of each key.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Held {
    Whole,
    /// This many bytes, and nothing of a shorter key.
    Fixed(usize),
    /// Up to this many bytes.
    Capped(usize),
}

impl Held {
    fn of(properties: &Names) -> Result<Self, Error> {
        if properties.get("rocksdb.block.based.table.whole.key.filtering") != Some(b"0") {
            return Ok(Self::Whole);
        }
        let name = properties.get("rocksdb.prefix.extractor.name");
        let name = String::from_utf8_lossy(name.unwrap_or(b"nullptr"));
        let length = |prefix| name.strip_prefix(prefix)?.parse().ok();
        let held = match &*name {
            "nullptr" => {
                return Err(Error::Unsupported(
                    "a filter of neither whole keys nor prefixes".into(),
                ));
            }
            "rocksdb.Noop" => Some(Self::Whole),
            _ => length("rocksdb.FixedPrefix.")
                .map(Self::Fixed)
                .or_else(|| length("rocksdb.CappedPrefix.").map(Self::Capped)),
        };
        held.ok_or_else(|| {
            Error::Unsupported(format!(
                "a filter of prefixes alone, by the custom extractor {name:?},"
            ))
        })
    }

    fn cut(self, key: &[u8]) -> Option<&[u8]> {
        match self {
            Self::Whole => Some(key),
            Self::Fixed(length) => key.get(..length),
            Self::Capped(length) => key.get(..length).or(Some(key)),
        }
    }
}

#[derive(Debug)]
pub struct Filters {
    pub shape: Shape,
    pub held: Held,
    /// What the filters take in the file, with their own index.
    pub bytes: u64,
    pub parts: Vec<Part>,
    /// Each stretch of keys, by its separator, and the number of its part. Without a known order,
    /// every part is asked.
    routes: Option<(Order, Vec<(Separator, usize)>)>,
}

impl Filters {
    pub fn find(file: &File, metaindex: &Names, properties: &Names) -> Result<Self, Error> {
        let shapes = [
            (Shape::Full, "fullfilter."),
            (Shape::Partitioned, "partitionedfilter."),
            (Shape::BlockBased, "filter."),
        ];
        let (shape, (policy, mut handle)) = shapes
            .into_iter()
            .find_map(|(shape, prefix)| Some((shape, metaindex.starting(prefix)?)))
            .ok_or_else(|| {
                Error::Unsupported("a table that was written without a filter".into())
            })?;
        let (handle, policy) = (Handle::read(&mut handle)?, String::from_utf8_lossy(policy));
        let tails: &[_] = match &*policy {
            LEVELDB_POLICY if shape == Shape::BlockBased => &[Tail::Unsigned],
            OLD_LEVELDB_POLICY if shape == Shape::BlockBased => &[Tail::Unsigned, Tail::Signed],
            name if ROCKSDB_POLICIES.contains(&name) => &[Tail::Signed],
            name => {
                return Err(Error::Unsupported(format!(
                    "the custom filter policy {name:?}"
                )));
            }
        };
        let mut filters = Self {
            shape,
            held: Held::of(properties)?,
            bytes: handle.size,
            parts: Vec::new(),
            routes: None,
        };

        let flag = |name| Ok::<_, Error>(properties.number(name)?.map(|value| value != 0));
        let coding = IndexCoding {
            deltas: flag("rocksdb.index.value.is.delta.encoded")? == Some(true),
            first_keys: false,
        };
        let mut routes = Vec::new();
        match shape {
            Shape::Full => {
                filters.parts.push(Part::full(file, handle)?);
                return Ok(filters);
            }
            Shape::Partitioned => {
                for (separator, handle) in coding.read(file, handle)? {
                    routes.push((separator, filters.parts.len()));
                    filters.parts.push(Part::full(file, handle)?);
                    filters.bytes += handle.size;
                }
            }
            Shape::BlockBased => {
                let (parts, shift) = stretches(file, handle, tails)?;
                for (separator, block) in data_index(file, metaindex, properties, coding)? {
                    let part = block
                        .offset
                        .checked_shr(shift)
                        .filter(|&part| part < parts.len() as u64);
                    let part = part.ok_or_else(|| damaged("has a data block without a filter"))?;
                    routes.push((separator, part as usize));
                }
                filters.parts = parts;
            }
        }
        let convention = match properties.get("rocksdb.comparator") {
            None => routes.last().and_then(|(last, _)| leveldb_convention(last)),
            Some(name) => {
                let timestamps = flag("rocksdb.user.defined.timestamps.persisted")? != Some(false);
                let suffixes = flag("rocksdb.index.key.is.user.key")? != Some(true);
                Order::named(name).map(|order| {
                    let timestamp_bytes = usize::from(timestamps) * order.timestamp_bytes;
                    (
                        order,
                        timestamp_bytes + usize::from(suffixes) * SUFFIX_BYTES,
                    )
                })
            }
        };
        filters.routes = convention.and_then(|(order, suffix_bytes)| {
            for (separator, _) in &mut routes {
                *separator = separator.without_suffix(suffix_bytes)?;
            }
            let is_sorted = routes.is_sorted_by(|a, b| order.compare(&a.0.key, &b.0.key).is_le());
            is_sorted.then_some((order, routes))
        });
        Ok(filters)
    }

    /// Stops trusting the separators, whose order is not the one assumed.
    pub fn forget_order(&mut self) {
        self.routes = None;
    }

    pub fn asks_every_part(&self) -> bool {
        self.routes.is_none()
    }

    pub fn contains(&self, file: &[u8], key: &[u8]) -> bool {
        let Some(held) = self.held.cut(key) else {
            return true;
        };
        let Some((order, routes)) = &self.routes else {
            return self.parts.iter().any(|part| part.contains(file, held));
        };
        // A key's newest version lies in the first stretch whose separator is not before it.
        let place = routes.partition_point(|(separator, _)| {
            let side = order.compare(&separator.key, key);
            side.is_lt() || (side.is_eq() && separator.is_exclusive)
        });
        let past_the_end = routes.last().filter(|_| self.shape == Shape::Partitioned);
        let route = routes.get(place).or(past_the_end);
        route.is_some_and(|&(_, part)| self.parts[part].contains(file, held))
    }
}

/// The order and suffix of the keys in a LevelDB table, which records neither. The default
/// comparator cuts the last separator after its first byte below 0xff. A database then adds the
/// suffix, and a bare `TableBuilder` does not.
fn leveldb_convention(last: &Separator) -> Option<(Order, usize)> {
    let is_cut = |key: &[u8]| key.iter().skip_while(|&&byte| byte == 0xff).count() <= 1;
    let fits = |&bytes: &usize| {
        last.without_suffix(bytes)
            .is_some_and(|user| is_cut(&user.key))
    };
    Some((Order::default(), [0, SUFFIX_BYTES].into_iter().find(fits)?))
}

/// The filters of a block-based filter, and the shift that takes a data block's offset to its own.
fn stretches(
    file: &File,
    handle: Handle,
    tails: &'static [Tail],
) -> Result<(Vec<Part>, u32), Error> {
    let place = file.filter(handle)?;
    let broken = || damaged("has a damaged filter block");
    let (&shift, block) = file.blocks[place.clone()].split_last().ok_or_else(broken)?;
    let end = u32::from_le_bytes(*block.last_chunk().ok_or_else(broken)?) as usize;
    // Each filter's start is listed, and the list's own start comes last.
    let (starts, []) = block.get(end..).ok_or_else(broken)?.as_chunks::<4>() else {
        return Err(broken());
    };
    let part = |pair: &[[u8; 4]]| {
        let [from, to] = [pair[0], pair[1]].map(|start| u32::from_le_bytes(start) as usize);
        let part = (from <= to && to <= end).then(|| Part {
            place: place.start + from..place.start + to,
            kind: if from == to {
                Kind::Empty
            } else {
                Kind::LevelDb(tails)
            },
        });
        part.ok_or_else(broken)
    };
    Ok((
        starts.windows(2).map(part).collect::<Result<_, _>>()?,
        shift.into(),
    ))
}

/// Each data block's separator and place.
fn data_index(
    file: &File,
    metaindex: &Names,
    properties: &Names,
    coding: IndexCoding,
) -> Result<Vec<(Separator, Handle)>, Error> {
    let index = file.index.or(metaindex.handle("rocksdb.index")?);
    let index = index.ok_or_else(|| damaged("has no index"))?;
    let kind = properties.get("rocksdb.block.based.table.index.type");
    let kind = kind.map_or(Ok(0), |mut kind| kind.try_get_u32_le())?;
    require!(
        kind <= WITH_FIRST_KEYS,
        Unsupported,
        "RocksDB's index type {kind}"
    );
    let coding = IndexCoding {
        first_keys: kind == WITH_FIRST_KEYS,
        ..coding
    };
    let top = coding.read(file, index)?;
    if kind != TWO_LEVELS {
        return Ok(top);
    }
    let mut entries = Vec::new();
    for (_, partition) in top {
        entries.extend(coding.read(file, partition)?);
    }
    Ok(entries)
}
