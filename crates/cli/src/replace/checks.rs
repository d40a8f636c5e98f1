//! Refuses, before any long work, an output that is a mistake.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use anyhow::{Result, ensure};
use same_file::Handle;

use crate::stored;

/// Refuses an output that cannot be written or that is one of `inputs`.
pub fn check(output: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    let name = output.display();
    ensure!(!output.is_dir(), "cannot write {name}: it is a folder");
    ensure!(
        folder(output).is_dir(),
        "cannot write {name}: its folder does not exist"
    );
    let is_output = |input: &Path| match input.to_str() {
        Some("-") => Handle::stdin()
            .is_ok_and(|stdin| Handle::from_path(output).is_ok_and(|output| output == stdin)),
        _ => is_same(input, output),
    };
    ensure!(
        !output.is_file() || !inputs.iter().any(|input| is_output(input.as_ref())),
        "{name} is also an input, which writing it would destroy"
    );
    Ok(())
}

pub(super) fn is_same(input: &Path, output: &Path) -> bool {
    input.is_file() && same_file::is_same_file(input, output).unwrap_or(false)
}

/// The leave to replace a file that is not like the output, as `-o *.txt` would by mistake.
#[derive(clap::Args)]
pub struct Overwrite {
    /// Replace the output even if it is another sort of file
    #[arg(long)]
    overwrite: bool,
}

impl Overwrite {
    /// Refuses an `output` that holds something, unless `is_one` says from its first bytes that it
    /// is `what`, such as "a patch".
    pub fn check(
        &self,
        output: &Path,
        what: &str,
        is_one: impl FnOnce(&[u8]) -> bool,
    ) -> Result<()> {
        let start = start_of(output).unwrap_or_default();
        ensure!(
            self.overwrite || start.is_empty() || is_one(&start),
            "{} exists and is not {what}; name another output, or replace it with --overwrite",
            output.display()
        );
        Ok(())
    }

    /// The same where the output is a Bloomwire filter.
    pub fn check_filter(&self, output: &Path) -> Result<()> {
        self.check(
            output,
            "an uncompressed Bloomwire filter",
            stored::is_filter,
        )
    }
}

/// The first bytes of a regular file.
pub fn start_of(path: &Path) -> Option<Vec<u8>> {
    let file = (path != Path::new("-") && path.is_file()).then(|| File::open(path))?;
    let mut start = Vec::new();
    file.ok()?.take(4096).read_to_end(&mut start).ok()?;
    Some(start)
}

/// Refuses to send a filter's or a patch's bytes to a screen.
pub fn check_binary(output: &Path) -> Result<()> {
    ensure!(
        output != Path::new("-") || !io::stdout().is_terminal(),
        "the result is binary and standard output is a terminal; name a file with -o"
    );
    Ok(())
}

fn folder(path: &Path) -> &Path {
    let parent = path
        .parent()
        .filter(|parent| !parent.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}
