//! `libbloomwire.a` for each board.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use xshell::{Cmd, Shell, cmd};

use super::board::{self, BOARDS, Board};
use super::program;
use crate::{project, tools};

/// Builds the bare-metal archives, and gives each Rust target's name with its `libbloomwire.a`.
pub fn archives() -> Result<Vec<(&'static str, PathBuf)>> {
    build(&BOARDS)?;
    BOARDS
        .iter()
        .map(|board| Ok((board.target, path(board)?)))
        .collect()
}

/// Builds the archives of one or more boards.
pub fn build(boards: &[&Board]) -> Result<()> {
    board::install_compilers()?;
    let sh = project::shell()?;
    // Cargo would warn that these targets have no shared library.
    let package = ["--package", "bloomwire-lib", "--no-default-features"];
    program::silently(cargo(&sh, "build", boards)?.args(package))?;
    boards.iter().try_for_each(|board| repack(&sh, board))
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

/// Keeps the library's one object. The rest of Cargo's archive would take the place of the
/// program's own `memcpy` and compiler helpers.
fn repack(sh: &Shell, board: &Board) -> Result<()> {
    let (ar, objcopy) = (board.tool("ar"), board.tool("objcopy"));
    let built = built(board).join("libbloomwire_lib.a");
    let members = cmd!(sh, "{ar} t {built}").read()?;
    let own: Vec<_> = members
        .lines()
        .filter(|name| name.starts_with("bloomwire"))
        .collect();
    let [object] = own[..] else {
        bail!(
            "{} should hold one object of ours, not {own:?}",
            built.display()
        );
    };

    let scratch = tempfile::tempdir_in(folder(board)?)?;
    let _inside = sh.push_dir(scratch.path());
    cmd!(sh, "{ar} x {built} {object}").quiet().run()?;
    // Bare-metal gcc writes no stack note, and its linker warns when only some objects have one.
    cmd!(
        sh,
        "{objcopy} -R .note.GNU-stack -R .llvmbc -R .llvmcmd {object} bloomwire.o"
    )
    .quiet()
    .run()?;
    cmd!(sh, "{ar} rcsD libbloomwire.a bloomwire.o")
        .quiet()
        .run()?;
    std::fs::rename(scratch.path().join("libbloomwire.a"), path(board)?)?;
    Ok(())
}
