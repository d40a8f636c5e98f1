//! Spark's `org.apache.spark.util.sketch.BloomFilter`.

use std::io::{self, Write};

use bytes::Buf;

use crate::bits::{Bits, Input};
use crate::double_hashing::Rule;
use crate::error::require;
use crate::scheme::{Scheme, Shape};
use crate::{Error, Format, Info, Size, java};

/// Spark's own Murmur3. It gives each trailing byte, sign-extended, a whole round, so no standard
/// implementation matches it.
fn hash(key: &[u8], seed: i32) -> i32 {
    let (words, tail) = key.as_chunks::<4>();
    let words = words.iter().map(|word| u32::from_le_bytes(*word));
    let tail = tail.iter().map(|&byte| byte as i8 as u32);
    let mut h = words.chain(tail).fold(seed as u32, |h, word| {
        let word = word
            .wrapping_mul(0xcc9e_2d51)
            .rotate_left(15)
            .wrapping_mul(0x1b87_3593);
        (h ^ word)
            .rotate_left(13)
            .wrapping_mul(5)
            .wrapping_add(0xe654_6b64)
    });
    h ^= key.len() as u32;
    h = (h ^ (h >> 16)).wrapping_mul(0x85eb_ca6b);
    h = (h ^ (h >> 13)).wrapping_mul(0xc2b2_ae35);
    (h ^ (h >> 16)) as i32
}

#[derive(Debug)]
pub(crate) struct Spark {
    /// Version 2 has a seed, and version 1 has none.
    seed: Option<i32>,
    /// From 1 to `i32::MAX`.
    hashes: u32,
    bits: Bits,
}

impl Spark {
    pub fn new(format: Format, keys: u64, size: Size, seed: i32) -> Result<Self, Error> {
        let bits = java::textbook_bits(format, keys, size)?;
        let hashes = java::textbook_hashes(bits as f64 / keys as f64);
        require!(
            hashes <= i32::MAX as u32,
            Parameter,
            "that needs more hashes than Spark allows"
        );
        Ok(Self {
            seed: (format == Format::Spark).then_some(seed),
            hashes,
            bits: java::zeroed_words(bits)?,
        })
    }

    pub fn read(file: &mut Input) -> Result<Self, Error> {
        let mut bytes = &file[..];
        let (version, hashes) = (bytes.try_get_i32()?, bytes.try_get_i32()?);
        let seed = match version {
            1 => None,
            2 => Some(bytes.try_get_i32()?),
            _ => {
                return Err(Error::Unsupported(format!(
                    "Spark filter version {version}"
                )));
            }
        };
        let words = java::find_words(file, bytes)?;
        let bits = words.len() as u64 * 8;
        require!(
            hashes > 0 && hashes as u64 <= bits,
            Malformed,
            "the header claims {hashes} hashes for {bits} bits"
        );
        Ok(Self {
            seed,
            hashes: hashes as u32,
            bits: java::take_words(file, words)?,
        })
    }

    fn format(&self) -> Format {
        self.seed.map_or(Format::SparkV1, |_| Format::Spark)
    }

    fn positions(&self, key: &[u8]) -> impl Iterator<Item = u64> + use<> {
        let first = hash(key, self.seed.unwrap_or(0));
        let step = hash(key, first);
        let rule = self.seed.map_or(Rule::Narrow, |_| Rule::Spark);
        rule.positions(first as u64, step as u64, self.hashes, self.bits.len())
    }
}

impl Scheme for Spark {
    fn insert(&mut self, key: &[u8]) -> Result<bool, Error> {
        Ok(self.bits.set(self.positions(key)))
    }

    fn contains(&self, key: &[u8]) -> bool {
        self.bits.has(self.positions(key))
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let version = if self.seed.is_some() { 2 } else { 1 };
        for field in [version, self.hashes as i32].into_iter().chain(self.seed) {
            out.write_all(&field.to_be_bytes())?;
        }
        java::write_words(&self.bits, out)
    }

    fn info(&self) -> Info {
        Info {
            seed: self.seed,
            ..java::info(self.format(), "spark-murmur3", &self.bits, self.hashes)
        }
    }

    fn mergeable(&self) -> Option<(Shape, &Bits)> {
        let shape = Shape {
            format: self.format(),
            hashes: self.hashes,
            seed: self.seed.unwrap_or(0),
        };
        Some((shape, &self.bits))
    }

    fn bits_mut(&mut self) -> &mut [u8] {
        &mut self.bits.0
    }
}
