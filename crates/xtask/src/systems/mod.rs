//! Other systems' formats and databases.

mod cases;
mod oracles;
mod peers;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Checks `--format` both ways against the real Guava, Spark, pyarrow, DuckDB, RocksDB and LevelDB
    Oracles {
        /// Only the cases whose name contains this
        #[arg(default_value = "")]
        only: String,
        /// Ask DuckDB about all 10,000 strangers, not the first 500
        #[arg(long)]
        full: bool,
    },
}

impl Task {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Oracles { only, full } => oracles::run(&only, full),
        }
    }
}

/// The warnings that all C and C++ here is free of.
const WARNINGS: [&str; 4] = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"];
