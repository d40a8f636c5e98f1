//! Checks of the core and the C ABI.

mod header;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Build the static and shared library, and print their folder
    Lib,
    /// Regenerate include/bloomwire.h
    Header {
        /// Fail if it is stale, and change nothing
        #[arg(long)]
        check: bool,
    },
}

impl Task {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Lib => {
                crate::library::build().map(|library| println!("{}", library.dir.display()))
            }
            Self::Header { check } => header::run(check),
        }
    }
}
