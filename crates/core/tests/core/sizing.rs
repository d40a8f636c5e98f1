use bloomwire::{Error, Filter, Geometry, Hasher, Kind, Sizing, plan, textbook};

use crate::*;

#[test]
fn the_textbook_figures() {
    let million = textbook(1_000_000, 0.01).unwrap();
    assert_eq!((million.bits, million.hashes), (9_585_059, 7));
    assert_near(million.mib, 1.142_628_074, 1e-9);
    assert_near(million.bits_per_key, 9.585_059, 1e-9);
    assert_eq!(textbook(250_000, 0.01).unwrap().bits, 2_396_265);
    assert_eq!(textbook(2_000_000, 0.01).unwrap().bits, 19_170_117);
    assert_eq!(textbook(0, 0.01), textbook(1, 0.01));
    assert_eq!(textbook(100, 0.9).unwrap().hashes, 1);
    assert_eq!(textbook(u64::MAX, 1e-9), Err(Error::TooLarge));
}

#[test]
fn the_bytes_at_no_keys_are_the_geometrys_own() {
    for &kind in Kind::ALL {
        let geometry = plan(kind, 1000, 0.01).unwrap();
        assert_eq!(geometry.bytes_at(0), geometry.bytes(), "{kind}");
    }
}

#[test]
fn a_plan_is_the_smallest_that_holds_its_rate() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let (keys, rate) = (
            10f64.powf(rng.f64() * 10.0) as u64,
            10f64.powf(-0.01 - rng.f64() * 7.0),
        );
        for kind in kinds_with(Ability::Merge) {
            let planned = plan(kind, keys, rate).unwrap();
            assert!(planned.rate_at(keys) <= rate);
            let smaller = Sizing::new()
                .kind(kind)
                .keys(keys)
                .bytes(planned.bytes() - 1)
                .hashes(planned.hashes())
                .plan();
            assert!(
                smaller.is_err() || smaller.unwrap().rate() > rate,
                "{planned:?}"
            );
        }
    }
}

#[test]
fn each_kind_is_sized_by_its_own_model() {
    let bits = |kind, rate| {
        plan(kind, 10_000_000, rate)
            .map(|g| (g.bytes() as f64 * 8e-7, g.hashes()))
            .unwrap()
    };
    for (kind, rate, bits_per_key, hashes) in [
        (Kind::Classic, 0.01, 9.59, 7),
        (Kind::Classic, 0.001, 14.38, 10),
        (Kind::Counting, 0.01, 38.37, 7),
        (Kind::Blocked, 0.1, 4.89, 4),
        (Kind::Blocked, 0.01, 10.10, 8),
        (Kind::Blocked, 0.001, 15.72, 8),
        (Kind::Blocked, 0.0001, 23.01, 16),
        (Kind::Window, 0.01, 16.64, 9),
    ] {
        assert_near(bits(kind, rate).0, bits_per_key, 0.02);
        assert_eq!(bits(kind, rate).1, hashes);
    }
}

#[test]
fn a_small_filters_default_kind_depends_on_the_rate_alone() {
    for (rate, kind) in [
        (0.11, Kind::Classic),
        (0.1, Kind::Blocked),
        (0.001, Kind::Blocked),
        (0.0009, Kind::Classic),
    ] {
        for keys in [1, 1000, 500_000] {
            assert_eq!(Filter::new(keys, rate).unwrap().geometry().kind(), kind);
            assert_eq!(
                Sizing::new().keys(keys).rate(rate).plan().unwrap().kind(),
                kind
            );
        }
    }
    let by_bits = |bits| {
        Sizing::new()
            .keys(1000)
            .bits_per_key(bits)
            .plan()
            .unwrap()
            .kind()
    };
    assert_eq!(
        [by_bits(2.0), by_bits(10.0), by_bits(30.0)],
        [Kind::Classic, Kind::Blocked, Kind::Classic]
    );
    assert_eq!(
        Sizing::new()
            .keys(1000)
            .rate(0.01)
            .hashes(5)
            .plan()
            .unwrap()
            .kind(),
        Kind::Classic
    );
}

#[test]
fn any_two_of_keys_rate_and_size_give_the_third() {
    for kind in [Kind::Classic, Kind::Blocked, Kind::Counting, Kind::Window] {
        let planned = plan(kind, 100_000, 0.01).unwrap();
        let sized = Sizing::new().kind(kind).bytes(planned.bytes() + 7);
        let (for_rate, for_keys) = (
            sized.keys(100_000).plan().unwrap(),
            sized.rate(0.01).plan().unwrap(),
        );
        for solved in [for_rate, for_keys] {
            assert_eq!(
                (solved.cells(), solved.hashes()),
                (planned.cells(), planned.hashes())
            );
        }
        assert!((0.0099..=0.01).contains(&for_rate.rate()), "{for_rate:?}");
        assert!(
            (100_000..100_100).contains(&for_keys.capacity()),
            "{for_keys:?}"
        );

        let bytes = Sizing::new()
            .kind(kind)
            .keys(1000)
            .bits_per_key(12.3)
            .plan()
            .unwrap()
            .bytes();
        assert!((1538..1538 + 128).contains(&bytes), "{bytes}");
    }
}

