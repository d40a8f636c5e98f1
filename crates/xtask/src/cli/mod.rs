//! The `bloomwire` command, and fuzzing.

mod awk;
mod fuzz;
mod lists;
mod seeds;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Times `build` plus `query`, and `dedup`, beside the same jobs in awk
    Awk(awk::Args),
    /// Fuzzes the parsers and the C calls, under AddressSanitizer
    Fuzz(fuzz::Args),
}

impl Task {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Awk(args) => args.run(),
            Self::Fuzz(args) => args.run(),
        }
    }
}
