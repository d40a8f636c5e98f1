//! Runs the programs in the last release's manual against today's build.
//!
//! An upgrade step in `CHANGELOG.md` can be a `diff` block. Where the manual has its `-` lines, the
//! `+` lines run in their place. So a break passes only once the changelog shows how to get past it.

use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde_json::Value;
use xshell::{Shell, cmd};

use crate::bindings::{go, java, python};
use crate::native::compiler::compile;
use crate::native::snippets::{exchanges, fenced};
use crate::{library, project, redis, systems, tools, web};

const RELEASE: &str = "f553137c1c82fb6e29c45751c68c04f6698764ea";

#[derive(ValueEnum, Clone, Copy, Debug)]
pub enum Language {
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

impl Language {
    /// The language of its blocks, and the pages whose blocks are whole programs.
    fn pages(self) -> (&'static str, &'static str) {
        match self {
            Self::Rust => (
                "rust",
                "../README rust static other-systems storage-engines",
            ),
            Self::C => ("c", "../README c inline"),
            Self::Cpp => ("cpp", "cpp"),
            Self::Command => (
                "console",
                "cli lists patches replay other-systems storage-engines",
            ),
            Self::Python => ("python", "python"),
            Self::Javascript => ("js", "javascript"),
            Self::Java => ("java", "java"),
            Self::Go => ("go", "go"),
            Self::Redis => ("console", "redis"),
        }
    }

