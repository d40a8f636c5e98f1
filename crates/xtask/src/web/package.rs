//! The npm package: the wasm build of `libbloomwire`, and the TypeScript over it.

use std::fs::File;
use std::path::PathBuf;

use anyhow::Result;
use xshell::cmd;

use super::npm;
use crate::{project, tools};

const FOLDER: &str = "bindings/js";
const TARGET: &str = "wasm32-unknown-unknown";

fn wasm() -> Result<PathBuf> {
    let sh = project::shell()?;
    tools::cargo_for(&sh, "rustc", TARGET, "std,panic_abort")?
        .args(["--quiet", "--package=bloomwire-lib"])
        .args(["--profile=small", "--crate-type=cdylib"])
        .args(["--", "-Cstrip=symbols"])
        .quiet()
        .run()?;
    let built = project::target_dir().join(TARGET);
    Ok(built.join("small/bloomwire_lib.wasm"))
}

/// Builds the npm package, and gives its folder. Its entry is `dist/index.js`.
pub fn package() -> Result<PathBuf> {
    let lock = File::create(project::out_dir("js")?.join("lock"))?;
    lock.lock()?;
    let wasm = wasm()?;
    let sh = npm::shell(FOLDER)?;
    sh.remove_path("dist")?;
    tools::run_installer(cmd!(sh, "node scripts/embed.js {wasm}"))?;
    tools::run_installer(cmd!(sh, "node_modules/.bin/tsc"))?;
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        sh.copy_file(project::root().join(licence), licence)?;
    }
    Ok(sh.current_dir())
}

pub fn check() -> Result<()> {
    package()?;
    Ok(())
}
