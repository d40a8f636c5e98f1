//! The record that starts a payload, and the size that a table has for what it holds.

use crate::base::error::{Error, Result};
use crate::base::geometry::{Geometry, MAX_COUNT};
use crate::base::storage::Source;
use crate::kinds::layout::RECORD;

/// A block has 2^6 homes, and a table has at least as many homes as fingerprints.
pub(super) const HOME_BITS: u32 = 6;
pub(super) const HOMES: u32 = 1 << HOME_BITS;
/// The bytes of a block's line in the directory.
pub(super) const LINE: u64 = 4;
/// Blocks lie in an area of a whole number of these.
const AREA_STEP: u64 = 32;
/// A stride counts sixteenths of a byte.
const STRIDE_BITS: u32 = 4;
/// The stride of an empty table, and the least that a table of two blocks has.
const FIRST_STRIDE: u64 = 1280;
/// The bits that a block takes with no fingerprint: 65 marks, and up to 7 that fill its last byte.
const BLOCK_BITS: u64 = 72;
/// A table that has lost keys halves its blocks below this many fingerprints for each.
const SPARSE: u64 = 28;

/// What a table holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Load {
    pub(super) fingerprints: u64,
    /// The digits of the counts of repeated fingerprints.
    pub(super) digits: u64,
}

impl Load {
    pub(super) const NONE: Self = Self {
        fingerprints: 0,
        digits: 0,
    };

    #[inline(always)]
    pub(super) fn read(source: &mut impl Source) -> Result<Self> {
        let [fingerprints, digits] = pair(source, 0)?;
        Ok(Self {
            fingerprints: fingerprints & MAX_COUNT,
            digits: digits & MAX_COUNT,
        })
    }
}

/// How a table is laid out.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Shape {
    /// There are 2^`level` blocks, and at least two.
    pub(super) level: u32,
    /// The bits of a remainder: those of a fingerprint that its block and home do not tell.
    pub(super) width: u32,
    /// The distance from one block's own place to the next one's.
    pub(super) stride: u64,
}

#[inline(always)]
fn pair(source: &mut impl Source, offset: u64) -> Result<[u64; 2]> {
    source.with::<16, _>(offset, |both| {
        let words = both.as_chunks().0;
        [u64::from_le_bytes(words[0]), u64::from_le_bytes(words[1])]
    })
}

impl Shape {
    /// That of an empty table, for fingerprints of `bits` bits.
    #[inline(always)]
    pub(super) const fn first(bits: u8) -> Self {
        Self {
            level: 1,
            width: (bits as u32).wrapping_sub(HOME_BITS + 1),
            stride: FIRST_STRIDE,
        }
    }

    /// The one shape that inserts give a table with this load, which is within the ceiling.
    pub(super) const fn of(geometry: &Geometry, load: Load) -> Self {
        let mut level = 1;
        while (HOMES as u64) << level < load.fingerprints {
            level += 1;
        }
        Self::at_level(geometry, level, load)
    }

    /// Strides are sixteenths of the one for the level's most fingerprints, so that a table is
    /// snug at its ceiling. Counts can take a table past that, by steps of up to an eighth.
    const fn at_level(geometry: &Geometry, level: u32, load: Load) -> Self {
        let width = geometry.hashes as u32 - HOME_BITS - level;
        let mut shape = Self {
            level,
            width,
            stride: 0,
        };
        let homes = (HOMES as u64) << level;
        let fingerprints = if homes < geometry.capacity {
            homes
        } else {
            geometry.capacity
        };
        let most = shape.bits(Load {
            fingerprints,
            digits: 0,
        });
        let full = ((9 * most - 1) >> (level + 2)) + 1;
        let mut sixteenths: u64 = 1;
        loop {
            shape.stride = (full * sixteenths).div_ceil(16);
            if level == 1 && shape.stride < FIRST_STRIDE {
                shape.stride = FIRST_STRIDE;
            }
            if shape.has_room(load) {
                return shape;
            }
            sixteenths += 1 << (sixteenths | 8).ilog2() >> 3;
        }
    }

    /// The most bits that the blocks take.
    #[inline(always)]
    const fn bits(self, load: Load) -> u64 {
        load.fingerprints * (self.width as u64 + 1) + 16 * load.digits + (BLOCK_BITS << self.level)
    }

    /// Whether the blocks leave a tenth of their places empty, so that few push the next along.
    #[inline(always)]
    const fn has_room(self, load: Load) -> bool {
        20 * self.bits(load) <= 9 * (self.stride << self.level)
    }

    /// Whether a table can keep this shape as it gains keys.
    #[inline(always)]
    pub(super) const fn holds(self, load: Load) -> bool {
        load.fingerprints <= (HOMES as u64) << self.level && self.has_room(load)
    }

    /// The shape to take after losing a key. It lags behind `of`, so that a key that comes and
    /// goes does not move the whole table each time.
    pub(super) const fn shrunk(self, geometry: &Geometry, load: Load) -> Self {
        // A table that is too crowded to shrink is not tried again for each key.
        if (load.fingerprints + load.digits) & (self.blocks() - 1) >> 3 != 0 {
            self
        } else if self.level > 1 && load.fingerprints < SPARSE << self.level {
            Self::of(geometry, load)
        } else if 8 * self.bits(load) < 3 * (self.stride << self.level) {
            Self::at_level(geometry, self.level, load)
        } else {
            self
        }
    }

    #[inline(always)]
    pub(super) const fn blocks(self) -> u64 {
        1 << self.level
    }

    /// Where a block starts in the area, unless those before it push it along.
    #[inline(always)]
    pub(super) const fn place(self, block: u64) -> u64 {
        block.wrapping_mul(self.stride) >> STRIDE_BITS
    }

    /// The area's length, if the last block ends at `end`.
    pub(super) const fn area(self, end: u64) -> u64 {
        let places = self.place(self.blocks());
        (if end > places { end } else { places }).div_ceil(AREA_STEP) * AREA_STEP
    }

    /// The payload's length, if the last block ends at `end`.
    pub(super) const fn bytes(self, end: u64) -> u64 {
        RECORD as u64 + self.area(end) + LINE * self.blocks()
    }

    /// Refuses what would let a shift or a sum overflow, whatever a device returns.
    #[inline(always)]
    pub(super) fn read(geometry: &Geometry, source: &mut impl Source) -> Result<Self> {
        let [level, stride] = pair(source, 16)?;
        let width = u64::from(geometry.hashes)
            .wrapping_sub(level)
            .wrapping_sub(HOME_BITS.into());
        if level.wrapping_sub(1) >= 42 || width.wrapping_sub(1) >= 57 || stride >= 1 << 18 {
            return Err(Error::Malformed);
        }
        Ok(Self {
            level: level as u32,
            width: width as u32,
            stride,
        })
    }

    pub(super) const fn write(self, load: Load, payload: &mut [u8]) -> Result<()> {
        let Some(record) = payload.first_chunk_mut() else {
            return Err(Error::Truncated);
        };
        *record = self.record(load);
        Ok(())
    }

    pub(super) const fn record(self, load: Load) -> [u8; RECORD] {
        let fields = [
            load.fingerprints,
            load.digits,
            self.level as u64,
            self.stride,
        ];
        let mut record = [0; RECORD];
        let mut at = 0;
        while at < fields.len() * 8 {
            record[at] = (fields[at / 8] >> (at % 8 * 8)) as u8;
            at += 1;
        }
        record
    }
}
