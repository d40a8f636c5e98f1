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
        sh.ok(&format!("bloomwire build {keys} {sizing} -o f --overwrite"));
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
    for size in ["-n 100", "-n 500 --bits-per-key 10", "--bits-per-key 0.5"] {
        let build = format!("bloomwire build keys --format guava {size} -o f");
        sh.fails(&build, "--overfill");
        sh.ok(&format!("{build} --overfill"));
    }
}

#[test]
fn a_parquet_file_is_read_from_a_pipe() {
    let sh = shell();
    let (file, flags) = ("real/parquet/int64.parquet", "--column k -e 42 -e 70000");
    assert_eq!(
        sh.ok(&format!("cat {file} | bloomwire query /dev/stdin {flags}")),
        "42\n"
    );
    assert_eq!(
        sh.ok(&format!(
            "mkfifo p; cat {file} > p & bloomwire query p {flags}"
        )),
        "42\n"
    );
    let table =
        "cat real/rocksdb/version-7.sst | bloomwire query /dev/stdin --format rocksdb -c keys";
    assert_eq!(sh.ok(table), "1000\n");
}

#[test]
fn a_few_keys_get_their_rate_unless_the_size_is_fixed() {
    let sh = shell();
    for format in ["guava", "guava-32", "spark", "spark-v1", "redis"] {
        let build = format!("seq -f k%g 5 | bloomwire build --format {format} -p 1e-7 -o f");
        let rate = || {
            let info = sh.json(&format!("bloomwire info f --format {format} --json"));
            info["estimated_rate"].as_f64().unwrap()
        };
        sh.fails(&format!("{build} -n 5"), "raise -n");
        sh.ok(&format!("{build} -n 5 --overfill"));
        assert!(rate() > 1e-4, "{format}");
        sh.ok(&build);
        assert!(rate() < 1.25e-7, "{format}");
        assert_eq!(sh.count(&format!("f --format {format} others")), 0);
    }
}

