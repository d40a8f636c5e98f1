//! Every language writes each kind, and every language reads them all: see `tests/interop`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Cmd, Shell, cmd};

use super::{java, python};
use crate::native::compiler::compile;
use crate::{library, project, web};

const LANGUAGES: [&str; 6] = ["rust", "c", "cpp", "python", "javascript", "java"];
const KINDS: [&str; 5] = ["classic", "blocked", "counting", "scalable", "window"];
const MEMBERS: usize = 1000;
const STRANGERS: usize = 4000;

/// What runs each language's program, in the shell's folder.
struct Programs {
    sh: Shell,
    command: PathBuf,
    jar: PathBuf,
}

impl Programs {
    fn build(folder: &Path) -> Result<Self> {
        let (sh, sources) = (project::shell()?, project::root().join("tests/interop"));
        let command = project::debug_command()?;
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

        let jar = java::jar()?;
        java::javac(&sh, folder)?
            .arg("-cp")
            .args([&jar, &sources.join("Interop.java")])
            .run()?;
        Ok(Self { sh, command, jar })
    }

    fn start(&self, language: &str) -> Result<Cmd<'_>> {
        let (sh, folder) = (&self.sh, self.sh.current_dir());
        let program = match language {
            "python" => cmd!(sh, "python3 interop.py"),
            "javascript" => cmd!(sh, "node interop.mjs"),
            "java" => java::java(sh, &self.jar, &folder)?.arg("Interop"),
            _ => cmd!(sh, "{folder}/{language}"),
        };
        Ok(program.quiet())
    }

    fn write(&self, language: &str) -> Result<()> {
        if language != "rust" {
            return Ok(self.start(language)?.args(["write", language]).run()?);
        }
        let (sh, command) = (&self.sh, &self.command);
        for kind in KINDS {
            let keys = if kind == "scalable" { "100" } else { "1000" };
            let build = || cmd!(sh, "{command} build --kind {kind} -n {keys} -p 0.01").quiet();
            build()
                .args(["text.txt", "-o", &file(language, kind, "text")])
                .args(["--secret-file=secret", "--ignore-case", "--metadata=list 7"])
                .output()?;
            build()
                .args(["int.txt", "-o", &file(language, kind, "int")])
                .args([
                    "--key-type=int",
                    "--hash=xxh3",
                    "--seed=18446744073709551614",
                ])
                .output()?;
        }
        Ok(())
    }

    /// A line of answers for each file.
    fn read(&self, language: &str, key_type: &str, files: &[String]) -> Result<Vec<String>> {
        if language != "rust" {
            let lines = self.start(language)?.arg(key_type).args(files).read()?;
            return Ok(lines.lines().map(String::from).collect());
        }
        let (sh, command, list) = (&self.sh, &self.command, format!("{key_type}-probes.txt"));
        let probes = sh.read_file(&list)?;
        let answers = |file| {
            let secret = (key_type == "text").then_some("--secret-file=secret");
            let query = cmd!(sh, "{command} query {file} {list} {secret...}");
            let printed = String::from_utf8(query.output()?.stdout)?;
            let found: HashSet<_> = printed.lines().collect();
            let digit = |probe| if found.contains(probe) { '1' } else { '0' };
            Ok(probes.lines().map(digit).collect())
        };
        files.iter().map(answers).collect()
    }
}

fn file(language: &str, kind: &str, key_type: &str) -> String {
    format!("{language}-{kind}-{key_type}.bloom")
}

/// The probes are the members, with their ASCII letters in the other case, and then strangers.
fn write_lists(sh: &Shell) -> Result<()> {
    let text = |i: usize| {
        format!(
            "{}{i}\n",
            ["key-", "größe ", "ключ", "😀"][i % 4].repeat(1 + i % 7)
        )
    };
    let edges = [
        0,
        -1,
        1 << 53 | 1,
        i64::MIN.into(),
        i128::from(u64::MAX - 1),
    ];
    let int = |i: usize| {
        let spread = (i as i64).wrapping_mul(0x2545_f491_4f6c_dd1d);
        format!("{}\n", edges.get(i).copied().unwrap_or(spread.into()))
    };
    let all = 0..MEMBERS + STRANGERS;
    sh.write_file("text.txt", String::from_iter((0..MEMBERS).map(text)))?;
    sh.write_file("int.txt", String::from_iter((0..MEMBERS).map(int)))?;
    let texts = String::from_iter(all.clone().map(text));
    sh.write_file("text-probes.txt", texts.to_ascii_uppercase())?;
    sh.write_file("int-probes.txt", String::from_iter(all.map(int)))?;
    Ok(sh.write_file("secret", "sixteen  letters")?)
}

pub fn check() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let programs = Programs::build(folder.path())?;
    write_lists(&programs.sh)?;
    for language in LANGUAGES {
        programs.write(language)?;
    }

    for key_type in ["text", "int"] {
        let files = KINDS.map(|kind| LANGUAGES.map(|language| file(language, kind, key_type)));
        for [first, others @ ..] in &files {
            let bytes = programs.sh.read_binary_file(first)?;
            for other in others {
                let same = programs.sh.read_binary_file(other)? == bytes;
                ensure!(same, "{other} differs from {first}");
            }
        }

        let files = files.as_flattened();
        let expected = programs.read("rust", key_type, files)?;
        for (file, answers) in files.iter().zip(&expected) {
            let (members, strangers) = answers.split_at(MEMBERS);
            ensure!(!members.contains('0'), "{file} has lost a key");
            let wrong = strangers.matches('1').count();
            ensure!(wrong < STRANGERS / 50, "{file} passes {wrong} strangers");
        }
        for language in &LANGUAGES[1..] {
            let same = programs.read(language, key_type, files)? == expected;
            ensure!(same, "{language} and rust disagree on {key_type} keys");
        }
    }
    let languages = LANGUAGES.join(", ");
    println!("{languages}: the same files, and the same answers from each other's");
    Ok(())
}
