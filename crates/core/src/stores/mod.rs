//! Other homes for a filter's bytes.

#[cfg(target_has_atomic = "ptr")]
pub(crate) mod concurrent;
pub(crate) mod external;
pub(crate) mod planned;
#[cfg(feature = "slots")]
pub mod slots;