#[test]
fn numbers_and_ids_are_never_absent_for_want_of_a_key_type() {
    let sh = shell();
    sh.ok("seq -f 123e4567-e89b-12d3-a456-%012g 1000 > uuids
           seq -f da39a3ee5e6b4b0d3255bfef9560%012g 1000 > digests");
    for format in ["guava", "spark", "parquet", "rocksdb", "leveldb"] {
        for (keys, key_type) in [("numbers", "int"), ("uuids", "hex"), ("digests", "hex")] {
            let (given, flag) = (
                format!("{keys} --format {format}"),
                format!("--key-type {key_type}"),
            );
            sh.fails(&format!("rm -f f; bloomwire build {given} -o f"), &flag);
            sh.ok(&format!("bloomwire build {given} {flag} -o f"));
            sh.fails(&format!("bloomwire query f {given}"), &flag);
            assert_eq!(sh.count(&format!("f {given} {flag}")), 1000);
            assert!(sh.count(&format!("f {given} --key-type text")) < 50);
        }
    }
    // A number among words is text, and Redis has every number as text.
    for given in ["numbers keys --format guava", "numbers --format redis"] {
        let build = sh.run(&format!("rm f; bloomwire build {given} -o f"));
        assert_eq!(build.status, 0, "{build:?}");
        assert!(sh.count(&format!("f {given}")) >= 1000);
    }
    for place in ["real/rocksdb/version-7.sst", "real/databases/rocksdb"] {
        sh.fails(
            &format!("bloomwire query {place} --format rocksdb numbers"),
            "--key-type int",
        );
    }
}

#[test]
fn the_help_says_which_spark_reads_which_version() {
    assert!(shell().ok("bloomwire build --help").contains("Spark 4.1"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_filter_is_held_in_memory_once() {
    let sh = shell();
    for format in ["guava", "rocksdb"] {
        // 60 MB of bits, in 110 MB of memory.
        let flags = format!("--format {format} -e key");
        sh.ok(&format!(
            "bloomwire build {flags} -n 4.8e7 --bits-per-key 10 -o f"
        ));
        let script = format!("ulimit -d 110000; cat f | bloomwire query /dev/stdin {flags}");
        assert_eq!(sh.ok(&script), "key\n");
    }
}

#[test]
fn merging_gives_the_systems_filter_of_both_lists() {
    let sh = shell();
    sh.ok("head -n 400 keys > first; tail -n 600 keys > second");
    for (format, file) in [
        ("parquet", "ascii.sbbf"),
        ("guava", "ascii-s1.bin"),
        ("spark", "ascii-v2.bin"),
    ] {
        sh.ok(&format!(
            "bloomwire build first --format {format} -n 1000 -o a
             bloomwire build second --format {format} -n 1000 -o b
             bloomwire merge --format {format} a b -o a"
        ));
        sh.assert_same("a", &format!("real/{format}/{file}"));
        sh.ok(&format!(
            "bloomwire merge --format {format} a b --intersect -o c"
        ));
        sh.assert_same("c", "b");
    }
    sh.ok("tail -n 1000 others | bloomwire build --format spark -n 1000 -o full");
    let merge = "bloomwire merge --format spark a full -o";
    sh.spares("a", &format!("{merge} a"), "--overfill");
    sh.ok(&format!("{merge} c --overfill"));
    sh.spares(
        "a",
        "bloomwire build --format spark -n 1000 -o a",
        "--allow-empty",
    );
    sh.fails(
        "bloomwire merge --format spark a real/spark/ascii-v2-seed.bin -o a",
        "seed: 0 and 42",
    );
    sh.assert_same("a", "real/spark/ascii-v2.bin");
    sh.fails("bloomwire merge --format rocksdb a b -o c", "do not merge");
}

#[test]
fn a_databases_folder_names_the_files_that_may_hold_a_key() {
    let sh = shell();
    for engine in ["rocksdb", "leveldb"] {
        sh.ok(&format!(
            "rm -rf db old; cp -r real/databases/{engine} db; cp -r db old"
        ));
        let query = format!("db --format {engine} --key-type hex");
        let named = sh.ok(&format!(
            "bloomwire query {query} real/databases/strangers-600.hex"
        ));
        let sorted = |line: &str| {
            let mut words: Vec<_> = line.split(['\t', ' ']).map(String::from).collect();
            words.sort();
            words
        };
        let expected = String::from_utf8(sh.read("db/answers.tsv")).unwrap();
        assert!(named.lines().map(sorted).eq(expected.lines().map(sorted)));
        assert_eq!(
            sh.count(&format!("{query} real/databases/keys-600.hex")),
            600
        );
        assert_eq!(
            sh.ok(&format!(
                "bloomwire query {query} -v -e ffffffffffffffffffffffffff"
            )),
            "ffffffffffffffffffffffffff\n"
        );

        let info = sh.json(&format!("bloomwire info db --format {engine} --json"));
        let sum = |field: &str| -> u64 {
            let tables = info["tables"].as_array().unwrap().iter();
            tables.map(|table| table[field].as_u64().unwrap()).sum()
        };
        assert!(
            info["total"]["keys"] == sum("keys") && (450..550).contains(&sum("keys")),
            "{info}"
        );
        assert_eq!(info["total"]["filter_bytes"], sum("filter_bytes"));
        assert_eq!(info["logs"][0]["keys"], 150);
        assert!(
            sh.ok(&format!("bloomwire info db --format {engine}"))
                .contains("\ntotal ")
        );
        sh.ok("diff -r db old");
    }
    sh.fails("bloomwire info db", "--format rocksdb");
    sh.fails(
        "rm db/*.ldb; bloomwire query db --format leveldb -e a",
        "cannot read 0000",
    );
    sh.fails(
        "mkdir empty; bloomwire info empty --format leveldb",
        "no CURRENT",
    );
}
