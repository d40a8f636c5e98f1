//! Random sequences of operations on every kind, beside an exact record of what must be present.

use std::collections::VecDeque;

use bloomwire::{Error, Filter, HashFunction, Hasher, Kind};

use crate::*;

/// A filter, and every insert that still counts, oldest first, with its time.
struct Model {
    filter: Filter,
    inserted: VecDeque<(u64, u64)>,
    now: u64,
}

const DURATION: u64 = 50;

impl Model {
    fn keys(&self) -> Vec<u64> {
        self.inserted.iter().map(|&(key, _)| key).collect()
    }

    /// A new filter like this one that holds `keys`.
    fn like(&self, keys: &[u64]) -> Filter {
        let mut other = self.filter.clone();
        other.clear();
        other.insert_batch(keys).unwrap();
        other
    }

    fn insert(&mut self, key: u64) {
        let (was_absent, before) = (!self.filter.contains(key), self.filter.clone());
        match self.filter.insert(key) {
            Ok(new) => {
                assert_eq!(new, was_absent);
                self.inserted.push_back((key, self.now));
            }
            Err(Error::Full | Error::TooManyCopies | Error::Immutable) => {
                assert_eq!(self.filter, before);
            }
            Err(error) => panic!("{error}"),
        }
    }

    fn step(&mut self, rng: &mut fastrand::Rng) {
        let (key, kind) = (rng.u64(..500), self.filter.geometry().kind());
        let removes = self.filter.count(key).is_ok();
        match rng.u8(..100) {
            0..55 => self.insert(key),
            55..63 => {
                let keys: Vec<u64> = (0..rng.u8(..40)).map(|_| rng.u64(..5000)).collect();
                let mut batched = self.filter.clone();
                let outcome = batched.insert_batch(&keys);
                keys.iter().for_each(|&key| self.insert(key));
                assert!(outcome.is_err() || batched == self.filter);
            }
            63..68 if kind.supports(Ability::Expire) => {
                self.now += rng.u64(..DURATION);
                self.filter.advance(self.now).unwrap();
                self.inserted
                    .retain(|&(_, time)| time + DURATION >= self.now);
            }
            68..90 if removes && !self.inserted.is_empty() => {
                let (key, _) = self
                    .inserted
                    .remove(rng.usize(..self.inserted.len()))
                    .unwrap();
                assert_eq!(self.filter.remove(key), Ok(true));
            }
            90..94 => {
                self.filter = Filter::from_bytes(&self.filter.to_bytes().unwrap(), None).unwrap()
            }
            94..96 if kind.supports(Ability::Merge) => {
                let keys: Vec<_> = (key..key + 20).collect();
                self.filter.union(&self.like(&keys)).unwrap();
                self.inserted
                    .extend(keys.into_iter().map(|key| (key, self.now)));
            }
            96 if kind.supports(Ability::Merge) => {
                self.inserted.retain(|_| rng.bool());
                let other = with_keys(self.like(&self.keys()), 9000..9020);
                self.filter.intersect(&other).unwrap();
            }
            // A folded elastic filter takes no more keys, so its own model test folds it.
            97 if kind.supports(Ability::Fold) && kind != Kind::Elastic => {
                let outcome = self
                    .filter
                    .fold_to(rng.u64(..=self.filter.payload().len() as u64));
                assert!(matches!(outcome, Ok(()) | Err(Error::InvalidGeometry)));
            }
            98 if kind.supports(Ability::Insert) => {
                self.filter.clear();
                self.inserted.clear();
                assert_eq!(self.filter.estimated_keys(), 0.0);
            }
            _ => {}
        }
        if kind.supports(Ability::Turn) {
            let capacity = self.filter.geometry().capacity() as usize;
            self.inserted
                .drain(..self.inserted.len().saturating_sub(capacity));
        }
        if removes {
            let copies = self.inserted.iter().filter(|&&(other, _)| other == key);
            assert!(self.filter.count(key).unwrap() as usize >= copies.count());
        }
    }
}

#[test]
fn no_sequence_of_operations_gives_a_false_negative() {
    for (&kind, seed) in Kind::ALL
        .iter()
        .flat_map(|kind| (0..45).map(move |seed| (kind, seed)))
    {
        let mut rng = fastrand::Rng::with_seed(seed);
        let hash = HashFunction::ALL[seed as usize % HashFunction::ALL.len()];
        let (capacity, rate) = (rng.u64(..200), rng.choice([0.5, 0.01, 1e-5]).unwrap());
        let first: Vec<_> = (0..rng.u64(..=capacity)).collect();
        let mut model = Model {
            filter: holding(
                kind,
                Hasher::new(hash).with_seed(seed),
                capacity,
                rate,
                &first,
            ),
            inserted: first.into_iter().map(|key| (key, 0)).collect(),
            now: 0,
        };
        let started = model.filter.start_clock(DURATION, 0);
        assert_eq!(started.is_ok(), kind.supports(Ability::Expire));
        for _ in 0..300 {
            model.step(&mut rng);
            let is_whole = model.keys().iter().all(|key| model.filter.contains(key));
            assert!(is_whole, "{kind}, seed {seed}");
        }
    }
}

#[test]
fn reporting_stops_before_the_rate_doubles_and_never_within_the_capacity() {
    for kind in kinds_with(Ability::Insert) {
        for (capacity, rate, batch) in [(300, 0.01, 1), (2000, 0.01, 9999), (60_000, 0.001, 5000)] {
            let (mut filter, keys) = (empty(kind, capacity, rate), Vec::from_iter(0..3 * capacity));
            let mut new = vec![false; batch];
            let mut batches = keys.chunks(batch);
            let stop = batches.find_map(|keys| {
                filter
                    .insert_batch_reporting(keys, &mut new[..keys.len()])
                    .err()
            });
            assert!(matches!(stop, None | Some(Error::Overfull | Error::Full)));
            if stop.is_some() {
                assert_holds(&filter, 0..capacity);
            }
            assert!(
                measured_rate(&filter, 300_000) < 2.0 * rate,
                "{kind}, {capacity}"
            );
        }
    }
}

#[test]
fn bytes_depend_on_the_set_of_keys_alone() {
    for kind in [Kind::Classic, Kind::Blocked] {
        let mut keys: Vec<u64> = (0..500).chain(0..100).collect();
        fastrand::Rng::with_seed(5).shuffle(&mut keys);
        let mut shuffled = empty(kind, 500, 0.01);
        shuffled.insert_batch(&keys).unwrap();
        assert_eq!(
            shuffled.to_bytes(),
            with_keys(empty(kind, 500, 0.01), 0..500).to_bytes()
        );
    }
}

#[test]
fn only_a_counting_filter_becomes_classic() {
    for kind in kinds_with(Ability::Insert) {
        let filter = empty(kind, 10, 0.01);
        let refusal = (kind != Kind::Counting).then_some(Error::Unsupported);
        assert_eq!((filter.to_classic().err(), filter.layers()), (refusal, 1));
    }
}
