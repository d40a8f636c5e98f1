//! From counts and a rate to the shape of a part, in arithmetic that every machine does alike.

use super::part::Part;
use super::row::BAND;
use crate::base::error::{Error, Result};

/// The keys in a shard, on average and at most. Larger shards need more tries, and smaller ones
/// more table.
const SHARD_KEYS: u64 = 1024;
/// This leaves room for an exact list's second part, which has up to three rows for each key.
pub(crate) const MAX_KEYS: u64 = 1 << 36;
/// The number of digests.
const DIGESTS: f64 = (1u128 << 64) as f64;
/// The share of all digests, in the fixed point of [`Plan::narrow`].
pub(crate) const ALL: u64 = 1 << 32;

/// What is known of a part before it is solved.
#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub(crate) rows: u64,
    pub(crate) shards: u32,
    pub(crate) columns: u32,
    /// The share of digests that may go without one more column.
    pub(crate) narrow: u64,
}

/// The rate of strangers whose digest is a key's.
pub(crate) const fn collisions(keys: u64) -> f64 {
    keys as f64 / DIGESTS
}

impl Plan {
    /// A part that passes strangers at `rate`, which is from 2^−63 to 1.
    const fn new(rows: u64, mut rate: f64) -> Self {
        let mut columns = 0;
        while rate <= 0.5 {
            (rate, columns) = (2.0 * rate, columns + 1);
        }
        Self {
            rows,
            shards: (rows.saturating_sub(1) / SHARD_KEYS + 1) as u32,
            columns,
            narrow: ((2.0 * rate - 1.0) * ALL as f64) as u64,
        }
    }

    /// The first part for `keys` distinct keys and `excluded` others.
    pub(crate) const fn first(keys: u64, excluded: u64, rate: f64) -> Result<Self> {
        if keys > MAX_KEYS {
            return Err(Error::TooLarge);
        }
        if rate < 4.0 * collisions(if keys == 0 { 1 } else { keys }) {
            return Err(Error::RateUnreachable);
        }
        let mut rate = rate - collisions(keys);
        if keys > 0 && excluded > 0 {
            // The second part halves the rate. It pays a bit for each excluded key that gets
            // there, so a column here is worth its bits while it stops more of them than `keys`.
            let (mut most, mut passing) = (1.0, excluded);
            while passing / 2 >= keys {
                (most, passing) = (most / 2.0, passing / 2);
            }
            rate = if 2.0 * rate < most { 2.0 * rate } else { most };
        }
        Ok(Self::new(keys, rate))
    }

    /// The exact column, for the keys and the excluded keys that pass the first part.
    #[cfg(feature = "alloc")]
    pub(crate) const fn second(keys: u64, passed: u64) -> Result<Self> {
        match keys.checked_add(passed) {
            Some(rows) if rows < 4 * MAX_KEYS => Ok(Self::new(rows, 0.5)),
            _ => Err(Error::TooLarge),
        }
    }

    /// The columns that some block has.
    #[cfg(feature = "alloc")]
    pub(crate) const fn width(&self) -> usize {
        self.columns as usize + (self.narrow < ALL) as usize
    }

    /// The bytes that a build all but never passes. Its shards may need more spare slots than
    /// usual, and more of its keys may fall in the wide blocks.
    pub(crate) const fn most_bytes(&self) -> u64 {
        let unlucky = Self {
            rows: self.rows + 6 + 4 * (self.shards as u64).isqrt(),
            ..*self
        };
        let has_wide_blocks = self.narrow < ALL;
        unlucky.bytes() + has_wide_blocks as u64 * (8 + self.rows.isqrt() / 3)
    }

    /// The bytes that the part is expected to take. A shard has 4.2 spare slots on average.
    pub(crate) const fn bytes(&self) -> u64 {
        let band = BAND as u64;
        let slots = self.rows + self.shards as u64 * 21 / 5;
        let blocks = if self.rows == 0 {
            0
        } else {
            slots.div_ceil(band)
        };
        let narrow = if self.narrow == ALL {
            blocks
        } else {
            let slot = ((slots as u128 * self.narrow as u128) >> 32) as u64;
            let (slot, last) = (slot.saturating_sub(band / 2), slots.saturating_sub(band));
            (if slot < last { slot } else { last }) / band
        };
        let part = Part {
            start: 0,
            number: 0,
            shards: self.shards,
            blocks: blocks as u32,
            narrow: narrow as u32,
            columns: self.columns,
        };
        part.end()
    }
}
