//! Checks the guides to other systems and databases. Their Rust runs as doctests.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use super::cases::fixtures;
use crate::native::snippets;
use crate::project;

fn guide(name: &str) -> Result<String> {
    Ok(fs::read_to_string(
        project::root().join("docs/guides").join(name),
    )?)
}

fn blocks(text: &str, language: &str) -> Result<Vec<String>> {
    let blocks = snippets::fenced(text, language);
    ensure!(!blocks.is_empty(), "the page has no {language} block");
    Ok(blocks)
}

pub fn check_formats(bloomwire: &Path) -> Result<()> {
    run_commands(&guide("other-systems.md")?, bloomwire)
}

pub fn check_engines(bloomwire: &Path) -> Result<()> {
    run_commands(&guide("storage-engines.md")?, bloomwire)
}

/// Besides running the commands, insists that the C is quoted from the example.
pub fn check_examples(service: &Path) -> Result<()> {
    let text = guide("database.md")?;
    let squeeze = |code: &str| code.split_whitespace().collect::<String>();
    let source = fs::read_to_string(project::root().join("examples/sqlite/users.c"))?;
    for block in blocks(&text, "c")? {
        ensure!(
            squeeze(&source).contains(&squeeze(&block)),
            "users.c does not contain:{block}"
        );
    }
    run_commands(&text, service)
}

/// Puts the files that the pages' commands read in the shell's folder.
pub fn lay_out_samples(sh: &Shell) -> Result<()> {
    sh.copy_file(fixtures().join("parquet/int64.parquet"), "data.parquet")?;
    sh.copy_file(fixtures().join("rocksdb/version-7.sst"), "000042.sst")?;
    sh.create_dir("db")?;
    for file in sh.read_dir(fixtures().join("databases/rocksdb"))? {
        sh.copy_file(file, "db")?;
    }
    Ok(())
}

/// Runs each command with `program` on the path, and compares what it prints.
fn run_commands(text: &str, program: &Path) -> Result<()> {
    let sh = project::shell()?;
    let scratch = sh.create_temp_dir()?;
    sh.change_dir(scratch.path());
    lay_out_samples(&sh)?;
    let folder = program.parent().context("the program has no folder")?;
    sh.set_var("PATH", format!("{}:{}", folder.display(), sh.var("PATH")?));

    for (command, shown) in snippets::exchanges(&blocks(text, "console")?.concat()) {
        let script = format!("exec 2>&1; {command}");
        let printed = cmd!(sh, "sh -c {script}").ignore_status().read()?;
        ensure!(
            printed == shown.trim_end(),
            "`{command}` printed:\n{printed}"
        );
    }
    println!("ok  the manual's commands");
    Ok(())
}
