//! Unions and intersections.

use super::Filter;
use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::math::at_least;
use crate::base::names::Kind;
use crate::base::storage::{Storage, StorageMut};
use crate::base::types::{HashType, Merge};
use crate::hash::Hasher;
use crate::kinds::abilities::Side;

impl<S: Storage, K: Merge, H: HashType> Filter<S, K, H> {
    fn side(&self) -> Side<'_> {
        (&self.geometry, self.payload())
    }

    /// Whether this filter's bits mean what they would under another geometry and hasher.
    pub(crate) fn check_compatible(&self, theirs: &Geometry, hasher: &Hasher) -> Result<()> {
        let ours = &self.geometry;
        if ours.kind != theirs.kind {
            return Err(Error::WrongKind {
                expected: self.geometry.kind,
                found: theirs.kind,
            });
        }
        with_ability!(self.kind(), |L: Merge| L::check_alike(ours, theirs))?;
        self.hasher.check_same(hasher)
    }

    /// The estimated number of keys in either filter. They must be fit for [`union`](Self::union).
    pub fn estimated_union(&self, other: &Filter<impl Storage, K, H>) -> Result<f64> {
        self.check_compatible(&other.geometry, &other.hasher)?;
        let (ours, theirs) = (self.side(), other.side());
        with_ability!(self.kind(), |L: Merge| Ok(L::keys_in_either(
            self.kernel(),
            ours,
            theirs
        )))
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
    /// Any two elastic filters with one hasher unite, or give [`Error::Full`] if the rate would not
    /// hold. Others must be classic, blocked or counting,
    /// and agree in kind, size, hash count and hasher;
    /// the error names the field that differs. This filter keeps its capacity, rate and metadata.
    pub fn union(&mut self, other: &Filter<impl Storage, K, H>) -> Result<()> {
        self.union_by(other, |kind, geometry, storage, other| {
            with_ability!(kind, |L: Merge| L::unite(geometry, storage, other))
        })
    }

    /// `union`, with the kind's own code in `unite`.
    #[inline(always)]
    pub(super) fn union_by(
        &mut self,
        other: &Filter<impl Storage, K, H>,
        unite: impl FnOnce(Kind, &mut Geometry, &mut S, Side<'_>) -> Result<()>,
    ) -> Result<()> {
        self.check_compatible(&other.geometry, &other.hasher)?;
        #[cfg(feature = "alloc")]
        if self.is_blocklist() {
            self.unite_tables(other)?;
        }
        #[cfg(not(feature = "alloc"))]
        self.refuse_blocklist()?;
        self.by_probe(|kind, geometry, storage| unite(kind, geometry, storage, other.side()))
    }

    /// Keeps the keys that `other` has too, under the conditions of [`union`](Self::union). The
    /// rate is no higher than either filter's, but higher than a rebuild's. Counters that both use
    /// add up, so a shared key tests absent only once it is removed for each filter.
    pub fn intersect(&mut self, other: &Filter<impl Storage, K, H>) -> Result<()> {
        self.intersect_by(other, |kind, geometry, storage, other| {
            with_ability!(kind, |L: Merge| L::intersect(geometry, storage, other))
        })
    }

    /// `intersect`, with the kind's own code in `intersect`.
    #[inline(always)]
    pub(super) fn intersect_by(
        &mut self,
        other: &Filter<impl Storage, K, H>,
        intersect: impl FnOnce(Kind, &mut Geometry, &mut S, Side<'_>) -> Result<()>,
    ) -> Result<()> {
        // A name can be in both lists through two entries that share no bit.
        self.refuse_blocklist()?;
        self.check_compatible(&other.geometry, &other.hasher)?;
        let (kind, geometry, storage) = (self.kind(), &mut self.geometry, &mut self.storage);
        intersect(kind, geometry, storage, other.side())
    }
}
