//! `bloomwire remove`.

use anyhow::Result;
use bloomwire::Ability;

use super::tally::Tally;
use super::update::Update;
use crate::{stored, terminal};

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
