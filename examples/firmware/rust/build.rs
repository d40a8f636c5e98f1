//! Gives the linker the board's memory map and the runtime's script.

use std::env;

fn main() {
    let family = match env::var("CARGO_CFG_TARGET_ARCH").as_deref() {
        Ok("arm") => "cortex-m",
        _ => "riscv",
    };
    let example = env!("CARGO_MANIFEST_DIR");
    println!("cargo::rustc-link-search={example}/memory/{family}");
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rerun-if-changed=memory");
}