#[test]
fn a_large_plan_is_right_or_refused_and_never_wraps() {
    let geometry = plan(Kind::Classic, 536_870_912, 0.001).unwrap();
    assert_near(geometry.bytes() as f64, 965e6, 1e6);
    let huge = plan(Kind::Classic, 4_000_000_000, 0.001).unwrap();
    let refusal = if cfg!(target_pointer_width = "64") {
        Error::BufferTooSmall
    } else {
        Error::TooLarge
    };
    assert_eq!(
        Filter::init(huge, Hasher::default(), &mut [0; 64]).unwrap_err(),
        refusal
    );
}

#[test]
fn the_limits_themselves_are_allowed() {
    let most = (1 << 48) - 1;
    for (kind, cells, hashes) in [
        (Kind::Classic, most, 64),
        (Kind::Blocked, (1 << 41) - 512, 16),
    ] {
        assert!(Geometry::new(kind, cells, hashes, 0, most, 1.0).is_ok());
    }
    let sizing = |kind: Kind| Sizing::new().kind(kind);
    let ring = sizing(Kind::Window).generations(255).keys(1000);
    assert!(ring.bytes(most).plan().is_ok());
    let crowded = sizing(Kind::Classic).bytes(most / 8).rate(0.9).plan();
    assert_eq!(crowded.map(|plan| plan.capacity()), Ok(most));
    let largest = Geometry::new(Kind::Classic, most - 63, 1, 0, 0, 0.0).unwrap();
    let rated = sizing(Kind::Classic)
        .hashes(1)
        .rate(largest.rate_at(1 << 40));
    assert_eq!(
        rated.keys(1 << 40).plan().map(|plan| plan.cells()),
        Ok(most - 63)
    );
    // These are refused for another reason than the count.
    assert_eq!(
        plan(Kind::Scalable, most, 1e-6),
        Err(Error::RateUnreachable)
    );
    let cuckoo = |keys: u64| sizing(Kind::Cuckoo).keys(keys).bytes(1000).plan();
    assert_eq!(cuckoo(most), Err(Error::InvalidGeometry));
    assert_eq!(cuckoo(most + 1), Err(Error::TooLarge));
    assert_eq!(cuckoo(most + 2), Err(Error::TooLarge));
    for kind in [Kind::Classic, Kind::Cuckoo] {
        // Colliding digests may take half of the rate.
        let least = 2f64.powi(10 - 62);
        assert!(plan(kind, 1 << 10, least).is_ok());
        assert_eq!(
            plan(kind, 1 << 10, least.next_down()),
            Err(Error::RateUnreachable)
        );
    }
    let roomy = Sizing::new().kind(Kind::Classic).keys(1).bytes(16);
    assert_eq!(roomy.plan().map(|plan| plan.hashes() >= 63), Ok(true));
}

#[test]
fn odd_requests_give_working_filters() {
    for &kind in Kind::ALL {
        assert_eq!(plan(kind, 0, 0.01), plan(kind, 1, 0.01));
        for (keys, rate) in [
            (0, 0.01),
            (3, 0.99),
            (1, 1.0 - f64::EPSILON),
            (100_000, 0.999),
            (3, 1e-12),
        ] {
            assert_holds(
                &holding(kind, xxh3(), keys, rate, &Vec::from_iter(0..keys.max(1))),
                0..keys.max(1),
            );
        }
    }
}