    /// Runs a page's programs in the empty folder of `sh`.
    fn run(self, sh: &Shell, page: &str, blocks: &[String]) -> Result<()> {
        let (folder, whole) = (sh.current_dir(), blocks.concat());
        let (imports, body): (Vec<_>, Vec<_>) =
            whole.lines().partition(|line| line.starts_with("import "));
        let (imports, body) = (imports.join("\n"), body.join("\n"));
        match self {
            Self::Rust => doctests(sh, page),
            Self::C | Self::Cpp => blocks.iter().try_for_each(|code| {
                let source = folder.join("program").with_extension(self.pages().0);
                sh.write_file(&source, code)?;
                let archive = library::build()?.archive;
                let program = compile(&source, &archive, &["-Wno-error"], &folder.join("a"))?;
                tools::silently(sh.cmd(program)).context(code.clone())
            }),
            Self::Command => {
                systems::lay_out_samples(sh)?;
                let users = "import sqlite3; sqlite3.connect('app.db').execute('CREATE TABLE users AS SELECT hex(1) AS email')";
                cmd!(sh, "python3 -c {users}").quiet().run()?;
                session(sh, &whole, "")
            }
            Self::Python => {
                let python = sh.cmd(tools::data_python()?).stdin(whole);
                tools::silently(python.env("PYTHONPATH", python::package()?))
            }
            Self::Javascript => {
                let (package, modules) = (web::package()?, sh.create_dir("node_modules")?);
                tools::silently(cmd!(sh, "ln -s {package} {modules}/bloomwire"))?;
                blocks.iter().try_for_each(|code| {
                    sh.write_file("program.mjs", code)?;
                    prints_its_comments(code, "console.log(", cmd!(sh, "node program.mjs").read()?)
                })
            }
            Self::Java => {
                let main = "public static void main(String[] arguments) throws Exception";
                let class = format!("{imports}\npublic class Manual {{ {main} {{\n{body}\n}} }}");
                sh.write_file("Manual.java", class)?;
                tools::silently(java::java(sh, &java::jar()?, &folder)?.arg("Manual.java"))
            }
            Self::Go => {
                let must = "func must[T any](value T, err error) T { if err != nil { panic(err) }; return value }";
                let source =
                    format!("package main\n{imports}\n{must}\nfunc main() {{\n{body}\n}}\n");
                let program = go::program(&source, &folder)?;
                prints_its_comments(&body, "fmt.Println(", sh.cmd(program).read()?)
            }
            Self::Redis => {
                let _server = Server::start(&folder)?;
                let client = r#"redis-cli() { command redis-cli -s socket --no-raw "$@"; }"#;
                session(sh, &whole, client)
            }
        }
    }
}

pub fn run(languages: &[Language]) -> Result<()> {
    let git = project::shell()?;
    if (cmd!(git, "git cat-file -e {RELEASE}")
        .quiet()
        .ignore_stderr()
        .run())
    .is_err()
    {
        let fetch = cmd!(git, "git fetch --quiet origin {RELEASE}").run();
        fetch.context("this check needs the last release's commit, which this clone lacks")?;
    }
    let changelog = git.read_file("CHANGELOG.md").unwrap_or_default();
    let mut broken = Vec::new();
    let all = Language::value_variants();
    for &language in if languages.is_empty() { all } else { languages } {
        let (fence, names) = language.pages();
        for name in names.split(' ') {
            let page = cmd!(git, "git -C docs show {RELEASE}:./{name}.md").read()? + "\n";
            let page = upgraded(page, &changelog);
            let (blocks, sh) = (fenced(&page, fence), Shell::new()?);
            ensure!(!blocks.is_empty(), "{name}.md has no {fence} block");
            let scratch = sh.create_temp_dir()?;
            sh.change_dir(scratch.path());
            match language.run(&sh, &page, &blocks) {
                Ok(()) => println!("ok  {language:?} in {name}.md"),
                Err(error) => broken.push(format!("{language:?} in {name}.md: {error:?}")),
            }
        }
    }
    ensure!(
        broken.is_empty(),
        "{}\n\nMend these, or give each upgrade step as a diff block in CHANGELOG.md",
        broken.join("\n\n")
    );
    Ok(())
}

/// The page, after the changelog's upgrade steps.
fn upgraded(page: String, changelog: &str) -> String {
    fenced(changelog, "diff").iter().fold(page, |page, step| {
        let side = |other: char| {
            let lines = step.lines().filter(|line| !line.starts_with(other));
            Vec::from_iter(lines.map(|line| line.get(1..).unwrap_or_default())).join("\n")
        };
        match side('+') {
            old if old.is_empty() => page,
            old => page.replace(&old, &side('-')),
        }
    })
}

/// Has rustdoc test the page, against the crates as the command builds them.
fn doctests(sh: &Shell, page: &str) -> Result<()> {
    let cargo = project::shell()?;
    let build = cmd!(cargo, "cargo build --quiet --package=bloomwire-cli");
    let mut crates = Vec::new();
    for message in build.arg("--message-format=json").read()?.lines() {
        let message: Value = serde_json::from_str(message)?;
        if let Some(name @ ("bloomwire" | "bloomwire_foreign")) = message["target"]["name"].as_str()
            && let Some(file) = message["filenames"][0].as_str()
            && file.ends_with(".rlib")
        {
            crates.push(format!("--extern={name}={file}"));
        }
    }
    let deps = project::target_dir().join("debug/deps");
    sh.write_file("page.md", page)?;
    tools::silently(cmd!(
        sh,
        "rustdoc --test --edition=2024 -L {deps} {crates...} page.md"
    ))
}

/// Each line of `code` that calls `print` ends in a comment with what it prints.
fn prints_its_comments(code: &str, print: &str, printed: String) -> Result<()> {
    let calls = code.lines().filter(|line| line.contains(print));
    let promised = calls.filter_map(|line| Some(line.rsplit_once(" // ")?.1));
    ensure!(printed.lines().eq(promised), "{code}\nprinted:\n{printed}");
    Ok(())
}

/// A command must fail only where the page shows it fail, and give the answers that the page shows.
/// Reports and messages may change their words and figures.
fn session(sh: &Shell, text: &str, prelude: &str) -> Result<()> {
    let folder = project::debug_command()?.with_file_name("");
    let others = sh.var_os("PATH").unwrap_or_default();
    let path = [folder].into_iter().chain(env::split_paths(&others));
    sh.set_var("PATH", env::join_paths(path)?);
    for (command, shown) in exchanges(text) {
        if command.contains("user-service") {
            continue; // An example's program, which its user has copied.
        }
        let bash = cmd!(sh, "bash -c").arg(format!("{prelude}\n{command}"));
        let output = bash.ignore_status().output()?;
        let printed = String::from_utf8_lossy(&output.stdout);
        let complaint = String::from_utf8_lossy(&output.stderr);
        let failed = !matches!(output.status.code(), Some(0 | 1));
        let answers = shown
            .lines()
            .filter(|line| !line.starts_with("bloomwire: "));
        let asks =
            ["bloomwire query", "bloomwire dedup", "redis-cli"].map(|name| command.contains(name));
        ensure!(
            failed == shown.contains("bloomwire: error: ")
                && (!asks.contains(&true) || answers.eq(printed.lines())),
            "$ {command}\n{printed}{complaint}"
        );
    }
    Ok(())
}

/// A Redis with the module, on the socket `socket` in its folder.
struct Server(Child);

impl Server {
    fn start(folder: &Path) -> Result<Self> {
        let ([program, ..], module) = (redis::servers()?, redis::module()?);
        let mut command = Command::new(program);
        command.args("--port 0 --unixsocket socket --logfile log --loadmodule".split(' '));
        let server = Self(command.arg(module).current_dir(folder).spawn()?);
        let listens = |_| {
            thread::sleep(Duration::from_millis(100));
            folder.join("socket").exists()
        };
        ensure!((0..600).any(listens), "the server did not start");
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_upgrade_step_replaces_its_old_lines() {
        let changelog = "Say b.\n\n```diff\n one\n-a\n+b\n+c\n```\n\n```diff\n+new\n```\n";
        let page = super::upgraded("one\na\ntwo\na\n".into(), changelog);
        assert_eq!(page, "one\nb\nc\ntwo\na\n");
    }
}
