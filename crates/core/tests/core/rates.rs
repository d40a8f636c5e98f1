//! Measured rates against each kind's model.
//!
//! The bound is four standard deviations of the queries' binomial noise, plus 2% for the luck of
//! one filter's bits, whose own standard deviation is under 0.6% at these sizes.

use bloomwire::{Digest, Filter, FixedKeys, Geometry, Hasher, Kind, Sizing, plan};

use crate::*;

#[track_caller]
fn assert_agrees(measured: f64, model: f64, queries: u64) {
    assert_near(measured, model, noise(model, queries) + 0.02 * model);
}

#[test]
fn random_sequential_and_shared_prefix_keys_get_the_rate() {
    const KEYS: usize = 200_000;
    const QUERIES: usize = 600_000;
    let mut rng = fastrand::Rng::with_seed(2);
    let all = 0..(KEYS + QUERIES) as u64;
    let lists: [(usize, Vec<u8>); 3] = [
        (
            16,
            all.clone()
                .flat_map(|_| rng.u128(..).to_le_bytes())
                .collect(),
        ),
        (8, all.clone().flat_map(u64::to_le_bytes).collect()),
        (
            54,
            all.flat_map(|i| {
                format!("https://example.com/a/long/shared/prefix/item/{i:08}").into_bytes()
            })
            .collect(),
        ),
    ];
    for (width, list) in &lists {
        for &function in &text_hashes() {
            let hasher = Hasher::new(function);
            let mut digests = vec![Digest::default(); KEYS + QUERIES];
            hasher
                .digest_batch(&FixedKeys::new(list, *width).unwrap(), &mut digests)
                .unwrap();
            let (stored, strangers) = digests.split_at(KEYS);
            for (kind, rate) in [
                (Kind::Classic, 0.01),
                (Kind::Counting, 0.1),
                (Kind::Blocked, 0.1),
                (Kind::Blocked, 0.01),
                (Kind::Blocked, 1e-4),
            ] {
                let geometry = plan(kind, KEYS as u64, rate).unwrap();
                let mut filter = Filter::create(geometry, hasher).unwrap();
                filter.insert_batch(stored).unwrap();
                let mut results = vec![false; QUERIES];
                filter.contains_batch(strangers, &mut results).unwrap();
                let measured =
                    results.iter().filter(|&&maybe| maybe).count() as f64 / QUERIES as f64;
                assert_agrees(measured, geometry.rate_at(KEYS as u64), QUERIES as u64);
                assert_agrees(measured, filter.estimated_rate(), QUERIES as u64);
            }
        }
    }
}

/// At 1e-7 no affordable number of queries shows the rate itself, so the bits give it, and the
/// queries show that the probes add no floor: double hashing would give thousands of matches.
#[test]
fn tiny_filters_hold_their_rate_on_average() {
    const FILTERS: u64 = 4000;
    for kind in [Kind::Classic, Kind::Blocked] {
        for (keys, rate) in [
            (1, 1e-3),
            (10, 1e-3),
            (100, 1e-3),
            (1, 1e-7),
            (10, 1e-7),
            (100, 1e-7),
        ] {
            let geometry = plan(kind, keys, rate).unwrap();
            let (mut matches, mut by_bits) = (0, 0.0);
            for seed in 0..FILTERS {
                let filter = with_keys(
                    Filter::create(geometry, Hasher::default().with_seed(seed)).unwrap(),
                    0..keys,
                );
                matches += count_present(&filter, STRANGERS..STRANGERS + 1000);
                by_bits += filter.estimated_rate() / FILTERS as f64;
            }
            let expected = rate * (FILTERS * 1000) as f64;
            assert!(by_bits <= rate * 1.03, "{geometry:?}: {by_bits}");
            assert!(
                matches as f64 <= expected + 4.0 * expected.sqrt() + 1.0,
                "{geometry:?}: {matches}"
            );
        }
    }
}

#[test]
fn the_rate_keeps_falling_with_more_bits() {
    const QUERIES: u64 = 8_000_000;
    for kind in [Kind::Classic, Kind::Blocked] {
        for bits in [10.0, 20.0, 30.0, 40.0] {
            let geometry = Sizing::new()
                .kind(kind)
                .keys(100_000)
                .bits_per_key(bits)
                .plan()
                .unwrap();
            let measured = measured_rate(
                &with_keys(Filter::create(geometry, xxh3()).unwrap(), 0..100_000),
                QUERIES,
            );
            assert_near(
                measured,
                geometry.rate(),
                noise(geometry.rate(), QUERIES) + 0.04 * geometry.rate() + 1.0 / QUERIES as f64,
            );
        }
    }
}

#[cfg(target_pointer_width = "64")]
#[test]
fn a_filter_past_two_to_the_32_bits_uses_every_region() {
    const KEYS: u64 = 3_000_000;
    for (kind, hashes) in [(Kind::Classic, 1), (Kind::Blocked, 4)] {
        let geometry = Geometry::new(kind, 3 << 31, hashes, 0, KEYS, 0.0).unwrap();
        let filter = with_keys(Filter::create(geometry, xxh3()).unwrap(), 0..KEYS);
        assert_holds(&filter, 0..KEYS);
        let expected = (KEYS * u64::from(hashes)) as f64 / 48.0;
        for region in filter.payload().chunks(filter.payload().len() / 48) {
            let set: u32 = region
                .as_chunks()
                .0
                .iter()
                .map(|word| u64::from_le_bytes(*word).count_ones())
                .sum();
            assert_near(set.into(), expected, expected * 0.03);
        }
        assert_agrees(
            measured_rate(&filter, 4_000_000),
            geometry.rate_at(KEYS),
            4_000_000,
        );
    }
}

#[test]
fn a_model_covers_its_edge_cases() {
    assert_eq!(plan(Kind::Classic, 10, 0.1).unwrap().rate_at(0), 0.0);
    assert_eq!(
        Geometry::new(Kind::Classic, 1, 1, 0, 0, 0.0)
            .unwrap()
            .rate_at(1),
        1.0
    );
    let line = Geometry::new(Kind::Blocked, 512, 8, 0, 0, 0.0).unwrap();
    assert_near(
        line.rate_at(50),
        (1.0 - (63f64 / 64.0).powi(50)).powi(8),
        2e-8,
    );
    assert_eq!(line.rate_at(u64::MAX), 1.0);
    // One key in one of two lines.
    let two = Geometry::new(Kind::Blocked, 1024, 4, 0, 0, 0.0).unwrap();
    assert_near(
        two.rate_at(1),
        (128f64.powi(-4) + 2f64.powi(-32)) / 2.0,
        1e-20,
    );
}
