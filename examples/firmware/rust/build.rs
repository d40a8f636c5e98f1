//! Gives the linker the board's memory map and the runtime's script.

use std::env;

fn main() {
    let family = match env::var("TARGET").unwrap_or_default() {
        target if target.starts_with("thumbv8m") => "cortex-m33",
        target if target.starts_with("thumb") => "cortex-m",
        _ => "riscv",
    };
    let example = env!("CARGO_MANIFEST_DIR");
    println!("cargo::rustc-link-search={example}/memory/{family}");
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rerun-if-changed=memory");
}
