//! Probes that start at one hash and advance by another, as Guava, Spark and RedisBloom make them.
//!
//! Such a filter of m bits has a rate of at least about 1/m, however many probes a key gets: for
//! a few steps, the probes keep returning to the same bits.

use std::collections::BTreeSet;

use crate::Format;
use crate::bits::{has, sampled_rate, stranger};

/// The textbook's rate stands unless the floor raises it by this share, which is above the noise
/// of the floor's own estimate.
const NOTICEABLE: f64 = 0.05;
/// The floor is below this many times 1/m, when at most about half of the bits are set.
const HIGHEST_FLOOR: f64 = 4.0;
/// Probes that repeat after more than this many add little to the rate.
const LONGEST_CYCLE: i128 = 8;
/// Later probes are left untried: they cannot matter, and a header may claim millions.
const MOST_PROBES: u32 = 256;

/// A system's arithmetic, from two hashes to a key's positions.
#[derive(Clone, Copy)]
pub(crate) enum Rule {
    /// Sums of 63 bits.
    Guava,
    /// Signed sums of 32 bits: Guava's older strategy, and Spark's version 1.
    Narrow,
    /// Signed sums of 64 bits, from hashes of 32.
    Spark,
    /// Sums of 64 bits.
    Redis,
}

impl Rule {
    fn of(format: Format) -> Option<Self> {
        match format {
            Format::Guava => Some(Self::Guava),
            Format::Guava32 | Format::SparkV1 => Some(Self::Narrow),
            Format::Spark => Some(Self::Spark),
            Format::Redis | Format::RedisNonScaling => Some(Self::Redis),
            Format::Parquet | Format::RocksDb | Format::RocksDbLegacy | Format::LevelDb => None,
        }
    }

    pub fn positions(
        self,
        first: u64,
        step: u64,
        hashes: u32,
        bits: u64,
    ) -> impl Iterator<Item = u64> {
        let narrow = |hash: u64| i64::from(hash as i32);
        // Java inverts a negative sum.
        let unsigned = |sum: i64| sum.max(!sum) as u64;
        (0..u64::from(hashes)).map(move |i| {
            let sum = |steps: u64| first.wrapping_add(step.wrapping_mul(steps));
            let number = match self {
                Self::Guava => sum(i) & (u64::MAX >> 1),
                Self::Narrow => unsigned(narrow(sum(i + 1))),
                Self::Spark => {
                    let start = narrow(first) * i64::from(i32::MAX);
                    unsigned(start.wrapping_add(narrow(step) * (i + 1) as i64))
                }
                Self::Redis => sum(i),
            };
            number % bits
        })
    }

    /// The number of different steps, and what a sum loses when it wraps.
    fn ranges(self) -> (i128, i128) {
        match self {
            Self::Guava => (1 << 63, 1 << 63),
            Self::Narrow => (1 << 32, 1 << 32),
            Self::Spark => (1 << 32, 0),
            Self::Redis => (1 << 64, 1 << 64),
        }
    }

    /// The steps, modulo `m`, with which a probe can come back to its bit within a few more.
    fn cyclic_steps(self, m: i128) -> BTreeSet<i128> {
        let lost = self.ranges().1 % m;
        let mut steps = BTreeSet::new();
        for cycle in 1..=LONGEST_CYCLE {
            for wraps in -cycle..=cycle {
                let sums = (0..cycle).map(|laps| (wraps * lost).rem_euclid(m) + laps * m);
                steps.extend(sums.filter(|sum| sum % cycle == 0).map(|sum| sum / cycle));
            }
        }
        steps
    }
}

/// The false-positive rate of a classic filter's `bits`, of which the share `fill` is set.
pub(crate) fn rate(format: Format, bits: &[u8], hashes: u32, fill: f64) -> f64 {
    let (textbook, m) = (fill.powf(hashes.into()), bits.len() as u64 * 8);
    let Some(rule) = Rule::of(format) else {
        return textbook;
    };
    let range = rule.ranges().0;
    let distinct_steps = range.min(m.into()) as f64;
    if HIGHEST_FLOOR / distinct_steps < NOTICEABLE * textbook {
        return textbook;
    }
    let passes = |trial: u64, step: u64| {
        let positions = rule.positions(stranger(2 * trial), step, hashes.min(MOST_PROBES), m);
        has(bits, positions)
    };
    let any_step = |trial: u64| stranger(2 * trial + 1);

    // The floor of a tiny filter is high enough to count directly, and has other causes too.
    let counted = (m <= 1024)
        .then(|| {
            sampled_rate(1 << 18, |trial| {
                passes(trial.into(), any_step(trial.into()))
            })
        })
        .flatten();
    let real = counted.unwrap_or_else(|| {
        const TRIALS: u64 = 1024;
        let (m, mut hits) = (i128::from(m), 0);
        for (index, residue) in (0..).zip(rule.cyclic_steps(m)) {
            let passing = (index * TRIALS..(index + 1) * TRIALS).filter(|&trial| {
                // A signed step that has this residue.
                let near = i128::from(any_step(trial)) % range - range / 2;
                let step = near - (near - residue).rem_euclid(m);
                let step = if step < -range / 2 { step + m } else { step };
                step < range / 2 && passes(trial, step as u64)
            });
            hits += passing.count();
        }
        let cyclic = hits as f64 / TRIALS as f64 / distinct_steps;
        // Where wrapping moves no probe, a stranger can also walk a stored key's path either way,
        // from a start that is a few steps off.
        let keys = -(1.0 - fill).ln() * m as f64 / f64::from(hashes);
        let shifts: f64 = (1..hashes.min(MOST_PROBES))
            .map(|shift| fill.powi(shift as i32))
            .sum();
        let shared = 2.0 * keys / m as f64 / distinct_steps * (1.0 + 2.0 * shifts);
        let shared = if rule.ranges().1 % m == 0 {
            shared
        } else {
            0.0
        };
        (textbook + cyclic + shared).min(1.0)
    });
    if real > (1.0 + NOTICEABLE) * textbook {
        real
    } else {
        textbook
    }
}
