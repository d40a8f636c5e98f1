//! `bloomwire remove`.

use anyhow::{Result, ensure};
use bloomwire::{Ability, Filter, Kind};

use super::tally::Tally;
use super::update::Update;
use crate::digests::{self, DigestSpool};
use crate::distinct::distinct;
use crate::number::show_count;
use crate::{stored, terminal};

/// Remove keys from a counting, cuckoo or removable elastic filter
///
/// If any key tests absent, the list is not one that the filter was given, and removing the rest
/// could lose other keys. The file is then left as it was, and the exit status is 1. Repeats count
/// as they did in `build`: once in a cuckoo filter, and each time in the others.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire remove sessions.bloom expired.txt")]
pub struct Remove {
    /// Pass over keys that test absent. Removing a key that was never added can lose others
    #[arg(long)]
    skip_absent: bool,

    /// In a cuckoo filter, remove a copy for every line, as `add` stores one
    #[arg(long)]
    each_line: bool,

    #[command(flatten)]
    update: Update,
}

impl Remove {
    pub fn run(self) -> Result<bool> {
        let (mut filter, destination) = self.update.begin()?;
        let kind = filter.geometry().kind();
        stored::require(&self.update.filter, kind, Ability::Remove, "remove keys")?;
        ensure!(
            kind != Kind::Elastic || filter.geometry().is_removable(),
            "{} was built without --removable, so it cannot remove keys",
            self.update.filter.display()
        );
        let complaint = match kind == Kind::Cuckoo && !self.each_line {
            true => self.remove_each_key(&mut filter)?,
            false => self.remove_each_line(&mut filter)?,
        };
        if let Some(complaint) = complaint.filter(|_| !self.skip_absent) {
            terminal::note(format_args!(
                "{} is unchanged, since it {complaint}; check the list, or remove the rest with \
                 --skip-absent",
                self.update.filter.display()
            ));
            return Ok(false);
        }
        destination
            .save(&filter, &self.update.filter, None)
            .map(|()| true)
    }

    /// Says which keys were absent, if any were.
    fn remove_each_line(&self, filter: &mut Filter) -> Result<Option<String>> {
        let mut tally = Tally::default();
        (self.update.keys.hashed(filter.hasher())?).for_each(|batch, digests| {
            let removed = digests.iter().map(|&digest| filter.remove(digest));
            tally.record(batch, &removed.collect::<Result<Vec<_>, _>>()?);
            Ok(())
        })?;
        Ok(tally.complaint())
    }

    /// The same, however often the list repeats a key.
    fn remove_each_key(&self, filter: &mut Filter) -> Result<Option<String>> {
        let (mut tally, mut present) = (Tally::default(), Vec::new());
        let mut spool = DigestSpool::default();
        (self.update.keys.hashed(filter.hasher())?).for_each(|batch, digests| {
            digests::probe(filter, digests, &mut present)?;
            tally.record(batch, &present);
            spool.push(digests)
        })?;
        // A false positive passes that test, and then takes the place of a key that it resembles.
        let mut absent = 0;
        distinct(spool)?.for_each(|digests| {
            for &digest in digests {
                absent += u64::from(!filter.remove(digest)?);
            }
            Ok(())
        })?;
        let lack = || (absent > 0).then(|| format!("lacks {} of the keys", show_count(absent)));
        Ok(tally.complaint().or_else(lack))
    }
}
