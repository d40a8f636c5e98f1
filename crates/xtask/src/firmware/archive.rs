//! `libbloomwire.a` for each board.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Cmd, Shell, cmd};

use super::board::Board;
use crate::{library, project, tools};

/// Builds the boards' archives, and gives each Rust target's name with its `libbloomwire.a`.
pub fn archives(boards: &[&Board]) -> Result<BTreeMap<&'static str, PathBuf>> {
    let sh = project::shell()?;
    // Cargo would warn that these targets have no shared library.
    let package = ["--package", "bloomwire-lib", "--no-default-features"];
    tools::silently(cargo(&sh, "build", boards)?.args(package))?;
    let seal = |board: &&Board| {
        board.install_compiler()?;
        let (built, archive) = (built(board).join("libbloomwire_lib.a"), path(board)?);
        library::seal("bare-metal", &built, &archive, |name| board.tool(name))?;
        Ok((board.target, archive))
    };
    boards.iter().map(seal).collect()
}

/// Starts `cargo SUBCOMMAND` for the boards side by side. If any target is not installed, `core` is
/// built from source for all.
pub fn cargo<'a>(sh: &'a Shell, subcommand: &str, boards: &[&Board]) -> Result<Cmd<'a>> {
    let installed = Path::new(&cmd!(sh, "rustc --print sysroot").read()?).join("lib/rustlib");
    let mut targets: Vec<_> = boards.iter().map(|board| board.target).collect();
    targets.sort_by_key(|target| installed.join(target).exists());
    Ok(tools::cargo_for(sh, subcommand, targets[0], "core")?
        .args(targets[1..].iter().flat_map(|target| ["--target", target]))
        .args(["--quiet", "--profile", "small"])
        .quiet())
}

/// The folder of what [`cargo`] builds for a board.
pub fn built(board: &Board) -> PathBuf {
    project::target_dir().join(board.target).join("small")
}

/// The folder of a board's archive and programs.
pub fn folder(board: &Board) -> Result<PathBuf> {
    project::out_dir(&format!("firmware/{}", board.name))
}

/// Where [`archives`] leaves a board's archive.
pub fn path(board: &Board) -> Result<PathBuf> {
    Ok(folder(board)?.join("libbloomwire.a"))
}
