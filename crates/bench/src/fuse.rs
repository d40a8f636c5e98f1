//! The static kind beside the `xorf` crate's binary fuse filter, on 64-bit keys. A trial is
//! `fuse/CONTESTANT/u64/build` or `fuse/CONTESTANT/u64/mixed`.
//!
//! Both mix a key with a few multiplications. A fuse filter's rate is set by its 8-bit cells, so
//! the static filter is built at that rate. Only it drops repeats and tests its keys as it builds.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail, ensure};
use bloomwire::{Builder, Filter, HashFunction, Hasher, Kernel};
use xorf::{BinaryFuse8, Filter as _};

use crate::keys::int;
use crate::pages::huge;
use crate::timing::{Clock, interleave, nanoseconds};
use crate::{Figures, Setup};

const RATE: f64 = 1.0 / 256.0;
/// The queries in a sample, and in a batch call.
const SAMPLE: usize = 1 << 17;
const BATCH: usize = 4096;

enum Built {
    Fuse(BinaryFuse8),
    Static(Filter),
}

impl Built {
    fn new(contestant: &str, keys: &[u64]) -> Result<Self> {
        if contestant == "xorf" {
            let fuse = BinaryFuse8::try_from(keys).map_err(|error| anyhow!("xorf: {error}"))?;
            return Ok(Self::Fuse(fuse));
        }
        let mut builder = Builder::new(RATE, Hasher::new(HashFunction::Mix64))?;
        builder.set_threads(if contestant == "one-thread" { 1 } else { 2 });
        builder.insert_batch(keys)?;
        Ok(Self::Static(builder.build()?))
    }

    fn query(&self, batch: bool, keys: &[u64], answers: &mut [bool]) -> Result<()> {
        for (keys, answers) in keys.chunks(BATCH).zip(answers.chunks_mut(BATCH)) {
            let pairs = keys.iter().zip(&mut *answers);
            match self {
                Self::Fuse(fuse) => pairs.for_each(|(key, answer)| *answer = fuse.contains(key)),
                Self::Static(filter) if batch => filter.contains_batch(keys, answers)?,
                Self::Static(filter) => {
                    pairs.for_each(|(key, answer)| *answer = filter.contains(key))
                }
            }
        }
        Ok(())
    }

    fn figures(&self, n: u64, nanoseconds: f64) -> Result<Figures> {
        let strangers: Vec<_> = (n..).take(16 * SAMPLE).map(int).collect();
        let mut answers = vec![false; strangers.len()];
        self.query(true, &strangers, &mut answers)?;
        let bytes = match self {
            Self::Fuse(fuse) => fuse.len(),
            Self::Static(filter) => filter.payload().len(),
        };
        Ok(Figures {
            nanoseconds,
            bits_per_key: 8.0 * bytes as f64 / n as f64,
            rate: answers.iter().filter(|&&passed| passed).count() as f64 / answers.len() as f64,
        })
    }
}

pub fn run(setup: &Setup, names: &[&str]) -> Result<Vec<Figures>> {
    let (mut builds, mut queries) = (Vec::new(), Vec::new());
    for name in names {
        match name.split('/').collect::<Vec<_>>()[..] {
            [_, contestant, "u64", "build"] => builds.push(contestant),
            [_, contestant, "u64", "mixed"] => queries.push(contestant),
            _ => bail!("unknown trial {name}"),
        }
    }
    let keys: Vec<u64> = (0..setup.n).map(int).collect();
    let mut built = [Built::new("xorf", &keys)?, Built::new("static", &keys)?];
    // A static filter asks for huge pages by itself.
    if let Built::Fuse(fuse) = &mut built[0] {
        fuse.fingerprints = huge(|| fuse.fingerprints.clone());
    }

    let build_times = interleave(builds.len(), setup.rounds.div_ceil(2), |i, samples| {
        let start = Instant::now();
        black_box(Built::new(builds[i], &keys)?);
        samples.push(nanoseconds(start.elapsed()) / setup.n as f64);
        Ok(())
    })?;
    let query_times = time_queries(setup, &queries, &mut built)?;

    let (mut builds, mut queries) = (build_times.into_iter(), query_times.into_iter());
    let figures = |name: &&str| {
        let times = if name.ends_with("build") {
            &mut builds
        } else {
            &mut queries
        };
        let built = &built[usize::from(!name.contains("xorf"))];
        built.figures(setup.n, times.next().context("a time for each trial")?)
    };
    names.iter().map(figures).collect()
}

/// Half of the keys are present, at random, and every sample has new ones.
fn time_queries(setup: &Setup, contestants: &[&str], built: &mut [Built; 2]) -> Result<Vec<f64>> {
    let (clock, mut random) = (Clock::new(), fastrand::Rng::with_seed(1));
    let mut answers = vec![false; SAMPLE];
    interleave(contestants.len(), 4 * setup.rounds, |i, samples| {
        let (call, kernel) = contestants[i]
            .split_once('@')
            .unwrap_or((contestants[i], Kernel::best().name()));
        let built = &mut built[usize::from(call != "xorf")];
        if let Built::Static(filter) = built {
            let found = Kernel::available().find(|found| found.name() == kernel);
            filter.set_kernel(found.with_context(|| format!("this CPU lacks {kernel}"))?);
        }
        let indices: Vec<_> = (0..SAMPLE).map(|_| random.u64(..2 * setup.n)).collect();
        let keys: Vec<_> = indices.iter().copied().map(int).collect();
        samples.push(
            clock.time(|| built.query(call == "batch", &keys, &mut answers))? / SAMPLE as f64,
        );
        let lost = |(&index, &answer): (&u64, &bool)| index < setup.n && !answer;
        ensure!(
            !indices.iter().zip(&answers).any(lost),
            "{call}: a false negative"
        );
        Ok(())
    })
}
