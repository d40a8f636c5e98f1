//! Queries of whole Parquet files. `cargo xtask oracles` covers every column type with real writers.

mod common;

use std::fs::File;
use std::io::Write;
use std::sync::Arc;

use bloomwire_foreign::{Error, Format, KeyType, ParquetCalendar, ParquetColumn};
use parquet::data_type::{
    DataType, DoubleType, FixedLenByteArrayType, Int32Type, Int64Type, Int96, Int96Type,
};
use parquet::file::metadata::{KeyValue, ParquetMetaDataReader};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

/// A file in which every column of `fields` has a row group for each of the values.
fn write<T: DataType>(fields: &str, values: &[T::T], filters: bool) -> File {
    write_noted::<T>(fields, values, filters, None)
}

fn write_noted<T: DataType>(
    fields: &str,
    values: &[T::T],
    filters: bool,
    note: Option<KeyValue>,
) -> File {
    let file = tempfile::tempfile().unwrap();
    let schema = Arc::new(parse_message_type(&format!("message m {{ {fields} }}")).unwrap());
    let properties = WriterProperties::builder()
        .set_bloom_filter_max_ndv(100)
        .set_bloom_filter_enabled(filters)
        .set_key_value_metadata(note.map(|note| vec![note]))
        .build();
    let mut writer = SerializedFileWriter::new(&file, schema, Arc::new(properties)).unwrap();
    for value in values.chunks(1) {
        let mut group = writer.next_row_group().unwrap();
        while let Some(mut column) = group.next_column().unwrap() {
            column.typed::<T>().write_batch(value, None, None).unwrap();
            column.close().unwrap();
        }
        group.close().unwrap();
    }
    writer.close().unwrap();
    file
}

fn groups(file: &File, key_type: KeyType, text: &str) -> Result<Vec<usize>, Error> {
    Ok(ParquetColumn::open(file, "k", key_type)?
        .row_groups(text.as_bytes())?
        .collect())
}

/// Checks the row groups that each spelling finds, and that each mistake is an error.
fn check(file: &File, spellings: &[(&str, &[usize])], mistakes: &[&str]) {
    for (text, expected) in spellings {
        assert_eq!(
            &groups(file, KeyType::Text, text).unwrap(),
            expected,
            "{text}"
        );
    }
    for text in mistakes {
        assert!(
            matches!(groups(file, KeyType::Text, text), Err(Error::Key(_))),
            "{text}"
        );
    }
}

#[test]
fn recorded_files_answer_as_duckdb_did() {
    for case in common::cases_of(Format::Parquet) {
        let file = File::open(common::path(&case.file.replace(".sbbf", ".parquet"))).unwrap();
        let column = ParquetColumn::open(&file, "k", KeyType::Text).unwrap();
        case.assert_answers(|text| column.contains(text.as_bytes()).unwrap());
        assert!(column.filters()[0].as_ref().unwrap().to_bytes() == common::read(&case.file));
    }
}

#[test]
fn a_row_group_without_a_filter_answers_maybe() {
    check(
        &write::<Int32Type>("required int32 k;", &[1, 2], false),
        &[("3", &[0, 1])],
        &["x"],
    );
}

#[test]
fn integers_follow_the_columns_width_and_sign() {
    let signed = write::<Int32Type>("required int32 k;", &[-1, 7], true);
    check(
        &signed,
        &[("-1", &[0]), (" +7", &[1]), ("8", &[])],
        &["4294967295", "7.0", ""],
    );
    let unsigned = write::<Int32Type>("required int32 k (UINT_32);", &[-1], true);
    check(&unsigned, &[("4294967295", &[0])], &["-1"]);
    assert_eq!(groups(&signed, KeyType::Int, "7").unwrap(), [1]);
    assert!(matches!(
        groups(&signed, KeyType::Hex, "07"),
        Err(Error::Parameter(_))
    ));
}

