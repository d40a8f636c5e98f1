//! Has the real engines write databases, and holds the command's answers to theirs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

use super::cases::fixtures;
use super::manual;
use super::peers::database_writer;
use crate::project;

/// The files that may hold each probe, which is in hex. A probe that has none is left out.
type Answers = BTreeMap<String, BTreeSet<String>>;

/// A row of `tests/oracles/databases.tsv`.
struct Case<'a> {
    name: &'a str,
    engine: &'a str,
    layout: &'a str,
    keys: usize,
    is_recorded: bool,
    expected: &'a str,
    options: &'a str,
}

impl<'a> Case<'a> {
    fn parse(row: &'a str) -> Result<Self> {
        let fields: Vec<&str> = row.split('\t').collect();
        let [name, engine, layout, keys, recorded, expected, options] = fields[..] else {
            bail!("expected 7 fields in {row:?}");
        };
        Ok(Self {
            name,
            engine,
            layout,
            keys: keys.parse()?,
            is_recorded: recorded == "yes",
            expected,
            options: options.trim_start_matches('-'),
        })
    }
}

pub fn run(only: &str, record: bool) -> Result<()> {
    let (sh, bloomwire) = (project::shell()?, project::debug_command()?);
    let table = sh.read_file("tests/oracles/databases.tsv")?;
    let cases = table.lines().skip(1).map(Case::parse);
    let mut cases = cases.collect::<Result<Vec<_>>>()?;
    cases.retain(|case| case.name.contains(only));
    ensure!(!cases.is_empty(), "no case's name contains {only:?}");
    let engines: BTreeSet<&str> = cases.iter().map(|case| case.engine).collect();
    let out = project::out_dir("tables")?;
    for engine in engines {
        let writer = database_writer(&sh, engine)?;
        for case in cases.iter().filter(|case| case.engine == engine) {
            let (
                dir,
                Case {
                    layout, options, ..
                },
            ) = (out.join(case.name), case);
            let (keys, strangers) = probes(case.keys);
            sh.remove_path(&dir)?;
            sh.write_file(dir.join("keys"), keys.join("\n") + "\n")?;
            sh.write_file(dir.join("strangers"), strangers.join("\n") + "\n")?;
            cmd!(sh, "{writer} {dir} {layout} {options}")
                .quiet()
                .run()?;
            check(&sh, &bloomwire, &dir, case, &keys)
                .with_context(|| format!("in {}", dir.display()))?;
            if record && case.is_recorded {
                keep(&sh, &dir, case)?;
            }
            println!("ok  {}", case.name);
        }
    }
    manual::check_engines(&bloomwire)
}

/// Stored keys and absent ones, as README.md describes them.
fn probes(count: usize) -> (Vec<String>, Vec<String>) {
    let key = |i: usize| [format!("key-{i}").as_bytes(), &[0x80 | i as u8; 3][..i % 4]].concat();
    let ends = [vec![0], vec![0xff; 12]];
    let keys = (0..count - 2).map(|i| key(4 * i + i % 4)).chain(ends);
    let keys: Vec<String> = keys.map(hex::encode).collect();
    let stored: BTreeSet<&String> = keys.iter().collect();
    // Separators are made of digits alone, or end in a colon.
    let near = (0..count.min(2000)).flat_map(|i| {
        [
            key(4 * i + (i + 1) % 4),
            format!("key-{i}").into(),
            format!("key-{i}:").into(),
        ]
    });
    let strangers = near.map(hex::encode).filter(|key| !stored.contains(key));
    let strangers: BTreeSet<String> = strangers.collect();
    (keys, strangers.into_iter().collect())
}

fn answers(text: &str) -> Answers {
    let lines = text.lines().filter_map(|line| line.split_once('\t'));
    lines
        .map(|(key, files)| (key.into(), files.split(' ').map(String::from).collect()))
        .collect()
}

fn names(folder: &Path) -> Result<BTreeSet<String>> {
    let name =
        |entry: std::io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into());
    fs::read_dir(folder)?.map(name).collect()
}

fn is_table(name: &str) -> bool {
    name.ends_with(".sst") || name.ends_with(".ldb")
}

