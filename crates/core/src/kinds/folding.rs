//! Finding the size that an array of cells can shrink to.

use crate::arch::Kernel;
use crate::base::error::Result;
use crate::base::geometry::Geometry;
use crate::base::math::divisor;
use crate::base::storage::Writable;
use crate::kinds::abilities::Fold;
use crate::kinds::cells::Array;
use crate::kinds::layout::{Estimate, Grid};
use crate::kinds::planning::{cells_within, grid};

/// The new units that are enough to tell a size's rate while searching.
const SAMPLE: u64 = 1 << 18;

impl<L: Array> Fold for L {
    fn fold(
        geometry: &mut Geometry,
        kernel: Kernel,
        storage: &mut impl Writable,
        rate: f64,
    ) -> Result<()> {
        let cells = least_cells::<L>(geometry, kernel, storage.payload(), rate);
        shrink::<L>(geometry, storage, cells)?;
        geometry.rate = rate;
        geometry.capacity = geometry.capacity_at(rate).max(1);
        Ok(())
    }

    fn fold_to(geometry: &mut Geometry, storage: &mut impl Writable, bytes: u64) -> Result<()> {
        let cells = cells_within(geometry, bytes)?;
        shrink::<L>(geometry, storage, cells)?;
        geometry.rate = geometry.worst_rate();
        Ok(())
    }
}

fn shrink<L: Array>(
    geometry: &mut Geometry,
    storage: &mut impl Writable,
    cells: u64,
) -> Result<()> {
    L::fold_cells(geometry, storage.payload_mut(), cells)?;
    geometry.cells = cells;
    storage.resize(geometry.bytes() as usize)
}

/// About the fewest cells at which the folded bits themselves show a rate within `rate`.
fn least_cells<L: Array>(geometry: &Geometry, kernel: Kernel, payload: &[u8], rate: f64) -> u64 {
    let Grid { step, unit, .. } = grid(geometry.kind);
    let (old, keys) = (geometry.cells, L::estimated_keys(geometry, kernel, payload));
    let holds = |cells: u64, sample: u64| {
        let sample = sample.min(cells / divisor(unit));
        L::folded_rate(geometry, payload, cells, sample, keys) <= rate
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
