//! The cuckoo kind beside the `cuckoofilter` and `qfilter` crates, on integer keys.
//!
//! `cuckoofilter` has no choice of rate, so its measured rate is what the others must meet. Both
//! peers hash with foldhash, which is `qfilter`'s default and far faster than `cuckoofilter`'s.

use std::hash::{BuildHasher, Hasher};
use std::hint::black_box;

use anyhow::{Context, Result, bail};
use bloomwire::{Filter, Heap, Typed, hash::Mix64, kinds::Cuckoo};
use cuckoofilter::CuckooFilter;

use crate::keys::int;
use crate::pages::huge;
use crate::timing::{Clock, interleave};
use crate::{Figures, Setup};

/// The queries in one sample, and the samples in a round.
const QUERIES: usize = 1 << 14;
const SAMPLES: usize = 16;
const STRANGERS: u64 = 500_000;

/// `cuckoofilter` makes its hashers by `Default`.
struct Foldhash(foldhash::quality::FoldHasher<'static>);

impl Default for Foldhash {
    #[inline]
    fn default() -> Self {
        Self(foldhash::quality::FixedState::default().build_hasher())
    }
}

impl Hasher for Foldhash {
    #[inline]
    fn finish(&self) -> u64 {
        self.0.finish()
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    #[inline]
    fn write_u64(&mut self, key: u64) {
        self.0.write_u64(key);
    }
}

enum Subject {
    Single(Filter<Heap, Cuckoo, Mix64>),
    Batch(Filter<Heap, Cuckoo, Mix64>),
    Cuckoofilter(CuckooFilter<Foldhash>),
    Qfilter(qfilter::Filter),
}

impl Subject {
    fn build(name: &str, keys: &[u64], rate: f64) -> Result<Self> {
        let n = keys.len() as u64;
        let ours = || Typed::<Cuckoo, Mix64>::new(n, rate);
        let mut subject = match name {
            "single" => Self::Single(ours()?),
            "batch" => Self::Batch(ours()?),
            "cuckoofilter" => Self::Cuckoofilter(huge(|| CuckooFilter::with_capacity(keys.len()))),
            // It rounds its rate down to a power of two, and is then not quite full.
            "qfilter" => Self::Qfilter(huge(|| qfilter::Filter::new(n, rate * 1.15))?),
            _ => bail!("unknown contestant {name}"),
        };
        let mut each = keys.iter();
        match &mut subject {
            Self::Single(filter) => each.try_for_each(|key| filter.insert(key).map(drop))?,
            Self::Batch(filter) => filter.insert_batch(keys)?,
            Self::Cuckoofilter(filter) => (each.try_for_each(|key| filter.add(key)))
                .context("the peer is full: n is too near a power of two")?,
            Self::Qfilter(filter) => each.try_for_each(|key| filter.insert_duplicated(key))?,
        }
        Ok(subject)
    }

    fn query(&self, keys: &[u64], results: &mut [bool]) -> Result<()> {
        #[inline(never)]
        fn each(keys: &[u64], results: &mut [bool], contains: impl Fn(u64) -> bool) {
            for (&key, result) in keys.iter().zip(results) {
                *result = contains(key);
            }
        }
        match self {
            Self::Single(filter) => each(keys, results, |key| filter.contains(key)),
            Self::Batch(filter) => filter.contains_batch(keys, results)?,
            Self::Cuckoofilter(filter) => each(keys, results, |key| filter.contains(&key)),
            Self::Qfilter(filter) => each(keys, results, |key| filter.contains(key)),
        }
        black_box(results);
        Ok(())
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Single(filter) | Self::Batch(filter) => filter.payload().len(),
            Self::Cuckoofilter(filter) => filter.memory_usage(),
            Self::Qfilter(filter) => filter.memory_usage(),
        }
    }

    fn rate(&self, n: u64) -> Result<f64> {
        let strangers: Vec<u64> = (n..n + STRANGERS).map(int).collect();
        let mut results = vec![false; strangers.len()];
        self.query(&strangers, &mut results)?;
        Ok(results.iter().filter(|&&found| found).count() as f64 / STRANGERS as f64)
    }
}

/// A trial is `cuckoo/CONTESTANT/u64/OPERATION`: a `build`, or `mixed` queries, half of which hit.
pub fn run(setup: &Setup, names: &[&str]) -> Result<Vec<Figures>> {
    let n = setup.n;
    let keys: Vec<u64> = (0..n).map(int).collect();
    let rate = Subject::build("cuckoofilter", &keys, 0.0)?.rate(n)?;
    let mut trials = Vec::new();
    for name in names {
        let contestant = name
            .split('/')
            .nth(1)
            .context("a trial names a contestant")?;
        let subject = Subject::build(contestant, &keys, rate)?;
        trials.push((contestant, name.ends_with("/build"), subject));
    }

    let (clock, mut random) = (Clock::new(), fastrand::Rng::with_seed(1));
    let mut results = vec![false; QUERIES];
    let times = interleave(trials.len(), setup.rounds, |i, samples| {
        let (contestant, builds, subject) = &trials[i];
        if *builds {
            let time = clock.time(|| Subject::build(contestant, &keys, rate).map(drop))?;
            samples.push(time / n as f64);
            return Ok(());
        }
        for _ in 0..SAMPLES {
            let asked: Vec<u64> = (0..QUERIES).map(|_| int(random.u64(..2 * n))).collect();
            samples.push(clock.time(|| subject.query(&asked, &mut results))? / QUERIES as f64);
        }
        Ok(())
    })?;
    let figures = |((_, _, subject), nanoseconds): (&(_, _, Subject), f64)| {
        Ok(Figures {
            nanoseconds,
            bits_per_key: subject.bytes() as f64 * 8.0 / n as f64,
            rate: subject.rate(n)?,
        })
    };
    trials.iter().zip(times).map(figures).collect()
}
