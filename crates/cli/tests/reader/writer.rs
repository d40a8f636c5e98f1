//! Writes small Parquet files for the tests.

use std::sync::Arc;

use parquet::basic::Compression;
use parquet::data_type::DataType;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

/// A file of one column, which `field` declares, in row groups of 20,000.
pub fn file<T: DataType>(field: &str, rows: &[Option<T::T>], codec: Compression) -> Vec<u8> {
    noted::<T>(field, rows, codec, "writer")
}

/// The same, with this key in the footer's notes.
pub fn noted<T: DataType>(
    field: &str,
    rows: &[Option<T::T>],
    codec: Compression,
    note: &str,
) -> Vec<u8> {
    let schema = Arc::new(parse_message_type(&format!("message m {{ {field} }}")).unwrap());
    let properties = WriterProperties::builder().set_compression(codec).build();
    let mut file = SerializedFileWriter::new(Vec::new(), schema, properties.into()).unwrap();
    file.append_key_value_metadata(KeyValue::new(note.to_owned(), String::new()));
    let present = file.schema_descr().column(0).max_def_level();
    for rows in rows.chunks(20_000) {
        let levels: Vec<_> = rows
            .iter()
            .map(|row| present - i16::from(row.is_none()))
            .collect();
        let values: Vec<_> = rows.iter().flatten().cloned().collect();
        let mut group = file.next_row_group().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column
            .typed::<T>()
            .write_batch(&values, Some(&levels), None)
            .unwrap();
        column.close().unwrap();
        group.close().unwrap();
    }
    file.into_inner().unwrap()
}
