use bloomwire::{Filter, Kind, plan};

use crate::*;

#[test]
fn the_bits_give_the_key_count() {
    for kind in kinds_with(Ability::Insert) {
        let filter = empty(kind, 50_000, 0.01);
        assert_eq!(
            (filter.estimated_keys(), filter.estimated_rate()),
            (0.0, 0.0)
        );
        let filter = with_keys(filter, 0..45_000);
        assert_near(filter.estimated_keys(), 45_000.0, 400.0);
        // The model of a timed filter has the keys in both its generations.
        let copies = if kind == Kind::Timed { 2.0 } else { 1.0 };
        assert_near(
            filter.estimated_rate(),
            filter.geometry().rate_at(45_000) / copies,
            filter.estimated_rate() * 0.06,
        );
    }
}

#[test]
fn ten_times_the_planned_keys_lose_none_and_show() {
    for kind in crate::cell_kinds() {
        for keys in [1, 10, 10_000] {
            let filter = with_keys(empty(kind, keys, 0.01), 0..10 * keys);
            assert_holds(&filter, 0..10 * keys);
            assert!(filter.is_overfull(), "{filter:?}");
            assert!(filter.estimated_keys().is_finite());
            assert_near(
                filter.estimated_rate(),
                measured_rate(&filter, 100_000),
                0.01,
            );
        }
    }
}

#[test]
fn an_exactly_full_filter_is_not_overfull_and_a_little_more_is() {
    for kind in crate::cell_kinds() {
        for keys in [1, 2, 10, 100, 3000] {
            let geometry = plan(kind, keys, 0.01).unwrap();
            for seed in 0..300 {
                let filter = with_keys(
                    Filter::create(geometry, xxh3().with_seed(seed)).unwrap(),
                    0..keys,
                );
                assert!(!filter.is_overfull(), "{filter:?}");
            }
        }
        assert!(with_keys(empty(kind, 100_000, 0.01), 0..101_000).is_overfull());
    }
}

#[test]
fn a_filter_with_no_capacity_to_pass_is_never_overfull() {
    for filter in [
        sized(Kind::Classic, 64, 3),
        empty(Kind::Scalable, 10, 0.01),
        empty(Kind::Window, 10, 0.01),
    ] {
        assert!(!with_keys(filter, 0..1000).is_overfull());
    }
}

#[test]
fn overfull_starts_four_standard_deviations_above_a_full_filter() {
    let set = |filter: &Filter| {
        filter
            .payload()
            .iter()
            .map(|byte| byte.count_ones())
            .sum::<u32>()
    };
    for (kind, rate) in [
        (Kind::Classic, 0.01),
        (Kind::Blocked, 0.1),
        (Kind::Blocked, 1e-4),
    ] {
        let full = |run: u64| with_keys(empty(kind, 1000, rate), run * 2000..run * 2000 + 1000);
        let fills: Vec<f64> = (0..500).map(|run| set(&full(run)).into()).collect();
        let mean = fills.iter().sum::<f64>() / 500.0;
        let variance = fills.iter().map(|fill| (fill - mean).powi(2)).sum::<f64>() / 499.0;

        let mut filter = full(0);
        for key in 1000..2000 {
            if filter.is_overfull() {
                break;
            }
            filter.insert(key).unwrap();
        }
        assert_near((f64::from(set(&filter)) - mean) / variance.sqrt(), 4.0, 0.5);
    }
}

#[test]
fn one_key_counts_as_one_and_its_rate_is_that_of_a_colliding_digest() {
    for (kind, cells, collision) in [
        (Kind::Blocked, 1024, 2f64.powi(-33)),
        (Kind::Classic, 1 << 16, 2f64.powi(-63)),
        (Kind::Counting, 1 << 16, 2f64.powi(-63)),
    ] {
        let mut filter = with_keys(sized(kind, cells, 16), 0..1);
        let exact = if kind == Kind::Blocked { 1e-9 } else { 1e-3 };
        assert_near(filter.estimated_keys(), 1.0, exact);
        assert_near(filter.estimated_rate() / collision, 1.0, 1e-3);

        // No smaller filter has a rate that low.
        let rate = filter.estimated_rate();
        filter.fold(rate * 1.01).unwrap();
        assert!(filter.estimated_rate() <= rate * 1.01, "{filter:?}");
    }
}

#[test]
fn a_saturated_filter_counts_as_half_a_cell_short_of_full() {
    let filter = with_keys(sized(Kind::Classic, 64, 1), 0..2000);
    assert_eq!(filter.estimated_rate(), 1.0);
    let keys = (0.5f64 / 64.0).ln() / (63.0f64 / 64.0).ln();
    assert_near(filter.estimated_keys(), keys, 1e-9);
}

#[test]
fn a_stranger_that_two_generations_match_counts_once() {
    let filter = with_keys(empty(Kind::Window, 3000, 0.8), 0..3999);
    assert_near(
        filter.estimated_rate(),
        measured_rate(&filter, 20_000),
        noise(0.25, 20_000),
    );
}

/// The payload's first `set` bits are set, in a filter of 4 hashes for 10,000 keys.
fn with_fill(kind: Kind, cells: u64, set: usize) -> Filter {
    let geometry = Geometry::new(kind, cells, 4, 0, 10_000, 0.0).unwrap();
    let mut payload = vec![0; cells as usize / 8];
    (0..set).for_each(|bit| payload[bit / 8] |= 1 << (bit % 8));
    let view = Filter::view_payload(geometry, xxh3(), &payload);
    view.unwrap().to_heap().unwrap()
}

#[test]
fn estimates_follow_from_the_fill_to_the_bit() {
    let keys = 0.5f64.ln() / (4.0 * (63.0f64 / 64.0).ln());
    assert_near(
        with_fill(Kind::Classic, 64, 32).estimated_keys(),
        keys,
        1e-9,
    );
    // The expected fill and four standard deviations come to 28,025.02 bits.
    let overfull = [28_025, 28_026].map(|set| with_fill(Kind::Blocked, 51_200, set).is_overfull());
    assert_eq!(overfull, [false, true]);
}
