//! Keys of several parts: `--column` more than once.

use std::sync::Arc;

use bloomwire::Filter;
use parquet::data_type::{ByteArray, ByteArrayType, Int64Type};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use crate::shell::Shell;

const BOTH: &str = "--column tenant --column id";

/// Every seventh row has no tenant.
fn rows() -> impl Iterator<Item = (Option<String>, i64)> {
    (0..30_000).map(|id| ((id % 7 > 0).then(|| format!("t{}", id % 100)), id))
}

fn parquet() -> Vec<u8> {
    let schema = "message m { required int64 id; optional binary tenant (UTF8); }";
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
    for rows in Vec::from_iter(rows()).chunks(20_000) {
        let mut group = file.next_row_group().unwrap();
        let ids = Vec::from_iter(rows.iter().map(|row| row.1));
        let mut column = group.next_column().unwrap().unwrap();
        column
            .typed::<Int64Type>()
            .write_batch(&ids, None, None)
            .unwrap();
        column.close().unwrap();
        let levels = Vec::from_iter(rows.iter().map(|row| i16::from(row.0.is_some())));
        let tenants = rows.iter().filter_map(|row| row.0.as_deref());
        let tenants = Vec::from_iter(tenants.map(ByteArray::from));
        let mut column = group.next_column().unwrap().unwrap();
        column
            .typed::<ByteArrayType>()
            .write_batch(&tenants, Some(&levels), None)
            .unwrap();
        column.close().unwrap();
        group.close().unwrap();
    }
    file.into_inner().unwrap()
}

#[test]
fn every_layout_gives_the_keys_that_the_library_does() {
    let shell = Shell::new();
    let csv = rows().map(|(tenant, id)| format!("{id},x,{}\n", tenant.unwrap_or_default()));
    let csv = csv.collect::<String>();
    shell.write("t.csv", format!("id,note,tenant\n{csv}"));
    shell.write("bare", csv);
    let json =
        rows().map(|(tenant, id)| format!("{}\n", serde_json::json!({"id": id, "tenant": tenant})));
    shell.write("t.jsonl", json.collect::<String>());
    shell.write("t.parquet", parquet());
    shell.ok(&format!("bloomwire build t.csv {BOTH} -o f"));
    for input in [
        format!("t.jsonl {BOTH}"),
        format!("t.parquet {BOTH}"),
        "bare --column 3 --column 1".into(),
    ] {
        shell.ok(&format!("bloomwire build {input} -o g"));
        shell.assert_same("f", "g");
    }
    let filter = Filter::from_bytes(&shell.read("f"), None).unwrap();
    for (tenant, id) in rows() {
        let digest = filter
            .hasher()
            .digest_tuple((tenant.unwrap_or_default(), id));
        assert!(filter.contains(digest.unwrap()));
    }
    assert!(shell.count("f t.csv --column id --column tenant") < 400);
    let printed = shell.ok(&format!("bloomwire query f t.parquet {BOTH}"));
    assert!(printed.starts_with("\t0\nt1\t1\n") && printed.lines().count() == 30_000);
}

#[test]
fn borders_count_and_each_part_is_checked() {
    let shell = Shell::new();
    shell.write("t.csv", "tenant,id,note\nab,c,1\na,bc,2\nAB,C,3\nab,c,4\n");
    let unique = shell.ok(&format!("bloomwire dedup t.csv {BOTH} --ignore-case"));
    assert_eq!(unique, "tenant,id,note\nab,c,1\na,bc,2\n");
    shell.ok(&format!("bloomwire build t.csv {BOTH} -o f"));
    shell.write("t.jsonl", "{\"tenant\": \"a\", \"ID\": 1}\n");
    shell.write("floats.csv", "tenant,id\na,1.0\nb,2.0\n");
    for (arguments, cause) in [
        (
            "build t.csv --column tenant --column name -o g",
            "no column is called \"name\"",
        ),
        ("build t.csv --column 1 --column 9 -o g", "has no column 9"),
        (
            "build t.jsonl --column tenant --column id -o g",
            "no object has the field \"id\"",
        ),
        (
            "build floats.csv --column tenant --column id -o g",
            "fraction",
        ),
        (
            "build t.csv --column tenant --column id --format guava -o g",
            "only once",
        ),
        (
            "build t.csv --column tenant --column id --key-type domain -o g",
            "only once",
        ),
        ("query f -e ab --column 1 --column 2", "one part"),
    ] {
        shell.fails(&format!("bloomwire {arguments}"), cause);
    }
}
