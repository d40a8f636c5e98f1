//! Names of four labels, asked of a blocklist and of a filter of whole keys of the same kind.

use std::hint::black_box;

use anyhow::{Context, Result, bail};
use bloomwire::{Builder, Filter, Hasher, KeyType, Kind, plan};

use crate::timing::{Clock, interleave};
use crate::{Figures, Setup};

const RATE: f64 = 0.001;
/// The queries in one sample, and the samples in a round.
const QUERIES: usize = 1 << 14;
const SAMPLES: usize = 8;

/// The last labels of the name that has this number.
fn name(number: u64, labels: usize) -> String {
    let mut random = fastrand::Rng::with_seed(number);
    let mut label = |lengths| -> String {
        let length = random.usize(lengths);
        (0..length).map(|_| random.lowercase()).collect()
    };
    let all = [label(2..8), label(3..10), label(7..15), label(2..4)];
    all[4 - labels..].join(".")
}

/// Entries cover their subdomains, and have two, three or four labels.
fn filter(kind: Kind, is_blocklist: bool, n: u64) -> Result<Filter> {
    let (key_type, marks) = match is_blocklist {
        true => (KeyType::Domain, ["||", "^"]),
        false => (KeyType::Text, ["", ""]),
    };
    let hasher = Hasher::default().with_key_type(key_type);
    let labels = |number| {
        if is_blocklist {
            2 + number as usize % 3
        } else {
            4
        }
    };
    let mut keys = (0..n).map(|number| marks.join(&name(number, labels(number))));
    if kind == Kind::Static {
        let mut builder = Builder::new(RATE, hasher)?;
        keys.try_for_each(|key| builder.insert(key))?;
        return Ok(builder.build()?);
    }
    let mut filter = Filter::create(plan(kind, n, RATE)?, hasher)?;
    filter.try_extend(keys)?;
    Ok(filter)
}

#[inline(never)]
fn count(filter: &Filter, names: &[String]) -> usize {
    names.iter().filter(|name| filter.contains(name)).count()
}

/// A trial is `domains/KIND-list/text/miss`, or `KIND-plain` for the filter of whole keys.
pub fn run(setup: &Setup, trials: &[&str]) -> Result<Vec<Figures>> {
    let n = setup.n;
    let build = |trial: &&str| {
        let contestant = trial.split('/').nth(1).and_then(|it| it.split_once('-'));
        let (kind, sort) = contestant.context("a trial names a kind and a sort of filter")?;
        match (Kind::from_name(kind), sort) {
            (Some(kind), "list" | "plain") => filter(kind, sort == "list", n),
            _ => bail!("unknown contestant in {trial}"),
        }
    };
    let filters = trials.iter().map(build).collect::<Result<Vec<_>>>()?;
    let (clock, mut next) = (Clock::new(), n);
    let mut tallies = vec![(0, 0); trials.len()];
    let times = interleave(trials.len(), setup.rounds, |i, samples| {
        for _ in 0..SAMPLES {
            let names: Vec<_> = (next..).take(QUERIES).map(|it| name(it, 4)).collect();
            next += QUERIES as u64;
            let time = clock.time(|| {
                tallies[i].0 += black_box(count(&filters[i], &names));
                Ok(())
            })?;
            tallies[i].1 += QUERIES;
            samples.push(time / QUERIES as f64);
        }
        Ok(())
    })?;
    let all = times.into_iter().zip(&filters).zip(tallies);
    let figures = all.map(|((nanoseconds, filter), (passed, asked))| Figures {
        nanoseconds,
        bits_per_key: 8.0 * filter.file_len() as f64 / n as f64,
        rate: passed as f64 / asked as f64,
    });
    Ok(figures.collect())
}
