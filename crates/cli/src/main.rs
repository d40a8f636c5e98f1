//! The `bloomwire` command.

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    bloomwire_cli::Command::parse().run()
}
