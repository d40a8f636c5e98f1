//! Lints the PostgreSQL example, and runs its tests. They start a server of their own.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::bindings::python;
use crate::{project, tools};

const PACKAGES: [&str; 5] = [
    "gunicorn>=25.1",
    "psycopg[binary]",
    "pytest",
    "ruff",
    "mypy",
];

/// Debian keeps the server's programs off `PATH`, in a folder for each version.
fn programs(sh: &Shell) -> Option<PathBuf> {
    let versions = sh.read_dir("/usr/lib/postgresql").ok()?.into_iter();
    (versions.map(|version| version.join("bin"))).rfind(|bin| bin.join("initdb").exists())
}

pub fn run() -> Result<()> {
    let sh = project::shell()?;
    if programs(&sh).is_none() {
        tools::apt(&["postgresql"])?;
    }
    let programs = programs(&sh).context("PostgreSQL's initdb is not in /usr/lib/postgresql")?;
    let bin = tools::venv("postgres", &PACKAGES)?.join("bin");
    let caches = project::out_dir("postgres")?;
    sh.set_var("POSTGRES_PROGRAMS", programs);
    sh.set_var("PYTHONPATH", python::package()?);
    sh.set_var("PYTHONDONTWRITEBYTECODE", "1");
    sh.change_dir("examples/postgres");

    let ruff = [
        "-q",
        "--no-cache",
        "--config",
        "../../bindings/python/ruff.toml",
    ];
    cmd!(sh, "{bin}/ruff check {ruff...}").run()?;
    cmd!(sh, "{bin}/ruff format --check {ruff...}").run()?;
    let sources = ["users.py", "service.py", "gunicorn.conf.py"];
    cmd!(
        sh,
        "{bin}/mypy --strict --scripts-are-modules --cache-dir {caches} {sources...}"
    )
    .run()?;
    cmd!(sh, "{bin}/python -m pytest -q -p no:cacheprovider").run()?;
    Ok(())
}
