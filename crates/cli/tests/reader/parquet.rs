//! A column of a Parquet file.

use std::io::Cursor;

use bloomwire::KeyType;
use bloomwire_cli::input::Options;
use parquet::basic::Compression;
use parquet::data_type::{
    ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, Int32Type, Int64Type, Int96,
    Int96Type,
};

use crate::{Keys, assert_clean, assert_refused, column, drain, writer};

fn file<T: DataType>(field: &str, values: impl IntoIterator<Item: Into<T::T>>) -> Vec<u8> {
    let rows: Vec<_> = values.into_iter().map(|value| Some(value.into())).collect();
    writer::file::<T>(field, &rows, Compression::SNAPPY)
}

fn typed(key_type: KeyType) -> Options {
    Options {
        key_type,
        ..column("k")
    }
}

fn read(bytes: &[u8], options: &Options) -> Result<(Keys, Vec<String>), String> {
    drain("in", Cursor::new(bytes.to_vec()), options)
}

#[test]
fn integers_of_any_width_are_one_key() {
    let wide = [[0xff; 16], 7_i128.to_be_bytes()].map(Vec::from);
    for (bytes, first) in [
        (file::<Int64Type>("required int64 k;", [-1, 7]), -1_i128),
        (file::<Int32Type>("optional int32 K (INT_8);", [-1, 7]), -1),
        (
            file::<Int32Type>("required int32 k (UINT_32);", [-1, 7]),
            u32::MAX.into(),
        ),
        (
            file::<Int64Type>("required int64 k (UINT_64);", [-1, 7]),
            u64::MAX.into(),
        ),
        (
            file::<FixedLenByteArrayType>(
                "required fixed_len_byte_array(16) k (DECIMAL(38,0));",
                wide,
            ),
            -1,
        ),
        (
            file::<ByteArrayType>("required binary k (STRING);", ["-1", "7"]),
            -1,
        ),
    ] {
        let keys = read(&bytes, &typed(KeyType::Int)).unwrap().0;
        assert_eq!(keys, [first as u64, 7].map(u64::to_le_bytes));
        assert_clean(bytes, &column("k"), &[&first.to_string(), "7"]);
    }
}

#[test]
fn other_values_have_one_spelling_or_are_refused() {
    let text = file::<ByteArrayType>(
        "optional group u { optional binary k (STRING); }",
        ["4142", ""],
    );
    assert_clean(&text, &column("u.k"), &["4142", ""]);
    assert_clean(
        &text,
        &Options {
            columns: column("1").columns,
            ..typed(KeyType::Hex)
        },
        &["AB", ""],
    );
    assert_refused(&text, &column("k"), "columns are \"u.k\"");
    assert_refused(&text, &Options::default(), "choose its keys with --column");
    assert_clean(
        file::<ByteArrayType>("required binary k;", ["4142"]),
        &typed(KeyType::Hex),
        &["4142"],
    );
    let uuid = file::<FixedLenByteArrayType>(
        "required fixed_len_byte_array(16) k (UUID);",
        [vec![b'J'; 16]],
    );
    assert_clean(
        &uuid,
        &column("k"),
        &["4a4a4a4a-4a4a-4a4a-4a4a-4a4a4a4a4a4a"],
    );
    assert_clean(&uuid, &typed(KeyType::Hex), &[&"J".repeat(16)]);
    assert_clean(
        file::<Int32Type>("required int32 k (DATE);", [0, 19_782]),
        &column("k"),
        &["1970-01-01", "2024-02-29"],
    );
    for (bytes, cause) in [
        (file::<DoubleType>("required double k;", [1.0]), "DOUBLE"),
        (
            file::<Int32Type>("required int32 k (DECIMAL(9,2));", [1]),
            "DECIMAL",
        ),
        (
            file::<Int64Type>("required int64 k (TIMESTAMP_MICROS);", [1]),
            "--key-type int",
        ),
        (
            file::<Int64Type>("repeated int64 k;", [0_i64; 0]),
            "inside a list",
        ),
    ] {
        assert_refused(bytes, &column("k"), cause);
    }
}

#[test]
fn nulls_are_counted_across_pages_groups_and_codecs() {
    let rows: Vec<_> = (0..45_000)
        .map(|n| (n < 19_000 || n % 1000 != 0).then_some(n))
        .collect();
    let expected: Vec<_> = rows
        .iter()
        .flatten()
        .map(|n: &i64| n.to_le_bytes())
        .collect();
    for codec in [
        Compression::UNCOMPRESSED,
        Compression::LZ4_RAW,
        Compression::ZSTD(Default::default()),
        Compression::GZIP(Default::default()),
        Compression::BROTLI(Default::default()),
    ] {
        let bytes = writer::file::<Int64Type>("optional int64 k;", &rows, codec);
        let (keys, warnings) = read(&bytes, &typed(KeyType::Int)).unwrap();
        assert!(keys == expected, "{codec}");
        assert_eq!(
            warnings,
            ["in: skipped rows with a null in column \"k\": 26, the first in row 19001"]
        );
    }
}

#[test]
fn a_bad_value_is_named_by_its_row() {
    let rows = [Some("1".into()), None, Some("x".into())];
    let bytes =
        writer::file::<ByteArrayType>("optional binary k (STRING);", &rows, Compression::SNAPPY);
    assert_refused(bytes, &typed(KeyType::Int), "in: row 3: \"x\" is not");
    let huge = [(1_i128 << 64).to_be_bytes().to_vec()];
    let bytes =
        file::<FixedLenByteArrayType>("required fixed_len_byte_array(16) k (DECIMAL(38,0));", huge);
    assert_refused(
        bytes,
        &typed(KeyType::Int),
        "in: row 1: 18446744073709551616 has more than 64 bits",
    );
}

#[test]
fn damage_never_drops_a_row_in_silence() {
    let bytes = file::<Int64Type>("required int64 k;", 0..20);
    for at in 5..bytes.len() {
        assert!(read(&bytes[..at], &typed(KeyType::Int)).is_err(), "{at}");
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x04;
        let outcome = read(&damaged, &typed(KeyType::Int));
        assert!(
            outcome.is_err() || outcome.is_ok_and(|read| read.0.len() == 20),
            "{at}"
        );
    }
}

#[test]
fn encryption_and_int96_are_refused_by_name() {
    let plain = file::<Int64Type>("required int64 k;", 0..20);
    // An encrypted page starts with its length, and an encrypted footer has another magic number.
    let mut bytes = [b"PAR1\x2c\0\0\0", &plain[8..]].concat();
    assert_refused(&bytes, &column("k"), "the column is encrypted");
    [bytes[3], bytes[plain.len() - 1]] = *b"EE";
    assert_refused(&bytes, &column("k"), "the Parquet file is encrypted");
    let times = file::<Int96Type>("required int96 k;", [Int96::new()]);
    assert_refused(times, &typed(KeyType::Int), "INT96 timestamps");
}

#[test]
fn old_dates_are_spelled_in_their_writer_s_calendar() {
    for (note, day) in [("legacyDateTime", -719_164), ("legacyINT96", -719_162)] {
        let (field, note) = (
            "required int32 k (DATE);",
            format!("org.apache.spark.{note}"),
        );
        let bytes = writer::noted::<Int32Type>(field, &[Some(day)], Compression::SNAPPY, &note);
        assert_clean(bytes, &column("k"), &["0001-01-01"]);
    }
}
