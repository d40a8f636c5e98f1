//! The C and C++ tests under sanitizers, with the library instrumented too.

use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Result, bail};
use xshell::cmd;

use super::suite;
use crate::project;

struct Sanitizer {
    /// Its name to rustc, and the name of its program in `tests/c/faults`.
    name: &'static str,
    c_flags: &'static [&'static str],
    /// What its report of that program's fault says.
    report: &'static str,
    runs: fn(&Path) -> bool,
}

const SANITIZERS: [Sanitizer; 2] = [
    Sanitizer {
        name: "address",
        c_flags: &[
            "-g1",
            "-fsanitize=address,undefined",
            "-fno-sanitize-recover=all",
        ],
        report: "heap-buffer-overflow",
        runs: |_| true,
    },
    Sanitizer {
        name: "thread",
        c_flags: &[
            "-g1",
            "-fsanitize=thread",
            "-include",
            concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/c/tsan.h"),
        ],
        report: "data race",
        runs: |source| source.file_stem().is_some_and(|name| name == "threads"),
    },
];

pub fn run() -> Result<()> {
    thread::scope(|scope| {
        let runs = SANITIZERS.each_ref().map(|each| scope.spawn(|| each.run()));
        runs.into_iter()
            .try_for_each(|run| run.join().expect("a sanitizer's thread panicked"))
    })
}

impl Sanitizer {
    fn run(&self) -> Result<()> {
        let (name, library) = (self.name, self.library()?);
        let fault = project::root().join(format!("tests/c/faults/{name}.c"));
        match suite::run(&fault, &library, self.c_flags) {
            Ok(_) => bail!("the {name} sanitizer does not see into the library"),
            Err(error) if error.to_string().contains(self.report) => {}
            Err(error) => return Err(error),
        }

        let sources = [suite::sources("c")?, suite::sources("cpp")?].concat();
        for source in sources.iter().filter(|source| (self.runs)(source)) {
            suite::run(source, &library, self.c_flags)?;
            let shown = source.strip_prefix(project::root())?.display();
            println!("{name:8}{shown}: clean");
        }
        Ok(())
    }

    /// The development profile also checks overflow, alignment and the terms of `unsafe` calls.
    fn library(&self) -> Result<PathBuf> {
        let (sh, name, target) = (project::shell()?, self.name, project::host_target()?);
        let dir = project::out_dir(&format!("sanitize/{name}"))?;
        // The C compiler's runtime serves both languages, and the standard library stays as it is.
        let flags = format!(
            "-Zsanitizer={name} -Zexternal-clangrt -Cunsafe-allow-abi-mismatch=sanitizer \
             -Cpanic=abort -Copt-level=0"
        );
        cmd!(sh, "cargo rustc --quiet --package bloomwire-lib")
            .args(["--crate-type", "staticlib", "--target", &target])
            .env("CARGO_TARGET_DIR", &dir)
            .env("RUSTC_BOOTSTRAP", "1")
            .env("RUSTFLAGS", flags)
            .quiet()
            .run()?;
        Ok(dir.join(target).join("debug/libbloomwire_lib.a"))
    }
}
