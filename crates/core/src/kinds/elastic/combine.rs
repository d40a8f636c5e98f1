//! Unions, intersections and folds. Each is a rebuild under another geometry.

use super::merge::{Merged, With, rebuild};
use super::plan::{self, LEAST_BITS};
use super::shape::{Load, Shape};
use super::spacing::Survey;
use super::table::Table;
use super::{Elastic, keys_behind};
use crate::arch::Kernel;
use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::storage::Writable;
use crate::kinds::abilities::{Fold, Merge, Side};

/// Two filters together have the shorter fingerprints, and count copies only if both do. They
/// have our rate, and the higher ceiling as far as the fingerprints give that rate.
fn together(ours: &Geometry, theirs: &Geometry) -> Geometry {
    let hashes = ours.hashes.min(theirs.hashes);
    Geometry {
        hashes,
        cells: ours.cells.min(theirs.cells),
        capacity: (ours.capacity.max(theirs.capacity)).min(plan::ceiling(hashes, ours.rate)),
        ..*ours
    }
}

/// Gives a filter another geometry, and the table to match.
fn convert(
    geometry: &mut Geometry,
    storage: &mut dyn Writable,
    new: Geometry,
    with: With<'_>,
) -> Result<()> {
    if new.capacity == 0 {
        return Err(Error::RateUnreachable);
    }
    let table = Table::read(geometry, &mut storage.payload())?;
    let load = Merged::new(&new, table, with)?.load(&table, storage.payload())?;
    rebuild(&new, storage, table, with, load).map(|()| *geometry = new)
}

impl Merge for Elastic {
    fn check_alike(_: &Geometry, _: &Geometry) -> Result<()> {
        Ok(())
    }

    fn unite(
        geometry: &mut Geometry,
        storage: &mut impl Writable,
        (theirs, other): Side<'_>,
    ) -> Result<()> {
        let with = With::Union(Table::read(theirs, &mut { other })?, other);
        convert(geometry, storage, together(geometry, theirs), with)
    }

    fn intersect(
        geometry: &mut Geometry,
        storage: &mut impl Writable,
        (theirs, other): Side<'_>,
    ) -> Result<()> {
        let with = With::Intersection(Table::read(theirs, &mut { other })?, other);
        convert(geometry, storage, together(geometry, theirs), with)
    }

    fn keys_in_either(_: Kernel, (ours, payload): Side<'_>, (theirs, other): Side<'_>) -> f64 {
        let both = together(ours, theirs);
        let load = || {
            let table = Table::read(ours, &mut { payload })?;
            let with = With::Union(Table::read(theirs, &mut { other })?, other);
            Merged::new(&both, table, with)?.load(&table, payload)
        };
        load().map_or(f64::INFINITY, |load| keys_behind(&both, load))
    }
}

impl Fold for Elastic {
    fn fold(
        geometry: &mut Geometry,
        _: Kernel,
        storage: &mut impl Writable,
        rate: f64,
    ) -> Result<()> {
        let capacity = Load::read(&mut storage.payload())?.fingerprints.max(1);
        let hashes = plan::bits(capacity, rate)?;
        let new = Geometry {
            hashes,
            capacity,
            rate,
            ..*geometry
        };
        convert(geometry, storage, new, With::Nothing)
    }

    fn fold_to(geometry: &mut Geometry, storage: &mut impl Writable, bytes: u64) -> Result<()> {
        let payload = storage.payload();
        let (table, held) = (
            Table::read(geometry, &mut { payload })?,
            Load::read(&mut { payload })?,
        );
        let capacity = held.fingerprints.max(1);
        let lengths = (LEAST_BITS..=geometry.hashes).rev();
        for hashes in lengths.take_while(|&bits| capacity <= plan::room(bits)) {
            let mut new = Geometry {
                hashes,
                capacity,
                ..*geometry
            };
            new.rate = Self::rate_at(&new, capacity);
            if Shape::of(&new, held).bytes(0) > bytes {
                continue;
            }
            let merged = Merged::new(&new, table, With::Nothing)?;
            let shape = Shape::of(&new, merged.clone().load(&table, payload)?);
            let survey = Survey::of(payload, table, shape, merged)?;
            if survey.bytes() <= bytes {
                return survey.lay_out(storage).map(|_| *geometry = new);
            }
        }
        Err(Error::InvalidGeometry)
    }
}
