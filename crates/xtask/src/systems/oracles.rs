//! Checks the command's `--format` both ways against the real systems.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use super::cases::{Case, fixtures};
use super::manual;
use super::peers::Peers;
use crate::{project, tools};

struct Suite {
    sh: Shell,
    bloomwire: PathBuf,
    peers: Peers,
    out: PathBuf,
}

pub fn run(only: &str, full: bool) -> Result<()> {
    let sh = project::shell()?;
    let peers = Peers::set_up(&sh)?;
    let bloomwire = project::debug_command()?;
    let ruff = tools::venv("ruff", &["ruff==0.17.*"])?.join("bin/ruff");
    cmd!(sh, "{ruff} check -q tests/oracles").run()?;
    cmd!(sh, "{ruff} format -q --check tests/oracles").run()?;
    let out = project::out_dir("oracles")?;
    sh.remove_path(&out)?;
    let suite = Suite {
        sh,
        bloomwire,
        peers,
        out,
    };

    let recorded = Case::read_all(fixtures().join("filters.tsv"))?;
    let further = Case::read_all(project::root().join("tests/oracles/cases.tsv"))?;
    // No registry has RedisBloom, so its fixtures stand in for it.
    let recorded = recorded
        .into_iter()
        .filter(|case| !case.format.starts_with("redis"));
    let cases = recorded
        .map(|case| (case, true))
        .chain(further.into_iter().map(|case| (case, false)));
    let cases: Vec<_> = cases.filter(|(case, _)| case.name.contains(only)).collect();
    ensure!(!cases.is_empty(), "no case's name contains {only:?}");
    for (mut case, is_fixture) in cases {
        if case.format == "parquet" && !full {
            case.strangers.truncate(500);
        }
        suite
            .check(&case, is_fixture)
            .with_context(|| format!("in {}", suite.out.join(&case.name).display()))?;
        println!("ok  {}", case.name);
    }
    if "parquet".contains(only) {
        let Suite {
            sh,
            bloomwire,
            peers: Peers { python, .. },
            ..
        } = &suite;
        cmd!(
            sh,
            "{python} -m pytest -q -p no:cacheprovider tests/oracles"
        )
        .env("BLOOMWIRE", bloomwire)
        .run()?;
    }
    manual::check_formats(&suite.bloomwire)
}

fn lines<'a>(items: impl IntoIterator<Item = &'a String>) -> String {
    items.into_iter().flat_map(|item| [item, "\n"]).collect()
}

impl Suite {
    fn check(&self, case: &Case, is_fixture: bool) -> Result<()> {
        let Self { sh, bloomwire, .. } = self;
        let Case {
            name,
            format,
            key_type,
            n,
            size,
            seed,
            option,
            expected,
            ..
        } = case;
        let dir = self.out.join(name);
        sh.write_file(dir.join("keys"), lines(&case.keys))?;
        sh.write_file(
            dir.join("probes"),
            lines(case.keys.iter().chain(&case.strangers)),
        )?;

        let (size_flags, seed_flag) = (
            case.size_flags(),
            (seed != "0").then(|| format!("--seed={seed}")),
        );
        cmd!(sh, "{bloomwire} build {dir}/keys -o {dir}/ours --format {format} --key-type {key_type} -n {n} --overfill --overwrite {size_flags...} {seed_flag...}")
            .quiet()
            .run()?;
        let oracle = self.peers.oracle(sh, format)?.arg(&dir);
        oracle
            .args([format, key_type, n, size, seed, option])
            .quiet()
            .run()?;

        let theirs = sh.read_binary_file(dir.join("theirs"))?;
        ensure!(
            sh.read_binary_file(dir.join("ours"))? == theirs,
            "the two filters differ"
        );
        if format.starts_with("guava") || format.starts_with("spark") {
            let merge = cmd!(
                sh,
                "{bloomwire} merge --format {format} {dir}/first {dir}/second --overfill -o -"
            );
            ensure!(
                merge.output()?.stdout == sh.read_binary_file(dir.join("merged"))?,
                "the two merges differ"
            );
        }
        let false_positives = self.compare_answers(case, &dir)?;
        let listed: Vec<String> = false_positives.iter().map(usize::to_string).collect();
        sh.write_file(dir.join("false-positives"), listed.join(" "))?;
        if is_fixture {
            ensure!(
                sh.read_binary_file(fixtures().join(name))? == theirs,
                "the fixture differs"
            );
            let mut recorded: Vec<usize> = expected
                .split(' ')
                .map(str::parse)
                .collect::<Result<_, _>>()?;
            recorded.retain(|&index| index < case.strangers.len());
            ensure!(
                false_positives == recorded,
                "the fixture's false positives differ"
            );
        }
        Ok(())
    }

    /// Checks our answers from their files against their answers from ours, and gives the false
    /// positives by their index.
    fn compare_answers(&self, case: &Case, dir: &Path) -> Result<Vec<usize>> {
        let Self { sh, bloomwire, .. } = self;
        let Case {
            format, key_type, ..
        } = case;
        let answers = sh.read_file(dir.join("answers"))?;
        ensure!(
            answers.starts_with(&lines(&case.keys)),
            "the real system misses a key in our filter"
        );

        let mut files = vec![("theirs", ["--format", format])];
        match format.as_str() {
            "rocksdb" | "rocksdb-legacy" => files.push(("table.sst", ["--format", format])),
            "parquet" => files.push(("table.parquet", ["--column", "k"])),
            _ => {}
        }
        for (file, flags) in files {
            let query = cmd!(
                sh,
                "{bloomwire} query {dir}/{file} {dir}/probes {flags...} --key-type {key_type}"
            );
            ensure!(
                query.read()? == answers.trim_end(),
                "our answers from `{file}` differ"
            );
        }

        let answers: HashSet<&str> = answers.lines().collect();
        let passed =
            (0..case.strangers.len()).filter(|&i| answers.contains(case.strangers[i].as_str()));
        Ok(passed.collect())
    }
}
