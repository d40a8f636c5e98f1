//! One trait for each [`Ability`](crate::Ability), on a valid payload.
//!
//! Each needs the public marker of the same name, which only `kinds_with!` gives out, and a kind
//! that is listed there needs the trait. So `Kind::supports` cannot disagree with the code.

use crate::arch::Kernel;
use crate::base::error::Result;
use crate::base::geometry::Geometry;
use crate::base::storage::Writable;
use crate::base::types;
use crate::batch::pipeline::{Chunk, Results};
use crate::hash::Digest;
pub(crate) use crate::kinds::clock::Expire;
use crate::kinds::layout::Fetch;

pub(crate) trait Insert: types::Insert {
    /// Says whether the digest tested absent before. An error changes nothing.
    fn insert(
        geometry: &Geometry,
        kernel: Kernel,
        storage: &mut impl Writable,
        digest: Digest,
    ) -> Result<bool>;
}

/// How a kind plugs into a batch of inserts.
pub(crate) trait InsertChunk: Insert {
    /// Inserts each digest in turn, up to the first that fails.
    fn insert_chunk(
        geometry: &Geometry,
        kernel: Kernel,
        storage: &mut impl Writable,
        chunk: Chunk<'_>,
        results: impl Results,
    ) -> Result<()>;
}

impl<L: Insert + Fetch> InsertChunk for L {
    fn insert_chunk(
        geometry: &Geometry,
        kernel: Kernel,
        storage: &mut impl Writable,
        chunk: Chunk<'_>,
        results: impl Results,
    ) -> Result<()> {
        chunk.each(
            storage,
            results,
            |storage, index| Self::fetch(geometry, storage.payload(), chunk, index),
            |storage, digest| Self::insert(geometry, kernel, storage, digest),
        )
    }
}

pub(crate) trait Remove: types::Remove {
    /// Undoes one insert of a digest that tests present, and says whether it did.
    fn remove(geometry: &Geometry, storage: &mut impl Writable, digest: Digest) -> Result<bool>;

    /// An upper bound on a digest's inserts less its removals.
    fn count(geometry: &Geometry, payload: &[u8], digest: Digest) -> Result<u32>;
}

/// The geometry and payload of one of two filters of the same kind.
pub(crate) type Side<'a> = (&'a Geometry, &'a [u8]);

/// The other functions are called only for filters that have passed `check_alike`.
pub(crate) trait Merge: types::Merge {
    /// Names the field that keeps two filters of this kind from merging, if there is one.
    fn check_alike(ours: &Geometry, theirs: &Geometry) -> Result<()>;

    fn unite(geometry: &mut Geometry, storage: &mut impl Writable, other: Side<'_>) -> Result<()>;

    fn intersect(
        geometry: &mut Geometry,
        storage: &mut impl Writable,
        other: Side<'_>,
    ) -> Result<()>;

    /// The number of different keys in two filters together.
    fn keys_in_either(kernel: Kernel, ours: Side<'_>, theirs: Side<'_>) -> f64;
}

/// Both functions leave the geometry stating the new size, rate and capacity.
pub(crate) trait Fold: types::Fold {
    /// Shrinks as far as keeps within `rate`, which the estimated rate does not exceed yet.
    fn fold(
        geometry: &mut Geometry,
        kernel: Kernel,
        storage: &mut impl Writable,
        rate: f64,
    ) -> Result<()>;

    /// Shrinks to at most `bytes`, which is less than the payload has.
    fn fold_to(geometry: &mut Geometry, storage: &mut impl Writable, bytes: u64) -> Result<()>;
}

pub(crate) trait Turn: types::Turn {
    /// Forgets the oldest generation.
    fn turn(geometry: &Geometry, payload: &mut [u8]) -> Result<()>;
}

pub(crate) trait Share: types::Share {
    /// Visits the bits of the payload that are all that an insert sets.
    #[cfg_attr(not(target_has_atomic = "ptr"), allow(dead_code))]
    fn each_bit(geometry: &Geometry, digest: Digest, visit: impl FnMut(u64));
}

/// How a kind with `Share` is built on several threads.
#[cfg(feature = "std")]
pub(crate) trait Scatter: Share {
    /// The most items that `scatter` gives.
    fn items(geometry: &Geometry) -> usize;

    /// Splits an insert into items, each within the line given with it.
    fn scatter(geometry: &Geometry, digest: Digest, push: impl FnMut(u64, Digest));

    /// Does the items that lie in `region`, which starts at line `first`.
    fn gather(
        geometry: &Geometry,
        kernel: Kernel,
        region: &mut [u8],
        first: usize,
        items: &[Digest],
    );
}
