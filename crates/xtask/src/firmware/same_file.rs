//! Checks that filters planned and built on a board are the command's, byte for byte.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use xshell::cmd;

use super::board::Board;
use super::program;
use crate::project;

/// In the order of `same_file.c`.
const KINDS: [&str; 5] = ["classic", "blocked", "counting", "scalable", "window"];
const HASHES: [&str; 2] = ["siphash13", "xxh3"];

/// More than the capacity, so that a scalable filter grows and a window turns.
const KEYS: u32 = 900;
const CAPACITY: &str = "300";
const RATE: &str = "0.003";

/// The command's files, each with its name.
pub struct HostFiles(Vec<(String, Vec<u8>)>);

impl HostFiles {
    pub fn build(command: &Path) -> Result<Self> {
        let sh = project::shell()?;
        let keys: String = (0..KEYS).map(|key| format!("{key}\n")).collect();
        let mut files = Vec::new();
        for kind in KINDS {
            for hash in HASHES {
                let build = cmd!(
                    sh,
                    "{command} build -o - -n {CAPACITY} -p {RATE} --kind {kind} --hash {hash} --key-type int --overfill"
                );
                files.push((
                    format!("{kind} {hash}"),
                    build.stdin(&keys).output()?.stdout,
                ));
            }
        }
        Ok(Self(files))
    }

    /// Builds the same on a board, and gives their number.
    pub fn compare(&self, board: &Board) -> Result<usize> {
        let folder = program::fresh_folder(board, "same-file")?;
        let (elf, flash) = (folder.join("same_file.elf"), folder.join("flash.bin"));
        fs::write(&flash, [])?;
        let arguments = [
            "tests/firmware/same_file.c",
            &format!("-DKEYS={KEYS}"),
            &format!("-DCAPACITY={CAPACITY}"),
            &format!("-DRATE={RATE}"),
        ];
        program::link(board, &elf, &arguments)?;
        board.run(&elf)?;

        let saved = fs::read(flash)?;
        let mut rest = &saved[..];
        for (name, file) in &self.0 {
            ensure!(
                rest.starts_with(file),
                "the {name} filter differs from the host's"
            );
            rest = &rest[file.len()..];
        }
        ensure!(rest.is_empty(), "the board saved more than the host");
        Ok(self.0.len())
    }
}
