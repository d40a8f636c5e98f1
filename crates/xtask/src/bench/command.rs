//! The command beside `cut` and awk. A contestant is a line for the shell, and a cell is a clock.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::case::{Build, Case, Figures, Group, case};
use super::lists::{self, Address, scatter};

const ROWS: u64 = 5_000_000;
const MOST_ROUNDS: u16 = 3;
/// A job that takes this long is steady enough to run once.
const LONG: Duration = Duration::from_secs(3);

const LINES: &str = "bloomwire query -c keys.bloom queries.txt";
const JOIN: &str = "bloomwire build keys.txt -o join.bloom && \
                    bloomwire query join.bloom queries.txt > join.ours";
const AWK_JOIN: &str = "mawk 'NR == FNR { s[$0]; next } $0 in s' keys.txt queries.txt > join.awk";
const DEDUP: &str = "bloomwire dedup stream.txt > dedup.ours";
const AWK_DEDUP: &str = "mawk '!s[$0]++' stream.txt > dedup.awk";

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let row = |name: &str, title, ours, peer, clock: &str| Case {
        cells: vec![clock.into()],
        group: Group::Command,
        build: Build::Command,
        ..case(&format!("command-{name}"), title, ours, peer).only(ROWS)
    };
    let cut = ("`cut -d, -f2`", "cut -d, -f2 table.csv");
    let csv = "bloomwire query -c keys.bloom table.csv --column email";
    let rows = "bloomwire query keys.bloom table.csv --column email --rows";
    let json = "bloomwire query -c keys.bloom table.jsonl --column email";
    let cuckoo = "bloomwire build --kind cuckoo keys.txt -o cuckoo.bloom";
    let build = ("`build`", "bloomwire build keys.txt -o default.bloom");
    vec![
        row("csv", "`query -c --column` on CSV", csv, cut, "CPU").target(1.0),
        row("csv-rows", "`query --column --rows` on CSV", rows, cut, "CPU"),
        row("json", "`query -c --column` on JSON lines", json, ("`query -c` on lines", LINES), "CPU").target(0.185),
        row("cuckoo", "`build --kind cuckoo`", cuckoo, build, "CPU"),
        row("join", "`build`, then `query`", JOIN, ("awk", AWK_JOIN), "wall"),
        row("dedup", "`dedup`", DEDUP, ("awk", AWK_DEDUP), "wall").target(10.0),
    ]
}

#[derive(Clone, Copy)]
struct Cost {
    wall: Duration,
    cpu_seconds: f64,
    kib: f64,
}

/// Times jobs on files of `n` rows in a new folder within `dir`. A trial is `JOB/CLOCK`.
pub fn time(
    bloomwire: &Path,
    dir: &Path,
    (n, rounds): (u64, u16),
    trials: &BTreeSet<String>,
) -> Result<HashMap<String, Figures>> {
    let folder = tempfile::tempdir_in(dir)?;
    let dir = folder.path();
    write_inputs(dir, n)?;
    measure(bloomwire, dir, "bloomwire build keys.txt -o keys.bloom")?;

    let trials = trials.iter().filter_map(|trial| trial.rsplit_once('/'));
    let mut costs = BTreeMap::from_iter(trials.clone().map(|(job, _)| (job, Vec::<Cost>::new())));
    for _ in 0..rounds.min(MOST_ROUNDS) {
        for (job, costs) in &mut costs {
            if costs.iter().all(|cost| cost.wall < LONG) {
                costs.push(measure(bloomwire, dir, job)?);
            }
        }
    }
    if costs.contains_key(JOIN) {
        extra_lines(&dir.join("join.awk"), &dir.join("join.ours")).context("a false negative")?;
    }
    if costs.contains_key(DEDUP) {
        let extra = extra_lines(&dir.join("dedup.awk"), &dir.join("dedup.ours"));
        ensure!(
            extra.context("dedup lost a line")? == 0,
            "dedup passed a repeat"
        );
    }

    let figures = |(job, clock)| {
        let seconds = costs[job].iter().map(|cost| match clock {
            "CPU" => cost.cpu_seconds,
            _ => cost.wall.as_secs_f64(),
        });
        let figures = Figures {
            nanoseconds: seconds.fold(f64::INFINITY, f64::min) * 1e9 / n as f64,
            bits_per_key: costs[job][0].kib * 8192.0 / n as f64,
            rate: f64::NAN,
        };
        (format!("{job}/{clock}"), figures)
    };
    Ok(trials.map(figures).collect())
}

/// Half of the queries are keys, and a tenth of the stream's lines are repeats.
fn write_inputs(dir: &Path, n: u64) -> Result<()> {
    let asked = |row| Address(scatter(row) % (2 * n));
    let repeat = |row| scatter(row) % row / 10 * 10;
    lists::write(&dir.join("keys.txt"), (0..n).map(Address))?;
    lists::write(&dir.join("queries.txt"), (0..n).map(asked))?;
    let stream = (0..n).map(|row| Address(if row % 10 == 9 { repeat(row) } else { row }));
    lists::write(&dir.join("stream.txt"), stream)?;

    let csv = (0..n).map(|row| format!("{row},{},Customer {row},{}.99", asked(row), row % 500));
    let header = "order,email,name,total".to_owned();
    lists::write(&dir.join("table.csv"), [header].into_iter().chain(csv))?;
    let json = |row| {
        let (email, total) = (asked(row), row % 500);
        format!(r#"{{"order":{row},"email":"{email}","name":"Customer {row}","total":{total}.99}}"#)
    };
    lists::write(&dir.join("table.jsonl"), (0..n).map(json))
}

fn measure(bloomwire: &Path, dir: &Path, job: &str) -> Result<Cost> {
    let start = Instant::now();
    let status = Command::new("time")
        .args(["-f", "%U %S %M", "-o", "usage", "sh", "-c"])
        .arg(job.replace("bloomwire ", "\"$0\" "))
        .arg(bloomwire)
        .env("LC_ALL", "C")
        .current_dir(dir)
        .stdout(Stdio::null())
        .status()
        .context("could not start GNU time")?;
    let wall = start.elapsed();
    ensure!(status.success(), "`{job}` failed");
    let usage = fs::read_to_string(dir.join("usage"))?;
    let usage: Result<Vec<f64>, _> = usage.split_whitespace().map(str::parse).collect();
    let [user, system, kib] = usage?[..].try_into().context("this task needs GNU time")?;
    Ok(Cost {
        wall,
        cpu_seconds: user + system,
        kib,
    })
}

/// Checks that `whole` holds the lines of `part` in order, and counts its others.
fn extra_lines(part: &Path, whole: &Path) -> Result<usize> {
    let mut whole = BufReader::new(File::open(whole)?).lines();
    let mut extra = 0;
    for line in BufReader::new(File::open(part)?).lines() {
        let line = line?;
        while whole
            .next()
            .with_context(|| format!("{line} is missing"))??
            != line
        {
            extra += 1;
        }
    }
    Ok(extra + whole.count())
}

#[test]
fn a_missing_line_is_an_error_and_others_are_counted() {
    let dir = tempfile::tempdir().unwrap();
    let [part, whole] = ["part", "whole"].map(|name| dir.path().join(name));
    fs::write(&part, "b\nd\n").unwrap();
    fs::write(&whole, "a\nb\nc\nd\ne\n").unwrap();
    assert_eq!(extra_lines(&part, &whole).unwrap(), 3);
    assert!(extra_lines(&whole, &part).is_err());
}
