//! What the bits say about the keys and the rate.

use super::Filter;
use crate::base::math::at_most;
use crate::base::names::Kind;
use crate::base::storage::Storage;
use crate::base::types::{HashType, KindType};
use crate::kinds::layout::Estimate;
use crate::kinds::static_::{self, amendment::Amendment};

impl<S: Storage, K: KindType, H: HashType> Filter<S, K, H> {
    /// The number of different keys, estimated from the bits. A window counts a key once for each
    /// generation that has it. This reads the whole filter.
    pub fn estimated_keys(&self) -> f64 {
        let (geometry, kernel, payload) = (&self.geometry, self.kernel(), self.payload());
        with_kind!(self.kind(), |L| L::estimated_keys(
            geometry, kernel, payload
        ))
    }

    /// The false-positive rate now, estimated from the bits. This reads the whole filter.
    pub fn estimated_rate(&self) -> f64 {
        let (geometry, kernel, payload) = (&self.geometry, self.kernel(), self.payload());
        at_most(
            with_kind!(self.kind(), |L| L::estimated_rate(
                geometry, kernel, payload
            )) * f64::from(self.probes()),
            1.0,
        )
    }

    /// Whether this is a static filter that was built with keys that must test absent.
    pub fn is_exact(&self) -> bool {
        self.kind() == Kind::Static && static_::is_exact(self.payload())
    }

    /// The amendment of a static filter that was built from an older one.
    pub fn amendment(&self) -> Option<Amendment> {
        (self.kind() == Kind::Static).then(|| Amendment::of(self.payload()))?
    }

    /// Whether the filter clearly holds more keys than it was planned for: its set bits exceed
    /// their expectation at capacity by four standard deviations. Scalable and window filters, and
    /// those with no stated capacity, are never overfull. This reads the whole filter.
    pub fn is_overfull(&self) -> bool {
        let (geometry, kernel, payload) = (&self.geometry, self.kernel(), self.payload());
        geometry.capacity > 0
            && (with_kind!(self.kind(), |L| L::is_overfull(geometry, kernel, payload))
                || self.reads_entries() && self.has_outgrown_its_probes())
    }

    /// Whether entries at new levels have taken the rate of a query past the planned one.
    fn has_outgrown_its_probes(&self) -> bool {
        let geometry = &self.geometry;
        let keys = (self.estimated_keys() as u64).min(geometry.capacity);
        self.kind() != Kind::Static
            && geometry.rate > 0.0
            && geometry.rate_at(keys) * f64::from(self.probes()) > 1.1 * geometry.rate
    }
}
