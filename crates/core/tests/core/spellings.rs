//! A number, a UUID or an address is one key however it is spelled.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use bloomwire::{Error, Kernel, Key, KeyType, Unicode};
use uuid::Uuid;

use crate::*;

/// The bytes that the standard parsers make of a key.
fn standard(key: &[u8]) -> Vec<u8> {
    let text = str::from_utf8(key).unwrap_or_default();
    let bytes = |key: &dyn Fn() -> Vec<u8>| standard(&key());
    if let Some(number) = text.parse::<i128>().ok().filter(|n| n.to_string() == text) {
        bytes(&|| number.key_bytes().as_ref().to_vec())
    } else if let Some(number) = text.parse::<u128>().ok().filter(|n| n.to_string() == text) {
        bytes(&|| number.to_le_bytes().to_vec())
    } else if let Some(uuid) = Uuid::try_parse(text).ok().filter(|_| text.len() == 36) {
        bytes(&|| uuid.as_bytes().to_vec())
    } else if let Ok(address) = text.parse::<IpAddr>() {
        bytes(&|| address.key_bytes().as_ref().to_vec())
    } else {
        let octets = <[u8; 16]>::try_from(key).ok();
        match octets.and_then(|octets| Ipv6Addr::from(octets).to_ipv4_mapped()) {
            Some(address) => bytes(&|| address.octets().to_vec()),
            None => key.to_vec(),
        }
    }
}

/// A spelling, or something an edit or two away from one.
fn nearly_a_spelling(rng: &mut fastrand::Rng) -> Vec<u8> {
    let wide = rng.u128(..) >> rng.u32(..128);
    let edge =
        (1u128 << rng.choice([0, 63, 64, 127]).unwrap()).wrapping_add_signed(rng.i128(-2..2));
    let groups = [0; 8].map(|_| rng.u16(..) >> rng.u32(..16) & rng.choice([0, 0xffff]).unwrap());
    let quad = Ipv4Addr::from(rng.u32(..) >> rng.u32(..32));
    let text = match rng.u8(..11) {
        0 => wide.to_string(),
        1 => format!("-{wide}"),
        2 => format!("{}{edge}", rng.choice(["", "-"]).unwrap()),
        3 => Uuid::from_u128(wide).to_string(),
        4 => Uuid::from_u128(rng.u128(..)).to_string().to_uppercase(),
        5 => quad.to_string(),
        6 => Ipv6Addr::from(groups).to_string(),
        7 => groups.map(|group| format!("{group:04X}")).join(":"),
        8 => format!(
            "{}{quad}",
            rng.choice(["::ffff:", "::", "1:2:3:4:5:6:", "1:2:3:4:5::"])
                .unwrap()
        ),
        9 => u64::from_le_bytes([0; 8].map(|_| rng.u8(b'0'..=b'9'))).to_string(),
        _ => (0..rng.u8(..9))
            .map(|_| rng.choice(['1', 'a', ':', ':', '.']).unwrap())
            .collect(),
    };
    let mut key = text.into_bytes();
    for _ in 0..rng.choice([0, 0, 1, 2]).unwrap() {
        let at = rng.usize(..=key.len());
        let end = key.len().min(at + rng.usize(..2));
        key.splice(
            at..end,
            rng.choice(*b"0019afFg:.-+ ").filter(|_| rng.u8(..4) > 0),
        );
    }
    key
}

#[test]
fn text_is_read_as_the_standard_parsers_read_it() {
    let mut rng = fastrand::Rng::with_seed(26);
    let keys: Vec<_> = (0..100_000).map(|_| nearly_a_spelling(&mut rng)).collect();
    for hasher in text_hashes().into_iter().map(Hasher::new) {
        let mut digests = vec![Digest::default(); keys.len()];
        hasher.digest_batch(&keys, &mut digests).unwrap();
        for (key, digest) in keys.iter().zip(digests) {
            let expected = hasher.with_verbatim(true).digest(standard(key));
            let found = [
                Ok(digest),
                hasher.digest(key),
                hasher.digest_parts(key.chunks(5)),
            ];
            assert_eq!(found, [expected; 3], "{}", key.escape_ascii());
        }
    }
}

