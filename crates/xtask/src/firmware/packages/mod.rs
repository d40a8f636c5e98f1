//! The packages for Arduino, PlatformIO and Conan, each used from outside the checkout.

pub mod arduino;
mod conan;
mod platformio;

use anyhow::{Context, Result};
use xshell::cmd;

use crate::{project, tools};

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Package {
    Arduino,
    Platformio,
    Conan,
}

/// Checks these packages, or all if none is named.
pub fn check(mut packages: &[Package]) -> Result<()> {
    if packages.is_empty() {
        packages = <Package as clap::ValueEnum>::value_variants();
    }
    for package in packages {
        let outside = tempfile::tempdir()?;
        let outcome = match package {
            Package::Arduino => arduino::check(outside.path()),
            Package::Platformio => platformio::check(outside.path()),
            Package::Conan => conan::check(outside.path()),
        };
        outcome.with_context(|| format!("{package:?}"))?;
        println!("{package:?}: works");
    }
    Ok(())
}

fn lint_python(folder: &str) -> Result<()> {
    let ruff = tools::venv("ruff", &["ruff==0.17.*"])?.join("bin/ruff");
    let (sh, options) = (project::shell()?, ["-q", "--no-cache", "--line-length=100"]);
    tools::silently(cmd!(sh, "{ruff} check {options...} {folder}"))?;
    tools::silently(cmd!(sh, "{ruff} format --check {options...} {folder}"))
}
