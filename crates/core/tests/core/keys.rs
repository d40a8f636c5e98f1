use std::hash::Hasher as _;

use bloomwire::{Digest, Error, Filter, Hasher, Kind, plan};

use crate::*;

fn filter_with(hasher: Hasher) -> Filter {
    Filter::create(plan(Kind::Classic, 100, 1e-9).unwrap(), hasher).unwrap()
}

#[test]
fn an_integer_is_one_key_whatever_its_type() {
    let hasher = Hasher::default();
    let seven = hasher.digest([7u8, 0, 0, 0, 0, 0, 0, 0]);
    for digest in [
        hasher.digest(7u8),
        hasher.digest(7i32),
        hasher.digest(7u64),
        hasher.digest(7usize),
    ] {
        assert_eq!(digest, seven);
    }
    assert_eq!(hasher.digest(-1i8), hasher.digest(u64::MAX));
    assert_ne!(hasher.digest(-1i8), hasher.digest(255u8));

    let mut digests = [Digest::default(); 9];
    hasher.digest_batch(&[7i16; 9], &mut digests).unwrap();
    assert_eq!(digests, [seven.unwrap(); 9]);
    assert_eq!(
        hasher.digest(String::from("é")),
        hasher.digest(vec![0xc3u8, 0xa9])
    );
}

#[test]
fn our_xxh3_is_the_standard_one() {
    let mut rng = fastrand::Rng::with_seed(3);
    for len in (0..=40).chain([128, 241]).cycle().take(2000) {
        let seed = rng.u64(..) * u64::from(rng.bool());
        let keys: Vec<Vec<u8>> = (0..9)
            .map(|_| {
                (0..len)
                    .map(|_| rng.u8(..) | (255 * u8::from(rng.bool())))
                    .collect()
            })
            .collect();
        let (hasher, mut digests) = (
            xxh3().with_seed(seed).with_verbatim(true),
            [bloomwire::Digest::default(); 9],
        );
        hasher.digest_batch(&keys, &mut digests).unwrap();
        for (key, digest) in keys.iter().zip(digests) {
            let standard = xxhash_rust::xxh3::xxh3_64_with_seed(key, seed);
            assert_eq!(digest.to_bytes(), standard.to_le_bytes(), "{len} bytes");
            assert_eq!(hasher.digest(key), Ok(digest));
        }
    }
}

#[test]
fn our_siphash_is_the_standard_one() {
    let message: Vec<u8> = (0..300).map(|i| (i * 7) as u8).collect();
    let hasher = Hasher::default().with_secret(&SECRET).unwrap();
    for len in 0..message.len() {
        let mut standard = siphasher::sip::SipHasher13::new_with_key(&SECRET);
        standard.write(&message[..len]);
        assert_eq!(
            hasher.digest(&message[..len]).unwrap().to_bytes(),
            standard.finish().to_le_bytes()
        );
    }
}

#[test]
fn parts_and_rules_equal_doing_it_by_hand() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..4000 {
        let plain = Hasher::new(*rng.choice(&text_hashes()).unwrap())
            .with_seed(rng.u64(..2))
            .with_verbatim(true);
        let hasher = plain
            .with_ignore_case(rng.bool())
            .with_prefix(rng.choice([0, 0, 1, 8, 70, 300]).unwrap());
        let longest = rng.choice([20, 100, 1500]).unwrap();
        let key: Vec<u8> = (0..rng.usize(..longest)).map(|_| rng.u8(..)).collect();

        let mut by_hand = if hasher.ignore_case() {
            key.to_ascii_lowercase()
        } else {
            key.clone()
        };
        if hasher.prefix() > 0 {
            by_hand.truncate(hasher.prefix().into());
        }
        assert_eq!(hasher.digest(&key), plain.digest(&by_hand));
        assert_eq!(
            hasher.digest_parts(key.chunks(rng.usize(1..90)).chain([&[][..]])),
            plain.digest(&by_hand)
        );
    }
}

#[test]
fn a_prefix_that_cannot_be_decided_is_maybe() {
    let mut filter = filter_with(Hasher::default().with_prefix(4).with_key_length(9));
    filter.insert("user:1234").unwrap();
    assert!(
        ["user", "user:9", "use", "xyz", ""]
            .iter()
            .all(|prefix| filter.contains_prefix(prefix))
    );
    assert!(!filter.contains_prefix("item") && !filter.contains_prefix("item:1"));
    assert!(filter_with(Hasher::default()).contains_prefix("anything"));
}