#[test]
fn every_kind_finds_a_number_as_text_and_text_as_a_number() {
    // The last number's own bytes are digits.
    let numbers = Vec::from_iter(
        (0..500)
            .chain([u64::MAX, u64::from_le_bytes(*b"12345678")])
            .rev(),
    );
    let texts: Vec<_> = numbers.iter().map(u64::to_string).collect();
    for (&kind, hash) in Kind::ALL.iter().zip(text_hashes().into_iter().cycle()) {
        let mut filter = holding(kind, Hasher::new(hash), 600, 0.001, &numbers);
        for kernel in Kernel::available() {
            filter.set_kernel(kernel);
            let mut found = vec![false; texts.len()];
            filter.contains_batch(&texts, &mut found).unwrap();
            assert!(!found.contains(&false) && texts.iter().all(|text| filter.contains(text)));
            assert!(numbers.iter().all(|number| filter.contains(number)) && filter.contains("-1"));
        }
        if kind.supports(Ability::Insert) {
            let mut from_text = holding(kind, Hasher::new(hash), 600, 0.001, &[]);
            from_text.insert_batch(&texts).unwrap();
            assert_eq!(from_text, filter);
        }
    }
}

#[test]
fn addresses_and_uuids_are_their_text() {
    let (hasher, address) = (Hasher::default(), Ipv4Addr::new(192, 0, 2, 7));
    let found = [
        hasher.digest(IpAddr::V4(address)),
        hasher.digest(address.to_ipv6_mapped()),
    ];
    assert_eq!(found, [hasher.digest("192.0.2.7"); 2]);
    let uuid = Uuid::from_u128(spread(1).into());
    assert_eq!(hasher.digest(uuid), hasher.digest(uuid.to_string()));
    assert_ne!(hasher.digest("007"), hasher.digest(7));
}

#[test]
fn a_key_type_widens_what_text_spells() {
    let integers = Hasher::default()
        .with_key_type(KeyType::Int)
        .with_key_length(8);
    for text in ["7", "007", "+7", "00000007"] {
        assert_eq!(integers.digest(text), integers.digest(7));
    }
    assert_eq!(integers.digest("seven"), Err(Error::KeyLength));

    let hex = Hasher::default().with_key_type(KeyType::Hex);
    for text in ["c0ff", "0xC0FF", "\\xc0ff", "63306666"] {
        assert_eq!(hex.digest(text), hex.digest([0xc0, 0xff]));
    }
    assert_eq!(hex.digest("ab".repeat(65)), Err(Error::KeyLength));
    for text in ["0123456789abcdef", "1234567890123456"] {
        assert_eq!(hex.with_key_length(8).digest(text), Err(Error::KeyLength));
    }
}

#[test]
fn where_spellings_cannot_be_joined_the_other_one_is_an_error() {
    let plain = Hasher::default();
    for hasher in [
        plain.with_ignore_case(true),
        plain.with_prefix(2),
        plain.with_unicode(Unicode::Nfc),
    ] {
        let mut filter = Filter::create(
            plan(Kind::Blocked, 9, 0.01).unwrap(),
            hasher.with_verbatim(true),
        )
        .unwrap();
        assert!(!filter.contains(42));
        filter = Filter::create(*filter.geometry(), hasher).unwrap();
        assert!(filter.contains(42) && !filter.contains("42"));
        let errors = [
            hasher.digest(42).err(),
            filter.insert(Ipv4Addr::LOCALHOST).err(),
            filter.contains_batch(&[42], &mut [false]).err(),
        ];
        assert_eq!(errors, [Some(Error::IntegerAsText); 3]);
    }
    let stored = plain.with_verbatim(true).with_key_type(KeyType::Int);
    for hasher in [stored, Hasher::new(HashFunction::Mix64)] {
        let filter = holding(Kind::Blocked, hasher, 9, 0.01, &[12_345_678]);
        assert!(filter.contains("12345678"));
        assert_eq!(
            filter.contains_batch(&["12345678"], &mut [false]),
            Err(Error::AmbiguousKey)
        );
        assert!(hasher.digest(u64::from_le_bytes(*b"12345678")).is_ok());
    }
}
