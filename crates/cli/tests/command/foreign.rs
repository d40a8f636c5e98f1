//! `--format` and Parquet files, against files that the real systems wrote.

use crate::shell::{Shell, lines};

fn shell() -> Shell {
    let sh = Shell::new();
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/../foreign/tests/fixtures");
    std::os::unix::fs::symlink(fixtures, sh.path("real")).unwrap();
    sh.write(
        "numbers",
        (-500..500)
            .map(|number| format!("{number}\r\n"))
            .collect::<String>(),
    );
    sh
}

#[test]
fn builds_match_the_real_systems_and_their_files_answer() {
    let sh = shell();
    for (file, keys, sizing) in [
        ("parquet/ascii.sbbf", "keys --format parquet", ""),
        ("guava/ascii-s1.bin", "keys --format guava", "-n 1000"),
        (
            "guava/int-s0.bin",
            "numbers --format guava-32 --key-type int32",
            "",
        ),
        (
            "guava/long-s1.bin",
            "numbers --format guava --key-type int",
            "",
        ),
        (
            "spark/ascii-v2-seed.bin",
            "keys --format spark",
            "--seed 42",
        ),
        ("redis/scaling.scandump", "keys --format redis", ""),
        (
            "rocksdb/ascii-10.filter",
            "keys --format rocksdb",
            "--bits-per-key 10",
        ),
        (
            "leveldb/ascii-10.filter",
            "keys --format leveldb",
            "--bits-per-key 10",
        ),
    ] {
        sh.ok(&format!("bloomwire build {keys} {sizing} -o f"));
        sh.assert_same("f", &format!("real/{file}"));
        assert_eq!(sh.count(&format!("real/{file} {keys}")), 1000);
    }
    let info = sh.json("bloomwire info real/guava/ascii-s0.bin --format guava --json");
    assert!(info["format"] == "guava-32" && info["hashes"] == 7 && info["capacity"].is_null());
}

#[test]
fn a_parquet_file_answers_by_its_columns_type() {
    let sh = shell();
    sh.write("probes", lines("", 1000..3000));
    let found = sh.ok("bloomwire query real/parquet/int64.parquet --column k numbers probes");
    assert!(
        found.starts_with("-500\n") && found.ends_with("\n499\n2582\n2947\n"),
        "{found}"
    );
    sh.write("keys.csv", "n,k\n1,key-7\n2,other-1\n");
    assert_eq!(
        sh.ok("bloomwire query real/parquet/ascii.parquet --column k keys.csv"),
        "key-7\n"
    );
    let info = sh.json("bloomwire info real/parquet/ascii.parquet --column k --json");
    assert_eq!(info["row_groups"][0]["bytes"], 2048);
    sh.fails(
        "bloomwire query real/parquet/int64.parquet --column k keys",
        "keys: line 1",
    );
    sh.fails(
        "bloomwire query real/parquet/int64.parquet keys",
        "--column",
    );
}

#[test]
fn sparks_seed_is_signed() {
    let script = "bloomwire build keys --format spark --seed -7 -o f
                  bloomwire info f --format spark --json";
    assert_eq!(Shell::new().json(script)["seed"], -7);
}

#[test]
fn what_a_format_cannot_do_is_refused() {
    let sh = shell();
    sh.fails("bloomwire query real/guava/ascii-s1.bin keys", "--format");
    sh.fails("bloomwire query keys --format guava keys", "keys");
    sh.fails(
        "bloomwire build keys --format guava --ignore-case -o f",
        "--ignore-case",
    );
    sh.fails("bloomwire build keys --format guava --seed 1 -o f", "seed");
    sh.fails(
        "bloomwire build keys --format guava --key-type int -o f",
        "keys: line 1",
    );
    sh.warns(
        "bloomwire build keys --format guava -n 100 -o f",
        "overfull",
    );
}
