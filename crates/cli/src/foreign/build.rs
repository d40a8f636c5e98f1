//! `build --format` and `merge --format`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bloomwire_foreign::{Filter, Format, KeyType, Size};

use super::{ask_for_key_type, open, stream};
use crate::fill::{Overfill, USELESS};
use crate::input::Keys;
use crate::number::show_rate;
use crate::replace::{self, Destination};
use crate::spool::KeySpool;

/// A system's own sizing may miss the rate by this factor.
const TOLERANCE: f64 = 1.25;
/// A small filter within its plan may miss the rate by this factor through chance.
const CHANCE: f64 = 2.0;

fn insert(filter: &mut Filter, key: &[u8]) -> Result<()> {
    filter.insert(key)?;
    Ok(())
}

/// A filter to build.
pub struct Request {
    pub format: Format,
    pub spelling: Option<KeyType>,
    pub keys: Option<u64>,
    pub size: Size,
    pub seed: u64,
    pub overfill: bool,
    pub allow_empty: bool,
}

impl Request {
    pub fn build(&self, keys: &Keys, output: &Path) -> Result<()> {
        // Java's seeds are signed, and one of either sign can be given by its 32 bits.
        let seed = u32::try_from(self.seed)
            .map(u32::cast_signed)
            .or_else(|_| i32::try_from(self.seed.cast_signed()))
            .context("with --format, a seed has 32 bits")?;
        let create = |keys| Filter::with_seed(self.format, keys, self.size, seed);
        // Made at once even without a count, to refuse a bad request before any long work.
        let mut filter = create(self.keys.unwrap_or(1))?;
        if let Some(planned) = self.keys {
            self.fill_as_planned(&mut filter, planned, keys, output)?;
        } else {
            let (mut spool, mut last, mut count) = (KeySpool::default(), Vec::new(), 0);
            self.for_each_key(keys, |key| {
                count += u64::from(count == 0 || last != key);
                key.clone_into(&mut last);
                spool.push(key)
            })?;
            ensure!(count > 0, crate::args::NO_KEYS);
            // A system's own sizing falls short for few keys at a low rate.
            loop {
                filter = create(count)?;
                spool.for_each(|keys| keys.iter().try_for_each(|key| insert(&mut filter, key)))?;
                if self.missed_rate(&filter, TOLERANCE).is_none() {
                    break;
                }
                count *= 2;
            }
        }
        if matches!(self.size, Size::BitsPerKey(_)) {
            let rate = filter.info().estimated_rate;
            ensure!(
                self.overfill || rate <= USELESS,
                "that size gives a false-positive rate of {}; give a larger size, or accept that \
                 rate with --overfill",
                show_rate(rate)
            );
        }
        replace::replace(output, |out| Ok(filter.write_to(out)?))
    }

    /// Puts the keys in a filter whose size -n has fixed.
    fn fill_as_planned(
        &self,
        filter: &mut Filter,
        planned: u64,
        keys: &Keys,
        output: &Path,
    ) -> Result<()> {
        let mut count = 0;
        self.for_each_key(keys, |key| {
            count += 1;
            insert(filter, key)
        })?;
        ensure!(
            count > 0
                || replace::start_of(output).is_none_or(|start| start.is_empty())
                || self.allow_empty,
            "no keys were read; to replace {} with an empty filter, add --allow-empty",
            output.display()
        );
        let allowed = if count > planned { TOLERANCE } else { CHANCE };
        self.check_rate(filter, allowed, output)?;
        // A size in bits states no rate, so only the keys can show that it is overfull.
        ensure!(
            self.overfill
                || matches!(self.size, Size::Rate(_))
                || count <= planned
                || filter.info().estimated_keys <= TOLERANCE * planned as f64,
            "nothing was written, since {} would be overfull; raise -n or leave it out, or \
                 accept a higher rate with --overfill",
            output.display()
        );
        Ok(())
    }

    /// Refuses a filter whose size -n has fixed, if it misses its rate by more than `factor`.
    fn check_rate(&self, filter: &Filter, factor: f64, output: &Path) -> Result<()> {
        match self.missed_rate(filter, factor).filter(|_| !self.overfill) {
            None => Ok(()),
            Some((rate, real)) => bail!(
                "nothing was written, since {} would have a false-positive rate of {}, not {}: it \
                 is overfull, or the {} format's own sizing falls short, as it does for few keys \
                 at a low rate; raise -n or leave it out, or accept that rate with --overfill",
                output.display(),
                show_rate(real),
                show_rate(rate),
                self.format
            ),
        }
    }

    /// The rate that was asked for and the filter's own, if that is over `factor` times as high.
    fn missed_rate(&self, filter: &Filter, factor: f64) -> Option<(f64, f64)> {
        let Size::Rate(rate) = self.size else {
            return None;
        };
        let real = filter.info().estimated_rate;
        (real > factor * rate).then_some((rate, real))
    }

    /// Unless the key type was given, this fails for a list that is all numbers or ids.
    fn for_each_key(&self, keys: &Keys, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let (key_type, mut buffer) = (self.spelling.unwrap_or_default(), Vec::new());
        let (mut rival, mut is_settled) = (None, self.spelling.is_some());
        stream(keys, keys.options.clone(), key_type)?.for_each(|batch, ()| {
            batch.spellings().enumerate().try_for_each(|(index, text)| {
                if !is_settled {
                    rival = KeyType::rival(self.format, text);
                    is_settled = rival.is_none();
                }
                let key = key_type.encode(self.format, text, &mut buffer);
                key.map_err(Into::into)
                    .and_then(&mut visit)
                    .with_context(|| batch.place(index))
            })
        })?;
        rival.map_or(Ok(()), |rival| Err(ask_for_key_type("each key", rival)))
    }
}

/// Writes the union of `paths`, or their intersection.
pub fn merge(
    format: Format,
    paths: &[PathBuf],
    intersect: bool,
    overfill: &Overfill,
    output: &Path,
) -> Result<()> {
    use Format::{Guava, Guava32, Parquet, Spark, SparkV1};
    ensure!(
        matches!(format, Parquet | Guava | Guava32 | Spark | SparkV1),
        "{format} filters do not merge; only those of Parquet, Guava and Spark do"
    );
    let (first, others) = paths.split_first().context("name a filter")?;
    replace::check_binary(output)?;
    // Locked first, since it may be an input.
    let destination = Destination::lock(output)?;
    let mut filter = open::filter(first, format)?;
    let before = filter.info().estimated_rate;
    let combine = if intersect {
        Filter::intersect
    } else {
        Filter::union
    };
    for path in others {
        combine(&mut filter, &open::filter(path, format)?)
            .with_context(|| format!("cannot merge {} with {}", first.display(), path.display()))?;
    }
    // The file records no rate. Guava and Spark choose k so that the planned rate is near 2^-k.
    let info = filter.info();
    let most = match format {
        Parquet => USELESS,
        _ => CHANCE * 0.5f64.powi(info.hashes.cast_signed()),
    };
    ensure!(
        overfill.overfill || info.estimated_rate <= most.max(TOLERANCE * before),
        "nothing was written, since {} would be overfull, with a false-positive rate of {}; build \
         the filters with a larger -n, or accept that rate with --overfill",
        output.display(),
        show_rate(info.estimated_rate)
    );
    destination.replace(|out| Ok(filter.write_to(out)?))
}
