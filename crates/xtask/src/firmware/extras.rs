//! What updates and C++ cost on the Cortex-M0, beside a plain query.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use xshell::cmd;

use super::board::CORTEX_M0;
use super::profile::Profile;
use super::{elf, program, purity};
use crate::{project, tools};

const PATCH_FLASH: u32 = 2048;
/// The patcher and its stack together.
const PATCH_RAM: u32 = 512;
/// Two slots, a patcher and the deepest stack of either.
const SLOTS_RAM: u32 = 1760;

/// The C++ example's rows: a name, an option, and the flash of the whole image.
const CPP: [(&str, Option<&str>, u32); 2] = [
    ("The C++ example", None, 6400),
    (
        "The same, verbatim",
        Some("-Dbloomwire_use_siphash13=bloomwire_use_siphash13_verbatim"),
        4500,
    ),
];

/// Each row's name, its program's options, and those of the program that it is compared with.
const UPDATES: [(&str, &[&str], &[&str]); 3] = [
    ("A patcher", &["-DPATCH"], &[]),
    ("Two slots", &["-DSLOTS"], &[]),
    (
        "A patcher, to two slots",
        &["-DSLOTS", "-DPATCH"],
        &["-DSLOTS"],
    ),
];

/// A table in Markdown, and each figure that is past its budget.
pub struct Extras {
    pub table: String,
    pub explanation: String,
    excesses: Vec<String>,
}

impl Extras {
    pub fn measure(command: &Path) -> Result<Self> {
        let mut extras = Self {
            table: "| Adding, on the Cortex-M0 | Flash | RAM | Stack |\n\
                    |--------------------------|------:|----:|------:|\n"
                .into(),
            explanation: String::new(),
            excesses: Vec::new(),
        };
        extras.updates(command)?;
        for row in CPP {
            extras.cpp(row)?;
        }
        Ok(extras)
    }

    pub fn enforce(&self) -> Result<()> {
        let excesses = self.excesses.join("\n  ");
        ensure!(excesses.is_empty(), "past a budget:\n  {excesses}");
        Ok(())
    }

    fn row(&mut self, name: &str, [flash, ram, stack]: [u32; 3], profile: &Profile) {
        let row = format!("| {name:24} | {flash:>5} | {ram:>3} | {stack:>5} |\n");
        self.explanation += &format!("{row}{profile}");
        self.table += &row;
    }

    fn hold(&mut self, what: &str, figure: u32, budget: u32) {
        if figure > budget {
            (self.excesses).push(format!("{what} is {figure}, over {budget}"));
        }
    }

    /// The C++ page's example, beside a `main` that does nothing.
    fn cpp(&mut self, (name, option, budget): (&str, Option<&str>, u32)) -> Result<()> {
        tools::apt(&["libstdc++-arm-none-eabi-dev"])?;
        let (board, sh) = (&CORTEX_M0, project::shell()?);
        let folder = program::fresh_folder(board, "budget-cpp")?;
        let [with, without, object, empty] =
            ["with.elf", "without.elf", "no_heap.o", "empty.c"].map(|name| folder.join(name));
        let (gcc, flags) = (board.tool("g++"), board.flags);
        tools::silently(cmd!(
            sh,
            "{gcc} {flags...} -std=c++17 -Os -fno-exceptions -fno-rtti -ffunction-sections
             -fdata-sections -Wall -Wextra -Werror -Iinclude -Ibindings/cpp {option...}
             -c examples/cpp/no_heap.cpp -o {object}"
        ))?;
        fs::write(&empty, "int main(void) { return 0; }\n")?;
        program::link(board, &with, &[&object.to_string_lossy()])?;
        program::link(board, &without, &[&empty.to_string_lossy()])?;
        purity::check_program(board, &with)?;
        let (size, base) = (elf::size(board, &with)?, elf::size(board, &without)?);
        let profile = Profile::take(board, &with, &without, None)?;
        let figures = [
            size.flash - base.flash,
            size.ram - base.ram,
            profile.stack(),
        ];
        self.row(name, figures, &profile);
        self.hold(&format!("{name}: the whole image"), size.flash, budget);
        Ok(())
    }

    fn updates(&mut self, command: &Path) -> Result<()> {
        let (board, sh) = (&CORTEX_M0, project::shell()?);
        let folder = program::fresh_folder(board, "budget-update")?;
        sh.change_dir(&folder);
        for (name, keys) in [("old", "old\n"), ("new", "old\nnew\n")] {
            let build = cmd!(sh, "{command} build -n 200 --kind blocked -o {name}");
            tools::silently(build.stdin(keys))?;
        }
        tools::silently(cmd!(sh, "{command} diff old new -o patch"))?;
        for file in ["old", "new", "patch"].map(|name| folder.join(name)) {
            fs::write(
                file.with_extension("inc"),
                program::c_bytes(&fs::read(file)?),
            )?;
        }

        let link = |options: &[&str]| -> Result<_> {
            let elf = folder.join(format!("query{}.elf", options.concat()));
            program::link(
                board,
                &elf,
                &[options, &["tests/firmware/budget_update.c"]].concat(),
            )?;
            purity::check_program(board, &elf)?;
            Ok((elf::size(board, &elf)?, elf))
        };
        for (name, options, base_options) in UPDATES {
            let ((size, with), (base, without)) = (link(options)?, link(base_options)?);
            let profile = Profile::take(board, &with, &without, None)?;
            let (flash, ram) = (size.flash - base.flash, size.ram - base.ram);
            let is_patcher = options.contains(&"-DPATCH");
            let stack = profile.stack_of(if is_patcher { "bloomwire_patcher" } else { "" });
            self.row(name, [flash, ram, stack], &profile);
            if is_patcher {
                self.hold(&format!("{name}: flash"), flash, PATCH_FLASH);
                // On two slots, the deepest calls are the slots' own, with or without a patcher.
                let (ram, budget) = match base_options {
                    [] => (ram + stack, PATCH_RAM),
                    _ => (size.ram - link(&[])?.0.ram + profile.stack(), SLOTS_RAM),
                };
                self.hold(&format!("{name}: RAM with stack"), ram, budget);
            }
        }
        Ok(())
    }
}
