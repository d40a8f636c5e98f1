//! Runs the harness on the Rust libraries, which need no adapter. Nothing here judges a time.

use std::fs;
use std::process::{Command, Output};

fn harness() -> Command {
    Command::new(env!("CARGO_BIN_EXE_bloomwire-bench"))
}

fn time(trials: &[&str]) -> Output {
    let dir = tempfile::tempdir().unwrap();
    let words: String = (0..1000).map(|i| format!("word{i}\n")).collect();
    fs::write(dir.path().join("words"), words).unwrap();
    let output = harness()
        .current_dir(&dir)
        .args("time --n 10000 --rate 0.01 --rounds 1 --words words --dir .".split(' '))
        .args(trials.iter().flat_map(|trial| ["--trial", trial]))
        .output()
        .unwrap();
    let files = fs::read_dir(&dir).unwrap().count();
    assert_eq!(files, 1, "a scratch file was left behind");
    output
}

fn lines(output: Output) -> Vec<Vec<String>> {
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{errors}");
    let fields = |line: &str| line.split('\t').map(String::from).collect();
    let text = String::from_utf8(output.stdout).unwrap();
    text.lines().map(fields).collect()
}

fn number(field: &str) -> f64 {
    field.parse().unwrap()
}

#[test]
fn every_library_is_compared_at_its_own_size_and_the_same_rate() {
    let trials = [
        ("defaults/batch@scalar/text/mixed", 10.1),
        ("xxh3/single/u64/insert", 10.1),
        ("rust-mix64/single/u64/mixed", 10.1),
        ("fastbloom/single/u64/present", 9.6),
        ("foldhash/single/text/absent", 9.6),
        ("sbbf/single/16-byte/mixed", 10.5),
        ("xxh3/two-threads/u64/build", 10.1),
    ];
    let lines = lines(time(&trials.map(|trial| trial.0)));
    assert_eq!(lines.len(), trials.len());
    for (line, (name, bits_per_key)) in lines.iter().zip(trials) {
        assert_eq!(line[0], name);
        assert!(number(&line[1]).is_finite(), "{line:?}");
        assert!((number(&line[2]) - bits_per_key).abs() < 0.1, "{line:?}");
        assert!((0.008..0.012).contains(&number(&line[3])), "{line:?}");
    }
}

#[test]
fn baselines_and_whole_filter_work_claim_no_rate() {
    let trials = [
        "lines/batch@32-l2/digest/mixed",
        "payload/read",
        "payload/read-two",
        "payload/union",
        "payload/count",
        "payload/verify",
        "payload/map",
        "payload/map-small",
    ];
    let lines = lines(time(&trials));
    assert_eq!(lines.len(), trials.len());
    for (line, name) in lines.iter().zip(trials) {
        assert_eq!([&line[0], &line[3]], [name, "NaN"]);
    }
}

#[test]
fn a_trial_that_cannot_run_is_an_error_and_not_a_figure() {
    for (trial, cause) in [
        ("boost/batch/u64/mixed", "no subject boost"),
        ("xxh3/batch@mmx/digest/mixed", "no kernel named mmx"),
        ("fastbloom/batch/u64/insert", "only single calls"),
        ("payload/sort", "unknown trial payload/sort"),
    ] {
        let output = time(&[trial]);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && output.stdout.is_empty());
        assert!(errors.contains(cause), "{errors}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_streamed_build_reports_its_size_rate_and_memory() {
    let args = "billion --n 100000 --rate 0.01".split(' ');
    let line = &lines(harness().args(args).output().unwrap())[0];
    let [bytes, rate, peak] = [1, 2, 3].map(|i| number(&line[i]));
    assert!((bytes * 8.0 / 1e5 - 10.1).abs() < 0.1, "{line:?}");
    assert!((0.009..0.011).contains(&rate), "{line:?}");
    assert!(peak > bytes, "{line:?}");
}
