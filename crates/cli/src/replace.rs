//! Replaces files so that a reader, a crash or a second writer never meets half of one.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use same_file::Handle;

use crate::terminal;

/// The sole right to replace a file. Whoever reads a file in order to rewrite it takes this first.
pub struct Destination {
    path: PathBuf,
    _lock: Option<Handle>,
}

impl Destination {
    /// Waits for other writers of `path`, which need not exist. `-` is standard output.
    pub fn lock(path: &Path) -> Result<Self> {
        let lock = lock(path).with_context(|| format!("cannot lock {}", path.display()))?;
        Ok(Self {
            path: path.to_owned(),
            _lock: lock,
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
        } else if fs::metadata(path).is_ok_and(|old| !old.is_file()) {
            // A device or a pipe is written to, not renamed over.
            File::create(path)
                .map_err(Into::into)
                .and_then(|file| buffered(file, write))
        } else {
            rename_over(path, write)
        };
        written.with_context(|| format!("cannot write {}", path.display()))
    }
}

/// Replaces a file whose old content does not matter.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    Destination::lock(path)?.replace(write)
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

/// Refuses to send a filter's bytes to a screen.
pub fn check_binary(output: &Path) -> Result<()> {
    ensure!(
        output != Path::new("-") || !io::stdout().is_terminal(),
        "a filter is binary and standard output is a terminal; name a file with -o"
    );
    Ok(())
}

fn lock(path: &Path) -> io::Result<Option<Handle>> {
    while path.is_file() {
        let file = File::open(path)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) => {
                terminal::status(format_args!(
                    "waiting for another writer of {}",
                    path.display()
                ));
                file.lock()?;
            }
        }
        // The last holder may have renamed a new file into place; only that one's lock counts.
        let held = Handle::from_file(file)?;
        if held == Handle::from_path(path)? {
            return Ok(Some(held));
        }
    }
    Ok(None)
}

fn folder(path: &Path) -> &Path {
    let parent = path
        .parent()
        .filter(|parent| !parent.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}

fn buffered(to: impl Write, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut to = BufWriter::new(to);
    write(&mut to)?;
    Ok(to.flush()?)
}

fn rename_over(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    // A symbolic link stays a link.
    let path = match fs::canonicalize(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => path.to_owned(),
        target => target?,
    };
    let mut new = tempfile::Builder::new()
        .prefix(".bloomwire-")
        .suffix(".tmp")
        .make_in(folder(&path), |name| File::create_new(name))?;
    if let Ok(old) = fs::metadata(&path) {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, but any member may keep its group.
            let _ = fchown(new.as_file(), Some(old.uid()), Some(old.gid()))
                .or_else(|_| fchown(new.as_file(), None, Some(old.gid())));
        }
        new.as_file().set_permissions(old.permissions())?;
    }
    buffered(new.as_file_mut(), write)?;
    new.as_file().sync_all()?;
    new.persist(&path).map_err(|failure| failure.error)?;
    // The new file is in place by now, and not every system can sync a folder.
    let _ = File::open(folder(&path)).and_then(|folder| folder.sync_all());
    Ok(())
}
