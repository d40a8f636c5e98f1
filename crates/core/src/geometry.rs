//! A filter's kind and size. Nothing here computes with floating point.

use core::fmt;

use crate::kinds::{RECORD, blocked, scalable::Layer};
use crate::{Error, Result};

/// How a filter lays keys out, and so what it can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Bits anywhere in the filter: the least memory, and the lowest rates.
    Classic = 1,
    /// All of a key's bits in one 64-byte line: the fastest.
    Blocked = 2,
    /// Classic with 4-bit counters, so that keys can be removed.
    Counting = 3,
    /// Adds layers as keys arrive, for an unknown key count.
    Scalable = 4,
    /// Remembers the latest insert calls, and forgets older ones.
    Window = 5,
}

impl Kind {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Classic,
        Self::Blocked,
        Self::Counting,
        Self::Scalable,
        Self::Window,
    ];

    /// The default kind: blocked from 10% to 0.1%, where it costs little memory, else classic.
    pub const fn for_rate(rate: f64) -> Self {
        if 0.001 <= rate && rate <= 0.1 {
            Self::Blocked
        } else {
            Self::Classic
        }
    }

    /// The name that the command line and the docs use.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Classic => "classic",
            Self::Blocked => "blocked",
            Self::Counting => "counting",
            Self::Scalable => "scalable",
            Self::Window => "window",
        }
    }

    pub(crate) const fn from_code(code: u8) -> Result<Self> {
        Ok(match code {
            1 => Self::Classic,
            2 => Self::Blocked,
            3 => Self::Counting,
            4 => Self::Scalable,
            5 => Self::Window,
            _ => return Err(Error::UnknownKind(code)),
        })
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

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
    /// A geometry given outright, as [`plan`](crate::plan) once found it. This links no floating
    /// point. The arguments are those of the accessors of the same names.
    pub const fn new(
        kind: Kind,
        cells: u64,
        hashes: u8,
        generations: u8,
        capacity: u64,
        rate: f64,
    ) -> Result<Self> {
        let geometry = Self {
            kind,
            hashes,
            generations,
            cells,
            capacity,
            rate,
        };
        attempt!(geometry.check());
        if let Kind::Scalable = kind {
            attempt!(Layer::first(&geometry));
        }
        Ok(geometry)
    }

    /// Checks all but a scalable filter's first layer, which would link that kind's code.
    pub(crate) const fn check(&self) -> Result<()> {
        self.check_as(self.kind)
    }

    /// `check`, where the caller knows the kind and wants to link only its rules.
    #[inline(always)]
    pub(crate) const fn check_as(&self, kind: Kind) -> Result<()> {
        // Non-negative doubles are ordered like their bits; negatives and NaN come above 1.
        if self.rate.to_bits() > 1f64.to_bits() {
            return Err(Error::InvalidRate);
        }
        let suits_kind = match kind {
            Kind::Blocked => {
                self.generations == 0
                    && self.cells.is_multiple_of(blocked::LINE_BITS)
                    && matches!(self.hashes, 4 | 8 | 16)
            }
            Kind::Window => self.generations >= 2 && self.capacity > 0,
            _ => self.generations == 0,
        };
        if !suits_kind || self.cells == 0 || self.hashes == 0 || self.hashes > MAX_HASHES {
            return Err(Error::InvalidGeometry);
        }
        let max_cells = match kind {
            Kind::Blocked => blocked::MAX_LINES * blocked::LINE_BITS,
            _ => MAX_COUNT,
        };
        if self.cells > max_cells || (self.capacity | self.bytes_as(kind)) > MAX_COUNT {
            return Err(Error::TooLarge);
        }
        Ok(())
    }

    /// The kind.
    pub const fn kind(&self) -> Kind {
        self.kind
    }

    /// The number of bits, m; for a counting filter, of counters. For a window it is that of one
    /// generation, and for a scalable filter that of the first layer.
    pub const fn cells(&self) -> u64 {
        self.cells
    }

    /// The number of cells that a key sets, k: 4, 8 or 16 for a blocked filter, else 1 to 64.
    pub const fn hashes(&self) -> u8 {
        self.hashes
    }

    /// A window's number of generations, at least 2. It is 0 for other kinds.
    pub const fn generations(&self) -> u8 {
        self.generations
    }

    /// The planned number of keys, n, or 0 if none was stated. For a window it is the number of
    /// insert calls always remembered, and for a scalable filter the size to start from.
    pub const fn capacity(&self) -> u64 {
        self.capacity
    }

    /// The planned false-positive rate, p, or 0 if none was stated.
    pub const fn rate(&self) -> f64 {
        self.rate
    }

    /// The bytes of payload in an empty filter: the memory that it needs.
    #[inline]
    pub const fn bytes(&self) -> u64 {
        self.bytes_as(self.kind)
    }

    #[inline(always)]
    pub(crate) const fn bytes_as(&self, kind: Kind) -> u64 {
        match kind {
            Kind::Classic | Kind::Blocked => whole_words(self.cells),
            Kind::Counting => whole_words(self.cells * 4),
            Kind::Scalable => RECORD as u64 + whole_words(self.cells),
            Kind::Window => RECORD as u64 + whole_words(self.cells) * self.generations as u64,
        }
    }

    /// [`bytes`](Self::bytes), if this machine can address that many.
    #[inline]
    pub(crate) const fn memory(&self) -> Result<usize> {
        addressable(self.bytes())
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
