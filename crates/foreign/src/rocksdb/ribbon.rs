//! The Ribbon filter: the solution of one linear equation over GF(2) for each key.
//!
//! Slots come in blocks of 128, and a block has a 16-byte segment for each of its columns. A key
//! picks 128 slots in a row, and passes if the parity of its picks is right in every column.

use crate::Error;
use crate::error::require;

const SLOTS: u64 = 128;
const SEGMENT_BYTES: usize = 16;
const MAX_COLUMNS: u64 = 32;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Ribbon {
    seed: u32,
    blocks: u64,
    /// The columns of every block but the narrow ones.
    pub columns: u64,
    /// This many blocks, at the start, have one column fewer.
    narrow_blocks: u64,
}

impl Ribbon {
    pub fn new(seed: u8, blocks: u32, bytes: usize) -> Result<Self, Error> {
        let (blocks, segments) = (u64::from(blocks), (bytes / SEGMENT_BYTES) as u64);
        let columns = segments.div_ceil(blocks.max(1));
        let narrow_blocks = columns * blocks - segments.min(columns * blocks);
        // Even at one bit a key, most blocks have a column. A cut file is unlikely to fit this.
        let is_plausible = (blocks..=4 * MAX_COLUMNS * blocks).contains(&(2 * segments));
        require!(
            blocks >= 2 && is_plausible && bytes.is_multiple_of(SEGMENT_BYTES),
            Malformed,
            "a Ribbon filter of {bytes} bytes cannot have {blocks} blocks"
        );
        let seed = u64::from(seed).wrapping_mul(0xc782_19a2_3eea_dd03) as u32;
        Ok(Self {
            seed: seed ^ ((seed & 0xf0f0_f0f0) >> 4),
            blocks,
            // Bytes beyond the most columns are padding.
            columns: columns.min(MAX_COLUMNS),
            narrow_blocks: if columns > MAX_COLUMNS {
                0
            } else {
                narrow_blocks
            },
        })
    }

    fn starts(&self) -> u64 {
        (self.blocks - 1) * SLOTS + 1
    }

    pub fn contains(&self, solution: &[u8], hash: u64) -> bool {
        let hash = (hash ^ u64::from(self.seed)).wrapping_mul(0x6193_d459_236a_3a0d);
        let start = ((u128::from(hash) * u128::from(self.starts())) >> 64) as u64;
        let mixed = hash.wrapping_mul(0xc28f_8282_2b65_0bed);
        let picks = u128::from(mixed) << 64 | u128::from(mixed ^ 0xc367_844a_6e52_731d) | 1;
        let parities = mixed.swap_bytes();

        let (block, shift) = (start / SLOTS, start % SLOTS);
        let first = block * self.columns - block.min(self.narrow_blocks);
        let columns = self.columns - u64::from(block < self.narrow_blocks);
        let segments = solution.as_chunks::<SEGMENT_BYTES>().0;
        let segment = |index: u64| u128::from_le_bytes(segments[index as usize]);
        (0..columns).all(|column| {
            let mut slots = segment(first + column) >> shift;
            if shift > 0 {
                slots |= segment(first + columns + column) << (SLOTS - shift);
            }
            u64::from((slots & picks).count_ones()) & 1 == (parities >> column) & 1
        })
    }

    /// Each column halves the rate.
    pub fn rate(&self) -> f64 {
        let narrow = (self.narrow_blocks * SLOTS) as f64 / self.starts() as f64;
        (1.0 + narrow) * 0.5_f64.powi(self.columns as i32)
    }

    /// A solution does not tell how many keys it was made for. RocksDB fills 96 to 98% of
    /// the slots, less in a larger filter.
    pub fn keys(&self) -> f64 {
        let slots = (self.blocks * SLOTS) as f64;
        slots / (1.0 + 0.0022 * slots.log2()).max(1.02)
    }
}
