use bloomwire::{Error, Filter, Geometry, Kind, plan};

use crate::*;

#[test]
fn it_grows_to_millions_within_its_rate() {
    for (start, rate, keys) in [
        (0, 0.01, 1_000_000),
        (1, 0.1, 200_000),
        (100, 0.001, 200_000),
        (50_000, 0.01, 2_000_000),
    ] {
        let filter = with_keys(empty(Kind::Scalable, start, rate), 0..keys);
        assert_holds(&filter, 0..keys);
        assert!(filter.estimated_rate() <= rate && filter.layers() > 5);
        assert_near(
            measured_rate(&filter, 300_000),
            filter.estimated_rate(),
            noise(rate, 300_000),
        );
        assert!(filter.payload().len() as u64 <= filter.geometry().bytes_at(keys));
        assert!(
            filter.payload().len() as u64 <= 5 * plan(Kind::Classic, keys, rate).unwrap().bytes()
        );
    }
}

#[test]
fn no_filter_is_unlucky_enough_to_pass_its_rate() {
    for rate in [0.9, 0.1, 0.0123, 1e-6] {
        for seed in 0..40 {
            let filter = Filter::create(
                plan(Kind::Scalable, 1, rate).unwrap(),
                xxh3().with_seed(seed),
            )
            .unwrap();
            let filter = with_keys(filter, 0..5000);
            assert!(filter.estimated_rate() <= rate * (1.0 - 0.9f64.powi(filter.layers() as i32)));
        }
    }
}

#[test]
fn after_thousandfold_growth_it_averages_under_two_and_a_half_classic_filters() {
    for (start, rate) in [(1, 0.01), (64, 0.01), (500, 0.01), (100, 1e-4)] {
        // The final counts span one growth step, evenly on a log scale.
        let counts = (0..40)
            .map(|step| (start as f64 * 1000.0 * 1.5f64.powf(f64::from(step) / 40.0)) as u64);
        let (mut filter, mut held, mut mean) = (empty(Kind::Scalable, start, rate), 0, 0.0);
        for keys in counts {
            filter = with_keys(filter, held..keys);
            held = keys;
            mean += filter.payload().len() as f64
                / plan(Kind::Classic, keys, rate).unwrap().bytes() as f64
                / 40.0;
        }
        assert!(mean <= 2.5, "from {start} at {rate}: {mean}");
    }
}

#[test]
fn the_model_follows_a_filter_as_it_grows() {
    for keys in [900, 2000, 4000, 12_000] {
        let filter = with_keys(empty(Kind::Scalable, 1000, 0.01), 0..keys);
        let (geometry, rate) = (filter.geometry(), filter.estimated_rate());
        assert_eq!(geometry.bytes_at(keys), filter.payload().len() as u64);
        assert_near(geometry.rate_at(keys), rate, 0.25 * rate);
    }
}

#[test]
fn it_opens_after_every_insert_even_with_a_layer_at_its_limit() {
    for seed in 0..100 {
        let (geometry, hasher) = (
            plan(Kind::Scalable, 1, 0.9).unwrap(),
            xxh3().with_seed(seed),
        );
        let mut filter = Filter::create(geometry, hasher).unwrap();
        for key in 0..200 {
            filter.insert(key).unwrap();
            assert!(Filter::view_payload(geometry, hasher, filter.payload()).is_ok());
        }
    }
}

#[test]
fn it_must_state_a_rate_to_grow_by() {
    for rate in [0.0, 1.0] {
        assert_eq!(
            Geometry::new(Kind::Scalable, 640, 7, 0, 64, rate),
            Err(Error::InvalidRate)
        );
    }
}

#[test]
fn in_a_buffer_it_reports_full_and_loses_nothing() {
    let mut buffer = [0xaa; 3000];
    let mut filter =
        Filter::init(plan(Kind::Scalable, 1, 0.01).unwrap(), xxh3(), &mut buffer).unwrap();
    let refused = (0u64..).find(|key| filter.insert(key).is_err()).unwrap();
    let before = filter.to_heap().unwrap();
    assert_eq!(filter.insert(refused), Err(Error::Full));
    assert_eq!(filter.insert(0), Ok(false));
    let mut new = [true; 2];
    assert_eq!(
        filter.insert_batch_reporting(&[0, refused], &mut new),
        Err(Error::Full)
    );
    assert_eq!(new, [false; 2]);
    assert_eq!(filter, before);
    assert_eq!(
        filter,
        with_keys(empty(Kind::Scalable, 1, 0.01), 0..refused)
    );
    assert_holds(&filter, 0..refused);
    assert!(refused > 800);
}

#[test]
fn it_is_full_where_the_digest_can_hold_the_rate_no_longer() {
    let mut filter = empty(Kind::Scalable, 1, 1e-14);
    let refused = (0u64..100_000)
        .find(|key| filter.insert(key).is_err())
        .unwrap();
    assert_eq!(filter.insert(refused), Err(Error::Full));
    assert!(filter.estimated_rate() <= 1e-14);
}
