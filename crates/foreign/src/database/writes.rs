//! The keys in a write-ahead log: those that were written, and may be in no table yet.

use std::collections::HashMap;
use std::io::Read;

use bytes::Buf;
use xxhash_rust::xxh3::xxh3_64;

use super::log::{self, Record};
use crate::Error;
use crate::table::wire::{string, take, varint};

/// A batch starts with its sequence number and its count.
const BATCH_HEADER_BYTES: u64 = 12;

/// The keys' hashes, sorted.
#[derive(Debug)]
pub struct Writes(Vec<u64>);

impl Writes {
    pub fn read(file: impl Read) -> Result<Self, Error> {
        let (mut hashes, mut timestamp_bytes) = (Vec::new(), HashMap::new());
        log::read(file, |record| match record {
            Record::Data(batch) => for_each_key(batch, |family, key| {
                let timestamp = timestamp_bytes.get(&family).copied().unwrap_or(0);
                hashes.push(xxh3_64(&key[..key.len().saturating_sub(timestamp)]));
            }),
            Record::TimestampSizes(mut sizes) => {
                while !sizes.is_empty() {
                    let (family, size) = (sizes.try_get_u32_le()?, sizes.try_get_u16_le()?);
                    timestamp_bytes.insert(u64::from(family), usize::from(size));
                }
                Ok(())
            }
        })?;
        hashes.sort_unstable();
        hashes.dedup();
        Ok(Self(hashes))
    }

    pub fn len(&self) -> u64 {
        self.0.len() as u64
    }

    pub fn contains(&self, key: &[u8]) -> bool {
        self.0.binary_search(&xxh3_64(key)).is_ok()
    }
}

/// Visits the column family and key of each write or deletion of one key.
fn for_each_key(mut batch: &[u8], mut visit: impl FnMut(u64, &[u8])) -> Result<(), Error> {
    let bytes = &mut batch;
    take(bytes, BATCH_HEADER_BYTES)?;
    while let Some(&tag) = bytes.split_off_first() {
        let names_family = matches!(tag, 0x4..=0x6 | 0x8 | 0xe | 0x10 | 0x17 | 0x19);
        let family = if names_family { varint(bytes)? } else { 0 };
        let (has_key, other_strings) = match tag {
            // Deletions.
            0x0 | 0x4 | 0x7 | 0x8 => (true, 0),
            // Values, operands of merges, pointers to large values, and wide rows.
            0x1 | 0x2 | 0x5 | 0x6 | 0x10 | 0x11 | 0x16..=0x19 => (true, 1),
            // The marks of transactions, the application's notes, and deleted ranges.
            0x9 | 0xd | 0x12 | 0x13 => (false, 0),
            0x3 | 0xa..=0xc => (false, 1),
            0xe | 0xf | 0x15 => (false, 2),
            _ => return Err(Error::Unsupported(format!("a logged write of type {tag}"))),
        };
        if has_key {
            visit(family, string(bytes)?);
        }
        (0..other_strings).try_for_each(|_| string(bytes).map(drop))?;
    }
    Ok(())
}
