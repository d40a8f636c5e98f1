//! The subcommands, and how their outcomes become an exit status.

mod build;
mod dedup;
mod emit;
mod info;
mod manual;
mod plan;
mod query;
mod reshape;
mod update;
mod verify;

use std::io;
use std::process::ExitCode;

use anyhow::Result;

use crate::input::Batch;
use crate::{replay, terminal};

const DEFAULT_RATE: f64 = 0.01;

/// The refusal to size a filter by an empty list, which is what a failed export leaves.
pub const NO_KEYS: &str = "no keys were read; to make an empty filter, give its capacity with -n";

/// Plan, build and query Bloom filters
///
/// A filter answers "certainly absent" or "maybe present" for a key, in about 10 bits per key at
/// a false-positive rate of 1%. Keys come from files or standard input, one on each line. Numbers
/// may be written as 1e6, 1_000_000, 1,000,000, 10M, 1% or 64KiB.
#[derive(clap::Parser)]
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
    Add(update::Add),
    Remove(update::Remove),
    Info(info::Info),
    Verify(verify::Verify),
    Merge(reshape::Merge),
    Fold(reshape::Fold),
    Dedup(dedup::Dedup),
    Emit(emit::Emit),
    Replay(replay::Replay),
    Manual(manual::Manual),
}

impl Command {
    /// Runs the command, and reports any error.
    pub fn run(self) -> ExitCode {
        match self.answer() {
            Ok(true) => ExitCode::SUCCESS,
            Ok(false) => ExitCode::from(1),
            // Whoever closed the pipe, such as `head`, has all that it wants.
            Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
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
            Self::Merge(command) => command.run(),
            Self::Fold(command) => command.run(),
            Self::Dedup(command) => command.run(),
            Self::Emit(command) => command.run(),
            Self::Replay(command) => command.run(),
            Self::Manual(command) => command.run(),
        }
        .map(|()| true)
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = error.root_cause().downcast_ref::<io::Error>();
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// A tally of keys that were expected in a filter.
#[derive(Default)]
struct Tally {
    keys: u64,
    absent: u64,
    first_absent: Option<String>,
}

impl Tally {
    fn record(&mut self, batch: &Batch, present: &[bool]) {
        self.keys += present.len() as u64;
        self.absent += present.iter().filter(|&&present| !present).count() as u64;
        if self.first_absent.is_none() {
            let first = present.iter().position(|&present| !present);
            self.first_absent = first.map(|index| batch.cite(index));
        }
    }

    /// Counts the absent keys and names the first, if there are any.
    fn complaint(&self) -> Option<String> {
        let [absent, keys] = [self.absent, self.keys].map(crate::number::show_count);
        let first = self.first_absent.as_ref()?;
        Some(format!("lacks {absent} of {keys} keys (first, {first})"))
    }
}
