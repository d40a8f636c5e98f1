//! Spark's `org.apache.spark.util.sketch.BloomFilter`.

use std::io::{self, Write};

use bytes::Buf;

use crate::bits::Bits;
use crate::error::require;
use crate::filter::Scheme;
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

    pub fn read(mut bytes: &[u8]) -> Result<Self, Error> {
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
        let bits = java::read_words(bytes)?;
        require!(
            hashes > 0 && hashes as u64 <= bits.len(),
            Malformed,
            "the header claims {hashes} hashes for {} bits",
            bits.len()
        );
        Ok(Self {
            seed,
            hashes: hashes as u32,
            bits,
        })
    }

    fn positions(&self, key: &[u8]) -> impl Iterator<Item = u64> + use<> {
        let first = hash(key, self.seed.unwrap_or(0));
        let step = i64::from(hash(key, first));
        let (first, is_v1, bits) = (i64::from(first), self.seed.is_none(), self.bits.len());
        (1..=i64::from(self.hashes)).map(move |i| {
            let hash = if is_v1 {
                i64::from((first + i * step) as i32)
            } else {
                (first * i64::from(i32::MAX)).wrapping_add(i * step)
            };
            java::position(hash, bits)
        })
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
        let format = self.seed.map_or(Format::SparkV1, |_| Format::Spark);
        Info {
            seed: self.seed,
            ..java::info(format, "spark-murmur3", &self.bits, self.hashes)
        }
    }
}
