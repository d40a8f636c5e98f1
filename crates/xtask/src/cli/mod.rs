//! The `bloomwire` command.

mod awk;
mod lists;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Times `build` plus `query`, and `dedup`, beside the same jobs in awk
    Awk(awk::Args),
}

impl Task {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Awk(args) => args.run(),
        }
    }
}
