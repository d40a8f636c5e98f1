//! Races the command against awk, and checks its answers against awk's exact ones.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::lists::{self, scatter};
use crate::{project, tools};

#[derive(clap::Args)]
pub struct Args {
    /// Lines in each list
    #[arg(long, default_value_t = 10_000_000, value_parser = clap::value_parser!(u64).range(1000..))]
    lines: u64,
    /// Runs of each contestant, in turn; the median counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Run only this job
    #[arg(long)]
    job: Option<Job>,
    /// The awk to race
    #[arg(long, default_value = "awk")]
    awk: String,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Job {
    Join,
    Dedup,
}

/// Commands to run one after another. The last one's output is the answer.
type Steps<'a> = &'a [&'a [&'a str]];

#[derive(Clone, Copy, Default)]
struct Cost {
    seconds: f64,
    cpu_seconds: f64,
    mib: f64,
}

impl Args {
    pub fn run(self) -> Result<()> {
        if !Path::new("/usr/bin/time").exists() {
            tools::apt(&["time"])?;
        }
        let command = project::command()?;
        let bloomwire = command
            .to_str()
            .context("the build folder's name is not UTF-8")?;
        let folder = tempfile::tempdir_in(project::out_dir("awk")?)?;
        let (dir, n, awk) = (folder.path(), self.lines, self.awk.as_str());
        println!(
            "{n} lines; awk is {}",
            fs::canonicalize(which::which(awk)?)?.display()
        );

        if self.job != Some(Job::Dedup) {
            lists::write(&dir.join("keys"), 0..n)?;
            lists::write(&dir.join("queries"), (0..n).map(|i| scatter(i) % (2 * n)))?;
            println!("\njoin: half of the queries are stored");
            self.race(
                dir,
                &[&[awk, "NR == FNR { s[$0]; next } $0 in s", "keys", "queries"]],
                &[
                    &[bloomwire, "build", "keys", "-o", "filter"],
                    &[bloomwire, "query", "filter", "queries"],
                ],
            )?;
            let (exact, extra) = extra_lines(&dir.join("awk"), &dir.join("bloomwire"))
                .context("query missed a stored key")?;
            let rate = 100.0 * extra as f64 / (n - exact) as f64;
            println!("  no stored key missed; {rate:.3}% of the others passed");
        }

        if self.job != Some(Job::Join) {
            let repeat_some = |i| {
                if i % 10 == 9 {
                    scatter(i) % i / 10 * 10
                } else {
                    i
                }
            };
            lists::write(&dir.join("stream"), (0..n).map(repeat_some))?;
            println!("\ndedup: a tenth of the lines are repeats");
            self.race(
                dir,
                &[&[awk, "!s[$0]++", "stream"]],
                &[&[bloomwire, "dedup", "stream"]],
            )?;
            let (kept, dropped) = extra_lines(&dir.join("bloomwire"), &dir.join("awk"))
                .context("dedup passed a repeat")?;
            let rate = 100.0 * dropped as f64 / (kept + dropped) as f64;
            println!("  no repeat passed; {rate:.4}% of the unique lines dropped");
        }
        Ok(())
    }

    fn race(&self, dir: &Path, awk: Steps, bloomwire: Steps) -> Result<()> {
        let (mut theirs, mut ours) = (Vec::new(), Vec::new());
        for _ in 0..self.rounds {
            theirs.push(measure(dir, "awk", awk)?);
            ours.push(measure(dir, "bloomwire", bloomwire)?);
        }
        let [theirs, ours] = [theirs, ours].map(|mut costs| {
            costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
            costs[costs.len() / 2]
        });
        for (
            name,
            Cost {
                seconds,
                cpu_seconds,
                mib,
            },
        ) in [("awk", theirs), ("bloomwire", ours)]
        {
            println!("  {name:10}{seconds:8.2} s{cpu_seconds:8.2} s of CPU{mib:8.1} MiB");
        }
        println!(
            "  {:.1} times as fast, in {:.1}% of the memory",
            theirs.seconds / ours.seconds,
            100.0 * ours.mib / theirs.mib
        );
        Ok(())
    }
}

/// Adds up the steps' times, takes the largest peak of memory, and leaves the answer in `name`.
fn measure(dir: &Path, name: &str, steps: Steps) -> Result<Cost> {
    let mut cost = Cost::default();
    for step in steps {
        let answer = File::create(dir.join(name))?;
        let start = Instant::now();
        let status = Command::new("/usr/bin/time")
            .args(["-f", "%U %S %M", "-o", "usage"])
            .args(*step)
            .env("LC_ALL", "C")
            .current_dir(dir)
            .stdout(answer.try_clone()?)
            .status()?;
        cost.seconds += start.elapsed().as_secs_f64();
        ensure!(status.success(), "`{}` failed", step.join(" "));
        answer.sync_all()?;
        let usage = fs::read_to_string(dir.join("usage"))?;
        let usage: Vec<f64> = usage
            .split_whitespace()
            .map(str::parse)
            .collect::<Result<_, _>>()?;
        let [user, system, kib] = usage[..].try_into().context("this task needs GNU time")?;
        cost.cpu_seconds += user + system;
        cost.mib = cost.mib.max(kib / 1024.0);
    }
    Ok(cost)
}

/// Checks that `whole` holds the lines of `part` in order. Counts those, and the others.
fn extra_lines(part: &Path, whole: &Path) -> Result<(u64, u64)> {
    let mut whole = BufReader::new(File::open(whole)?).lines();
    let (mut shared, mut extra) = (0, 0);
    for line in BufReader::new(File::open(part)?).lines() {
        let line = line?;
        while whole
            .next()
            .with_context(|| format!("the answers differ at {line}"))??
            != line
        {
            extra += 1;
        }
        shared += 1;
    }
    Ok((shared, extra + whole.count() as u64))
}
