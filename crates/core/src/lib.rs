//! Bloom filters that keep the rate you ask for, in one file format for every CPU.
//!
//! ```
//! use bloomwire::Filter;
//!
//! let mut filter = Filter::new(10_000, 0.01)?;
//! filter.insert("ada@example.com")?;
//! assert!(filter.contains("ada@example.com"));
//!
//! let file = filter.to_bytes()?;
//! let view = Filter::view(&file, None)?; // checked, then queried in place
//! assert!(view.contains("ada@example.com"));
//! # Ok::<(), bloomwire::Error>(())
//! ```
//!
//! A [`Hasher`] turns a [`Key`] into a [`Digest`]. A [`Geometry`], from [`plan`] or [`Sizing`],
//! gives the filter's [`Kind`] and size. A [`Storage`] holds its bytes: the [`Heap`], a [`Fixed`]
//! array, a [`Borrowed`] buffer or a read-only [`View`]. One [`Filter`] type serves them all.
//! [`External`] queries a file through a read callback, and [`Concurrent`] is shared by threads.
//! [`Typed`] makes filters whose kind and hash are known at compile time.
//!
//! # Features
//!
//! - `std` (default): files, threads, and huge pages.
//! - `alloc`: filters on the heap.
//! - Neither: all else, with no allocator.
//! - `unicode`: the tables for [`Unicode`] rules.
//! - `signatures`: checking a signed file with a public key.
//! - `serde`, `defmt`, `heapless`, `uuid`: work with those crates.
//! - `embedded-storage`, `embedded-storage-async`: two slots in flash. `slots` serves other drivers.

#![no_std]
#![warn(missing_docs, missing_debug_implementations)]
#![deny(clippy::wildcard_enum_match_arm)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

/// `?` for `const fn`.
macro_rules! attempt {
    ($result:expr) => {
        match $result {
            Ok(value) => value,
            Err(error) => return Err(error),
        }
    };
}

/// The value, or a compile error with the error's message.
macro_rules! expect {
    ($result:expr) => {
        match $result {
            Ok(value) => value,
            Err(error) => panic!("{}", error.message()),
        }
    };
}

// Each folder imports only from those above it, and a test holds them to that.
#[macro_use]
mod base;

#[macro_use]
pub mod hash;

mod arch;

mod batch;

#[macro_use]
pub mod kinds;

mod format;

mod filter;

#[cfg(feature = "alloc")]
mod builder;

mod stores;

#[cfg(feature = "std")]
mod fs;

pub mod advanced;

pub use arch::Kernel;
pub use base::error::{Error, Field, Result};
pub use base::geometry::Geometry;
pub use base::heap::Heap;
pub use base::names::{Ability, HashFunction, KeyType, Kind};
pub use base::sizing::Sizing;
pub use base::storage::{Borrowed, Fixed, Storage, StorageMut, View};
pub use batch::keys::{FixedKeys, Keys, OffsetKeys};
#[cfg(feature = "alloc")]
pub use builder::Builder;
pub use filter::Filter;
pub use filter::guard::{Guard, GuardCounts};
pub use filter::typed::Typed;
pub use format::header::Header;
pub use format::patch::{PatchFiles, Patcher, diff_to, patch_to};
#[cfg(feature = "alloc")]
pub use format::patch::{diff, patch};
#[cfg(feature = "signatures")]
pub use format::public_key::PublicKey;
pub use format::stamp::{Signature, Stamp, Stamped};
#[cfg(feature = "std")]
pub use fs::*;
pub use hash::digest::Digest;
pub use hash::hasher::{Hasher, Secret, Unicode};
pub use hash::key::Key;
pub use hash::tuple::Tuple;
pub use kinds::clock::{Clock, ClockUnit};
pub use kinds::planning::plan;
pub use kinds::static_::amendment::Amendment;
pub use kinds::textbook::{Textbook, textbook};
#[cfg(target_has_atomic = "ptr")]
pub use stores::concurrent::{AtomicStorage, Concurrent, FixedAtomic, HeapAtomic};
pub use stores::external::External;
pub use stores::planned::Planned;
#[cfg(feature = "slots")]
pub use stores::slots;

/// The bytes that a [`Fixed`] filter needs for `n` keys at rate `p`, found at compile time.
///
/// Takes `(n, p)` or `(kind, n, p)`. An impossible request does not compile.
#[macro_export]
macro_rules! bytes {
    ($n:expr, $p:expr) => {
        $crate::bytes!($crate::Kind::default_for($n, $p), $n, $p)
    };
    ($kind:expr, $n:expr, $p:expr) => {
        const { $crate::advanced::fixed_bytes($crate::plan($kind, $n, $p)) }
    };
}

/// An empty [`Fixed`] filter for `n` keys at rate `p`, fit for a `static`.
///
/// Takes `(n, p)`, `(kind, n, p)` or `(kind, n, p, hasher)`, all constant.
///
/// ```
/// use bloomwire::{Filter, Fixed, bytes, fixed};
/// use std::sync::Mutex;
///
/// static SEEN: Mutex<Filter<Fixed<{ bytes!(1000, 0.01) }>>> = Mutex::new(fixed!(1000, 0.01));
///
/// assert_eq!(SEEN.lock().unwrap().insert(7), Ok(true));
/// ```
#[macro_export]
macro_rules! fixed {
    ($n:expr, $p:expr) => {
        $crate::fixed!($crate::Kind::default_for($n, $p), $n, $p)
    };
    ($kind:expr, $n:expr, $p:expr) => {
        $crate::fixed!(
            $kind,
            $n,
            $p,
            $crate::Hasher::new($crate::HashFunction::SipHash13)
        )
    };
    ($kind:expr, $n:expr, $p:expr, $hasher:expr) => {
        const {
            $crate::advanced::fixed::<{ $crate::bytes!($kind, $n, $p) }>(
                $crate::plan($kind, $n, $p),
                $hasher,
            )
        }
    };
}

/// The type of a [`Planned`] filter, from `(kind, hash, n, p)`. An empty one is all zeros.
///
/// ```
/// use std::sync::Mutex;
///
/// type Seen = bloomwire::planned!(Blocked, SipHash13, 1000, 0.01);
/// static SEEN: Mutex<Seen> = Mutex::new(Seen::new());
///
/// assert_eq!(SEEN.lock().unwrap().insert(7), Ok(true));
/// ```
#[macro_export]
macro_rules! planned {
    ($kind:ident, $hash:ident, $n:expr, $p:expr) => {
        $crate::Planned<
            $crate::kinds::$kind,
            $crate::hash::$hash,
            { $n },
            { f64::to_bits($p) },
            { $crate::bytes!($crate::Kind::$kind, $n, $p) },
        >
    };
}
