//! Links a C program for a board, with the ordinary cross gcc.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::cmd;

use super::archive;
use super::board::Board;
use crate::project;

/// What every C file here is compiled with.
pub const C_FLAGS: [&str; 8] = [
    "-std=c11",
    "-Os",
    "-ffunction-sections",
    "-fdata-sections",
    "-Wall",
    "-Wextra",
    "-Wpedantic",
    "-Werror",
];

/// A new, empty folder for one program and its files.
pub fn fresh_folder(board: &Board, name: &str) -> Result<PathBuf> {
    let (sh, folder) = (project::shell()?, archive::folder(board)?.join(name));
    sh.remove_path(&folder)?;
    Ok(sh.create_dir(folder)?)
}

/// Builds `elf` from the board's support code, its archive and `arguments`: sources, named from
/// the repository's root, and options. Files beside `elf` can be included.
pub fn link(board: &Board, elf: &Path, arguments: &[&str]) -> Result<()> {
    let sh = project::shell()?;
    let (gcc, archive) = (board.tool("gcc"), archive::path(board)?);
    let (flags, support, libraries) = (board.flags, board.family.support, board.family.libraries);
    let (beside, map) = (elf.with_file_name(""), elf.with_extension("map"));
    let (boards, layout) = ("examples/firmware/board", board.family.layout);
    cmd!(
        sh,
        "{gcc} {flags...} {C_FLAGS...} -Iinclude -I{boards} -I{beside} -o {elf}
         {boards}/board.c {boards}/{support}.c {arguments...} {archive} {libraries...}
         -L{boards} -T{layout}.ld -Wl,--gc-sections,--fatal-warnings,-Map={map}"
    )
    .quiet()
    .run()?;
    Ok(())
}

/// Bytes as the inside of a C initializer.
pub fn c_bytes(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte},")).collect()
}
