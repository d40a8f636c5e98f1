//! Replays against a model and against a real database.

use serde_json::Value;

use crate::shell::{Shell, lines};

const MODELLED: &str = "bloomwire replay --stored keys --lookup-cost 100us";

fn number(value: &Value, field: &str) -> f64 {
    value[field]
        .as_f64()
        .unwrap_or_else(|| panic!("no {field} in {value}"))
}

fn database(sh: &Shell, schema: &str) {
    let rows = "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 999)";
    let database = rusqlite::Connection::open(sh.path("db")).unwrap();
    database
        .execute_batch(&schema.replace("ROWS", rows))
        .unwrap();
}

#[test]
fn a_replay_counts_what_build_and_query_give() {
    let sh = Shell::new();
    sh.ok("cat keys others > log");
    let report = sh.json(&format!("{MODELLED} --stored keys --queries log --json"));
    assert_eq!(report["timing"], "modelled");
    assert_eq!(
        (&report["stored_keys"], &report["absent_queries"]),
        (&1000.into(), &20_000.into())
    );
    assert!((number(&report["no_filter"], "seconds") - 2.1).abs() < 1e-9);
    let filters = report["filters"].as_array().unwrap();
    assert_eq!(filters.len(), 8);
    for filter in filters {
        let (kind, bits) = (
            filter["kind"].as_str().unwrap(),
            number(filter, "bits_per_key"),
        );
        sh.ok(&format!(
            "bloomwire build keys --kind {kind} --bits-per-key {bits} -o f 2> said"
        ));
        let wasted = sh.count("f others") as f64;
        assert_eq!(number(filter, "wasted"), wasted);
        assert_eq!(number(filter, "skipped"), 20_000.0 - wasted);
        assert_eq!(number(filter, "measured_rate"), wasted / 20_000.0);
        let predicted = number(filter, "predicted_rate") * 20_000.0;
        assert!(
            (wasted - predicted).abs() < 0.2 * predicted + 4.0 * predicted.sqrt(),
            "{filter}"
        );
        let lookups = number(filter, "seconds") - number(filter, "filter_seconds");
        assert!((lookups - (1000.0 + wasted) * 1e-4).abs() < 1e-9);
        assert_eq!(number(filter, "cache_lines") == 1.0, kind == "blocked");
    }
}

#[test]
fn the_advice_follows_the_workload() {
    let sh = Shell::new();
    let slow = "bloomwire replay --stored keys --lookup-cost 1s --kind classic --queries";
    let advice = sh.ok(&format!(
        "{slow} others --bits-per-key 2,12,30 --plot p.svg"
    ));
    assert!(
        advice.contains("Recommended: --kind classic --bits-per-key 12."),
        "{advice}"
    );
    assert!(advice.contains("time (modelled)"));
    let plot = String::from_utf8(sh.read("p.svg")).unwrap();
    assert!(plot.starts_with("<svg") && plot.contains("Total time (modelled)"));
    assert!(
        sh.ok(&format!("{slow} keys --plot p.svg"))
            .contains("does not pay")
    );
    let instant = "bloomwire replay --stored keys --queries others --lookup-cost 1ns --json";
    assert_eq!(sh.json(instant)["recommended"], Value::Null);
    let bare = sh.ok("bloomwire replay --stored keys --queries others");
    assert!(bare.contains("modelled at 100 us each (--lookup-cost)"));
    sh.fails(&format!("{MODELLED} --queries /dev/null"), "no queries");
}

#[test]
fn a_prefix_filter_passes_absent_keys_that_share_a_prefix() {
    let sh = Shell::new();
    sh.write("log", lines("key-", 1000..2000) + &lines("x", 0..3000));
    let flags = "--queries log --prefix 6 --kind classic --bits-per-key 40 --json";
    let report = sh.json(&format!("{MODELLED} {flags}"));
    let [whole, prefix] = &report["filters"].as_array().unwrap()[..] else {
        panic!("{report}")
    };
    assert_eq!(
        (&whole["prefix"], &whole["wasted"]),
        (&Value::Null, &0.into())
    );
    assert_eq!(
        (&prefix["prefix"], &prefix["wasted"]),
        (&6.into(), &1000.into())
    );
    assert!((number(prefix, "predicted_rate") - 0.25).abs() < 1e-4);
    assert!(number(prefix, "bytes") * 5.0 < number(whole, "bytes"));
}

#[test]
fn a_database_gives_the_keys_and_stays_untouched() {
    let sh = Shell::new();
    database(
        &sh,
        r#"CREATE TABLE "my ""users""" (id INTEGER PRIMARY KEY, "e mail" TEXT UNIQUE, bare TEXT);
           ROWS INSERT INTO "my ""users""" SELECT i, 'key-' || i, 'key-' || i FROM n;
           INSERT INTO "my ""users""" VALUES (-1, NULL, NULL);"#,
    );
    sh.ok("cp db old; cat keys others > log");
    let replay = r#"bloomwire replay --sqlite db --table 'my "users"' --bits-per-key 8 --json"#;
    let real = sh.json(&format!("{replay} --column 'E Mail' --queries log"));
    let model = sh.json(&format!("{MODELLED} --queries log --bits-per-key 8 --json"));
    assert_eq!(real["timing"], "measured");
    assert_eq!(real["absent_queries"], 20_000);
    assert_eq!(real["filters"][0]["wasted"], model["filters"][0]["wasted"]);

    sh.write("ids.csv", "when,id\n1,-1\n2,999\n3,1000\n");
    assert_eq!(
        sh.json(&format!("{replay} --column id --queries ids.csv"))["absent_queries"],
        1
    );
    sh.warns(
        &format!("echo key-1 | {replay} --column bare --queries -"),
        "no index",
    );
    sh.fails(
        &format!("{replay} --column 'id; DROP' --queries log"),
        "\"e mail\"",
    );
    sh.fails(
        "bloomwire replay --sqlite db --table t --column c --queries log",
        "users",
    );
    sh.fails(
        "bloomwire replay --sqlite none --table t --column c --queries log",
        "none",
    );
    assert!(!sh.path("none").exists());
    sh.assert_same("db", "old");
}

