//! Microcontrollers: the bare-metal archives, their budgets, and programs run in QEMU.

mod archive;
mod board;
mod budget;
mod elf;
mod emulator;
mod profile;
mod program;
mod purity;
mod trace;

use anyhow::Result;

pub use archive::archives;
pub use emulator::qemu;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Builds the bare-metal archives, measures them, and runs the examples and vectors in QEMU.
    Firmware {
        /// Only measure, and print each board's figures as JSON.
        #[arg(long)]
        json: bool,
        /// Only show one board's flash by symbol, stack by call chain and instructions by function.
        #[arg(long, value_name = "BOARD", value_parser = board::named, conflicts_with = "json")]
        explain: Option<&'static board::Board>,
    },
}

impl Task {
    pub fn run(self) -> Result<()> {
        let Self::Firmware { json, explain } = self;
        if let Some(board) = explain {
            archive::build(&[board])?;
            return budget::explain(board);
        }
        archives()?;
        let report = budget::Report::measure()?;
        if json {
            println!("{:#}", report.json());
        } else {
            print!("{}", report.table());
            for board in board::BOARDS {
                purity::check_archive(board)?;
            }
        }
        report.enforce()
    }
}
