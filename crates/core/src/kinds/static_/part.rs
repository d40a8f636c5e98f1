//! One system of equations as it is stored: a record, a table of shards, and blocks of columns.

use super::row::{BAND, Row, place, scale};
use crate::arch::apart;
use crate::base::error::{Error, Result};
use crate::base::storage::Source;

/// The bytes of a part's record, and of an entry in its table.
const RECORD: u64 = 16;
const ENTRY: u64 = 6;
/// A base has up to two parts, and so has an amendment.
const LAST_PART: u8 = 3;
/// The shortest part: a record, and a table of one shard.
pub(crate) const LEAST_BYTES: u64 = 32;

/// A part's record, and its place in the payload.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub(crate) start: u64,
    pub(crate) number: u8,
    pub(crate) shards: u32,
    pub(crate) blocks: u32,
    /// The blocks at the start that have `columns` words. The others have one more.
    pub(crate) narrow: u32,
    pub(crate) columns: u32,
}

/// A shard's seed and slots. It has none, or at least a band of them.
#[derive(Clone, Copy)]
pub(crate) struct Shard {
    pub(crate) seed: u8,
    pub(crate) first: u64,
    pub(crate) slots: u32,
}

/// A digest's equation, and where its slots are stored.
#[derive(Clone, Copy)]
pub(crate) struct Band {
    pub(crate) row: Row,
    /// Of the block with the first slot. The next block follows `columns` words later.
    pub(crate) offset: u64,
    pub(crate) columns: u32,
    /// The coefficients, lined up with that block's words and with the next one's.
    pub(crate) masks: [u64; 2],
}

/// The first and the last eight bytes of two entries.
#[inline(always)]
fn words(entries: &[u8; 12]) -> [u64; 2] {
    let word = |bytes: Option<&[u8; 8]>| bytes.map_or(0, |&bytes| u64::from_le_bytes(bytes));
    [word(entries.first_chunk()), word(entries.last_chunk())]
}

impl Part {
    /// The record at `start`, as it stands.
    #[inline(always)]
    pub(crate) fn unchecked(source: &mut impl Source, start: u64, number: u8) -> Result<Self> {
        source.with(
            start,
            #[inline(always)]
            |record: &[u8; RECORD as usize]| {
                let field = |i: usize| u32::from_le_bytes(record.as_chunks().0[i]);
                Self {
                    start,
                    number,
                    shards: field(0),
                    blocks: field(1),
                    narrow: field(2),
                    columns: field(3),
                }
            },
        )
    }

    /// The record at `start`, if its fields agree.
    #[inline(always)]
    pub(crate) fn read(source: &mut impl Source, start: u64, number: u8) -> Result<Self> {
        let part = Self::unchecked(source, start, number)?;
        if part.shards == 0 || part.narrow > part.blocks || part.columns >= u64::BITS {
            return Err(Error::Malformed);
        }
        Ok(part)
    }

    /// Whether no other part can follow.
    #[inline(always)]
    pub(crate) fn is_last(&self, source: &impl Source) -> bool {
        self.number == LAST_PART || self.end() + LEAST_BYTES > source.size()
    }

    #[inline(always)]
    pub(crate) fn next(&self, source: &mut impl Source) -> Result<Option<Self>> {
        if self.is_last(source) {
            Ok(None)
        } else {
            Self::read(source, self.end(), self.number + 1).map(Some)
        }
    }

    /// The offset of a shard's entry.
    #[inline(always)]
    pub(crate) const fn entry(&self, shard: u32) -> u64 {
        self.start + RECORD + ENTRY * shard as u64
    }

    /// The offset of a block.
    #[inline(always)]
    pub(crate) const fn block(&self, block: u32) -> u64 {
        let wide = block.saturating_sub(self.narrow) as u64;
        let first = (self.entry(self.shards) + ENTRY + 7) & !7;
        first + 8 * (block as u64 * self.columns as u64 + wide)
    }

    /// The words in a block.
    #[inline(always)]
    pub(crate) const fn width(&self, block: u32) -> u32 {
        self.columns + (block >= self.narrow) as u32
    }

