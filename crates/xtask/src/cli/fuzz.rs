//! Builds the targets in `fuzz/`, seeds them, and runs them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use super::seeds::{self, Target};
use crate::project;

/// Only the project's own code is instrumented, which makes both the build and the runs quicker.
const INSTRUMENTED: [&str; 5] = [
    "bloomwire",
    "bloomwire-capi",
    "bloomwire-cli",
    "bloomwire-foreign",
    "bloomwire-fuzz",
];

const RUSTFLAGS: [&str; 7] = [
    "-Zsanitizer=address",
    "-Cllvm-args=-asan-use-after-return=never",
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=4",
    "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters",
    "-Cllvm-args=-sanitizer-coverage-pc-table",
    "-Cllvm-args=-sanitizer-coverage-trace-compares",
];

#[derive(clap::Args)]
pub struct Args {
    /// How long each target runs
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
    /// Makes the run repeatable; 0 picks a new one
    #[arg(long, default_value_t = 0)]
    seed: u32,
    /// Run only this input, such as one that failed
    #[arg(long, value_name = "FILE", conflicts_with = "seconds")]
    input: Option<PathBuf>,
    /// Also check the targets with rustfmt and clippy
    #[arg(long)]
    lint: bool,
    #[arg(value_name = "TARGET", default_values = ["native", "foreign", "tables", "keys", "calls", "patch", "journal", "slots", "elastic", "blocklists"])]
    targets: Vec<Target>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let programs = self.build()?;
        let mut failed = Vec::new();
        for &target in &self.targets {
            let name = target.name();
            if !self.fuzz(target, &programs.join(&name))? {
                failed.push(name);
            }
        }
        ensure!(
            failed.is_empty(),
            "{} failed; `cargo xtask fuzz TARGET --input FILE` runs one input again",
            failed.join(" and ")
        );
        Ok(())
    }

    /// Gives the folder of the programs.
    fn build(&self) -> Result<PathBuf> {
        let (sh, out) = (project::shell()?, project::out_dir("fuzz")?);
        let programs = self.targets.iter().map(|t| format!("--bin={}", t.name()));
        let parquet = self.targets.contains(&Target::Parquet);
        let parquet = parquet.then_some("--features=parquet");
        let flags = INSTRUMENTED
            .map(|name| format!("--config=profile.release.package.{name}.rustflags={RUSTFLAGS:?}"));
        if self.lint {
            cmd!(sh, "cargo fmt --check --manifest-path fuzz/Cargo.toml").run()?;
            // Clippy compiles them, since a run of its own would check every dependency again.
            sh.set_var("RUSTC_WORKSPACE_WRAPPER", "clippy-driver");
            sh.set_var("CLIPPY_ARGS", "-Dwarnings");
        }
        cmd!(
            sh,
            "cargo build --quiet --release --manifest-path fuzz/Cargo.toml --target-dir {out}
             -Zprofile-rustflags {flags...} {programs...} {parquet...}"
        )
        // Stable Rust has the sanitizer, but not the flags for it.
        .env("RUSTC_BOOTSTRAP", "1")
        .quiet()
        .run()?;
        Ok(out.join("release"))
    }

    /// Whether the run found nothing.
    fn fuzz(&self, target: Target, program: &Path) -> Result<bool> {
        let name = target.name();
        let mut run = Command::new(program);
        run.args(["-timeout=20", "-malloc_limit_mb=256"]);
        // Less freed memory held back means fewer page faults.
        run.env("ASAN_OPTIONS", "quarantine_size_mb=16");
        if let Some(input) = &self.input {
            return Ok(run.arg(input).status()?.success());
        }
        let folder = |what: &str| -> Result<PathBuf> {
            let folder = project::root().join("fuzz").join(what).join(&name);
            fs::create_dir_all(&folder)?;
            Ok(folder)
        };
        let corpus = folder("corpus")?;
        for (index, seed) in seeds::of(target)?.iter().enumerate() {
            fs::write(corpus.join(format!("seed-{index}")), seed)?;
        }
        let output = run
            .arg(format!("-max_total_time={}", self.seconds))
            .arg(format!("-seed={}", self.seed))
            .arg(format!(
                "-artifact_prefix={}/",
                folder("artifacts")?.display()
            ))
            // Naming each function that is reached takes longer than a short run does.
            .arg("-print_funcs=0")
            .arg(corpus)
            .output()
            .with_context(|| format!("cannot start {}", program.display()))?;
        let log = String::from_utf8_lossy(&output.stderr);
        // Lines that start with a count of runs tell of progress.
        let is_progress = |line: &&str| line.starts_with('#') && line.contains('\t');
        let last = log.lines().rfind(is_progress).unwrap_or_default();
        println!("{name:8}{last}");
        if !output.status.success() {
            let report = log.lines().filter(|line| !is_progress(line));
            report.for_each(|line| eprintln!("{line}"));
        }
        Ok(output.status.success())
    }
}
