//! Parquet files, and folders of them, as lists of keys.

use std::fs;

use parquet::basic::Compression;
use parquet::data_type::Int64Type;

use crate::shell::{Shell, lines};

#[path = "../reader/writer.rs"]
mod writer;

fn write(sh: &Shell, name: &str, rows: impl IntoIterator<Item = Option<i64>>) {
    let rows: Vec<_> = rows.into_iter().collect();
    fs::create_dir_all(sh.path(name).parent().unwrap()).unwrap();
    sh.write(
        name,
        writer::file::<Int64Type>("optional int64 id;", &rows, Compression::SNAPPY),
    );
}

#[test]
fn a_column_gives_the_filter_that_its_integers_do() {
    let sh = Shell::new();
    sh.write("ids", lines("", 0..1000));
    write(&sh, "all.parquet", (0..1000).map(Some));
    write(&sh, "twice.parquet", (0..2000).map(|n| Some(n / 2)));
    write(
        &sh,
        "nulls.parquet",
        (0..1000).map(Some).chain([None, Some(999)]),
    );
    write(&sh, "t/day=1/part-0", (0..400).map(Some));
    write(&sh, "t/day=2/part-0", (400..1000).map(Some));
    sh.write("t/_SUCCESS", "");
    sh.write("t/day=1/.part-0.crc", "crc");
    sh.ok("bloomwire build ids -o clean");
    for input in [
        "all.parquet",
        "twice.parquet",
        "t",
        "t/*/*",
        "< all.parquet",
    ] {
        sh.ok(&format!("bloomwire build -o f --column id {input}"));
        sh.assert_same("f", "clean");
    }
    sh.warns(
        "bloomwire build nulls.parquet --column id -o f",
        "1, the first in row 1001",
    );
    sh.assert_same("f", "clean");
    assert_eq!(
        sh.ok("bloomwire query clean t --column id"),
        lines("", 0..1000)
    );
    assert_eq!(sh.count("clean t --column id"), 1000);
    sh.ok("bloomwire verify clean t --column id; bloomwire add f t --column id");
    sh.ok("bloomwire build t --column id --key-type int -o int; bloomwire verify int ids");

    sh.ok("bloomwire build t --column id --verbatim -o f; bloomwire build ids --key-type int --verbatim -o g");
    sh.assert_same("f", "g");
    sh.ok("cp clean f");
    sh.fails(
        "bloomwire build --column id --verbatim -o f < all.parquet",
        "--key-type int",
    );
    sh.fails(
        "head -c 900 all.parquet > t/cut; bloomwire add f t --column id",
        "t/cut: ",
    );
    sh.fails(
        "cp keys t/cut; bloomwire add f t --column id",
        "t/cut is not one",
    );
    sh.assert_same("f", "clean");
}

#[test]
fn a_parquet_file_is_asked_or_read_and_never_in_doubt() {
    let sh = Shell::new();
    write(&sh, "t.parquet", [Some(7)]);
    sh.ok("bloomwire build t.parquet --column id -o f");
    sh.fails(
        "bloomwire query t.parquet f --column id",
        "name the filter first",
    );
    sh.fails(
        "bloomwire query t.parquet t.parquet --column id",
        "--keys-column",
    );
    sh.fails(
        "bloomwire query f t.parquet --column id --keys-column id",
        "use --column",
    );
    sh.fails(
        "bloomwire query f t.parquet --column id --rows",
        "CSV, TSV and JSON",
    );
    let both = "bloomwire query t.parquet t.parquet --column id --keys-column id";
    assert_eq!(sh.warns(both, "no filter for this column").out, "7\n");
}
