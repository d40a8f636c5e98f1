//! Bare payloads, their plans, and the estimates in integers.

use bloomwire::{Error, Field, Filter, Geometry, Hasher, Kind, Sizing};

use crate::{STRANGERS, empty, kinds_with};

fn filled(geometry: Geometry, seed: u64, keys: std::ops::Range<u64>) -> Filter {
    let mut filter = Filter::create(geometry, Hasher::default().with_seed(seed)).unwrap();
    for key in keys {
        filter.insert(key).unwrap();
    }
    filter
}

fn classic(cells: u64, hashes: u8) -> Geometry {
    Geometry::new(Kind::Classic, cells, hashes, 0, 0, 0.0).unwrap()
}

#[test]
fn payloads_of_every_size_are_read_and_united() {
    for cells in 1..=200 {
        let made = |keys| filled(classic(cells, 3), 0, keys);
        let (mut ours, theirs) = (made(0..5), made(5..9));
        let bare = theirs.bare().unwrap();
        assert_eq!(bare.len() as u64, cells.div_ceil(8));
        ours.union_bare(bare).unwrap();
        assert_eq!(ours.payload(), made(0..9).payload());
        ours.read_bare(bare).unwrap();
        assert_eq!(ours.payload(), theirs.payload());

        for len in [0, bare.len() - 1, bare.len() + 1] {
            let wrong = Err(Error::Mismatch(Field::Size));
            assert_eq!(ours.read_bare(&vec![255; len]), wrong);
            assert_eq!(ours.union_bare(&vec![255; len]), wrong);
        }
        assert_eq!(ours.payload(), theirs.payload());

        ours.union_bare(&vec![255; bare.len()]).unwrap();
        let set: u32 = ours.payload().iter().map(|byte| byte.count_ones()).sum();
        assert_eq!(u64::from(set), cells, "spare bits stay clear");
    }
}

#[test]
fn other_kinds_have_no_bare_payload() {
    for kind in kinds_with(bloomwire::Ability::Insert).filter(|&kind| kind != Kind::Classic) {
        let mut filter = empty(kind, 10, 0.01);
        let payload = filter.payload().to_vec();
        assert_eq!(filter.bare(), Err(Error::Unsupported));
        assert_eq!(filter.bare_keys(), Err(Error::Unsupported));
        assert_eq!(filter.union_bare(&payload), Err(Error::Unsupported));
        let sizing = Sizing::new().kind(kind).keys(10).rate(0.01);
        assert_eq!(sizing.plan_bare(), Err(Error::Unsupported));
    }
}

#[test]
fn a_plan_takes_its_budget_to_the_byte_and_keeps_its_rate() {
    for bytes in 1..=40 {
        let by_keys = Sizing::new().bytes(bytes).keys(bytes).plan_bare().unwrap();
        let by_rate = Sizing::new().bytes(bytes).rate(0.2).plan_bare().unwrap();
        for geometry in [by_keys, by_rate] {
            assert_eq!(geometry.cells(), 8 * bytes);
            let passed = (0..100).map(|seed| {
                let filter = filled(geometry, seed, 0..geometry.capacity());
                let strangers = STRANGERS..STRANGERS + 100;
                strangers.filter(|key| filter.contains(key)).count()
            });
            let (passed, most) = (passed.sum::<usize>() as f64, 1e4 * geometry.rate());
            assert!(passed < most + 4.0 * most.sqrt(), "{geometry:?}: {passed}");
        }
    }
    let tiny = Sizing::new().bytes(1);
    assert_eq!(tiny.rate(1e-6).plan_bare(), Err(Error::RateUnreachable));
    assert_eq!(tiny.rate(2.0).plan_bare(), Err(Error::InvalidRate));
    assert_eq!(tiny.plan_bare(), Err(Error::InvalidSizing));
    let one = Sizing::new().keys(1);
    assert_eq!(one.bytes(0).plan_bare(), Err(Error::InvalidGeometry));
    assert_eq!(one.bytes(u64::MAX).plan_bare(), Err(Error::TooLarge));
    assert_eq!(one.bits_per_key(17.0).plan_bare().unwrap().cells(), 24);
}

#[test]
fn a_plan_for_keys_and_a_rate_has_no_byte_to_spare() {
    for (keys, rate) in (1..60).flat_map(|keys| [(keys, 0.3), (keys, 0.01), (keys, 1e-6)]) {
        let sizing = Sizing::new().keys(keys);
        let least = sizing.rate(rate).plan_bare().unwrap();
        assert!(least.rate() == rate && least.rate_at(keys) <= rate);
        let smaller = sizing.bytes(least.cells() / 8 - 1).plan_bare();
        assert!(least.cells() == 8 || smaller.unwrap().rate() > rate);
    }
}

#[test]
fn the_estimate_in_integers_is_the_usual_one_rounded() {
    for (cells, hashes) in [(1, 1), (8, 1), (8, 2), (104, 5), (192, 7), (100_003, 13)] {
        for tenths in [0, 1, 3, 10, 30, 200] {
            let keys = cells * tenths / (10 * u64::from(hashes));
            let filter = filled(classic(cells, hashes), 1, 0..keys);
            let (whole, usual) = (filter.bare_keys().unwrap(), filter.estimated_keys());
            assert!((whole as f64 - usual).abs() <= 1.0, "{whole} for {usual}");
        }
    }
}

#[test]
fn a_packet_is_overfull_at_three_times_its_keys_and_not_at_its_keys() {
    let geometry = Sizing::new().bytes(24).keys(20).plan_bare().unwrap();
    for seed in 0..200 {
        assert_eq!(filled(geometry, seed, 0..20).bare_is_overfull(), Ok(false));
        assert_eq!(filled(geometry, seed, 0..60).bare_is_overfull(), Ok(true));
    }
    let unplanned = filled(classic(192, 7), 0, 0..60);
    assert_eq!(unplanned.bare_is_overfull(), Ok(false));
}
