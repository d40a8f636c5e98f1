//! Finds the filter in a block-based SST file.

use std::collections::HashMap;

use bytes::Buf;
use leb128::read::unsigned as varint;

use crate::error::require;
use crate::{Error, leveldb};

const MAGIC: [u8; 8] = 0x88e2_41b7_85f4_cff7_u64.to_le_bytes();
const FOOTER_BYTES: usize = 53;
/// A compression type and a checksum follow every block.
const TRAILER_BYTES: u64 = 5;

const FULL_FILTER: &[u8] = b"fullfilter.rocksdb.BuiltinBloomFilter";
const PROPERTIES: &[u8] = b"rocksdb.properties";
const WHOLE_KEY_FILTERING: &[u8] = b"rocksdb.block.based.table.whole.key.filtering";

/// The table's filter block, or `None` if `file` is not a table.
pub(super) fn filter_block(file: &[u8]) -> Result<Option<&[u8]>, Error> {
    require!(
        !file.ends_with(&leveldb::TABLE_MAGIC),
        Unsupported,
        "a table in LevelDB's layout"
    );
    if !file.ends_with(&MAGIC) {
        return Ok(None);
    }
    let (table, index) = Table::open(file)?;
    let index = entries(index)?;
    let Some(filter) = index.get(FULL_FILTER) else {
        let has = |prefix: &[u8]| index.keys().any(|name| name.starts_with(prefix));
        let what = if has(b"partitionedfilter.") {
            "RocksDB's partitioned filter"
        } else if has(b"filter.") {
            "RocksDB's legacy block-based filter"
        } else if has(b"fullfilter.") {
            "a custom RocksDB filter policy"
        } else {
            "a table that was written without a filter"
        };
        return Err(Error::Unsupported(what.into()));
    };
    let properties = index
        .get(PROPERTIES)
        .ok_or_else(|| damaged("has no properties"))?;
    let properties = entries(table.block_at(properties)?)?;
    // Whole keys would all look absent from such a filter.
    require!(
        properties
            .get(WHOLE_KEY_FILTERING)
            .is_some_and(|value| value == b"1"),
        Unsupported,
        "a RocksDB filter of prefixes alone (whole_key_filtering off)"
    );
    table.block_at(filter).map(Some)
}

fn damaged(how: &str) -> Error {
    Error::Malformed(format!("the SST file {how}"))
}

struct Table<'a> {
    /// The file without its footer.
    blocks: &'a [u8],
    checksum_type: u8,
    /// From format version 6, this and a block's offset go into its checksum. Otherwise 0.
    checksum_context: u32,
}

impl<'a> Table<'a> {
    /// Reads the footer, and gives the metaindex block too.
    fn open(file: &'a [u8]) -> Result<(Self, &'a [u8]), Error> {
        let (blocks, footer) = file
            .split_last_chunk::<FOOTER_BYTES>()
            .ok_or_else(|| damaged("has no footer"))?;
        let u32_at = |at: usize| (&footer[at..]).get_u32_le();
        let mut table = Self {
            blocks,
            checksum_type: footer[0],
            checksum_context: 0,
        };
        let index = match u32_at(41) {
            1..=5 => table.block_at(&footer[1..])?,
            6 | 7 => {
                table.checksum_context = u32_at(9);
                let size = u64::from(u32_at(13));
                table.block(
                    (blocks.len() as u64).wrapping_sub(size + TRAILER_BYTES),
                    size,
                )?
            }
            version => return Err(Error::Unsupported(format!("SST format_version {version}"))),
        };
        Ok((table, index))
    }

    fn block_at(&self, mut handle: &[u8]) -> Result<&'a [u8], Error> {
        self.block(varint(&mut handle)?, varint(&mut handle)?)
    }

    fn block(&self, offset: u64, size: u64) -> Result<&'a [u8], Error> {
        let end = offset.saturating_add(size).saturating_add(TRAILER_BYTES);
        require!(
            end <= self.blocks.len() as u64,
            Malformed,
            "the SST file places a block beyond its end"
        );
        let (covered, mut stored) = self.blocks[offset as usize..].split_at(size as usize + 1);
        let (block, compression) = (&covered[..size as usize], covered[size as usize]);
        require!(
            compression == 0,
            Unsupported,
            "a compressed metadata block in an SST file"
        );
        let checksum = match self.checksum_type {
            0 => return Ok(block),
            1 => crc32c::crc32c(covered)
                .rotate_right(15)
                .wrapping_add(0xa282_ead8),
            2 => xxhash_rust::xxh32::xxh32(covered, 0),
            3 => xxhash_rust::xxh64::xxh64(covered, 0) as u32,
            // The compression byte goes in by a product, which is 0 here.
            4 => xxhash_rust::xxh3::xxh3_64(block) as u32,
            other => return Err(Error::Unsupported(format!("SST checksum type {other}"))),
        };
        let context = match self.checksum_context {
            0 => 0,
            base => base ^ (offset as u32).wrapping_add((offset >> 32) as u32),
        };
        require!(
            checksum.wrapping_add(context) == stored.get_u32_le(),
            Malformed,
            "the SST file's block at offset {offset} fails its checksum"
        );
        Ok(block)
    }
}

/// Decodes a block of names and values, in which each name reuses the start of the one before.
fn entries(block: &[u8]) -> Result<HashMap<Vec<u8>, &[u8]>, Error> {
    /// Longer names are not ones that we look for, and could multiply the block's size in memory.
    const MAX_NAME_BYTES: usize = 128;
    let broken = || damaged("has a damaged metadata block");
    let (body, restarts) = block.split_last_chunk::<4>().ok_or_else(broken)?;
    let restart_bytes = (u32::from_le_bytes(*restarts) as usize).saturating_mul(4);
    let mut rest = &body[..body.len().checked_sub(restart_bytes).ok_or_else(broken)?];
    let (mut entries, mut name) = (HashMap::new(), Vec::new());
    while !rest.is_empty() {
        let mut length = || usize::try_from(varint(&mut rest)?).map_err(|_| broken());
        let (shared, fresh, value) = (length()?, length()?, length()?);
        name.truncate(shared);
        name.extend(rest.split_off(..fresh).ok_or_else(broken)?);
        name.truncate(MAX_NAME_BYTES);
        entries.insert(name.clone(), rest.split_off(..value).ok_or_else(broken)?);
    }
    Ok(entries)
}
