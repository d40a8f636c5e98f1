use std::fmt;
use std::str::FromStr;

use crate::Error;

/// A system's filter format. Where a system has two, both read either, since the bytes say which
/// they are; the choice matters when building.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// A split-block filter with its Thrift header, as it lies in a Parquet file.
    Parquet,
    /// Guava's `BloomFilter.writeTo`, strategy `MURMUR128_MITZ_64`.
    Guava,
    /// Guava's older strategy, `MURMUR128_MITZ_32`.
    Guava32,
    /// Spark's `BloomFilter.writeTo`, version 2, which Spark reads from 4.1 on.
    Spark,
    /// Spark's version 1, which every Spark reads.
    SparkV1,
    /// RedisBloom's `BF.SCANDUMP` replies in order, each as its iterator (`i64`), its length
    /// (`u64`), both little-endian, and its data.
    Redis,
    /// The same, for a filter reserved with `NONSCALING`.
    RedisNonScaling,
    /// RocksDB's cache-local full filter block. Reading also takes a Ribbon block, and a whole SST
    /// file that has one filter of whole keys; [`Table`](crate::Table) reads every other.
    RocksDb,
    /// What LevelDB's built-in policy gives from `CreateFilter`.
    LevelDb,
    /// RocksDB's full filter block for tables whose `format_version` is below 5.
    RocksDbLegacy,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[
        Self::Parquet,
        Self::Guava,
        Self::Guava32,
        Self::Spark,
        Self::SparkV1,
        Self::Redis,
        Self::RedisNonScaling,
        Self::RocksDb,
        Self::RocksDbLegacy,
        Self::LevelDb,
    ];

    /// The name that `Display` prints and `FromStr` takes.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Parquet => "parquet",
            Self::Guava => "guava",
            Self::Guava32 => "guava-32",
            Self::Spark => "spark",
            Self::SparkV1 => "spark-v1",
            Self::Redis => "redis",
            Self::RedisNonScaling => "redis-nonscaling",
            Self::RocksDb => "rocksdb",
            Self::RocksDbLegacy => "rocksdb-legacy",
            Self::LevelDb => "leveldb",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let mut all = Self::ALL.iter().copied();
        all.find(|format| format.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::Unsupported(format!("the format {name:?}")))
    }
}
