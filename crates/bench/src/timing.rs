//! The order of turns, the clock and the statistic, which are the same for every contestant.

use std::time::{Duration, Instant};

use anyhow::Result;
use cpu_time::ThreadTime;

/// Long turns are steady, so after this time and this many rounds no more are started.
const ENOUGH: (Duration, usize) = (Duration::from_secs(10), 3);

/// Gives each of `count` contestants a turn in each round, in a new order every time, and returns
/// the lower quartile of the samples that each one added. Other load only ever adds time, so a
/// low quantile is steadier than the mean, and it does not rest on one lucky sample.
pub fn interleave(
    count: usize,
    rounds: usize,
    mut turn: impl FnMut(usize, &mut Vec<f64>) -> Result<()>,
) -> Result<Vec<f64>> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut order: Vec<usize> = (0..count).collect();
    let mut samples = vec![Vec::new(); count];
    let start = Instant::now();
    for round in 0..rounds {
        if start.elapsed() >= ENOUGH.0 && round >= ENOUGH.1 {
            break;
        }
        random.shuffle(&mut order);
        for &contestant in &order {
            turn(contestant, &mut samples[contestant])?;
        }
    }
    Ok(samples.into_iter().map(lower_quartile).collect())
}

fn lower_quartile(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 4]
}

pub fn nanoseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e9
}

/// The thread's CPU time, which stops while another process has the core.
pub struct Clock {
    /// The cost of reading the clock, which is a system call.
    overhead: f64,
}

impl Clock {
    pub fn new() -> Self {
        let readings = (0..1000).map(|_| nanoseconds(ThreadTime::now().elapsed()));
        Self {
            overhead: lower_quartile(readings.collect()),
        }
    }

    /// The nanoseconds that `work` takes.
    pub fn time(&self, work: impl FnOnce() -> Result<()>) -> Result<f64> {
        let start = ThreadTime::now();
        work()?;
        Ok(nanoseconds(start.elapsed()) - self.overhead)
    }
}

#[test]
fn each_contestant_gets_the_lower_quartile_of_its_own_samples() {
    let figures = interleave(2, 8, |contestant, samples| {
        samples.push((100 * contestant + 8 - samples.len()) as f64);
        Ok(())
    });
    assert_eq!(figures.unwrap(), [3.0, 103.0]);
}
