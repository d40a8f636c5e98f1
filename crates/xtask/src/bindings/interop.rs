//! Holds every language to the table in `docs/languages/README.md`: see `tests/interop`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell, cmd};

use super::cases::{CASES, Case, MEMBERS, STRANGERS};
use super::{go, java, python};
use crate::native::compiler::compile;
use crate::{library, project, web};

/// The table's columns, and the programs' names.
const LANGUAGES: [(&str, &str); 7] = [
    ("Rust", "rust"),
    ("C", "c"),
    ("C++", "cpp"),
    ("Python", "python"),
    ("JavaScript", "javascript"),
    ("Java", "java"),
    ("Go", "go"),
];

/// What runs each language's program, in the shell's folder.
struct Programs {
    sh: Shell,
    jar: PathBuf,
}

impl Programs {
    fn build(folder: &Path) -> Result<Self> {
        let (sh, sources) = (project::shell()?, project::root().join("tests/interop"));
        cmd!(
            sh,
            "cargo build --quiet --package bloomwire --features unicode"
        )
        .run()?;
        let built = project::target_dir().join("debug");
        cmd!(
            sh,
            "clippy-driver --edition 2024 -D warnings {sources}/interop.rs -o {folder}/rust
             --extern bloomwire={built}/libbloomwire.rlib -L dependency={built}/deps"
        )
        .run()?;
        sh.change_dir(folder);

        let archive = library::build()?.archive;
        for language in ["c", "cpp"] {
            let source = sources.join("interop").with_extension(language);
            compile(&source, &archive, &[], &folder.join(language))?;
        }

        sh.set_var("PYTHONPATH", python::package()?);
        sh.copy_file(sources.join("interop.py"), ".")?;

        let (package, modules) = (web::package()?, sh.create_dir("node_modules")?);
        cmd!(sh, "ln -s {package} {modules}/bloomwire")
            .quiet()
            .run()?;
        sh.copy_file(sources.join("interop.mjs"), ".")?;
        cmd!(
            sh,
            "{package}/node_modules/.bin/eslint --config {package}/eslint.config.js interop.mjs"
        )
        .run()?;

        let source = sh.read_file(sources.join("interop.go"))?;
        sh.hard_link(go::program(&source, &folder.join("module"))?, "go")?;

        let jar = java::jar()?;
        java::javac(&sh, folder)?
            .arg("-cp")
            .args([&jar, &sources.join("Interop.java")])
            .run()?;
        Ok(Self { sh, jar })
    }

    fn start(&self, language: &str) -> Result<Cmd<'_>> {
        let (sh, folder) = (&self.sh, self.sh.current_dir());
        Ok(match language {
            "python" => cmd!(sh, "python3 interop.py"),
            "javascript" => cmd!(sh, "node interop.mjs"),
            "java" => java::java(sh, &self.jar, &folder)?.arg("Interop"),
            _ => cmd!(sh, "{folder}/{language}"),
        })
    }
}

/// Has the command build a case's filter and query Rust's, and gives its answers.
fn run_command(sh: &Shell, command: &Path, case: &Case) -> Result<String> {
    let (name, flags) = (case.name, case.flags());
    let secret = case.secret.then_some("--secret-file=secret");
    cmd!(
        sh,
        "{command} build {name}.keys -o command-{name}.bloom '--metadata=list 7' {flags...} {secret...}"
    )
    .output()?;
    let query = cmd!(
        sh,
        "{command} query rust-{name}.bloom {name}.probes {secret...}"
    );
    let printed = String::from_utf8(query.output()?.stdout)?;
    let found: HashSet<_> = printed.lines().collect();
    let digit = |probe| if found.contains(probe) { '1' } else { '0' };
    Ok(sh
        .read_file(format!("{name}.probes"))?
        .lines()
        .map(digit)
        .collect())
}

