//! A table's footer, and its blocks with their checksums.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;

use bytes::Buf;

use super::compression::Method;
use super::wire::{masked_crc, varint};
use crate::Error;
use crate::error::require;

const LEVELDB: u64 = 0xdb47_7524_8b80_fb57;
const BLOCK_BASED: u64 = 0x88e2_41b7_85f4_cff7;
const PLAIN: u64 = 0x8242_2296_63bf_9564;
const OLD_PLAIN: u64 = 0x4f34_18eb_7a8f_13b8;
const CUCKOO: u64 = 0x9267_89d0_c5f1_7873;
const CRC32C: u8 = 1;
/// A compression type and a checksum follow every block.
pub const TRAILER_BYTES: u64 = 5;

fn magic(file: &[u8]) -> Option<u64> {
    file.last_chunk().copied().map(u64::from_le_bytes)
}

pub fn is_table(file: &[u8]) -> bool {
    matches!(
        magic(file),
        Some(LEVELDB | BLOCK_BASED | PLAIN | OLD_PLAIN | CUCKOO)
    )
}

pub fn damaged(how: &str) -> Error {
    Error::Malformed(format!("the table {how}"))
}

/// Where a block lies.
#[derive(Debug, Clone, Copy, Default)]
pub struct Handle {
    pub offset: u64,
    pub size: u64,
}

impl Handle {
    pub fn read(bytes: &mut &[u8]) -> Result<Self, Error> {
        Ok(Self {
            offset: varint(bytes)?,
            size: varint(bytes)?,
        })
    }
}

pub struct File<'a> {
    /// The file without its footer.
    pub blocks: &'a [u8],
    /// RocksDB's `format_version`. It is 0 in LevelDB's layout.
    pub version: u32,
    /// Whether RocksDB wrote the table. In version 0, only its properties tell.
    pub is_rocksdb: bool,
    pub metaindex: Handle,
    /// From version 6, the metaindex names the index instead.
    pub index: Option<Handle>,
    checksum_type: u8,
    /// From version 6, this and a block's offset go into its checksum. Otherwise 0.
    checksum_context: u32,
    /// The bytes that may still be checked, expanded or kept, so that blocks which overlap or
    /// expand without end cannot take long.
    allowance: Cell<usize>,
}

impl<'a> File<'a> {
    pub fn open(file: &'a [u8]) -> Result<Self, Error> {
        let footer_bytes = match magic(file) {
            Some(LEVELDB) => 48,
            Some(BLOCK_BASED) => 53,
            Some(PLAIN | OLD_PLAIN) => {
                return Err(Error::Unsupported("RocksDB's PlainTable".into()));
            }
            Some(CUCKOO) => return Err(Error::Unsupported("RocksDB's CuckooTable".into())),
            _ => return Err(damaged("does not end as a RocksDB or LevelDB table does")),
        };
        let end = file.len().checked_sub(footer_bytes);
        let (blocks, mut footer) = file.split_at(end.ok_or_else(|| damaged("has no footer"))?);
        let mut table = Self {
            blocks,
            version: 0,
            is_rocksdb: magic(file) == Some(BLOCK_BASED),
            metaindex: Handle::default(),
            index: None,
            checksum_type: CRC32C,
            checksum_context: 0,
            allowance: file
                .len()
                .saturating_mul(256)
                .min(file.len().saturating_add(1 << 30))
                .into(),
        };
        let whole_footer = footer;
        let u32_at = |at: usize| (&whole_footer[at..]).get_u32_le();
        if table.is_rocksdb {
            (table.checksum_type, table.version) = (footer.get_u8(), u32_at(41));
        }
        match table.version {
            0..=5 => {
                table.metaindex = Handle::read(&mut footer)?;
                table.index = Some(Handle::read(&mut footer)?);
            }
            6 | 7 => {
                table.checksum_context = u32_at(9);
                let mut covered = whole_footer.to_vec();
                covered[5..9].fill(0);
                table.verify(&covered, blocks.len() as u64, u32_at(5))?;
                let size = u64::from(u32_at(13));
                let offset = (blocks.len() as u64).wrapping_sub(size + TRAILER_BYTES);
                table.metaindex = Handle { offset, size };
            }
            version => return Err(Error::Unsupported(format!("SST format_version {version}"))),
        }
        Ok(table)
    }

    /// Counts `bytes` against what one table may cost.
    pub fn spend(&self, bytes: usize) -> Result<(), Error> {
        let rest = self.allowance.get().checked_sub(bytes);
        self.allowance
            .set(rest.ok_or_else(|| damaged("has an implausibly large index"))?);
        Ok(())
    }

    /// `covered` is not empty.
    fn verify(&self, covered: &[u8], offset: u64, stored: u32) -> Result<(), Error> {
        let checksum = match self.checksum_type {
            0 => return Ok(()),
            CRC32C => masked_crc(covered),
            2 => xxhash_rust::xxh32::xxh32(covered, 0),
            3 => xxhash_rust::xxh64::xxh64(covered, 0) as u32,
            4 => {
                let (most, last) = covered.split_at(covered.len() - 1);
                xxhash_rust::xxh3::xxh3_64(most) as u32
                    ^ u32::from(last[0]).wrapping_mul(0x6b90_83d9)
            }
            other => return Err(Error::Unsupported(format!("SST checksum type {other}"))),
        };
        let context = match self.checksum_context {
            0 => 0,
            base => base ^ (offset as u32).wrapping_add((offset >> 32) as u32),
        };
        require!(
            checksum.wrapping_add(context) == stored,
            Malformed,
            "the table's block at offset {offset} fails its checksum"
        );
        Ok(())
    }

    /// Checks a block, and gives its place and compression type.
    fn checked(&self, Handle { offset, size }: Handle) -> Result<(Range<usize>, u8), Error> {
        if offset.saturating_add(size).saturating_add(TRAILER_BYTES) > self.blocks.len() as u64 {
            return Err(damaged("places a block beyond its end"));
        }
        let (start, size) = (offset as usize, size as usize);
        self.spend(size)?;
        let (covered, mut stored) = self.blocks[start..].split_at(size + 1);
        self.verify(covered, offset, stored.get_u32_le())?;
        Ok((start..start + size, covered[size]))
    }

    /// The place of a filter's block, which the engines never compress.
    pub fn filter(&self, handle: Handle) -> Result<Range<usize>, Error> {
        let (place, compression) = self.checked(handle)?;
        require!(compression == 0, Unsupported, "a compressed filter block");
        Ok(place)
    }

    pub fn block(&self, handle: Handle) -> Result<Cow<'a, [u8]>, Error> {
        let (place, compression) = self.checked(handle)?;
        let mut block = &self.blocks[place];
        let method = match compression {
            0 => return Ok(block.into()),
            code if self.is_rocksdb => Method::of_rocksdb(code)?,
            code => Method::of_leveldb(code)?,
        };
        // RocksDB puts the expanded length first, in more methods from version 2 on.
        let length = match (method, self.version) {
            _ if !self.is_rocksdb => u64::MAX,
            (Method::Snappy, _) | (Method::Zlib | Method::Bzip2, 0 | 1) => u64::MAX,
            (Method::Lz4, 0 | 1) => block.try_get_u64_le()?,
            _ => varint(&mut block)?,
        };
        let expanded = method.expand(block, length.min(self.allowance.get() as u64) as usize)?;
        self.spend(expanded.len())?;
        Ok(expanded.into())
    }
}
