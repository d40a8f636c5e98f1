//! The Python reference, and the golden vectors that it writes.

use anyhow::{Result, ensure};
use xshell::cmd;

use crate::{project, tools};

pub fn run(write: bool) -> Result<()> {
    let bin = tools::venv("reference", &["xxhash>=3.5,<4", "ruff", "mypy"])?.join("bin");
    let sh = project::shell()?;
    sh.change_dir("tests/reference");
    cmd!(sh, "{bin}/ruff check --quiet").run()?;
    cmd!(sh, "{bin}/ruff format --quiet --check").run()?;
    cmd!(sh, "{bin}/mypy . --exclude test_").run()?;
    cmd!(sh, "{bin}/python -m unittest --quiet").run()?;

    let vectors = cmd!(sh, "{bin}/python vectors.py").read()? + "\n";
    let path = "../vectors/filters.json";
    if write {
        sh.write_file(path, &vectors)?;
    }
    ensure!(
        sh.read_file(path)? == vectors,
        "tests/vectors/filters.json is stale: run `cargo xtask reference --write`"
    );
    Ok(())
}
