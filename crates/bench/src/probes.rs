//! Inserts and queries, timed in short slices. Trials of one subject share its filter.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Mutex;
use std::thread;

use anyhow::{Context, Result, ensure};

use crate::keys::{Keys, Pool, Shape};
use crate::subjects::{self, Subject};
use crate::timing::{Clock, interleave};
use crate::trial::{Operation, Trial};
use crate::{Figures, Setup, pages};

/// The keys in one timed slice, and so in one batch call.
const SLICE: usize = 1 << 14;
/// The slices that are timed in each turn.
const TIMED: usize = 4;
/// Above this many keys, no filter stays in cache.
const CACHED_KEYS: u64 = 10_000_000;
/// From this many keys, whole huge pages can cover nine tenths of any filter.
const PAGED_KEYS: u64 = 100_000_000;

/// Keys for one shape and operation, handed out slice after slice.
struct Stream {
    pool: Pool,
    present: Vec<bool>,
    next: usize,
}

impl Stream {
    fn new(setup: &Setup, shape: Shape, operation: Operation) -> Self {
        // Too many for a branch predictor to learn. In a large filter, their lines add up to
        // 128 MiB, so none is still in cache when its key comes round again.
        let len = if setup.n > CACHED_KEYS { 128 } else { 32 } * SLICE;
        let mut random = fastrand::Rng::with_seed(operation as u64);
        let present: Vec<bool> = (0..len)
            .map(|_| match operation {
                Operation::Mixed => random.bool(),
                _ => operation == Operation::Present,
            })
            .collect();
        let ranges = [setup.universe.absent(), setup.universe.present(shape)];
        let indexes = present
            .iter()
            .map(|&present| random.u64(ranges[usize::from(present)].clone()));
        Self {
            pool: setup.universe.keys(shape, indexes),
            present,
            next: 0,
        }
    }

    fn take(&mut self, count: usize) -> (Keys<'_>, &[bool]) {
        if self.next + count > self.present.len() {
            self.next = 0;
        }
        let range = self.next..self.next + count;
        self.next = range.end;
        (self.pool.slice(range.clone()), &self.present[range])
    }
}

struct Entry {
    subject: Box<dyn Subject>,
    /// The inserts since it was cleared.
    load: u64,
}

struct Arena<'a> {
    setup: &'a Setup,
    clock: Clock,
    entries: HashMap<&'a str, Entry>,
    streams: HashMap<(Shape, Operation), Stream>,
}

pub fn run(setup: &Setup, trials: &[Trial]) -> Result<Vec<Figures>> {
    let mut arena = Arena {
        setup,
        clock: Clock::new(),
        entries: entries(setup, trials)?,
        streams: HashMap::new(),
    };
    let (inserts, queries): (Vec<&Trial>, Vec<&Trial>) = trials
        .iter()
        .partition(|trial| trial.operation == Operation::Insert);

    let mut times = arena.time(&inserts)?;
    arena.fill()?;
    times.extend(arena.time(&queries)?);

    let mut rates = HashMap::new();
    let mut figures = Vec::new();
    for trial in trials {
        let subject = &*arena.entries[trial.subject].subject;
        let filter = (trial.subject, trial.shape);
        let rate = match rates.get(&filter) {
            Some(&rate) => rate,
            // Too few keys are asked to tell a rate of the subject's own, which may be far lower.
            None if trial.subject.contains(':') => f64::NAN,
            None => measured_rate(setup, subject, trial.shape)?,
        };
        rates.insert(filter, rate);
        figures.push(Figures {
            nanoseconds: times[trial.name],
            bits_per_key: subject.bits() as f64 / setup.n as f64,
            rate,
        });
    }
    Ok(figures)
}

/// An empty filter for each subject. Large ones must all be on huge pages, or none.
fn entries<'a>(setup: &Setup, trials: &[Trial<'a>]) -> Result<HashMap<&'a str, Entry>> {
    let mut entries = HashMap::new();
    let (mut huge, mut small) = (Vec::new(), Vec::new());
    for name in BTreeSet::from_iter(trials.iter().map(|trial| trial.subject)) {
        let before = pages::huge_bytes();
        let mut subject = subjects::create(name, setup)?;
        subject.clear();
        let bytes = subject.bits() / 8;
        if pages::huge_bytes() > before + bytes / 10 * 9 {
            huge.push(name);
        } else {
            small.push(name);
        }
        entries.insert(name, Entry { subject, load: 0 });
    }
    ensure!(
        setup.n < PAGED_KEYS || huge.is_empty() || small.is_empty(),
        "an unfair race: {huge:?} got huge pages and {small:?} did not; free some memory"
    );
    Ok(entries)
}

