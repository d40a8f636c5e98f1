//! The licences of the crates that are linked into the command and the library.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::cmd;

use crate::project;

pub fn write(file: &Path) -> Result<()> {
    let sh = project::shell()?;
    let tree = cmd!(
        sh,
        "cargo tree --package=bloomwire-cli --package=bloomwire-lib
         --edges=normal,no-proc-macro --prefix=none"
    );
    let linked = tree.read()?;
    let metadata = cmd!(sh, "cargo metadata --format-version=1").read()?;
    let metadata: Value = serde_json::from_str(&metadata)?;

    let mut text = String::new();
    for package in metadata["packages"].as_array().context("no packages")? {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let title = format!("{} v{}", field("name"), field("version"));
        // The tree puts a path after the project's own crates, so they match no line.
        if !linked.lines().any(|line| line == title) {
            continue;
        }
        writeln!(text, "==== {title} ({}) ====\n", field("license"))?;
        for path in sh.read_dir(Path::new(field("manifest_path")).with_file_name(""))? {
            if is_notice(&path) {
                writeln!(text, "{}", sh.read_file(path)?)?;
            }
        }
    }
    Ok(sh.write_file(file, text)?)
}

fn is_notice(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let starts = |word: &&str| name.to_uppercase().starts_with(word);
    path.is_file() && ["LICEN", "COPY", "NOTICE"].iter().any(starts)
}