    #[inline(always)]
    pub(crate) const fn end(&self) -> u64 {
        self.block(self.blocks)
    }

    /// The shard that two entries state, and 0 if it has a band of slots and lies inside the part.
    #[inline(always)]
    pub(crate) fn decode(&self, [entry, next]: [u64; 2]) -> (Shard, u64) {
        let (seed, first, end) = (entry as u8, entry << 16 >> 24, next >> 24);
        let (slots, band) = (end.wrapping_sub(first), u64::from(BAND));
        let room = (u64::from(self.blocks) * band).wrapping_sub(end);
        let doubts = (slots | slots.wrapping_sub(band)) >> 32 | room >> 63;
        let slots = slots as u32;
        (Shard { seed, first, slots }, doubts)
    }

    /// Reads a shard's entry and the next. Damage that would lead outside the part is an error.
    #[inline(always)]
    pub(crate) fn shard(&self, source: &mut impl Source, shard: u32) -> Result<Shard> {
        let entries = source.with(self.entry(shard), words)?;
        let (Shard { seed, first, .. }, end) = (self.decode(entries).0, entries[1] >> 24);
        match u32::try_from(end.wrapping_sub(first)) {
            Ok(slots @ (0 | BAND..)) if end <= u64::from(self.blocks) * u64::from(BAND) => {
                Ok(Shard { seed, first, slots })
            }
            _ => Err(Error::Malformed),
        }
    }

    /// Checks that the shards fill the blocks from end to end.
    pub(crate) fn check(&self, source: &mut impl Source) -> Result<()> {
        let mut end = 0;
        for shard in 0..self.shards {
            let Shard { first, slots, .. } = self.shard(source, shard)?;
            if first != end {
                return Err(Error::Malformed);
            }
            end += u64::from(slots);
        }
        if end.div_ceil(BAND.into()) == u64::from(self.blocks) {
            Ok(())
        } else {
            Err(Error::Malformed)
        }
    }

    /// The entry of a digest's shard and the next, from a payload in memory.
    #[inline(always)]
    pub(crate) fn entries_of(&self, payload: &[u8], digest: u64) -> Option<[u64; 2]> {
        let offset = self.entry(scale(apart(digest), self.shards));
        let last = payload.len().checked_sub(12)?;
        if offset > last as u64 {
            return None;
        }
        payload[offset as usize..].first_chunk().map(words)
    }

    /// A digest's shard.
    #[inline(always)]
    pub(crate) fn shard_of(&self, source: &mut impl Source, digest: u64) -> Result<Shard> {
        self.shard(source, scale(digest, self.shards))
    }

    /// A digest's band, which means nothing if its shard has no slots.
    #[inline(always)]
    pub(crate) fn band(&self, shard: Shard, digest: u64) -> Band {
        let row = Row::new(digest, self.number, shard.seed);
        let slot = shard.first + u64::from(place(row.0, shard.slots));
        let (block, shift) = ((slot / u64::from(BAND)) as u32, slot % u64::from(BAND));
        let coefficients = row.coefficients();
        Band {
            row,
            offset: self.block(block),
            columns: self.width(block),
            masks: [coefficients << shift, coefficients >> 1 >> (63 - shift)],
        }
    }
}

impl Band {
    /// Whether every column gives its bit of the row, reading only as far as the first that fails.
    #[inline(always)]
    pub(crate) fn holds(&self, source: &mut impl Source) -> Result<bool> {
        let ([low, high], mut target) = (self.masks, self.row.0);
        let mut offset = self.offset;
        for _ in 0..self.columns {
            let mut terms = u64::from_le_bytes(source.read(offset)?) & low;
            // A band that is a whole block may be the last one.
            if high != 0 {
                let next = source.read(offset + u64::from(8 * self.columns))?;
                terms ^= u64::from_le_bytes(next) & high;
            }
            if ((terms as u32 ^ (terms >> 32) as u32).count_ones() ^ target as u32) & 1 != 0 {
                return Ok(false);
            }
            (offset, target) = (offset + 8, target >> 1);
        }
        Ok(true)
    }
}
