//! Key rules that can refuse a key.

use bloomwire::{Concurrent, Error, Field, Kernel, KeyType, Unicode};

use crate::*;

fn with(hasher: Hasher) -> Filter {
    Filter::create(plan(Kind::Blocked, 1000, 0.001).unwrap(), hasher).unwrap()
}

#[test]
fn unicode_rules_join_just_the_spellings_that_they_should() {
    for (a, b, under_nfc, under_caseless) in [
        (
            "\u{bbfc}\u{c218}",
            "\u{1106}\u{1175}\u{11ab}\u{1109}\u{116e}",
            true,
            true,
        ),
        ("\u{c9}", "E\u{301}", true, true),
        ("\u{c9}", "\u{e9}", false, true),
        ("Stra\u{df}e", "STRASSE", false, true),
        ("\u{fb01}", "fi", false, true),
        ("\u{212a}", "K", true, true),
        ("Ada", "ada", false, true),
        ("\u{e9}", "e", false, false),
    ] {
        for &function in &text_hashes() {
            for (rule, same) in [
                (Unicode::Nfc, under_nfc),
                (Unicode::Caseless, under_caseless),
            ] {
                let hasher = Hasher::new(function).with_unicode(rule);
                assert_eq!(
                    hasher.digest(a).unwrap() == hasher.digest(b).unwrap(),
                    same,
                    "{a} {b}"
                );
                assert_eq!(
                    hasher.digest_parts(b.as_bytes().chunks(1)),
                    hasher.digest(b)
                );
            }
        }
    }
}

#[test]
fn batches_of_unicode_keys_equal_single_calls() {
    let key = |i| {
        if i % 21 == 0 {
            format!("E\u{301}{i}")
        } else {
            format!("Plain number {i}")
        }
    };
    let keys: Vec<_> = (0..300).map(key).collect();
    for &rule in Unicode::ALL {
        for &function in &text_hashes() {
            let mut single = with(Hasher::new(function).with_unicode(rule));
            keys.iter()
                .for_each(|key| assert_eq!(single.insert(key), Ok(true)));
            assert!(single.contains("\u{c9}21"));
            for kernel in Kernel::available() {
                let mut batch = with(*single.hasher());
                batch.set_kernel(kernel);
                batch.insert_batch(&keys).unwrap();
                assert_eq!(batch, single);
            }
        }
    }
}

#[test]
fn what_is_not_text_is_an_error_and_never_absent() {
    for key in [
        &b"\xff"[..],
        b"\xc3",
        b"\xed\xa0\x80",
        "\u{ffff}".as_bytes(),
        "\u{50000}".as_bytes(),
    ] {
        let mut filter = with(xxh3().with_unicode(Unicode::Nfc));
        assert_eq!(filter.insert(key), Err(Error::InvalidText));
        assert_eq!(
            filter.insert_batch(&[b"fine", key]),
            Err(Error::InvalidText)
        );
        assert!(filter.contains(key) && !filter.contains("fine"));
    }
}

#[test]
fn a_prefix_decides_only_where_no_later_character_can_change_it() {
    let mut filter = with(xxh3().with_unicode(Unicode::Nfc).with_prefix(2));
    filter.insert("ae\u{301}").unwrap();
    assert!(filter.contains_prefix("ae") && filter.contains_prefix("ae\u{301}"));
    assert!(!filter.contains_prefix("aex"));
}

#[test]
fn rules_for_text_refuse_to_insert_integers() {
    let rules = [
        xxh3().with_ignore_case(true),
        xxh3().with_unicode(Unicode::Nfc),
    ];
    for hasher in rules {
        let mut filter = with(hasher);
        let shared = Concurrent::create(*filter.geometry(), hasher).unwrap();
        let many: Vec<u64> = (0..20_000).collect();
        let outcomes = [
            filter.insert(7).map(drop),
            filter.insert_batch(&many),
            filter.insert_parallel(&many, 2),
            filter.try_extend(0..9),
            shared.insert(7).map(drop),
            shared.insert_batch(&many),
            with(hasher.with_key_type(KeyType::Int))
                .insert(7u64.to_le_bytes())
                .map(drop),
        ];
        assert_eq!(outcomes, [Err(Error::IntegerAsText); 7]);
        // A verbatim filter may hold an integer's bytes.
        filter = with(hasher.with_verbatim(true));
        assert_eq!(filter.insert(7), Err(Error::IntegerAsText));
        filter.insert(7u64.to_le_bytes()).unwrap();
        assert!(filter.contains(7) && !filter.contains(8));
    }
}

