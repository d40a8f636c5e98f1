//! Runs the log, with and without filters.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bloomwire::{Filter, Geometry, Hasher, Kind, Sizing};

use super::census::Census;
use super::report::{Report, Trial};
use super::sqlite::Lookup;
use crate::digests::DigestSpool;
use crate::number::show_count;
use crate::spool::KeySpool;
use crate::stored;
use crate::terminal::Progress;

/// Every contestant runs up to this often, in turn, and its best time counts.
const ROUNDS: usize = 5;
/// No round starts after this long.
const ENOUGH: Duration = Duration::from_secs(5);

/// What a "maybe" costs.
pub enum Store<'a> {
    Modelled(Duration),
    Real(Lookup<'a>),
}

/// The stored keys, as one hasher sees them.
pub struct View {
    pub hasher: Hasher,
    pub stored: DigestSpool,
}

/// One run through the log.
#[derive(Default)]
struct Pass {
    maybes: u64,
    found: u64,
    filter_seconds: f64,
    lookup_seconds: f64,
}

pub struct Workload<'a> {
    /// The first view is of whole keys.
    pub views: Vec<View>,
    pub log: KeySpool,
    pub store: Store<'a>,
}

impl Workload<'_> {
    /// Tries every kind and budget under every view.
    pub fn replay(mut self, kinds: &[Kind], budgets: &[f64]) -> Result<Report> {
        let mut censuses = Vec::new();
        let mut entries = Vec::new();
        for (index, view) in self.views.iter_mut().enumerate() {
            let census = view.census(&mut self.log)?;
            for (&kind, &bits) in kinds
                .iter()
                .flat_map(|kind| budgets.iter().map(move |bits| (kind, bits)))
            {
                let sizing = Sizing::new()
                    .kind(kind)
                    .keys(census.distinct)
                    .bits_per_key(bits);
                entries.push((index, bits, sizing.plan()?));
            }
            censuses.push(census);
        }
        let mut report = self.without_filter(&censuses[0])?;
        let start = Instant::now();
        for round in (0..ROUNDS).take_while(|&round| round == 0 || start.elapsed() < ENOUGH) {
            let mut progress =
                Progress::steps("replaying", (entries.len() as u64 + 1) * report.queries);
            report.seconds = report
                .seconds
                .min(self.pass(None, &mut progress)?.lookup_seconds);
            for (place, &(view, bits, geometry)) in entries.iter().enumerate() {
                let filter = self.views[view].build(geometry)?;
                let pass = self.pass(Some(&filter), &mut progress)?;
                let trial = self.judge(&report, &censuses[view], &filter, bits, &pass)?;
                if round == 0 {
                    report.trials.push(trial);
                } else if trial.seconds < report.trials[place].seconds {
                    report.trials[place] = trial;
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
            trials: Vec::new(),
        })
    }

    /// Asks one key at a time, as an application would. Reading the log is not timed.
    fn pass(&mut self, filter: Option<&Filter>, progress: &mut Progress) -> Result<Pass> {
        let (mut pass, mut maybes) = (Pass::default(), Vec::new());
        self.log.for_each(|keys| {
            maybes.clear();
            let start = Instant::now();
            match filter {
                Some(filter) => {
                    maybes.extend(keys.iter().map(|&key| black_box(filter.contains(key))))
                }
                None => maybes.resize(keys.len(), true),
            }
            pass.filter_seconds += start.elapsed().as_secs_f64();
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

    fn judge(
        &self,
        report: &Report,
        census: &Census,
        filter: &Filter,
        bits_per_key: f64,
        pass: &Pass,
    ) -> Result<Trial> {
        if let Store::Real(_) = self.store {
            ensure!(
                pass.found >= report.hits,
                loose_matches(report.hits - pass.found)
            );
        }
        let geometry = filter.geometry();
        // An absent key that shares a stored prefix always passes; the others take their chance.
        let certain = (census.matches - report.hits) as f64;
        let by_chance =
            (report.queries - census.matches) as f64 * geometry.rate_at(census.distinct);
        let skipped = report.queries - pass.maybes;
        Ok(Trial {
            kind: geometry.kind().name(),
            prefix: Some(filter.hasher().prefix()).filter(|&prefix| prefix > 0),
            bits_per_key,
            bytes: geometry.bytes(),
            predicted_rate: (certain + by_chance) / (report.queries - report.hits).max(1) as f64,
            skipped,
            wasted: pass.maybes - report.hits,
            cache_lines: cache_lines(filter, skipped as f64 / report.queries as f64),
            filter_seconds: pass.filter_seconds,
            seconds: pass.filter_seconds + pass.lookup_seconds,
        })
    }
}

fn loose_matches(count: u64) -> String {
    format!(
        "the database finds {} queries that differ from every stored key, so a filter would lose \
         them; a NOCASE column needs --ignore-case, and other loose matching rules out a filter",
        show_count(count)
    )
}

impl View {
    fn census(&mut self, log: &mut KeySpool) -> Result<Census> {
        let (mut queries, mut digests) = (DigestSpool::default(), Vec::new());
        log.for_each(|keys| {
            digests.resize(keys.len(), Default::default());
            self.hasher.digest_batch(keys, &mut digests)?;
            queries.push(&digests)
        })?;
        Census::take(&mut self.stored, &mut queries)
    }

    fn build(&mut self, geometry: Geometry) -> Result<Filter> {
        let mut filter = stored::create(geometry, self.hasher)?;
        self.stored
            .for_each(|digests| Ok(filter.insert_batch(digests)?))?;
        Ok(filter)
    }
}

/// The mean number of different 64-byte lines that a query reads, when a share `absent` of the
/// queries test absent. A blocked query reads one. Others read a cell for each hash, anywhere in
/// the filter, and stop at the first that is clear.
fn cache_lines(filter: &Filter, absent: f64) -> f64 {
    let geometry = filter.geometry();
    if geometry.kind() == Kind::Blocked {
        return 1.0;
    }
    let hashes = i32::from(geometry.hashes());
    let lines = geometry.bytes().div_ceil(64) as f64;
    let touched = |probes| lines * (1.0 - (1.0 - lines.recip()).powi(probes));
    // The chance of stopping falls by the filter's fill from each probe to the next.
    let fill = filter.estimated_rate().powf(f64::from(hashes).recip());
    let weight = |probes: i32| fill.powi(probes - 1);
    let stopping = (1..=hashes)
        .map(|probes| weight(probes) * touched(probes))
        .sum::<f64>()
        / (1..=hashes).map(weight).sum::<f64>();
    absent * stopping + (1.0 - absent) * touched(hashes)
}
