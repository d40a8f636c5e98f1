//! The sources of C projects, from the crates that hold them.

use std::path::PathBuf;

use anyhow::Result;
use xshell::cmd;

use crate::tools;

/// Gives a folder with a folder for each of `crates`, which are lines of a manifest.
pub fn fetch(name: &str, crates: &[&str]) -> Result<PathBuf> {
    let prefix = tools::private(name, crates, |sh, prefix| {
        let manifest = format!(
            "package = {{ name = '{name}', edition = '2021' }}\nlib = {{ path = 'Cargo.toml' }}\n\
             [workspace]\n[dependencies]\n{}\n",
            crates.join("\n")
        );
        sh.write_file(prefix.join("Cargo.toml"), manifest)?;
        sh.change_dir(prefix);
        tools::silently(cmd!(sh, "cargo vendor --respect-source-config"))
    })?;
    Ok(prefix.join("vendor"))
}
