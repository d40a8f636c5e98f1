//! Shrinking a filter without its keys.

use super::Filter;
use crate::base::error::{Error, Result};
use crate::base::math::divisor;
use crate::base::names::Ability;
use crate::base::sizing::check_rate;
use crate::base::storage::StorageMut;
use crate::base::types::{Fold, HashType};
use crate::kinds::layout::{Grid, Layout};
use crate::kinds::planning::{cells_within, grid};

/// The new units that are enough to tell a size's rate while searching.
const SAMPLE: u64 = 1 << 18;

impl<S: StorageMut, K: Fold, H: HashType> Filter<S, K, H> {
    /// Shrinks a classic, blocked or counting filter as far as keeps its estimated rate within
    /// `rate`. The filter then states that rate, and the capacity that goes with it.
    ///
    /// A filter that is above `rate` already gives [`Error::RateUnreachable`].
    pub fn fold(&mut self, rate: f64) -> Result<()> {
        check_rate(rate)?;
        self.kind().require(Ability::Fold)?;
        if self.estimated_rate() > rate {
            return Err(Error::RateUnreachable);
        }
        self.fold_to_cells(self.least_cells(rate))?;
        self.geometry.rate = rate;
        self.geometry.capacity = self.geometry.capacity_at(rate).max(1);
        Ok(())
    }

    /// Shrinks a classic, blocked or counting filter to at most `bytes` bytes of payload, whatever
    /// that does to its rate. Where the new size divides the old, the result equals a rebuild.
    pub fn fold_to(&mut self, bytes: u64) -> Result<()> {
        self.kind().require(Ability::Fold)?;
        if bytes < self.geometry.bytes() {
            self.fold_to_cells(cells_within(&self.geometry, bytes)?)?;
            self.geometry.rate = self.geometry.worst_rate();
        }
        Ok(())
    }

    /// About the fewest cells at which the folded bits themselves show a rate within `rate`.
    fn least_cells(&self, rate: f64) -> u64 {
        let Grid { step, unit, .. } = grid(self.kind());
        let (geometry, payload) = (&self.geometry, self.payload());
        let (old, keys) = (geometry.cells, self.estimated_keys());
        let holds = |cells: u64, sample: u64| {
            let sample = sample.min(cells / divisor(unit));
            with_kind!(self.kind(), |L| L::folded_rate(
                geometry, payload, cells, sample, keys
            )) <= rate
        };
        let (mut fails, mut steps) = (0u64, old.div_ceil(divisor(step)));
        while steps - fails > 1 {
            let middle = fails.midpoint(steps);
            if holds(middle * step, SAMPLE) {
                steps = middle
            } else {
                fails = middle
            }
        }
        while steps * step < old && !holds(steps * step, u64::MAX) {
            steps += steps / 256 + 1;
        }
        // No old unit is shared at a size that divides the old, so it can beat larger sizes.
        let found = (steps * step).min(old);
        let exact = (2..=64)
            .rev()
            .filter(|parts| (old / divisor(unit)).is_multiple_of(*parts))
            .map(|parts| old / divisor(parts));
        exact
            .filter(|&cells| found / 2 <= cells && cells < found)
            .find(|&cells| holds(cells, SAMPLE) && holds(cells, u64::MAX))
            .unwrap_or(found)
    }

    fn fold_to_cells(&mut self, cells: u64) -> Result<()> {
        with_kind!(self.kind(), |L| L::fold(
            &self.geometry,
            self.storage.payload_mut(),
            cells
        ))?;
        self.geometry.cells = cells;
        self.storage.resize(self.geometry.bytes() as usize)
    }
}
