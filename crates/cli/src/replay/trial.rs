//! Runs the log, with and without filters.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bloomwire::Hasher;

use super::census::Census;
use super::contestant::{Contestant, Design, Entry};
use super::counter::Counter;
use super::report::{Report, Trial};
use super::sqlite::Lookup;
use crate::number::show_count;
use crate::spool::KeySpool;
use crate::terminal::{self, Progress};

/// Every contestant runs up to this often, in turn, and its best time counts.
const ROUNDS: usize = 5;
/// No round starts after this long.
const ENOUGH: Duration = Duration::from_secs(5);

/// What a "maybe" costs.
pub enum Store<'a> {
    Modelled(Duration),
    Real(Lookup<'a>),
}

/// One run through the log.
#[derive(Default)]
struct Pass {
    maybes: u64,
    found: u64,
    filter_seconds: f64,
    lookup_seconds: f64,
    /// The cache misses, and the queries for which they were counted.
    misses: (f64, u64),
}

pub struct Workload<'a> {
    pub stored: KeySpool,
    pub log: KeySpool,
    pub store: Store<'a>,
    /// Or else why cache misses cannot be counted.
    pub counter: Result<Counter, String>,
}

impl Workload<'_> {
    /// Tries every design and budget under every hasher, of which the first is of whole keys.
    pub fn replay(
        mut self,
        hashers: &[Hasher],
        designs: &[Design],
        budgets: &[f64],
    ) -> Result<Report> {
        let census = |hasher| Census::of(hasher, &mut self.stored, &mut self.log);
        let censuses = hashers.iter().map(census).collect::<Result<Vec<_>>>()?;
        let mut entries = Vec::new();
        for (&hasher, census) in hashers.iter().zip(&censuses) {
            for &design in designs {
                let entry = |&bits_per_key| Entry {
                    design,
                    bits_per_key,
                    hasher,
                    keys: census.distinct,
                };
                entries.extend(budgets.iter().map(|bits| (entry(bits), census)));
            }
        }
        keep_possible(&mut entries)?;

        let mut report = self.without_filter(&censuses[0])?;
        let start = Instant::now();
        for round in (0..ROUNDS).take_while(|&round| round == 0 || start.elapsed() < ENOUGH) {
            let mut progress =
                Progress::steps("replaying", (entries.len() as u64 + 1) * report.queries);
            report.seconds = report
                .seconds
                .min(self.pass(None, &mut progress)?.lookup_seconds);
            for (place, (entry, census)) in entries.iter().enumerate() {
                let (filter, build_seconds) = entry.build(&mut self.stored)?;
                let pass = self.pass(Some(&filter), &mut progress)?;
                if round == 0 {
                    report
                        .trials
                        .push(self.judge(&report, census, entry, &filter, &pass)?);
                }
                let trial = &mut report.trials[place];
                trial.build_seconds = trial.build_seconds.min(build_seconds);
                if pass.filter_seconds + pass.lookup_seconds < trial.seconds {
                    let (misses, queries) = pass.misses;
                    trial.cache_misses = (queries > 0).then(|| misses / queries as f64);
                    trial.filter_seconds = pass.filter_seconds;
                    trial.seconds = pass.filter_seconds + pass.lookup_seconds;
                }
            }
        }
        Ok(report)
    }

    /// Learns how many queries are hits, from the database if there is one, which also warms it.
    fn without_filter(&mut self, census: &Census) -> Result<Report> {
        let queries = self.log.count();
        let pass = self.pass(None, &mut Progress::steps("looking up", queries))?;
        let (hits, lookup_cost) = match self.store {
            Store::Modelled(cost) => (census.matches, Some(cost.as_secs_f64())),
            Store::Real(_) => (pass.found, None),
        };
        ensure!(hits <= census.matches, loose_matches(hits - census.matches));
        Ok(Report {
            stored: census.distinct,
            queries,
            hits,
            lookup_cost,
            seconds: pass.lookup_seconds,
            uncounted: self.counter.as_ref().err().cloned(),
            trials: Vec::new(),
        })
    }

    /// Reading the log is not timed.
    fn pass(&mut self, filter: Option<&Contestant>, progress: &mut Progress) -> Result<Pass> {
        let (mut pass, mut maybes) = (Pass::default(), Vec::new());
        self.log.for_each(|keys| {
            maybes.clear();
            maybes.reserve(keys.len());
            let mut ask = || {
                let start = Instant::now();
                match filter {
                    Some(filter) => filter.ask(keys, &mut maybes),
                    None => maybes.resize(keys.len(), true),
                }
                pass.filter_seconds += start.elapsed().as_secs_f64();
            };
            match &mut self.counter {
                Ok(counter) => {
                    if let Some(misses) =
                        counter.during(ask).context("cannot count cache misses")?
                    {
                        pass.misses.0 += misses;
                        pass.misses.1 += keys.len() as u64;
                    }
                }
                Err(_) => ask(),
            }
            pass.maybes += maybes.iter().filter(|&&maybe| maybe).count() as u64;
            if let Store::Real(lookup) = &mut self.store {
                let start = Instant::now();
                for (key, _) in keys.iter().zip(&maybes).filter(|pair| *pair.1) {
                    pass.found += u64::from(lookup.finds(key)?);
                }
                pass.lookup_seconds += start.elapsed().as_secs_f64();
            }
            progress.advance(keys.len() as u64);
            Ok(())
        })?;
        if let Store::Modelled(cost) = self.store {
            pass.lookup_seconds = pass.maybes as f64 * cost.as_secs_f64();
        }
        Ok(pass)
    }

    /// Everything but the times, which each round may improve.
    fn judge(
        &self,
        report: &Report,
        census: &Census,
        entry: &Entry,
        filter: &Contestant,
        pass: &Pass,
    ) -> Result<Trial> {
        if let Store::Real(_) = self.store {
            ensure!(
                pass.found >= report.hits,
                loose_matches(report.hits - pass.found)
            );
        }
        let skipped = report.queries - pass.maybes;
        let figures = filter.figures(census.distinct, skipped as f64 / report.queries as f64);
        // An absent key that shares a stored prefix always passes; the others take their chance.
        let certain = (census.matches - report.hits) as f64;
        let by_chance = (report.queries - census.matches) as f64 * figures.rate;
        Ok(Trial {
            design: entry.design,
            prefix: Some(entry.hasher.prefix()).filter(|&prefix| prefix > 0),
            bits_per_key: entry.bits_per_key,
            bytes: figures.bytes,
            predicted_rate: (certain + by_chance) / (report.queries - report.hits).max(1) as f64,
            skipped,
            wasted: pass.maybes - report.hits,
            cache_lines: figures.cache_lines,
            cache_misses: None,
            build_seconds: f64::INFINITY,
            filter_seconds: f64::INFINITY,
            seconds: f64::INFINITY,
        })
    }
}

/// Leaves out, with a warning, each budget that its design cannot meet. Fails if that is all of them.
fn keep_possible(entries: &mut Vec<(Entry, &Census)>) -> Result<()> {
    let mut refusals = Vec::new();
    entries.retain(|(entry, _)| {
        let what = || {
            format!(
                "no {} filter has {} bits a key",
                entry.design.name(),
                entry.bits_per_key
            )
        };
        entry
            .check()
            .with_context(what)
            .map_err(|error| refusals.push(error))
            .is_ok()
    });
    if entries.is_empty() && !refusals.is_empty() {
        return Err(refusals.swap_remove(0));
    }
    refusals
        .iter()
        .for_each(|error| terminal::warn(format_args!("{error:#}")));
    Ok(())
}

fn loose_matches(count: u64) -> String {
    format!(
        "the database finds {} queries that differ from every stored key, so a filter would lose \
         them; a NOCASE column needs --ignore-case, and other loose matching rules out a filter",
        show_count(count)
    )
}
