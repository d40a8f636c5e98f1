//! Fuzzing.

mod fuzz;
mod seeds;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Fuzzes the parsers and the C calls, under AddressSanitizer
    Fuzz(fuzz::Args),
}

impl Task {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Fuzz(args) => args.run(),
        }
    }
}
