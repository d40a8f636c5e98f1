//! Where the command's files go: checked early, locked, and replaced whole.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use same_file::Handle;

use crate::lock::{self, Lock};
use crate::terminal::Unprinted;

/// The sole right to replace a file. Whoever reads a file in order to rewrite it takes this first.
pub struct Destination {
    path: PathBuf,
    lock: Option<Lock>,
}

impl Destination {
    /// Waits for other writers of `path`, which need not exist. `-` is standard output.
    pub fn lock(path: &Path) -> Result<Self> {
        let lock = lock::take(path).with_context(|| format!("cannot lock {}", path.display()))?;
        Ok(Self {
            path: path.to_owned(),
            lock,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Puts what `write` writes in the file's place, or on any failure leaves the file as it was.
    pub fn replace(self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let path = &self.path;
        let written = if path == Path::new("-") {
            buffered(io::stdout().lock(), write)
        } else {
            bloomwire::replace::replace(path, |file| {
                buffered(file, write)?;
                let is_stale = |lock: &Lock| matches!(lock.holds(path), Ok(false));
                ensure!(
                    !self.lock.as_ref().is_some_and(is_stale),
                    "another program replaced it meanwhile; run this again"
                );
                Ok(())
            })
        };
        written.map_err(|error| {
            let is_denial = |error: &io::Error| error.kind() == io::ErrorKind::PermissionDenied;
            let hint = match cfg!(windows) && error.downcast_ref().is_some_and(is_denial) {
                true => ", which another program may have open",
                false => "",
            };
            error.context(format!("cannot write {}{hint}", path.display()))
        })
    }
}

/// Replaces a file whose old content does not matter.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    Destination::lock(path)?.replace(write)
}

/// The same for text, of which a reader such as `head` may want only the start.
pub fn print_or_replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    if path == Path::new("-") {
        return buffered(io::stdout().lock(), write).context(Unprinted);
    }
    replace(path, write)
}

/// Refuses, before any long work, an output that cannot be written or that is one of `inputs`.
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
        _ => input.is_file() && same_file::is_same_file(input, output).unwrap_or(false),
    };
    ensure!(
        !output.is_file() || !inputs.iter().any(|input| is_output(input.as_ref())),
        "{name} is also an input, which writing it would destroy"
    );
    Ok(())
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

fn buffered(to: impl Write, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut to = BufWriter::with_capacity(64 << 10, to);
    write(&mut to)?;
    Ok(to.flush()?)
}
