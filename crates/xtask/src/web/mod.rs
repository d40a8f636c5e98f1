//! JavaScript and the calculator page.

mod calculator;
mod npm;
mod package;

use anyhow::Result;

pub use package::package;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Builds, lints and tests the npm package, and packs it as target/xtask/js/bloomwire-*.tgz
    Js,
    /// Builds the calculator: one HTML file that works offline
    Calculator(calculator::Args),
}

impl Task {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Js => package::check(),
            Self::Calculator(args) => args.run(),
        }
    }
}
