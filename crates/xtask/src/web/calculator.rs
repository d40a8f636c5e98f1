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

    /// With --test, run the browser's tests in Firefox as well
    #[arg(long, requires = "test")]
    firefox: bool,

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
            sh.set_var("CHROMIUM", browser("CHROMIUM", "chromium")?);
            sh.set_var("BLOOMWIRE_PAGE", &page);
        }
        if let Some(folder) = self.screenshots {
            let folder = path::absolute(folder)?;
            cmd!(sh, "node scripts/screenshots.js {folder}").run()?;
        }
        if self.test {
            test(&sh)?;
        }
        if self.firefox {
            sh.set_var("BLOOMWIRE_FIREFOX", browser("FIREFOX", "firefox-esr")?);
            cmd!(sh, "node --test --test-reporter=spec test/page.test.js").run()?;
        }
        println!("{}", page.display());
        Ok(())
    }
}

/// The browser that `variable` names, or else the system's `program`.
fn browser(variable: &str, program: &str) -> Result<PathBuf> {
    if let Some(named) = env::var_os(variable) {
        return Ok(which::which(named)?);
    }
    tools::programs(&[program])?;
    Ok(which::which(program)?)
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
