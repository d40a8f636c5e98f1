//! Bytes and answers, against those that the real systems gave.

mod common;

use bloomwire_foreign::{Filter, Format, redis};
use common::{cases, cases_of, read};

#[test]
fn building_gives_the_same_bytes() {
    for case in cases() {
        let mut filter = if case.option == "expansion=4" {
            let mut options = redis::Options::default();
            (options.capacity, options.rate, options.expansion) = (50, 0.001, 4);
            redis::Filter::new(redis::Layout::new(options).unwrap())
                .unwrap()
                .into()
        } else {
            Filter::with_seed(case.format, case.n, case.size, case.seed).unwrap()
        };
        for key in &case.keys {
            let key = case.encode(key);
            let was_absent = !filter.contains(&key);
            assert_eq!(filter.insert(&key), Ok(was_absent), "{}", case.file);
        }
        assert!(filter.to_bytes() == read(&case.file), "{}", case.file);
    }
}

#[test]
fn reading_gives_the_same_answers_and_writes_back_the_same_bytes() {
    for case in Format::ALL.iter().copied().flat_map(cases_of) {
        let filter = Filter::from_bytes(case.format, &read(&case.file)).unwrap();
        case.assert_answers(|key| filter.contains(case.encode(key)));
        assert!(filter.to_bytes() == read(&case.file), "{}", case.file);
    }
}

#[test]
fn an_sst_file_gives_the_filter_inside_it() {
    for case in cases_of(Format::RocksDb) {
        let table = read(&case.file.replace(".filter", ".sst"));
        let filter = Filter::from_bytes(Format::RocksDb, &table).unwrap();
        assert!(filter.to_bytes() == read(&case.file), "{}", case.file);
    }
}

#[test]
fn so_does_an_sst_file_with_the_newer_footer() {
    let filter = Filter::from_bytes(Format::RocksDb, &read("rocksdb/version-7.sst")).unwrap();
    assert!(filter.to_bytes() == read("rocksdb/ascii-10.filter"));
}

#[test]
fn the_bytes_decide_between_a_systems_two_formats() {
    for (named, file, actual) in [
        (Format::Guava, "guava/ascii-s0.bin", Format::Guava32),
        (Format::Guava32, "guava/ascii-s1.bin", Format::Guava),
        (Format::Spark, "spark/ascii-v1.bin", Format::SparkV1),
        (Format::SparkV1, "spark/ascii-v2-seed.bin", Format::Spark),
        (
            Format::Redis,
            "redis/nonscaling.scandump",
            Format::RedisNonScaling,
        ),
    ] {
        let filter = Filter::from_bytes(named, &read(file)).unwrap();
        assert_eq!(filter.info().format, actual);
        assert!(filter.contains(b"key-999"));
    }
}

#[test]
fn info_estimates_the_keys_and_the_rate_that_the_real_system_showed() {
    for case in cases() {
        let info = Filter::from_bytes(case.format, &read(&case.file))
            .unwrap()
            .info();
        assert_eq!(
            info.seed,
            (case.format == Format::Spark).then_some(case.seed)
        );
        let keys = info.estimated_keys / case.keys.len() as f64;
        assert!((0.93..1.07).contains(&keys), "{}: {info:?}", case.file);
        let expected = info.estimated_rate * 10_000.0;
        let deviations = (case.false_positives.len() as f64 - expected) / expected.sqrt();
        assert!(deviations.abs() < 4.0, "{}: {info:?}", case.file);
    }
}

#[test]
fn a_filter_that_takes_over_its_file_is_the_same() {
    for case in common::cases() {
        let bytes = common::read(&case.file);
        let filter = Filter::from_vec(case.format, bytes.clone()).unwrap();
        assert!(filter.to_bytes() == bytes, "{}", case.file);
    }
}
