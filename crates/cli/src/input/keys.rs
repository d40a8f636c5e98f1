//! The arguments that name a command's keys.

use std::ffi::OsString;
use std::path::PathBuf;

use super::options::Options;
use super::source::Source;

/// The keys that a command reads.
#[derive(clap::Args)]
pub struct Keys {
    /// Lists, tables, JSON or Parquet, plain or compressed; - is standard input
    #[arg(value_name = "KEYS")]
    pub files: Vec<PathBuf>,

    /// One key, in place of standard input; may be repeated
    #[arg(
        short = 'e',
        long = "key",
        value_name = "KEY",
        allow_hyphen_values = true
    )]
    pub arguments: Vec<OsString>,

    /// Threads that read and hash; the result does not depend on it [default: the cores, up to 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    threads: Option<u8>,

    #[command(flatten)]
    pub options: Options,
}

impl Keys {
    pub fn sources(&self) -> Vec<Source> {
        Source::list(&self.arguments, &self.files)
    }

    /// The files that are read, with `-` for standard input.
    pub fn paths(&self) -> Vec<PathBuf> {
        let path = |source| match source {
            Source::File(path) => Some(path),
            Source::Stdin => Some("-".into()),
            Source::Argument(_) => None,
        };
        self.sources().into_iter().filter_map(path).collect()
    }

    pub fn threads(&self) -> Option<usize> {
        self.threads.map(usize::from)
    }
}
