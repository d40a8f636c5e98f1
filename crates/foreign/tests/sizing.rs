//! Requests for new filters, and the spelling of keys.

use bloomwire_foreign::{Error, Filter, Format, KeyType, Size};

fn filled(format: Format, keys: u32, size: Size) -> Filter {
    let mut filter = Filter::new(format, keys.into(), size).unwrap();
    for i in 0..keys {
        filter.insert(format!("key-{i}")).unwrap();
    }
    filter
}

fn measure(filter: &Filter, probes: u32) -> f64 {
    let hits = (0..probes).filter(|i| filter.contains(i.to_le_bytes()));
    hits.count() as f64 / f64::from(probes)
}

#[test]
fn formats_without_a_rate_setting_reach_the_rate() {
    // LevelDB's rate is erratic, so its sizing keeps a wide margin.
    for (format, fewest) in [(Format::RocksDb, 200), (Format::LevelDb, 50)] {
        for rate in [0.1, 0.01, 0.001] {
            let filter = filled(format, 50_000, Size::Rate(rate));
            let probes = (300.0 / rate) as u32;
            let hits = (0..probes).filter(|i| filter.contains(format!("other-{i}")));
            // 300 are expected at most, with a standard deviation of 17.
            let hits = hits.count();
            assert!((fewest..360).contains(&hits), "{format} at {rate}: {hits}");
        }
    }
}

#[test]
fn rocksdbs_legacy_filter_reaches_the_rate_and_info_knows_it() {
    for rate in [0.1, 0.01, 0.003] {
        let filter = filled(Format::RocksDbLegacy, 20_000, Size::Rate(rate));
        let measured = measure(&filter, 100_000);
        assert!((0.4 * rate..rate).contains(&measured), "{rate}: {measured}");
        let ratio = filter.info().estimated_rate / measured;
        assert!((0.75..1.33).contains(&ratio), "{rate}: {ratio}");
    }
}

#[test]
fn the_estimate_allows_for_double_hashings_floor() {
    use Format::{Guava, Guava32, Redis, Spark, SparkV1};
    for format in [Guava, Guava32, Spark, SparkV1, Redis] {
        // The last two have 2,048 and 2,368 bits, where the floor is modelled and not counted.
        for (keys, probes) in [(5, 100_000), (60, 400_000), (70, 400_000)] {
            let filter = filled(format, keys, Size::Rate(1e-7));
            let hits = measure(&filter, probes) * f64::from(probes);
            let expected = filter.info().estimated_rate * f64::from(probes);
            assert!(
                expected > 10.0 && (hits - expected).abs() < 0.2 * expected + 3.0 * expected.sqrt(),
                "{format} with {keys} keys: {hits}, not {expected}"
            );
        }
    }
}

#[test]
fn a_parquet_filter_can_have_an_exact_size() {
    let bytes = |size| filled(Format::Parquet, 1000, size).info().bytes;
    assert_eq!(bytes(Size::BitsPerKey(10.0)), 2048);
    assert_eq!(bytes(Size::ExactBitsPerKey(10.0)), 1280);
}

#[test]
fn info_sees_that_a_large_leveldb_filter_is_worse_than_the_textbook_says() {
    let rate = filled(Format::LevelDb, 50_000, Size::BitsPerKey(10.0))
        .info()
        .estimated_rate;
    assert!(
        (0.013..0.015).contains(&rate),
        "{rate}, where the textbook has 0.0084"
    );
}

#[test]
fn the_smallest_filters_work() {
    for &format in Format::ALL {
        for (keys, rate) in [(0, 0.01), (1, 0.01), (3, 0.99), (1, 1e-6)] {
            if format == Format::RocksDbLegacy && rate < 1e-3 {
                continue;
            }
            let mut filter = Filter::new(format, keys, Size::Rate(rate)).unwrap();
            assert!(!filter.contains(b""));
            filter.insert(b"").unwrap();
            assert!(
                Filter::from_bytes(format, &filter.to_bytes())
                    .unwrap()
                    .contains(b"")
            );
        }
    }
}

