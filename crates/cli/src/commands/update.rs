//! `bloomwire add` and `bloomwire remove`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use bloomwire::{Filter, Kind};

use super::Tally;
use crate::args::{Keys, SecretFile};
use crate::replace::{self, Destination};
use crate::{stored, terminal};

#[derive(clap::Args)]
struct Update {
    /// The filter file
    filter: PathBuf,

    #[command(flatten)]
    secret: SecretFile,

    #[command(flatten)]
    keys: Keys,
}

impl Update {
    /// Changes the filter, with other writers held off from before it is read until it is replaced.
    fn apply(&self, change: impl FnOnce(&mut Filter) -> Result<()>) -> Result<()> {
        let destination = Destination::lock(&self.filter)?;
        let mut filter = stored::load(&self.filter, self.secret.read()?)?;
        replace::check(&self.filter, &self.keys.paths())?;
        change(&mut filter)?;
        stored::save(&filter, destination)
    }
}

/// Add keys to a filter
///
/// Reads standard input if no keys are named. The file changes all at once when the input ends,
/// and other commands that would write it wait until then.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire add users.bloom signups.txt
  bloomwire add users.bloom -e ada@example.com")]
pub struct Add {
    #[command(flatten)]
    update: Update,
}

impl Add {
    pub fn run(self) -> Result<()> {
        self.update.apply(|filter| {
            let keys = self.update.keys.hashed(filter.hasher())?;
            keys.for_each(|_, digests| Ok(filter.insert_batch(digests)?))
        })
    }
}

/// Remove keys from a counting filter
///
/// Remove only keys that were added, and no more often than they were added: removing a false
/// positive can make other keys test absent. A key that tests absent changes nothing, and makes
/// the exit status 1.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire remove sessions.bloom expired.txt")]
pub struct Remove {
    #[command(flatten)]
    update: Update,
}

impl Remove {
    pub fn run(self) -> Result<bool> {
        let name = self.update.filter.display();
        let mut tally = Tally::default();
        self.update.apply(|filter| {
            let kind = filter.geometry().kind();
            ensure!(
                kind == Kind::Counting,
                "{name} is a {kind} filter; only one built with --kind counting can remove keys"
            );
            self.update
                .keys
                .hashed(filter.hasher())?
                .for_each(|batch, digests| {
                    let removed = digests.iter().map(|&digest| filter.remove(digest));
                    tally.record(batch, &removed.collect::<Result<Vec<_>, _>>()?);
                    Ok(())
                })
        })?;
        if let Some(complaint) = tally.complaint() {
            terminal::warn(format_args!(
                "{name} {complaint}; the rest were removed, and if any of those was never added, \
                 rebuild the filter"
            ));
        }
        Ok(tally.absent == 0)
    }
}
