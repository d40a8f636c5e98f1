//! Finding a block: the directory, and how a fingerprint divides.

use super::shape::{HOME_BITS, HOMES, LINE, Load, Shape};
use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::storage::{Source, part_mut};
use crate::kinds::layout::RECORD;

/// What a line of the directory has room for. Keys that are hashed fairly never come near these.
pub(super) const MOST_FINGERPRINTS: u32 = 255;
const MOST_DIGITS: u32 = 1023;
const MOST_PUSH: u64 = (1 << 14) - 1;

/// Where a block is, and what it holds.
#[derive(Clone, Copy)]
pub(super) struct Block {
    /// The offset in the payload.
    pub(super) start: u64,
    pub(super) fingerprints: u32,
    pub(super) digits: u32,
}

impl Block {
    pub(super) const EMPTY: Self = Self {
        start: 0,
        fingerprints: 0,
        digits: 0,
    };

    /// The bit of the payload at which a remainder starts.
    #[inline(always)]
    pub(super) fn remainder(self, index: u32, width: u32) -> u64 {
        self.start * 8 + u64::from(HOMES + 1 + self.fingerprints + index * width)
    }

    /// The offset of the counts.
    #[inline(always)]
    pub(super) fn counts(self, width: u32) -> u64 {
        self.remainder(self.fingerprints, width).div_ceil(8)
    }

    #[inline(always)]
    pub(super) fn end(self, width: u32) -> u64 {
        self.counts(width) + 2 * u64::from(self.digits)
    }

    #[inline(always)]
    pub(super) fn len(self, width: u32) -> u64 {
        Self { start: 0, ..self }.end(width)
    }
}

impl Load {
    pub(super) fn add(&mut self, block: Block) {
        self.fingerprints += u64::from(block.fingerprints);
        self.digits += u64::from(block.digits);
    }
}

/// A shape, and the offsets of its two parts in a payload.
#[derive(Clone, Copy)]
pub(super) struct Table {
    pub(super) shape: Shape,
    pub(super) area: u64,
    pub(super) directory: u64,
}

impl Table {
    #[inline(always)]
    pub(super) fn read(geometry: &Geometry, source: &mut impl Source) -> Result<Self> {
        let shape = Shape::read(geometry, source)?;
        let directory = source.size().checked_sub(LINE * shape.blocks());
        Ok(Self {
            shape,
            area: RECORD as u64,
            directory: directory.ok_or(Error::Malformed)?,
        })
    }

    /// The block of a fingerprint, which is kept in the highest bits of a word as in its digest.
    #[inline(always)]
    pub(super) fn index(&self, fingerprint: u64) -> u64 {
        fingerprint >> (64 - self.shape.level)
    }

    #[inline(always)]
    pub(super) fn home(&self, fingerprint: u64) -> u32 {
        (fingerprint >> (64 - HOME_BITS - self.shape.level)) as u32 % HOMES
    }

    #[inline(always)]
    pub(super) fn remainder(&self, fingerprint: u64) -> u64 {
        fingerprint << (self.shape.level + HOME_BITS) >> (64 - self.shape.width)
    }

    #[inline(always)]
    pub(super) fn place(&self, index: u64) -> u64 {
        self.area + self.shape.place(index)
    }

    #[inline(always)]
    pub(super) fn line_offset(&self, index: u64) -> u64 {
        self.directory + LINE * index
    }

    #[inline(always)]
    pub(super) fn block(&self, source: &mut impl Source, index: u64) -> Result<Block> {
        let line = source.with(self.line_offset(index), |line| u32::from_le_bytes(*line))?;
        Ok(Block {
            start: self.place(index) + u64::from(line >> 18),
            fingerprints: line & MOST_FINGERPRINTS,
            digits: line >> 8 & MOST_DIGITS,
        })
    }

    /// A block's line in the directory, if one can describe it.
    #[inline(always)]
    pub(super) fn line(&self, index: u64, block: Block) -> Result<u32> {
        let push = block.start.wrapping_sub(self.place(index));
        if push > MOST_PUSH || block.fingerprints > MOST_FINGERPRINTS {
            return Err(Error::Crowded);
        }
        Ok(block.fingerprints | block.digits << 8 | (push as u32) << 18)
    }

    #[inline(always)]
    pub(super) fn set(&self, payload: &mut [u8], index: u64, block: Block) -> Result<()> {
        let line = self.line(index, block)?.to_le_bytes();
        let place = part_mut(payload, self.line_offset(index), LINE)?.first_chunk_mut();
        *place.ok_or(Error::Malformed)? = line;
        Ok(())
    }

    /// Checks the record and the directory. A block's own bits are checked when it is decoded.
    pub(super) fn validate(geometry: &Geometry, source: &mut impl Source) -> Result<()> {
        if source.size() < RECORD as u64 {
            return Err(Error::Malformed);
        }
        let table = Self::read(geometry, source)?;
        let (shape, mut load, mut end) = (table.shape, Load::NONE, table.area);
        for index in 0..shape.blocks() {
            let block = table.block(source, index)?;
            if block.start != end.max(table.place(index)) {
                return Err(Error::Malformed);
            }
            load.add(block);
            end = block.end(shape.width);
        }
        let agrees = source.read(0)? == shape.record(load)
            && source.size() >= shape.bytes(end - table.area)
            && shape.holds(load)
            && load.fingerprints <= geometry.capacity
            && (load.digits == 0 || geometry.is_removable());
        agrees.then_some(()).ok_or(Error::Malformed)
    }
}
