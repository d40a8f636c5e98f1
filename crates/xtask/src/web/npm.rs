//! Node's tools, for a folder that has a `package-lock.json`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::{project, tools};

/// The npm package, which holds the tools.
pub const FOLDER: &str = "bindings/js";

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

/// A program that the npm package is developed with. The calculator shares them.
pub fn tool(name: &str) -> PathBuf {
    let package = project::root().join(FOLDER);
    package.join("node_modules/.bin").join(name)
}

/// Runs eslint on the shell's folder.
pub fn lint(sh: &Shell) -> Result<()> {
    let package = project::root().join(FOLDER);
    let (eslint, rules) = (tool("eslint"), package.join("eslint.config.js"));
    Ok(cmd!(sh, "{eslint} --max-warnings 0 --config {rules}").run()?)
}

/// Runs each `test/*.test.js` in the shell's folder.
pub fn test(sh: &Shell) -> Result<()> {
    let mut files = sh.read_dir("test")?;
    files.retain(|file| file.to_string_lossy().ends_with(".test.js"));
    let node = cmd!(sh, "node --test --test-reporter=spec {files...}");
    Ok(node.quiet().run()?)
}
