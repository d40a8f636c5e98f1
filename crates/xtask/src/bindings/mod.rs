//! Python, Spark, Java and Go, and the test that crosses every language.

mod cases;
mod ffi;
pub mod go;
mod interop;
pub mod java;
mod names;
pub mod python;

use std::env::consts::{ARCH, OS};
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::{notices, project, tools};

const WARNINGS: &[&str] = &["-Wall", "-Wextra", "-Werror"];

#[derive(clap::Subcommand)]
pub enum Task {
    /// Writes the C header's kinds, hashes, errors and other lists in each binding's language.
    Names {
        /// Fails if a binding's lists are stale, and changes nothing.
        #[arg(long)]
        check: bool,
    },
    /// Builds the Python wheel and source archive, and prints the wheel's path.
    Wheel,
    /// Writes the licences of the crates that the library links into a folder.
    #[command(hide = true)]
    Notices { folder: PathBuf },
    /// Lints and tests the Python package, and installs it from its wheel, its source archive and git.
    Python,
    /// Times the Python package beside rbloom.
    PythonBench,
    /// Tests `bloomwire.spark` on a local cluster.
    Spark,
    /// Builds the jar, and prints its path.
    Jar,
    /// Tests the jar on the oldest and the newest Java, and runs the manual's code from a Maven project.
    Java,
    /// Times the jar's calls.
    JavaBench,
    /// Lints and tests the Go module, and runs the manual's code against an installed prefix.
    Go,
    /// Times the Go module beside bits-and-blooms/bloom.
    GoBench,
    /// Has every language write each kind of filter, and every language read them all.
    Interop,
    /// Runs the LuaJIT, Ruby and C# examples against the golden vectors, and the manual's code.
    Ffi,
}

impl Task {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Names { check } => names::run(check),
            Self::Wheel => python::wheel().map(|path| println!("{}", path.display())),
            Self::Notices { folder } => {
                notices::write(&folder, &project::host_target()?, &[]).map(drop)
            }
            Self::Python => python::check(),
            Self::PythonBench => python::bench(),
            Self::Spark => python::spark(),
            Self::Jar => java::jar().map(|path| println!("{}", path.display())),
            Self::Java => java::check(),
            Self::JavaBench => java::bench(),
            Self::Go => go::check(),
            Self::GoBench => go::bench(),
            Self::Interop => interop::check(),
            Self::Ffi => ffi::check(),
        }
    }
}

/// Linker flags for a library that loads on any Linux with glibc 2.17, the oldest that Rust serves.
fn old_glibc() -> Result<Vec<String>> {
    if OS != "linux" {
        return Ok(Vec::new());
    }
    let package = format!("sysroot_linux-{}=2.17", ARCH.trim_start_matches("x86_"));
    let root =
        tools::conda("old-glibc", &[&package])?.join(format!("{ARCH}-conda-linux-gnu/sysroot"));
    let root = root.display();
    Ok(vec![
        format!("-Wl,--sysroot={root}"),
        format!("-L{root}/usr/lib64"),
    ])
}

/// The code of a page's blocks in `language`: the lines that import, and all others.
fn manual_code(page: &str, language: &str) -> Result<(String, String)> {
    let manual = project::shell()?.read_file(page)?;
    let (mut imports, mut body) = (String::new(), String::new());
    for block in manual.split(&format!("```{language}\n")).skip(1) {
        let (code, _) = block.split_once("```").context("a code block never ends")?;
        for line in code.lines() {
            let is_import = line.starts_with("import ");
            writeln!(if is_import { &mut imports } else { &mut body }, "{line}")?;
        }
    }
    Ok((imports, body))
}
