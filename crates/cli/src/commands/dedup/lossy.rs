//! The filters of `dedup -p`, which grow so that their rate holds however many lines come.

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::Result;
use bloomwire::{Digest, Filter, Hasher, Kind, plan};

use crate::stored;

/// Filters that triple in size, at rates of p/2, p/6, p/12 and so on, which sum to p.
///
/// A scalable filter does this job in less memory, but its many classic layers cost dozens of
/// cache misses for each line. These few are blocked, and are probed a batch at a time.
pub struct Chain {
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

    pub fn new(capacity: u64, rate: f64, hasher: Hasher) -> Result<Self> {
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
    pub fn insert(&mut self, mut digests: &[Digest], mut new: &mut [bool]) -> Result<()> {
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
            clear_held(filter, digests, new, &mut self.answers)?;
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

/// Clears `new` for each digest that `filter` may hold. `answers` is scratch space.
fn clear_held(
    filter: &Filter,
    digests: &[Digest],
    new: &mut [bool],
    answers: &mut Vec<bool>,
) -> Result<()> {
    answers.resize(digests.len(), false);
    filter.contains_batch(digests, answers)?;
    (new.iter_mut().zip(answers)).for_each(|(new, held)| *new &= !*held);
    Ok(())
}

/// The lines of the last while: a chain for each third of that time, and one for the present third.
pub struct Recent {
    /// Each chain with the number of its third, the oldest first.
    chains: VecDeque<(u128, Chain)>,
    third: Duration,
    capacity: u64,
    rate: f64,
    hasher: Hasher,
    answers: Vec<bool>,
}

impl Recent {
    const PARTS: u32 = 3;

    pub fn new(duration: Duration, capacity: u64, rate: f64, hasher: Hasher) -> Self {
        Self {
            chains: VecDeque::new(),
            third: duration / Self::PARTS + Duration::from_nanos(1),
            capacity: capacity.div_ceil(Self::PARTS.into()),
            rate: rate / f64::from(Self::PARTS + 1),
            hasher,
            answers: Vec::new(),
        }
    }

    /// Inserts each digest at the time `now`, and sets `new` to whether it tested absent just before.
    pub fn insert(&mut self, now: Duration, digests: &[Digest], new: &mut [bool]) -> Result<()> {
        let part = now.as_nanos() / self.third.as_nanos();
        self.chains
            .retain(|chain| part - chain.0 <= Self::PARTS.into());
        let mut present = match self.chains.pop_back() {
            Some((number, chain)) if number == part => chain,
            older => {
                self.chains.extend(older);
                Chain::new(self.capacity, self.rate, self.hasher)?
            }
        };
        present.insert(digests, new)?;
        for (_, chain) in &self.chains {
            for filter in chain.full.iter().chain([&chain.open]) {
                clear_held(filter, digests, new, &mut self.answers)?;
            }
        }
        self.chains.push_back((part, present));
        Ok(())
    }
}

#[test]
fn a_line_is_dropped_for_the_duration_after_its_last_sighting() {
    let hasher = Hasher::default();
    let mut recent = Recent::new(Duration::from_secs(600), 100, 1e-6, hasher);
    let line = [hasher.digest("a").unwrap()];
    for (seconds, passes) in [(0, true), (600, false), (1200, false), (2001, true)] {
        let mut new = [false];
        let now = Duration::from_secs(seconds);
        recent.insert(now, &line, &mut new).unwrap();
        assert_eq!(new, [passes], "{seconds}");
    }
}
