//! Makes the writers of one file take turns. The library and the command both lock through here.
//! It is no public API.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

use crate::fs::replace;

/// The sole right to write or replace a file. It ends with the process at the latest.
#[derive(Debug)]
pub struct Lock(File);

/// Hears that there will be a wait, or that the file system has no locks, and may give up.
pub type Hindered<'a> = &'a mut dyn FnMut(TryLockError) -> io::Result<()>;

fn insist(hindrance: TryLockError) -> io::Result<()> {
    match hindrance {
        TryLockError::WouldBlock => Ok(()),
        TryLockError::Error(error) => Err(error),
    }
}

/// The lock is on the file itself.
#[cfg(unix)]
impl Lock {
    /// Waits for the other writers of `path`.
    pub fn take(path: &Path, hindered: Hindered<'_>) -> io::Result<Self> {
        // NFS locks only a file that is open for writing. One that is read-only can still be
        // replaced.
        let open = || replace::open(path, true).or_else(|_| replace::open(path, false));
        Self::on(path, &open, hindered)
    }

    /// Waits likewise, and opens the file to read and write it.
    pub(crate) fn with_file(path: &Path) -> io::Result<(Self, File)> {
        let lock = Self::on(path, &|| replace::open(path, true), &mut insist)?;
        let file = lock.0.try_clone()?;
        Ok((lock, file))
    }

    /// Waits for the writers of `path`, beside other readers.
    pub fn share(path: &Path, hindered: Hindered<'_>) -> io::Result<Self> {
        let file = replace::open(path, false)?;
        if let Err(hindrance) = file.try_lock_shared() {
            hindered(hindrance)?;
            file.lock_shared()?;
        }
        Ok(Self(file))
    }

    fn on(
        path: &Path,
        open: &dyn Fn() -> io::Result<File>,
        hindered: Hindered<'_>,
    ) -> io::Result<Self> {
        loop {
            let lock = Self(open()?);
            match lock.0.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => {
                    hindered(TryLockError::WouldBlock)?;
                    lock.0.lock()?;
                }
                Err(hindrance) => hindered(hindrance)?,
            }
            // The last holder may have renamed a new file into place; only that one's lock counts.
            if lock.holds(path)? {
                return Ok(lock);
            }
        }
    }

    /// False if a writer that took no lock has put another file at `path`.
    pub fn holds(&self, path: &Path) -> io::Result<bool> {
        replace::names(path, &self.0)
    }
}

/// A lock on the file itself would stop its readers too. So this is the sole use of a file beside
/// it, which vanishes when it is closed.
#[cfg(windows)]
impl Lock {
    /// Waits for the other writers of `path`.
    pub fn take(path: &Path, hindered: Hindered<'_>) -> io::Result<Self> {
        use std::os::windows::fs::OpenOptionsExt;

        const DELETE_ON_CLOSE: u32 = 0x0400_0000;
        const SHARING_VIOLATION: i32 = 32;
        /// A file that is being deleted refuses to open, just as one in a read-only folder does.
        const MOST_REFUSALS: u32 = 50;

        let mut name = std::fs::canonicalize(path)?.into_os_string();
        name.push(".bloomwire-lock");
        let mut options = File::options();
        options.write(true).create(true).share_mode(0);
        let (mut waiting, mut refusals) = (false, 0);
        loop {
            match options.custom_flags(DELETE_ON_CLOSE).open(&name) {
                Ok(file) => return Ok(Self(file)),
                Err(error) if error.raw_os_error() == Some(SHARING_VIOLATION) => {
                    refusals = 0;
                    if !core::mem::replace(&mut waiting, true) {
                        hindered(TryLockError::WouldBlock)?;
                    }
                }
                Err(error) if refusals == MOST_REFUSALS => return Err(error),
                Err(_) => refusals += 1,
            }
            std::thread::sleep(core::time::Duration::from_millis(20));
        }
    }

    /// Waits likewise, and opens the file to read and write it.
    pub(crate) fn with_file(path: &Path) -> io::Result<(Self, File)> {
        Ok((Self::take(path, &mut insist)?, replace::open(path, true)?))
    }

    /// Readers take turns too.
    pub fn share(path: &Path, hindered: Hindered<'_>) -> io::Result<Self> {
        Self::take(path, hindered)
    }

    /// The lock is on the name, whichever file has it.
    pub fn holds(&self, _: &Path) -> io::Result<bool> {
        let Self(_beside) = self;
        Ok(true)
    }
}
