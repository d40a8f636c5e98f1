use bloomwire::{Digest, Error, Field, Filter, Geometry, Guard, Hasher, KeyType, Kind};

use crate::*;

#[test]
fn a_union_equals_one_build_and_an_intersection_keeps_what_is_shared() {
    for kind in kinds_with(Ability::Merge) {
        let part = |keys| with_keys(empty(kind, 30_000, 0.01), keys);
        let mut union = part(0..10_000);
        union.union(&part(10_000..30_000)).unwrap();
        assert_eq!(union, part(0..30_000));

        let (mut a, b) = (part(0..20_000), part(15_000..30_000));
        assert_near(a.estimated_union(&b).unwrap(), 30_000.0, 300.0);
        assert_near(a.estimated_intersection(&b).unwrap(), 5000.0, 300.0);
        assert!(
            (0.0..50.0).contains(
                &part(0..999)
                    .estimated_intersection(&part(1000..2000))
                    .unwrap()
            )
        );
        a.intersect(&b).unwrap();
        assert_holds(&a, 15_000..20_000);
        assert!(count_present(&a, 0..15_000) < 30);
    }
}

#[test]
fn filters_that_differ_name_the_field_and_stay_unchanged() {
    let make = |kind, cells, hashes, hasher| {
        let geometry = Geometry::new(kind, cells, hashes, 0, 9, 0.1).unwrap();
        let mut filter = Filter::create(geometry, hasher).unwrap();
        filter.insert("8 bytes!").unwrap();
        filter
    };
    let sip = Hasher::default();
    let hashed = |hasher| make(Kind::Classic, 512, 4, hasher);
    let wrong_kind = Error::WrongKind {
        expected: Kind::Classic,
        found: Kind::Blocked,
    };
    let wrong_hash = Error::WrongHash {
        expected: sip.hash(),
        found: xxh3().hash(),
    };
    let named = [
        (make(Kind::Blocked, 512, 4, sip), wrong_kind, "blocked"),
        (hashed(xxh3()), wrong_hash, "xxh3"),
    ];
    let fields = [
        (hashed(sip.with_verbatim(true)), Field::KeyRules, "verbatim"),
        (make(Kind::Classic, 511, 4, sip), Field::Size, "size"),
        (make(Kind::Classic, 512, 5, sip), Field::Hashes, "(k)"),
        (hashed(sip.with_seed(1)), Field::Seed, "seed"),
        (
            hashed(sip.with_secret(&SECRET).unwrap()),
            Field::Secret,
            "secret",
        ),
        (
            hashed(sip.with_secret(&[0; 16]).unwrap()),
            Field::Secret,
            "secret",
        ),
        (
            hashed(sip.with_ignore_case(true)),
            Field::KeyRules,
            "key rules",
        ),
        (hashed(sip.with_prefix(3)), Field::KeyRules, "key rules"),
        (hashed(sip.with_key_length(8)), Field::KeyRules, "key rules"),
        (
            hashed(sip.with_key_type(KeyType::Hex)),
            Field::KeyRules,
            "key rules",
        ),
    ]
    .map(|(other, field, word)| (other, Error::Mismatch(field), word));
    for (other, error, word) in named.into_iter().chain(fields) {
        let mut filter = hashed(sip);
        assert_eq!(
            (filter.union(&other), filter.intersect(&other)),
            (Err(error), Err(error))
        );
        assert_eq!(filter.estimated_intersection(&other), Err(error));
        assert_eq!(filter, hashed(sip));
        assert!(error.to_string().contains(word));
    }
}

#[test]
fn a_merge_keeps_the_first_filters_plan_and_metadata() {
    let make = |capacity, rate, metadata: &[u8]| {
        let mut filter = Filter::create(
            Geometry::new(Kind::Classic, 999, 3, 0, capacity, rate).unwrap(),
            xxh3(),
        )
        .unwrap();
        filter.set_metadata(metadata).unwrap();
        filter
    };
    let mut first = make(10, 0.1, b"first");
    first.union(&make(20, 0.2, b"second")).unwrap();
    assert_eq!(first, make(10, 0.1, b"first"));
}

#[test]
fn folding_to_a_divisor_equals_a_rebuild() {
    for kind in crate::cell_kinds() {
        let build = |cells| {
            with_keys(
                Filter::create(Geometry::new(kind, cells, 4, 0, 200, 0.0).unwrap(), xxh3())
                    .unwrap(),
                0..200,
            )
        };
        for parts in [2, 3, 10] {
            let (mut folded, rebuilt) = (build(parts * 1536), build(1536));
            folded.fold_to(rebuilt.payload().len() as u64).unwrap();
            assert_eq!(folded.payload(), rebuilt.payload());
            assert_eq!(folded.geometry().rate(), rebuilt.geometry().rate_at(200));
            folded.fold_to(u64::MAX).unwrap();
            assert_eq!(folded.payload(), rebuilt.payload());
        }
    }
}

