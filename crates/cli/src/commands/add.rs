//! `bloomwire add`, and `bloomwire mend`, which finishes one that was cut short.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bloomwire::{Ability, Error, Filter, Hasher, Kind, MappedMut, Secret};

use super::update::Update;
use crate::digests::{self, DigestSpool};
use crate::replace;
use crate::stored::{self, Stored};
use crate::{clock, terminal};

/// A smaller file is rewritten, which takes a moment and disturbs no reader.
const LARGE: u64 = 64 << 20;

/// With more than one key for each so many bytes, rewriting is the quicker way.
const BYTES_PER_KEY: u64 = 1024;

/// Add keys to a filter
///
/// Reads standard input if no keys are named. The file changes only when the input has ended. A
/// classic or blocked filter of 64 MiB or more takes a few keys in place; any other is rewritten.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire add users.bloom signups.txt
  bloomwire add users.bloom -e ada@example.com --metadata v8")]
pub struct Add {
    /// Change only the pages that the keys touch, whatever the file's size
    #[arg(long, conflicts_with_all = ["metadata", "rewrite"])]
    in_place: bool,

    /// Check the whole file and replace it, whatever its size
    #[arg(long)]
    rewrite: bool,

    #[command(flatten)]
    update: Update,
}

impl Add {
    pub fn run(self) -> Result<()> {
        let path = &self.update.filter;
        let len = fs::metadata(path).map_or(0, |file| file.len());
        let may = len >= LARGE && !self.rewrite && !self.update.metadata.is_given();
        if self.in_place || may {
            let kind = Stored::open(path)?.header()?.geometry().kind();
            if self.in_place {
                stored::require(path, kind, Ability::Share, "take keys in place")?;
            }
            if kind.supports(Ability::Share) {
                return self.add_to_large(len);
            }
        }
        self.update.apply(|filter| self.read_into(filter))
    }

    fn read_into(&self, filter: &mut Filter) -> Result<()> {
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
    }

    /// Every key is read first, so that a bad one leaves the file as it was.
    fn add_to_large(&self, len: u64) -> Result<()> {
        let (path, keys) = (&self.update.filter, &self.update.keys);
        let secret = self.update.secret.read()?;
        replace::check(path, &keys.paths())?;
        let hasher = *Stored::open(path)?.view_unverified(secret)?.hasher();
        let mut spool = DigestSpool::default();
        (keys.hashed(&hasher)?).for_each(|_, digests| spool.push(digests))?;

        if self.in_place || spool.count() <= len / BYTES_PER_KEY {
            match open(path, secret) {
                Ok(mut mapped) => {
                    check_hasher(path, mapped.hasher(), &hasher)?;
                    let inserted = spool.for_each(|digests| Ok(mapped.insert_batch(digests)?));
                    let committed = inserted.and_then(|()| Ok(mapped.commit()?));
                    committed.with_context(|| format!("cannot write {}", path.display()))?;
                    drop(mapped);
                    return warn_if_overfull(path, secret);
                }
                Err(error) if self.in_place => {
                    bail!("cannot change {} in place: {error}", path.display())
                }
                // A file that is read-only, or has more after its filter, can still be replaced.
                Err(_) => {}
            }
        }
        self.update.apply(|filter| {
            check_hasher(path, filter.hasher(), &hasher)?;
            spool.for_each(|digests| digests::insert(filter, digests))
        })
    }
}

#[allow(unsafe_code)]
fn open(path: &Path, secret: Option<Secret>) -> Result<MappedMut, Error> {
    // SAFETY: every Bloomwire writer takes the file's lock, or replaces the file by renaming.
    unsafe { MappedMut::open(path, secret.as_ref()) }
}

fn check_hasher(path: &Path, now: &Hasher, before: &Hasher) -> Result<()> {
    ensure!(
        now == before,
        "{} was rebuilt with another hash while the keys were read; run this again",
        path.display()
    );
    Ok(())
}

/// Judges by the filter's first bits, so as not to read the rest.
fn warn_if_overfull(path: &Path, secret: Option<Secret>) -> Result<()> {
    const SAMPLE: usize = 256 << 10;
    /// Far more than a sample of that size can be out by.
    const MARGIN: f64 = 1.05;
    let file = Stored::open(path)?;
    let filter = file.view_unverified(secret)?;
    let (geometry, name) = (filter.geometry(), path.display());
    let Some(sample) = filter.payload().get(..SAMPLE) else {
        stored::warn_if_overfull(name, &filter);
        return Ok(());
    };
    let clear: u32 = sample.iter().map(|byte| byte.count_zeros()).sum();
    let share = f64::from(clear.max(1)) / (8 * SAMPLE) as f64;
    let keys = -share.ln() * geometry.cells() as f64 / f64::from(geometry.hashes());
    if geometry.capacity() > 0 && keys > MARGIN * geometry.capacity() as f64 {
        let excess = stored::excess(geometry, keys, geometry.rate_at(keys as u64));
        stored::warn_of_excess(name, &excess);
    }
    Ok(())
}

/// Finish an `add` that was cut short while it changed a file in place
///
/// That `add` left a record of its changes and of the checksums that follow from them. This carries
/// out the record and checks the whole file. It never takes a checksum from the file's bits, so a
/// damaged file stays refused.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire mend huge.bloom")]
pub struct Mend {
    /// The filter file
    filter: PathBuf,
}

impl Mend {
    #[allow(unsafe_code)]
    pub fn run(self) -> Result<()> {
        let (path, name) = (&self.filter, terminal::escaped(self.filter.display()));
        // SAFETY: every Bloomwire writer takes the file's lock, or replaces the file by renaming.
        match unsafe { MappedMut::mend(path) } {
            Ok(true) => terminal::print(format_args!("{name} is mended")),
            Ok(false) => terminal::print(format_args!("{name} is ok, and needed no mending")),
            Err(Error::Unsupported) => {
                bail!(
                    "{name} is never changed in place, so it has nothing to mend; `verify` checks it"
                )
            }
            Err(error) => bail!("cannot mend {name}: {error}"),
        }
    }
}
