//! The seams that this project's C ABI and macros need. Nothing here, and no hidden method, is for
//! other programs: any release may change them.

#![allow(missing_docs)]

pub use crate::arch::{Backend, Job, line_index};
#[cfg(feature = "alloc")]
pub use crate::builder::Round;
pub use crate::dispatch::{contains, measure, start, unchecked, validate_measured};
use crate::error::Result;
use crate::filter::Filter;
use crate::geometry::Geometry;
use crate::hash::Hasher;
pub use crate::hash::hasher::{Hash, hash_of};
pub use crate::header::{Read, check_secret};
pub use crate::kinds::blocked::USUAL_HASHES;
use crate::storage::Fixed;
pub use crate::storage::{Readable, Source, Writable, check_metadata, part};
pub use crate::with_hashes;

pub const fn fixed_bytes(geometry: Result<Geometry>) -> usize {
    let geometry = expect!(geometry);
    expect!(geometry.memory(geometry.kind))
}

pub const fn fixed<const N: usize>(geometry: Result<Geometry>, hasher: Hasher) -> Filter<Fixed<N>> {
    expect!(Filter::fixed(expect!(geometry), hasher))
}
