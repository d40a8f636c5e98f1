//! The static kind and its builder.

use bloomwire::raw::Round;
use bloomwire::{Builder, Digest, Error, External, Filter, Kernel, Kind, Sizing, plan};
use serde_json::Value;

use crate::{STRANGERS, assert_holds, assert_near, count_present, measured_rate, noise, xxh3};

type Keys = std::ops::Range<u64>;

fn builder(rate: f64, members: Keys, never: Keys) -> Builder {
    let mut builder = Builder::new(rate, xxh3()).unwrap();
    builder.insert_batch(&members.collect::<Vec<_>>()).unwrap();
    builder.exclude_batch(&never.collect::<Vec<_>>()).unwrap();
    builder
}

fn plain(keys: u64, rate: f64) -> Filter {
    builder(rate, 0..keys, 0..0).build().unwrap()
}

fn exact(keys: u64, never: u64, rate: f64) -> Filter {
    builder(rate, 0..keys, keys..keys + never).build().unwrap()
}

fn bits_a_key(filter: &Filter) -> f64 {
    8.0 * filter.file_len() as f64 / filter.geometry().capacity() as f64
}

fn digest(value: u64) -> Digest {
    Digest::from_bytes(value.to_le_bytes())
}

#[test]
fn every_small_set_builds_and_keeps_its_rate() {
    for keys in (0..140).chain([1023, 1024, 1025, 2049]) {
        for rate in [0.9, 0.5, 0.3, 0.01, 1e-15] {
            let filter = plain(keys, rate);
            assert_holds(&filter, 0..keys);
            assert_eq!(filter.geometry().capacity(), keys);
            assert!(filter.estimated_rate() <= rate, "{filter:?}");
            assert_eq!(
                Filter::view(&filter.to_bytes().unwrap(), None).unwrap(),
                filter
            );
        }
    }
}

#[test]
fn the_measured_rate_is_the_one_stated() {
    let queries = 400_000;
    for keys in [1, 10, 100, 300, 5000] {
        for rate in [0.7, 0.1, 0.01] {
            let filter = plain(keys, rate);
            let stated = filter.estimated_rate();
            assert_near(
                measured_rate(&filter, queries),
                stated,
                noise(stated, queries),
            );
        }
    }
    assert_near(plain(100_000, 0.01).estimated_rate(), 0.01, 1e-5);
}

#[test]
fn no_keys_give_a_filter_that_passes_nothing() {
    for mut filter in [plain(0, 0.01), exact(0, 100, 0.01), plain(5000, 0.01)] {
        if filter.geometry().capacity() > 0 {
            filter.clear();
        }
        assert_eq!(filter, plain(0, 0.01));
        assert_eq!(filter.payload().len(), 32);
        assert_eq!(count_present(&filter, 0..10_000), 0);
        assert_eq!(filter.estimated_rate(), 0.0);
    }
}

#[test]
fn the_size_is_near_the_bound_and_the_plan() {
    for rate in [0.02, 0.011, 0.01, 0.0055, 0.001, 1e-6] {
        let filter = plain(100_000, rate);
        assert!(bits_a_key(&filter) <= -1.03 * f64::log2(rate), "{rate}");
        for keys in [1000, 3000, 100_000] {
            let bytes = plain(keys, rate).payload().len() as f64;
            let planned = plan(Kind::Static, keys, rate).unwrap().bytes() as f64;
            assert_near(planned / bytes, 1.0, 0.01);
            assert!(bytes < plan(Kind::Classic, keys, rate).unwrap().bytes() as f64);
        }
    }
}

#[test]
fn a_plan_solves_for_the_rate_or_the_keys() {
    let sizing = Sizing::new().kind(Kind::Static);
    let bytes = plan(Kind::Static, 1_000_000, 0.01).unwrap().bytes();
    assert_near(
        sizing.keys(1_000_000).bytes(bytes).plan().unwrap().rate(),
        0.01,
        1e-5,
    );
    assert_near(
        sizing.rate(0.01).bytes(bytes).plan().unwrap().capacity() as f64,
        1e6,
        100.0,
    );
    assert_near(
        sizing
            .keys(1_000_000)
            .bits_per_key(6.79)
            .plan()
            .unwrap()
            .rate(),
        0.01,
        1e-4,
    );
    assert_eq!(
        sizing.keys(1000).bytes(8).plan(),
        Err(Error::InvalidGeometry)
    );
    assert_eq!(sizing.keys(1000).plan(), Err(Error::InvalidSizing));
    assert_eq!(plan(Kind::Static, 1 << 37, 0.01), Err(Error::TooLarge));
    assert_eq!(
        plan(Kind::Static, 1 << 30, 1e-12),
        Err(Error::RateUnreachable)
    );
}

