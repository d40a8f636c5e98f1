//! The elastic kind beside the `qfilter` crate, on integer keys. Both are sets that start empty and
//! may grow to 2^32 keys at the same rate. `qfilter` hashes with foldhash, and Bloomwire with mix64.

use std::hint::black_box;

use anyhow::{Context, Result, bail};
use bloomwire::{Filter, Heap, Typed, hash::Mix64, kinds::Elastic};

use crate::keys::int;
use crate::pages::huge;
use crate::timing::{Clock, interleave};
use crate::{Figures, Setup};

/// The queries in one sample, and the samples in a round.
const QUERIES: usize = 1 << 14;
const SAMPLES: usize = 16;
/// Far below its ceiling a filter passes few strangers, so the measured rate needs many.
const STRANGERS: u64 = 1 << 24;

enum Subject {
    Single(Filter<Heap, Elastic, Mix64>),
    Batch(Filter<Heap, Elastic, Mix64>),
    Qfilter(qfilter::Filter),
}

impl Subject {
    fn grown(name: &str, keys: &[u64], rate: f64) -> Result<Self> {
        let mut ours = Typed::<Elastic, Mix64>::new(1, rate)?;
        Ok(match name {
            "single" => {
                keys.iter().try_for_each(|key| ours.insert(key).map(drop))?;
                Self::Single(ours)
            }
            "batch" => {
                ours.insert_batch(keys)?;
                Self::Batch(ours)
            }
            "qfilter" => {
                let ceiling = ours.geometry().capacity();
                let mut theirs = qfilter::Filter::new_resizeable(1, ceiling, rate)?;
                huge(|| keys.iter().try_for_each(|key| theirs.insert(key).map(drop)))?;
                Self::Qfilter(theirs)
            }
            _ => bail!("unknown contestant {name}"),
        })
    }

    #[inline(never)]
    fn query(&self, keys: &[u64], results: &mut [bool]) -> Result<()> {
        let pairs = keys.iter().zip(&mut *results);
        match self {
            Self::Single(filter) => pairs.for_each(|(key, found)| *found = filter.contains(key)),
            Self::Qfilter(filter) => pairs.for_each(|(key, found)| *found = filter.contains(key)),
            Self::Batch(filter) => filter.contains_batch(keys, results)?,
        }
        black_box(results);
        Ok(())
    }

    fn figures(&self, n: u64, nanoseconds: f64) -> Result<Figures> {
        let (mut passed, mut results) = (0, vec![false; QUERIES]);
        for first in (n..n + STRANGERS).step_by(QUERIES) {
            let strangers: Vec<u64> = (first..).map(int).take(QUERIES).collect();
            self.query(&strangers, &mut results)?;
            passed += results.iter().filter(|&&found| found).count();
        }
        let bytes = match self {
            Self::Single(filter) | Self::Batch(filter) => filter.payload().len(),
            Self::Qfilter(filter) => filter.memory_usage(),
        };
        Ok(Figures {
            nanoseconds,
            bits_per_key: bytes as f64 * 8.0 / n as f64,
            rate: passed as f64 / STRANGERS as f64,
        })
    }
}

/// A trial is `elastic/CONTESTANT/u64/OPERATION`: a `build` from empty, or `mixed` queries, half of
/// which hit.
pub fn run(setup: &Setup, names: &[&str]) -> Result<Vec<Figures>> {
    let (n, rate) = (setup.n, setup.rate);
    let keys: Vec<u64> = (0..n).map(int).collect();
    let contestant = |name: &&str| name.split('/').nth(1).map(str::to_owned);
    let contestants: Option<Vec<String>> = names.iter().map(contestant).collect();
    let contestants = contestants.context("a trial names a contestant")?;
    let subjects = contestants
        .iter()
        .map(|name| Subject::grown(name, &keys, rate));
    let subjects = subjects.collect::<Result<Vec<_>>>()?;

    let (clock, mut random) = (Clock::new(), fastrand::Rng::with_seed(1));
    let mut results = vec![false; QUERIES];
    let times = interleave(names.len(), setup.rounds, |i, samples| {
        if names[i].ends_with("/build") {
            let grow = || Subject::grown(&contestants[i], &keys, rate).map(drop);
            samples.push(clock.time(grow)? / n as f64);
        } else {
            for _ in 0..SAMPLES {
                let asked: Vec<u64> = (0..QUERIES).map(|_| int(random.u64(..2 * n))).collect();
                samples
                    .push(clock.time(|| subjects[i].query(&asked, &mut results))? / QUERIES as f64);
            }
        }
        Ok(())
    })?;
    let pairs = subjects.iter().zip(times);
    pairs
        .map(|(subject, time)| subject.figures(n, time))
        .collect()
}
