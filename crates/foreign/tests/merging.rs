//! Unions and intersections.

mod common;

use bloomwire_foreign::{Filter, Format, Size};

const MERGING: [Format; 5] = [
    Format::Parquet,
    Format::Guava,
    Format::Guava32,
    Format::Spark,
    Format::SparkV1,
];

#[test]
fn the_union_of_two_halves_is_the_systems_filter_of_the_whole() {
    let cases = common::cases().into_iter();
    for case in cases.filter(|case| MERGING.contains(&case.format)) {
        let half = |keys: &[String]| {
            let mut filter = Filter::with_seed(case.format, case.n, case.size, case.seed).unwrap();
            for key in keys {
                filter.insert(case.encode(key)).unwrap();
            }
            filter
        };
        let (first, second) = case.keys.split_at(case.keys.len() / 2);
        let mut united = half(first);
        united.union(&half(second)).unwrap();
        assert!(
            united.to_bytes() == common::read(&case.file),
            "{}",
            case.file
        );
        united.intersect(&half(second)).unwrap();
        assert!(
            united.to_bytes() == half(second).to_bytes(),
            "{}",
            case.file
        );
    }
}

#[test]
fn filters_that_differ_are_refused_by_the_field_and_left_unchanged() {
    let make = |format, keys, bits, seed| {
        let mut filter = Filter::with_seed(format, keys, Size::BitsPerKey(bits), seed).unwrap();
        filter.insert(keys.to_le_bytes()).unwrap();
        filter
    };
    let mut ours = make(Format::Spark, 100, 10.0, 0);
    let before = ours.to_bytes();
    for (other, cause) in [
        (
            make(Format::SparkV1, 100, 10.0, 0),
            "format: spark and spark-v1",
        ),
        (make(Format::Spark, 200, 10.0, 0), "bytes: 128 and 256"),
        (make(Format::Spark, 200, 5.0, 0), "hashes: 7 and 3"),
        (make(Format::Spark, 100, 10.0, 1), "seed: 0 and 1"),
        (
            make(Format::RocksDb, 100, 10.0, 0),
            "only Parquet, Guava and Spark",
        ),
    ] {
        let message = ours.union(&other).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
        assert!(ours.to_bytes() == before);
    }
}
