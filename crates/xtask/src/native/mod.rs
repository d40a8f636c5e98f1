//! C and C++ on the host.

mod reference;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Checks the Python reference, and that the golden vectors are what it writes.
    Reference {
        /// Rewrite the vectors.
        #[arg(long)]
        write: bool,
    },
}

impl Task {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Reference { write } => reference::run(write),
        }
    }
}
