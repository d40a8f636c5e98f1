//! Parquet's split-block filter.

use std::io::{self, Write};

use bytes::Buf;
use xxhash_rust::xxh64::xxh64;

use crate::bits::{Bits, Input, fill, mean_by_block};
use crate::error::require;
use crate::scheme::{Scheme, Shape};
use crate::{Error, Format, Info, Size};

const BLOCK_BYTES: usize = 32;
const MAX_BYTES: u64 = 128 << 20;
const SALTS: [u32; 8] = [
    0x47b6_137b,
    0x4497_4d91,
    0x8824_ad5b,
    0xa2b7_289d,
    0x7054_95c7,
    0x2df1_424b,
    0x9efc_4947,
    0x5c6b_fb31,
];

pub(crate) const FILE_MAGIC: &[u8] = b"PAR1";
// The header is a Thrift compact struct: a length, three unions that each choose their first
// member, and a stop byte.
const LENGTH_FIELD: u8 = 0x15;
const FIRST_MEMBER: [u8; 4] = [0x1c, 0x1c, 0, 0];
const UNIONS: [&str; 3] = [
    "an algorithm other than BLOCK",
    "a hash other than XXHASH",
    "compression",
];

#[derive(Debug)]
pub(crate) struct SplitBlock {
    bits: Bits,
}

impl SplitBlock {
    pub fn new(keys: u64, size: Size) -> Result<Self, Error> {
        let bits = match size {
            Size::Rate(rate) => -8.0 * keys as f64 / (1.0 - rate.powf(1.0 / 8.0)).ln(),
            Size::BitsPerKey(bits) | Size::ExactBitsPerKey(bits) => keys as f64 * bits,
        };
        // Writers stop at the limit and miss the rate; we refuse.
        require!(
            (0.0..=(MAX_BYTES * 8) as f64).contains(&bits),
            Parameter,
            "{keys} keys at that size need more than Parquet's 128 MiB"
        );
        let bits = match size {
            Size::ExactBitsPerKey(_) => (bits as u64).next_multiple_of(8 * BLOCK_BYTES as u64),
            _ => (bits as u64).next_power_of_two(),
        };
        Self::from_bits(Bits::zeroed((bits / 8).max(BLOCK_BYTES as u64))?)
    }

    pub fn read(file: &mut Input) -> Result<Self, Error> {
        let mut bytes = &file[..];
        require!(
            !bytes.starts_with(FILE_MAGIC),
            Parameter,
            "this is a whole Parquet file, with filters for each column: name a column"
        );
        require!(
            bytes.try_get_u8()? == LENGTH_FIELD,
            Malformed,
            "it does not start with a Parquet filter's header"
        );
        let zigzag_length = leb128::read::unsigned(&mut bytes)?;
        for choice in UNIONS {
            let union = bytes.try_get_u32()?.to_be_bytes();
            require!(
                union == FIRST_MEMBER,
                Unsupported,
                "a Parquet filter with {choice}"
            );
        }
        require!(
            bytes.try_get_u8()? == 0,
            Unsupported,
            "a fifth field in a Parquet filter's header"
        );
        require!(
            zigzag_length == bytes.len() as u64 * 2,
            Malformed,
            "the header claims {} bytes of bits, and {} follow it",
            zigzag_length / 2,
            bytes.len()
        );
        let bits = file.len() - bytes.len()..file.len();
        Self::from_bits(Bits::take(file, bits)?)
    }

    pub fn from_bits(bits: Bits) -> Result<Self, Error> {
        let bytes = bits.0.len();
        require!(
            (1..=i32::MAX as usize).contains(&bytes) && bytes.is_multiple_of(BLOCK_BYTES),
            Malformed,
            "{bytes} bytes of bits are not a possible number of 32-byte blocks"
        );
        Ok(Self { bits })
    }

    fn positions(&self, key: &[u8]) -> impl Iterator<Item = u64> + use<> {
        let hash = xxh64(key, 0);
        let block = ((hash >> 32) * (self.bits.0.len() / BLOCK_BYTES) as u64) >> 32;
        let bit_in_word = move |salt: u32| u64::from((hash as u32).wrapping_mul(salt) >> 27);
        (block * 8..)
            .zip(SALTS)
            .map(move |(word, salt)| word * 32 + bit_in_word(salt))
    }
}

impl Scheme for SplitBlock {
    fn insert(&mut self, key: &[u8]) -> Result<bool, Error> {
        Ok(self.bits.set(self.positions(key)))
    }

    fn contains(&self, key: &[u8]) -> bool {
        self.bits.has(self.positions(key))
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&[LENGTH_FIELD])?;
        leb128::write::unsigned(out, self.bits.0.len() as u64 * 2)?;
        out.write_all(&FIRST_MEMBER.repeat(UNIONS.len()))?;
        out.write_all(&[0])?;
        out.write_all(&self.bits.0)
    }

    fn info(&self) -> Info {
        let block_rate = |block: &[u8]| block.chunks(4).map(fill).product();
        Info {
            estimated_rate: mean_by_block(&self.bits.0, BLOCK_BYTES, block_rate),
            ..Info::classic(Format::Parquet, "xxh64", &self.bits.0, SALTS.len() as u32)
        }
    }

    fn mergeable(&self) -> Option<(Shape, &Bits)> {
        let shape = Shape {
            format: Format::Parquet,
            hashes: SALTS.len() as u32,
            seed: 0,
        };
        Some((shape, &self.bits))
    }

    fn bits_mut(&mut self) -> &mut [u8] {
        &mut self.bits.0
    }
}
