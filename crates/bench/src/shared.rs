//! A filter that processes share, beside a private one. Both have the default kind and hash.

#![allow(unsafe_code)]

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use bloomwire::{Filter, Shared};

use crate::keys::int;
use crate::timing::{Clock, interleave, nanoseconds};
use crate::{Figures, Setup};

/// The queries in one sample, and the samples in a round.
const QUERIES: usize = 1 << 14;
const SAMPLES: usize = 16;

/// An empty filter in a new file, which has no name by the time that it is used.
fn empty(setup: &Setup) -> Result<Shared> {
    let path = setup
        .dir
        .join(format!("shared-{}.bloom", std::process::id()));
    // SAFETY: nothing else knows the file.
    let shared = unsafe { Shared::new(&path, setup.n, setup.rate) }?;
    std::fs::remove_file(path)?;
    Ok(shared)
}

/// The time on the wall clock in which `count` processes insert the keys between them, one by one.
fn insert_in_processes(setup: &Setup, count: u64) -> Result<f64> {
    let (shared, n) = (empty(setup)?, setup.n);
    shared.insert(int(0))?;
    let start = Instant::now();
    for part in 0..count {
        // SAFETY: this program has one thread here, and the child leaves without unwinding.
        unsafe {
            if libc::fork() == 0 {
                let mut keys = (part * n / count..(part + 1) * n / count).map(int);
                libc::_exit(keys.any(|key| shared.insert(key).is_err()).into());
            }
        }
    }
    for _ in 0..count {
        let mut status = 0;
        // SAFETY: `status` is ours to write.
        let ended = unsafe { libc::wait(&mut status) };
        ensure!(ended > 0 && status == 0, "an inserting process failed");
    }
    let time = nanoseconds(start.elapsed());
    ensure!((0..n).step_by(97).all(|key| shared.contains(int(key))));
    Ok(time / n as f64)
}

#[inline(never)]
fn each(keys: &[u64], results: &mut [bool], contains: impl Fn(u64) -> bool) {
    for (&key, result) in keys.iter().zip(results) {
        *result = contains(key);
    }
}

/// A trial is `shared/CONTESTANT/u64/OPERATION`. `one` and `two` are processes that insert. The
/// others answer queries, half of which hit.
pub fn run(setup: &Setup, names: &[&str]) -> Result<Vec<Figures>> {
    let n = setup.n;
    let (mut private, shared) = (Filter::new(n, setup.rate)?, empty(setup)?);
    private.try_extend((0..n).map(int))?;
    shared.union(&private)?;

    let (clock, mut random) = (Clock::new(), fastrand::Rng::with_seed(1));
    let mut results = vec![false; QUERIES];
    let times = interleave(names.len(), setup.rounds, |i, samples| {
        let contestant = names[i].split('/').nth(1);
        let contestant = contestant.context("a trial names a contestant")?;
        if let Some(index) = ["one", "two"].iter().position(|&it| it == contestant) {
            samples.push(insert_in_processes(setup, index as u64 + 1)?);
            return Ok(());
        }
        for _ in 0..SAMPLES {
            let keys: Vec<u64> = (0..QUERIES).map(|_| int(random.u64(..2 * n))).collect();
            let time = clock.time(|| {
                match contestant {
                    "single" => each(&keys, &mut results, |key| shared.contains(key)),
                    "private-single" => each(&keys, &mut results, |key| private.contains(key)),
                    "batch" => shared.contains_batch(&keys, &mut results)?,
                    "private-batch" => private.contains_batch(&keys, &mut results)?,
                    _ => bail!("unknown contestant {contestant}"),
                }
                black_box(&mut results);
                Ok(())
            })?;
            samples.push(time / QUERIES as f64);
        }
        Ok(())
    })?;
    let figures = |nanoseconds| Figures {
        nanoseconds,
        bits_per_key: f64::NAN,
        rate: f64::NAN,
    };
    Ok(times.into_iter().map(figures).collect())
}
