//! A whole Parquet file whose column `k` is queried, or else a value for columns of every type.

#![no_main]

use std::sync::LazyLock;

use bloomwire_foreign::{KeyType, ParquetColumn};
use bloomwire_fuzz::{on_disk, within};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

const KEY_TYPES: [KeyType; 3] = [KeyType::Text, KeyType::Hex, KeyType::Int];

const TYPES: [&str; 14] = [
    "FLOAT k",
    "DOUBLE k",
    "INT96 k",
    "INT32 k (UINT_8)",
    "INT64 k",
    "INT32 k (DATE)",
    "INT32 k (TIME_MILLIS)",
    "INT64 k (TIME(NANOS,false))",
    "INT64 k (TIMESTAMP(NANOS,true))",
    "INT64 k (TIMESTAMP(MILLIS,false))",
    "INT32 k (DECIMAL(9,2))",
    "FIXED_LEN_BYTE_ARRAY(16) k (DECIMAL(38,10))",
    "FIXED_LEN_BYTE_ARRAY(16) k (UUID)",
    "FIXED_LEN_BYTE_ARRAY(3) k",
];

static COLUMNS: LazyLock<Vec<ParquetColumn>> = LazyLock::new(|| {
    let empty_file = |column: &str| {
        let schema = parse_message_type(&format!("message m {{ REQUIRED {column}; }}")).unwrap();
        let writer = SerializedFileWriter::new(Vec::new(), schema.into(), Default::default());
        writer.unwrap().into_inner().unwrap()
    };
    let columns = TYPES.map(|column| open(&empty_file(column)));
    assert!(columns.iter().all(|readings| !readings.is_empty()));
    columns.into_iter().flatten().collect()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // One byte of a footer can stand for a whole struct.
    within(1024 * bytes.len() + (1 << 20), || {
        if !ParquetColumn::is_parquet_file(bytes) {
            return COLUMNS
                .iter()
                .for_each(|column| drop(column.contains(bytes)));
        }
        for column in open(bytes) {
            let bare = column.filters().iter().any(Option::is_none);
            assert!(column.contains(b"42").unwrap_or(true) || !bare);
        }
    });
});

/// The column, under each key type that suits it.
fn open(file: &[u8]) -> Vec<ParquetColumn> {
    on_disk(file, |file| {
        let open = |key_type| ParquetColumn::open(file, "k", key_type).ok();
        KEY_TYPES.into_iter().filter_map(open).collect()
    })
}
