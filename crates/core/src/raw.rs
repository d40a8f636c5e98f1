//! The seams that this project's C ABI and macros need. Nothing here, and no hidden method, is for
//! other programs: any release may change them.

#![allow(missing_docs)]

pub use crate::arch::{Backend, Job, line_index};
use crate::base::error::Result;
pub use crate::base::error::describe;
use crate::base::geometry::Geometry;
use crate::base::storage::Fixed;
pub use crate::base::storage::{Readable, Source, Writable, check_metadata, part};
#[cfg(feature = "alloc")]
pub use crate::builder::Round;
use crate::filter::Filter;
pub use crate::format::header::{Read, check_secret};
use crate::hash::Hasher;
pub use crate::hash::key::Form;
pub use crate::hash::rules::{Hash, hash_of};
pub use crate::kinds::blocked::USUAL_HASHES;
pub use crate::kinds::dispatch::{contains, measure, start, unchecked, validate_measured};
pub use crate::with_hashes;

pub const fn fixed_bytes(geometry: Result<Geometry>) -> usize {
    let geometry = expect!(geometry);
    expect!(geometry.memory(geometry.kind))
}

pub const fn fixed<const N: usize>(geometry: Result<Geometry>, hasher: Hasher) -> Filter<Fixed<N>> {
    expect!(Filter::fixed(expect!(geometry), hasher))
}
