//! Builds the examples as their users would, with Make, CMake and Cargo, and runs them.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::cmd;

use super::board::{BOARDS, Board, CORTEX_M0};
use super::{archive, program, purity};
use crate::{project, tools};

const FOLDER: &str = "examples/firmware";

/// Each C example, and how its output ends.
const IN_C: [(&str, &str); 3] = [
    ("deny_list", "innocent badges were refused\n"),
    ("external_flash", "4000 reads answered 4000 queries\n"),
    (
        "packet_dedup",
        "rebooting\nresumed; dropped 400 repeats from before the reboot\n",
    ),
];

/// Runs the C examples, with `command` as the host's `bloomwire`.
pub fn make(board: &Board, command: &Path) -> Result<()> {
    install("make")?;
    let (sh, out) = (project::shell()?, program::fresh_folder(board, "examples")?);
    let (gcc, archive) = (board.tool("gcc"), archive::path(board)?);
    let (cpu, system) = (board.flags.join(" "), board.family.libraries.join(" "));
    let support = board.family.support;
    program::silently(cmd!(
        sh,
        "make -C {FOLDER} OUT={out} BLOOMWIRE={command} BLOOMWIRE_ARCHIVE={archive}
         CC={gcc} CPU={cpu} SUPPORT={support} SYSTEM={system}"
    ))?;
    IN_C.iter()
        .try_for_each(|(name, ending)| run(board, &out.join(name).join("firmware.elf"), ending))
}

/// Runs the deny list on the Cortex-M0, from the keys that [`make`] left.
pub fn cmake(command: &Path) -> Result<()> {
    install("cmake")?;
    let (sh, board) = (project::shell()?, &CORTEX_M0);
    let (out, archive) = (
        program::fresh_folder(board, "cmake")?,
        archive::path(board)?,
    );
    let list = archive::folder(board)?.join("examples/deny_list/revoked.txt");
    program::silently(cmd!(
        sh,
        "cmake -S {FOLDER} -B {out} -DLIST={list} -DBLOOMWIRE={command} -DBLOOMWIRE_ARCHIVE={archive}"
    ))?;
    program::silently(cmd!(sh, "cmake --build {out}"))?;
    run(board, &out.join("firmware"), IN_C[0].1)
}

/// Lints the Rust example, which is outside the workspace, and runs it on every board.
pub fn cargo() -> Result<()> {
    let sh = project::shell()?;
    sh.change_dir(format!("{FOLDER}/rust"));
    // In the workspace's folder, the `core` that the archives used is there already.
    sh.set_var("CARGO_TARGET_DIR", project::target_dir());
    cmd!(sh, "cargo fmt --check").quiet().run()?;
    archive::cargo(&sh, "clippy", &[&CORTEX_M0])?
        .args(["--", "-D", "warnings"])
        .run()?;
    // One command for both families would join their runtimes' features, which conflict.
    for family in BOARDS.chunk_by(|a, b| a.family.support == b.family.support) {
        archive::cargo(&sh, "build", family)?.run()?;
    }
    BOARDS.iter().try_for_each(|board| {
        let elf = archive::built(board).join("bloomwire-firmware-example");
        run(board, &elf, "greeted none twice\n")
    })
}

fn run(board: &Board, elf: &Path, ending: &str) -> Result<()> {
    purity::check_program(board, elf)?;
    let printed = board.run(elf)?;
    ensure!(
        printed.ends_with(ending),
        "{} printed:\n{printed}",
        elf.display()
    );
    Ok(())
}

/// Installs a program whose Debian package has its name, unless it is on `PATH`.
fn install(program: &str) -> Result<()> {
    which::which(program)
        .map(drop)
        .or_else(|_| tools::apt(&[program]))
}
