//! Node's tools, for a folder that has a `package-lock.json`.

use std::path::Path;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::{project, tools};

/// A shell in `folder`, whose packages are those of its lock file.
pub fn shell(folder: &str) -> Result<Shell> {
    which::which("npm").context("this task needs Node.js 20 or later, with `npm` on PATH")?;
    let sh = project::shell()?;
    sh.change_dir(folder);
    let stamp = Path::new("node_modules/.installed-lock");
    let lock = sh.read_file("package-lock.json")?;
    if sh.read_file(stamp).ok().as_ref() != Some(&lock) {
        tools::run_installer(cmd!(sh, "npm ci --no-audit --no-fund --ignore-scripts"))?;
        sh.write_file(stamp, lock)?;
    }
    Ok(sh)
}
