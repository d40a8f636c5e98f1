//! A filter's kind and size, as data. `dispatch` asks the kind what they come to.

use crate::base::error::{Error, Result};
use crate::base::names::Kind;

/// The header keeps counts and lengths in 48 bits.
pub(crate) const MAX_COUNT: u64 = (1 << 48) - 1;
pub(crate) const MAX_HASHES: u8 = 64;

/// A filter's kind and size, and the key count and rate that it was planned for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Geometry {
    pub(crate) kind: Kind,
    pub(crate) hashes: u8,
    pub(crate) generations: u8,
    pub(crate) cells: u64,
    pub(crate) capacity: u64,
    pub(crate) rate: f64,
}

impl Geometry {
    /// The kind.
    pub const fn kind(&self) -> Kind {
        self.kind
    }

    /// The number of bits, m; for a counting filter, of counters. For a window it is that of one
    /// generation, and for a scalable filter that of the first layer. For an elastic filter it is
    /// the most copies of a key that are counted: 1, or 2^32 − 1 if it is removable.
    pub const fn cells(&self) -> u64 {
        self.cells
    }

    /// The number of cells that a key sets, k: 4, 8 or 16 for a blocked filter, else 1 to 64. For an
    /// elastic filter it is the bits in a fingerprint.
    pub const fn hashes(&self) -> u8 {
        self.hashes
    }

    /// A window's or timed filter's number of generations, at least 2. It is 0 for other kinds.
    pub const fn generations(&self) -> u8 {
        self.generations
    }

    /// The planned number of keys, n, or 0 if none was stated. For a window it is the number of
    /// insert calls always remembered, for an elastic filter the ceiling, and for a scalable filter
    /// the size to start from.
    pub const fn capacity(&self) -> u64 {
        self.capacity
    }

    /// The planned false-positive rate, p, or 0 if none was stated.
    pub const fn rate(&self) -> f64 {
        self.rate
    }
}

/// The bytes in the 64-bit words that hold `bits`.
#[inline]
pub(crate) const fn whole_words(bits: u64) -> u64 {
    bits.div_ceil(64) * 8
}

#[inline]
pub(crate) const fn addressable(bytes: u64) -> Result<usize> {
    if bytes > isize::MAX as u64 {
        Err(Error::TooLarge)
    } else {
        Ok(bytes as usize)
    }
}