/// The manual's table, as rows of cells. It and the cases must cover each other, and the header.
fn table() -> Result<Vec<Vec<String>>> {
    let sh = project::shell()?;
    let page = sh.read_file("docs/languages/README.md")?;
    let cells = |line: &str| {
        Vec::from_iter(
            line.trim_matches('|')
                .split('|')
                .map(|cell| cell.trim().to_owned()),
        )
    };
    let lines = page.lines().skip_while(|line| !line.starts_with('|'));
    let mut rows = Vec::from_iter(lines.take_while(|line| line.starts_with('|')).map(cells));
    ensure!(
        rows[0][1..] == LANGUAGES.map(|(title, _)| title),
        "the table has other languages"
    );
    rows.drain(..2);
    let titles = HashSet::<&str>::from_iter(rows.iter().map(|row| row[0].as_str()));
    ensure!(
        titles == HashSet::from_iter(CASES.iter().map(|case| case.row)),
        "the rows and the cases differ"
    );

    for line in sh.read_file("include/bloomwire.h")?.lines() {
        let words = Vec::from_iter(line.split([' ', '_']));
        if let ["#define", "BLOOMWIRE", "KIND" | "HASH", name, code] = words[..] {
            let name = name.to_lowercase();
            let covered = CASES
                .iter()
                .any(|case| case.kind == name || case.hash == name);
            ensure!(covered || code == "0", "no case has {name}");
        }
    }
    Ok(rows)
}

pub fn check() -> Result<()> {
    let (table, folder) = (table()?, tempfile::tempdir()?);
    let programs = Programs::build(folder.path())?;
    let sh = &programs.sh;
    sh.write_file("secret", "sixteen  letters")?;
    CASES.iter().try_for_each(|case| case.write_lists(sh))?;

    let expected = programs
        .start("rust")?
        .stdin(String::from_iter(CASES.iter().map(Case::line)))
        .read()?;
    let expected = Vec::from_iter(CASES.iter().zip(expected.lines()));
    ensure!(expected.len() == CASES.len(), "rust left out a case");
    for (
        Case {
            name, never, kind, ..
        },
        answers,
    ) in &expected
    {
        let (members, strangers) = answers.split_at(MEMBERS);
        ensure!(!members.contains('0'), "{name} has lost a key");
        let wrong = strangers.matches('1').count();
        ensure!(wrong < STRANGERS / 50, "{name} passes {wrong} strangers");
        ensure!(
            *kind != "static" || !strangers[..*never].contains('1'),
            "{name} is not exact"
        );
    }
    let compare = |language: &str, Case { name, .. }: &Case, answers: &str, right: &str| {
        let file = |language| sh.read_binary_file(format!("{language}-{name}.bloom"));
        ensure!(
            file(language)? == file("rust")?,
            "{language} writes other bytes for {name}"
        );
        ensure!(
            answers == right,
            "{language} gives other answers for {name}"
        );
        Ok(())
    };

    for (column, (_, language)) in LANGUAGES.iter().enumerate().skip(1) {
        let mut offered = expected.clone();
        offered.retain(|(case, _)| {
            table
                .iter()
                .any(|row| row[0] == case.row && row[column + 1] == "yes")
        });
        let input = String::from_iter(offered.iter().map(|(case, _)| case.line()));
        let output = programs.start(language)?.stdin(input).read()?;
        let mut lines = output.lines();
        for (case, right) in &offered {
            let answers = lines
                .next()
                .with_context(|| format!("{language} left out a case"))?;
            compare(language, case, answers, right)?;
        }
        println!(
            "{language}: {} of {} cases, with Rust's bytes and answers",
            offered.len(),
            CASES.len()
        );
    }
    let command = project::debug_command()?;
    for (case, right) in expected.iter().filter(|(case, _)| case.suits_command()) {
        let answers = run_command(sh, &command, case)?;
        // The command sorts out repeats first, and a cuckoo filter's bytes depend on the order.
        if case.kind == "cuckoo" {
            ensure!(answers == *right, "the command misreads {}", case.name);
        } else {
            compare("command", case, &answers, right)?;
        }
    }
    Ok(())
}