#[test]
fn mix64_takes_eight_bytes_and_no_other_rule() {
    let hasher = Hasher::new(HashFunction::Mix64).with_key_length(0);
    let mut filter = with(hasher);
    for key in [&b""[..], b"7 bytes", b"nine bytes"] {
        assert_eq!(
            (filter.insert(key), filter.contains(key)),
            (Err(Error::KeyLength), true)
        );
        assert_eq!(hasher.digest_parts([key]), Err(Error::KeyLength));
    }
    assert_eq!(
        hasher.digest_parts(["8 by", "tes!"]),
        hasher.digest("8 bytes!")
    );
    assert_eq!(hasher.with_secret(&SECRET), Err(Error::SecretUnsupported));
    for ruled in [
        hasher.with_key_length(4),
        hasher.with_prefix(4),
        hasher.with_ignore_case(true),
        hasher.with_unicode(Unicode::Nfc),
    ] {
        assert_eq!(
            Filter::create(*filter.geometry(), ruled),
            Err(Error::KeyRulesUnsupported)
        );
    }
}

#[test]
fn integer_filters_merge_whether_or_not_they_state_a_length() {
    let integers = xxh3().with_key_type(KeyType::Int);
    let mut stated = with_keys(with(integers.with_key_length(8)), 0..5);
    stated.union(&with_keys(with(integers), 5..9)).unwrap();
    assert_holds(&stated, 0..9);
    let other = with(integers.with_key_length(4));
    assert_eq!(stated.union(&other), Err(Error::Mismatch(Field::KeyRules)));
}

#[test]
fn text_spells_hex_and_integers() {
    let decoded = |key_type: KeyType, text: &str| {
        let mut key = vec![9];
        let outcome = key_type.decode(text.as_bytes(), &mut key);
        assert!(outcome.is_ok() || (outcome, &key) == (Err(Error::Spelling(key_type)), &vec![9]));
        outcome.ok().map(|()| key.split_off(1))
    };
    for text in ["c0fF", "0xc0ff", "0XC0FF", "\\xc0ff"] {
        assert_eq!(decoded(KeyType::Hex, text), Some(vec![0xc0, 0xff]));
    }
    for text in ["-1", "18446744073709551615"] {
        assert_eq!(decoded(KeyType::Int, text), Some(vec![0xff; 8]));
    }
    for text in ["c0f", "c0fg", "0x0x00"] {
        assert_eq!(decoded(KeyType::Hex, text), None);
    }
    for text in ["", "1.0", "18446744073709551616", "-9223372036854775809"] {
        assert_eq!(decoded(KeyType::Int, text), None);
    }
}

#[test]
fn the_default_kind_is_one_that_fits() {
    let sizing = bloomwire::Sizing::new().keys(1_000_000_000_000).rate(0.01);
    assert_eq!(sizing.plan().unwrap().kind(), Kind::Classic);
    assert_eq!(sizing.kind(Kind::Blocked).plan(), Err(Error::TooLarge));
}

#[test]
fn no_removal_from_an_intersection_costs_another_shared_key() {
    let make = |keys| with_keys(with_keys(sized(Kind::Counting, 4000, 4), keys), 0..100);
    let (mut both, other) = (make(0..300), make(200..500));
    both.intersect(&other).unwrap();
    // Each of these was inserted twice into the first filter, or into just one of the two.
    for key in (0..100).chain(0..100).chain(100..200).chain(300..500) {
        both.remove(key).unwrap();
    }
    assert_holds(&both, 200..300);
}

#[test]
fn every_home_refuses_a_batch_with_a_key_that_breaks_a_rule() {
    let (keys, refused) = (&["ab", "c"], Err(Error::KeyLength));
    let mut filter = with(Hasher::default().with_key_length(2));
    let (folder, mut results) = (tempfile::tempdir().unwrap(), [false; 2]);
    let path = folder.path().join("filter");
    filter.save(&path).unwrap();

    let concurrent = Concurrent::create(*filter.geometry(), *filter.hasher()).unwrap();
    assert_eq!(concurrent.insert_batch(keys), refused);
    assert_eq!(
        concurrent.insert_batch_reporting(keys, &mut results),
        refused
    );
    assert_eq!(concurrent.contains_batch(keys, &mut results), refused);
    assert_eq!(results, [true; 2]);
    #[allow(unsafe_code)]
    // SAFETY: nothing else writes to the test's file.
    let mut mapped = unsafe { bloomwire::MappedMut::open(&path, None) }.unwrap();
    assert_eq!(mapped.insert_batch(keys), refused);
    let mut builder = bloomwire::Builder::new(0.01, *filter.hasher()).unwrap();
    assert_eq!(builder.insert_batch(keys), refused);
    assert_eq!(builder.exclude_batch(keys), refused);
    assert_eq!(filter.insert_batch(keys), refused);
    assert!(!concurrent.contains("ab") && !mapped.contains("ab") && !filter.contains("ab"));
}