#[test]
fn a_key_of_the_wrong_length_is_never_absent() {
    let mut filter = filter_with(Hasher::default().with_key_length(2));
    let before = filter.clone();
    assert!(filter.contains("abc") && !filter.contains("ab"));
    assert_eq!(filter.insert("abc"), Err(Error::KeyLength));
    assert_eq!(filter.insert_batch(&["ab", "abc"]), Err(Error::KeyLength));
    assert_eq!(
        filter.hasher().digest_parts(["ab", "c"]),
        Err(Error::KeyLength)
    );
    assert_eq!(
        filter
            .hasher()
            .digest_batch(&[""], &mut [Digest::default()]),
        Err(Error::KeyLength)
    );
    let mut results = [false; 2];
    assert_eq!(
        filter.contains_batch(&["ab", "a"], &mut results),
        Err(Error::KeyLength)
    );
    assert_eq!(results, [true; 2]);
    assert_eq!(filter, before);

    let digest = filter.hasher().digest("ab").unwrap();
    filter
        .insert_batch(&[Digest::from_bytes(digest.to_bytes())])
        .unwrap();
    assert!(filter.contains("ab") && filter.contains(digest));
}

#[test]
fn a_digest_is_its_own_digest_whatever_the_rules() {
    let given = [1, 2, 3].map(|byte| Digest::from_bytes([byte; 8]));
    let (hasher, mut digests) = (xxh3().with_key_length(2), [Digest::default(); 3]);
    hasher.digest_batch(&given[..], &mut digests).unwrap();
    assert_eq!(digests, given);
}

#[test]
fn a_hasher_shows_its_settings() {
    let hasher = xxh3().with_seed(987).with_prefix(4).with_key_length(9);
    assert_eq!(
        (hasher.seed(), hasher.prefix(), hasher.key_length()),
        (987, 4, 9)
    );
    assert!(format!("{hasher:?}").contains("987"));
}

#[test]
fn a_secret_is_needed_to_open_and_is_never_shown() {
    assert_eq!(xxh3().with_secret(&SECRET), Err(Error::SecretUnsupported));
    let filter = with_keys(
        filter_with(Hasher::default().with_secret(&SECRET).unwrap()),
        0..10,
    );
    let file = filter.to_bytes().unwrap();
    assert_holds(&Filter::view(&file, Some(&SECRET)).unwrap(), 0..10);
    assert_eq!(
        Filter::view(&file, None).unwrap_err(),
        Error::SecretRequired
    );
    for bit in 0..128 {
        let mut wrong = SECRET;
        wrong[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(
            Filter::view(&file, Some(&wrong)).unwrap_err(),
            Error::WrongSecret
        );
    }
    let open = filter_with(Hasher::default()).to_bytes().unwrap();
    assert_eq!(
        Filter::view(&open, Some(&[0; 16])).unwrap_err(),
        Error::WrongSecret
    );

    assert!(
        !file
            .windows(8)
            .any(|window| window == &SECRET[..8] || window == &SECRET[8..])
    );
    let other = filter_with(Hasher::default().with_secret(&[9; 16]).unwrap());
    assert_eq!(format!("{filter:?}"), format!("{other:?}"));
}

#[test]
fn debug_output_names_the_geometry_and_leaves_out_the_secret_and_the_bits() {
    let hasher = Hasher::default().with_secret(&SECRET).unwrap();
    let geometry = plan(Kind::Classic, 10_000, 0.01).unwrap();
    let file = Filter::create(geometry, hasher)
        .unwrap()
        .to_bytes()
        .unwrap();
    let read = |offset: u64, buffer: &mut [u8]| {
        buffer.copy_from_slice(&file[offset as usize..][..buffer.len()]);
        Ok(())
    };
    let word = u64::from_le_bytes(*SECRET.first_chunk().unwrap()).to_string();
    for text in [
        format!(
            "{:?}",
            bloomwire::External::open(read, Some(&SECRET)).unwrap()
        ),
        format!(
            "{:?}",
            bloomwire::Concurrent::create(geometry, hasher).unwrap()
        ),
        format!(
            "{:?}",
            bloomwire::Guard::new(Filter::view(&file, Some(&SECRET)).unwrap())
        ),
    ] {
        assert!(
            text.contains("Classic") && !text.contains(&word) && text.len() < 999,
            "{text}"
        );
    }
}

#[test]
fn a_tuple_keeps_its_order_and_borders_and_joins_spellings() {
    for &function in bloomwire::HashFunction::ALL {
        let hasher = bloomwire::Hasher::new(function);
        let pairs = (0..300).flat_map(|a| (0..300).map(move |b| (a, b)));
        let digests = pairs.map(|pair| hasher.digest_tuple(pair).unwrap());
        assert_eq!(
            digests.collect::<std::collections::HashSet<_>>().len(),
            90_000
        );
    }
    let hasher = bloomwire::Hasher::default();
    let of = |a: &str, b: &str| hasher.digest_tuple((a, b)).unwrap();
    assert_eq!(hasher.digest_tuple(("acme", 42)), Ok(of("acme", "42")));
    assert_ne!(of("ab", "c"), of("a", "bc"));
    assert_ne!(of("a", ""), hasher.digest("a").unwrap());
    let folding = hasher.with_ignore_case(true);
    assert_eq!(
        folding.digest_tuple(("A", "b")),
        folding.digest_tuple(("a", "B"))
    );
}
