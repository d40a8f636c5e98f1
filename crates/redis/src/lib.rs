//! A module for Redis and Valkey: RedisBloom's `BF.` and `CF.` commands, over its filters and
//! Bloomwire's.
//!
//! `ffi` alone talks to the server. It hands a command its arguments and its key's value, and
//! carries out the reply and the change that come back. `docs/guides/redis.md` is the manual.

mod chain;
mod clock;
mod commands;
mod error;
#[allow(unsafe_code)]
mod ffi;
mod file;
mod memory;
mod reply;
mod settings;
mod value;
