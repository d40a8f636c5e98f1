//! Where the command's files go: checked early, locked, and replaced whole.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bloomwire::{Filter, Secret};
use same_file::Handle;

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

    /// Replaces the file with a filter that was made from the one at `source`. If that has a
    /// serial, the new file has the next, unless `serial` is given.
    pub fn save(self, filter: &Filter, source: &Path, serial: Option<u64>) -> Result<()> {
        let (stamp, name) = (stored::stamp(source), self.path.display().to_string());
        let serial = match (serial, stamp.map_or(0, |stamp| stamp.serial)) {
            (Some(given), _) => given,
            (None, 0) => 0,
            (None, last) => last.checked_add(1).context("the serial can go no higher")?,
        };
        self.replace(|out| Ok(filter.stamped(serial).write(|piece| out.write_all(piece))?))?;
        if stamp.is_some_and(|stamp| stamp.signature.is_some()) {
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
        _ => is_same(input, output),
    };
    ensure!(
        !output.is_file() || !inputs.iter().any(|input| is_output(input.as_ref())),
        "{name} is also an input, which writing it would destroy"
    );
    Ok(())
}

fn is_same(input: &Path, output: &Path) -> bool {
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

fn buffered(to: impl Write, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut to = BufWriter::with_capacity(64 << 10, to);
    write(&mut to)?;
    Ok(to.flush()?)
}
