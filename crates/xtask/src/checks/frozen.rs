//! Holds today's code to what is released: see `tests/frozen`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde_json::Value;
use xshell::{Cmd, Shell, cmd};

use crate::bindings::{java, python};
use crate::native::compiler::compile;
use crate::{library, project, redis, tools, web};

const FOLDER: &str = "tests/frozen";
/// One folder of programs for each release.
const RELEASES: &[&str] = &["v1-programs"];
const LAST_RELEASE: &str = "283fef2";

#[derive(ValueEnum, Clone, Copy)]
pub enum Language {
    Rust,
    C,
    Cpp,
    Command,
    Python,
    Javascript,
    Java,
    Redis,
}

pub fn run(languages: &[Language], record: bool) -> Result<()> {
    if !record {
        check_unedited()?;
    }
    let languages = match languages {
        [] => Language::value_variants(),
        chosen => chosen,
    };
    for release in RELEASES {
        for &language in languages {
            let scratch = tempfile::tempdir()?;
            let sh = Shell::new()?;
            sh.change_dir(scratch.path());
            let folder = project::root().join(FOLDER).join(release);
            Programs { sh, folder, record }.check(language)?;
        }
    }
    Ok(())
}

/// Every frozen file must be listed in `SHA256SUMS`, and still have that sum.
fn check_unedited() -> Result<()> {
    let sh = project::shell()?;
    sh.change_dir(FOLDER);
    let check = cmd!(sh, "sha256sum --check --quiet --strict SHA256SUMS");
    (check.quiet().run()).context("a frozen file was edited: restore it, and fix the code")?;
    let sums = sh.read_file("SHA256SUMS")?;
    for file in cmd!(sh, "find {RELEASES...} -type f").read()?.lines() {
        let listed = sums.contains(&format!("  {file}\n"));
        ensure!(listed, "{FOLDER}/SHA256SUMS does not list {file}");
    }
    Ok(())
}

/// One release's programs, and a shell in an empty folder to run them in.
struct Programs {
    sh: Shell,
    folder: PathBuf,
    record: bool,
}

impl Programs {
    fn check(&self, language: Language) -> Result<()> {
        let (sh, folder) = (&self.sh, &self.folder);
        let program = sh.current_dir().join("program");
        match language {
            Language::Rust => {
                let slow = "--config=profile.dev.package.bloomwire.opt-level=0";
                let core = ["--package=bloomwire", "--no-default-features", slow];
                self.rust(&core, &["bare.rs"])?;
                self.rust(&[&core[..], &["--features=alloc"]].concat(), &["heap.rs"])?;
                let all = ["bare.rs", "heap.rs", "hosted.rs", "foreign.rs"];
                self.rust(&["--package=bloomwire-cli"], &all)
            }
            Language::C => {
                let (library, source) = (library::build()?, folder.join("program.c"));
                compile(&source, &library.archive, &[], &program)?;
                self.expect("program.c", cmd!(sh, "{program}"))?;

                // A binary of that time: it knows only its own header's structs and constants.
                let (shared, dir) = (library.shared, library.dir);
                let build = cmd!(sh, "cc -I {folder}/include {source} {shared} -o {program}");
                build.quiet().run()?;
                let relinked = cmd!(sh, "{program}").env("LD_LIBRARY_PATH", dir);
                self.expect("program.c", relinked)
            }
            Language::Cpp => {
                let source = folder.join("program.cpp");
                compile(&source, &library::build()?.archive, &[], &program)?;
                self.expect("program.cpp", cmd!(sh, "{program}"))
            }
            Language::Command => {
                sh.set_var("BLOOMWIRE_COMMAND", project::debug_command()?);
                self.expect("command.sh", cmd!(sh, "bash {folder}/command.sh"))
            }
            Language::Python => {
                sh.set_var("PYTHONPATH", python::package()?);
                self.expect("program.py", cmd!(sh, "python3 {folder}/program.py"))
            }
            Language::Javascript => {
                let (package, modules) = (web::package()?, sh.create_dir("node_modules")?);
                let link = cmd!(sh, "ln -s {package} {modules}/bloomwire");
                link.quiet().run()?;
                sh.copy_file(folder.join("program.mjs"), ".")?;
                self.expect("program.mjs", cmd!(sh, "node program.mjs"))
            }
            Language::Java => {
                let (jar, classes) = (java::jar()?, sh.current_dir());
                let inputs = [&jar, &folder.join("Program.java")];
                // The release needed Java 22, so its programs may use that language.
                let jdk = tools::jdk()?;
                let javac = cmd!(sh, "{jdk}/bin/javac --release 22 -d {classes} -cp");
                javac.args(inputs).quiet().run()?;
                let start = java::java(sh, &jar, &classes)?.arg("Program");
                self.expect("Program.java", start)
            }
            Language::Redis => {
                let builder = project::shell()?;
                redis::build(&builder)?;
                for name in ["BLOOMWIRE_MODULE", "BLOOMWIRE_COMMAND"] {
                    sh.set_var(name, builder.var(name)?);
                }
                let [server, ..] = redis::servers()?;
                self.expect("redis.sh", cmd!(sh, "bash {folder}/redis.sh {server}"))
            }
        }
    }

    /// Runs `sources` against the crates that `cargo build` makes with `selection`.
    fn rust(&self, selection: &[&str], sources: &[&str]) -> Result<()> {
        let (sh, folder, builder) = (&self.sh, &self.folder, project::shell()?);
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
            if let (Some(file), "bloomwire" | "bloomwire_foreign") = (metadata.next(), name) {
                let library = file.with_extension("rlib");
                crates.push(format!("--extern={name}={}", library.display()));
            }
        }
        let (crates, deps) = (&crates, project::target_dir().join("debug/deps"));
        let program = sh.current_dir().join("program");
        for source in sources {
            let rustc = cmd!(
                sh,
                "rustc --edition=2024 -L {deps} {crates...} -o {program}"
            );
            rustc.arg(folder.join(source)).quiet().run()?;
            self.expect(source, cmd!(sh, "{program}"))?;
        }
        Ok(())
    }

    /// Compares what `program` prints with what it printed on the release.
    fn expect(&self, source: &str, program: Cmd<'_>) -> Result<()> {
        let (sh, expected) = (&self.sh, self.folder.join(format!("{source}.out")));
        let printed = program.read()? + "\n";
        if self.record && !sh.path_exists(&expected) {
            sh.write_file(&expected, &printed)?;
        }
        let compare = cmd!(sh, "diff -u {expected} -").stdin(printed).quiet();
        (compare.run()).with_context(|| format!("{source} prints something else now"))?;
        println!("ok  {source}");
        Ok(())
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
