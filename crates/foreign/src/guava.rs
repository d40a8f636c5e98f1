//! Guava's `BloomFilter`.

use std::f64::consts::LN_2;
use std::io::{self, Write};

use bytes::Buf;

use crate::bits::{Bits, Input};
use crate::double_hashing::Rule;
use crate::error::require;
use crate::scheme::{Scheme, Shape};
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
            Size::BitsPerKey(bits) | Size::ExactBitsPerKey(bits) => java::textbook_hashes(bits),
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

    pub fn read(file: &mut Input) -> Result<Self, Error> {
        let mut bytes = &file[..];
        let (strategy, hashes) = (bytes.try_get_u8()?, bytes.try_get_u8()?);
        let format = *STRATEGIES
            .get(usize::from(strategy))
            .ok_or_else(|| Error::Unsupported(format!("Guava strategy {strategy}")))?;
        require!(hashes > 0, Malformed, "the header claims 0 hashes");
        let words = java::find_words(file, bytes)?;
        Ok(Self {
            format,
            hashes,
            bits: java::take_words(file, words)?,
        })
    }

    fn positions(&self, key: &[u8]) -> impl Iterator<Item = u64> + use<> {
        let (first, second) = mur3::murmurhash3_x64_128(key, 0);
        let (rule, first, step) = match self.format {
            Format::Guava32 => (Rule::Narrow, first, first >> 32),
            _ => (Rule::Guava, first, second),
        };
        rule.positions(first, step, self.hashes.into(), self.bits.len())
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

    fn mergeable(&self) -> Option<(Shape, &Bits)> {
        let shape = Shape {
            format: self.format,
            hashes: self.hashes.into(),
            seed: 0,
        };
        Some((shape, &self.bits))
    }

    fn bits_mut(&mut self) -> &mut [u8] {
        &mut self.bits.0
    }
}
