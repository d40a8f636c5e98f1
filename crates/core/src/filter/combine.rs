//! Unions and intersections.

use super::Filter;
use crate::base::error::{Error, Field, Result};
use crate::base::geometry::Geometry;
use crate::base::math::at_least;
use crate::base::names::Ability;
use crate::base::storage::{Storage, StorageMut};
use crate::base::types::{HashType, Merge};
use crate::hash::Hasher;
use crate::kinds::layout::Layout;

impl<S: Storage, K: Merge, H: HashType> Filter<S, K, H> {
    /// Whether this filter's bits mean what they would under another geometry and hasher.
    pub(crate) fn check_compatible(&self, theirs: &Geometry, hasher: &Hasher) -> Result<()> {
        let ours = &self.geometry;
        if ours.kind != theirs.kind {
            Err(Error::Mismatch(Field::Kind))
        } else if let Err(error) = self.kind().require(Ability::Merge) {
            Err(error)
        } else if ours.cells != theirs.cells {
            Err(Error::Mismatch(Field::Size))
        } else if ours.hashes != theirs.hashes {
            Err(Error::Mismatch(Field::Hashes))
        } else {
            self.hasher.check_same(hasher)
        }
    }

    /// The estimated number of keys in either filter. They must be fit for [`union`](Self::union).
    pub fn estimated_union(&self, other: &Filter<impl Storage, K, H>) -> Result<f64> {
        self.check_compatible(&other.geometry, &other.hasher)?;
        let both = [self.payload(), other.payload()];
        with_kind!(self.kind(), |L| L::keys_in_either(
            &self.geometry,
            self.kernel(),
            both
        ))
    }

    /// The estimated number of keys in both filters. They must be fit for [`union`](Self::union).
    pub fn estimated_intersection(&self, other: &Filter<impl Storage, K, H>) -> Result<f64> {
        let either = self.estimated_union(other)?;
        let both = self.estimated_keys() + other.estimated_keys() - either;
        Ok(at_least(both, 0.0))
    }
}

impl<S: StorageMut, K: Merge, H: HashType> Filter<S, K, H> {
    /// Adds the keys of `other`, giving the bytes that inserting them would. Counters add up.
    ///
    /// Both must be classic, blocked or counting, and agree in kind, size, hash count and hasher;
    /// the error names the field that differs. This filter keeps its capacity, rate and metadata.
    pub fn union(&mut self, other: &Filter<impl Storage, K, H>) -> Result<()> {
        self.check_compatible(&other.geometry, &other.hasher)?;
        with_kind!(self.kind(), |L| self.combine(other.payload(), L::unite));
        Ok(())
    }

    /// Keeps the keys that `other` has too, under the conditions of [`union`](Self::union). The
    /// rate is no higher than either filter's, but higher than a rebuild's. Counters that both use
    /// add up, so a shared key tests absent only once it is removed for each filter.
    pub fn intersect(&mut self, other: &Filter<impl Storage, K, H>) -> Result<()> {
        self.check_compatible(&other.geometry, &other.hasher)?;
        with_kind!(self.kind(), |L| self.combine(other.payload(), L::intersect));
        Ok(())
    }

    #[inline]
    fn combine(&mut self, other: &[u8], byte: impl Fn(u8, u8) -> u8) {
        let pairs = self.storage.payload_mut().iter_mut().zip(other);
        pairs.for_each(|(ours, &theirs)| *ours = byte(*ours, theirs));
    }
}