#[test]
fn the_bytes_depend_on_the_sets_alone() {
    let (keys, never) = (150_000, 250_000);
    let folder = tempfile::tempdir().unwrap();
    let expected = exact(keys, never, 0.02);
    let mut order: Vec<u64> = (0..keys + never)
        .chain((0..keys + never).step_by(3))
        .collect();
    fastrand::Rng::with_seed(1).shuffle(&mut order);
    for (threads, memory) in [(1, None), (3, Some(1 << 20)), (1, Some(0))] {
        let mut builder = Builder::new(0.02, xxh3()).unwrap();
        builder.set_threads(threads);
        if let Some(bytes) = memory {
            builder.spill_to(folder.path(), bytes).unwrap();
        }
        for &key in &order {
            if key < keys {
                builder.insert(key)
            } else {
                builder.exclude(key)
            }
            .unwrap();
        }
        assert_eq!(builder.build().unwrap(), expected);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_builder_goes_on_after_a_build() {
    let folder = tempfile::tempdir().unwrap();
    let mut builder = builder(0.01, 0..10_000, 0..0);
    builder.spill_to(folder.path(), 0).unwrap();
    for end in [20_000, 30_000] {
        builder
            .insert_batch(&(5000..end).collect::<Vec<u64>>())
            .unwrap();
        assert_eq!(builder.build().unwrap(), plain(end, 0.01));
    }
    assert!(matches!(
        builder.spill_to(folder.path().join("none"), 0),
        Err(Error::Io(_))
    ));
}

#[test]
fn digests_that_crowd_together_build() {
    let crowds = [0..20_000, u64::MAX - 3000..u64::MAX];
    let digests: Vec<_> = crowds
        .into_iter()
        .flatten()
        .chain([u64::MAX])
        .map(digest)
        .collect();
    let mut builder = Builder::new(0.01, xxh3()).unwrap();
    builder.insert_batch(&digests).unwrap();
    let filter = builder.build().unwrap();
    assert!(digests.iter().all(|digest| filter.contains(digest)));
    assert!(measured_rate(&filter, 100_000) < 0.01);
}

#[test]
fn an_exact_list_refuses_every_excluded_key() {
    for (keys, never, rate) in [
        (1, 1, 0.9),
        (3000, 5, 0.01),
        (3000, 3000, 0.5),
        (50, 90_000, 0.1),
    ] {
        let filter = exact(keys, never, rate);
        assert!(filter.is_exact() && !plain(keys, rate).is_exact());
        assert_holds(&filter, 0..keys);
        assert_eq!(count_present(&filter, keys..keys + never), 0);
        let stated = filter.estimated_rate();
        assert!(stated <= rate);
        assert_near(
            measured_rate(&filter, 400_000),
            stated,
            noise(stated, 400_000),
        );
    }
}

#[test]
fn an_exact_list_costs_little() {
    let keys = 200_000;
    assert!(bits_a_key(&exact(keys, keys, 0.001)) <= 1.02 * bits_a_key(&plain(keys, 0.001)));
    assert!(bits_a_key(&exact(10_000, 9_990_000, 0.01)) <= 12.4);
}

#[test]
fn a_key_on_both_lists_is_an_error_that_loses_nothing() {
    let hasher = xxh3().with_ignore_case(true).with_prefix(4);
    let mut builder = Builder::new(0.01, hasher).unwrap();
    builder.insert_batch(&["anna", "bert"]).unwrap();
    assert_eq!(
        builder.exclude_batch(&["carl", "BERTA"]),
        Err(Error::Conflict)
    );
    assert_eq!(builder.conflict(), hasher.digest("bert").ok());
    assert!(!builder.build().unwrap().is_exact());
    assert_eq!(builder.conflict(), None);

    builder.exclude("carl").unwrap();
    builder.insert("Carla").unwrap();
    assert_eq!(builder.build().unwrap_err(), Error::Conflict);
    assert_eq!(builder.conflict(), hasher.digest("carl").ok());
}

#[test]
fn bad_requests_are_refused() {
    for rate in [0.0, 1.0, -0.5, f64::NAN] {
        assert_eq!(Builder::new(rate, xxh3()).unwrap_err(), Error::InvalidRate);
    }
    assert_eq!(
        Builder::new(1e-30, xxh3()).unwrap_err(),
        Error::RateUnreachable
    );
    assert_eq!(
        builder(1e-18, 0..100, 0..0).build().unwrap_err(),
        Error::RateUnreachable
    );

    let mut builder = Builder::new(0.01, xxh3().with_ignore_case(true)).unwrap();
    assert_eq!(builder.insert(7), Err(Error::IntegerAsText));
    assert_eq!(builder.exclude_batch(&[7]), Err(Error::IntegerAsText));

    let mut builder = Builder::new(0.01, xxh3().with_key_length(2)).unwrap();
    assert_eq!(builder.insert_batch(&["ab", "c"]), Err(Error::KeyLength));
    assert_eq!(builder.exclude("c"), Err(Error::KeyLength));
    assert_eq!(builder.build().unwrap().geometry().capacity(), 0);
}

#[test]
fn a_static_filter_cannot_change() {
    let (mut filter, same) = (plain(100, 0.01), plain(100, 0.01));
    assert_eq!(filter.insert(500), Err(Error::Immutable));
    assert_eq!(filter.insert_batch(&[500]), Err(Error::Immutable));
    assert_eq!(filter.union(&same), Err(Error::Immutable));
    assert_eq!(filter.intersect(&same), Err(Error::Immutable));
    assert_eq!(filter.fold_to(64), Err(Error::Immutable));
    assert_eq!(
        Filter::create(*same.geometry(), xxh3()).unwrap_err(),
        Error::Immutable
    );
    assert_eq!(filter, same);
}

#[test]
fn every_kernel_and_a_callback_answer_alike() {
    let keys: Vec<u64> = (0..700).chain(STRANGERS..STRANGERS + 2000).collect();
    // The last is too large for the cache, and so is probed with fetches.
    for mut filter in [
        plain(700, 0.6),
        plain(700, 0.003),
        exact(600, 5000, 0.2),
        exact(110_000, 10, 1e-13),
    ] {
        let file = filter.to_bytes().unwrap();
        let read = |offset: u64, buffer: &mut [u8]| {
            buffer.copy_from_slice(&file[offset as usize..][..buffer.len()]);
            Ok(())
        };
        let mut external = External::open(read, None).unwrap();
        let expected: Vec<_> = keys
            .iter()
            .map(|key| external.contains(key).unwrap())
            .collect();
        for kernel in Kernel::available() {
            filter.set_kernel(kernel);
            let mut results = vec![false; keys.len()];
            filter.contains_batch(&keys, &mut results).unwrap();
            assert_eq!(results, expected);
            assert!(keys.iter().map(|key| filter.contains(key)).eq(results));
        }
    }
}

#[test]
fn a_damaged_record_or_table_is_refused_or_stays_in_bounds() {
    let filter = exact(2500, 2500, 0.1);
    let (geometry, good) = (*filter.geometry(), filter.payload());
    let open = |payload: &[u8]| {
        let damaged = Filter::view_payload(geometry, xxh3(), payload)?;
        Ok(count_present(&damaged, 0..300))
    };
    // The first part has a record of 16 bytes, and then four entries of 6.
    for bit in 0..8 * 40 {
        let mut payload = good.to_vec();
        payload[bit / 8] ^= 1 << (bit % 8);
        let outcome = open(&payload);
        if bit < 8 * 16 || (bit / 8 - 16) % 6 >= 3 {
            assert_eq!(outcome, Err(Error::Malformed), "bit {bit}");
        }
    }
    for byte in [0, 0xff] {
        let mut payload = good.to_vec();
        payload[16..40].fill(byte);
        assert_eq!(open(&payload), Err(Error::Malformed));
    }
}

#[test]
fn a_table_that_changes_after_opening_is_an_error_and_never_absent() {
    let file = std::cell::RefCell::new(plain(2500, 0.1).to_bytes().unwrap());
    let read = |offset: u64, buffer: &mut [u8]| {
        buffer.copy_from_slice(&file.borrow()[offset as usize..][..buffer.len()]);
        Ok(())
    };
    let mut external = External::open(read, None).unwrap();
    file.borrow_mut()[64 + 16..64 + 40].fill(0xff);
    assert!((0..100).all(|key| external.contains(key) == Err(Error::Malformed)));
}

fn solved(round: &Round, members: &[Digest], passed: &[Digest]) -> Vec<Vec<u8>> {
    let of_piece = |digests: &[Digest], index: u32| -> Vec<Digest> {
        let mut pieces = vec![0; digests.len()];
        round.assign(digests, &mut pieces).unwrap();
        (0..digests.len())
            .filter(|&i| pieces[i] == index)
            .map(|i| digests[i])
            .collect()
    };
    let solve = |index| round.solve(index, &of_piece(members, index), &of_piece(passed, index));
    (0..round.pieces().unwrap())
        .map(|index| solve(index).unwrap())
        .collect()
}

#[test]
fn pieces_solved_apart_join_into_the_same_bytes() {
    let (keys, excluded, rate) = (140_000, 300_000, 0.05);
    let digests: Vec<_> = (0..keys + excluded)
        .map(|key| xxh3().digest(key).unwrap())
        .collect();
    let (members, never) = digests.split_at(keys as usize);
    let mut round = Round {
        rate,
        keys,
        excluded,
        passed: None,
    };
    let mut pieces = solved(&round, members, &[]);
    let first = round.join(&plain(0, 0.5), &pieces).unwrap();

    assert_eq!(round.solve(0, members, &[]), Err(Error::InvalidBatch));
    assert_eq!(
        round.join(&first, &pieces[..2]).unwrap_err(),
        Error::Malformed
    );
    pieces.swap(0, 1);
    assert_eq!(round.join(&first, &pieces).unwrap_err(), Error::Malformed);

    let passed: Vec<_> = never
        .iter()
        .copied()
        .filter(|digest| first.contains(digest))
        .collect();
    round.passed = Some(passed.len() as u64);
    let pieces = solved(&round, members, &passed);
    assert_eq!(
        round.join(&first, &pieces).unwrap(),
        exact(keys, excluded, rate)
    );
    assert_eq!(
        round.join(&plain(9, rate), &pieces).unwrap_err(),
        Error::InvalidGeometry
    );
    assert_eq!(
        round.solve(0, &[digest(7)], &[digest(7)]),
        Err(Error::Conflict)
    );
}

#[test]
fn the_builder_and_every_kernel_agree_with_the_reference() {
    let all: Value =
        serde_json::from_str(include_str!("../../../../tests/vectors/filters.json")).unwrap();
    let bytes = |value: &Value| hex::decode(value.as_str().unwrap()).unwrap();
    let key = |key: &Value| match key["int"].as_str() {
        Some(int) => (int.parse::<i128>().unwrap() as u64).to_le_bytes().to_vec(),
        None => bytes(&key["bytes"]),
    };
    for vector in all["static"].as_array().unwrap() {
        let list = |spelled: &str, range: &str| -> Vec<Vec<u8>> {
            let range = vector[range][0].as_u64().unwrap()..vector[range][1].as_u64().unwrap();
            let keys = vector[spelled].as_array().unwrap().iter().map(key);
            keys.chain(range.map(|int| int.to_le_bytes().to_vec()))
                .collect()
        };
        let (file, secret) = (bytes(&vector["file"]), &vector["hasher"]["secret"]);
        let secret = secret
            .is_string()
            .then(|| bytes(secret).try_into().unwrap());
        let mut view = Filter::view(&file, secret.as_ref()).unwrap();
        let mut builder = Builder::new(view.geometry().rate(), *view.hasher()).unwrap();
        builder.insert_batch(&list("keys", "key_range")).unwrap();
        builder
            .exclude_batch(&list("never", "never_range"))
            .unwrap();
        let mut built = builder.build().unwrap();
        built.set_metadata(&bytes(&vector["metadata"])).unwrap();
        assert_eq!(built.to_bytes().unwrap(), file, "{}", vector["name"]);
        for kernel in Kernel::available() {
            view.set_kernel(kernel);
            for probe in vector["probes"].as_array().unwrap() {
                assert_eq!(probe["result"], view.contains(key(probe)), "{probe}");
            }
        }
    }
}
