//! Holds today's code to what is released: see `tests/frozen`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde_json::Value;
use xshell::{Cmd, Shell, cmd};

use crate::bindings::{go, java, python};
use crate::native::compiler::compile;
use crate::{library, project, redis, tools, web};

const FOLDER: &str = "tests/frozen";
/// Each release's folder of programs, and the oldest Java that it served.
const RELEASES: &[(&str, &str)] = &[("v1-programs", "22"), ("release-2", "11")];
const LAST_RELEASE: &str = "283fef2";
/// The crates that the Rust programs name.
const CRATES: &str = "bloomwire bloomwire_foreign embedded_storage heapless serde uuid";

#[derive(ValueEnum, Clone, Copy)]
pub enum Language {
    // First, since its programs record the files that the others read.
    Rust,
    C,
    Cpp,
    Command,
    Python,
    Javascript,
    Java,
    Go,
    Redis,
}

pub fn run(languages: &[Language], record: bool) -> Result<()> {
    if !record {
        check_sums(record)?;
    }
    let languages = match languages {
        [] => Language::value_variants(),
        chosen => chosen,
    };
    let programs = Programs { record };
    (languages.iter()).try_for_each(|&language| programs.check(language))?;
    if record {
        check_sums(record)?;
    }
    Ok(())
}

/// Every frozen file must be listed in `SHA256SUMS`, and still have that sum. Recording lists new ones.
fn check_sums(record: bool) -> Result<()> {
    let sh = project::shell()?;
    sh.change_dir(FOLDER);
    let check = cmd!(sh, "sha256sum --check --quiet --strict SHA256SUMS");
    (check.quiet().run()).context("a frozen file was edited: restore it, and fix the code")?;
    let sums = sh.read_file("SHA256SUMS")?;
    let found = cmd!(sh, "find . -type f -printf '%P\\n'").read()?;
    let mut unlisted = Vec::from_iter(found.lines().filter(|file| {
        !["README.md", "SHA256SUMS"].contains(file) && !sums.contains(&format!("  {file}\n"))
    }));
    unlisted.sort_unstable();
    if !unlisted.is_empty() {
        ensure!(record, "{FOLDER}/SHA256SUMS does not list {unlisted:?}");
        let added = cmd!(sh, "sha256sum {unlisted...}").read()?;
        sh.write_file("SHA256SUMS", format!("{sums}{added}\n"))?;
    }
    Ok(())
}

/// The programs of every release.
struct Programs {
    record: bool,
}

/// One of them, and a shell in an empty folder to run it in.
struct Program<'a> {
    sh: &'a Shell,
    source: &'a Path,
    folder: &'a Path,
    /// Where a compiler may put its result.
    built: &'a Path,
    oldest_java: &'a str,
    record: bool,
}

impl Programs {
    fn check(&self, language: Language) -> Result<()> {
        match language {
            Language::Rust => {
                let all = ["files.rs", "plans.rs", "hosted.rs", "foreign.rs"];
                let core = [
                    "--package=bloomwire",
                    "--no-default-features",
                    "--config=profile.dev.package.bloomwire.opt-level=0",
                ];
                let with = |features| [&core[..], &[features]].concat();
                let all = [&all[..], &["bare.rs", "heap.rs"]].concat();
                self.rust(&["--package=bloomwire-cli"], &all)?;
                self.rust(&core, &["bare.rs"])?;
                self.rust(&with("--features=alloc"), &["heap.rs"])?;
                let others = with("--features=embedded-storage,heapless,serde,uuid");
                self.rust(&others, &["features.rs"])
            }
            Language::C => {
                let library = library::build()?;
                self.each(&["program.c", "inline.c"], |program| {
                    let (sh, source, built) = (program.sh, program.source, program.built);
                    compile(source, &library.archive, &[], built)?;
                    program.expect(cmd!(sh, "{built}"))?;

                    // A binary of that time: it knows only its own headers' structs and constants.
                    let (folder, shared) = (program.folder, &library.shared);
                    let build = cmd!(sh, "cc -I {folder}/include {source} {shared} -o {built}");
                    build.quiet().run()?;
                    program.expect(cmd!(sh, "{built}").env("LD_LIBRARY_PATH", &library.dir))
                })
            }
            Language::Cpp => {
                let archive = library::build()?.archive;
                self.each(&["program.cpp"], |program| {
                    let built = compile(program.source, &archive, &[], program.built)?;
                    program.expect(program.sh.cmd(built))
                })
            }
            Language::Command => {
                let command = project::debug_command()?;
                self.each(&["command.sh"], |program| {
                    let script = program.through("bash");
                    program.expect(script.env("BLOOMWIRE_COMMAND", &command))
                })
            }
            Language::Python => {
                let site = python::package()?;
                self.each(&["program.py"], |program| {
                    program.expect(program.through("python3").env("PYTHONPATH", &site))
                })
            }
            Language::Javascript => {
                let package = web::package()?;
                self.each(&["program.mjs"], |program| {
                    let (sh, modules) = (program.sh, program.sh.create_dir("node_modules")?);
                    let link = cmd!(sh, "ln -s {package} {modules}/bloomwire");
                    link.quiet().run()?;
                    sh.copy_file(program.source, ".")?;
                    program.expect(cmd!(sh, "node program.mjs"))
                })
            }
            Language::Java => {
                let (jar, jdk) = (java::jar()?, tools::jdk()?);
                self.each(&["Program.java"], |program| {
                    let (sh, oldest) = (program.sh, program.oldest_java);
                    let javac = cmd!(sh, "{jdk}/bin/javac --release {oldest} -d . -cp {jar}");
                    javac.arg(program.source).quiet().run()?;
                    program.expect(java::java(sh, &jar, &sh.current_dir())?.arg("Program"))
                })
            }
            Language::Go => self.each(&["program.go"], |program| {
                let sh = program.sh;
                let built = go::program(&sh.read_file(program.source)?, &sh.current_dir())?;
                program.expect(sh.cmd(built))
            }),
            Language::Redis => {
                let (builder, [server, ..]) = (project::shell()?, redis::servers()?);
                redis::build(&builder)?;
                self.each(&["redis.sh"], |program| {
                    for name in ["BLOOMWIRE_MODULE", "BLOOMWIRE_COMMAND"] {
                        program.sh.set_var(name, builder.var(name)?);
                    }
                    program.expect(program.through("bash").arg(&server))
                })
            }
        }
    }

