//! The manual's Rust programs, which run as this crate's doctests.

#![cfg(doctest)]
#![doc = include_str!("../../../README.md")]
#![doc = include_str!("../../../docs/languages/rust.md")]
#![doc = include_str!("../../../docs/guides/static.md")]
#![doc = include_str!("../../../docs/guides/blocklists.md")]
#![cfg_attr(unix, doc = include_str!("../../../docs/concepts/files.md"))]
