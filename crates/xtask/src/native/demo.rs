//! The main job, end to end: Rust builds a filter, and C and C++ query and rebuild it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::compiler::compile;
use crate::{library, project};

pub fn run(list: Option<PathBuf>) -> Result<()> {
    let list = list.unwrap_or_else(|| project::root().join("examples/data/words.txt"));
    ensure!(list.is_file(), "{} is not a file", list.display());
    eprintln!("Compiling the command and the library; the first time, this takes a few minutes.");
    let (command, library) = (project::debug_command()?, library::build()?);
    let (sh, dir) = (Shell::new()?, project::out_dir("demo")?);
    let (filter, keys) = (dir.join("rust.bloom"), dir.join("keys.txt"));

    println!("Rust builds {} from {}", filter.display(), list.display());
    cmd!(sh, "{command} build -o {filter} -- {list}")
        .quiet()
        .run()?;
    write_plain_list(&command, &filter, &list, &keys)?;

    for (language, ending) in [("C", "c"), ("C++", "cpp")] {
        let source = format!("examples/{ending}/rebuild.{ending}");
        println!("\n{language} queries and rebuilds it ({source})");
        let program = compile(
            &project::root().join(source),
            &library.archive,
            // The tests hold these to no warnings; a newer compiler's must not stop the demo.
            &["-O2", "-Wno-error"],
            &dir.join(format!("rebuild-{ending}")),
        )?;
        let rebuilt = dir.join(format!("{ending}.bloom"));
        cmd!(sh, "{program} {filter} {keys} {rebuilt}")
            .quiet()
            .run()?;
        ensure!(
            sh.read_binary_file(&rebuilt)? == sh.read_binary_file(&filter)?,
            "{} differs from {}",
            rebuilt.display(),
            filter.display()
        );
        println!("  rebuilt file     the same bytes");
    }
    Ok(())
}

/// The examples read plain UTF-8, and the list may be compressed or UTF-16. Once the command has
/// verified that it finds every key, its query prints them all.
fn write_plain_list(command: &Path, filter: &Path, list: &Path, plain: &Path) -> Result<()> {
    let sh = Shell::new()?;
    cmd!(sh, "{command} verify -- {filter} {list}")
        .quiet()
        .ignore_stdout()
        .ignore_stderr()
        .run()?;
    let found = cmd!(sh, "{command} query -- {filter} {list}").output()?;
    // With CRLF after it, a key that itself ends in CR reads back whole.
    let keys: Vec<_> = found.stdout.split(|&byte| byte == b'\n').collect();
    Ok(sh.write_file(plain, keys.join(&b"\r\n"[..]))?)
}
