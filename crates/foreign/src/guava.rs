//! Guava's `BloomFilter`.

use std::f64::consts::LN_2;
use std::io::{self, Write};

use bytes::Buf;

use crate::bits::Bits;
use crate::error::require;
use crate::filter::Scheme;
use crate::{Error, Format, Info, Size, java};

/// In the order of the stored strategy byte.
const STRATEGIES: [Format; 2] = [Format::Guava32, Format::Guava];

#[derive(Debug)]
pub(crate) struct Guava {
    format: Format,
    hashes: u8,
    bits: Bits,
}

impl Guava {
    pub fn new(format: Format, keys: u64, size: Size) -> Result<Self, Error> {
        let bits = java::textbook_bits(format, keys, size)?;
        // Guava 33's rule. Guava 31 starts from the truncated size, and can differ for a few keys.
        let hashes = match size {
            Size::Rate(rate) => ((-rate.ln() / LN_2).round() as u32).max(1),
            Size::BitsPerKey(bits_per_key) => java::textbook_hashes(bits_per_key),
        };
        require!(
            hashes <= 255,
            Parameter,
            "that needs {hashes} hashes, and Guava allows 255"
        );
        Ok(Self {
            format,
            hashes: hashes as u8,
            bits: java::zeroed_words(bits)?,
        })
    }

    pub fn read(mut bytes: &[u8]) -> Result<Self, Error> {
        let (strategy, hashes) = (bytes.try_get_u8()?, bytes.try_get_u8()?);
        let format = *STRATEGIES
            .get(usize::from(strategy))
            .ok_or_else(|| Error::Unsupported(format!("Guava strategy {strategy}")))?;
        require!(hashes > 0, Malformed, "the header claims 0 hashes");
        Ok(Self {
            format,
            hashes,
            bits: java::read_words(bytes)?,
        })
    }

    fn positions(&self, key: &[u8]) -> impl Iterator<Item = u64> + use<> {
        let (first, second) = mur3::murmurhash3_x64_128(key, 0);
        let (format, bits) = (self.format, self.bits.len());
        (0..self.hashes).map(move |i| {
            if format == Format::Guava32 {
                let step = ((first >> 32) as i32).wrapping_mul(i32::from(i) + 1);
                java::position((first as i32).wrapping_add(step).into(), bits)
            } else {
                (first.wrapping_add(second.wrapping_mul(i.into())) & (u64::MAX >> 1)) % bits
            }
        })
    }
}

impl Scheme for Guava {
    fn insert(&mut self, key: &[u8]) -> Result<bool, Error> {
        Ok(self.bits.set(self.positions(key)))
    }

    fn contains(&self, key: &[u8]) -> bool {
        self.bits.has(self.positions(key))
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&[u8::from(self.format == STRATEGIES[1]), self.hashes])?;
        java::write_words(&self.bits, out)
    }

    fn info(&self) -> Info {
        java::info(self.format, "murmur3-128", &self.bits, self.hashes.into())
    }
}
