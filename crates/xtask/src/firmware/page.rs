//! Keeps `docs/guides/embedded.md` true: its code is the examples' own, and its figures are today's.

use std::fs;

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use super::board::CORTEX_M0;
use crate::project;

const PAGE: &str = "docs/guides/embedded.md";
const START: &str = "<!-- `cargo xtask firmware --write` renews the figures from here -->\n";
const UNTESTED: &str = "## Zephyr and ESP-IDF";
const END: &str = "<!-- to here -->\n";

/// Where the page's code may come from, in `examples/firmware`.
const SOURCES: [&str; 14] = [
    "deny_list.c",
    "external_flash.c",
    "list_update.c",
    "packet_dedup.c",
    "freertos/heard.c",
    "littlefs/list_file.c",
    "signed_update/door.c",
    "signed_update/verifier.c",
    "../../tests/c/updates.c",
    "../../crates/core/tests/slots/drivers.rs",
    "Makefile",
    "CMakeLists.txt",
    "rust/Cargo.toml",
    "rust/src/main.rs",
];

/// Renews the figures.
pub fn write(tables: &str) -> Result<()> {
    let page = read(PAGE)?;
    let [before, _, after] = split(&page)?;
    let figures = format!("{}\n{tables}", compilers()?);
    let page = format!("{before}{START}\n{figures}\n{END}{after}");
    Ok(fs::write(project::root().join(PAGE), page)?)
}

/// Fails if a figure is stale, unless other compilers made the page's.
pub fn check_figures(tables: &str) -> Result<()> {
    let page = read(PAGE)?;
    let [_, figures, _] = split(&page)?;
    match figures.split_once(&compilers()?) {
        Some((_, table)) => ensure!(
            agree(table, tables),
            "the figures in {PAGE} are stale: run `cargo xtask firmware --write`"
        ),
        None => eprintln!("note: the figures in {PAGE} are from other compilers, and not compared"),
    }
    Ok(())
}

/// Fails unless each block of code, other than a shell's or a drawing, is a run of lines from an example.
pub fn check_code() -> Result<()> {
    let sources = SOURCES.map(|name| read(&format!("examples/firmware/{name}")));
    let sources = sources.into_iter().collect::<Result<String>>()?;
    let pages = ["embedded", "slots", "patches", "sdks"]
        .map(|name| read(&format!("docs/guides/{name}.md")));
    let pages = pages.into_iter().collect::<Result<String>>()?;
    // The last section is of systems that no registry has, and says that it is untested.
    let (pages, _) = pages
        .split_once(UNTESTED)
        .context("the SDK page lacks a section")?;
    for block in pages.split("```").skip(1).step_by(2) {
        let (language, code) = block.split_once('\n').unwrap_or_default();
        ensure!(
            ["console", "sh", "text"].contains(&language) || sources.contains(code),
            "the manual shows code that no example has:\n{code}"
        );
    }
    Ok(())
}

fn read(path: &str) -> Result<String> {
    Ok(project::shell()?.read_file(path)?)
}

/// What precedes the figures, the figures, and what follows them.
fn split(page: &str) -> Result<[&str; 3]> {
    let parts = page.split_once(START).and_then(|(before, rest)| {
        let (figures, after) = rest.split_once(END)?;
        Some([before, figures, after])
    });
    parts.with_context(|| format!("{PAGE} lacks the marks around its figures"))
}

fn compilers() -> Result<String> {
    let (sh, gcc) = (project::shell()?, CORTEX_M0.tool("gcc"));
    let rustc = cmd!(sh, "rustc --version").read()?;
    let rustc = rustc.split(" (").next().unwrap_or_default();
    let gcc = cmd!(sh, "{gcc} -dumpversion").read()?;
    Ok(format!("With {rustc} and gcc {gcc}:\n"))
}

/// Whether two tables differ by no more than 1% in any number. The order of functions, and so the
/// padding between them, can depend on where the sources lie.
fn agree(old: &str, new: &str) -> bool {
    let (old, new) = (old.split_whitespace(), new.split_whitespace());
    let is_close = |(old, new): (&str, &str)| match (old.parse::<u32>(), new.parse::<u32>()) {
        (Ok(old), Ok(new)) => old.abs_diff(new) <= new / 100,
        _ => old == new,
    };
    old.clone().count() == new.clone().count() && old.zip(new).all(is_close)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_padding_may_differ() {
        let table = "| m0 | 3000 | 0 | 248 |";
        assert!(agree("| m0 | 3008 | 0 | 248 |\n", table));
        for stale in [
            "| m0 | 3040 | 0 | 248 |",
            "| m0 | 3000 | 1 | 248 |",
            "| m0 | 3000 | 0 | 252 |",
            "| m4 | 3000 | 0 | 248 |",
            "| m0 | 3000 | 0 |",
        ] {
            assert!(!agree(stale, table), "{stale}");
        }
    }
}
