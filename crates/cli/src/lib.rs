//! The inside of the `bloomwire` command. It is a library so that tests and fuzzers can reach the
//! key reader, and it promises no stable interface.

mod args;
mod commands;
mod digests;
mod foreign;
pub mod input;
mod number;
mod replace;
mod replay;
mod spool;
mod stored;
mod terminal;

pub use commands::Command;
