//! Two slots in NOR flash: one holds the list, and its successor is written to the other.
//!
//! With the feature `embedded-storage`, start from `Slots`; with `embedded-storage-async`, from
//! `asynch::Slots`. Both are built on a [`Store`], which works on any [`Board`].

#![allow(
    clippy::duplicate_mod,
    reason = "`io/` is compiled with and without `async`"
)]

mod check;
mod fields;
mod layout;
mod offer;

use crate::base::error::Result;
use crate::format::patch::PatchFiles;

pub use blocking::*;
pub use check::{Verifier, crc};
pub use layout::{Layout, Stored};
pub use offer::{Offer, Progress};

#[path = "io"]
mod blocking {
    #[cfg(feature = "embedded-storage")]
    use embedded_storage::nor_flash::NorFlash;
    use maybe_async::must_be_sync as flavour;

    mod board;
    mod checking;
    mod choosing;
    #[cfg(feature = "embedded-storage")]
    mod nor;
    mod pieces;
    #[cfg(feature = "embedded-storage")]
    #[path = "read_now.rs"]
    mod reading;
    #[cfg(feature = "embedded-storage")]
    mod slots;
    mod spare;
    mod store;
    mod transfer;

    pub use board::Board;
    #[cfg(feature = "embedded-storage")]
    pub use slots::Slots;
    pub use store::Store;
    pub use transfer::Transfer;
}

/// The same slots for a chip whose calls are `async`.
#[cfg(feature = "embedded-storage-async")]
#[path = "io"]
pub mod asynch {
    use embedded_storage_async::nor_flash::NorFlash;
    use maybe_async::must_be_async as flavour;

    mod board;
    mod checking;
    mod choosing;
    mod nor;
    mod pieces;
    #[path = "read_later.rs"]
    mod reading;
    mod slots;
    mod spare;
    mod store;
    mod transfer;

    pub use board::Board;
    pub use slots::Slots;
    pub use store::Store;
    pub use transfer::Transfer;
}

/// To apply a patch as it comes, [`begin`](Store::begin), give the store to a
/// [`Patcher`](crate::Patcher) as its files, and [`commit`](Store::commit).
impl<B: Board, M: AsMut<[u8]>> PatchFiles for Store<B, M> {
    fn read_old(&mut self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        self.read(offset, buffer)
    }

    fn write_new(&mut self, _: u64, bytes: &[u8]) -> Result<()> {
        self.write(bytes)
    }
}
