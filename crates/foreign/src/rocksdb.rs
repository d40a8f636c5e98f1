//! RocksDB's cache-local full filter, which tables of format version 5 and later use.

mod hash;
mod table;

use std::io::{self, Write};

use crate::bits::{Bits, fill, mean_by_block};
use crate::error::require;
use crate::filter::Scheme;
use crate::{Error, Format, Info, Size};

const LINE_BYTES: usize = 64;
const LINE_BITS: u64 = 512;
const MAX_LINES: u64 = (1 << 26) - 1;
const MAX_HASHES: u8 = 30;
/// The first byte of the trailer names the kind of filter.
const BLOOM: u8 = 0xff;
const RIBBON: u8 = 0xfe;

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

#[derive(Debug)]
pub(crate) struct RocksDb {
    hashes: u8,
    bits: Bits,
}

impl RocksDb {
    pub fn new(keys: u64, size: Size) -> Result<Self, Error> {
        let millibits = match size {
            Size::Rate(rate) => {
                let mut tenths = (1000..=100_000).step_by(100);
                tenths
                    .find(|&millibits| expected_rate(millibits) <= rate)
                    .ok_or_else(|| {
                        Error::Parameter(format!("RocksDB's filter cannot reach a rate of {rate}"))
                    })?
            }
            Size::BitsPerKey(bits) => {
                require!(
                    (1.0..=100.0).contains(&bits),
                    Parameter,
                    "RocksDB takes 1 to 100 bits per key, not {bits}"
                );
                (bits * 1000.0 + 0.500_001) as u64
            }
        };
        let lines = keys.saturating_mul(millibits).div_ceil(LINE_BITS * 1000);
        require!(
            lines <= MAX_LINES,
            Parameter,
            "{keys} keys need more than RocksDB's 4 GiB"
        );
        Ok(Self {
            hashes: hashes(millibits),
            bits: Bits::zeroed(lines * LINE_BYTES as u64)?,
        })
    }

    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let block = table::filter_block(bytes)?.unwrap_or(bytes);
        // RocksDB takes a short block for an empty set, but here it may be a truncated file.
        let Some((lines @ [_, ..], &trailer)) = block.split_last_chunk::<5>() else {
            return Err(Error::Malformed(format!(
                "{} bytes leave no room for bits",
                block.len()
            )));
        };
        let hashes = match trailer {
            [BLOOM, 0, hashes @ 1..=MAX_HASHES, 0, 0] => hashes,
            _ => return Err(refuse(trailer, lines.len())),
        };
        require!(
            lines.len().is_multiple_of(LINE_BYTES)
                && (lines.len() / LINE_BYTES) as u64 <= MAX_LINES,
            Malformed,
            "{} bytes of bits are not a possible number of 64-byte lines",
            lines.len()
        );
        Ok(Self {
            hashes,
            bits: Bits::copy_of(lines)?,
        })
    }

    fn positions(&self, key: &[u8]) -> impl Iterator<Item = u64> + use<> {
        let hash = hash::hash64(key);
        let line = (u64::from(hash as u32) * (self.bits.len() / LINE_BITS)) >> 32;
        std::iter::successors(Some((hash >> 32) as u32), |h| {
            Some(h.wrapping_mul(0x9e37_79b9))
        })
        .take(self.hashes.into())
        .map(move |h| line * LINE_BITS + u64::from(h >> 23))
    }
}

/// Names what a trailer other than the cache-local filter's stands for.
fn refuse(trailer: [u8; 5], bytes: usize) -> Error {
    let [marker, rest @ ..] = trailer;
    let legacy_lines = u32::from_le_bytes(rest) as usize;
    match marker {
        RIBBON => Error::Unsupported("RocksDB's Ribbon filter".into()),
        BLOOM => Error::Unsupported(format!("RocksDB's reserved encoding {trailer:02x?}")),
        1..=127 if bytes.is_multiple_of(legacy_lines) => {
            Error::Unsupported("RocksDB's legacy Bloom filter (format_version below 5)".into())
        }
        _ => Error::Malformed("it ends as neither a RocksDB filter nor an SST file does".into()),
    }
}

impl Scheme for RocksDb {
    fn insert(&mut self, key: &[u8]) -> Result<bool, Error> {
        Ok(self.bits.set(self.positions(key)))
    }

    fn contains(&self, key: &[u8]) -> bool {
        self.bits.has(self.positions(key))
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.bits.0)?;
        out.write_all(&[BLOOM, 0, self.hashes, 0, 0])
    }

    fn info(&self) -> Info {
        let line_rate = |line: &[u8]| fill(line).powi(self.hashes.into());
        Info {
            estimated_rate: mean_by_block(&self.bits.0, LINE_BYTES, line_rate),
            ..Info::classic(
                Format::RocksDb,
                "xxh3-preview",
                &self.bits.0,
                self.hashes.into(),
            )
        }
    }
}
