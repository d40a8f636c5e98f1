//! `tests/firmware/budget.c` in Rust, for the Cortex-M0.

#![cfg_attr(target_os = "none", no_std, no_main)]

#[cfg(target_os = "none")]
mod firmware;

#[cfg(not(target_os = "none"))]
fn main() {
    panic!("this runs only on a board: see `cargo xtask firmware`");
}
