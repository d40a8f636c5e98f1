//! Unions and intersections.

use super::Filter;
use super::estimate::Fill;
use crate::kinds::counting::STUCK;
use crate::sizing::math::at_least;
use crate::{Error, Field, Geometry, Hasher, Kind, Result, Storage, StorageMut};

impl<S: Storage> Filter<S> {
    /// Whether this filter's bits mean what they would under another geometry and hasher.
    pub(crate) fn check_compatible(&self, theirs: &Geometry, hasher: &Hasher) -> Result<()> {
        let ours = &self.geometry;
        if ours.kind != theirs.kind {
            Err(Error::Mismatch(Field::Kind))
        } else if !self.is_one_array() {
            Err(Error::Unsupported)
        } else if ours.cells != theirs.cells {
            Err(Error::Mismatch(Field::Size))
        } else if ours.hashes != theirs.hashes {
            Err(Error::Mismatch(Field::Hashes))
        } else {
            self.hasher.check_same(hasher)
        }
    }

    /// The estimated number of keys in either filter. They must be fit for [`union`](Self::union).
    pub fn estimated_union(&self, other: &Filter<impl Storage>) -> Result<f64> {
        self.check_compatible(&other.geometry, &other.hasher)?;
        Ok(Fill::of(
            &self.geometry,
            self.kernel(),
            self.payload(),
            other.payload(),
        )
        .keys())
    }

    /// The estimated number of keys in both filters. They must be fit for [`union`](Self::union).
    pub fn estimated_intersection(&self, other: &Filter<impl Storage>) -> Result<f64> {
        let either = self.estimated_union(other)?;
        let both = self.estimated_keys() + other.estimated_keys() - either;
        Ok(at_least(both, 0.0))
    }
}

impl<S: StorageMut> Filter<S> {
    /// Adds the keys of `other`, giving the bytes that inserting them would. Counters add up.
    ///
    /// Both must be classic, blocked or counting, and agree in kind, size, hash count and hasher;
    /// the error names the field that differs. This filter keeps its capacity, rate and metadata.
    pub fn union(&mut self, other: &Filter<impl Storage>) -> Result<()> {
        self.combine(other, |a, b| a | b, |a, b| (a + b).min(STUCK))
    }

    /// Keeps the keys that `other` has too, under the conditions of [`union`](Self::union). The
    /// rate is no higher than either filter's, but higher than a rebuild's.
    pub fn intersect(&mut self, other: &Filter<impl Storage>) -> Result<()> {
        self.combine(other, |a, b| a & b, u8::min)
    }

    #[inline]
    fn combine(
        &mut self,
        other: &Filter<impl Storage>,
        bits: impl Fn(u8, u8) -> u8,
        counters: impl Fn(u8, u8) -> u8,
    ) -> Result<()> {
        self.check_compatible(&other.geometry, &other.hasher)?;
        let pairs = self.storage.payload_mut().iter_mut().zip(other.payload());
        if self.geometry.kind == Kind::Counting {
            pairs.for_each(|(a, &b)| {
                *a = counters(*a & 15, b & 15) | counters(*a >> 4, b >> 4) << 4
            });
        } else {
            pairs.for_each(|(a, &b)| *a = bits(*a, b));
        }
        Ok(())
    }
}
