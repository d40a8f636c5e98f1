//! The C ABI and the C++ wrapper, as C and C++ programs meet them.

mod examples;
mod inline;
#[cfg(target_os = "linux")]
mod linking;
mod programs;

use std::sync::LazyLock;

use xtask::library::{self, Library};

static LIBRARY: LazyLock<Library> = LazyLock::new(|| library::build().unwrap());
