//! The generated C header.

use anyhow::{Result, ensure};
use xshell::cmd;

use crate::{project, tools};

pub fn run(check: bool) -> Result<()> {
    let cbindgen = tools::cargo_install("cbindgen", "0.29.2")?;
    let sh = project::shell()?;
    // Given a source file, cbindgen follows its modules and has no need of Cargo.
    let generate = cmd!(
        sh,
        "{cbindgen} --quiet --config crates/capi/cbindgen.toml crates/capi/src/lib.rs"
    );
    let header = generate.read()? + "\n";
    if check {
        ensure!(
            sh.read_file("include/bloomwire.h")? == header,
            "include/bloomwire.h is stale: run `cargo xtask header`"
        );
    } else {
        sh.write_file("include/bloomwire.h", header)?;
    }
    Ok(())
}
