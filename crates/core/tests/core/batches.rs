//! Batches, kernels and threads are shortcuts: each must give what single calls give.

use bloomwire::{
    Digest, Error, Filter, FixedKeys, HashFunction, Hasher, Kernel, KeyType, Keys, Kind,
    OffsetKeys, Sizing,
};

use crate::*;

fn assert_like_single_calls(empty: &Filter, batch: &(impl Keys + ?Sized), keys: &[&[u8]]) {
    let mut single = empty.clone();
    single.set_kernel(Kernel::available().next().unwrap());
    let mut half = single.clone();
    // A cuckoo filter refuses a key's sixth copy, and a batch must stop at the same key.
    let mut new = vec![false; keys.len()];
    let mut pairs = keys.iter().zip(&mut new);
    let outcome = pairs.try_for_each(|(key, new)| single.insert(key).map(|was| *new = was));
    let _ = keys
        .iter()
        .step_by(2)
        .try_for_each(|key| half.insert(key).map(drop));
    let present: Vec<bool> = keys.iter().map(|key| half.contains(key)).collect();

    for kernel in Kernel::available() {
        let (mut quiet, mut results) = (empty.clone(), vec![true; keys.len()]);
        quiet.set_kernel(kernel);
        assert_eq!(quiet.kernel(), kernel);
        let mut reporting = quiet.clone();
        assert_eq!(quiet.insert_batch(batch), outcome);
        assert_eq!(
            reporting.insert_batch_reporting(batch, &mut results),
            outcome
        );
        assert!(
            quiet == single && reporting == single && results == new,
            "{single:?} on {}",
            kernel.name()
        );

        half.set_kernel(kernel);
        half.contains_batch(batch, &mut results).unwrap();
        assert!(
            results == present
                && keys
                    .iter()
                    .zip(&present)
                    .all(|(key, &maybe)| half.contains(key) == maybe)
        );
    }
}

#[test]
fn every_layout_on_every_kernel_equals_single_calls() {
    try_layouts(130, 700);
}

#[test]
fn fetching_ahead_by_either_distance_changes_no_answer() {
    try_layouts(22, 1_500_000);
    try_layouts(3, 12_000_000);
}

fn try_layouts(rounds: usize, capacity: u64) {
    let mut rng = fastrand::Rng::with_seed(capacity);
    let kinds: Vec<Kind> = kinds_with(Ability::Insert).collect();
    for round in 0..rounds {
        let kind = if round % 2 == 0 {
            Kind::Blocked
        } else {
            kinds[round / 2 % kinds.len()]
        };
        let mut sizing = Sizing::new().kind(kind).keys(capacity).rate(0.05);
        if kind == Kind::Blocked {
            sizing = sizing.hashes(rng.choice([4, 8, 16]).unwrap());
        }
        let hasher = Hasher::new(*rng.choice(&text_hashes()).unwrap())
            .with_seed(rng.u64(..))
            .with_ignore_case(rng.u8(..8) == 0)
            .with_prefix(if rng.u8(..8) == 0 { 5 } else { 0 });
        let empty = Filter::create(sizing.plan().unwrap(), hasher).unwrap();
        let count = rng.choice([0, 1, 7, 8, 9, 33, 128, 300, 700]).unwrap();

        let longest = rng.choice([3, 12, 40, 300]).unwrap();
        let mut offsets = vec![2i32];
        (0..count)
            .for_each(|i| offsets.push(offsets[i] + rng.i32(..=longest).rem_euclid(longest + 1)));
        let bytes: Vec<u8> = (0..count * 300 + 2).map(|_| rng.u8(..)).collect();
        let keys: Vec<&[u8]> = offsets
            .windows(2)
            .map(|at| &bytes[at[0] as usize..at[1] as usize])
            .collect();
        assert_like_single_calls(&empty, &keys, &keys);
        assert_like_single_calls(&empty, &OffsetKeys::new(&bytes, &offsets).unwrap(), &keys);
        let digests: Vec<Digest> = keys.iter().map(|key| hasher.digest(key).unwrap()).collect();
        assert_like_single_calls(&empty, &digests, &keys);

        let width = rng.choice([1, 8, 16, 20]).unwrap();
        let keys: Vec<&[u8]> = bytes.chunks(width).take(count).collect();
        assert_like_single_calls(
            &empty,
            &FixedKeys::new(&bytes[..count * width], width).unwrap(),
            &keys,
        );

        let keys: Vec<&[u8]> = bytes.chunks(8).take(count).collect();
        let integers: Vec<i64> = keys
            .iter()
            .map(|key| i64::from_le_bytes((*key).try_into().unwrap()))
            .collect();
        if !hasher.ignore_case() && hasher.prefix() == 0 {
            assert_like_single_calls(&empty, &integers, &keys);
        }
        let mixed = Hasher::new(HashFunction::Mix64).with_seed(hasher.seed());
        assert_like_single_calls(
            &Filter::create(*empty.geometry(), mixed).unwrap(),
            &integers,
            &keys,
        );
    }
}

