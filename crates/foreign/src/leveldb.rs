//! LevelDB's built-in filter policy.

use std::io::{self, Write};

use xxhash_rust::xxh64::xxh64;

use crate::bits::{self, Bits, Input, sampled_rate};
use crate::error::require;
use crate::scheme::Scheme;
use crate::{Error, Format, Info, Size};

const MIN_BITS: u64 = 64;
/// Positions are 32-bit numbers.
const MAX_BITS: u64 = 1 << 32;
const MAX_HASHES: u8 = 30;

/// What the last one to three bytes of a key count as. RocksDB's older filters inherited LevelDB's
/// hash from the time when it read them as signed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Tail {
    Unsigned,
    Signed,
}

impl Tail {
    pub fn hash_name(self) -> &'static str {
        match self {
            Self::Unsigned => "leveldb",
            Self::Signed => "leveldb-signed",
        }
    }
}

pub(crate) fn hash(key: &[u8], tail: Tail) -> u32 {
    const MULTIPLIER: u32 = 0xc6a4_a793;
    let round = |h: u32, word: u32, shift: u32| {
        let h = h.wrapping_add(word).wrapping_mul(MULTIPLIER);
        h ^ (h >> shift)
    };
    let start = 0xbc9f_1d34 ^ (key.len() as u32).wrapping_mul(MULTIPLIER);
    let (words, rest) = key.as_chunks::<4>();
    let h = words
        .iter()
        .fold(start, |h, word| round(h, u32::from_le_bytes(*word), 16));
    if rest.is_empty() {
        return h;
    }
    let widen = |byte: u8| match tail {
        Tail::Unsigned => u32::from(byte),
        Tail::Signed => byte as i8 as u32,
    };
    let word = rest
        .iter()
        .rfold(0_u32, |word, &byte| (word << 8).wrapping_add(widen(byte)));
    round(h, word, 24)
}

/// The 32-bit numbers from which a key's positions are taken.
pub(crate) fn probes(hash: u32, hashes: u8) -> impl Iterator<Item = u32> {
    let step = hash.rotate_right(17);
    (0..u32::from(hashes)).map(move |i| hash.wrapping_add(i.wrapping_mul(step)))
}

/// Asks one of a table's filters as the engines do: one too short to have bits is empty, and one
/// in a reserved encoding may hold anything.
pub(crate) fn may_match(filter: &[u8], hash: u32) -> bool {
    let Some((&hashes, bits @ [_, ..])) = filter.split_last() else {
        return false;
    };
    let position = |probe| u64::from(probe) % (bits.len() as u64 * 8);
    hashes > MAX_HASHES || bits::has(bits, probes(hash, hashes).map(position))
}

/// The textbook's figures for one of a table's filters.
pub(crate) fn describe(filter: &[u8], tail: Tail) -> Option<Info> {
    let (&hashes, bits) = filter.split_last()?;
    (!bits.is_empty() && (1..=MAX_HASHES).contains(&hashes))
        .then(|| Info::classic(Format::LevelDb, tail.hash_name(), bits, hashes.into()))
}

pub(crate) fn hashes(bits_per_key: u64) -> u8 {
    ((bits_per_key as f64 * 0.69) as u8).clamp(1, MAX_HASHES)
}

/// The chance that a stranger shares its whole 32-bit hash with a key.
pub(crate) fn collision_rate(keys: f64) -> f64 {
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
            Size::BitsPerKey(bits) | Size::ExactBitsPerKey(bits) => {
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

    pub fn read(bytes: &mut Input) -> Result<Self, Error> {
        require!(
            bytes.len() as u64 > MIN_BITS / 8,
            Malformed,
            "{} bytes are fewer than LevelDB ever writes",
            bytes.len()
        );
        let (bits, hashes) = (0..bytes.len() - 1, bytes[bytes.len() - 1]);
        require!(hashes > 0, Malformed, "its last byte claims 0 hashes");
        require!(
            hashes <= MAX_HASHES,
            Unsupported,
            "LevelDB's reserved encoding {hashes}"
        );
        Ok(Self {
            hashes,
            bits: Bits::take(bytes, bits)?,
        })
    }

    fn positions(&self, hash: u32) -> impl Iterator<Item = u64> + use<> {
        let bits = self.bits.len();
        probes(hash, self.hashes).map(move |probe| u64::from(probe) % bits)
    }
}

impl Scheme for LevelDb {
    fn insert(&mut self, key: &[u8]) -> Result<bool, Error> {
        Ok(self.bits.set(self.positions(hash(key, Tail::Unsigned))))
    }

    fn contains(&self, key: &[u8]) -> bool {
        self.bits.has(self.positions(hash(key, Tail::Unsigned)))
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.bits.0)?;
        out.write_all(&[self.hashes])
    }

    fn info(&self) -> Info {
        let mut info = Info::classic(
            Format::LevelDb,
            Tail::Unsigned.hash_name(),
            &self.bits.0,
            self.hashes.into(),
        );
        info.estimated_rate += (1.0 - info.estimated_rate) * collision_rate(info.estimated_keys);
        // No formula follows these probes closely, so try them.
        let hash = |trial: u32| xxh64(&trial.to_le_bytes(), 0) as u32;
        let sampled = sampled_rate(1 << 18, |trial| self.bits.has(self.positions(hash(trial))));
        info.estimated_rate = sampled.unwrap_or(info.estimated_rate);
        info
    }
}