#[test]
fn impossible_requests_are_errors() {
    let message = |format, keys, size| Filter::new(format, keys, size).unwrap_err().to_string();
    for &format in Format::ALL {
        for rate in [0.0, 1.0, -0.5, f64::NAN] {
            assert!(message(format, 10, Size::Rate(rate)).contains("rate p"));
        }
        for bits in [0.0, -1.0, f64::NAN, f64::INFINITY] {
            assert!(message(format, 10, Size::BitsPerKey(bits)).contains("bits per key"));
        }
        for (keys, size) in [(u64::MAX, Size::Rate(0.01)), (1, Size::BitsPerKey(1e30))] {
            assert!(
                matches!(Filter::new(format, keys, size), Err(Error::Parameter(_))),
                "{format}"
            );
        }
        let seeded = Filter::with_seed(format, 10, Size::Rate(0.01), -1);
        assert_eq!(seeded.is_ok(), format == Format::Spark);
    }
    for (format, keys, size, cause) in [
        (Format::Parquet, 200_000_000, Size::Rate(0.01), "128 MiB"),
        (Format::Parquet, 1, Size::Rate(1e-300), "128 MiB"),
        (
            Format::SparkV1,
            300_000_000,
            Size::Rate(0.01),
            "only 2147483648",
        ),
        (
            Format::Guava32,
            300_000_000,
            Size::Rate(0.01),
            "only 2147483648",
        ),
        (Format::Guava, 1, Size::Rate(1e-100), "allows 255"),
        (Format::LevelDb, 50_000_000, Size::Rate(0.01), "32-bit hash"),
        (Format::LevelDb, 10, Size::BitsPerKey(9.5), "whole number"),
        (Format::RocksDb, 10, Size::Rate(1e-12), "cannot reach"),
        (Format::RocksDbLegacy, 10, Size::Rate(1e-6), "cannot reach"),
        (Format::Redis, 10, Size::BitsPerKey(10.0), "sized by rate"),
    ] {
        let message = message(format, keys, size);
        assert!(message.contains(cause), "{format}: {message}");
    }
}

#[test]
fn keys_are_spelled_as_each_system_hashes_them() {
    let encode = |key_type: KeyType, format, text: &[u8]| {
        key_type
            .encode(format, text, &mut vec![9])
            .map(<[u8]>::to_vec)
    };
    let spellings: &[(_, _, &str, &[u8])] = &[
        (KeyType::Text, Format::Guava, " a ", b" a "),
        (KeyType::Hex, Format::RocksDb, "00fF", &[0, 255]),
        (KeyType::Hex, Format::RocksDb, "0x00fF", &[0, 255]),
        (
            KeyType::Int,
            Format::Guava,
            "18446744073709551615",
            &[255; 8],
        ),
        (
            KeyType::Hex,
            Format::RocksDb,
            "ffffffff-ffff-ffff-ffff-FFFFFFFFFFFF",
            &[255; 16],
        ),
        (KeyType::Int32, Format::Parquet, " -1", &[255; 4]),
        (KeyType::Int32, Format::Spark, "-1", &[255; 8]),
        (KeyType::Int, Format::Redis, "+007", b"7"),
        (
            KeyType::Utf16,
            Format::Guava,
            "a😀",
            &[0x61, 0, 0x3d, 0xd8, 0, 0xde],
        ),
    ];
    for &(key_type, format, text, key) in spellings {
        assert_eq!(
            encode(key_type, format, text.as_bytes()).unwrap(),
            key,
            "{text}"
        );
    }
    let mistakes: &[(_, _, &[u8])] = &[
        (KeyType::Hex, Format::Guava, b"abc"),
        (KeyType::Hex, Format::Guava, b"xy"),
        (KeyType::Int, Format::Guava, b"1.0"),
        (KeyType::Int, Format::Guava, b"18446744073709551616"),
        (KeyType::Int32, Format::Guava, b"-2147483649"),
        (KeyType::Utf16, Format::Guava, b"\xff"),
        (KeyType::Utf16, Format::Spark, b"a"),
    ];
    for &(key_type, format, text) in mistakes {
        assert!(
            matches!(encode(key_type, format, text), Err(Error::Key(_))),
            "{text:?}"
        );
    }
}

#[test]
fn numbers_and_ids_have_a_rival_key_type() {
    for (text, rival) in [
        ("-7", Some(KeyType::Int)),
        ("18446744073709551615", Some(KeyType::Int)),
        ("0xff", Some(KeyType::Hex)),
        ("00000000000000aB", Some(KeyType::Hex)),
        ("123e4567-e89b-12d3-a456-426614174000", Some(KeyType::Hex)),
        ("", None),
        ("face", None),
        ("555-0100", None),
        ("ada@example.org", None),
    ] {
        assert_eq!(
            KeyType::rival(Format::Guava, text.as_bytes()),
            rival,
            "{text}"
        );
        assert_eq!(KeyType::rival(Format::Redis, text.as_bytes()), None);
    }
}
