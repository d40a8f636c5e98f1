//! The inside of the `bloomwire` command. It is a library so that tests and fuzzers can reach the
//! key reader, and it promises no stable interface.

#![cfg_attr(not(feature = "command"), allow(dead_code))]

pub mod input;

#[cfg(feature = "command")]
mod args;
#[cfg(feature = "command")]
mod blocklist;
#[cfg(feature = "command")]
mod clock;
#[cfg(feature = "command")]
mod commands;
#[cfg(feature = "command")]
mod digests;
#[cfg(feature = "command")]
mod distinct;
#[cfg(feature = "command")]
mod fill;
#[cfg(feature = "command")]
mod foreign;
#[cfg(feature = "command")]
mod lock;
#[cfg(feature = "command")]
mod number;
#[cfg(feature = "command")]
mod replace;
#[cfg(feature = "command")]
mod replay;
#[cfg(feature = "command")]
mod signing;
#[cfg(feature = "command")]
mod spool;
#[cfg(feature = "command")]
mod stored;
#[cfg(feature = "command")]
mod terminal;

#[cfg(feature = "command")]
pub use commands::Command;
