//! The cache-local Bloom filter, which tables of format version 5 and later use.

use crate::error::require;
use crate::{Error, Size};

pub const LINE_BYTES: usize = 64;
pub const MAX_LINES: u64 = (1 << 26) - 1;
const LINE_BITS: u64 = 512;

/// The number of probes for a size in thousandths of a bit per key.
fn hashes(millibits: u64) -> u8 {
    const LIMITS: [u64; 12] = [
        2080, 3580, 5100, 6640, 8300, 10070, 11720, 14001, 16050, 18300, 22001, 25501,
    ];
    match LIMITS.iter().position(|&limit| millibits <= limit) {
        Some(index) => index as u8 + 1,
        None if millibits > 50_000 => 24,
        None => ((millibits - 1) / 2000 - 1) as u8,
    }
}

/// The rate averaged over the Poisson distribution of keys to a line.
fn expected_rate(millibits: u64) -> f64 {
    let mean = (LINE_BITS * 1000) as f64 / millibits as f64;
    let hashes = hashes(millibits);
    let miss = 1.0 - 1.0 / LINE_BITS as f64;
    let (mut weight, mut rate) = ((-mean).exp(), 0.0);
    for keys in 1..1024 {
        weight *= mean / f64::from(keys);
        // Lines with equal loads still differ in fill, which raises the mean of its k-th power.
        let probes = keys * i32::from(hashes);
        let (empty, pair_empty) = (miss.powi(probes), (2.0 * miss - 1.0).powi(probes));
        let variance = empty / LINE_BITS as f64 + miss * pair_empty - empty * empty;
        let (fill, k) = (1.0 - empty, f64::from(hashes));
        rate += weight * fill.powf(k) * (1.0 + k * (k - 1.0) / 2.0 * variance / (fill * fill));
    }
    // Keys of one line whose other 32 bits agree are never told apart.
    rate + mean / 2f64.powi(32)
}

/// A setting of bits per key, in the thousandths that RocksDB keeps.
pub fn millibits(bits: f64) -> Result<u64, Error> {
    require!(
        (1.0..=100.0).contains(&bits),
        Parameter,
        "RocksDB takes 1 to 100 bits per key, not {bits}"
    );
    Ok((bits * 1000.0 + 0.500_001) as u64)
}

/// The number of lines, and of probes.
pub fn plan(keys: u64, size: Size) -> Result<(u64, u8), Error> {
    let millibits = match size {
        Size::Rate(rate) => {
            let mut tenths = (1000..=100_000).step_by(100);
            tenths
                .find(|&millibits| expected_rate(millibits) <= rate)
                .ok_or_else(|| {
                    Error::Parameter(format!("RocksDB's filter cannot reach a rate of {rate}"))
                })?
        }
        Size::BitsPerKey(bits) | Size::ExactBitsPerKey(bits) => millibits(bits)?,
    };
    let lines = keys.saturating_mul(millibits).div_ceil(LINE_BITS * 1000);
    require!(
        lines <= MAX_LINES,
        Parameter,
        "{keys} keys need more than RocksDB's 4 GiB"
    );
    Ok((lines, hashes(millibits)))
}

pub fn positions(hash: u64, hashes: u8, bytes: usize) -> impl Iterator<Item = u64> {
    let line = (u64::from(hash as u32) * (bytes / LINE_BYTES) as u64) >> 32;
    std::iter::successors(Some((hash >> 32) as u32), |h| {
        Some(h.wrapping_mul(0x9e37_79b9))
    })
    .take(hashes.into())
    .map(move |h| line * LINE_BITS + u64::from(h >> 23))
}
