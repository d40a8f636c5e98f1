use std::collections::HashMap;

use bloomwire::{Error, Sizing};

use crate::*;

fn timed(keys: u64, rate: f64, generations: u8) -> Filter {
    let sizing = Sizing::new().kind(Kind::Timed).keys(keys).rate(rate);
    Filter::create(sizing.generations(generations).plan().unwrap(), xxh3()).unwrap()
}

#[test]
fn a_key_stays_for_the_duration_and_goes_within_one_more_generation() {
    let mut rng = fastrand::Rng::with_seed(17);
    for _ in 0..200 {
        let (generations, duration) = (rng.u8(2..7), rng.u64(1..200));
        let span = duration.div_ceil(u64::from(generations) - 1);
        let (mut filter, mut now) = (timed(100, 1e-9, generations), rng.u64(..1 << 50));
        filter.start_clock(duration, now).unwrap();
        let mut last = HashMap::new();
        for _ in 0..100 {
            let step = if rng.u8(..20) == 0 {
                3 * duration
            } else {
                span
            };
            let told = (now + rng.u64(..=step)).saturating_sub(rng.u64(..=span / 2));
            let foreseen: Vec<_> = (0..40)
                .map(|key| filter.contains_at(key, told).unwrap())
                .collect();
            assert_eq!(filter.advance(told), Ok(told > now));
            now = now.max(told);
            for key in 0..40 {
                let (age, present) = (last.get(&key).map(|at| now - at), filter.contains(key));
                assert_eq!(present, foreseen[key as usize]);
                match age {
                    Some(age) if age <= duration => assert!(present),
                    Some(age) if age < span * u64::from(generations) => {}
                    _ => assert!(!present),
                }
            }
            let key = rng.u64(..40);
            filter.insert(key).unwrap();
            last.insert(key, now);
            filter = Filter::from_bytes(&filter.to_bytes().unwrap(), None).unwrap();
        }
        let clock = filter.clock().unwrap();
        assert_eq!((clock.duration, clock.now), (duration, now));
    }
}

#[test]
fn the_rate_holds_when_every_generation_takes_all_the_keys() {
    for generations in [2, 5] {
        let mut filter = timed(20_000, 0.01, generations);
        filter.start_clock(u64::from(generations) - 1, 0).unwrap();
        for now in 0..10 {
            filter.advance(now).unwrap();
            filter = with_keys(filter, now * 20_000..(now + 1) * 20_000);
        }
        assert_near(
            measured_rate(&filter, 500_000),
            0.01,
            noise(0.01, 500_000) + 3e-4,
        );
        assert_near(filter.estimated_rate(), 0.01, 5e-4);
        assert!(!filter.is_overfull());
    }
}

#[test]
fn a_flood_is_kept_and_reported() {
    let mut filter = timed(1000, 0.01, 2);
    filter.start_clock(60, 0).unwrap();
    let mut filter = with_keys(filter, 0..50_000);
    filter.advance(60).unwrap();
    assert_holds(&filter, 0..50_000);
    assert!(filter.is_overfull());
    filter.advance(u64::MAX).unwrap();
    assert!(!filter.is_overfull() && filter.estimated_keys() == 0.0);
}

#[test]
fn the_clock_starts_once_and_outlives_a_clear() {
    let mut filter = with_keys(timed(10, 0.01, 2), 0..5);
    assert_eq!(filter.advance(1), Err(Error::NoClock));
    assert_eq!(filter.contains_at(1, 1), Err(Error::NoClock));
    assert_eq!(filter.start_clock(0, 1), Err(Error::InvalidClock));
    filter.start_clock(10, 1000).unwrap();
    assert_eq!(filter.start_clock(10, 1000), Err(Error::InvalidClock));
    assert_eq!(filter.advance(1010), Ok(true));
    assert_eq!(filter.advance(1010), Ok(false));
    assert_holds(&filter, 0..5);
    filter.clear();
    assert_eq!(
        (filter.contains(1), filter.clock().unwrap().now),
        (false, 1010)
    );
}

#[test]
fn a_filter_on_the_wall_clock_keeps_itself_current() {
    use bloomwire::ClockUnit;
    for &unit in &ClockUnit::ALL[1..] {
        let minute = (60_000_000_000 / unit.length().unwrap().as_nanos()) as u64;
        let (mut filter, then) = (
            empty(Kind::Timed, 100, 1e-6),
            unit.now().unwrap() - 180 * minute,
        );
        filter.start_clock(minute, then).unwrap();
        filter.insert("old").unwrap();
        assert!(
            filter.contains("old"),
            "a clock with no unit answers at its own time"
        );

        filter.set_clock_unit(unit).unwrap();
        assert_eq!(
            filter.set_clock_unit(ClockUnit::Own),
            Err(Error::InvalidClock)
        );
        assert_eq!(filter.insert_at("replayed", then), Ok(true));
        assert_eq!(filter.clock().unwrap().now, then);
        let mut filter = Filter::from_bytes(&filter.to_bytes().unwrap(), None).unwrap();
        assert!(!filter.contains("old"));
        filter.insert_batch(&["new"]).unwrap();
        assert_eq!(filter.contains_at("new", unit.now().unwrap()), Ok(true));
        assert!(filter.contains("new") && !filter.contains("old"));
    }
    let mut filter = empty(Kind::Timed, 100, 0.01);
    filter
        .start_wall_clock(std::time::Duration::from_micros(1500))
        .unwrap();
    let clock = filter.clock().unwrap();
    assert_eq!((clock.duration, clock.unit), (2, ClockUnit::Millis));
}

#[test]
fn a_tick_may_wrap_and_a_time_far_behind_is_reported() {
    let mut filter = empty(Kind::Timed, 100, 1e-6);
    filter.start_clock(1000, 0).unwrap();
    assert_eq!(filter.advance_tick(u32::MAX), Ok(false));
    for tick in [1 << 30, 1 << 31, 3 << 30, u32::MAX - 400] {
        assert_eq!(filter.advance_tick(tick), Ok(true));
    }
    filter.insert("packet").unwrap();
    assert_eq!(filter.advance(599), Err(Error::ClockBehind));
    assert_eq!(filter.advance_tick(599), Ok(true));
    assert_eq!(filter.advance_tick(u32::MAX), Ok(false));
    assert_eq!(filter.advance_tick(u32::MAX - 401), Err(Error::ClockBehind));
    assert!(filter.contains("packet"));
    filter.advance_tick(1600).unwrap();
    assert!(!filter.contains("packet"));
}
