//! Where the project's files are, and how to build its command.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

/// The root of the repository.
pub fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.ancestors().nth(2).expect("xtask is in crates/")
}

/// Cargo's build folder.
pub fn target_dir() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// A folder for one task's products, which outlives the task.
pub fn out_dir(name: &str) -> Result<PathBuf> {
    let dir = target_dir().join("xtask").join(name);
    std::fs::create_dir_all(&dir)?;
    Ok(dir)
}

/// A shell at the root of the repository.
pub fn shell() -> Result<Shell> {
    let sh = Shell::new()?;
    sh.change_dir(root());
    Ok(sh)
}

/// Builds the `bloomwire` command for release, and gives its path.
pub fn command() -> Result<PathBuf> {
    let sh = shell()?;
    cmd!(sh, "cargo build --quiet --release --package bloomwire-cli").run()?;
    Ok(target_dir().join("release/bloomwire"))
}

/// The same without optimisation, which is ready much sooner.
pub fn debug_command() -> Result<PathBuf> {
    let sh = shell()?;
    let build = cmd!(sh, "cargo build --quiet --package bloomwire-cli");
    build.quiet().run()?;
    Ok(target_dir().join("debug/bloomwire"))
}

/// Rust's name for this machine.
pub fn host_target() -> Result<String> {
    let sh = shell()?;
    Ok(cmd!(sh, "rustc --print host-tuple").read()?)
}
