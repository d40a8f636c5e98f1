//! The manual's programs, and those of `examples/c` and `examples/cpp`.

use std::fs;

use anyhow::Result;
use xshell::{Shell, cmd};
use xtask::native::{compiler::compile, snippets, suite};
use xtask::project;

use crate::LIBRARY;

/// A snippet is a whole program, which exits with 0.
fn run_snippets(page: &str, language: &str) -> Result<usize> {
    let (scratch, blocks) = (tempfile::tempdir()?, snippets::blocks(page, language)?);
    for (index, code) in blocks.iter().enumerate() {
        let source = scratch.path().join(format!("block-{index}.{language}"));
        fs::write(&source, code)?;
        suite::run(&source, &LIBRARY.archive, &[]).map_err(|error| error.context(code.clone()))?;
    }
    Ok(blocks.len())
}

#[test]
fn the_readme() -> Result<()> {
    assert!(run_snippets("README.md", "c")? > 0);
    Ok(())
}

#[test]
fn the_c_page() -> Result<()> {
    assert!(run_snippets("docs/languages/c.md", "c")? > 0);
    Ok(())
}

#[test]
fn the_cpp_page() -> Result<()> {
    assert!(run_snippets("docs/languages/cpp.md", "cpp")? > 0);
    Ok(())
}

/// Writes a filter of "ada", "grace" and "émilie" to the path that it is given.
const BUILD: &str = r#"
#include <bloomwire.h>
int main(int argc, char **argv) {
  bloomwire_filter f;
  return argc != 2 || bloomwire_new(&f, 100, 0.01) || bloomwire_insert(&f, "ada", 3) ||
         bloomwire_insert(&f, "grace", 5) || bloomwire_insert(&f, "\303\251milie", 7) ||
         bloomwire_save(&f, argv[1]);
}
"#;

#[test]
fn rebuild_finds_every_key_however_the_list_was_saved() -> Result<()> {
    let (sh, scratch) = (Shell::new()?, tempfile::tempdir()?);
    let dir = scratch.path();
    sh.change_dir(dir);
    sh.write_file("build.c", BUILD)?;
    let build = compile(
        &dir.join("build.c"),
        &LIBRARY.archive,
        &[],
        &dir.join("build"),
    )?;
    cmd!(sh, "{build} first.bloom").run()?;

    for language in ["c", "cpp"] {
        let source = project::root().join(format!("examples/{language}/rebuild.{language}"));
        let program = compile(&source, &LIBRARY.archive, &["-O1"], &dir.join(language))?;
        let rebuild = |list: &str| -> Result<(Option<i32>, String)> {
            sh.write_file("keys.txt", list)?;
            let run = cmd!(sh, "{program} first.bloom keys.txt again.bloom");
            let output = run.ignore_status().output()?;
            let text = String::from_utf8([output.stdout, output.stderr].concat())?;
            Ok((output.status.code(), text))
        };
        for list in ["ada\ngrace\némilie\n", "\u{feff}ada\r\n\r\ngrace\r\némilie"] {
            let (code, text) = rebuild(list)?;
            assert!(code == Some(0) && text.contains(" 0 of 3\n"), "{text}");
            assert_eq!(
                sh.read_binary_file("again.bloom")?,
                sh.read_binary_file("first.bloom")?
            );
        }
        let (code, text) = rebuild("ada\nedith\n")?;
        assert!(code == Some(1) && text.contains(" 1 of 2\n"), "{text}");
        assert_eq!(rebuild("\n")?, (Some(2), "keys.txt: no keys\n".into()));
    }
    Ok(())
}