    /// Checks the programs with these names, in each release that has one.
    fn each(&self, names: &[&str], check: impl Fn(&Program) -> Result<()>) -> Result<()> {
        for name in names {
            let mut found = false;
            for &(release, oldest_java) in RELEASES {
                let folder = &project::root().join(FOLDER).join(release);
                let (sh, scratch, source) =
                    (&Shell::new()?, tempfile::tempdir()?, &folder.join(name));
                if !source.exists() {
                    continue;
                }
                found = true;
                sh.change_dir(scratch.path());
                if self.record {
                    sh.set_var("BLOOMWIRE_RECORD", "1");
                }
                let (built, record) = (&scratch.path().join("program"), self.record);
                check(&Program {
                    sh,
                    source,
                    folder,
                    built,
                    oldest_java,
                    record,
                })
                .with_context(|| format!("{release}/{name} does not work as it did"))?;
                println!("ok  {release}/{name}");
            }
            ensure!(found, "no release has {name}");
        }
        Ok(())
    }

    /// Runs `names` against the crates that `cargo build` makes with `selection`.
    fn rust(&self, selection: &[&str], names: &[&str]) -> Result<()> {
        let builder = project::shell()?;
        let build = cmd!(builder, "cargo build --quiet {selection...}");
        let messages = build.arg("--message-format=json-render-diagnostics");
        let mut crates = Vec::new();
        for message in messages.read()?.lines() {
            let message: Value = serde_json::from_str(message)?;
            let name = message["target"]["name"].as_str().unwrap_or_default();
            let files = message["filenames"].as_array().into_iter().flatten();
            // Cargo's copy outside `deps` is overwritten by builds with other features.
            let metadata = files.filter_map(Value::as_str).map(Path::new);
            let mut metadata =
                metadata.filter(|file| file.extension() == Some(OsStr::new("rmeta")));
            if let Some(file) = metadata.next()
                && CRATES.split(' ').any(|wanted| wanted == name)
            {
                let library = file.with_extension("rlib");
                crates.push(format!("--extern={name}={}", library.display()));
            }
        }
        let (crates, deps) = (&crates, project::target_dir().join("debug/deps"));
        self.each(names, |program| {
            let (sh, built) = (program.sh, program.built);
            let rustc = cmd!(sh, "rustc --edition=2024 -L {deps} {crates...} -o {built}");
            rustc.arg(program.source).quiet().run()?;
            program.expect(sh.cmd(built))
        })
    }
}

impl Program<'_> {
    fn through(&self, interpreter: &str) -> Cmd<'_> {
        self.sh.cmd(interpreter).arg(self.source)
    }

    /// Compares what `run` prints with what the program printed on its release.
    fn expect(&self, run: Cmd<'_>) -> Result<()> {
        let (sh, printed) = (self.sh, run.read()? + "\n");
        let expected = PathBuf::from(format!("{}.out", self.source.display()));
        if self.record && !sh.path_exists(&expected) {
            sh.write_file(&expected, &printed)?;
        }
        Ok(cmd!(sh, "diff -u {expected} -")
            .stdin(printed)
            .quiet()
            .run()?)
    }
}

pub fn semver() -> Result<()> {
    let checker = tools::cargo_install("cargo-semver-checks", "0.47.0")?;
    let sh = project::shell()?;
    // Unless told that this is a minor release, it lets a crate below 1.0 break anything.
    cmd!(sh, "{checker} semver-checks --release-type minor")
        .args(["--baseline-rev", LAST_RELEASE])
        .args(["--package=bloomwire", "--package=bloomwire-foreign"])
        .run()?;
    Ok(())
}
