//! One very large filter, built with the defaults on one thread from a stream of integers.

use std::fs;
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bloomwire::Filter;

use crate::keys::int;

const CHUNK: usize = 1 << 20;
/// The absent keys that measure the rate, or n if that is fewer.
const ABSENT: u64 = 10_000_000;

/// Prints the seconds to build, the filter's bytes, the measured rate and the peak resident bytes.
pub fn run(n: u64, rate: f64) -> Result<()> {
    let start = Instant::now();
    let mut filter = Filter::new(n, rate)?;
    let mut time: Duration = start.elapsed();
    for keys in chunks(0..n) {
        let start = Instant::now();
        filter.insert_batch(&keys)?;
        time += start.elapsed();
    }
    ensure!(passes(&filter, 0..n)? == n, "a false negative");
    let absent = ABSENT.min(n);
    let rate = passes(&filter, n..n + absent)? as f64 / absent as f64;
    let (seconds, bytes) = (time.as_secs_f64(), filter.payload().len());
    println!("{seconds}\t{bytes}\t{rate}\t{}", peak_bytes()?);
    Ok(())
}

fn chunks(indexes: Range<u64>) -> impl Iterator<Item = Vec<u64>> {
    let end = indexes.end;
    let starts = indexes.step_by(CHUNK);
    starts.map(move |start| (start..end).take(CHUNK).map(int).collect())
}

fn passes(filter: &Filter, indexes: Range<u64>) -> Result<u64> {
    let mut passed = 0;
    for keys in chunks(indexes) {
        let mut answers = vec![false; keys.len()];
        filter.contains_batch(&keys, &mut answers)?;
        passed += answers.iter().filter(|&&answer| answer).count() as u64;
    }
    Ok(passed)
}

fn peak_bytes() -> Result<u64> {
    let status = fs::read_to_string("/proc/self/status").context("peak memory needs Linux")?;
    let mut words = status.split_whitespace().skip_while(|&w| w != "VmHWM:");
    Ok(words.nth(1).context("no VmHWM")?.parse::<u64>()? * 1024)
}
