//! Checks that look harder than a test run: at interleavings, and at the tests themselves.

use anyhow::Result;
use xshell::cmd;

use crate::{project, tools};

const PACKAGES: [&str; 2] = ["--package=bloomwire", "--package=bloomwire-capi"];

/// Tests of millions of keys, which take minutes without optimisation.
const SLOW_TESTS: [&str; 7] = [
    "rates::a_filter_past",
    "rates::random",
    "rates::the_rate_keeps",
    "rates::tiny",
    "scalable::it_grows",
    "scalable::after_thousandfold",
    "window::the_rate_holds",
];

pub fn loom() -> Result<()> {
    let sh = project::shell()?;
    sh.set_var("RUSTFLAGS", "--cfg loom");
    sh.set_var("CARGO_TARGET_DIR", project::out_dir("loom")?);
    Ok(cmd!(sh, "cargo test --quiet --package bloomwire --test loom").run()?)
}

pub fn coverage() -> Result<()> {
    let bin = tools::conda("coverage", &["cargo-llvm-cov", "llvm-tools=22"])?.join("bin");
    let sh = project::shell()?;
    sh.set_var("LLVM_COV", bin.join("llvm-cov"));
    sh.set_var("LLVM_PROFDATA", bin.join("llvm-profdata"));
    // Threads that share counters slow each other many times over.
    sh.set_var("RUST_TEST_THREADS", "1");
    let report = ["--show-missing-lines", "--fail-under-lines=95"];
    let skipped = SLOW_TESTS.map(|name| format!("--skip={name}"));
    Ok(cmd!(
        sh,
        "{bin}/cargo-llvm-cov llvm-cov --quiet {PACKAGES...} {report...} -- {skipped...}"
    )
    .run()?)
}

/// Its other settings are in `.cargo/mutants.toml`.
pub fn mutants(arguments: &[String]) -> Result<()> {
    let mutants = tools::cargo_install("cargo-mutants", "27.1.0")?;
    let (sh, out) = (project::shell()?, project::out_dir("mutants")?);
    // One failure is enough, and the test harness has only an unstable flag to say so.
    sh.set_var("RUSTC_BOOTSTRAP", "1");
    let skipped = SLOW_TESTS.map(|name| format!("--skip={name}"));
    Ok(cmd!(
        sh,
        "{mutants} mutants {PACKAGES...} --output {out} {arguments...} --cargo-arg=--tests
         -- -- -Zunstable-options --fail-fast {skipped...}"
    )
    .run()?)
}
