//! The `bloomwire` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    bloomwire_cli::Command::main()
}
