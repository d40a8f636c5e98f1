//! Compiles C and C++ programs against the library, with every warning an error.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::library::SYSTEM_LIBS;
use crate::project;

const WARNINGS: &[&str] = &[
    "-Wall",
    "-Wextra",
    "-Wpedantic",
    "-Wconversion",
    "-Wshadow",
    "-Werror",
];

/// Builds `program` from one `.c` or `.cpp` file, with `$CC` or `$CXX` if they are set. `flags`
/// come last, so they can choose another standard or optimisation level.
pub fn compile(source: &Path, library: &Path, flags: &[&str], program: &Path) -> Result<PathBuf> {
    let (variable, usual, standard) = if source.extension().is_some_and(|ending| ending == "c") {
        ("CC", "cc", "-std=c99")
    } else {
        ("CXX", "c++", "-std=c++17")
    };
    let compiler = env::var(variable).unwrap_or(usual.into());
    let mut words = compiler.split_whitespace();
    let driver = words.next().unwrap_or(usual);
    let (sh, root, libs, warnings) = (Shell::new()?, project::root(), SYSTEM_LIBS, WARNINGS);
    cmd!(sh, "{driver} {words...} {standard} {warnings...}")
        .args(["include", "bindings/cpp"].map(|dir| format!("-I{}", root.join(dir).display())))
        .args([source, library, Path::new("-o"), program])
        .args(flags)
        .args(libs)
        .quiet()
        .run()
        .with_context(|| format!("could not compile {}", source.display()))?;
    Ok(program.to_owned())
}
