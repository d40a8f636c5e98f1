//! `bloomwire dedup`.

use std::time::{Duration, Instant};

use anyhow::Result;
use bloomwire::{Digest, Filter, Hasher, KeyType, Kind, Sizing, plan};

use crate::args::{Hashing, SecretFile};
use crate::input::{self, Keys, Purpose, Source};
use crate::{clock, digests, number, stored, terminal};

/// Pass on the first sighting of each line; drops up to about P of the unique lines
///
/// Lines keep their order, and no repeat is passed. The price of using a few bytes for each line
/// is that a new line is sometimes taken for a repeat: up to about P of the unique lines are
/// dropped. Blank lines are dropped too. With --column, whole rows are passed, under their header.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire dedup urls.txt.gz -p 1e-6 > unique.txt
  bloomwire dedup orders.csv --column email --ignore-case
  tail -f events.log | bloomwire dedup --window 100k
  tail -f alerts.log | bloomwire dedup --for 10m")]
pub struct Dedup {
    /// The share of unique lines that may be dropped
    #[arg(short = 'p', long, value_name = "P", default_value = "0.1%", value_parser = number::rate, allow_hyphen_values = true)]
    rate: f64,

    /// The unique lines to start with room for; memory grows past that, and P still holds.
    /// With --for, the unique lines expected in that time
    #[arg(short = 'n', long, value_name = "N", default_value = "1M", value_parser = number::count)]
    capacity: u64,

    /// Drop repeats of the last N lines, and forget older ones, in constant memory
    #[arg(long, value_name = "N", value_parser = number::count, conflicts_with = "capacity")]
    window: Option<u64>,

    /// Drop a line if it was last seen within this time, such as 10m, in constant memory
    #[arg(long = "for", value_name = "TIME", value_parser = number::duration, conflicts_with = "window")]
    duration: Option<Duration>,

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
    pub fn run(mut self) -> Result<()> {
        let hasher = self.hashing.hasher(self.key_type, self.secret.read()?)?;
        self.keys.options.keep_rows = true;
        self.keys.options.purpose = Purpose::Dedup;
        Source::check_output(&self.keys.sources())?;
        if let Some(duration) = self.duration {
            let mut recent = Recent::new(duration, self.capacity, self.rate, hasher)?;
            let start = Instant::now();
            return self.pass(&hasher, |digests, new| {
                if let Some(warning) = recent.insert(start.elapsed(), digests, new)? {
                    terminal::warn(warning);
                }
                Ok(())
            });
        }
        match self.window {
            Some(lines) => {
                let mut window = stored::create(plan(Kind::Window, lines, self.rate)?, hasher)?;
                self.pass(&hasher, |digests, new| {
                    Ok(window.insert_batch_reporting(digests, new)?)
                })
            }
            None => {
                let mut seen = Chain::new(self.capacity, self.rate, hasher)?;
                self.pass(&hasher, |digests, new| seen.insert(digests, new))
            }
        }
    }

    fn pass(
        &self,
        hasher: &Hasher,
        mut insert: impl FnMut(&[Digest], &mut [bool]) -> Result<()>,
    ) -> Result<()> {
        let (mut new, mut buffer, mut last_header) = (Vec::new(), Vec::new(), Vec::new());
        self.keys
            .hashed(hasher)?
            .prints()
            .for_each(|batch, digests| {
                if let Some(header) = batch.header().filter(|&header| header != last_header) {
                    last_header = header.to_vec();
                    terminal::write(&[header, b"\n"].concat())?;
                }
                new.resize(digests.len(), false);
                insert(digests, &mut new)?;
                terminal::print_chosen(batch.records(), new.iter().copied(), &mut buffer)
            })
    }
}

/// The lines of the last while.
struct Recent {
    filter: Filter,
    /// The lines read since the fill was last looked at, or nothing once it has had its warning.
    unchecked: Option<u64>,
}

impl Recent {
    /// A line is forgotten at most a third of the duration late.
    const GENERATIONS: u8 = 4;

    fn new(duration: Duration, capacity: u64, rate: f64, hasher: Hasher) -> Result<Self> {
        let sizing = Sizing::new().kind(Kind::Timed).keys(capacity).rate(rate);
        let mut filter = stored::create(sizing.generations(Self::GENERATIONS).plan()?, hasher)?;
        filter.start_clock(clock::ticks(duration), 0)?;
        Ok(Self {
            filter,
            unchecked: Some(0),
        })
    }

