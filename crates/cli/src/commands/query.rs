//! `bloomwire query`.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use bloomwire_foreign::Format;

use crate::args::{Keys, SecretFile, Spelling};
use crate::foreign::{self, Foreign};
use crate::input::Batch;
use crate::stored::Stored;
use crate::{digests, terminal};

/// Print the keys that may be in a filter
///
/// Reads standard input if no keys are named, and spells keys as the filter was built. The exit
/// status is 0 if any key was selected, 1 if none was, and 2 after an error. For a Parquet file,
/// --column names the column whose filters answer.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire query users.bloom -e ada@example.com
  bloomwire query users.bloom signups.txt -v > certainly-new.txt
  tail -f domains.log | bloomwire query blocked.bloom
  bloomwire query events.parquet --column user_id -e 1042")]
pub struct Query {
    /// The filter file
    filter: PathBuf,

    /// Select the keys that are certainly absent
    #[arg(short = 'v', long)]
    invert_match: bool,

    /// Print only the number of keys selected
    #[arg(short, long)]
    count: bool,

    /// Print nothing, and stop at the first key that is selected
    #[arg(short, long, conflicts_with = "count")]
    quiet: bool,

    #[command(flatten)]
    secret: SecretFile,

    /// Skip the payload's checksum, to open a huge file at once; damage may then hide keys
    #[arg(long)]
    unverified: bool,

    /// Read another system's format
    #[arg(long, value_parser = foreign::format(), conflicts_with_all = ["secret_file", "unverified"])]
    format: Option<Format>,

    /// How a line spells a key, for a format that does not record it [default: text]
    #[arg(long, value_name = "TYPE")]
    key_type: Option<Spelling>,

    #[command(flatten)]
    keys: Keys,
}

/// Ends the reading early, once `--quiet` has its answer.
#[derive(Debug)]
struct Answered;

impl fmt::Display for Answered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key was selected")
    }
}

impl Query {
    pub fn run(self) -> Result<bool> {
        let (mut count, mut buffer) = (0, Vec::new());
        let asked = self.ask(|batch, present| {
            let selected = present.iter().map(|&present| present != self.invert_match);
            count += selected.clone().map(u64::from).sum::<u64>();
            ensure!(!self.quiet || count == 0, Answered);
            if self.count || self.quiet {
                return Ok(());
            }
            terminal::print_chosen(batch.spellings(), selected, &mut buffer)
        });
        if !asked.as_ref().is_err_and(anyhow::Error::is::<Answered>) {
            asked?;
        }
        if self.count {
            terminal::print(count)?;
        }
        Ok(count > 0)
    }

    /// Gives `visit` each batch of keys, and whether each key may be present.
    fn ask(&self, mut visit: impl FnMut(&Batch, &[bool]) -> Result<()>) -> Result<()> {
        let file = Stored::open(&self.filter)?;
        let (column, spelling) = (
            self.keys.options.column.as_ref(),
            self.key_type.unwrap_or_default(),
        );
        if let Some(foreign) = Foreign::open(&file, self.format, column, spelling)? {
            return foreign.query(&self.keys, spelling, visit);
        }
        let open = if self.unverified {
            Stored::view_unverified
        } else {
            Stored::view
        };
        let filter = open(&file, self.secret.read()?)?;
        let hasher = filter.hasher();
        if let Some(given) = self.key_type {
            ensure!(
                given.native()? == self.keys.options.clone().for_hasher(hasher)?.key_type,
                "{} was built with --key-type {}",
                self.filter.display(),
                hasher.key_type().name()
            );
        }
        let mut present = Vec::new();
        self.keys
            .hashed(hasher)?
            .prints()
            .for_each(|batch, digests| {
                digests::probe(&filter, digests, &mut present)?;
                visit(batch, &present)
            })
    }
}
