//! Shrinking a filter without its keys.

use super::Filter;
use crate::base::error::{Error, Result};
use crate::base::names::Ability;
use crate::base::sizing::check_rate;
use crate::base::storage::StorageMut;
use crate::base::types::{Fold, HashType};

impl<S: StorageMut, K: Fold, H: HashType> Filter<S, K, H> {
    /// Shrinks a filter as far as keeps its estimated rate within
    /// `rate`. The filter then states that rate, and the capacity that goes with it.
    ///
    /// An elastic filter lowers its ceiling to the keys that it holds, and takes no more after.
    ///
    /// A filter that is above `rate` already gives [`Error::RateUnreachable`].
    pub fn fold(&mut self, rate: f64) -> Result<()> {
        check_rate(rate)?;
        self.kind().require(Ability::Fold)?;
        if self.estimated_rate() > rate {
            return Err(Error::RateUnreachable);
        }
        let (kernel, each) = (self.kernel(), rate / f64::from(self.probes()));
        let (kind, geometry, storage) = (self.kind(), &mut self.geometry, &mut self.storage);
        with_ability!(kind, |L: Fold| L::fold(geometry, kernel, storage, each))?;
        if geometry.rate == each {
            geometry.rate = rate;
        }
        Ok(())
    }

    /// Shrinks a filter to at most `bytes` bytes of payload, whatever
    /// that does to its rate. Where the new size divides the old, the result equals a rebuild.
    pub fn fold_to(&mut self, bytes: u64) -> Result<()> {
        self.kind().require(Ability::Fold)?;
        if bytes >= self.payload().len() as u64 {
            return Ok(());
        }
        self.by_probe(|kind, geometry, storage| {
            with_ability!(kind, |L: Fold| L::fold_to(geometry, storage, bytes))
        })
    }
}
