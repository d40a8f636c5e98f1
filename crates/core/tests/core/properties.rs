//! Random sequences of operations on every kind, beside an exact record of what must be present.

use std::collections::VecDeque;

use bloomwire::{Error, Filter, HashFunction, Hasher, Kind, plan};

use crate::*;

fn run(kind: Kind, seed: u64) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let geometry = plan(kind, rng.u64(..200), rng.choice([0.5, 0.01, 1e-5]).unwrap()).unwrap();
    let hasher = Hasher::new(
        *rng.choice(&[HashFunction::SipHash13, HashFunction::Xxh3][..])
            .unwrap(),
    )
    .with_seed(seed);
    let mut filter = Filter::create(geometry, hasher).unwrap();
    // Every insert that still counts, oldest first.
    let mut inserted = VecDeque::new();

    for _ in 0..300 {
        let key = rng.u64(..500);
        match rng.u8(..100) {
            0..60 => {
                let was_absent = !filter.contains(key);
                assert_eq!(filter.insert(key), Ok(was_absent));
                inserted.push_back(key);
            }
            60..68 => {
                let keys: Vec<u64> = (0..rng.u8(..40)).map(|_| rng.u64(..5000)).collect();
                filter.insert_batch(&keys).unwrap();
                inserted.extend(keys);
            }
            68..90 if kind == Kind::Counting && !inserted.is_empty() => {
                assert_eq!(
                    filter.remove(inserted.remove(rng.usize(..inserted.len())).unwrap()),
                    Ok(true)
                );
            }
            90..94 => filter = Filter::from_bytes(&filter.to_bytes().unwrap(), None).unwrap(),
            94..96 if kind.supports(Ability::Merge) => {
                filter
                    .union(&with_keys(
                        Filter::create(*filter.geometry(), hasher).unwrap(),
                        key..key + 20,
                    ))
                    .unwrap();
                inserted.extend(key..key + 20);
            }
            96 if kind.supports(Ability::Merge) => {
                let mut other = Filter::create(*filter.geometry(), hasher).unwrap();
                inserted.retain(|_| rng.bool());
                other.insert_batch(inserted.make_contiguous()).unwrap();
                filter.intersect(&with_keys(other, 9000..9020)).unwrap();
            }
            97 if kind.supports(Ability::Merge) => {
                let outcome = filter.fold_to(rng.u64(..=filter.payload().len() as u64));
                assert!(matches!(outcome, Ok(()) | Err(Error::InvalidGeometry)));
            }
            98 => {
                filter.clear();
                inserted.clear();
                assert_eq!(filter, Filter::create(*filter.geometry(), hasher).unwrap());
            }
            _ => {}
        }
        if kind == Kind::Window {
            inserted.drain(..inserted.len().saturating_sub(geometry.capacity() as usize));
        }
        assert!(
            inserted.iter().all(|key| filter.contains(key)),
            "{kind}, seed {seed}"
        );
        if kind == Kind::Counting {
            assert!(
                filter.count(key).unwrap() as usize
                    >= inserted.iter().filter(|&&other| other == key).count()
            );
        }
    }
}

#[test]
fn no_sequence_of_operations_gives_a_false_negative() {
    for &kind in &[
        Kind::Classic,
        Kind::Blocked,
        Kind::Counting,
        Kind::Scalable,
        Kind::Window,
    ][..]
    {
        (0..60).for_each(|seed| run(kind, seed));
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
