//! The core through its public API. Every random choice is seeded.

mod advice;
mod bare;
mod batches;
mod blocklists;
mod concurrent;
mod counting;
mod cuckoo;
mod damage;
mod elastic;
mod estimates;
mod files;
mod keys;
mod mapped_mut;
mod mix64;
mod patches;
mod properties;
mod rates;
mod replace;
mod ribbon;
mod rules;
mod scalable;
mod sets;
mod shared;
mod sizing;
mod spellings;
mod stamps;
mod storages;
mod stored;
mod timed;
mod typed;
mod vectors;
mod window;

use bloomwire::{Ability, Digest, Filter, Geometry, HashFunction, Hasher, Kind, Storage, plan};

const SECRET: [u8; 16] = *b"0123456789abcdef";
/// Tests insert integers below this and ask about those above.
const STRANGERS: u64 = 1 << 40;

fn kinds_with(ability: Ability) -> impl Iterator<Item = Kind> + Clone {
    Kind::ALL
        .iter()
        .copied()
        .filter(move |kind| kind.supports(ability))
}

/// The kinds that merge cell by cell, and so have a size.
fn cell_kinds() -> impl Iterator<Item = Kind> {
    kinds_with(Ability::Merge).filter(|&kind| kind != Kind::Elastic)
}

/// The hashes that take keys of any length, and key rules.
fn text_hashes() -> Vec<HashFunction> {
    let all = HashFunction::ALL.iter().copied();
    all.filter(|&hash| Hasher::new(hash).key_length() == 0)
        .collect()
}

/// A filter of any kind that holds these keys, and is planned for `capacity` if it takes inserts.
fn holding(kind: Kind, hasher: Hasher, capacity: u64, rate: f64, keys: &[u64]) -> Filter {
    if !kind.supports(Ability::Insert) {
        let mut builder = bloomwire::Builder::new(rate, hasher).unwrap();
        builder.insert_batch(keys).unwrap();
        return builder.build().unwrap();
    }
    let geometry = plan(
        kind,
        tight(kind, capacity, capacity.max(keys.len() as u64)),
        rate,
    );
    let mut filter = Filter::create(geometry.unwrap(), hasher).unwrap();
    filter.insert_batch(keys).unwrap();
    filter
}

fn xxh3() -> Hasher {
    Hasher::new(HashFunction::Xxh3)
}

/// Evenly spread numbers from a formula that is as short in Python, for figures from the reference.
fn spread(number: u64) -> u64 {
    let x = number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (x ^ x >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93)
}

fn digest(value: u64) -> Digest {
    Digest::from_bytes(value.to_le_bytes())
}

fn empty(kind: Kind, keys: u64, rate: f64) -> Filter {
    Filter::create(plan(kind, keys, rate).unwrap(), xxh3()).unwrap()
}

/// A filter of a size given outright, with no stated capacity or rate.
fn sized(kind: Kind, cells: u64, hashes: u8) -> Filter {
    let geometry = Geometry::new(kind, cells, hashes, 0, 0, 0.0).unwrap();
    Filter::create(geometry, xxh3()).unwrap()
}

/// A capacity that `keys` overflow, unless the kind would refuse them.
fn tight(kind: Kind, capacity: u64, keys: u64) -> u64 {
    if kind == Kind::Cuckoo { keys } else { capacity }
}

fn with_keys(mut filter: Filter, keys: std::ops::Range<u64>) -> Filter {
    filter.insert_batch(&keys.collect::<Vec<_>>()).unwrap();
    filter
}

fn count_present(filter: &Filter<impl Storage>, keys: std::ops::Range<u64>) -> u64 {
    let keys: Vec<_> = keys.collect();
    let mut results = vec![false; keys.len()];
    filter.contains_batch(&keys, &mut results).unwrap();
    results.iter().filter(|&&present| present).count() as u64
}

#[track_caller]
fn assert_holds(filter: &Filter<impl Storage>, keys: std::ops::Range<u64>) {
    assert_eq!(
        count_present(filter, keys.clone()),
        keys.end - keys.start,
        "a false negative in {filter:?}"
    );
}

fn measured_rate(filter: &Filter<impl Storage>, queries: u64) -> f64 {
    count_present(filter, STRANGERS..STRANGERS + queries) as f64 / queries as f64
}

/// Four standard deviations of a rate measured by this many queries.
fn noise(rate: f64, queries: u64) -> f64 {
    4.0 * (rate / queries as f64).sqrt()
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!(
        (value - expected).abs() <= tolerance,
        "{value} is not within {tolerance} of {expected}"
    );
}
