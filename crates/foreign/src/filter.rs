//! The one interface over every format.

use std::io::{self, Write};

use crate::bits::Input;
use crate::error::{check_rate, require};
use crate::guava::Guava;
use crate::leveldb::LevelDb;
use crate::parquet::SplitBlock;
use crate::rocksdb::RocksDb;
use crate::scheme::{Info, Scheme, Size};
use crate::spark::Spark;
use crate::{Error, Format, mistaken, redis, table};

/// A filter in another system's format.
#[derive(Debug)]
pub struct Filter(pub(crate) Box<dyn Scheme>);

impl Filter {
    /// Makes an empty filter for `keys` keys, where 0 counts as 1.
    pub fn new(format: Format, keys: u64, size: Size) -> Result<Self, Error> {
        Self::with_seed(format, keys, size, 0)
    }

    /// As [`new`](Self::new), with a hash seed. Only [`Format::Spark`] takes one other than 0.
    pub fn with_seed(format: Format, keys: u64, size: Size, seed: i32) -> Result<Self, Error> {
        require!(
            seed == 0 || format == Format::Spark,
            Parameter,
            "the {format} format has no seed"
        );
        match size {
            Size::Rate(rate) => check_rate(rate)?,
            Size::BitsPerKey(bits) | Size::ExactBitsPerKey(bits) => {
                require!(
                    bits > 0.0 && bits.is_finite(),
                    Parameter,
                    "bits per key must be a number above 0, not {bits}"
                );
            }
        }
        let keys = keys.max(1);
        Ok(Self(match format {
            Format::Parquet => Box::new(SplitBlock::new(keys, size)?),
            Format::Guava | Format::Guava32 => Box::new(Guava::new(format, keys, size)?),
            Format::Spark | Format::SparkV1 => Box::new(Spark::new(format, keys, size, seed)?),
            Format::Redis | Format::RedisNonScaling => {
                Box::new(redis::Filter::sized(format, keys, size)?)
            }
            Format::RocksDb | Format::RocksDbLegacy => Box::new(RocksDb::new(format, keys, size)?),
            Format::LevelDb => Box::new(LevelDb::new(keys, size)?),
        }))
    }

    /// Checks and copies a filter, allocating no more than `bytes` holds.
    pub fn from_bytes(format: Format, bytes: &[u8]) -> Result<Self, Error> {
        Self::checked(format, Input::Borrowed(bytes))
    }

    /// As [`from_bytes`](Self::from_bytes), but the filter takes over the memory of `bytes`.
    pub fn from_vec(format: Format, bytes: Vec<u8>) -> Result<Self, Error> {
        Self::checked(format, Input::Owned(bytes))
    }

    fn checked(format: Format, mut file: Input) -> Result<Self, Error> {
        let check = |file: &[u8]| {
            mistaken::check(format, file, |other| {
                Self::read(other, &mut file.into()).is_ok()
            })
        };
        if format == Format::LevelDb {
            check(&file)?;
        }
        Self::read(format, &mut file).or_else(|error| {
            check(&file)?;
            Err(error)
        })
    }

    fn read(format: Format, file: &mut Input) -> Result<Self, Error> {
        Ok(Self(match format {
            Format::Parquet => Box::new(SplitBlock::read(file)?),
            Format::Guava | Format::Guava32 => Box::new(Guava::read(file)?),
            Format::Spark | Format::SparkV1 => Box::new(Spark::read(file)?),
            Format::Redis | Format::RedisNonScaling => Box::new(redis::Filter::read(file)?),
            Format::RocksDb | Format::RocksDbLegacy => {
                let block = table::only_filter(file)?.unwrap_or(0..file.len());
                Box::new(RocksDb::read(file, block)?)
            }
            Format::LevelDb => {
                require!(
                    !table::is_table(file),
                    Unsupported,
                    "a whole LevelDB table, which has a filter for each data block,"
                );
                Box::new(LevelDb::read(file)?)
            }
        }))
    }

    /// Inserts a key, and says whether it was new: whether it tested absent just before. This fails
    /// only for a RedisBloom filter that is full or cannot grow, and for RocksDB's Ribbon filter.
    pub fn insert(&mut self, key: impl AsRef<[u8]>) -> Result<bool, Error> {
        self.0.insert(key.as_ref())
    }

    /// Whether the key may be present.
    pub fn contains(&self, key: impl AsRef<[u8]>) -> bool {
        self.0.contains(key.as_ref())
    }

    /// Adds every key of `other`, with the bytes that the system's own merge gives. Parquet, Guava
    /// and Spark filters merge if they agree in version, size, hashes and seed.
    pub fn union(&mut self, other: &Self) -> Result<(), Error> {
        self.combine(other, |ours, theirs| ours | theirs)
    }

    /// As [`union`](Self::union), but keeps only the keys that may be in both.
    pub fn intersect(&mut self, other: &Self) -> Result<(), Error> {
        self.combine(other, |ours, theirs| ours & theirs)
    }

    fn combine(&mut self, other: &Self, join: impl Fn(u8, u8) -> u8) -> Result<(), Error> {
        let (Some((a, ours)), Some((b, theirs))) = (self.0.mergeable(), other.0.mergeable()) else {
            return Err(Error::Parameter(
                "only Parquet, Guava and Spark filters merge".into(),
            ));
        };
        fn same<T: PartialEq + std::fmt::Display>(field: &str, a: T, b: T) -> Result<(), Error> {
            require!(a == b, Parameter, "they differ in {field}: {a} and {b}");
            Ok(())
        }
        same("format", a.format, b.format)?;
        same("bytes", ours.0.len(), theirs.0.len())?;
        same("hashes", a.hashes, b.hashes)?;
        same("seed", a.seed, b.seed)?;
        let pairs = self.0.bits_mut().iter_mut().zip(&theirs.0);
        pairs.for_each(|(ours, &theirs)| *ours = join(*ours, theirs));
        Ok(())
    }

    /// Writes the filter as its system does, without a second copy in memory.
    pub fn write_to(&self, mut out: impl Write) -> io::Result<()> {
        self.0.write(&mut out)
    }

    /// The bytes that [`write_to`](Self::write_to) writes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write_to(&mut bytes).expect("a Vec takes every write");
        bytes
    }

    /// Describes the filter, reading all of its bits.
    pub fn info(&self) -> Info {
        self.0.info()
    }
}

impl From<redis::Filter> for Filter {
    fn from(filter: redis::Filter) -> Self {
        Self(Box::new(filter))
    }
}
