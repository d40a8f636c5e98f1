//! What each format's module is asked for, and what it provides.

use std::fmt::Debug;
use std::io::{self, Write};

use crate::bits::{Bits, fill};
use crate::{Error, Format, double_hashing};

/// How large to make a filter. Each format applies its own system's rule, so that the bytes match.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Size {
    /// By false-positive rate. RocksDB and LevelDB have no such setting, and get enough bits
    /// per key to reach it.
    Rate(f64),
    /// By bits for each planned key. RedisBloom has no such setting, and refuses it.
    BitsPerKey(f64),
    /// The same, but a Parquet filter is not rounded up to a power of two as its writers do.
    /// Every Parquet reader takes such a filter.
    ExactBitsPerKey(f64),
}

/// What a filter's bytes tell about it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Info {
    /// The format, down to the version or strategy.
    pub format: Format,
    /// The hash function's name.
    pub hash: &'static str,
    /// The size of the bit arrays.
    pub bytes: u64,
    /// The bits that a new key sets.
    pub hashes: u32,
    /// The hash's seed, in the one format that stores it: Spark's version 2.
    pub seed: Option<i32>,
    /// The keys that fit before the filter grows or is full. Only RedisBloom stores this.
    pub capacity: Option<u64>,
    /// The rate asked for. Only RedisBloom stores this.
    pub target_rate: Option<f64>,
    /// The number of distinct keys; infinite once every bit is set.
    pub estimated_keys: f64,
    /// The false-positive rate that the bits give now, if the hash is ideal.
    pub estimated_rate: f64,
}

impl Info {
    /// Describes `bits` as a filter whose probes fall anywhere in them.
    pub(crate) fn classic(format: Format, hash: &'static str, bits: &[u8], hashes: u32) -> Self {
        let (bytes, fill) = (bits.len() as u64, fill(bits));
        Self {
            format,
            hash,
            bytes,
            hashes,
            seed: None,
            capacity: None,
            target_rate: None,
            estimated_keys: (1.0 - fill).recip().ln() * (bytes * 8) as f64 / f64::from(hashes),
            estimated_rate: double_hashing::rate(format, bits, hashes, fill),
        }
    }
}

/// What each format's module provides.
pub(crate) trait Scheme: Debug + Send + Sync {
    fn insert(&mut self, key: &[u8]) -> Result<bool, Error>;
    fn contains(&self, key: &[u8]) -> bool;
    fn write(&self, out: &mut dyn Write) -> io::Result<()>;
    fn info(&self) -> Info;

    /// What two filters must share to merge, and their bits; or nothing if the system has no merge.
    fn mergeable(&self) -> Option<(Shape, &Bits)> {
        None
    }

    /// The bits that [`mergeable`](Self::mergeable) gave.
    fn bits_mut(&mut self) -> &mut [u8] {
        &mut []
    }
}

/// What decides a key's bits, apart from their number.
pub(crate) struct Shape {
    pub format: Format,
    pub hashes: u32,
    pub seed: i32,
}
