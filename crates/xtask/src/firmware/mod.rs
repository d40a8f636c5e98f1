//! Microcontrollers.

mod emulator;

pub use emulator::qemu;

#[derive(clap::Subcommand)]
pub enum Task {}

impl Task {
    pub fn run(self) -> anyhow::Result<()> {
        match self {}
    }
}
