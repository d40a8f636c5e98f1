//! The licences that a package carries: the project's, and those of the crates it links.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::cmd;

use crate::project;

/// The project's own licences, in its root.
pub const OWN: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];

/// Puts every licence of the library on `target` into `dir`.
pub fn write_all(dir: &Path, target: &str) -> Result<()> {
    write(dir, target, &[])?;
    let sh = project::shell()?;
    for licence in OWN {
        sh.copy_file(licence, dir)?;
    }
    Ok(())
}

/// Writes `LICENSE-THIRD-PARTY` into `dir` for the library on `target`, and gives its path.
/// `options` are Cargo's, to add a package or choose features.
pub fn write(dir: &Path, target: &str, options: &[&str]) -> Result<PathBuf> {
    let sh = project::shell()?;
    let tree = cmd!(
        sh,
        "cargo tree --package=bloomwire-lib --target={target} {options...}
         --edges=normal,no-proc-macro --prefix=none"
    );
    let linked = tree.read()?;
    let metadata = cmd!(
        sh,
        "cargo metadata --format-version=1 --filter-platform={target}"
    );
    let metadata: Value = serde_json::from_str(&metadata.read()?)?;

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
    let file = dir.join("LICENSE-THIRD-PARTY");
    sh.write_file(&file, text)?;
    Ok(file)
}

/// Checks that the notices in `dir` have what every package links, and `extra` too.
pub fn check(dir: &Path, extra: &[&str]) -> Result<()> {
    let notices = project::shell()?.read_file(dir.join("LICENSE-THIRD-PARTY"))?;
    let common = ["==== siphasher v", "Boost Software License"];
    for part in common.iter().chain(extra) {
        ensure!(notices.contains(part), "the notices lack {part:?}");
    }
    Ok(())
}

fn is_notice(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let starts = |word: &&str| name.to_uppercase().starts_with(word);
    path.is_file() && ["LICEN", "COPY", "NOTICE"].iter().any(starts)
}
