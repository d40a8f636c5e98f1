//! Many keys at a time.

mod hashing;
pub(crate) mod keys;
pub(crate) mod pipeline;
