//! The inside of the `bloomwire` command. It is a library so that tests and fuzzers can reach the
//! key reader, and it promises no stable interface.

pub mod input;
pub mod number;
pub mod replace;
pub mod terminal;
