//! JavaScript and the calculator page.

mod npm;
mod package;

use anyhow::Result;

pub use package::package;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Builds, lints and tests the npm package, then installs its tarball and runs that.
    Js,
}

impl Task {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Js => package::check(),
        }
    }
}
