//! `bloomwire dedup`.

mod fingerprint;
mod lossy;
mod seen;
mod state;

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use bloomwire::{Digest, HashFunction, Hasher, KeyType, Kind, plan};

use crate::args::{Hashing, SecretFile};
use crate::input::{self, Batch, Keys, Options, Purpose, Source, Stream};
use crate::{number, stored, terminal};
use fingerprint::{Fingerprinter, Fingerprints};
use lossy::{Chain, Recent};
use seen::{Seen, Sighting};
use state::State;

/// Pass on the first sighting of each line
///
/// Prints what `awk '!seen[$0]++'` prints, in 21 to 32 bytes of memory for each unique line,
/// however long it is. With -p it needs only a few bytes for each, and drops up to about P of the
/// unique lines. With --column, whole rows are passed, under their header.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire dedup urls.txt.gz > unique.txt
  bloomwire dedup orders.csv --column email --ignore-case
  bloomwire dedup today.log --state seen.state >> new.log
  tail -f events.log | bloomwire dedup --window 100k
  tail -f alerts.log | bloomwire dedup --for 10m")]
pub struct Dedup {
    /// Use a filter, which needs less memory and may drop this share of the unique lines
    #[arg(short = 'p', long, value_name = "P", value_parser = number::rate, allow_hyphen_values = true)]
    rate: Option<f64>,

    /// With -p, the unique lines to start with room for; memory grows past that, and P still holds
    #[arg(short = 'n', long, value_name = "N", default_value = "1M", value_parser = number::count)]
    capacity: u64,

    /// Drop a line only if it is among the last N lines
    #[arg(long, value_name = "N", value_parser = number::count, conflicts_with = "capacity")]
    window: Option<u64>,

    /// Drop a line only if it was last seen within this time, such as 10m
    #[arg(long = "for", value_name = "TIME", value_parser = number::duration, conflicts_with = "window")]
    duration: Option<Duration>,

    /// Keep what was seen in this file, and go on from there in the next run, even after a kill
    #[arg(long, value_name = "FILE", conflicts_with = "rate")]
    state: Option<PathBuf>,

    #[command(flatten)]
    hashing: Hashing,

    #[command(flatten)]
    secret: SecretFile,

    /// How a line spells a key
    #[arg(long, value_name = "TYPE", default_value = "text", value_parser = input::key_type())]
    key_type: KeyType,

    #[command(flatten)]
    keys: Keys,
}

impl Dedup {
    pub fn run(self) -> Result<()> {
        let secret = self.secret.read()?;
        let rules = self.hashing.hasher(self.key_type, secret)?;
        Source::check_output(&self.keys.sources())?;
        let Some(rate) = self.rate else {
            return self.exactly(&rules);
        };
        // Lines have any length, which mix64 does not take.
        let function = match rules.hash() {
            HashFunction::Mix64 => HashFunction::Xxh3,
            function => function,
        };
        let hasher = fingerprint::with_text_rules(function, &rules);
        let hasher = secret.map_or(Ok(hasher), |secret| hasher.with_secret(&secret))?;
        if let Some(duration) = self.duration {
            let mut recent = Recent::new(duration, self.capacity, rate, hasher);
            let start = Instant::now();
            self.through_filter(&rules, hasher, |digests, new| {
                recent.insert(start.elapsed(), digests, new)
            })
        } else if let Some(lines) = self.window {
            let mut window = stored::create(plan(Kind::Window, lines, rate)?, hasher)?;
            self.through_filter(&rules, hasher, |digests, new| {
                Ok(window.insert_batch_reporting(digests, new)?)
            })
        } else {
            let mut chain = Chain::new(self.capacity, rate, hasher)?;
            self.through_filter(&rules, hasher, |digests, new| chain.insert(digests, new))
        }
    }

