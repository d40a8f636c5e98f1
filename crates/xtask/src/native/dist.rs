//! Archives for people with no Rust toolchain. Each unpacks to an installed prefix.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use super::install::{self, DOCS, VERSION};
use crate::firmware::{self, BOARDS, Board};
use crate::{notices, project};

pub fn run(host_only: bool) -> Result<()> {
    let dir = project::out_dir("dist")?;
    println!("{}", host(&dir, &project::command()?)?.display());
    if !host_only {
        for archive in bare_metal(&dir, &BOARDS)? {
            println!("{}", archive.display());
        }
        println!("{}", firmware::arduino_library(&dir)?.display());
    }
    Ok(())
}

/// Writes this machine's archive into `dir`, and gives its path.
pub fn host(dir: &Path, command: &Path) -> Result<PathBuf> {
    pack(dir, &project::host_target()?, |prefix| {
        install::host(prefix, command)
    })
}

/// The same for the boards' targets.
pub fn bare_metal(dir: &Path, boards: &[&Board]) -> Result<Vec<PathBuf>> {
    firmware::archives(boards)?
        .iter()
        .map(|(target, archive)| {
            pack(dir, target, |prefix| {
                notices::write(&prefix.join(DOCS), target, &["--no-default-features"])?;
                install::for_archive(prefix, archive, target)
            })
        })
        .collect()
}

fn pack(dir: &Path, target: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let (sh, scratch) = (Shell::new()?, tempfile::tempdir()?);
    let name = format!("bloomwire-{VERSION}-{target}");
    fill(&scratch.path().join(&name))?;
    let archive = dir.join(format!("{name}.tar.gz"));
    sh.change_dir(scratch.path());
    cmd!(
        sh,
        "tar --owner=0 --group=0 --numeric-owner -czf {archive} {name}"
    )
    .quiet()
    .run()?;
    Ok(archive)
}
