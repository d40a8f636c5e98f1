//! Plain data and plumbing that every other folder uses.

#[macro_use]
mod error_list;
#[macro_use]
mod list;

pub(crate) mod checksum;
pub(crate) mod error;
pub(crate) mod geometry;
#[cfg(feature = "alloc")]
pub(crate) mod heap;
#[cfg(not(feature = "alloc"))]
pub(crate) mod heap {
    /// The default storage, which cannot be made without the `alloc` feature.
    #[derive(Debug)]
    #[non_exhaustive]
    pub struct Heap;
}
pub(crate) mod math;
pub(crate) mod names;
pub(crate) mod sizing;
pub(crate) mod storage;
pub(crate) mod types;
