//! Loading, mapping, locking and saving files. Each module imports only from those above it.

mod system;

#[cfg(unix)]
mod live;

#[cfg(any(unix, windows))]
mod lock;
mod replace;
mod settled;

mod load;
#[cfg(any(unix, windows))]
mod mapped;
#[cfg(any(unix, windows))]
mod mapped_mut;
#[cfg(all(unix, target_has_atomic = "64", not(loom)))]
mod shared;

/// For a tool that handles filter files beside other programs, as the `bloomwire` command does.
pub mod files {
    pub use super::replace::replace;
    #[cfg(any(unix, windows))]
    pub use super::{lock::Lock, mapped::view_in, settled::is_shared};
}

#[cfg(all(unix, target_has_atomic = "64", not(loom)))]
pub use shared::Shared;
#[cfg(any(unix, windows))]
pub use {mapped::Mapped, mapped_mut::MappedMut};
