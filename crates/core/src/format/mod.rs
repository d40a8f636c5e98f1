//! The stored formats.

pub(crate) mod blocklist;
pub(crate) mod header;
#[cfg(all(feature = "std", any(unix, windows)))]
pub(crate) mod journal;
pub(crate) mod outline;
pub(crate) mod patch;
#[cfg(feature = "signatures")]
pub(crate) mod public_key;
pub(crate) mod stamp;
