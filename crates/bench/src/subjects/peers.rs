//! The Rust peers. Neither has a batch call that does more than loop.

use std::hash::BuildHasher;

use anyhow::{Result, ensure};
use fastbloom::BloomFilter;
use xxhash_rust::xxh3::xxh3_64;

use super::single::{self, Key, Single};
use super::{Call, Subject};
use crate::keys::Keys;

/// The defaults, but for a fixed seed, which makes the rate repeatable.
pub fn fastbloom(n: u64, rate: f64) -> impl Subject {
    BloomFilter::with_false_pos(rate)
        .seed(&1)
        .expected_items(n as usize)
}

pub fn foldhash(n: u64, rate: f64) -> impl Subject {
    BloomFilter::with_false_pos(rate)
        .hasher(foldhash::fast::FixedState::default())
        .expected_items(n as usize)
}

/// The crate takes a size and no rate, so it gets the least size that its layout needs.
pub fn sbbf(n: u64, rate: f64) -> impl Subject {
    let bits = n as f64 * split_block_bits_per_key(rate);
    sbbf_rs_safe::Filter::new(1, bits as usize)
}

/// The bits per key at which blocks of eight 32-bit words, with Poisson loads, reach `rate`.
fn split_block_bits_per_key(rate: f64) -> f64 {
    let rate_at = |bits_per_key: f64| {
        let mean = 256.0 / bits_per_key;
        let mut chance = (-mean).exp();
        let loads = (1..1000).map(|load| {
            chance *= mean / f64::from(load);
            chance * (1.0 - (31.0f64 / 32.0).powi(load)).powi(8)
        });
        loads.sum::<f64>()
    };
    let (mut low, mut high) = (1.0, 1000.0);
    while high - low > 1e-4 {
        let middle = f64::midpoint(low, high);
        if rate_at(middle) > rate {
            low = middle;
        } else {
            high = middle;
        }
    }
    high
}

/// A filter that is timed by single calls alone.
pub trait Peer: Single + Send {
    fn size_in_bits(&self) -> usize;

    fn empty(&mut self);
}

impl<P: Peer> Subject for P {
    fn bits(&self) -> u64 {
        self.size_in_bits() as u64
    }

    fn clear(&mut self) {
        self.empty();
    }

    fn insert(&mut self, keys: Keys, call: Call) -> Result<()> {
        ensure!(call == Call::Single, "this peer has only single calls");
        single::insert(self, keys)
    }

    fn query(&self, keys: Keys, call: Call, answers: &mut [bool]) -> Result<()> {
        ensure!(call == Call::Single, "this peer has only single calls");
        single::query(self, keys, answers)
    }

    fn fastest_call(&self) -> Call {
        Call::Single
    }
}

impl<S: BuildHasher> Single for BloomFilter<S> {
    #[inline(always)]
    fn insert_one(&mut self, key: impl Key) {
        self.insert(&key.hashable());
    }

    #[inline(always)]
    fn contains_one(&self, key: impl Key) -> bool {
        self.contains(&key.hashable())
    }
}

impl<S: BuildHasher + Send> Peer for BloomFilter<S> {
    fn size_in_bits(&self) -> usize {
        self.num_bits()
    }

    fn empty(&mut self) {
        BloomFilter::clear(self);
    }
}

impl Single for sbbf_rs_safe::Filter {
    #[inline(always)]
    fn insert_one(&mut self, key: impl Key) {
        self.insert_hash(xxh3_64(key.bytes().as_ref()));
    }

    #[inline(always)]
    fn contains_one(&self, key: impl Key) -> bool {
        self.contains_hash(xxh3_64(key.bytes().as_ref()))
    }
}

impl Peer for sbbf_rs_safe::Filter {
    fn size_in_bits(&self) -> usize {
        self.as_bytes().len() * 8
    }

    fn empty(&mut self) {
        self.reset();
    }
}
