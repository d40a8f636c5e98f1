//! Builds and runs the test programs of `tests/c` and `tests/cpp`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use super::compiler::compile;
use super::golden;
use crate::project;

/// The second way to build each C++ test.
pub const NO_EXCEPTIONS: &[&str] = &["-std=c++20", "-fno-exceptions", "-fno-rtti"];

/// The test programs in one language: `c` or `cpp`.
pub fn sources(language: &str) -> Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    for entry in fs::read_dir(project::root().join("tests").join(language))? {
        let path = entry?.path();
        // Only Linux's linkers can put a test's functions in the allocator's place.
        let links = cfg!(target_os = "linux") || !path.ends_with("allocation.c");
        if links && path.extension().is_some_and(|ending| ending == language) {
            sources.push(path);
        }
    }
    sources.sort();
    ensure!(!sources.is_empty(), "tests/{language} holds no test");
    Ok(sources)
}

/// Builds a program against `library`, runs it in an empty folder, and gives what it printed.
/// The error for a failed run holds its standard error.
pub fn run(source: &Path, library: &Path, flags: &[&str]) -> Result<String> {
    let (sh, scratch) = (Shell::new()?, tempfile::tempdir()?);
    sh.change_dir(scratch.path());
    if (source.file_stem()).is_some_and(|name| name == "vectors" || name == "blocklists") {
        sh.write_file("golden.inc", golden::source()?)?;
    }
    let include = format!("-I{}", scratch.path().display());
    let mut flags = flags.to_vec();
    flags.extend([
        &include,
        concat!("-DVERSION=\"", env!("CARGO_PKG_VERSION"), "\""),
    ]);
    if source.ends_with("allocation.c") {
        flags.push(
            "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign,--wrap=free",
        );
    }
    let program = compile(source, library, &flags, &scratch.path().join("program"))?;
    let output = cmd!(sh, "{program}").ignore_status().output()?;
    ensure!(
        output.status.success(),
        "{} ended with {}\n{}",
        source.display(),
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).context("the program printed something other than text")
}