#[test]
fn the_best_kernel_is_the_one_this_cpu_should_get() {
    #[cfg(target_arch = "x86_64")]
    let expected = match (
        is_x86_feature_detected!("avx512vl"),
        is_x86_feature_detected!("avx2"),
    ) {
        (true, _) => "avx512",
        (_, true) => "avx2",
        _ => "scalar",
    };
    #[cfg(not(target_arch = "x86_64"))]
    let expected = if cfg!(target_arch = "aarch64") {
        "neon"
    } else {
        "scalar"
    };
    assert_eq!(Filter::new(1, 0.01).unwrap().kernel().name(), expected);
    assert_eq!(bloomwire::fixed!(1, 0.01).kernel().name(), expected);
}

#[test]
fn a_bad_batch_is_refused_and_reads_as_maybe() {
    assert!(
        [(0, 0), (4, 0), (5, 2)]
            .iter()
            .all(|&(len, width)| FixedKeys::new(&[0; 5][..len], width).is_err())
    );
    for offsets in [&[0, 2, 1][..], &[0, 5], &[-1, 0], &[0, -1], &[5]] {
        assert_eq!(
            OffsetKeys::new(b"abcd", offsets).unwrap_err(),
            Error::InvalidBatch
        );
    }
    let (mut filter, mut results) = (empty(Kind::Blocked, 10, 0.01), [false; 2]);
    filter
        .insert_batch(&OffsetKeys::<u32>::new(b"", &[]).unwrap())
        .unwrap();
    assert_eq!(
        filter.contains_batch(&[1], &mut results),
        Err(Error::InvalidBatch)
    );
    assert_eq!(results, [true; 2]);
    assert_eq!(
        filter.insert_batch_reporting(&[1], &mut results),
        Err(Error::InvalidBatch)
    );
    assert_eq!(results, [false; 2]);
    assert_eq!(
        filter.hasher().digest_batch(&[1], &mut []),
        Err(Error::InvalidBatch)
    );
    assert_eq!(filter, empty(Kind::Blocked, 10, 0.01));
}

#[test]
fn a_wide_integer_breaks_the_length_rule_wherever_it_stands() {
    let hashers = [Hasher::new(HashFunction::Mix64), xxh3().with_key_length(8)];
    for (hasher, capacity) in hashers.into_iter().flat_map(|h| [(h, 200), (h, 1_500_000)]) {
        let none =
            Filter::create(*empty(Kind::Blocked, capacity, 0.01).geometry(), hasher).unwrap();
        for (kernel, place) in Kernel::available().flat_map(|k| [(k, 0), (k, 70), (k, 199)]) {
            let (mut filter, mut results) = (none.clone(), [false; 200]);
            filter.set_kernel(kernel);
            let mut keys: Vec<u128> = (0..200).collect();
            keys[place] = 1 << 64;
            let signed: Vec<i128> = keys.iter().map(|&key| -(key as i128)).collect();
            let outcomes = [
                filter.insert_batch(&keys),
                filter.insert_batch(&signed),
                filter.contains_batch(&keys, &mut results),
            ];
            assert_eq!(outcomes, [Err(Error::KeyLength); 3]);
            assert!(results == [true; 200] && filter == none);
        }
    }
}

#[test]
fn integers_in_a_large_filter_equal_single_calls() {
    let geometry = *empty(Kind::Blocked, 500_000, 0.01).geometry();
    for function in [HashFunction::Mix64, HashFunction::Xxh3] {
        let none = Filter::create(geometry, Hasher::new(function).with_seed(9)).unwrap();
        for count in [63, 64, 65, 72, 135, 1001] {
            // Some repeat, so that not every insert is new.
            let integers: Vec<u64> = (0..count).map(|i| i - u64::from(i % 5 == 4)).collect();
            let bytes: Vec<_> = integers.iter().map(|key| key.to_le_bytes()).collect();
            let keys: Vec<&[u8]> = bytes.iter().map(|key| &key[..]).collect();
            assert_like_single_calls(&none, &integers, &keys);
        }
    }
}

