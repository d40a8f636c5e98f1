//! One program that opens, verifies and queries a filter at 1%, and what it costs.

use std::fs;
use std::path::Path;

use anyhow::Result;
use xshell::cmd;

use super::board::Board;
use super::profile::Profile;
use super::{archive, elf, jobs, program, purity};
use crate::{project, tools};

/// Flash, RAM, stack and instructions, in that order.
pub type Figures = [u32; 4];

pub const SIPHASH: &str = "siphash13";

/// The code that reads the filter.
#[derive(Clone, Copy)]
pub enum Reader {
    Library,
    Inline,
    Rust,
    /// The library, in the program of `jobs` that has this name.
    Job(&'static str),
}

#[derive(Clone, Copy)]
pub struct Case {
    pub board: &'static Board,
    pub budget: Figures,
    reader: Reader,
    kind: &'static str,
    hash: &'static str,
    has_secret: bool,
    /// Whether the library's code is that which reads spellings, or that for verbatim filters.
    spellings: bool,
}

impl Case {
    pub const fn new(board: &'static Board, hash: &'static str, budget: Figures) -> Self {
        Self {
            board,
            budget,
            reader: Reader::Library,
            kind: "blocked",
            hash,
            has_secret: false,
            spellings: false,
        }
    }

    pub const fn with_secret(self) -> Self {
        Self {
            has_secret: true,
            ..self
        }
    }

    pub const fn with_spellings(self) -> Self {
        Self {
            spellings: true,
            ..self
        }
    }

    pub const fn on_static(self) -> Self {
        Self {
            kind: "static",
            ..self
        }
    }

    pub const fn through(self, reader: Reader) -> Self {
        Self { reader, ..self }
    }

    pub fn board_name(&self) -> String {
        let suffix = match self.reader {
            Reader::Library => String::new(),
            Reader::Inline => "-inline".into(),
            Reader::Rust => "-rust".into(),
            Reader::Job(job) => format!("-{job}"),
        };
        let spellings = if self.spellings { "-spellings" } else { "" };
        format!("{}{suffix}{spellings}", self.board.name)
    }

    pub fn name(&self) -> String {
        match self.kind {
            _ if self.has_secret => format!("{}-secret", self.hash),
            "blocked" => self.hash.into(),
            kind => format!("{}-{kind}", self.hash),
        }
    }

    /// Builds the program with the reader and without it, and compares the two.
    pub fn measure(&self) -> Result<(Figures, Profile)> {
        let name = format!("budget-{}-{}", self.board_name(), self.name());
        let (board, folder) = (self.board, program::fresh_folder(self.board, &name)?);
        let [with, without] = ["with.elf", "without.elf"].map(|name| folder.join(name));
        let secret = self.secret_option();
        if !matches!(self.reader, Reader::Job(_)) {
            let file = self.make_file(&folder)?;
            fs::write(folder.join("filter.inc"), program::c_bytes(&file))?;
            fs::write(folder.join("filter.bloom"), file)?;
        }

        let query = match self.reader {
            Reader::Job(job) => {
                jobs::link(board, job, self.spellings, [&with, &without])?;
                jobs::COUNTED
            }
            Reader::Library => {
                let source = "tests/firmware/budget.c";
                program::link(board, &with, &[source, secret, &self.hash_option()])?;
                program::link(board, &without, &[source, secret])?;
                "bloomwire_contains"
            }
            Reader::Inline => {
                let source = "tests/firmware/budget_inline.c";
                let [kind, hash] =
                    [("KIND", self.kind), ("HASH", self.hash)].map(|(part, name)| {
                        format!(
                            "-DBLOOMWIRE_INLINE_{part}=BLOOMWIRE_{part}_{}",
                            name.to_uppercase()
                        )
                    });
                program::link(board, &with, &[source, secret, &kind, &hash])?;
                program::link(board, &without, &[source, secret])?;
                "query"
            }
            Reader::Rust => {
                self.build_rust(&with, false)?;
                self.build_rust(&without, true)?;
                "query"
            }
        };
        purity::check_program(board, &with)?;
        let (size, base) = (elf::size(board, &with)?, elf::size(board, &without)?);
        let profile = Profile::take(board, &with, &without, Some(query))?;
        let figures = [
            size.flash - base.flash,
            size.ram - base.ram,
            profile.stack(),
            profile.instructions(),
        ];
        Ok((figures, profile))
    }

    /// Builds `crates/footprint` as `elf`, around the file beside that.
    fn build_rust(&self, elf: &Path, is_baseline: bool) -> Result<()> {
        let (sh, package) = (project::shell()?, "bloomwire-footprint");
        sh.set_var("FILTER", elf.with_file_name("filter.bloom"));
        if is_baseline {
            sh.set_var("BASELINE", "1");
        }
        let layout = format!("-Clink-arg=-T{}.ld", self.board.family.layout);
        let options = [
            "--package",
            package,
            if self.spellings {
                "--features=spellings"
            } else {
                "--features="
            },
            "--",
            "-Lexamples/firmware/board",
            &layout,
        ];
        tools::silently(archive::cargo(&sh, "rustc", &[self.board])?.args(options))?;
        Ok(sh.copy_file(archive::built(self.board).join(package), elf)?)
    }

    fn hash_option(&self) -> String {
        let is_whole = self.spellings || matches!(self.reader, Reader::Inline);
        let part = if is_whole { "" } else { "_verbatim" };
        format!("-DHASH=bloomwire_use_{}{part}", self.hash)
    }

    fn secret_option(&self) -> &'static str {
        if self.has_secret {
            "-DSECRET=secret"
        } else {
            "-DSECRET=NULL"
        }
    }

    /// Has the board itself build the filter, if it can.
    fn make_file(&self, folder: &Path) -> Result<Vec<u8>> {
        if self.kind == "static" {
            let (sh, command, hash) = (project::shell()?, project::debug_command()?, self.hash);
            let header = sh.read_file("tests/firmware/budget_keys.h")?;
            let keys = Vec::from_iter(header.split('"').skip(1).step_by(2)).join("\n");
            let build = cmd!(sh, "{command} build --kind static -p 1% --hash {hash} -o -");
            return Ok(build.stdin(keys).output()?.stdout);
        }
        let (maker, flash) = (folder.join("maker.elf"), folder.join("flash.bin"));
        fs::write(&flash, [])?;
        let arguments = [
            "tests/firmware/budget_filter.c",
            &self.hash_option(),
            self.secret_option(),
            &format!("-DHAS_INTEGERS={}", u8::from(self.hash == "mix64")),
        ];
        program::link(self.board, &maker, &arguments)?;
        self.board.run(&maker)?;
        Ok(fs::read(flash)?)
    }
}
