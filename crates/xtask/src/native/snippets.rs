//! The code in the manual, for tests to run.

use anyhow::Result;

use crate::project;

/// The fenced blocks of one language on a page, such as `docs/languages/c.md`.
pub fn blocks(page: &str, language: &str) -> Result<Vec<String>> {
    Ok(fenced(&project::shell()?.read_file(page)?, language))
}

/// The same, from a page's text. Attributes after the language, as in `rust,no_run`, do not count.
pub fn fenced(text: &str, language: &str) -> Vec<String> {
    let blocks = text.split("\n```").skip(1).step_by(2);
    (blocks.filter_map(|block| block.split_once('\n')))
        .filter(|(fence, _)| fence.split(',').next() == Some(language))
        .map(|(_, code)| format!("{code}\n"))
        .collect()
}

/// Each command of `console` blocks, and what they show that it prints.
pub fn exchanges(session: &str) -> impl Iterator<Item = (&str, &str)> {
    let steps = session.trim_start_matches("$ ").split("\n$ ");
    steps.map(|step| step.split_once('\n').unwrap_or((step, "")))
}
