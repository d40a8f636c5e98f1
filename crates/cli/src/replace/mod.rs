//! Where the command's files go: locked, and replaced whole.

mod checks;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bloomwire::{Filter, Secret};

use self::checks::is_same;
pub use self::checks::{Overwrite, check, check_binary, start_of};
use crate::lock::{self, Lock};
use crate::stored;
use crate::terminal::{self, Unprinted};

/// The sole right to replace a file. Whoever reads a file in order to rewrite it takes this first.
pub struct Destination {
    path: PathBuf,
    lock: Option<Lock>,
}

impl Destination {
    /// Waits for other writers of `path`, which need not exist. `-` is standard output.
    pub fn lock(path: &Path) -> Result<Self> {
        let lock = lock::take(path).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self {
            path: path.to_owned(),
            lock,
        })
    }

    /// Reads a filter into memory. It may be the one that this will replace.
    pub fn load(&self, path: &Path, secret: Option<Secret>) -> Result<Filter> {
        match self.lock.is_some() && is_same(path, &self.path) {
            true => stored::load_locked(path, secret),
            false => stored::load(path, secret),
        }
    }

    /// Replaces the file with a filter that was made from the one at `source`. Unless `serial`
    /// is given, it is the next after those of both files, if either has one.
    pub fn save(self, filter: &Filter, source: &Path, serial: Option<u64>) -> Result<()> {
        let name = self.path.display().to_string();
        let stamps = [source, &self.path].map(stored::stamp);
        let last = stamps.iter().flatten().map(|stamp| stamp.serial).max();
        let serial = match (serial, last.unwrap_or(0)) {
            (Some(given), _) => given,
            (None, 0) => 0,
            (None, last) => last.checked_add(1).context("the serial can go no higher")?,
        };
        self.replace(|out| Ok(filter.stamped(serial).write(|piece| out.write_all(piece))?))?;
        if stamps
            .iter()
            .flatten()
            .any(|stamp| stamp.signature.is_some())
        {
            terminal::note(format_args!(
                "{name} has no signature until `bloomwire sign` gives it one"
            ));
        }
        Ok(())
    }

    /// Puts what `write` writes in the file's place, or on any failure leaves the file as it was.
    pub fn replace(self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let path = &self.path;
        let written = if path == Path::new("-") {
            buffered(io::stdout().lock(), write)
        } else {
            bloomwire::files::replace(path, |file| {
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

fn buffered(to: impl Write, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut to = BufWriter::with_capacity(64 << 10, to);
    write(&mut to)?;
    Ok(to.flush()?)
}
