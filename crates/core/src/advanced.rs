//! For programs that wrap filters in another language, as the C ABI does. Others need nothing here.
//!
//! An [`Erased`] filter has its kind and hash as tables of functions, and a storage of the
//! wrapper's own, which implements [`Readable`], [`Writable`] and [`Backing`]. [`Round`] builds a
//! static filter on several machines, and [`advise`] chooses a kind for a tool that asks its user.

pub use crate::base::error::describe;
pub use crate::base::storage::{Readable, Source, Writable, check_metadata};
#[cfg(feature = "alloc")]
pub use crate::builder::Round;
pub use crate::filter::create::{fixed, fixed_bytes};
#[cfg(feature = "alloc")]
pub use crate::filter::entries::create_blocklist;
pub use crate::filter::erased::{
    Backing, Code, Erased, Failure, HashCode, KindCode, Status, read_metadata,
};
pub use crate::filter::open::Body;
pub use crate::hash::entry::{Entry, Levels};
pub use crate::kinds::advice::{ARRIVALS, DEPARTURES, PLACES, advise};
pub use crate::kinds::dispatch::unchecked as unchecked_geometry;