#[test]
fn a_database_that_matches_loosely_is_not_trusted_to_an_exact_filter() {
    let sh = Shell::new();
    database(
        &sh,
        "CREATE TABLE t (k TEXT COLLATE NOCASE UNIQUE); ROWS INSERT INTO t SELECT 'KEY-' || i FROM n",
    );
    let replay = "bloomwire replay --sqlite db --table t --column k --queries keys --json";
    sh.fails(replay, "--ignore-case");
    assert_eq!(
        sh.json(&format!("{replay} --ignore-case"))["absent_queries"],
        0
    );
}

#[test]
fn the_engines_formats_count_what_their_own_files_give() {
    let sh = Shell::new();
    let kinds = "--kind rocksdb,rocksdb-legacy,leveldb,parquet";
    // A repeated list must not change the size. Parquet's writers choose 1,024 bytes too.
    let report = sh.json(&format!(
        "{MODELLED} --stored keys --queries others {kinds} --bits-per-key 8,10 --json"
    ));
    let filters = report["filters"].as_array().unwrap();
    assert_eq!(filters.len(), 8);
    for filter in filters {
        let (format, bits) = (
            filter["kind"].as_str().unwrap(),
            number(filter, "bits_per_key"),
        );
        let (wasted, predicted) = (
            number(filter, "wasted"),
            number(filter, "predicted_rate") * 20_000.0,
        );
        assert!((wasted - predicted).abs() < 0.25 * predicted, "{filter}");
        let excess = number(filter, "bytes") - 125.0 * bits;
        assert!((0.0..128.0).contains(&excess), "{filter}");
        assert!(number(filter, "build_seconds") > 0.0);
        assert_eq!(number(filter, "cache_lines") > 1.0, format == "leveldb");
        if format != "parquet" || bits == 8.0 {
            sh.ok(&format!(
                "bloomwire build keys --format {format} --bits-per-key {bits} -o f --overwrite"
            ));
            assert_eq!(
                sh.count(&format!("f --format {format} others")) as f64,
                wasted
            );
        }
    }
    let rocksdb = format!("{MODELLED} --queries others --kind rocksdb --bits-per-key 10");
    assert!(
        sh.ok(&rocksdb)
            .contains("Recommended: --format rocksdb --bits-per-key 10.")
    );
    sh.fails(&format!("{rocksdb} --ignore-case"), "cannot ignore case");
    sh.write("others", lines("key-", 1000..2000));
    assert_eq!(
        sh.json(&format!("{rocksdb} --prefix 6 --json"))["filters"][1]["wasted"],
        1000
    );
}

#[test]
fn a_budget_that_one_design_cannot_meet_is_left_out() {
    let sh = Shell::new();
    let replay = format!("{MODELLED} --queries others --bits-per-key 9.5 --kind leveldb");
    sh.fails(&replay, "whole number");
    let run = sh.warns(
        &format!("{replay},rocksdb"),
        "no leveldb filter has 9.5 bits a key",
    );
    assert!(run.out.contains("rocksdb") && !run.out.contains("leveldb"));
}

#[test]
fn cache_misses_are_measured_or_the_reason_is_given() {
    let sh = Shell::new();
    let replay = format!("{MODELLED} --queries others --kind blocked --bits-per-key 8");
    let report = sh.json(&format!("{replay} --json"));
    let is_measured = report["cache_misses_unavailable"].is_null();
    assert!(is_measured || report["filters"][0]["cache_misses"].is_null());
    assert_eq!(
        sh.ok(&replay).contains("Cache misses are not measured: "),
        !is_measured
    );
}

#[test]
fn static_and_cuckoo_filters_meet_their_budget_and_their_rate() {
    let sh = Shell::new();
    sh.write("keys", lines("key-", 0..5000));
    for repeats in ["", "--stored keys --stored keys"] {
        let flags = "--queries others --kind blocked,cuckoo,static --bits-per-key 8 --json";
        let report = sh.json(&format!("{MODELLED} {repeats} {flags}"));
        let [blocked, cuckoo, fixed] = &report["filters"].as_array().unwrap()[..] else {
            panic!("{report}")
        };
        for filter in [cuckoo, fixed] {
            let predicted = number(filter, "predicted_rate") * 20_000.0;
            assert!(
                (number(filter, "wasted") - predicted).abs() < 4.0 * predicted.sqrt(),
                "{filter}"
            );
            assert!(
                (number(filter, "bytes") / 5000.0 - 1.0).abs() < 0.03,
                "{filter}"
            );
            assert!(number(filter, "cache_lines") > 2.0 && number(filter, "build_seconds") > 0.0);
        }
        assert!(4.0 * number(fixed, "wasted") < number(blocked, "wasted"));
    }
}