fn check(sh: &Shell, bloomwire: &Path, dir: &Path, case: &Case, keys: &[String]) -> Result<()> {
    let format = case.engine.trim_end_matches("-6").trim_start_matches("go");
    let query = |path: &Path| {
        cmd!(
            sh,
            "{bloomwire} query {path} --format {format} --key-type hex {dir}/keys {dir}/strangers"
        )
        .ignore_stderr()
    };
    let (folder, files) = (dir.join("db"), names(&dir.join("db"))?);
    let ours = answers(&query(&folder).read()?);
    let lost = keys.iter().filter(|&key| !ours.contains_key(key)).count();
    ensure!(lost == 0, "{lost} stored keys test absent");

    if case.options.contains("delete_ranges") {
        let asked = "flushed-b flushed-d logged-b logged-d".split(' ');
        let asked = asked.flat_map(|key| ["-e", key]);
        let named = cmd!(sh, "{bloomwire} query {folder} --format rocksdb {asked...}").read()?;
        let named = answers(&named);
        let is_named =
            |key, ending| (named.get(key).into_iter().flatten()).any(|file| file.ends_with(ending));
        ensure!(
            is_named("flushed-b", ".sst")
                && is_named("logged-b", ".log")
                && !is_named("logged-d", ".log"),
            "for keys in and beside the deleted ranges, we name {named:?}"
        );
    }
    if case.layout != "many" {
        let table = files.iter().find(|name| is_table(name));
        let table = folder.join(table.context("the engine wrote no table")?);
        if !["equal", "finds"].contains(&case.expected) {
            let refusal = cmd!(sh, "{bloomwire} info {table} --format {format}")
                .ignore_status()
                .read_stderr()?;
            ensure!(
                refusal.contains(case.expected),
                "the table gave {refusal:?}"
            );
            return Ok(());
        }
        let alone = query(&table).read()?;
        ensure!(
            alone.lines().collect::<BTreeSet<_>>() == ours.keys().map(String::as_str).collect(),
            "the table alone answers otherwise than its folder"
        );
    }
    if case.layout == "bare" {
        return Ok(());
    }

    let theirs = answers(&sh.read_file(dir.join("answers"))?);
    let (stored, none) = (keys.iter().collect::<BTreeSet<_>>(), BTreeSet::new());
    for key in ours.keys().chain(theirs.keys()) {
        let named = ours.get(key).unwrap_or(&none);
        let read = theirs.get(key).unwrap_or(&none) & &files;
        // The engine stops at the first file that has the key.
        let agrees = match case.expected {
            "equal" if !stored.contains(key) => read == *named,
            "equal" => read.is_subset(named),
            _ => !stored.contains(key) || read.is_subset(named),
        };
        ensure!(
            agrees,
            "for {key}, the engine read {read:?}, and we name {named:?}"
        );
    }
    if case.expected == "equal" && format == "rocksdb" {
        check_sizes(sh, bloomwire, dir)?;
    }
    Ok(())
}

/// Holds `info` to RocksDB's own list of live tables, and its figures for their filters.
fn check_sizes(sh: &Shell, bloomwire: &Path, dir: &Path) -> Result<()> {
    let info = cmd!(sh, "{bloomwire} info {dir}/db --format rocksdb --json")
        .ignore_stderr()
        .read()?;
    let info: Value = serde_json::from_str(&info)?;
    let tables = info["tables"].as_array().context("info lists no tables")?;
    let line = |table: &Value| {
        format!(
            "{}\t{}",
            table["file"].as_str().unwrap_or("?"),
            table["filter_bytes"]
        )
    };
    let ours: BTreeSet<String> = tables.iter().map(line).collect();
    let theirs = sh.read_file(dir.join("filter-bytes"))?;
    let theirs: BTreeSet<String> = theirs.lines().map(String::from).collect();
    ensure!(
        ours == theirs,
        "RocksDB has {theirs:?}, and info has {ours:?}"
    );
    Ok(())
}

/// Copies the database, and the engine's answers for absent keys, to the fixtures.
fn keep(sh: &Shell, dir: &Path, case: &Case) -> Result<()> {
    let fixture = fixtures().join("databases").join(case.name);
    sh.remove_path(&fixture)?;
    sh.create_dir(&fixture)?;
    let files = names(&dir.join("db"))?;
    for name in &files {
        let is_read = name == "CURRENT" || name.starts_with("MANIFEST-") || name.ends_with(".log");
        if is_table(name) || (is_read && case.layout == "many") {
            sh.copy_file(dir.join("db").join(name), &fixture)?;
        }
    }
    for list in ["keys", "strangers"] {
        sh.copy_file(
            dir.join(list),
            fixture.with_file_name(format!("{list}-{}.hex", case.keys)),
        )?;
    }
    if case.expected == "equal" {
        let (mut theirs, stored) = (
            answers(&sh.read_file(dir.join("answers"))?),
            probes(case.keys).0,
        );
        theirs.retain(|key, read| {
            read.retain(|name| files.contains(name));
            !stored.contains(key) && !read.is_empty()
        });
        let line = |(key, read): (String, BTreeSet<String>)| {
            format!("{key}\t{}\n", Vec::from_iter(read).join(" "))
        };
        sh.write_file(
            fixture.join("answers.tsv"),
            theirs.into_iter().map(line).collect::<String>(),
        )?;
    }
    Ok(())
}