impl Arena<'_> {
    fn time<'t>(&mut self, trials: &[&Trial<'t>]) -> Result<HashMap<&'t str, f64>> {
        let times = interleave(trials.len(), self.setup.rounds, |i, samples| {
            self.turn(trials[i], samples)
                .with_context(|| trials[i].name.to_owned())
        })?;
        Ok(trials.iter().map(|trial| trial.name).zip(times).collect())
    }

    /// Untimed slices bring the filter back into cache and the vector units up to speed; timed
    /// ones follow. Each takes new keys, and each query's answers are checked.
    fn turn(&mut self, trial: &Trial, samples: &mut Vec<f64>) -> Result<()> {
        let Self { setup, clock, .. } = self;
        let Entry { subject, load } = self.entries.get_mut(trial.subject).context("no filter")?;
        let stream = self
            .streams
            .entry((trial.shape, trial.operation))
            .or_insert_with(|| Stream::new(setup, trial.shape, trial.operation));
        subject.tune(trial.setting)?;
        let warm = if setup.n > CACHED_KEYS { 1 } else { 8 };
        let mut answers = [false; SLICE];
        for slice in 0..warm + TIMED {
            let time = if trial.operation == Operation::Insert {
                let count = setup.n.min(SLICE as u64);
                if *load + count > setup.n {
                    subject.clear();
                    *load = 0;
                }
                *load += count;
                let (keys, _) = stream.take(count as usize);
                keys.touch();
                clock.time(|| subject.insert(keys, trial.call))? / count as f64
            } else {
                let (keys, present) = stream.take(SLICE);
                keys.touch();
                answers.fill(false);
                let time = clock.time(|| subject.query(keys, trial.call, &mut answers))?;
                let pairs = present.iter().zip(&answers);
                let lost = pairs.fold(false, |lost, (&present, &found)| lost | present & !found);
                ensure!(!(lost && subject.is_filter()), "a false negative");
                time / SLICE as f64
            };
            if slice >= warm {
                samples.push(time);
            }
        }
        subject.tune(None)
    }

    /// Gives every filter exactly the n present keys, on all cores.
    fn fill(&mut self) -> Result<()> {
        let setup = self.setup;
        let filters: Vec<_> = self
            .entries
            .values_mut()
            .filter(|entry| entry.subject.is_filter())
            .map(|entry| {
                entry.subject.clear();
                Mutex::new(&mut entry.subject)
            })
            .collect();
        if filters.is_empty() {
            return Ok(());
        }
        const CHUNK: u64 = 1 << 18;
        let chunks = Mutex::new(Shape::STORED.into_iter().flat_map(|shape| {
            let all = setup.universe.present(shape);
            let starts = all.clone().step_by(CHUNK as usize);
            starts.map(move |start| (shape, start..all.end.min(start + CHUNK)))
        }));
        let work = || -> Result<()> {
            let next = || chunks.lock().expect("no thread panics").next();
            while let Some((shape, indexes)) = next() {
                let count = (indexes.end - indexes.start) as usize;
                let [shaped, ints] = [shape, Shape::Int].map(|shape| {
                    let indexes = indexes.clone();
                    LazyCell::new(move || setup.universe.keys(shape, indexes))
                });
                for filter in &filters {
                    let mut filter = filter.lock().expect("no thread panics");
                    let pool = if filter.ints_only() { &ints } else { &shaped };
                    let call = filter.fastest_call();
                    filter.insert(pool.slice(0..count), call)?;
                }
            }
            Ok(())
        };
        let cores = thread::available_parallelism()?.get();
        thread::scope(|scope| {
            let threads: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().expect("no thread panics"))
        })
    }
}

/// The share of absent keys that a filter passes, from enough of them to expect 2,500 false
/// positives: a standard error of 2%.
pub fn measured_rate(setup: &Setup, subject: &dyn Subject, shape: Shape) -> Result<f64> {
    if !subject.is_filter() {
        return Ok(f64::NAN);
    }
    let absent = setup.universe.absent();
    let count = ((2500.0 / setup.rate) as u64).min(absent.end - absent.start) as usize;
    let pool = setup.universe.keys(shape, absent.take(count));
    let mut answers = vec![false; count];
    let call = subject.fastest_call();
    subject.query(pool.slice(0..count), call, &mut answers)?;
    Ok(answers.iter().filter(|&&passed| passed).count() as f64 / count as f64)
}