    fn exactly(&self, rules: &Hasher) -> Result<()> {
        let mut seen = Seen::new(self.window.or(self.duration.map(milliseconds)))?;
        let open = |path: &PathBuf| State::open(path, &self.flags(rules), &mut seen);
        let mut state = self.state.as_ref().map(open).transpose()?;
        let (secrets, mut time) = match &state {
            Some(state) => (state.secrets, state.time),
            None => (fingerprint::new_secrets()?, 0),
        };
        // The system's clock is read once, so that setting it does not disturb a run.
        let today = SystemTime::UNIX_EPOCH.elapsed().map_or(0, milliseconds);
        let (start, started) = (time.max(today), Instant::now());

        let fingerprinter = Fingerprinter::new(rules, &secrets)?;
        let hash = move |batch: &Batch, all: &mut Fingerprints| fingerprinter.hash(batch, all);
        let (mut sightings, mut printer) = (Vec::new(), Printer::default());
        self.read(rules, hash)?.for_each(|batch, fingerprints| {
            if self.duration.is_some() {
                time = start + milliseconds(started.elapsed());
            }
            sightings.clear();
            sightings.extend(fingerprints.iter().map(|line| {
                time += u64::from(self.window.is_some());
                Sighting { line, time }
            }));
            printer.print(batch, |new| seen.see(&sightings, new))?;
            // Lines are recorded after they are printed, so a kill may repeat some but loses none.
            if let Some(state) = &mut state {
                if self.window.is_none() && self.duration.is_none() {
                    let mut new = printer.new.iter();
                    sightings.retain(|_| new.next() == Some(&true));
                }
                state.append(&sightings, &seen)?;
            }
            Ok(())
        })?;
        state.map_or(Ok(()), |state| state.close(&seen))
    }

    /// The flags that must be the same in each run with one state file.
    fn flags(&self, rules: &Hasher) -> String {
        let columns = self.keys.options.columns.len();
        let flags = [
            Some(format!("--key-type {}", self.key_type.name())),
            rules.ignore_case().then(|| "--ignore-case".to_owned()),
            (rules.unicode()).map(|rule| format!("--unicode {}", rule.name())),
            (columns > 1).then(|| format!("--column {columns} times")),
            self.window.map(|_| "--window N".to_owned()),
            self.duration.map(|_| "--for TIME".to_owned()),
        ];
        flags.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn through_filter(
        &self,
        rules: &Hasher,
        hasher: Hasher,
        mut insert: impl FnMut(&[Digest], &mut [bool]) -> Result<()>,
    ) -> Result<()> {
        let hash = move |batch: &Batch, digests: &mut Vec<Digest>| {
            digests.resize(batch.len(), Digest::default());
            batch.digest(&hasher, 0, digests)
        };
        let mut printer = Printer::default();
        (self.read(rules, hash)?)
            .for_each(|batch, digests| printer.print(batch, |new| insert(digests, new)))
    }

    fn read<T: Default + Send + 'static>(
        &self,
        rules: &Hasher,
        hash: impl Fn(&Batch, &mut T) -> Result<()> + Clone + Send + 'static,
    ) -> Result<Stream<T>> {
        let options = Options {
            keep_rows: true,
            purpose: Purpose::Dedup,
            key_len: None,
            ..self.keys.options.clone().for_hasher(rules)
        };
        Ok(Stream::new(self.keys.sources(), &options, self.keys.threads(), hash)?.prints())
    }
}

fn milliseconds(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}

/// Prints the new lines of each batch as they were written.
#[derive(Default)]
struct Printer {
    new: Vec<bool>,
    last_header: Vec<u8>,
    buffer: Vec<u8>,
}

impl Printer {
    fn print(
        &mut self,
        batch: &Batch,
        mark_new: impl FnOnce(&mut [bool]) -> Result<()>,
    ) -> Result<()> {
        self.new.resize(batch.len(), false);
        mark_new(&mut self.new)?;
        if let (Some(header), Some(row)) = (batch.header(), batch.header_row())
            && header != self.last_header
        {
            self.last_header = header.to_vec();
            terminal::write(row)?;
        }
        if batch.rows().len() == 0 {
            return terminal::print_chosen(
                batch.lines(),
                self.new.iter().copied(),
                &mut self.buffer,
            );
        }
        self.buffer.clear();
        for (row, _) in batch.rows().zip(&self.new).filter(|pair| *pair.1) {
            self.buffer.extend_from_slice(row);
        }
        terminal::write(&self.buffer)
    }
}
