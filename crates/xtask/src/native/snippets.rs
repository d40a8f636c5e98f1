//! The code in the manual, for tests to run.

use anyhow::Result;

use crate::project;

/// The fenced blocks of one language on a page, such as `docs/c.md`.
pub fn blocks(page: &str, language: &str) -> Result<Vec<String>> {
    let text = project::shell()?.read_file(page)?;
    let fenced = text.split("\n```").skip(1).step_by(2);
    Ok(fenced
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .map(|code| format!("{code}\n"))
        .collect())
}
