//! Loading, mapping, locking and saving files. The crate exports all that is public here.

mod load;
#[cfg(any(unix, windows))]
#[doc(hidden)]
pub mod lock;
#[cfg(any(unix, windows))]
mod mapped;
#[cfg(any(unix, windows))]
mod mapped_mut;
#[doc(hidden)]
pub mod replace;

#[cfg(any(unix, windows))]
pub use {mapped::Mapped, mapped_mut::MappedMut};