#[test]
fn threads_lose_nothing_when_most_keys_fall_in_one_region() {
    let keys: Vec<u64> = (0..100_000)
        .map(|i| if i % 10 == 0 { i } else { 1 })
        .collect();
    for kind in [Kind::Blocked, Kind::Classic] {
        let (mut plain, mut threaded) = (empty(kind, 10_000, 0.01), empty(kind, 10_000, 0.01));
        plain.insert_batch(&keys).unwrap();
        threaded.insert_parallel(&keys, 3).unwrap();
        assert!(threaded == plain);
    }
}

#[test]
fn threads_take_the_fewest_keys_that_they_share_in_any_filter() {
    let keys: Vec<u64> = (0..1 << 18).collect();
    for (kind, capacity, threads) in [
        (Kind::Blocked, 100_000, 0),
        (Kind::Blocked, 100_000, 32),
        (Kind::Classic, 1, 2),
        (Kind::Counting, 1000, 2),
    ] {
        let mut threaded = empty(kind, capacity, 0.01);
        threaded.insert_parallel(&keys, threads).unwrap();
        assert!(threaded == with_keys(empty(kind, capacity, 0.01), 0..1 << 18));
    }
}

#[test]
fn threads_build_the_same_bytes() {
    let keys: Vec<u64> = (0..1_300_001).collect();
    for (kind, capacity, count) in [
        (Kind::Blocked, 1_300_000, 1_300_001),
        (Kind::Classic, 400_000, 400_001),
        (Kind::Blocked, 350, 40_000),
        (Kind::Classic, 1, 40_000),
        (Kind::Window, 1000, 40_000),
    ] {
        let expected = with_keys(empty(kind, capacity, 0.01), 0..count);
        for threads in [0, 2, 3, 7] {
            let mut filter = empty(kind, capacity, 0.01);
            filter
                .insert_parallel(&keys[..count as usize], threads)
                .unwrap();
            assert_eq!(filter, expected, "{threads} threads");
        }
    }
    let mut strict = Filter::create(
        *empty(Kind::Blocked, 9999, 0.01).geometry(),
        xxh3().with_key_length(4),
    )
    .unwrap();
    assert_eq!(strict.insert_parallel(&keys, 2), Err(Error::KeyLength));
}

#[test]
fn spellings_in_a_batch_equal_single_calls() {
    let mut rng = fastrand::Rng::with_seed(5);
    // The bytes of the first number are the text of another.
    let twice = u64::from_le_bytes(*b"12345678").to_string();
    let others = [
        &twice,
        "0",
        "007",
        "-5",
        "+5",
        "::1",
        "::",
        "a::",
        "10.0.0.1",
        "fe80::f",
        "",
        "ADA",
        "ada lovelace",
        "1234567:",
        "1234567/9",
        "ffffffff-ffff-ffff-ffff-ffffffffffff",
        "18446744073709551616",
    ];
    let mut texts: Vec<Vec<u8>> = Vec::new();
    for other in others {
        let numbers = (0..rng.usize(16..40)).map(|_| rng.u64(..) >> rng.u32(..64));
        texts.extend(numbers.map(|number| number.to_string().into_bytes()));
        texts.push(other.into());
        // Alone among keys that spell nothing, with lengths that vectors hash.
        texts.extend((0..20).map(|i| {
            if i == 10 {
                other.into()
            } else {
                format!("somebody {}", rng.u32(..)).into_bytes()
            }
        }));
    }
    texts.extend([[[0; 10], [0xff; 10]].concat()[..16].to_vec()]);
    texts.rotate_right(4);
    let keys: Vec<&[u8]> = texts.iter().map(Vec::as_slice).collect();
    let geometry = Sizing::new().keys(5000).rate(0.001).plan().unwrap();
    for function in text_hashes() {
        let hasher = Hasher::new(function);
        for hasher in [
            hasher,
            hasher.with_verbatim(true),
            hasher.with_key_type(KeyType::Int),
        ] {
            assert_like_single_calls(&Filter::create(geometry, hasher).unwrap(), &keys, &keys);
        }
        let long = Filter::create(geometry, hasher.with_key_length(19)).unwrap();
        assert_like_single_calls(&long, &[twice.as_bytes(); 20], &[twice.as_bytes(); 20]);

        let words: Vec<u64> = (0..40)
            .map(|i| {
                if i % 9 == 0 {
                    u64::from_le_bytes(*b"10.0.0.1")
                } else {
                    i
                }
            })
            .collect();
        let bytes: Vec<[u8; 8]> = words.iter().map(|word| word.to_le_bytes()).collect();
        let keys: Vec<&[u8]> = bytes.iter().map(|bytes| &bytes[..]).collect();
        assert_like_single_calls(&Filter::create(geometry, hasher).unwrap(), &words, &keys);
    }
}
