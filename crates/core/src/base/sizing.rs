//! What a user asks a plan for.

use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::names::Kind;

/// Plans a filter from any two of keys, rate and size, and solves for the third. A rate alone
/// plans an elastic filter.
///
/// ```
/// let geometry = bloomwire::Sizing::new().bytes(4096).rate(0.01).plan()?;
/// assert!(geometry.capacity() > 3200);
/// # Ok::<(), bloomwire::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Sizing {
    pub(crate) kind: Option<Kind>,
    pub(crate) keys: Option<u64>,
    pub(crate) rate: Option<f64>,
    pub(crate) bytes: Option<u64>,
    pub(crate) bits_per_key: Option<f64>,
    pub(crate) hashes: Option<u8>,
    pub(crate) generations: Option<u8>,
    pub(crate) max_keys: Option<u64>,
    pub(crate) removable: bool,
}

impl Sizing {
    /// A request with nothing given yet.
    pub const fn new() -> Self {
        Self {
            kind: None,
            keys: None,
            rate: None,
            bytes: None,
            bits_per_key: None,
            hashes: None,
            generations: None,
            max_keys: None,
            removable: false,
        }
    }

    /// The kind. The default is [`Kind::default_for`], or classic where that cannot have the size.
    pub const fn kind(self, kind: Kind) -> Self {
        Self {
            kind: Some(kind),
            ..self
        }
    }

    /// The number of keys, or a window's length in insert calls. 0 counts as 1. An elastic filter
    /// takes it only as a guess, and is limited by [`max_keys`](Self::max_keys).
    pub const fn keys(self, keys: u64) -> Self {
        Self {
            keys: Some(if keys == 0 { 1 } else { keys }),
            ..self
        }
    }

    /// The false-positive rate.
    pub const fn rate(self, rate: f64) -> Self {
        Self {
            rate: Some(rate),
            ..self
        }
    }

    /// The size, as the most bytes that the payload may take.
    pub const fn bytes(self, bytes: u64) -> Self {
        Self {
            bytes: Some(bytes),
            ..self
        }
    }

    /// The size, as bits of memory for each key, rounded up to whole words or lines.
    pub const fn bits_per_key(self, bits: f64) -> Self {
        Self {
            bits_per_key: Some(bits),
            ..self
        }
    }

    /// Fixes the hash count, k. The default is the best one.
    pub const fn hashes(self, hashes: u8) -> Self {
        Self {
            hashes: Some(hashes),
            ..self
        }
    }

    /// A window's number of generations, 4 by default. More take less memory, up to about 8, and
    /// forget more punctually; fewer answer faster. A timed filter has 2 by default, and each one
    /// more takes memory for all its keys.
    pub const fn generations(self, generations: u8) -> Self {
        Self {
            generations: Some(generations),
            ..self
        }
    }

    /// An elastic filter's ceiling: the most different keys that it takes. The default is 2^32, or
    /// fewer if a digest cannot give the rate for so many. Each halving saves a bit for each key.
    pub const fn max_keys(self, keys: u64) -> Self {
        Self {
            max_keys: Some(keys),
            ..self
        }
    }

    /// Whether keys can be removed. An elastic filter then counts the copies of each key, and a
    /// kind that cannot remove is refused. With no kind given, this chooses elastic.
    pub const fn removable(self, removable: bool) -> Self {
        Self { removable, ..self }
    }

    /// Whether this asks for what only an elastic filter offers.
    pub(crate) const fn is_elastic(&self) -> bool {
        let sized = self.keys.is_some() || self.bytes.is_some() || self.bits_per_key.is_some();
        !sized || self.max_keys.is_some() || self.removable
    }

    /// A geometry to plan from: what was given, and stand-ins for the rest.
    pub(crate) const fn draft(&self, kind: Kind, cells: u64, generations: u8) -> Geometry {
        macro_rules! or {
            ($given:expr, $otherwise:expr) => {
                if let Some(given) = $given {
                    given
                } else {
                    $otherwise
                }
            };
        }
        Geometry {
            kind,
            hashes: or!(self.hashes, 8),
            generations: or!(self.generations, generations),
            cells,
            capacity: or!(self.keys, 1),
            rate: or!(self.rate, 0.0),
        }
    }
}

pub(crate) const fn check_rate(rate: f64) -> Result<()> {
    if rate > 0.0 && rate < 1.0 {
        Ok(())
    } else {
        Err(Error::InvalidRate)
    }
}
