//! The stored formats.

pub(crate) mod header;
#[cfg(all(feature = "std", any(unix, windows)))]
pub(crate) mod journal;
pub(crate) mod patch;
