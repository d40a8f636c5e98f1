//! The Bloom filter of tables whose format version is below 5: LevelDB's probes, kept to one line.

use super::local;
use crate::error::require;
use crate::leveldb::{self, collision_rate};
use crate::{Error, Size};

/// The line of the machines that most tables come from. Others have 128 or 256 bytes.
const LINE_BITS: u64 = 8 * local::LINE_BYTES as u64;
const MAX_BITS: u64 = 0xffff_0000;

/// A cautious estimate. One key in 512 has a step of 0, and so one probe; others have few.
fn cautious_rate(keys: u64, bits_per_key: u64) -> f64 {
    let (bits, hashes) = (
        bits_per_key as f64,
        f64::from(leveldb::hashes(bits_per_key)),
    );
    let fill = |load: f64| 1.0 - (-hashes * load / bits).exp();
    // Lines are unevenly loaded, so take the mean of a crowded one and a roomy one.
    let spread = (bits / LINE_BITS as f64).sqrt();
    let by_chance = (fill(1.0 + spread).powf(hashes) + fill(1.0 - spread).powf(hashes)) / 2.0;
    1.15 * by_chance + 2.5 * fill(1.0) / LINE_BITS as f64 + collision_rate(keys as f64)
}

/// The number of lines, and of probes.
pub fn plan(keys: u64, size: Size) -> Result<(u64, u8), Error> {
    let bits_per_key = match size {
        Size::Rate(rate) => (1..=100)
            .find(|&bits| cautious_rate(keys, bits) <= rate)
            .ok_or_else(|| {
                Error::Parameter(format!(
                    "RocksDB's legacy filter cannot reach a rate of {rate} for {keys} keys"
                ))
            })?,
        Size::BitsPerKey(bits) | Size::ExactBitsPerKey(bits) => {
            (local::millibits(bits)? + 500) / 1000
        }
    };
    let bits = keys.saturating_mul(bits_per_key);
    require!(
        bits <= MAX_BITS,
        Parameter,
        "{keys} keys need more than the 512 MiB of RocksDB's legacy filter"
    );
    // An odd count lets all of the hash's bits choose the line.
    Ok((bits.div_ceil(LINE_BITS) | 1, leveldb::hashes(bits_per_key)))
}

/// `line_bits` is a power of two.
pub fn positions(hash: u32, hashes: u8, lines: u32, line_bits: u64) -> impl Iterator<Item = u64> {
    let line = u64::from(hash % lines) * line_bits;
    leveldb::probes(hash, hashes).map(move |probe| line + (u64::from(probe) & (line_bits - 1)))
}
