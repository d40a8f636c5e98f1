//! Plans, rates and space.

use bloomwire::{Error, Filter, Kind, Sizing, plan};

use super::{elastic, held, planned};
use crate::{assert_holds, assert_near, measured_rate, noise, with_keys};

const CEILING: u64 = 1 << 32;

fn bits_per_key(filter: &Filter, keys: u64) -> f64 {
    (filter.payload().len() + 64) as f64 * 8.0 / keys as f64
}

#[track_caller]
fn assert_small(filter: &Filter, keys: u64) {
    let geometry = filter.geometry();
    let spare = geometry.capacity() as f64 / (keys as f64 * geometry.rate());
    assert!(
        bits_per_key(filter, keys) <= 1.4 * (spare.log2() + 4.0),
        "{keys} {filter:?}"
    );
}

#[test]
fn a_rate_alone_plans_it() {
    let filter = Filter::elastic(0.01).unwrap();
    let geometry = *filter.geometry();
    assert_eq!(
        (geometry.kind(), geometry.capacity(), geometry.hashes()),
        (Kind::Elastic, CEILING, 39)
    );
    assert_eq!(
        (filter.payload().len(), geometry.is_removable()),
        (232, false)
    );
    assert_eq!(plan(Kind::Elastic, 1000, 0.01), Ok(geometry));
    assert_eq!(
        plan(Kind::Elastic, 1 << 33, 0.01).unwrap().capacity(),
        1 << 34
    );
    let strict = Sizing::new().rate(1e-12).plan().unwrap();
    assert_eq!((strict.capacity(), strict.hashes()), (18_446_744, 64));
    let removable = Sizing::new().keys(5).rate(0.01).removable(true).plan();
    assert_eq!(removable, Ok(planned(0.01, CEILING, true)));
}

#[test]
fn a_request_that_cannot_be_met_is_refused() {
    let rate = |rate| Sizing::new().rate(rate);
    for (sizing, error) in [
        (rate(1e-20), Error::RateUnreachable),
        (rate(1e-12).max_keys(CEILING), Error::RateUnreachable),
        (
            rate(1e-12).kind(Kind::Elastic).keys(CEILING),
            Error::RateUnreachable,
        ),
        (rate(0.01).max_keys(1 << 48), Error::TooLarge),
        (rate(0.01).max_keys(0), Error::InvalidCeiling),
        (rate(0.01).max_keys(10).keys(11), Error::InvalidCeiling),
        (
            rate(0.01).max_keys(10).keys(10).kind(Kind::Blocked),
            Error::InvalidCeiling,
        ),
        (
            rate(0.01).removable(true).keys(10).kind(Kind::Blocked),
            Error::Unsupported,
        ),
        (rate(0.01).max_keys(10).bytes(1000), Error::InvalidSizing),
        (rate(0.01).hashes(7), Error::InvalidGeometry),
        (rate(0.01).generations(2), Error::InvalidGeometry),
        (Sizing::new().max_keys(10), Error::InvalidSizing),
    ] {
        assert_eq!(sizing.plan(), Err(error), "{sizing:?}");
    }
}

#[test]
fn the_rate_and_the_space_hold_at_every_count() {
    for (rate, ceiling) in [
        (0.5, 65_537),
        (0.01, 83_887),
        (0.01, CEILING),
        (2.4e-10, CEILING),
    ] {
        let mut filter = elastic(rate, ceiling, false);
        for keys in 1..=ceiling.min(140_000) {
            filter.insert(keys).unwrap();
            assert!(filter.estimated_rate() <= rate);
            if keys >= 10_000 {
                assert_small(&filter, keys);
            }
            if keys.is_power_of_two() {
                let expected = filter.geometry().bytes_at(held(&filter)) as usize;
                assert!((expected..expected + 200).contains(&filter.payload().len()));
            }
        }
    }
}

#[test]
fn the_measured_rate_is_the_stated_one() {
    let mut filter = elastic(0.01, 41_943, false);
    for keys in [0..100, 100..1000, 1000..10_000, 10_000..41_943] {
        filter = with_keys(filter, keys.clone());
        let stated = filter.estimated_rate();
        assert!(stated <= filter.geometry().rate_at(keys.end) && stated <= 0.01);
        assert_near(
            measured_rate(&filter, 1 << 20),
            stated,
            noise(stated, 1 << 20),
        );
        assert_near(
            filter.estimated_keys(),
            keys.end as f64,
            keys.end as f64 / 500.0,
        );
    }
}

#[test]
fn folded_at_one_percent_it_takes_twelve_bits_a_key() {
    for removable in [false, true] {
        // These straddle the counts at which the blocks double and the fingerprints lengthen.
        for keys in [
            10_000, 10_485, 10_486, 13_000, 16_384, 16_385, 16_500, 20_971, 20_972,
        ] {
            let mut filter = with_keys(elastic(0.01, CEILING, removable), 0..keys);
            filter.fold(0.01).unwrap();
            assert!(bits_per_key(&filter, keys) <= 12.0, "{keys}");
            assert!(filter == with_keys(elastic(0.01, keys, removable), 0..keys));
            assert_eq!(filter.fold(0.001), Err(Error::RateUnreachable));
        }
    }
}

#[test]
fn folded_to_a_size_it_states_its_rate() {
    let whole = with_keys(elastic(0.01, CEILING, false), 0..10_000);
    for bytes in [30_000, 15_000, 8_000] {
        let mut filter = whole.clone();
        filter.fold_to(bytes).unwrap();
        assert!((bytes - 1600..=bytes).contains(&(filter.payload().len() as u64)));
        assert_holds(&filter, 0..10_000);
        let rate = filter.geometry().rate();
        assert!(measured_rate(&filter, 100_000) <= rate + noise(rate, 100_000));
    }
    let mut filter = whole.clone();
    assert_eq!(filter.fold_to(2000), Err(Error::InvalidGeometry));
    assert!(filter == whole);
}

#[test]
fn it_shrinks_as_keys_go_but_not_for_one_that_comes_and_goes() {
    for ceiling in [70_000, CEILING] {
        let mut filter = with_keys(elastic(0.01, ceiling, true), 0..70_000);
        for left in (0..70_000).rev() {
            assert_eq!(filter.remove(left), Ok(true));
            if left >= 10_000 {
                assert_small(&filter, left);
            }
        }
        assert!(filter == elastic(0.01, ceiling, true));
    }
    let mut filter = with_keys(elastic(0.01, CEILING, true), 0..1000);
    for key in 1000..5000 {
        filter.insert(key).unwrap();
        let grown = filter.payload().len();
        filter.remove(key).unwrap();
        assert_eq!(filter.payload().len(), grown);
        filter.insert(key).unwrap();
    }
}
