//! RocksDB's full filter block, which is also what a partition is: bits, and five bytes that say
//! what kind they are.

mod hash;
mod legacy;
mod local;
mod ribbon;

use std::io::{self, Write};
use std::ops::Range;

use self::local::{LINE_BYTES, MAX_LINES};
use self::ribbon::Ribbon;
use crate::bits::{Bits, Input, fill, has, mean_by_block, sampled_rate, stranger};
use crate::error::require;
use crate::leveldb::{self, Tail};
use crate::scheme::Scheme;
use crate::{Error, Format, Info, Size};

pub(crate) const TRAILER_BYTES: usize = 5;
const MAX_HASHES: u8 = 30;
/// The first byte of the trailer names the kind of filter, or counts a legacy filter's probes.
const BLOOM: u8 = 0xff;
const RIBBON: u8 = 0xfe;

/// How a block's bits answer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    Local {
        hashes: u8,
    },
    Legacy {
        hashes: u8,
        lines: u32,
        line_bits: u64,
    },
    Ribbon(Ribbon),
}

impl Layout {
    pub fn of(block: &[u8]) -> Result<Self, Error> {
        // RocksDB takes a short block for an empty set, but here it may be a truncated file.
        let Some((bits @ [_, ..], &trailer)) = block.split_last_chunk::<TRAILER_BYTES>() else {
            return Err(Error::Malformed(format!(
                "{} bytes leave no room for bits",
                block.len()
            )));
        };
        let (bytes, [_, rest @ ..]) = (bits.len(), trailer);
        let lines = u32::from_le_bytes(rest);
        match trailer {
            [BLOOM, 0, hashes @ 1..=MAX_HASHES, 0, 0] => {
                require!(
                    bytes.is_multiple_of(LINE_BYTES) && (bytes / LINE_BYTES) as u64 <= MAX_LINES,
                    Malformed,
                    "{bytes} bytes of bits are not a possible number of 64-byte lines"
                );
                Ok(Self::Local { hashes })
            }
            [BLOOM, ..] => Err(Error::Unsupported(format!(
                "RocksDB's reserved encoding {trailer:02x?}"
            ))),
            [RIBBON, seed, ..] => Ribbon::new(seed, lines >> 8, bytes).map(Self::Ribbon),
            // A line is as long as the writer's cache line.
            [hashes @ 1..=MAX_HASHES, ..]
                if bytes.is_multiple_of(lines as usize)
                    && matches!(bytes / lines as usize, 32 | 64 | 128 | 256) =>
            {
                let line_bits = (bytes / lines as usize) as u64 * 8;
                Ok(Self::Legacy {
                    hashes,
                    lines,
                    line_bits,
                })
            }
            _ => Err(Error::Malformed(
                "it ends as neither a RocksDB filter nor an SST file does".into(),
            )),
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Local { .. } => "bloom",
            Self::Legacy { .. } => "legacy bloom",
            Self::Ribbon(_) => "ribbon",
        }
    }

    fn hash(&self, key: &[u8]) -> u64 {
        match self {
            Self::Legacy { .. } => leveldb::hash(key, Tail::Signed).into(),
            Self::Local { .. } | Self::Ribbon(_) => hash::hash64(key),
        }
    }

    pub fn contains(&self, bits: &[u8], key: &[u8]) -> bool {
        self.passes(bits, self.hash(key))
    }

    pub fn passes(&self, bits: &[u8], hash: u64) -> bool {
        match *self {
            Self::Local { hashes } => has(bits, local::positions(hash, hashes, bits.len())),
            Self::Legacy {
                hashes,
                lines,
                line_bits,
            } => has(
                bits,
                legacy::positions(hash as u32, hashes, lines, line_bits),
            ),
            Self::Ribbon(ribbon) => ribbon.contains(bits, hash),
        }
    }

    /// The figures that formulas give. A legacy filter's real rate is higher.
    pub fn describe(&self, bits: &[u8]) -> Info {
        let bloom = |format, hash, hashes: u8, line_bytes| {
            let line_rate = |line: &[u8]| fill(line).powi(hashes.into());
            Info {
                estimated_rate: mean_by_block(bits, line_bytes, line_rate),
                ..Info::classic(format, hash, bits, hashes.into())
            }
        };
        match *self {
            Self::Local { hashes } => bloom(Format::RocksDb, "xxh3-preview", hashes, LINE_BYTES),
            Self::Legacy {
                hashes, line_bits, ..
            } => bloom(
                Format::RocksDbLegacy,
                Tail::Signed.hash_name(),
                hashes,
                line_bits as usize / 8,
            ),
            Self::Ribbon(ribbon) => Info {
                estimated_keys: ribbon.keys(),
                estimated_rate: ribbon.rate(),
                ..Info::classic(Format::RocksDb, "xxh3-preview", bits, ribbon.columns as u32)
            },
        }
    }
}

#[derive(Debug)]
pub(crate) struct RocksDb {
    layout: Layout,
    bits: Bits,
    trailer: [u8; TRAILER_BYTES],
}

impl RocksDb {
    pub fn new(format: Format, keys: u64, size: Size) -> Result<Self, Error> {
        let (lines, layout, trailer) = if format == Format::RocksDbLegacy {
            let (count, hashes) = legacy::plan(keys, size)?;
            let (lines, line_bits) = (count as u32, 8 * LINE_BYTES as u64);
            let [a, b, c, d] = lines.to_le_bytes();
            (
                count,
                Layout::Legacy {
                    hashes,
                    lines,
                    line_bits,
                },
                [hashes, a, b, c, d],
            )
        } else {
            let (count, hashes) = local::plan(keys, size)?;
            (count, Layout::Local { hashes }, [BLOOM, 0, hashes, 0, 0])
        };
        let bits = Bits::zeroed(lines * LINE_BYTES as u64)?;
        Ok(Self {
            layout,
            bits,
            trailer,
        })
    }

    pub fn read(file: &mut Input, block: Range<usize>) -> Result<Self, Error> {
        let layout = Layout::of(&file[block.clone()])?;
        let end = block.end - TRAILER_BYTES;
        Ok(Self {
            layout,
            trailer: std::array::from_fn(|index| file[end + index]),
            bits: Bits::take(file, block.start..end)?,
        })
    }
}

impl Scheme for RocksDb {
    fn insert(&mut self, key: &[u8]) -> Result<bool, Error> {
        let (hash, bytes) = (self.layout.hash(key), self.bits.0.len());
        match self.layout {
            Layout::Local { hashes } => Ok(self.bits.set(local::positions(hash, hashes, bytes))),
            Layout::Legacy {
                hashes,
                lines,
                line_bits,
            } => Ok(self
                .bits
                .set(legacy::positions(hash as u32, hashes, lines, line_bits))),
            Layout::Ribbon(_) => Err(Error::Unsupported("adding a key to a Ribbon filter".into())),
        }
    }

    fn contains(&self, key: &[u8]) -> bool {
        self.layout.contains(&self.bits.0, key)
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.bits.0)?;
        out.write_all(&self.trailer)
    }

    fn info(&self) -> Info {
        let mut info = self.layout.describe(&self.bits.0);
        if let Layout::Legacy { .. } = self.layout {
            let passes = |trial: u32| self.layout.passes(&self.bits.0, stranger(trial.into()));
            info.estimated_rate = sampled_rate(1 << 18, passes).unwrap_or(info.estimated_rate);
        }
        info
    }
}
