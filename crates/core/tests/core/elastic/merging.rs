//! Unions and intersections of filters that differ.

use bloomwire::{Error, Filter};

use super::elastic;
use crate::{assert_holds, assert_near, count_present, with_keys};

const CEILING: u64 = 1 << 32;

fn united(mut ours: Filter, theirs: &Filter) -> Filter {
    ours.union(theirs).unwrap();
    ours
}

#[test]
fn parts_of_any_sizes_give_the_bytes_of_one_pass() {
    for removable in [false, true] {
        let of = |keys| with_keys(elastic(0.01, CEILING, removable), keys);
        let whole = with_keys(of(0..20_000), 0..10);
        for cut in [10, 11, 130, 10_000, 19_999, 20_000] {
            let (first, second) = (of(0..cut), with_keys(of(cut..20_000), 0..10));
            assert_near(first.estimated_union(&second).unwrap(), 20_000.0, 0.01);
            assert!(united(first.clone(), &second) == whole && united(second, &first) == whole);
        }
        let mut threaded = of(0..10);
        threaded
            .insert_parallel(&(0..20_000).collect::<Vec<u64>>(), 2)
            .unwrap();
        assert!(threaded == whole);
    }
}

#[test]
fn other_ceilings_give_the_shorter_fingerprints() {
    let small = with_keys(elastic(0.01, 1000, false), 0..600);
    let large = with_keys(elastic(0.01, CEILING, false), 600..1200);
    let both = united(small.clone(), &large);
    assert!(both == united(large, &small));
    assert!(both == with_keys(elastic(0.01, 1310, false), 0..1200));
}

#[test]
fn a_union_that_would_break_the_rate_is_refused() {
    let ours = with_keys(elastic(0.01, 1000, false), 0..1000);
    for (theirs, error) in [
        (
            with_keys(elastic(0.01, CEILING, false), 1000..2000),
            Error::Full,
        ),
        (with_keys(elastic(0.1, 1000, false), 0..1), Error::Full),
    ] {
        let mut filter = ours.clone();
        assert_eq!(filter.union(&theirs), Err(error));
        assert!(filter == ours);
    }
    assert_eq!(
        elastic(1e-9, 10, false).union(&ours),
        Err(Error::RateUnreachable)
    );
}

#[test]
fn with_a_set_it_becomes_a_set() {
    let set = with_keys(elastic(0.01, CEILING, false), 0..100);
    let counted = with_keys(with_keys(elastic(0.01, CEILING, true), 0..200), 0..200);
    let mut both = united(counted, &set);
    assert!(both == with_keys(set, 0..200));
    assert_eq!(
        (both.remove(5), both.count(5)),
        (Err(Error::NotRemovable), Err(Error::NotRemovable))
    );
}

#[test]
fn an_intersection_keeps_the_shared_keys_with_the_copies_of_both() {
    let of = |keys| with_keys(elastic(0.01, CEILING, true), keys);
    let mut filter = of(0..9000);
    filter.intersect(&of(8000..9500)).unwrap();
    assert_holds(&filter, 8000..9000);
    assert_eq!(count_present(&filter, 0..9500), 1000);
    assert!(filter == with_keys(of(8000..9000), 8000..9000));
}
