//! Seeded calls, each checked against an exact multiset of fingerprints.

use std::collections::BTreeMap;

use bloomwire::{Error, Filter, Kernel};
use fastrand::Rng;

use super::{assert_opens, elastic, held};
use crate::digest;

struct Model {
    filter: Filter,
    /// The copies of each fingerprint.
    exact: BTreeMap<u64, u32>,
    /// The digests inserted and not yet removed.
    keys: Vec<u64>,
}

impl Model {
    fn new(random: &mut Rng, rate: f64, removable: bool) -> Self {
        let max_keys = [random.u64(1..30_000), 1 << 20, 1 << 32][random.usize(..3)];
        let mut filter = elastic(rate, max_keys, removable);
        filter.set_kernel(
            random
                .choice(Kernel::available().collect::<Vec<_>>())
                .unwrap(),
        );
        Self {
            filter,
            exact: BTreeMap::new(),
            keys: Vec::new(),
        }
    }

    fn fingerprint(&self, key: u64) -> u64 {
        key & u64::MAX << (64 - self.filter.geometry().hashes())
    }

    fn copies(&self, key: u64) -> u32 {
        self.exact.get(&self.fingerprint(key)).copied().unwrap_or(0)
    }

    fn insert(&mut self, random: &mut Rng) {
        let repeat = !self.keys.is_empty() && random.u8(..8) == 0;
        let key = if repeat {
            self.keys[random.usize(..self.keys.len())]
        } else {
            random.u64(..)
        };
        let new = self.copies(key) == 0;
        if new && self.exact.len() as u64 == self.filter.geometry().capacity() {
            return assert_eq!(self.filter.insert(digest(key)), Err(Error::Full));
        }
        assert_eq!(self.filter.insert(digest(key)), Ok(new));
        *self.exact.entry(self.fingerprint(key)).or_default() += 1;
        self.keys.push(key);
    }

    fn remove(&mut self, random: &mut Rng) {
        if !self.filter.geometry().is_removable() {
            return assert_eq!(self.filter.remove(1), Err(Error::NotRemovable));
        }
        if self.keys.is_empty() {
            return assert_eq!(self.filter.remove(1), Ok(false));
        }
        let key = self.keys.swap_remove(random.usize(..self.keys.len()));
        assert_eq!(self.filter.count(digest(key)), Ok(self.copies(key)));
        assert_eq!(self.filter.remove(digest(key)), Ok(true));
        match self.copies(key) {
            1 => self.exact.remove(&self.fingerprint(key)),
            copies => self.exact.insert(self.fingerprint(key), copies - 1),
        };
        assert_eq!(self.filter.contains(digest(key)), self.copies(key) > 0);
    }

    /// Counts the keys again, by the filter's present fingerprints.
    fn recount(&mut self) {
        self.exact.clear();
        for &key in &self.keys {
            *self.exact.entry(self.fingerprint(key)).or_default() += 1;
        }
    }

    /// After a rebuild, the bytes are those that inserting the keys gives.
    fn assert_canonical(&self) {
        let mut again = Filter::create(*self.filter.geometry(), *self.filter.hasher()).unwrap();
        again
            .try_extend(self.keys.iter().rev().map(|&key| digest(key)))
            .unwrap();
        assert!(again == self.filter);
    }

    fn unite(&mut self, other: Self) {
        let before = self.filter.clone();
        match self.filter.union(&other.filter) {
            Ok(()) => {
                self.keys.extend(other.keys);
                self.recount();
                self.assert_canonical();
            }
            Err(error) => {
                let bits = before
                    .geometry()
                    .hashes()
                    .min(other.filter.geometry().hashes());
                let room = before.geometry().rate().min(0.5) * 2f64.powi(bits.into());
                let ceiling = before
                    .geometry()
                    .capacity()
                    .max(other.filter.geometry().capacity());
                assert!((self.exact.len() + other.exact.len()) as u64 > ceiling.min(room as u64));
                assert!(error == Error::Full && self.filter == before);
            }
        }
    }

    fn fold(&mut self) {
        self.filter.fold(self.filter.geometry().rate()).unwrap();
        assert_eq!(
            self.filter.geometry().capacity(),
            self.exact.len().max(1) as u64
        );
        self.recount();
        self.assert_canonical();
    }

    fn check(&self, random: &mut Rng) {
        assert_opens(&self.filter);
        assert_eq!(held(&self.filter), self.exact.len() as u64);
        assert!(self.filter.estimated_rate() <= self.filter.geometry().rate());
        let bits = self.filter.geometry().hashes();
        let near = |&key: &u64| [key, key ^ 1 << (64 - random.u8(1..=bits))];
        let asked: Vec<u64> = self.keys.iter().flat_map(near).collect();
        let digests: Vec<_> = asked.iter().map(|&key| digest(key)).collect();
        let mut results = vec![false; asked.len()];
        self.filter.contains_batch(&digests, &mut results).unwrap();
        for (key, found) in asked.into_iter().zip(results) {
            let present = self.copies(key) > 0;
            assert_eq!(
                (found, self.filter.contains(digest(key))),
                (present, present)
            );
        }
    }
}

#[test]
fn two_million_calls_agree_with_an_exact_multiset() {
    make_calls(2_000_000, 15);
}

#[test]
fn small_tables_on_every_kernel_agree_with_an_exact_multiset() {
    make_calls(40_000, 10);
}

/// A table takes eight runs of calls, each shorter than 2 to the power of `longest`.
fn make_calls(total: u32, longest: u32) {
    let (mut random, mut calls) = (Rng::with_seed(9), 0);
    while calls < total {
        let rate = [0.9, 0.3, 0.01, 1e-4, 2.4e-10][random.usize(..5)];
        let removable = random.u8(..4) > 0;
        let mut model = Model::new(&mut random, rate, removable);
        for _ in 0..8 {
            let (steps, inserts) = (
                1 << random.u32(4..longest),
                [10, 9, 5, 1][random.usize(..4)],
            );
            for _ in 0..steps {
                if random.u8(..10) < inserts {
                    model.insert(&mut random)
                } else {
                    model.remove(&mut random)
                }
            }
            calls += steps;
            match random.u8(..12) {
                0 => model.fold(),
                1 | 2 => {
                    let removable = random.u8(..8) > 0;
                    let mut other = Model::new(&mut random, rate, removable);
                    (0..random.u32(..3000)).for_each(|_| other.insert(&mut random));
                    model.unite(other);
                }
                _ => {}
            }
            if random.u8(..3) == 0 {
                model.check(&mut random);
            }
        }
        model.check(&mut random);
    }
}