#[test]
fn equal_floats_are_found_whatever_their_bits() {
    let file = write::<DoubleType>("required double k;", &[0.0, -0.0, -f64::NAN, 0.1], true);
    let spellings: &[(_, &[_])] = &[
        ("0", &[0, 1]),
        ("-0", &[0, 1]),
        ("nan", &[0, 1, 2, 3]),
        ("1e-1", &[3]),
    ];
    check(&file, spellings, &["0,1"]);
}

#[test]
fn decimals_are_scaled_exactly() {
    let spellings: &[(_, &[_])] = &[("2.5", &[0]), ("2.500", &[0]), ("-1", &[1]), ("250", &[])];
    let mistakes = &["2.501", "1e30", "1e999999999999", "1e-999999999999", "two"];
    let narrow = write::<Int32Type>("required int32 k (DECIMAL(9,2));", &[250, -100], true);
    check(&narrow, spellings, mistakes);
    let values = [vec![0, 0, 250].into(), vec![255, 255, 156].into()];
    let fields = "required fixed_len_byte_array(3) k (DECIMAL(6,2));";
    check(
        &write::<FixedLenByteArrayType>(fields, &values, true),
        spellings,
        mistakes,
    );
}

#[test]
fn dates_and_times_are_never_guessed() {
    let dates = write::<Int32Type>("required int32 k (DATE);", &[19782, -1], true);
    check(
        &dates,
        &[("2024-02-29", &[0]), ("1969-12-31", &[1])],
        &["24-02-29", "01/02/2024", "19782"],
    );
    assert_eq!(groups(&dates, KeyType::Int, "19782").unwrap(), [0]);

    let instants = write::<Int64Type>("required int64 k (TIMESTAMP(MILLIS,true));", &[1500], true);
    check(
        &instants,
        &[
            ("1970-01-01T00:00:01.5Z", &[0]),
            ("1970-01-01 01:00:01.500+01:00", &[0]),
            ("1970-01-01 00:00:01.5+00", &[0]),
            ("1969-12-31 19:00:01.5-05", &[0]),
            ("1970-01-01 05:30:01.5 +0530", &[0]),
            ("1970-01-01 00:00:01.5 UTC", &[0]),
            ("1970-01-01 00:00:01+00", &[]),
        ],
        &["1970-01-01T00:00:01.5", "1970-01-01T00:00:01.5001Z"],
    );
    let local = write::<Int64Type>("required int64 k (TIMESTAMP(NANOS,false));", &[-1], true);
    check(
        &local,
        &[("1969-12-31 23:59:59.999999999", &[0])],
        &["1970-01-01T00:00:00Z", "3000-01-01T00:00:00"],
    );
}

#[test]
fn dates_in_the_hybrid_calendar_are_found() {
    for (key, value) in [
        ("org.apache.spark.legacyDateTime", ""),
        ("org.apache.spark.version", "2.4.8"),
        ("writer.date.proleptic", "false"),
    ] {
        let note = || Some(KeyValue::new(key.into(), value.to_owned()));
        // What Spark's `RebaseDateTime` makes of the dates below.
        let days = [-719_164, -354_280, -141_428, -141_427];
        let dates = write_noted::<Int32Type>("required int32 k (DATE);", &days, true, note());
        let spellings: &[(_, &[_])] = &[
            ("0001-01-01", &[0]),
            ("1000-01-01", &[1]),
            ("1582-10-04", &[2]),
            ("1582-10-10", &[3]),
            ("1582-10-15", &[3]),
            ("0001-01-02", &[]),
        ];
        check(&dates, spellings, &[]);

        let fields = "required int64 k (TIMESTAMP(MICROS,true));";
        let instants = write_noted::<Int64Type>(fields, &[0, 1], true, note());
        let spellings: &[(_, &[_])] = &[
            ("1899-06-01 00:00:00Z", &[0, 1]),
            ("1970-01-01 00:00:00Z", &[0]),
        ];
        check(&instants, spellings, &[]);
    }
}

