//! `bloomwire add` and `bloomwire remove`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use bloomwire::{Ability, Filter, Kind};

use super::tally::Tally;
use crate::args::{Keys, Metadata, SecretFile};
use crate::replace::{self, Destination};
use crate::{clock, digests, stored, terminal};

#[derive(clap::Args)]
struct Update {
    /// The filter file
    filter: PathBuf,

    #[command(flatten)]
    secret: SecretFile,

    #[command(flatten)]
    metadata: Metadata,

    #[command(flatten)]
    keys: Keys,
}

impl Update {
    /// Changes the filter, with other writers held off from before it is read until it is replaced.
    fn apply(&self, change: impl FnOnce(&mut Filter) -> Result<()>) -> Result<()> {
        let destination = Destination::lock(&self.filter)?;
        let mut filter = stored::load(&self.filter, self.secret.read()?)?;
        replace::check(&self.filter, &self.keys.paths())?;
        self.metadata.apply(&mut filter)?;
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
            let (path, kind) = (&self.update.filter, filter.geometry().kind());
            stored::require(path, kind, Ability::Insert, "take more keys")?;
            if kind.supports(Ability::Expire) && clock::now_for(filter).is_none() {
                terminal::warn(format_args!(
                    "the clock of {} does not count milliseconds since 1970, so the keys are \
                     added at the last time that it was given",
                    path.display()
                ));
            }
            let mut count = 0;
            (self.update.keys.hashed(filter.hasher())?).for_each(|batch, digests| {
                count += digests.len() as u64;
                if kind != Kind::Cuckoo {
                    return digests::insert(filter, digests);
                }
                // It can refuse a key, and a batch would not say which.
                digests.iter().enumerate().try_for_each(|(index, &digest)| {
                    let inserted = filter.insert(digest).map(drop);
                    inserted.with_context(|| {
                        format!(
                            "{} is unchanged, since it cannot take {}",
                            path.display(),
                            batch.cite(index)
                        )
                    })
                })
            })?;
            stored::warn_of_forgetting(filter.geometry(), count);
            Ok(())
        })
    }
}

/// Remove keys from a counting or cuckoo filter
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
            stored::require(&self.update.filter, kind, Ability::Remove, "remove keys")?;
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
