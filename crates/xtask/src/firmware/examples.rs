//! Builds the examples as their users would, with Make, CMake and Cargo, and runs them.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::cmd;

use super::board::{Board, CORTEX_M0};
use super::{archive, elf, program, purity};
use crate::{project, tools};

const FOLDER: &str = "examples/firmware";

/// Each C example, and how its output ends.
const IN_C: [(&str, &str); 5] = [
    ("deny_list", "0 of 20000 good badges were refused\n"),
    ("dns_filter", "refused 2 of 4 questions\n"),
    ("external_flash", "4000 reads answered 4000 queries\n"),
    ("list_update", " power cuts, and then version 2\n"),
    (
        "packet_dedup",
        "rebooting\nresumed; dropped 400 repeats from before the reboot\n",
    ),
];

/// Runs the C examples, with `command` as the host's `bloomwire`.
pub fn make(board: &Board, command: &Path) -> Result<()> {
    tools::programs(&["make"])?;
    let (sh, out) = (project::shell()?, program::fresh_folder(board, "examples")?);
    let (gcc, archive) = (board.tool("gcc"), archive::path(board)?);
    let (cpu, system) = (board.flags.join(" "), board.family.libraries.join(" "));
    let (support, layout) = (board.family.support, board.family.layout);
    tools::silently(cmd!(
        sh,
        "make -C {FOLDER} OUT={out} BLOOMWIRE={command} BLOOMWIRE_ARCHIVE={archive}
         CC={gcc} CPU={cpu} SUPPORT={support} LAYOUT={layout} SYSTEM={system}"
    ))?;
    IN_C.iter()
        .try_for_each(|(name, ending)| run(board, &out.join(name).join("firmware.elf"), ending))
}

/// Runs the deny list on the Cortex-M0, from the keys that [`make`] left. The example is copied out
/// of the checkout, and CMake builds the library.
pub fn cmake(command: &Path) -> Result<()> {
    tools::programs(&["cmake"])?;
    let (sh, board, outside) = (project::shell()?, &CORTEX_M0, tempfile::tempdir()?);
    let (source, root, target) = (outside.path(), project::root(), project::target_dir());
    let lists = archive::folder(board)?.join("examples/deny_list");
    tools::silently(cmd!(
        sh,
        "cp -R {FOLDER}/CMakeLists.txt {FOLDER}/deny_list.c {FOLDER}/board {source}"
    ))?;
    sh.change_dir(source);
    tools::silently(cmd!(
        sh,
        "cmake -Werror=dev -B build -DCMAKE_TOOLCHAIN_FILE=board/cortex-m0.cmake
         -DLIST={lists}/revoked.txt -DGOOD={lists}/good.txt
         -DBLOOMWIRE={command} -DBLOOMWIRE_CHECKOUT={root} -DBLOOMWIRE_TARGET_DIR={target}"
    ))?;
    tools::silently(cmd!(sh, "cmake --build build"))?;
    run(board, &source.join("build/firmware"), IN_C[0].1)
}

/// Lints the Rust example, which is outside the workspace, and runs it on the boards.
pub fn cargo(boards: &[&Board]) -> Result<()> {
    let sh = project::shell()?;
    sh.change_dir(format!("{FOLDER}/rust"));
    // In the workspace's folder, the `core` that the archives used is there already.
    sh.set_var("CARGO_TARGET_DIR", project::target_dir());
    cmd!(sh, "cargo fmt --check").quiet().run()?;
    archive::cargo(&sh, "clippy", &boards[..1])?
        .args(["--", "-D", "warnings"])
        .run()?;
    // One command for both families would join their runtimes' features, which conflict.
    for family in boards.chunk_by(|a, b| a.family.support == b.family.support) {
        archive::cargo(&sh, "build", family)?.run()?;
    }
    boards.iter().try_for_each(|board| {
        let elf = archive::built(board).join("bloomwire-firmware-example");
        let data = elf::size(board, &elf)?.data;
        ensure!(data == 0, "the empty filter puts {data} bytes in .data");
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
