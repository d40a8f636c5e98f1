//! The subcommands, and how their outcomes become an exit status.

mod add;
mod advice;
mod bare;
mod build;
mod c_names;
mod dedup;
mod emit;
mod info;
mod manual;
mod mend;
mod output;
mod patch;
mod plan;
mod query;
mod remove;
mod reshape;
mod sign;
mod tally;
mod update;
mod verify;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use crate::{replay, terminal};

/// Plan, build and query Bloom filters
///
/// A filter answers "certainly absent" or "maybe present" for a key, in about 10 bits per key at
/// a false-positive rate of 1%. Keys come from files or standard input, one on each line. Numbers
/// may be written as 1e6, 1_000_000, 1,000,000, 10M, 2^20, 1%, 5ppm or 64KiB.
#[derive(Parser)]
#[command(
    name = "bloomwire",
    version,
    after_help = "Examples:
  bloomwire build users.txt -o users.bloom -p 0.1%
  bloomwire query users.bloom -e ada@example.com
  bloomwire help build

The exit status is 0 for yes, 1 for no and 2 for an error."
)]
#[allow(clippy::large_enum_variant, reason = "there is only ever one")]
pub enum Command {
    Plan(plan::Plan),
    Build(build::Build),
    Query(query::Query),
    Add(add::Add),
    Remove(remove::Remove),
    Info(info::Info),
    Verify(verify::Verify),
    Sign(sign::Sign),
    Mend(mend::Mend),
    Merge(reshape::Merge),
    Fold(reshape::Fold),
    Diff(patch::Diff),
    Patch(patch::Patch),
    Bare(bare::Bare),
    Dedup(dedup::Dedup),
    Emit(emit::Emit),
    Replay(replay::Replay),
    Manual(manual::Manual),
}

impl Command {
    /// Runs the command that the process's arguments name, and reports any error.
    pub fn main() -> ExitCode {
        let command = Self::try_parse().unwrap_or_else(|error| terminal::exit_with_usage(&error));
        match command.answer() {
            Ok(true) => ExitCode::SUCCESS,
            Ok(false) => ExitCode::from(1),
            // Whoever closed the pipe, such as `head`, has all that it wants.
            Err(error) if terminal::is_closed(&error) => ExitCode::SUCCESS,
            Err(error) => {
                terminal::note(format_args!("error: {error:#}"));
                ExitCode::from(2)
            }
        }
    }

    /// Yes or no. A command that asks no question says yes.
    fn answer(self) -> Result<bool> {
        match self {
            Self::Query(command) => return command.run(),
            Self::Remove(command) => return command.run(),
            Self::Verify(command) => return command.run(),
            Self::Plan(command) => command.run(),
            Self::Build(command) => command.run(),
            Self::Add(command) => command.run(),
            Self::Info(command) => command.run(),
            Self::Mend(command) => command.run(),
            Self::Merge(command) => command.run(),
            Self::Fold(command) => command.run(),
            Self::Sign(command) => command.run(),
            Self::Diff(command) => command.run(),
            Self::Patch(command) => command.run(),
            Self::Bare(command) => command.run(),
            Self::Dedup(command) => command.run(),
            Self::Emit(command) => command.run(),
            Self::Replay(command) => command.run(),
            Self::Manual(command) => command.run(Self::command()),
        }
        .map(|()| true)
    }
}
