//! `bloomwire add`.

mod in_place;

use anyhow::{Context, Result, bail};
use bloomwire::{Ability, Error, Filter, Kind};

use super::update::Update;
use crate::blocklist::{List, Reach};
use crate::clock::Timing;
use crate::fill::{self, Overfill};
use crate::stored;

/// Add keys to a filter
///
/// Reads standard input if no keys are named. The file is replaced once the input has ended, unless
/// the keys would make it overfull. A file that programs have open as a shared filter takes the
/// keys where it is, and they find them at once.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire add users.bloom signups.txt
  bloomwire add users.bloom -e ada@example.com --metadata v8
  bloomwire add huge.bloom --in-place signups.txt")]
pub struct Add {
    /// Change only the pages that the keys touch, in a classic or blocked file too large to rewrite
    #[arg(long, conflicts_with_all = ["metadata", "clock_unit", "at", "subdomains"])]
    in_place: bool,

    #[command(flatten)]
    overfill: Overfill,

    #[command(flatten)]
    timing: Timing,

    #[command(flatten)]
    reach: Reach,

    #[command(flatten)]
    update: Update,
}

impl Add {
    pub fn run(self) -> Result<()> {
        let may_share = !self.update.metadata.is_given();
        let (mut filter, destination) = match (!self.in_place).then(|| self.update.begin()) {
            Some(Err(error)) if may_share && error.downcast_ref() == Some(&Error::InUse) => {
                self.timing.check_unused()?;
                return in_place::add(&self.update, &self.overfill);
            }
            None => return in_place::add(&self.update, &self.overfill),
            Some(begun) => begun?,
        };
        let (path, kind) = (&self.update.filter, filter.geometry().kind());
        stored::require(path, kind, Ability::Insert, "take more keys")?;
        self.set_time(&mut filter)?;
        let before = filter.estimated_keys();
        let count = self.read_into(&mut filter)?;
        self.overfill.check(path, &filter, before)?;
        destination.save(&filter, path, None)?;
        fill::warn_of_forgetting(filter.geometry(), count);
        Ok(())
    }

    /// Brings a timed filter to the present, so that the keys are kept for their whole duration.
    fn set_time(&self, filter: &mut Filter) -> Result<()> {
        let Ok(clock) = filter.clock() else {
            return self.timing.check_unused();
        };
        let (unit, now) = self.timing.now(&self.update.filter, clock)?;
        filter.set_clock_unit(unit)?;
        let advanced = filter.advance(now).map(drop);
        advanced.with_context(|| {
            format!(
                "the clock of {} reads {}",
                self.update.filter.display(),
                clock.now
            )
        })
    }

    /// Gives the number of keys.
    fn read_into(&self, filter: &mut Filter) -> Result<u64> {
        let (name, mut count) = (self.update.filter.display(), 0);
        self.reach.check(filter.hasher())?;
        if filter.hasher().key_type().is_blocklist() {
            let list = List::read(&self.update.keys, filter.hasher(), self.reach)?;
            let stored = list.store(|key| filter.insert_batch(&[key]));
            stored.with_context(|| format!("{name} is unchanged"))?;
            if let Some(key) = list.missing(filter).next().map(<[u8]>::escape_ascii) {
                bail!("{name} is unchanged, since one of its exceptions would let {key} through");
            }
            return Ok(list.entries.count());
        }
        (self.update.keys.hashed(filter.hasher())?).for_each(|batch, digests| {
            count += digests.len() as u64;
            if filter.geometry().kind() != Kind::Cuckoo {
                let inserted = filter.insert_batch(digests);
                return inserted.with_context(|| format!("{name} is unchanged"));
            }
            // It can refuse one key for having too many copies, and a batch would not say which.
            digests.iter().enumerate().try_for_each(|(index, &digest)| {
                let inserted = filter.insert(digest).map(drop);
                inserted.with_context(|| {
                    format!(
                        "{name} is unchanged, since it cannot take {}",
                        batch.cite(index)
                    )
                })
            })
        })?;
        Ok(count)
    }
}
