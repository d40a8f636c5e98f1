//! `bloomwire_inline.h` in each form that this CPU can run. `cargo xtask inline` runs the others.

use anyhow::Result;
use xtask::native::{inline, snippets, suite};
use xtask::project;

use crate::LIBRARY;

#[test]
fn every_kernel_agrees_with_the_library() -> Result<()> {
    let source = project::root().join("tests/c/inline.c");
    for flags in inline::host_forms() {
        suite::run(&source, &LIBRARY.archive, &[&["-O1"], flags].concat())?;
    }
    Ok(())
}

#[test]
fn the_golden_files_answer_with_one_kind_and_hash_or_all() -> Result<()> {
    let source = project::root().join("tests/inline/vectors.c");
    for flags in inline::host_forms().into_iter().chain(inline::NARROWED) {
        suite::run(&source, &LIBRARY.archive, flags)?;
    }
    Ok(())
}

#[test]
fn the_header_is_its_parts_joined() -> Result<()> {
    let header = std::fs::read_to_string(project::root().join(inline::HEADER))?;
    assert!(
        header == inline::joined()?,
        "the header is stale: run `cargo xtask header`"
    );
    Ok(())
}

#[test]
fn the_pages_programs_run() -> Result<()> {
    let (sh, scratch) = (project::shell()?, tempfile::tempdir()?);
    // `cargo xtask packages` and the command's tests hold these headers to `bloomwire plan`.
    sh.copy_file(
        "packages/arduino/examples/DropRepeats/recent.h",
        scratch.path(),
    )?;
    sh.copy_file("tests/inline/near.h", scratch.path())?;
    let source = scratch.path().join("block.c");
    for page in ["docs/languages/inline.md", "docs/guides/packets.md"] {
        let programs = snippets::blocks(page, "c")?;
        assert!(!programs.is_empty(), "{page}");
        for code in programs {
            sh.write_file(&source, &code)?;
            suite::run(&source, &LIBRARY.archive, &[]).map_err(|error| error.context(code))?;
        }
    }
    Ok(())
}
