//! The static kind and its builder.

use bloomwire::advanced::Round;
use bloomwire::{Builder, Digest, Error, External, Filter, Kernel, Kind, Sizing, plan};
use serde_json::Value;

use crate::*;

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

fn amended(old: &Filter, members: Keys, never: Keys) -> Filter {
    let mut builder = Builder::amending(old).unwrap();
    builder.insert_batch(&members.collect::<Vec<_>>()).unwrap();
    builder.exclude_batch(&never.collect::<Vec<_>>()).unwrap();
    builder.build().unwrap()
}

fn bits_a_key(filter: &Filter) -> f64 {
    8.0 * filter.file_len() as f64 / filter.geometry().capacity() as f64
}

fn of_digests(values: impl Iterator<Item = u64>, rate: f64) -> Filter {
    let digests: Vec<_> = values.map(digest).collect();
    let mut builder = Builder::new(rate, xxh3()).unwrap();
    builder.insert_batch(&digests).unwrap();
    let filter = builder.build().unwrap();
    assert!(digests.iter().all(|digest| filter.contains(digest)));
    filter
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
        0.01 + 2.5e-5,
        1e-5,
    );
    assert_near(
        sizing.rate(0.01).bytes(bytes).plan().unwrap().capacity() as f64,
        1e6 - 500.0,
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
fn a_plan_for_a_budget_fits_it() {
    for (bytes, rate) in [(200, 0.01), (1000, 0.3), (4096, 1e-4), (32 << 10, 0.01)] {
        let sizing = Sizing::new().kind(Kind::Static).bytes(bytes);
        let keys = sizing.rate(rate).plan().unwrap().capacity();
        let fewer = sizing.keys(keys / 2).plan().unwrap();
        for (keys, rate) in [(keys, rate), (keys / 2, fewer.rate())] {
            for list in 0..20 {
                let digests = (0..keys).map(|key| crate::spread(list << 32 | key));
                let built = of_digests(digests, rate).geometry().bytes();
                assert!(built <= bytes && built + 300 > bytes, "{built} of {bytes}");
            }
        }
    }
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
    let filter = of_digests(crowds.into_iter().flatten().chain([u64::MAX]), 0.01);
    assert!(measured_rate(&filter, 100_000) < 0.01);
    // The last shard has one more column than the first, so this outgrows its plan.
    let outgrown = of_digests(u64::MAX - 3000..u64::MAX, 0.4);
    assert!(outgrown.geometry().bytes() > plan(Kind::Static, 3000, 0.4).unwrap().bytes() + 100);
    assert_eq!(
        of_digests((1..200).map(|i| i % 2), 0.01),
        of_digests(0..2, 0.01)
    );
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
    assert_readers_agree(plain(700, 0.6));
    assert_readers_agree(plain(700, 0.003));
    assert_readers_agree(exact(600, 5000, 0.2));
    assert_readers_agree(amended(&exact(600, 5000, 0.2), 100..650, 0..100));
    assert_readers_agree(amended(&plain(5, 1e-12), 3..40, 0..0));
}

#[test]
fn a_filter_too_large_for_the_cache_answers_alike_with_fetches() {
    assert_readers_agree(amended(&exact(1_700_000, 10, 1e-12), 300..700, 0..300));
}

fn assert_readers_agree(mut filter: Filter) {
    let keys: Vec<u64> = (0..700).chain(STRANGERS..STRANGERS + 2000).collect();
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
    let sections = ["static", "amended"].map(|name| all[name].as_array().unwrap());
    for vector in sections.into_iter().flatten() {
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
        let mut builder = match vector.get("old") {
            Some(old) => Builder::amending(&Filter::view(&bytes(old), None).unwrap()).unwrap(),
            None => Builder::new(view.geometry().rate(), *view.hasher()).unwrap(),
        };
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

/// The CRCs are from `tests/reference/ribbon.py`. The first list takes two pieces, the second is
/// one shard that needs 21 tries, and in the third a whole band of equations waits for slots.
#[test]
fn long_lists_have_the_references_bytes() {
    let crc = |filter: Filter| crc32fast::hash(filter.payload());
    assert_eq!(crc(of_digests((0..70_000).map(spread), 0.1)), 0xb630_8d85);
    assert_eq!(crc(of_digests(0..12_000, 0.3)), 0x55b5_a70a);
    assert_eq!(crc(of_digests(108_000..110_000, 0.5)), 0x35fc_9a32);
}

#[test]
fn one_thread_builds_more_pieces_than_it_holds_at_a_time() {
    let mut builder = builder(0.5, 0..2_200_000, 0..0);
    builder.set_threads(1);
    assert_holds(&builder.build().unwrap(), 0..2_200_000);
}

/// Linux shows a process its own nameless files.
#[cfg(target_os = "linux")]
fn spill_files(folder: &std::path::Path) -> Vec<std::path::PathBuf> {
    let (place, open) = (
        folder.canonicalize().unwrap(),
        std::fs::read_dir("/proc/self/fd").unwrap(),
    );
    open.map(|entry| entry.unwrap().path())
        .filter(|link| link.read_link().is_ok_and(|file| file.starts_with(&place)))
        .collect()
}

#[test]
#[cfg(target_os = "linux")]
fn digests_go_to_the_disk_once_they_pass_their_share_of_the_memory() {
    let place = tempfile::tempdir().unwrap();
    let digests = |link: std::path::PathBuf| link.metadata().unwrap().len() / 8;
    let spilled = || -> u64 { spill_files(place.path()).into_iter().map(digests).sum() };
    let mut builder = Builder::new(0.01, xxh3()).unwrap();
    builder.spill_to(&place, 8 * 20_000).unwrap();
    (0..9_999).for_each(|key| builder.insert(key).unwrap());
    assert_eq!(spilled(), 0);
    (9_999..25_000).for_each(|key| builder.insert(key).unwrap());
    assert_eq!(spilled(), 20_000);
    (25_000..31_000).for_each(|key| builder.exclude(key).unwrap());
    assert_eq!(spilled(), 25_000 + 5000);
}

#[test]
fn a_length_rule_can_be_set_after_the_keys() {
    let mut builder = builder(0.01, 0..10, 0..0);
    builder.set_key_length(8);
    assert_eq!(
        *builder.build().unwrap().hasher(),
        xxh3().with_key_length(8)
    );
}

#[test]
fn other_counts_of_keys_are_judged_as_if_built_anew() {
    let filter = plain(1000, 0.01);
    assert_eq!(
        (filter.estimated_keys(), filter.is_overfull()),
        (1000.0, false)
    );
    let geometry = filter.geometry();
    assert_eq!([geometry.rate_at(1), geometry.rate_at(1000)], [0.01; 2]);
    // Twice the keys have half the bits each.
    assert_near(geometry.rate_at(2000), 0.1, 0.01);
    let unstated = Geometry::new(
        Kind::Static,
        geometry.cells(),
        geometry.hashes(),
        0,
        1000,
        0.0,
    );
    assert_near(unstated.unwrap().rate_at(1000), 0.01, 0.001);

    let planned = |keys: u64| plan(Kind::Static, keys, 0.01).unwrap().bytes();
    assert_eq!(geometry.bytes_at(5000), planned(5000));
    let larger = *exact(1000, 1000, 0.01).geometry();
    assert!(larger.bytes_at(1000) == larger.bytes() && larger.bytes() > planned(1000));
}

#[test]
fn colliding_digests_are_a_quarter_of_the_least_rate() {
    let least = 4.0 * 3000.0 / 2f64.powi(64);
    assert_near(plain(3000, least).estimated_rate() / least, 1.0, 0.02);
    assert_eq!(
        plan(Kind::Static, 3000, least.next_down()),
        Err(Error::RateUnreachable)
    );
}

#[test]
fn a_geometry_or_a_request_is_checked_to_its_limits() {
    let new = |cells, hashes, generations| {
        Geometry::new(Kind::Static, cells, hashes, generations, 0, 0.0).map(drop)
    };
    assert_eq!([new(256, 1, 0), new(320, 64, 0)], [Ok(()); 2]);
    for (cells, hashes, generations) in [
        (192, 1, 0),
        (264, 1, 0),
        (256, 0, 0),
        (256, 65, 0),
        (256, 1, 2),
    ] {
        assert_eq!(new(cells, hashes, generations), Err(Error::InvalidGeometry));
    }

    let sizing = Sizing::new().kind(Kind::Static).rate(0.01);
    let within = |bytes: u64| sizing.bytes(bytes).plan().map(|plan| plan.capacity());
    assert_eq!(within((1 << 48) - 1), Ok(1 << 36));
    assert_eq!(within(1 << 48), Err(Error::TooLarge));
    assert_eq!(
        sizing.keys(99).hashes(7).plan(),
        plan(Kind::Static, 99, 0.01)
    );
    assert_eq!(
        sizing.keys(99).hashes(8).plan(),
        Err(Error::InvalidGeometry)
    );
}

#[test]
fn a_record_that_fits_its_payload_must_still_make_sense() {
    // Shards, blocks, narrow blocks and columns; then a table of zeros.
    let part = |record: [u32; 4], table: usize| {
        [record.map(u32::to_le_bytes).as_flattened(), &vec![0; table]].concat()
    };
    let open = |parts: &[&[u8]]| {
        let payload = parts.concat();
        let geometry = Geometry::new(Kind::Static, 8 * payload.len() as u64, 1, 0, 0, 0.0);
        Filter::view_payload(geometry.unwrap(), xxh3(), &payload).map(drop)
    };
    let sound = part([1, 0, 0, 0], 16);
    assert_eq!(open(&[&sound, &part([1, 0, 0, 63], 16)]), Ok(()));
    let (two, counts) = (&sound.repeat(2)[..], &[0xff; 24][..]);
    assert_eq!(open(&[two, &sound, counts]), Ok(()));
    assert_eq!(open(&[two, two, counts]), Ok(()));
    for bad in [
        &[&part([0, 0, 0, 0], 8)[..], &sound][..],
        &[&part([1, 0, 1, 0], 16)],
        &[&sound, &part([1, 0, 0, 64], 16)],
        &[&sound, &[0; 8]],
        &[two, &sound],
        &[two, two],
        &[two, counts],
        &[two, two, &sound, counts],
    ] {
        assert_eq!(open(bad), Err(Error::Malformed), "{bad:?}");
    }
}

#[test]
fn a_round_refuses_what_is_not_its_own() {
    let round = |keys: u64, passed: Option<u64>| Round {
        rate: 0.25,
        keys,
        excluded: 1,
        passed,
    };
    let (member, other) = ([digest(1)], [digest(2)]);
    assert_eq!(round(1, None).solve(1, &[], &[]), Err(Error::InvalidBatch));
    assert_eq!(
        round(1, None).solve(0, &member, &other),
        Err(Error::InvalidBatch)
    );
    // A count, an index, one shard, one block of the exact column, and a CRC.
    let piece = round(1, Some(1)).solve(0, &member, &other).unwrap();
    assert_eq!(piece.len(), 5 * 8);
    let again = round(1, Some(1)).join(&exact(1, 1, 0.25), &[piece]);
    assert_eq!(again, Err(Error::InvalidGeometry));

    assert_eq!(round(1 << 36, Some((3 << 36) - 1)).pieces(), Ok(1 << 22));
    assert_eq!(round(1 << 36, Some(3 << 36)).pieces(), Err(Error::TooLarge));

    // A piece of 64 shards that lacks its blocks, of which a record can count 2^32 - 2.
    for (slots, error) in [
        (u32::MAX, Error::TooLarge),
        (u32::MAX - 1, Error::Malformed),
    ] {
        let entries = (u64::from(slots) << 8).to_le_bytes().repeat(64);
        let mut piece = [&[0; 16], &entries[..]].concat();
        let agreed = [0.25f64.to_bits(), 65_536, 1, u64::MAX].map(u64::to_le_bytes);
        let crc = crc32fast::hash(&[agreed.as_flattened(), &piece].concat());
        piece.extend(u64::from(crc).to_le_bytes());
        assert_eq!(
            round(65_536, None).join(&plain(0, 0.5), &[piece]),
            Err(error)
        );
    }
}

#[test]
fn a_piece_that_changes_or_lacks_a_digest_is_an_error() {
    let digests: Vec<_> = (0..100).map(spread).map(digest).collect();
    let round = Round {
        rate: 0.1,
        keys: 100,
        excluded: 0,
        passed: None,
    };
    let join = |piece: &[u8]| round.join(&plain(0, 0.5), &[piece]).map(drop);
    let piece = round.solve(0, &digests, &[]).unwrap();
    assert_eq!(join(&piece), Ok(()));
    for bit in 0..8 * piece.len() {
        let mut changed = piece.clone();
        changed[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(join(&changed), Err(Error::DamagedWork));
        assert_eq!(join(&piece[..bit / 8]), Err(Error::DamagedWork));
    }
    let other = Round {
        rate: 0.11,
        ..round
    };
    for piece in [
        round.solve(0, &digests[1..], &[]),
        other.solve(0, &digests, &[]),
    ] {
        assert_eq!(join(&piece.unwrap()), Err(Error::DamagedWork));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_bit_that_flips_in_a_spill_file_is_an_error() {
    use std::os::unix::fs::FileExt;

    let folder = tempfile::tempdir().unwrap();
    let mut builder = Builder::new(0.01, xxh3()).unwrap();
    builder.spill_to(folder.path(), 0).unwrap();
    (0..10_000).for_each(|key| builder.insert(key).unwrap());
    (10_000..15_000).for_each(|key| builder.exclude(key).unwrap());
    let sound = builder.build().unwrap();
    let files = spill_files(folder.path());
    assert_eq!(files.len(), 2);
    for path in files {
        let file = std::fs::File::options()
            .read(true)
            .write(true)
            .open(path)
            .unwrap();
        let len = file.metadata().unwrap().len();
        for offset in (0..len).step_by(7777).chain([len - 1]) {
            let mut byte = [0];
            file.read_exact_at(&mut byte, offset).unwrap();
            file.write_all_at(&[byte[0] ^ 4], offset).unwrap();
            assert_eq!(builder.build(), Err(Error::DamagedWork), "{offset}");
            file.write_all_at(&byte, offset).unwrap();
        }
    }
    assert_eq!(builder.build(), Ok(sound));
}

#[test]
fn a_week_of_amendments_is_exact_and_its_patches_are_small() {
    let base = exact(50_000, 200_000, 0.01);
    let mut files = vec![base.stamped(1).to_bytes().unwrap()];
    for day in 1..=7 {
        // Each day 70 listed keys become members, and 30 members become listed.
        let members = 30 * day..50_000 + 70 * day;
        let old = Filter::view(files.last().unwrap(), None).unwrap();
        let mut builder = Builder::amending(&old).unwrap();
        let (kept, never): (Vec<u64>, Vec<u64>) =
            (0..250_000).partition(|key| members.contains(key));
        builder.insert_batch(&kept).unwrap();
        builder.exclude_batch(&never).unwrap();
        let new = builder.build().unwrap();
        assert_holds(&new, members.clone());
        assert_eq!(count_present(&new, 0..250_000), kept.len() as u64);
        assert!(new.is_exact() && new.payload().starts_with(base.payload()));
        assert_eq!(new.geometry().capacity(), kept.len() as u64);

        let amendment = new.amendment().unwrap();
        assert_eq!(
            (amendment.changes, amendment.dropped, amendment.outgrown),
            (100 * day, 0, false)
        );
        assert_eq!(
            amendment.bytes,
            new.geometry().bytes() - base.geometry().bytes()
        );
        let (stated, queries) = (new.estimated_rate(), 2_000_000);
        assert!(stated <= 0.0104);
        assert_near(measured_rate(&new, queries), stated, noise(stated, queries));

        let file = new.stamped(1 + day).to_bytes().unwrap();
        for old in &files {
            let patch = bloomwire::diff(old, &file).unwrap();
            assert!(
                patch.len() <= if day == 1 { 700 } else { 2000 },
                "{}",
                patch.len()
            );
            assert_eq!(bloomwire::patch(old, &patch).unwrap(), file);
        }
        files.push(file);
    }
}

#[test]
fn any_static_filter_takes_any_amendment() {
    let lists = [0..0, 0..1, 0..300, 200..500, 500..3000];
    for old in [
        plain(0, 0.1),
        plain(300, 0.9),
        exact(1, 1, 1e-9),
        exact(300, 2000, 0.01),
    ] {
        assert_eq!(old.amendment(), None);
        let mut last = old.clone();
        for (members, never) in lists.iter().flat_map(|a| lists.iter().map(move |b| (a, b))) {
            if members.start.max(never.start) < members.end.min(never.end) {
                continue;
            }
            // The bytes depend on the base and today's lists, and not on the versions between.
            last = amended(&last, members.clone(), never.clone());
            assert_eq!(last, amended(&old, members.clone(), never.clone()));
            assert_holds(&last, members.clone());
            assert_eq!(count_present(&last, never.clone()), 0);
            assert_eq!(last.is_exact(), !never.is_empty());
            assert!(last.estimated_rate() <= 1.04 * old.geometry().rate());
            assert_eq!(Filter::view(&last.to_bytes().unwrap(), None).unwrap(), last);
        }
    }
}

#[test]
fn an_amendment_tells_of_dropped_members_and_of_its_growth() {
    let base = exact(20_000, 20_000, 0.01);
    let dropped = amended(&base, 50..20_000, 20_000..40_000)
        .amendment()
        .unwrap();
    assert_eq!(
        (dropped.changes, dropped.dropped, dropped.outgrown),
        (0, 50, false)
    );
    assert!(
        amended(&base, 0..22_000, 22_000..40_000)
            .amendment()
            .unwrap()
            .outgrown
    );
}

#[test]
fn an_amending_builder_spills_and_finds_conflicts_like_any_other() {
    let (base, folder) = (exact(10_000, 30_000, 0.1), tempfile::tempdir().unwrap());
    // The base passes the first of these, and refuses the second.
    for twice in [5, 20_000] {
        let mut builder = Builder::amending(&base).unwrap();
        builder.spill_to(folder.path(), 0).unwrap();
        (0..10_000).for_each(|key| builder.exclude(key).unwrap());
        (10_000..30_000).for_each(|key| builder.insert(key).unwrap());
        assert_eq!(
            builder.build(),
            Ok(amended(&base, 10_000..30_000, 0..10_000))
        );
        builder
            .insert(twice)
            .and_then(|()| builder.exclude(twice))
            .unwrap();
        assert_eq!(builder.build(), Err(Error::Conflict));
        assert_eq!(builder.conflict(), xxh3().digest(twice).ok());
    }
    let (expected, found) = (Kind::Static, Kind::Classic);
    assert_eq!(
        Builder::amending(&empty(found, 10, 0.1)).unwrap_err(),
        Error::WrongKind { expected, found }
    );
}

/// The ninth column starts in the block that the first two pieces share.
#[test]
fn a_narrow_piece_solves_the_wide_column_where_it_meets_a_wide_one() {
    assert_holds(&plain(131_072, 0.75001 / 256.0), 0..131_072);
}
