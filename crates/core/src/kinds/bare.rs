//! Planning a classic filter to the byte, for one that travels as a bare payload.

use crate::base::error::{Error, Result};
use crate::base::geometry::{Geometry, MAX_COUNT};
use crate::base::math::ceil;
use crate::base::names::Kind;
use crate::base::sizing::{Sizing, check_rate};
use crate::kinds::planning::Unknown;

impl Sizing {
    /// Solves the request for a classic filter whose [bare payload](crate::Filter::bare) has any
    /// number of bytes from 1. [`plan`](Self::plan) gives multiples of 8.
    ///
    /// ```
    /// let geometry = bloomwire::Sizing::new().bytes(21).keys(16).plan_bare()?;
    /// assert_eq!(geometry.cells(), 21 * 8);
    /// assert!(geometry.rate() < 0.01);
    /// # Ok::<(), bloomwire::Error>(())
    /// ```
    pub const fn plan_bare(self) -> Result<Geometry> {
        if !matches!(self.kind, None | Some(Kind::Classic)) {
            return Err(Error::Unsupported);
        }
        match (self.keys, self.rate, self.bytes, self.bits_per_key) {
            (Some(_), Some(rate), None, None) => self.least_bare(rate),
            (Some(_), None, Some(bytes), None) => self.bare_in(bytes, Unknown::Rate),
            (Some(keys), None, None, Some(bits)) => {
                self.bare_in(ceil(keys as f64 * bits / 8.0), Unknown::Rate)
            }
            (None, Some(rate), Some(bytes), None) => {
                attempt!(check_rate(rate));
                self.bare_in(bytes, Unknown::Keys)
            }
            _ => Err(Error::InvalidSizing),
        }
    }

    const fn bare_in(self, bytes: u64, unknown: Unknown) -> Result<Geometry> {
        if bytes > MAX_COUNT / 8 {
            return Err(Error::TooLarge);
        }
        let draft = self.draft(Kind::Classic, 8 * bytes, 0);
        attempt!(draft.check());
        let solved = attempt!(self.best(draft, unknown));
        attempt!(solved.check());
        Ok(solved)
    }

    /// Takes bytes off the plan in whole words, as long as it keeps the rate.
    const fn least_bare(self, rate: f64) -> Result<Geometry> {
        let mut least = attempt!(self.kind(Kind::Classic).plan());
        while let Ok(smaller) = self.bare_in(least.cells / 8 - 1, Unknown::Rate) {
            if smaller.rate > rate {
                break;
            }
            least = Geometry { rate, ..smaller };
        }
        Ok(least)
    }
}
