//! What a kind must say about itself.
//!
//! A kind is a type with an `impl Layout` and a `kind!` line that names its abilities. Stable Rust
//! has no `const fn` in traits, so what planning at compile time needs is in inherent functions:
//!
//! | `const fn` | Gives |
//! |---|---|
//! | `check(&Geometry) -> Result<()>` | Whether the geometry suits the kind |
//! | `bytes(&Geometry) -> u64` | The payload's length when empty |
//! | `rate_at(&Geometry, keys) -> f64` | The expected rate, for at least one key |
//! | `bytes_at`, `start`, `solve`, `loads` | See `defaults!`, which writes the usual ones |

use crate::arch::Kernel;
use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::storage::{Source, Writable};
use crate::batch::pipeline::{Chunk, Place, Results};
use crate::hash::Digest;

/// The bytes in a record: a kind's own state, at the start of its payload.
pub(crate) const RECORD: usize = 64;

/// The sizes that the planner searches, and that folding can reach.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    /// Planned sizes are a whole number of steps of this many cells.
    pub(crate) step: u64,
    pub(crate) most_steps: u64,
    /// The hash counts to try, in order of preference. Empty for the two nearest the ideal.
    pub(crate) hashes: &'static [u8],
    /// The cells that fold as one.
    pub(crate) unit: u64,
}

/// A timed filter's clock, in the caller's unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Clock {
    /// How long a key is remembered, at the least, after its last insert.
    pub duration: u64,
    /// The latest time that the filter has been given.
    pub now: u64,
}

impl Clock {
    /// The times that the command and the Redis module take for milliseconds since 1970: the years
    /// 2001 to 2286. Seconds, microseconds and most ticks lie outside them.
    #[doc(hidden)]
    pub const UNIX_MILLIS: core::ops::Range<u64> = 1_000_000_000_000..10_000_000_000_000;
}

/// A kind's operations on a payload that has passed `validate`. Those under an ability's name are
/// called only for a kind that has that ability.
#[allow(unused_variables, reason = "defaults name their arguments")]
pub(crate) trait Layout {
    /// None if the kind plans by its own `solve`.
    const GRID: Option<Grid> = None;
    /// The generations that it has unless others are asked for.
    const GENERATIONS: u8 = 0;
    /// Whether the payload's length may differ from `bytes`, and so is for `validate` to check.
    const VARIES: bool = false;
    /// The error for what the kind cannot do.
    const LACKING: Error = Error::Unsupported;

    /// Checks the state in a payload, whose geometry has passed `check`.
    #[inline(always)]
    fn validate(geometry: &Geometry, source: &mut impl Source) -> Result<()> {
        Ok(())
    }

    fn contains(
        geometry: &Geometry,
        kernel: Kernel,
        source: &mut impl Source,
        digest: Digest,
    ) -> Result<bool>;

