//! What every kind must say about itself. What only some kinds can do is in `abilities`.
//!
//! A kind is a `kind!` line, the traits here, and its name in the rows of `kinds_with!`. Stable Rust
//! has no `const fn` in traits, so what planning at compile time needs is in inherent functions:
//!
//! | `const fn` | Gives |
//! |---|---|
//! | `check(&Geometry) -> Result<()>` | Whether the geometry suits the kind |
//! | `bytes(&Geometry) -> u64` | The payload's length when empty |
//! | `rate_at(&Geometry, keys) -> f64` | The expected rate, for at least one key |

use crate::arch::Kernel;
use crate::base::error::Result;
use crate::base::geometry::Geometry;
use crate::base::storage::{Source, Writable};
use crate::batch::pipeline::Chunk;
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
    /// The generations that a filter has unless others are asked for.
    pub(crate) generations: u8,
}

/// A kind's operations on a valid payload.
pub(crate) trait Layout {
    fn contains(
        geometry: &Geometry,
        kernel: Kernel,
        source: &mut impl Source,
        digest: Digest,
    ) -> Result<bool>;

    /// Forgets every key.
    fn clear(_: &mut Geometry, storage: &mut impl Writable) {
        storage.payload_mut().fill(0);
    }
}

/// A kind whose payload holds state, so that not all bytes are valid.
pub(crate) trait Validate {
    /// Checks the state in a payload, whose geometry has passed `check`.
    fn validate(geometry: &Geometry, source: &mut impl Source) -> Result<()>;
}

/// What a payload says about its keys.
pub(crate) trait Estimate {
    /// The number of different keys.
    fn estimated_keys(geometry: &Geometry, kernel: Kernel, payload: &[u8]) -> f64;

    fn estimated_rate(geometry: &Geometry, kernel: Kernel, payload: &[u8]) -> f64;

    /// Whether it clearly holds more keys than its capacity, which is not 0.
    fn is_overfull(geometry: &Geometry, kernel: Kernel, payload: &[u8]) -> bool;
}

/// How a kind plugs into a batch of queries.
pub(crate) trait QueryChunk {
    /// `contains` for each digest. `results` is at least as long.
    fn contains_chunk(
        geometry: &Geometry,
        kernel: Kernel,
        payload: &[u8],
        chunk: Chunk<'_>,
        results: &mut [bool],
    ) -> Result<()>;
}

/// A kind that probes a chunk one digest at a time. This gives it `QueryChunk` and `InsertChunk`.
pub(crate) trait Fetch: Layout {
    /// Starts to fetch what a later digest will probe, while the one at `index` has its turn.
    fn fetch(geometry: &Geometry, payload: &[u8], chunk: Chunk<'_>, index: usize);
}

impl<L: Fetch> QueryChunk for L {
    fn contains_chunk(
        geometry: &Geometry,
        kernel: Kernel,
        mut payload: &[u8],
        chunk: Chunk<'_>,
        results: &mut [bool],
    ) -> Result<()> {
        chunk.each(
            &mut payload,
            results,
            |payload, index| Self::fetch(geometry, payload, chunk, index),
            |payload, digest| Self::contains(geometry, kernel, payload, digest),
        )
    }
}

/// Declares a kind's type.
macro_rules! kind {
    ($Kind:ident) => {
        #[doc = concat!("[`Kind::", stringify!($Kind), "`](crate::Kind::", stringify!($Kind), "), as a type.")]
        #[derive(Clone, Copy, Debug)]
        pub enum $Kind {}

        impl $crate::base::types::Sealed<$crate::base::names::Kind> for $Kind {
            const FIXED: Option<$crate::base::names::Kind> = Some($crate::base::names::Kind::$Kind);
        }
    };
}
