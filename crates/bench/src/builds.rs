//! Whole builds, from allocation to the last key, by the wall clock.

use std::time::Instant;

use anyhow::{Result, ensure};

use crate::probes::measured_rate;
use crate::timing::{interleave, nanoseconds};
use crate::trial::Trial;
use crate::{Figures, Setup, subjects};

/// There is at least one trial, and all have the same shape of key.
pub fn run(setup: &Setup, trials: &[Trial]) -> Result<Vec<Figures>> {
    let shape = trials[0].shape;
    let n = usize::try_from(setup.n)?;
    let pool = setup.universe.keys(shape, 0..setup.n);
    let mut filters = vec![(f64::NAN, f64::NAN); trials.len()];

    // A build is long, so it gets fewer rounds.
    let times = interleave(trials.len(), setup.rounds.div_ceil(2), |i, samples| {
        let start = Instant::now();
        let mut subject = subjects::create(trials[i].subject, setup)?;
        subject.tune(trials[i].setting)?;
        subject.insert(pool.slice(0..n), trials[i].call)?;
        samples.push(nanoseconds(start.elapsed()) / n as f64);

        let mut answers = vec![false; n.min(1 << 16)];
        for start in [0, n / 2 - answers.len() / 2, n - answers.len()] {
            let keys = pool.slice(start..start + answers.len());
            subject.query(keys, subject.fastest_call(), &mut answers)?;
            ensure!(
                !answers.contains(&false),
                "{}: a false negative",
                trials[i].name
            );
        }
        let rate = measured_rate(setup, &*subject, shape)?;
        filters[i] = (subject.bits() as f64 / n as f64, rate);
        Ok(())
    })?;
    let figures = |(nanoseconds, (bits_per_key, rate))| Figures {
        nanoseconds,
        bits_per_key,
        rate,
    };
    Ok(times.into_iter().zip(filters).map(figures).collect())
}
