//! Other systems' formats and databases.

mod cases;
mod databases;
mod manual;
mod oracles;
mod peers;
mod postgres;
mod recovery;
mod tables;

pub use manual::lay_out_samples;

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
    /// Checks whole tables and folders against RocksDB 11, RocksDB 6, LevelDB and goleveldb
    Tables {
        /// Only the cases whose name contains this
        #[arg(default_value = "")]
        only: String,
        /// Also replace the fixtures with what the engines wrote
        #[arg(long)]
        record: bool,
    },
    /// Runs and checks the SQLite, LevelDB and RocksDB examples, and prints what their filters save
    Databases {
        /// The keys in each database; the checks of rates need at least the default
        #[arg(long, default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(100_000..))]
        keys: u32,
    },
    /// Runs the PostgreSQL example under gunicorn, and kills its workers and rebuilds
    Postgres,
}

impl Task {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Oracles { only, full } => oracles::run(&only, full),
            Self::Tables { only, record } => tables::run(&only, record),
            Self::Databases { keys } => databases::run(keys),
            Self::Postgres => postgres::run(),
        }
    }
}

/// The warnings that all C and C++ here is free of.
const WARNINGS: [&str; 4] = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"];
