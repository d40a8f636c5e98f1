//! The keys in a write-ahead log: those that were written, and may be in no table yet.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;

use bytes::Buf;
use xxhash_rust::xxh3::xxh3_64;

use super::log::{self, Record};
use crate::Error;
use crate::table::order::Order;
use crate::table::ranges::{Ends, Ranges};
use crate::table::wire::{string, take, varint};

/// A batch starts with its sequence number and its count.
const BATCH_HEADER_BYTES: u64 = 12;

#[derive(Debug, Default)]
pub struct Writes {
    /// The keys' hashes, sorted.
    hashes: Vec<u64>,
    /// Each column family's deleted ranges, until its order is known.
    unordered: BTreeMap<u64, Vec<Ends>>,
    deleted: Vec<Ranges>,
}

impl Writes {
    pub fn read(file: impl Read) -> Result<Self, Error> {
        let (mut writes, mut timestamp_bytes) = (Self::default(), HashMap::new());
        log::read(file, |record| match record {
            Record::Data(batch) => for_each_write(batch, |family, key, end| {
                let timestamp = timestamp_bytes.get(&family).copied().unwrap_or(0);
                let cut = |key: &[u8]| key.len().saturating_sub(timestamp);
                match end {
                    None => writes.hashes.push(xxh3_64(&key[..cut(key)])),
                    Some(end) => (writes.unordered.entry(family).or_default())
                        .push([key, end].map(|key| key[..cut(key)].into())),
                }
            }),
            Record::TimestampSizes(mut sizes) => {
                while !sizes.is_empty() {
                    let (family, size) = (sizes.try_get_u32_le()?, sizes.try_get_u16_le()?);
                    timestamp_bytes.insert(u64::from(family), usize::from(size));
                }
                Ok(())
            }
        })?;
        writes.hashes.sort_unstable();
        writes.hashes.dedup();
        Ok(writes)
    }

    /// Says how each column family sorts its keys. Until then, a deleted range may hold any key.
    pub fn set_orders(&mut self, order: impl Fn(u64) -> Option<Order>) {
        let families = std::mem::take(&mut self.unordered).into_iter();
        (self.deleted).extend(families.map(|(family, ranges)| Ranges::new(order(family), ranges)));
    }

    pub fn len(&self) -> u64 {
        self.hashes.len() as u64
    }

    pub fn contains(&self, key: &[u8]) -> bool {
        self.hashes.binary_search(&xxh3_64(key)).is_ok()
            || !self.unordered.is_empty()
            || self.deleted.iter().any(|ranges| ranges.contains(key))
    }
}

/// Visits the column family and key of each write or deletion, and the end of a deleted range.
fn for_each_write(
    mut batch: &[u8],
    mut visit: impl FnMut(u64, &[u8], Option<&[u8]>),
) -> Result<(), Error> {
    let bytes = &mut batch;
    take(bytes, BATCH_HEADER_BYTES)?;
    while let Some(&tag) = bytes.split_off_first() {
        let names_family = matches!(tag, 0x4..=0x6 | 0x8 | 0xe | 0x10 | 0x17 | 0x19);
        let family = if names_family { varint(bytes)? } else { 0 };
        let (has_key, other_strings) = match tag {
            // Deletions of a key, or of a range.
            0x0 | 0x4 | 0x7 | 0x8 | 0xe | 0xf => (true, 0),
            // Values, operands of merges, pointers to large values, and wide rows.
            0x1 | 0x2 | 0x5 | 0x6 | 0x10 | 0x11 | 0x16..=0x19 => (true, 1),
            // The marks of transactions, and the application's notes.
            0x9 | 0xd | 0x12 | 0x13 => (false, 0),
            0x3 | 0xa..=0xc => (false, 1),
            0x15 => (false, 2),
            _ => return Err(Error::Unsupported(format!("a logged write of type {tag}"))),
        };
        if has_key {
            let key = string(bytes)?;
            let end = matches!(tag, 0xe | 0xf).then(|| string(bytes));
            visit(family, key, end.transpose()?);
        }
        (0..other_strings).try_for_each(|_| string(bytes).map(drop))?;
    }
    Ok(())
}
