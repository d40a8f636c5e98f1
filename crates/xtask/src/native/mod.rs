//! C and C++ on the host.

pub mod compiler;
mod consumers;
mod declarations;
pub mod demo;
mod dist;
pub mod golden;
pub mod inline;
pub mod install;
mod reference;
mod sanitize;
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
    /// Installs the command, the headers, the libraries and their package files.
    Install {
        /// The folder that gets bin, include, lib and share.
        #[arg(long, value_name = "DIR")]
        prefix: PathBuf,
    },
    /// Makes archives for this machine and the firmware targets, which need no Rust to use.
    Dist {
        /// Leave out the firmware targets.
        #[arg(long)]
        host_only: bool,
    },
    /// Uses the project from outside the checkout, through Cargo, CMake and pkg-config.
    Consumers,
    /// Runs the C and C++ tests under AddressSanitizer, UBSan and ThreadSanitizer.
    Sanitize,
    /// Fuzzes bloomwire_inline.h against the library, and runs it on other CPUs.
    Inline {
        /// The random filters to try with each kernel.
        #[arg(long, default_value_t = 2000)]
        rounds: u32,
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
            Self::Install { prefix } => install::run(&prefix),
            Self::Dist { host_only } => dist::run(host_only),
            Self::Consumers => consumers::run(),
            Self::Inline { rounds } => inline::run(rounds),
            Self::Sanitize => sanitize::run(),
            Self::Reference { write } => reference::run(write),
        }
    }
}
