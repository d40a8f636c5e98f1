//! The calculator page.

use std::env;
use std::path::{self, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use super::{npm, package};
use crate::{library, project, tools};

#[derive(clap::Args)]
pub struct Args {
    /// The file to write [default: target/xtask/calculator/calculator.html]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Also lint the page, and test it in Chromium against the command and the libraries
    #[arg(long)]
    test: bool,

    /// Also save pictures of the page in this folder
    #[arg(long, value_name = "FOLDER")]
    screenshots: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let page = match self.output {
            Some(file) => path::absolute(file)?,
            None => project::out_dir("calculator")?.join("calculator.html"),
        };
        package()?;
        let sh = npm::shell("examples/calculator")?;
        tools::run_installer(cmd!(sh, "node scripts/build.js {page}"))?;
        if self.test || self.screenshots.is_some() {
            sh.set_var("CHROMIUM", chromium()?);
            sh.set_var("BLOOMWIRE_PAGE", &page);
        }
        if let Some(folder) = self.screenshots {
            let folder = path::absolute(folder)?;
            cmd!(sh, "node scripts/screenshots.js {folder}").run()?;
        }
        if self.test {
            test(&sh)?;
        }
        println!("{}", page.display());
        Ok(())
    }
}

/// The browser that `CHROMIUM` names, or else the system's.
fn chromium() -> Result<PathBuf> {
    if let Some(named) = env::var_os("CHROMIUM") {
        return Ok(which::which(named)?);
    }
    if which::which("chromium").is_err() {
        tools::apt(&["chromium"])?;
    }
    Ok(which::which("chromium")?)
}

fn test(sh: &Shell) -> Result<()> {
    let tsc = npm::tool("tsc");
    cmd!(sh, "{tsc}").run()?;
    npm::lint(sh)?;

    // What the page's snippets are built with and run by.
    sh.set_var("BLOOMWIRE_RLIB", build_command()?);
    sh.set_var("BLOOMWIRE_BIN", project::target_dir().join("debug"));
    sh.set_var("BLOOMWIRE_ARCHIVE", library::build()?.archive);
    npm::test(sh)
}

/// Builds the command, and gives the path of the core's library that went into it.
fn build_command() -> Result<PathBuf> {
    let root = project::shell()?;
    let build = cmd!(
        root,
        "cargo build --quiet --package bloomwire-cli --message-format json-render-diagnostics"
    );
    for line in build.read()?.lines() {
        let message: serde_json::Value = serde_json::from_str(line)?;
        if message["target"]["name"] == "bloomwire"
            && message["target"]["kind"][0] == "lib"
            && let Some(file) = message["filenames"][0].as_str()
        {
            return Ok(file.into());
        }
    }
    anyhow::bail!("cargo did not name the core's library")
}
