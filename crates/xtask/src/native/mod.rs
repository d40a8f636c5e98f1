//! C and C++ on the host.

pub mod compiler;
pub mod demo;
mod golden;
mod reference;
pub mod snippets;
pub mod suite;

use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Builds a filter from a list of keys, and has C and C++ query it and build it again.
    Demo {
        /// One key on each line [default: examples/data/words.txt]
        file: Option<PathBuf>,
    },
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
            Self::Demo { file } => demo::run(file),
            Self::Reference { write } => reference::run(write),
        }
    }
}
