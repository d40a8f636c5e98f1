use bloomwire::{Filter, Kind, Sizing};

use crate::*;

fn window(length: u64, rate: f64, generations: u8) -> Filter {
    Filter::create(
        Sizing::new()
            .kind(Kind::Window)
            .keys(length)
            .rate(rate)
            .generations(generations)
            .plan()
            .unwrap(),
        xxh3(),
    )
    .unwrap()
}

#[test]
fn it_remembers_a_whole_window_and_then_forgets() {
    for (length, generations) in [(1, 2), (1, 9), (10, 2), (100, 4), (101, 8), (300, 255)] {
        let mut filter = window(length, 1e-9, generations);
        let longest = length.div_ceil(u64::from(generations) - 1) * u64::from(generations);
        for key in 0..2000u64 {
            assert_eq!(filter.insert(key), Ok(true));
            assert_holds(&filter, (key + 1).saturating_sub(length)..key + 1);
            assert!(key < longest || !filter.contains(key - longest));
        }
    }
}

#[test]
fn a_key_seen_again_is_remembered_from_its_last_sighting() {
    for gap in 0..40 {
        let mut filter = window(30, 1e-9, 4);
        filter.insert("packet").unwrap();
        let mut filter = with_keys(filter, 0..gap);
        assert_eq!(filter.insert("packet"), Ok(false));
        assert!(with_keys(filter, 100..129).contains("packet"));
    }
}

#[test]
fn the_rate_holds_for_ever_even_when_keys_repeat() {
    let mut rng = fastrand::Rng::with_seed(6);
    for generations in [2, 4, 8] {
        let mut filter = window(21_000, 0.01, generations);
        let (bytes, each) = (
            filter.payload().len(),
            21_000 / (u64::from(generations) - 1),
        );
        for _ in 0..30 {
            filter
                .insert_batch(&(0..each).map(|_| rng.u64(..40_000)).collect::<Vec<_>>())
                .unwrap();
            assert!(filter.estimated_rate() <= 0.01);
        }
        // Just before a turn, with every key different, is the worst case.
        let filter = with_keys(filter, 100_000..100_000 + 30 * each);
        assert_near(
            measured_rate(&filter, 500_000),
            0.0099,
            noise(0.01, 500_000) + 0.0005,
        );
        assert_eq!(filter.payload().len(), bytes);
    }
}

#[test]
fn the_model_counts_a_generation_that_is_part_full() {
    let filter = with_keys(window(3000, 0.1, 4), 0..1900);
    let rate = filter.estimated_rate();
    assert_near(filter.geometry().rate_at(1900), rate, 0.1 * rate);
}

#[test]
fn turning_early_shortens_the_window() {
    let mut filter = with_keys(window(1000, 1e-9, 3), 0..10);
    for _ in 0..2 {
        filter.turn().unwrap();
        assert_holds(&filter, 0..10);
    }
    filter.turn().unwrap();
    assert_eq!(count_present(&filter, 0..10), 0);
}
