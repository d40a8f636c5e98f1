//! Many keys at a time.

pub(crate) mod keys;
pub(crate) mod pipeline;