#[test]
fn impossible_requests_are_errors() {
    for &kind in Kind::ALL {
        for rate in [0.0, -0.0, 1.0, -0.5, 2.0, f64::NAN, f64::INFINITY] {
            assert_eq!(plan(kind, 10, rate), Err(Error::InvalidRate));
            assert_eq!(textbook(10, rate), Err(Error::InvalidRate));
        }
        for (keys, rate) in [(1, 1e-19), (1, 5e-324), (1_000_000_000, 1e-11)] {
            assert_eq!(
                plan(kind, keys, rate).err(),
                // One whole digest gives this rate.
                ((kind, rate) != (Kind::Elastic, 1e-19)).then_some(Error::RateUnreachable),
                "{kind}"
            );
        }
        for keys in [1 << 48, u64::MAX] {
            let error = plan(kind, keys, 0.01).unwrap_err();
            assert!(
                matches!(error, Error::TooLarge | Error::RateUnreachable),
                "{kind}"
            );
        }
    }
    for &kind in Kind::ALL
        .iter()
        .filter(|kind| !matches!(kind, Kind::Scalable | Kind::Elastic))
    {
        let keys = Sizing::new().kind(kind).keys(10);
        for bits in [0.0, -1.0, f64::NAN].map(|bits| keys.bits_per_key(bits)) {
            assert_eq!(bits.plan(), Err(Error::InvalidGeometry), "{bits:?}");
            assert_eq!(bits.rate(0.1).plan(), Err(Error::InvalidSizing), "{bits:?}");
        }
    }
    assert!(Error::InvalidRate.to_string().contains(" p "));

    let keys = Sizing::new().keys(10);
    for sizing in [
        keys,
        keys.rate(0.1).bytes(64),
        keys.bytes(64).bits_per_key(8.0),
        keys.bytes(999).kind(Kind::Scalable),
    ] {
        assert_eq!(sizing.plan(), Err(Error::InvalidSizing));
    }
    let rated = keys.rate(0.1);
    for sizing in [
        keys.bytes(7),
        keys.bytes(63).kind(Kind::Blocked),
        keys.bits_per_key(0.0),
        keys.bits_per_key(f64::NAN),
        rated.hashes(0),
        rated.hashes(65),
        rated.hashes(5).kind(Kind::Blocked),
        rated.hashes(2).kind(Kind::Scalable),
        rated.generations(3),
        rated.generations(3).kind(Kind::Counting),
        rated.generations(3).kind(Kind::Scalable),
        rated.generations(1).kind(Kind::Timed),
        rated.generations(1).kind(Kind::Window),
    ] {
        assert_eq!(sizing.plan(), Err(Error::InvalidGeometry), "{sizing:?}");
    }
    assert_eq!(keys.bytes(u64::MAX).plan(), Err(Error::TooLarge));
    assert_eq!(
        keys.bits_per_key(f64::INFINITY).plan(),
        Err(Error::TooLarge)
    );
    assert_eq!(
        Sizing::new().bytes(8).rate(1e-15).plan(),
        Err(Error::RateUnreachable)
    );
}

#[test]
fn a_geometry_given_outright_is_checked() {
    // An elastic filter's cells are no size.
    for &kind in Kind::ALL.iter().filter(|&&kind| kind != Kind::Elastic) {
        let g = plan(kind, 1000, 0.01).unwrap();
        let new = |cells, capacity, rate| {
            Geometry::new(kind, cells, g.hashes(), g.generations(), capacity, rate)
        };
        assert_eq!(new(g.cells(), 1000, 0.01), Ok(g));
        assert_eq!(new(0, 1000, 0.01), Err(Error::InvalidGeometry));
        assert_eq!(new(1 << 48, 1000, 0.01), Err(Error::TooLarge));
        assert_eq!(new(u64::MAX - 511, 1000, 0.01), Err(Error::TooLarge));
        assert_eq!(new(g.cells(), 1 << 48, 0.01), Err(Error::TooLarge));
        assert_eq!(new(g.cells(), 1000, -0.01), Err(Error::InvalidRate));
        assert_eq!(
            new(g.cells() + 1, 1000, 0.01).is_err(),
            matches!(kind, Kind::Blocked | Kind::Scalable | Kind::Static),
            "{kind}"
        );
        assert_eq!(
            new(g.cells(), 0, 0.0).is_err(),
            matches!(kind, Kind::Window | Kind::Timed | Kind::Scalable),
            "{kind}"
        );
    }
    assert_eq!(
        Geometry::new(Kind::Blocked, 1 << 41, 8, 0, 0, 0.0),
        Err(Error::TooLarge)
    );
    // Two faults at once do not cancel.
    assert_eq!(
        Geometry::new(Kind::Blocked, 513, 8, 1, 0, 0.0),
        Err(Error::InvalidGeometry)
    );
    assert_eq!(
        Geometry::new(Kind::Window, 1 << 47, 8, 16, 1 << 48, 0.0),
        Err(Error::TooLarge)
    );
    assert_eq!(
        Geometry::new(Kind::Window, 1 << 47, 8, 255, 1, 0.0),
        Err(Error::TooLarge)
    );
}

#[test]
fn a_large_filter_is_blocked_down_to_one_in_a_million() {
    for keys in [600_000, 20_000_000, 10_000_000_000] {
        for rate in [9e-4, 1e-4, 1e-5, 1e-6] {
            let chosen = Sizing::new().keys(keys).rate(rate).plan().unwrap();
            let classic = plan(Kind::Classic, keys, rate).unwrap();
            assert_eq!(Ok(chosen), plan(Kind::Blocked, keys, rate));
            assert!(chosen.bytes() as f64 <= 1.4 * classic.bytes() as f64);

            let sized = Sizing::new().bytes(chosen.bytes());
            for request in [sized.keys(keys), sized.rate(rate)] {
                assert_eq!(request.plan().unwrap().kind(), Kind::Blocked);
            }
        }
        for rate in [0.11, 1e-7] {
            assert_eq!(Kind::default_for(keys, rate), Kind::Classic);
        }
    }
    let blocked = plan(Kind::Blocked, 600_000, 1e-4).unwrap();
    assert_eq!(bloomwire::bytes!(600_000, 1e-4) as u64, blocked.bytes());
}
