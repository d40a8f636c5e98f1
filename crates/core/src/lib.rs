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
//!
//! # Features
//!
//! - `std` (default): files, threads, huge pages, and the choice of [`Kernel`] at run time.
//! - `alloc`: filters on the heap.
//! - Neither: all else, with no allocator.

#![no_std]
#![warn(missing_docs, missing_debug_implementations)]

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

mod arch;
mod checksum;
#[cfg(target_has_atomic = "ptr")]
mod concurrent;
mod error;
mod external;
mod filter;
mod geometry;
mod guard;
mod hash;
mod header;
#[cfg(feature = "alloc")]
mod heap;
mod kinds;
#[cfg(all(feature = "std", any(unix, windows)))]
mod mapped;
#[doc(hidden)]
pub mod raw;
mod sizing;
mod storage;

pub use arch::Kernel;
#[cfg(target_has_atomic = "ptr")]
pub use concurrent::{AtomicStorage, Concurrent, FixedAtomic, HeapAtomic};
pub use error::{Error, Field};
pub use external::External;
pub use filter::Filter;
pub use geometry::{Geometry, Kind};
pub use guard::{Guard, GuardCounts};
pub use hash::{Digest, FixedKeys, HashFunction, Hasher, Key, KeyType, Keys, OffsetKeys, Secret};
pub use header::Header;
#[cfg(feature = "alloc")]
pub use heap::Heap;
#[cfg(all(feature = "std", any(unix, windows)))]
pub use mapped::Mapped;
pub use sizing::{Sizing, Textbook, plan, textbook};
pub use storage::{Borrowed, Fixed, Storage, StorageMut, View};

/// The default storage, which cannot be made without the `alloc` feature.
#[cfg(not(feature = "alloc"))]
#[derive(Debug)]
#[non_exhaustive]
pub struct Heap;

type Result<T> = core::result::Result<T, Error>;

/// One of the crate's own messages, which end in a NUL for C's sake.
const fn text(message: &'static core::ffi::CStr) -> &'static str {
    match message.to_str() {
        Ok(text) => text,
        Err(_) => "",
    }
}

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
