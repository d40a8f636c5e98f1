//! The first bits of each digest, kept in order, so that a table can grow, merge and shrink
//! without its keys.
//!
//! A fingerprint divides into a block, a home in that block and a remainder. Blocks are as long as
//! their contents and lie at even distances, with a directory after them. Most steps of growth only
//! move the blocks apart; when the fingerprints outnumber the homes, each block splits in two.

mod batch;
mod bits;
mod block;
mod change;
mod combine;
mod merge;
mod plan;
mod probe;
mod shape;
mod spacing;
mod split;
mod table;

use self::shape::Load;
use self::table::Table;
use crate::arch::{Backend, Job, Kernel};
use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::math::{ln_1m, pow};
use crate::base::storage::{Source, Writable};
use crate::batch::pipeline::CACHED_BYTES;
use crate::hash::Digest;
use crate::kinds::abilities::{Insert, Remove};
use crate::kinds::layout::{Estimate, Layout, Validate};

kind!(Elastic);

fn load(mut payload: &[u8]) -> Load {
    Load::read(&mut payload).unwrap_or(Load::NONE)
}

/// The different keys that are expected to leave this many different fingerprints.
fn keys_behind(geometry: &Geometry, load: Load) -> f64 {
    let all = pow(2.0, geometry.hashes.into());
    0.0 - all * ln_1m(load.fingerprints as f64 / all)
}

struct Query<'a, S>(&'a Geometry, &'a mut S, Digest);

impl<S: Source> Job for Query<'_, S> {
    type Output = Result<bool>;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> Result<bool> {
        let Self(geometry, source, digest) = self;
        let table = Table::read(geometry, source)?;
        if source.size() > CACHED_BYTES {
            table.fetch(source, digest.0);
        }
        table.contains(cpu, source, digest.0)
    }
}

impl Layout for Elastic {
    #[inline(always)]
    fn contains(
        geometry: &Geometry,
        kernel: Kernel,
        source: &mut impl Source,
        digest: Digest,
    ) -> Result<bool> {
        kernel.run(Query(geometry, source, digest))
    }

    fn clear(geometry: &mut Geometry, storage: &mut impl Writable) {
        // Neither step can fail: no table is smaller than the empty one.
        let _ = storage.resize(Self::bytes(geometry) as usize);
        storage.payload_mut().fill(0);
        let _ = Self::start(geometry, storage.payload_mut());
    }
}

impl Validate for Elastic {
    fn validate(geometry: &Geometry, source: &mut impl Source) -> Result<()> {
        Table::validate(geometry, source)
    }
}

impl Estimate for Elastic {
    fn estimated_keys(geometry: &Geometry, _: Kernel, payload: &[u8]) -> f64 {
        keys_behind(geometry, load(payload))
    }

    fn estimated_rate(geometry: &Geometry, _: Kernel, payload: &[u8]) -> f64 {
        Self::rate_at(geometry, load(payload).fingerprints)
    }

    fn is_overfull(_: &Geometry, _: Kernel, _: &[u8]) -> bool {
        false
    }
}

struct Add<'a, W>(&'a Geometry, &'a mut W, Digest);

impl<W: Writable> Job for Add<'_, W> {
    type Output = Result<bool>;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> Result<bool> {
        let Self(geometry, storage, digest) = self;
        match change::insert_in_place(cpu, geometry, storage.payload_mut(), digest.0)? {
            Some(new) => Ok(new),
            None => change::recount(geometry, storage, digest.0, 1).map(|before| before == 0),
        }
    }
}

impl Insert for Elastic {
    #[inline]
    fn insert(
        geometry: &Geometry,
        kernel: Kernel,
        storage: &mut impl Writable,
        digest: Digest,
    ) -> Result<bool> {
        kernel.run(Add(geometry, storage, digest))
    }
}

fn require_counts(geometry: &Geometry) -> Result<()> {
    geometry
        .is_removable()
        .then_some(())
        .ok_or(Error::NotRemovable)
}

impl Remove for Elastic {
    fn remove(geometry: &Geometry, storage: &mut impl Writable, digest: Digest) -> Result<bool> {
        require_counts(geometry)?;
        let removed = change::recount(geometry, storage, digest.0, -1)? > 0;
        if removed {
            // The key is gone either way, and a table that cannot shrink is as good as before.
            let _ = change::shrink(geometry, storage);
        }
        Ok(removed)
    }

    fn count(geometry: &Geometry, payload: &[u8], digest: Digest) -> Result<u32> {
        require_counts(geometry)?;
        change::copies(geometry, payload, digest.0)
    }
}
