//! Other systems' Bloom filters, read and written byte for byte.

mod bits;
mod error;
pub mod redis;

pub use error::Error;