    /// Starts to fetch what a later digest will probe, while the one at `index` has its turn.
    fn fetch(geometry: &Geometry, payload: &[u8], chunk: Chunk<'_>, index: usize);

    /// `contains` for each digest. `results` is at least as long.
    fn contains_chunk(
        geometry: &Geometry,
        kernel: Kernel,
        mut payload: &[u8],
        chunk: Chunk<'_>,
        results: &mut [bool],
    ) -> Result<()> {
        for (index, (&digest, result)) in chunk.digests.iter().zip(results).enumerate() {
            Self::fetch(geometry, payload, chunk, index);
            *result = Self::contains(geometry, kernel, &mut payload, digest)?;
        }
        Ok(())
    }

    /// The number of different keys.
    fn estimated_keys(geometry: &Geometry, kernel: Kernel, payload: &[u8]) -> f64;

    fn estimated_rate(geometry: &Geometry, kernel: Kernel, payload: &[u8]) -> f64;

    /// Whether it clearly holds more keys than its capacity, which is not 0.
    fn is_overfull(geometry: &Geometry, kernel: Kernel, payload: &[u8]) -> bool;

    fn layers(payload: &[u8]) -> usize {
        1
    }

    /// Forgets every key.
    fn clear(geometry: &mut Geometry, storage: &mut impl Writable) {
        storage.payload_mut().fill(0);
    }

    /// Insert: says whether the digest tested absent before. An error changes nothing.
    fn insert(
        geometry: &Geometry,
        kernel: Kernel,
        storage: &mut impl Writable,
        digest: Digest,
    ) -> Result<bool> {
        Err(Self::LACKING)
    }

    /// Insert: each digest in turn, up to the first that fails.
    fn insert_chunk(
        geometry: &Geometry,
        kernel: Kernel,
        storage: &mut impl Writable,
        chunk: Chunk<'_>,
        mut results: impl Results,
    ) -> Result<()> {
        let places = results.places(0, chunk.digests.len());
        let pairs = chunk.digests.iter().zip(places.ok_or(Error::InvalidBatch)?);
        for (index, (&digest, place)) in pairs.enumerate() {
            Self::fetch(geometry, storage.payload(), chunk, index);
            place.put(Self::insert(geometry, kernel, storage, digest)?);
        }
        Ok(())
    }

    /// Remove: undoes one insert of a digest that tests present, and says whether it did.
    fn remove(geometry: &Geometry, payload: &mut [u8], digest: Digest) -> Result<bool> {
        Err(Self::LACKING)
    }

    /// Remove: an upper bound on a digest's inserts less its removals.
    fn count(geometry: &Geometry, payload: &[u8], digest: Digest) -> Result<u32> {
        Err(Self::LACKING)
    }

    /// Merge: one byte of a union.
    #[inline(always)]
    fn unite(ours: u8, theirs: u8) -> u8 {
        ours | theirs
    }

    /// Merge: one byte of an intersection.
    #[inline(always)]
    fn intersect(ours: u8, theirs: u8) -> u8 {
        ours & theirs
    }

    /// Merge: the number of different keys in two payloads together.
    fn keys_in_either(geometry: &Geometry, kernel: Kernel, both: [&[u8]; 2]) -> Result<f64> {
        Err(Self::LACKING)
    }

    /// Fold: the rate that `keys` keys would have in `cells`, judged by the first `sample` units.
    fn folded_rate(geometry: &Geometry, payload: &[u8], cells: u64, sample: u64, keys: f64) -> f64 {
        1.0
    }

    /// Fold: moves the keys into the first `cells`.
    fn fold(geometry: &Geometry, payload: &mut [u8], cells: u64) -> Result<()> {
        Err(Self::LACKING)
    }

    /// Turn: forgets the oldest generation.
    fn turn(geometry: &Geometry, payload: &mut [u8]) -> Result<()> {
        Err(Self::LACKING)
    }

    /// Expire: the clock, once it has been started.
    fn clock(payload: &[u8]) -> Result<Clock> {
        Err(Self::LACKING)
    }

    fn start_clock(payload: &mut [u8], duration: u64, now: u64) -> Result<()> {
        Err(Self::LACKING)
    }

    /// Expire: moves the clock forward to `now`, if that is later, and says whether it was.
    fn advance(geometry: &Geometry, payload: &mut [u8], now: u64) -> Result<bool> {
        Err(Self::LACKING)
    }

    /// Expire: what `contains` would say after `advance`.
    fn contains_at(geometry: &Geometry, payload: &[u8], digest: Digest, now: u64) -> Result<bool> {
        Err(Self::LACKING)
    }

    /// Share: visits the bits of the payload that are all that an insert sets.
    #[cfg_attr(not(target_has_atomic = "ptr"), allow(dead_code))]
    fn each_bit(geometry: &Geometry, digest: Digest, visit: impl FnMut(u64)) {}

    /// Share: splits an insert into at most `items` items, each within the line given with it.
    #[cfg(feature = "std")]
    #[inline(always)]
    fn scatter(geometry: &Geometry, digest: Digest, mut push: impl FnMut(u64, Digest)) {
        Self::each_bit(geometry, digest, |bit| push(bit / 512, Digest(bit)));
    }

    #[cfg(feature = "std")]
    fn items(geometry: &Geometry) -> usize {
        geometry.hashes.into()
    }

    /// Share: does the items of `scatter` that lie in `region`, which starts at line `first`.
    #[cfg(feature = "std")]
    fn gather(
        geometry: &Geometry,
        kernel: Kernel,
        region: &mut [u8],
        first: usize,
        items: &[Digest],
    ) {
        for bit in items.iter().map(|bit| bit.0 - first as u64 * 512) {
            region[(bit / 8) as usize] |= 1 << (bit % 8);
        }
    }
}

/// Declares a kind's type and its abilities.
macro_rules! kind {
    ($Kind:ident: $($Ability:ident),*) => {
        #[doc = concat!("[`Kind::", stringify!($Kind), "`](crate::Kind::", stringify!($Kind), "), as a type.")]
        #[derive(Clone, Copy, Debug)]
        pub enum $Kind {}

        impl $Kind {
            pub(crate) const ABILITIES: u32 = 0 $(| 1 << $crate::base::names::Ability::$Ability as u32)*;
        }

        impl $crate::base::types::Sealed<$crate::base::names::Kind> for $Kind {
            const FIXED: Option<$crate::base::names::Kind> = Some($crate::base::names::Kind::$Kind);
        }

        $(impl $crate::base::types::$Ability for $Kind {})*
    };
}

/// Writes the usual form of each `const fn` named, within a kind's `impl`.
macro_rules! defaults {
    ($first:ident, $($more:ident),+) => {
        defaults!($first);
        $(defaults!($more);)+
    };
    (bytes_at) => {
        /// The payload's expected length at some number of keys.
        pub(crate) const fn bytes_at(geometry: &Geometry, _keys: u64) -> u64 {
            Self::bytes(geometry)
        }
    };
    (start) => {
        /// Writes the state of an empty filter into a payload of zeros.
        #[inline(always)]
        pub(crate) const fn start(_: &Geometry, _payload: &mut [u8]) -> Result<()> {
            Ok(())
        }
    };
    (solve) => {
        /// Plans a kind that has no `GRID`. The result is checked afterwards.
        pub(crate) const fn solve(_: &$crate::base::sizing::Sizing) -> Result<Geometry> {
            Err($crate::base::error::Error::InvalidSizing)
        }
    };
    (loads) => {
        /// The keys that one array of cells must hold, and those at which the rate is worst.
        pub(crate) const fn loads(geometry: &Geometry) -> (u64, u64) {
            (geometry.capacity, geometry.capacity)
        }
    };
}
