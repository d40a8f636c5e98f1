//! Checks of the core and the C ABI.

mod abi;
mod avx512;
mod header;
mod portability;
mod released;
mod scrutiny;
mod sections;
mod windows;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Build the static and shared library, and print their folder
    Lib,
    /// Regenerate the two headers in include
    Header {
        /// Fail if it is stale, and change nothing
        #[arg(long)]
        check: bool,
    },
    /// Check that the header still offers all that the record of this SONAME has
    Abi {
        /// Then add what is new to the record, or start one for a new SONAME
        #[arg(long)]
        record: bool,
    },
    /// Run the programs in the last release's manual, after the changelog's upgrade steps
    Released {
        /// Run only these [default: all]
        languages: Vec<released::Language>,
    },
    /// Cross-build the libraries and the command with MinGW, and test them under Wine
    Windows,
    /// Run the core's tests on aarch64, armv7 and big-endian s390x, under QEMU
    Cross {
        /// Run only the tests of bytes, answers and plans
        #[arg(long)]
        quick: bool,
    },
    /// Test the AVX-512 kernels on any x86-64 CPU, under Bochs
    Avx512,
    /// Check the libraries with the oldest Rust that they claim
    Msrv,
    /// Check the concurrent filter over every interleaving of its threads
    Loom,
    /// Measure the line coverage of the core and the C ABI, and fail below 95%
    Coverage,
    /// Run cargo-mutants on the core and the C ABI
    Mutants {
        /// Passed on, as in `-- --shard 0/8` or `-- --file window.rs`
        #[arg(last = true)]
        arguments: Vec<String>,
    },
}

impl Task {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Lib => {
                crate::library::build().map(|library| println!("{}", library.dir.display()))
            }
            Self::Header { check } => header::run(check),
            Self::Abi { record } => abi::run(record),
            Self::Released { languages } => released::run(&languages),
            Self::Cross { quick } => portability::cross(quick),
            Self::Avx512 => avx512::run(),
            Self::Windows => windows::run(),
            Self::Msrv => portability::msrv(),
            Self::Loom => scrutiny::loom(),
            Self::Coverage => scrutiny::coverage(),
            Self::Mutants { arguments } => scrutiny::mutants(&arguments),
        }
    }
}
