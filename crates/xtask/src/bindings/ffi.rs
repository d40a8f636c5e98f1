//! The examples that reach an installed library through a foreign function interface.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use xshell::{Cmd, Shell, cmd};

use crate::native::{install, snippets};
use crate::{library, project, tools};

const PAGE: &str = "docs/languages/ffi.md";

/// Calls for the programs of `tests/ffi` to make, one a line, and the line that each must print.
#[derive(Default)]
struct Script {
    calls: String,
    answers: Vec<String>,
}

fn text(value: &Value) -> Result<&str> {
    value.as_str().context("a vector lacks a field")
}

impl Script {
    fn push(&mut self, call: &str, answer: &str) -> Result<()> {
        self.answers.push(answer.to_owned());
        Ok(writeln!(self.calls, "{call}")?)
    }

    /// Bytes go as hex after an "x", and an integer as its two halves.
    fn push_step(&mut self, verb: &str, step: &Value) -> Result<()> {
        let key = match step["int"].as_str() {
            Some(number) => {
                let number = number.parse::<i128>()? as u64;
                format!("{} {}", number >> 32, number as u32)
            }
            None => format!("x{}", text(&step["bytes"])?),
        };
        let answer = step["result"].as_bool().map(|answer| answer.to_string());
        let answer = answer
            .as_deref()
            .map_or_else(|| text(&step["status"]), Ok)?;
        self.push(&format!("{verb} {key}"), answer)
    }

    /// Each file is opened and probed. One that inserts alone made is then cleared and made again.
    fn golden(vectors: &Value) -> Result<Self> {
        let steps = |list: &Value| list.as_array().cloned().unwrap_or_default();
        let mut script = Self::default();
        for vector in [steps(&vectors["filters"]), steps(&vectors["static"])].concat() {
            let file = text(&vector["file"])?;
            let secret = vector["hasher"]["secret"].as_str();
            let secret = secret.map_or(String::new(), |secret| format!(" x{secret}"));
            script.push(&format!("open x{file}{secret}"), "true")?;
            for probe in steps(&vector["probes"]) {
                script.push_step("contains", &probe)?;
            }
            let operations = steps(&vector["operations"]);
            if !operations.is_empty() && operations.iter().all(|step| step["op"] == "insert") {
                script.push("clear", "true")?;
                for step in operations {
                    script.push_step("insert", &step)?;
                }
            }
            script.push("write", file)?;
        }
        script.push("open x00", "NOT_A_FILTER")?;
        Ok(script)
    }

    fn run(&self, sh: &Shell, program: Cmd<'_>) -> Result<()> {
        // Through a file, since both pipes would fill.
        sh.write_file("calls", &self.calls)?;
        let program = program.arg("calls");
        let printed = program.read()?;
        let mut printed = printed.lines();
        for (call, answer) in self.calls.lines().zip(&self.answers) {
            let got = printed.next().unwrap_or("nothing");
            ensure!(
                got == answer,
                "`{program}`: {call} gave {got}, not {answer}"
            );
        }
        println!("{program}: {} golden answers", self.answers.len());
        Ok(())
    }
}

/// Gives the command that runs `source`, which lies in the shell's folder beside the examples.
fn start<'a>(sh: &'a Shell, source: &str) -> Result<Cmd<'a>> {
    Ok(match source.split_once('.') {
        Some((_, "lua")) => cmd!(sh, "luajit {source}"),
        Some((_, "rb")) => cmd!(sh, "ruby -w {source}"),
        Some((_, "php")) => cmd!(sh, "php {source}"),
        Some((name, "cs")) => {
            let dotnet = tools::conda("dotnet", &["dotnet-sdk=10"])?.join("lib/dotnet/dotnet");
            tools::silently(cmd!(
                sh,
                "{dotnet} build ffi.csproj --disable-build-servers -p:Main={source} -o {name}"
            ))?;
            cmd!(sh, "{dotnet} {name}/ffi.dll")
        }
        _ => bail!("nothing runs {source}"),
    })
}

pub fn check() -> Result<()> {
    tools::apt(&["luajit", "ruby", "php-cli"])?;
    let (sh, scratch, library) = (project::shell()?, tempfile::tempdir()?, library::build()?);
    let prefix = scratch.path().join("prefix");
    install::for_archive(&prefix, &library.archive, &project::host_target()?)?;
    let shared = prefix.join(format!("lib/{DLL_PREFIX}bloomwire{DLL_SUFFIX}"));
    sh.copy_file(&library.shared, shared)?;
    for file in [sh.read_dir("examples/ffi")?, sh.read_dir("tests/ffi")?].concat() {
        sh.copy_file(file, scratch.path())?;
    }
    let vectors = serde_json::from_str(&sh.read_file("tests/vectors/filters.json")?)?;
    let script = Script::golden(&vectors)?;

    sh.change_dir(scratch.path());
    sh.set_var("BLOOMWIRE_PREFIX", &prefix);
    sh.set_var("LD_LIBRARY_PATH", prefix.join("lib"));
    sh.set_var("DOTNET_CLI_HOME", scratch.path());
    sh.set_var("DOTNET_CLI_TELEMETRY_OPTOUT", "1");
    sh.set_var("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    start(&sh, "handles.lua")?.run()?;
    for source in ["vectors.lua", "vectors.rb", "Vectors.cs"] {
        script.run(&sh, start(&sh, source)?)?;
    }
    let languages = [
        ("lua", "manual.lua"),
        ("ruby", "manual.rb"),
        ("csharp", "Manual.cs"),
        ("php", "manual.php"),
    ];
    for (language, source) in languages {
        sh.write_file(source, snippets::blocks(PAGE, language)?.concat())?;
        let printed = start(&sh, source)?.read()?;
        let answers = printed.to_lowercase();
        ensure!(
            answers.split_whitespace().eq(["true", "false"]),
            "the manual's {language} printed {printed}"
        );
    }
    Ok(())
}