#[test]
fn sparks_note_on_int96_covers_no_other_type() {
    let note = || {
        Some(KeyValue::new(
            "org.apache.spark.legacyINT96".into(),
            String::new(),
        ))
    };
    for note in [None, note()] {
        let dates = write_noted::<Int32Type>("required int32 k (DATE);", &[-719_162], true, note);
        check(&dates, &[("0001-01-01", &[0])], &[]);
    }
    let old = "1899-06-01 00:00:00Z";
    let fields = "required int64 k (TIMESTAMP(MICROS,true));";
    check(
        &write_noted::<Int64Type>(fields, &[0], true, note()),
        &[(old, &[])],
        &[],
    );
    let int96 = |note| write_noted::<Int96Type>("required int96 k;", &[Int96::new()], true, note);
    check(&int96(note()), &[(old, &[0])], &[]);
    check(&int96(None), &[(old, &[])], &[]);
}

#[test]
fn every_stored_date_is_found_by_its_spelling() {
    // Around the years -1, 1, 1000 (a Julian leap year), 1200, 1582 and 2024.
    let starts = [-720_000, -719_200, -354_250, -281_200, -141_450, 19_750];
    let days = Vec::from_iter(starts.iter().flat_map(|&start| start..start + 50));
    for key in ["org.apache.spark.legacyDateTime", "other"] {
        let note = Some(KeyValue::new(key.into(), String::new()));
        let file = write_noted::<Int32Type>("required int32 k (DATE);", &days, true, note);
        let footer = ParquetMetaDataReader::new()
            .parse_and_finish(&file)
            .unwrap();
        let calendar = ParquetCalendar::of_dates(footer.file_metadata());
        let column = ParquetColumn::open(&file, "k", KeyType::Text).unwrap();
        for (group, &day) in days.iter().enumerate() {
            let text = calendar.spell(day).unwrap().to_string();
            let mut groups = column.row_groups(text.as_bytes()).unwrap();
            assert!(groups.any(|found| found == group), "{day} as {text}");
        }
        let first = if key == "other" { -719_162 } else { -719_164 };
        assert_eq!(calendar.spell(first).unwrap().to_string(), "0001-01-01");
        assert!(calendar.spell(i32::MIN).is_err() && calendar.spell(i32::MAX).is_err());
    }
}

#[test]
fn a_fixed_width_column_refuses_keys_of_another_length() {
    let fields = "required fixed_len_byte_array(2) k;";
    let file = write::<FixedLenByteArrayType>(fields, &[b"hi".to_vec().into()], true);
    check(&file, &[("hi", &[0])], &["6869"]);
    assert_eq!(groups(&file, KeyType::Hex, "6869").unwrap(), [0]);
}

#[test]
fn columns_are_found_by_any_unambiguous_name() {
    let fields = "required int32 id; required int32 ID; required group Point { required int32 x; }";
    let file = write::<Int32Type>(fields, &[1], true);
    let open = |name| ParquetColumn::open(&file, name, KeyType::Text);
    for name in ["id", "ID", "point.X", "point"] {
        assert!(open(name).unwrap().contains(b"1").unwrap());
    }
    assert!(
        open("Id")
            .unwrap_err()
            .to_string()
            .contains(r#"any of ["id", "ID"]"#)
    );
    assert!(
        open("y")
            .unwrap_err()
            .to_string()
            .contains(r#"are ["id", "ID", "Point.x"]"#)
    );
}

#[test]
fn a_damaged_footer_never_panics() {
    let clean = common::read("parquet/int64.parquet");
    let mut refused = 0;
    for (index, byte) in (1505 + 2064..clean.len()).flat_map(|i| [(i, 0), (i, 0x7f), (i, 0xff)]) {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&[&clean[..index], &[byte], &clean[index + 1..]].concat())
            .unwrap();
        let from_file = groups(&file, KeyType::Text, "1");
        let bytes = [&clean[..index], &[byte], &clean[index + 1..]].concat();
        let in_memory = ParquetColumn::from_bytes(&bytes, "k", KeyType::Text);
        assert!(in_memory.is_ok() || from_file.is_err());
        refused += usize::from(from_file.is_err());
    }
    assert!(refused > 100, "{refused}");
}
