//! The programs of `tests/c` and `tests/cpp`.

use std::fs;

use anyhow::Result;
use xtask::library;
use xtask::native::suite;

use crate::LIBRARY;

fn run_all(language: &str, flags: &[&str]) -> Result<()> {
    for source in suite::sources(language)? {
        suite::run(&source, &LIBRARY.archive, flags)?;
    }
    Ok(())
}

#[test]
fn c99() -> Result<()> {
    run_all("c", &["-O1"])
}

#[test]
fn cpp17() -> Result<()> {
    run_all("cpp", &[])
}

#[test]
fn cpp20_without_exceptions() -> Result<()> {
    run_all("cpp", suite::NO_EXCEPTIONS)
}

#[test]
fn the_c_tests_call_every_function() -> Result<()> {
    let mut code = fs::read_to_string(xtask::project::root().join("tests/c/filters.h"))?;
    for source in suite::sources("c")? {
        code += &fs::read_to_string(source)?;
    }
    let mut functions = library::functions()?;
    assert!(functions.contains(&"bloomwire_contains".into()));
    functions.retain(|name| !code.contains(&format!("{name}(")));
    assert!(functions.is_empty(), "no C test calls {functions:?}");
    Ok(())
}
