//! Builds, runs and checks the SQLite, LevelDB and RocksDB examples.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell, cmd};

use super::{WARNINGS, manual, peers, recovery};
use crate::library::{self, SYSTEM_LIBS};
use crate::{project, tools};

pub fn run(keys: u32) -> Result<()> {
    tools::apt(&["libleveldb-dev", "libsqlite3-dev", "sqlite3"])?;
    let (sh, library) = (project::shell()?, library::build()?);
    let (include, archive) = (&library.include, &library.archive);
    let out = project::out_dir("databases")?;
    let link = |compiler: Cmd<'_>, name: &str| -> Result<PathBuf> {
        let program = out.join(name);
        let compiler = compiler.args(WARNINGS).args(SYSTEM_LIBS);
        compiler.arg("-o").arg(&program).quiet().run()?;
        Ok(program)
    };
    let on_sqlite = |main: &str| {
        cmd!(
            sh,
            "cc -std=c11 -O2 -I{include} examples/sqlite/{main} examples/sqlite/users.c {archive} -lsqlite3"
        )
    };
    let on_leveldb = |main: &str| {
        cmd!(
            sh,
            "c++ -std=c++17 -O2 -I{include} {main} {archive} -lleveldb"
        )
    };
    let scratch = sh.create_temp_dir()?;
    let folder = scratch.path();

    let service = link(on_sqlite("service.c"), "user-service")?;
    recovery::check(&sh, &service, folder)?;
    manual::check_examples(&service)?;
    let measure = link(on_sqlite("measure.c"), "user-measure")?;
    let report = Report::of(&sh, &measure, folder.join("measure.db"), keys)?;
    check_sqlite(&report, keys.into())?;

    let edges = link(on_leveldb("tests/oracles/leveldb_policy.cpp"), "edges")?;
    cmd!(sh, "{edges}").quiet().run()?;
    println!("ok  the LevelDB policy's edge cases");
    let compare = link(on_leveldb("examples/leveldb/compare.cpp"), "compare")?;
    check_leveldb(&Report::of(&sh, &compare, folder, keys)?, keys.into())?;

    compare_with_rocksdb(&sh, &out, folder)
}

/// The script fails if replay and RocksDB's counters differ.
fn compare_with_rocksdb(sh: &Shell, out: &Path, folder: &Path) -> Result<()> {
    let counters = out.join("rocksdb-counters");
    peers::compile(sh, "rocksdb", "examples/rocksdb/counters.cpp", &counters)?;
    let user = |number: u32| format!("user{number}\n");
    sh.write_file(
        folder.join("stored"),
        (1..=10_000).map(user).collect::<String>(),
    )?;
    sh.write_file(
        folder.join("log"),
        (8_001..=28_000).map(user).collect::<String>(),
    )?;
    let bloomwire = project::debug_command()?;
    let commands = bloomwire.parent().context("the command has no folder")?;
    let script = cmd!(
        sh,
        "sh examples/rocksdb/compare.sh {counters} {folder}/stored {folder}/log"
    );
    let path = format!("{}:{}", commands.display(), sh.var("PATH")?);
    Ok(script.env("PATH", path).quiet().run()?)
}

/// A table that an example printed, with a name for each row and column.
struct Report(String);

impl Report {
    fn of(sh: &Shell, program: &Path, place: impl AsRef<OsStr>, keys: u32) -> Result<Self> {
        let table = cmd!(sh, "{program} {place}").arg(keys.to_string()).read()?;
        println!("\n{table}\n");
        Ok(Self(table))
    }

    fn get(&self, row: &str, column: &str) -> Result<f64> {
        let mut rows = self.0.lines().map(str::split_whitespace);
        let index = rows
            .next()
            .and_then(|mut header| header.position(|name| name == column));
        let cells = rows.find(|cells| cells.clone().next() == Some(row));
        let cell = cells
            .zip(index)
            .and_then(|(mut cells, index)| cells.nth(index));
        Ok(cell
            .with_context(|| format!("the report has no {column} for {row}"))?
            .parse()?)
    }
}

fn check_sqlite(report: &Report, lookups: f64) -> Result<()> {
    let stored = (lookups / 10.0).ceil();
    for route in ["database", "filter"] {
        ensure!(
            report.get(route, "found")? == stored,
            "the {route} route miscounted the users"
        );
    }
    let rate = (report.get("filter", "queries")? - stored) / (lookups - stored);
    ensure!(
        rate < 0.0115,
        "{rate} of the unknown addresses reached SQLite, at a rate of 1%"
    );
    Ok(())
}

/// The program itself fails if a policy loses a key.
fn check_leveldb(report: &Report, lookups: f64) -> Result<()> {
    ensure!(
        report.get("none", "wasted_reads")? > 0.99 * lookups,
        "block reads go uncounted"
    );
    for (bits, limit) in [(10, 0.011), (16, 0.001)] {
        let (ours, theirs) = (format!("bloomwire-{bits}"), format!("builtin-{bits}"));
        let rate = report.get(&ours, "wasted_reads")? / lookups;
        ensure!(
            rate < limit,
            "{ours} wasted a read on {rate} of the lookups"
        );
        let size = report.get(&ours, "filter_bytes")? / report.get(&theirs, "filter_bytes")?;
        ensure!(
            size < 1.02,
            "{ours} takes {size} times the bytes of {theirs}"
        );
    }
    Ok(())
}
