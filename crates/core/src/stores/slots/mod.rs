//! Two slots in NOR flash: one holds the list, and its successor is written to the other.

#[cfg(any(test, feature = "embedded-storage"))]
mod nor;
#[cfg(any(test, feature = "embedded-storage"))]
mod shared;
mod store;
#[cfg(all(test, feature = "alloc"))]
mod tests;

#[cfg(any(test, feature = "embedded-storage"))]
pub use shared::{Slot, Slots, Update};
#[doc(hidden)]
pub use store::{Flash, Layout, Store, Stored};