    /// Inserts each digest at the time `now`, and sets `new` to whether it tested absent just
    /// before. Gives a warning the first time that the filter is found overfull.
    fn insert(
        &mut self,
        now: Duration,
        digests: &[Digest],
        new: &mut [bool],
    ) -> Result<Option<String>> {
        self.filter.advance(clock::ticks(now))?;
        self.filter.insert_batch_reporting(digests, new)?;
        let Some(unchecked) = &mut self.unchecked else {
            return Ok(None);
        };
        *unchecked += digests.len() as u64;
        // Looking reads the whole filter.
        if *unchecked < self.filter.geometry().capacity() / 8 {
            return Ok(None);
        }
        let is_overfull = self.filter.is_overfull();
        self.unchecked = (!is_overfull).then_some(0);
        Ok(is_overfull.then(|| {
            format!(
                "more unique lines are arriving than the {} planned for that time, so {} of them \
                 are being dropped; raise -n",
                number::show_count(self.filter.geometry().capacity()),
                number::show_rate(self.filter.estimated_rate())
            )
        }))
    }
}

/// Filters that triple in size, at rates of p/2, p/6, p/12 and so on, which sum to p.
///
/// A scalable filter does this job in less memory, but its many classic layers cost dozens of
/// cache misses for each line. These few are blocked, and are probed a batch at a time.
struct Chain {
    rate: f64,
    full: Vec<Filter>,
    open: Filter,
    /// The keys that `open` can still take.
    room: u64,
    unseen: Vec<Digest>,
    answers: Vec<bool>,
}

impl Chain {
    /// Below this rate a blocked filter needs over a third more memory than a classic one.
    const LEAST_BLOCKED_RATE: f64 = 1e-6;

    fn new(capacity: u64, rate: f64, hasher: Hasher) -> Result<Self> {
        // A small filter's rate strays far from its expectation.
        let open = Self::link(capacity.max(1000), rate / 2.0, hasher)?;
        Ok(Self {
            rate,
            full: Vec::new(),
            room: open.geometry().capacity(),
            open,
            unseen: Vec::new(),
            answers: Vec::new(),
        })
    }

    fn link(capacity: u64, rate: f64, hasher: Hasher) -> Result<Filter> {
        let kind = if rate < Self::LEAST_BLOCKED_RATE {
            Kind::Classic
        } else {
            Kind::Blocked
        };
        stored::create(plan(kind, capacity, rate)?, hasher)
    }

    /// Inserts each digest, and sets `new` to whether it tested absent just before.
    fn insert(&mut self, mut digests: &[Digest], mut new: &mut [bool]) -> Result<()> {
        while !digests.is_empty() {
            if self.room == 0 {
                let place = self.full.len() as f64 + 2.0;
                self.room = 3 * self.open.geometry().capacity();
                let rate = self.rate / (place * (place + 1.0));
                let next = Self::link(self.room, rate, *self.open.hasher())?;
                self.full.push(std::mem::replace(&mut self.open, next));
            }
            let fitting = digests
                .len()
                .min(self.room.try_into().unwrap_or(usize::MAX));
            self.insert_fitting(&digests[..fitting], &mut new[..fitting])?;
            (digests, new) = (&digests[fitting..], &mut new[fitting..]);
        }
        Ok(())
    }

    fn insert_fitting(&mut self, digests: &[Digest], new: &mut [bool]) -> Result<()> {
        new.fill(true);
        for filter in &self.full {
            digests::probe(filter, digests, &mut self.answers)?;
            new.iter_mut()
                .zip(&self.answers)
                .for_each(|(new, seen)| *new &= !seen);
        }
        self.unseen.clear();
        self.unseen.extend(
            digests
                .iter()
                .zip(&*new)
                .filter(|pair| *pair.1)
                .map(|pair| pair.0),
        );
        self.answers.resize(self.unseen.len(), false);
        self.open
            .insert_batch_reporting(&self.unseen, &mut self.answers)?;
        for (new, &answer) in new.iter_mut().filter(|new| **new).zip(&self.answers) {
            *new = answer;
        }
        self.room -= self.answers.iter().filter(|&&new| new).count() as u64;
        Ok(())
    }
}

#[test]
fn a_line_is_dropped_for_the_duration_after_its_last_sighting() {
    let hasher = Hasher::default();
    let mut recent = Recent::new(Duration::from_secs(600), 100, 1e-6, hasher).unwrap();
    let line = [hasher.digest("a").unwrap()];
    for (seconds, passes) in [(0, true), (600, false), (1200, false), (2001, true)] {
        let mut new = [false];
        let warning = recent.insert(Duration::from_secs(seconds), &line, &mut new);
        assert_eq!((new, warning.unwrap()), ([passes], None), "{seconds}");
    }
}
