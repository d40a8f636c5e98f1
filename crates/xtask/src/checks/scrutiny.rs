//! Checks that look harder than a test run: at interleavings, and at the tests themselves.

use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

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
    let copy = sh.create_temp_dir()?;
    copy_without_unsafe_fn(&sh, copy.path())?;
    sh.change_dir(copy.path());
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

/// cargo-mutants passes over every `unsafe fn`, which is nearly all of the C ABI. Their bodies
/// have `unsafe` blocks of their own, so they still compile without the keyword.
fn copy_without_unsafe_fn(sh: &Shell, to: &Path) -> Result<()> {
    let files = cmd!(sh, "git ls-files --cached --others --exclude-standard").read()?;
    for file in files.lines().filter(|file| sh.path_exists(file)) {
        if file.starts_with("crates/capi/src/") || file.starts_with("crates/core/src/fs/mapped") {
            let source = (sh.read_file(file)?)
                .replace("unsafe fn ", "fn ")
                .replace("unsafe extern \"C\" fn ", "extern \"C\" fn ");
            sh.write_file(to.join(file), source)?;
        } else {
            sh.write_file(to.join(file), sh.read_binary_file(file)?)?;
        }
    }
    Ok(())
}
