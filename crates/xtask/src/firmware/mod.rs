//! Microcontrollers: the bare-metal archives, their budgets, and programs run in QEMU.

mod archive;
mod board;
mod budget;
mod elf;
mod emulator;
mod examples;
mod page;
mod profile;
mod program;
mod purity;
mod same_file;
mod trace;
mod vectors;

use anyhow::{Context, Result};

pub use archive::archives;
use board::{BOARDS, Board};
use budget::Report;
pub use emulator::qemu;
use same_file::HostFiles;

use crate::project;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Builds the bare-metal archives, measures them, and runs the examples and vectors in QEMU.
    Firmware(Only),
}

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Only {
    /// Only build the archives, and print their paths.
    #[arg(long)]
    archives: bool,
    /// Only measure, and print each CPU's figures as JSON.
    #[arg(long)]
    json: bool,
    /// Only measure, and renew the figures in docs/embedded.md.
    #[arg(long)]
    write: bool,
    /// Only show one board's flash by symbol, stack by call chain and instructions by function.
    #[arg(long, value_name = "BOARD", value_parser = board::named)]
    explain: Option<&'static Board>,
}

impl Task {
    pub fn run(self) -> Result<()> {
        let Self::Firmware(only) = self;
        if let Some(board) = only.explain {
            archive::build(&[board])?;
            return budget::explain(board);
        }
        let archives = archives()?;
        if only.archives {
            for (target, path) in archives {
                println!("{target:28} {}", path.display());
            }
            return Ok(());
        }
        let report = Report::measure()?;
        if only.json {
            println!("{:#}", report.json());
        } else if only.write {
            page::write(&report)?;
        } else {
            println!("{}", report.table());
            test()?;
            page::check_code()?;
            page::check_figures(&report)?;
        }
        report.enforce()
    }
}

fn test() -> Result<()> {
    let command = project::debug_command()?;
    let host = HostFiles::build(&command)?;
    let test_board = |board: &Board| -> Result<()> {
        purity::check_archive(board)?;
        let (vectors, files) = (vectors::run(board)?, host.compare(board)?);
        examples::make(board, &command)?;
        let name = board.name;
        println!(
            "{name}: passed {vectors} vectors, {files} files like the host's and the C examples"
        );
        Ok(())
    };
    for board in BOARDS {
        test_board(board).with_context(|| format!("on {}", board.name))?;
    }
    examples::cmake(&command)?;
    examples::cargo()?;
    println!("passed the CMake build, and the Rust example on every board");
    Ok(())
}
