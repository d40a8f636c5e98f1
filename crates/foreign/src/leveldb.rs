//! LevelDB's built-in filter policy.

use std::io::{self, Write};

use xxhash_rust::xxh64::xxh64;

use crate::bits::Bits;
use crate::error::require;
use crate::filter::Scheme;
use crate::{Error, Format, Info, Size};

const MIN_BITS: u64 = 64;
/// Positions are 32-bit numbers.
const MAX_BITS: u64 = 1 << 32;
const MAX_HASHES: u8 = 30;
pub(crate) const TABLE_MAGIC: [u8; 8] = 0xdb47_7524_8b80_fb57_u64.to_le_bytes();

fn hash(key: &[u8]) -> u32 {
    const MULTIPLIER: u32 = 0xc6a4_a793;
    let start = 0xbc9f_1d34 ^ (key.len() as u32).wrapping_mul(MULTIPLIER);
    key.chunks(4).fold(start, |h, piece| {
        let word = piece
            .iter()
            .rfold(0, |word, &byte| word << 8 | u32::from(byte));
        let h = h.wrapping_add(word).wrapping_mul(MULTIPLIER);
        h ^ (h >> if piece.len() == 4 { 16 } else { 24 })
    })
}

fn hashes(bits_per_key: u64) -> u8 {
    ((bits_per_key as f64 * 0.69) as u8).clamp(1, MAX_HASHES)
}

/// The chance that a stranger shares its whole 32-bit hash with a key.
fn collision_rate(keys: f64) -> f64 {
    -(-keys / MAX_BITS as f64).exp_m1()
}

/// A cautious estimate. LevelDB's step is a rotation of its hash, so its probes are related: the
/// third, for one, has only about 2^18 values. In simulation that cost filters of 50,000 keys and
/// more up to the worth of two probes, varying with the factors of the size.
fn cautious_rate(keys: u64, bits_per_key: u64) -> f64 {
    let (keys, hashes) = (keys as f64, f64::from(hashes(bits_per_key)));
    let bits = (keys * bits_per_key as f64).max(MIN_BITS as f64);
    let fill = 1.0 - (-hashes * keys / bits).exp();
    let wasted = 0.25 + 1.75 * (keys / 50_000.0).min(1.0);
    // A step of 0 makes all probes one, which matters in tiny filters.
    fill.powf(hashes - wasted) + fill / bits + collision_rate(keys)
}

#[derive(Debug)]
pub(crate) struct LevelDb {
    hashes: u8,
    bits: Bits,
}

impl LevelDb {
    pub fn new(keys: u64, size: Size) -> Result<Self, Error> {
        let bits_per_key = match size {
            Size::Rate(rate) => (1..=10_000)
                .find(|&bits| cautious_rate(keys, bits) <= rate)
                .ok_or_else(|| {
                    Error::Parameter(format!(
                        "LevelDB's 32-bit hash cannot reach a rate of {rate} for {keys} keys"
                    ))
                })?,
            Size::BitsPerKey(bits) => {
                require!(
                    bits.fract() == 0.0,
                    Parameter,
                    "LevelDB takes a whole number of bits per key, not {bits}"
                );
                bits as u64
            }
        };
        let bits = keys.saturating_mul(bits_per_key).max(MIN_BITS);
        require!(
            bits <= MAX_BITS,
            Parameter,
            "{keys} keys need {bits} bits, and the leveldb format can use only {MAX_BITS}"
        );
        Ok(Self {
            hashes: hashes(bits_per_key),
            bits: Bits::zeroed(bits.div_ceil(8))?,
        })
    }

    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        require!(
            !bytes.ends_with(&TABLE_MAGIC),
            Unsupported,
            "a whole LevelDB table, which has a filter for each data block,"
        );
        require!(
            bytes.len() as u64 > MIN_BITS / 8,
            Malformed,
            "{} bytes are fewer than LevelDB ever writes",
            bytes.len()
        );
        let (bits, hashes) = (&bytes[..bytes.len() - 1], bytes[bytes.len() - 1]);
        require!(hashes > 0, Malformed, "its last byte claims 0 hashes");
        require!(
            hashes <= MAX_HASHES,
            Unsupported,
            "LevelDB's reserved encoding {hashes}"
        );
        Ok(Self {
            hashes,
            bits: Bits::copy_of(bits)?,
        })
    }

    fn positions(&self, hash: u32) -> impl Iterator<Item = u64> + use<> {
        let (step, bits) = (hash.rotate_right(17), self.bits.len());
        (0..u32::from(self.hashes))
            .map(move |i| u64::from(hash.wrapping_add(i.wrapping_mul(step))) % bits)
    }
}

impl Scheme for LevelDb {
    fn insert(&mut self, key: &[u8]) -> Result<bool, Error> {
        Ok(self.bits.set(self.positions(hash(key))))
    }

    fn contains(&self, key: &[u8]) -> bool {
        self.bits.has(self.positions(hash(key)))
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.bits.0)?;
        out.write_all(&[self.hashes])
    }

    fn info(&self) -> Info {
        let mut info = Info::classic(Format::LevelDb, "leveldb", &self.bits.0, self.hashes.into());
        info.estimated_rate += (1.0 - info.estimated_rate) * collision_rate(info.estimated_keys);
        // No formula follows these probes closely, so try them, and trust the count if it is large.
        const TRIALS: u32 = 1 << 18;
        let hashes = (0..TRIALS).map(|trial| xxh64(&trial.to_le_bytes(), 0) as u32);
        let hits = hashes
            .filter(|&hash| self.bits.has(self.positions(hash)))
            .count();
        if hits >= 50 {
            info.estimated_rate = hits as f64 / f64::from(TRIALS);
        }
        info
    }
}
