//! How long a filter can go on telling new keys from repeats.

use super::Filter;
use crate::base::error::{Error, Result};
use crate::base::geometry::{Geometry, whole_words};
use crate::base::names::{Ability, Kind};
use crate::base::storage::{Storage, View};
use crate::base::types::{HashType, KindType};
use crate::kinds::cells::ring;

/// Keys fall evenly, so this many bytes tell the number of keys to within a percent.
pub(crate) const SAMPLE: u64 = 32 << 10;
/// The factor by which the rate may rise. It is half way to double, which allows for the sample's
/// error on both sides.
const RISE: f64 = 1.4;

impl<S: Storage, K: KindType, H: HashType> Filter<S, K, H> {
    /// How many keys may be inserted before asking again, if the rate is not about to double.
    pub(crate) fn headroom(&self) -> Result<usize> {
        let Some(sample) = self.sample() else {
            return Ok(usize::MAX);
        };
        let whole = &self.geometry;
        let keys = sample.estimated_keys() * whole.cells as f64 / sample.geometry.cells as f64;
        let keys = keys as u64;
        if keys > whole.capacity
            && sample.is_overfull()
            && whole.rate_at(keys) * f64::from(self.probes()) > RISE * whole.rate
            && whole.rate_at(keys) > RISE * whole.rate_at(whole.capacity)
        {
            return Err(Error::Overfull);
        }
        // The rate goes at most as the keys to the power of k, so a step raises it by an eighth.
        let step = whole.capacity / (8 * u64::from(whole.hashes | 1)) + 1;
        let free = whole.capacity.saturating_sub(keys) / 8 * 7;
        Ok(usize::try_from(free.max(step)).unwrap_or(usize::MAX))
    }

    /// The start of the cells that take inserts, as a filter of its own. None if the filter has no
    /// planned capacity, or is of a kind that grows, forgets or refuses keys to keep its rate.
    fn sample(&self) -> Option<Filter<View<'_>>> {
        let (whole, payload) = (&self.geometry, self.payload());
        #[expect(
            clippy::wildcard_enum_match_arm,
            reason = "other kinds keep their rate"
        )]
        let (kind, start) = match self.kind() {
            _ if whole.capacity == 0 => return None,
            Kind::Timed => (Kind::Classic, ring::offset(whole, *payload.first()?)),
            kind if kind == Kind::Counting || kind.supports(Ability::Share) => (kind, 0),
            _ => return None,
        };
        let cell_bits = if kind == Kind::Counting { 4 } else { 1 };
        let cells = whole.cells.min(SAMPLE * 8 / cell_bits);
        let share = cells as f64 / whole.cells as f64;
        let capacity = (whole.capacity as f64 * share + 0.999) as u64;
        let geometry = Geometry {
            kind,
            cells,
            capacity,
            generations: 0,
            ..*whole
        };
        let payload = payload
            .get(start as usize..)?
            .get(..whole_words(cells * cell_bits) as usize)?;
        Some(Filter::assemble(
            geometry,
            self.hasher,
            View {
                payload,
                metadata: &[],
            },
        ))
    }
}
