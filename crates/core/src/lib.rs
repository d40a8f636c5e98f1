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
//! - `serde`, `defmt`, `heapless`, `uuid`, `embedded-storage`: work with those crates.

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

// Each group uses only the groups above it. A test refuses any circle.
#[macro_use]
mod list;

mod names;

#[doc(hidden)]
pub mod advice;
mod checksum;
mod error;
mod math;
#[cfg(feature = "std")]
#[doc(hidden)]
pub mod replace;

mod geometry;
mod storage;
mod types;

#[macro_use]
pub mod hash;
#[cfg(feature = "alloc")]
mod heap;
#[cfg(not(feature = "alloc"))]
mod heap {
    /// The default storage, which cannot be made without the `alloc` feature.
    #[derive(Debug)]
    #[non_exhaustive]
    pub struct Heap;
}
mod request;

mod arch;
mod textbook;

mod keys;

mod batch;

#[macro_use]
mod layout;

mod cells;

pub mod kinds;

#[macro_use]
mod dispatch;

mod header;
mod sizing;

mod filter;
#[cfg(all(feature = "std", any(unix, windows)))]
mod journal;
mod patch;

pub mod slots;
mod typed;

#[cfg(feature = "alloc")]
mod builder;
mod create;
mod external;
#[cfg(feature = "std")]
mod file;
mod guard;
#[cfg(all(feature = "std", any(unix, windows)))]
#[doc(hidden)]
pub mod lock;
#[cfg(all(feature = "std", any(unix, windows)))]
mod mapped;
#[cfg(all(feature = "std", any(unix, windows)))]
mod mapped_mut;
mod planned;
#[cfg(feature = "serde")]
mod serde;

#[cfg(target_has_atomic = "ptr")]
mod concurrent;
#[doc(hidden)]
pub mod raw;

pub use arch::Kernel;
#[cfg(feature = "alloc")]
pub use builder::Builder;
#[cfg(target_has_atomic = "ptr")]
pub use concurrent::{AtomicStorage, Concurrent, FixedAtomic, HeapAtomic};
pub use error::{Error, Field, Result};
pub use external::External;
pub use filter::Filter;
pub use geometry::Geometry;
pub use guard::{Guard, GuardCounts};
pub use hash::digest::Digest;
pub use hash::hasher::{Hasher, Secret, Unicode};
pub use hash::key::Key;
pub use header::Header;
pub use heap::Heap;
pub use keys::{FixedKeys, Keys, OffsetKeys};
pub use layout::Clock;
#[cfg(all(feature = "std", any(unix, windows)))]
pub use mapped::Mapped;
#[cfg(all(feature = "std", any(unix, windows)))]
pub use mapped_mut::MappedMut;
pub use names::{Ability, HashFunction, KeyType, Kind};
pub use patch::{PatchFiles, Patcher, diff_to};
#[cfg(feature = "alloc")]
pub use patch::{diff, patch};
pub use planned::Planned;
pub use request::Sizing;
pub use sizing::plan;
pub use storage::{Borrowed, Fixed, Storage, StorageMut, View};
pub use textbook::{Textbook, textbook};
pub use typed::Typed;

/// The bytes that a [`Fixed`] filter needs for `n` keys at rate `p`, found at compile time.
///
/// Takes `(n, p)` or `(kind, n, p)`. An impossible request does not compile.
#[macro_export]
macro_rules! bytes {
    ($n:expr, $p:expr) => {
        $crate::bytes!($crate::Kind::for_rate($p), $n, $p)
    };
    ($kind:expr, $n:expr, $p:expr) => {
        const { $crate::raw::fixed_bytes($crate::plan($kind, $n, $p)) }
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
        $crate::fixed!($crate::Kind::for_rate($p), $n, $p)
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
            $crate::raw::fixed::<{ $crate::bytes!($kind, $n, $p) }>(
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