#[test]
fn folding_goes_as_far_as_the_rate_allows() {
    for kind in crate::cell_kinds() {
        for (planned, keys) in [
            (1_000_003, 50_000),
            (130_001, 50_000),
            (100_000, 50_000),
            (5000, 30),
            (5000, 0),
        ] {
            let original = with_keys(empty(kind, planned, 0.01), 0..keys);
            let mut filter = original.clone();
            filter.fold(0.011).unwrap();
            assert_holds(&filter, 0..keys);
            assert!(
                filter.estimated_rate() <= 0.011 && !filter.is_overfull(),
                "{filter:?}"
            );
            assert!(measured_rate(&filter, 300_000) <= 0.011 + noise(0.011, 300_000));
            assert_eq!(
                Filter::view(&filter.to_bytes().unwrap(), None).unwrap(),
                filter
            );
            assert_eq!(filter.geometry().rate(), 0.011);

            let mut further = original;
            if further
                .fold_to(filter.payload().len() as u64 * 9 / 10)
                .is_ok()
                && keys > 0
            {
                assert!(further.estimated_rate() > 0.011, "{filter:?}");
            }
        }
        let mut full = with_keys(empty(kind, 1000, 0.01), 0..1000);
        let before = full.clone();
        assert_eq!(full.fold(0.001), Err(Error::RateUnreachable));
        assert_eq!(full.fold(1.0), Err(Error::InvalidRate));
        assert_eq!(full, before);
    }
}

#[test]
fn folding_to_part_of_a_word_clears_the_rest_of_it() {
    for kind in [Kind::Classic, Kind::Counting] {
        let rebuilt = with_keys(sized(kind, 101, 3), 0..30);
        let mut folded = with_keys(sized(kind, 303, 3), 0..30);
        folded.fold(rebuilt.estimated_rate() * 1.001).unwrap();
        assert_eq!(folded.geometry().cells(), 101);
        assert_eq!(folded.payload(), rebuilt.payload());

        let before = folded.clone();
        folded.fold_to(before.payload().len() as u64).unwrap();
        assert_eq!(folded, before);
    }
}

#[test]
fn folding_holds_its_rate_when_the_start_of_the_filter_is_unlike_the_rest() {
    let mut rng = fastrand::Rng::with_seed(8);
    let upper_half: Vec<Digest> = (0..20_000)
        .map(|_| Digest::from_bytes(rng.u64(1 << 63..).to_le_bytes()))
        .collect();
    // A prime size folds to just within the rate. Halving the other would pass it.
    for (cells, rates) in [(1_048_583, 0.0445..=0.045), (1 << 20, 0.018..=0.03)] {
        let mut filter = sized(Kind::Classic, cells, 1);
        filter.insert_batch(&upper_half).unwrap();
        filter.fold(*rates.end()).unwrap();
        assert!(rates.contains(&filter.estimated_rate()), "{filter:?}");
        assert!(upper_half.iter().all(|&digest| filter.contains(digest)));
    }
}

#[test]
fn filters_are_equal_only_if_their_files_are() {
    let filter = empty(Kind::Classic, 10, 0.01);
    let mut noted = filter.clone();
    noted.set_metadata(b"note").unwrap();
    for other in [
        noted,
        with_keys(filter.clone(), 0..1),
        empty(Kind::Classic, 11, 0.01),
        Filter::create(*filter.geometry(), Hasher::default()).unwrap(),
    ] {
        assert_ne!(other, filter);
    }
}

#[test]
fn a_guard_confirms_every_maybe_and_counts() {
    let mut guard = Guard::new(with_keys(empty(Kind::Blocked, 1000, 0.05), 0..1000));
    let mut lookups = 0;
    for key in 0..11_000u64 {
        let found = guard.get(key, |key| {
            lookups += 1;
            (key < 1000).then_some(key)
        });
        assert_eq!(found, (key < 1000).then_some(key));
    }
    assert_eq!(
        guard.try_get(1, |_| Err::<Option<()>, _>("offline")),
        Err("offline")
    );
    let counts = guard.counts();
    assert_eq!(
        (counts.found, counts.false_positives),
        (1000, count_present(guard.filter(), 1000..11_000))
    );
    assert_eq!(counts.skipped, 11_000 - lookups);
    assert!(counts.false_positives > 300 && counts.skipped > 9000);
}

#[test]
fn folding_finds_a_divisor_that_beats_the_sizes_around_it() {
    for kind in crate::cell_kinds() {
        let small = plan(kind, 2000, 0.009).unwrap();
        let cells = small.cells() * 3;
        let mut filter = with_keys(sized(kind, cells, small.hashes()), 0..2000);
        filter.fold(0.011).unwrap();
        assert_eq!(filter.geometry().cells(), small.cells(), "{kind}");
        assert_holds(&filter, 0..2000);
    }
}

#[test]
fn a_filter_folds_to_the_very_rate_that_it_has() {
    let mut filter = with_keys(sized(Kind::Blocked, 512, 8), 0..40);
    let before = filter.clone();
    assert_eq!(filter.fold(before.estimated_rate()), Ok(()));
    assert_eq!(filter.payload(), before.payload());
}

/// Filters that are folded alike must still merge, so the sizes may not drift.
#[test]
fn folding_always_chooses_the_same_size() {
    let folded = |mut filter: Filter, rate: f64| {
        filter.fold(rate).unwrap();
        assert!(filter.estimated_rate() <= rate);
        filter.geometry().cells()
    };
    for (cells, keys, least) in [(448, 3, 32), (3904, 20, 122)] {
        assert_eq!(
            folded(with_keys(sized(Kind::Classic, cells, 3), 0..keys), 0.1),
            least
        );
    }
    // The end is a little fuller than the start, from which the search samples.
    let at_the_end = (8000..8300).map(|key| spread(key) | 15 << 60);
    let digests = Vec::from_iter((0..8000).map(spread).chain(at_the_end).map(digest));
    for (cells, rate, least) in [(1_000_003, 0.03, 373_376), (600_000, 0.027, 600_000)] {
        let mut filter = sized(Kind::Classic, cells, 1);
        filter.insert_batch(&digests).unwrap();
        assert_eq!(folded(filter, rate), least);
    }
}
