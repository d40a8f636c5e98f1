//! Bloomwire's C functions. This crate handles pointers; all filter logic is in the core.
//!
//! `cbindgen.toml` opens the header with the rules that callers keep. The `SAFETY` comments here
//! call them "the header's rules".

#![no_std]
#![deny(clippy::wildcard_enum_match_arm)]
#![allow(unsafe_code, non_camel_case_types)]
#![allow(
    clippy::missing_safety_doc,
    reason = "the header's rules hold for every function"
)]

#[cfg(feature = "std")]
extern crate std;

// The header follows the order of these modules, and the gaps keep rustfmt from sorting them.
mod pointers;
mod status;

mod names;

/// cbindgen:ignore
#[cfg(target_family = "wasm")]
mod advice;

#[cfg(feature = "std")]
mod heap;

mod probe;
mod sizing;

mod create;
mod device;
mod digest;
#[cfg(all(feature = "std", any(unix, windows)))]
mod file;
mod handle;
#[cfg(all(feature = "std", any(unix, windows)))]
mod mapped_mut;
mod memory;
mod parts;
mod serialize;

mod bare;
mod batch;
mod clock;
mod combine;
mod describe;
mod hasher;
mod patch;
mod signed;

#[cfg(feature = "std")]
mod builder;
#[cfg(feature = "std")]
mod builder_rounds;

#[cfg(target_has_atomic = "ptr")]
mod concurrent;
mod flash;
#[cfg(all(feature = "std", any(unix, windows)))]
mod shared;
mod slots;
mod transfer;

#[cfg(feature = "std")]
mod layout;

pub use bare::*;
pub use batch::*;
#[cfg(feature = "std")]
pub use builder::*;
#[cfg(feature = "std")]
pub use builder_rounds::*;
pub use clock::*;
pub use combine::*;
#[cfg(target_has_atomic = "ptr")]
pub use concurrent::*;
pub use create::*;
pub use describe::*;
pub use device::bloomwire_read_fn;
pub use digest::*;
#[cfg(all(feature = "std", any(unix, windows)))]
pub use file::*;
pub use flash::*;
pub use handle::{bloomwire_filter, bloomwire_free};
pub use hasher::*;
#[cfg(feature = "std")]
pub use heap::*;
#[cfg(feature = "std")]
pub use layout::*;
#[cfg(all(feature = "std", any(unix, windows)))]
pub use mapped_mut::*;
pub use names::*;
pub use parts::*;
pub use patch::*;
pub use probe::*;
pub use serialize::*;
#[cfg(all(feature = "std", any(unix, windows)))]
pub use shared::*;
pub use signed::*;
pub use sizing::*;
pub use slots::*;
pub use status::*;
pub use transfer::*;
