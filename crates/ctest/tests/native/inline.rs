//! `bloomwire_inline.h` in each form that this CPU can run. `cargo xtask inline` runs the others.

use anyhow::Result;
use xtask::native::{inline, suite};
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
        "the header is stale: run `cargo xtask inline --write`"
    );
    Ok(())
}
