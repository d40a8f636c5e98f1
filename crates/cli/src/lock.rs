//! Makes the commands that write one file take turns.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::terminal;

pub use system::Lock;

/// Waits until no one is writing the file, and keeps it so while the result lives.
pub fn share(path: &Path) -> Option<File> {
    let file = path.is_file().then(|| File::open(path).ok())??;
    if file.try_lock_shared().is_err() {
        announce_wait(path);
        file.lock_shared().ok()?;
    }
    Some(file)
}

fn announce_wait(path: &Path) {
    terminal::status(format_args!("waiting for a writer of {}", path.display()));
}

#[cfg(not(windows))]
mod system {
    use std::fs::{File, TryLockError};

    use same_file::Handle;

    use super::{Path, announce_wait, io, terminal};

    /// A lock on the file itself, which ends with the process.
    pub struct Lock(Option<Handle>);

    impl Lock {
        /// Waits for the other writers of `path`, which need not exist.
        pub fn take(path: &Path) -> io::Result<Self> {
            while path.is_file() {
                // NFS locks only a file that is open for writing. One that is read-only can still
                // be replaced.
                let writable = File::options().read(true).write(true).open(path);
                let file = writable.or_else(|_| File::open(path))?;
                match file.try_lock() {
                    Ok(()) => {}
                    Err(TryLockError::WouldBlock) => {
                        announce_wait(path);
                        file.lock()?;
                    }
                    Err(TryLockError::Error(error)) => terminal::warn(format_args!(
                        "cannot lock {}: {error}; let no other command write it meanwhile",
                        path.display()
                    )),
                }
                // The last holder may have renamed a new file into place; only that one's lock counts.
                let lock = Self(Some(Handle::from_file(file)?));
                if lock.holds(path) {
                    return Ok(lock);
                }
            }
            Ok(Self(None))
        }

        /// False if a writer that took no lock has put another file at `path`.
        pub fn holds(&self, path: &Path) -> bool {
            let differs = |held: &Handle| Handle::from_path(path).is_ok_and(|now| now != *held);
            !self.0.iter().any(differs)
        }
    }
}

#[cfg(windows)]
mod system {
    use std::fs::{self, File};
    use std::os::windows::fs::OpenOptionsExt;
    use std::time::Duration;

    use super::{Path, announce_wait, io};

    const DELETE_ON_CLOSE: u32 = 0x0400_0000;
    const SHARING_VIOLATION: i32 = 32;
    const PAUSE: Duration = Duration::from_millis(20);
    /// A file that is being deleted refuses to open, just as one in a read-only folder does.
    const MOST_REFUSALS: u32 = 50;

    /// A lock on the file itself would stop its readers too. So this is the sole use of a file
    /// beside it, which vanishes with the process.
    pub struct Lock {
        _file: Option<File>,
    }

    impl Lock {
        /// Waits for the other writers of `path`, which need not exist.
        pub fn take(path: &Path) -> io::Result<Self> {
            if !path.is_file() {
                return Ok(Self { _file: None });
            }
            let mut name = fs::canonicalize(path)?.into_os_string();
            name.push(".bloomwire-lock");
            let mut options = File::options();
            options.write(true).create(true).share_mode(0);
            let (mut announced, mut refusals) = (false, 0);
            loop {
                match options.custom_flags(DELETE_ON_CLOSE).open(&name) {
                    Ok(file) => return Ok(Self { _file: Some(file) }),
                    Err(error) if error.raw_os_error() == Some(SHARING_VIOLATION) => {
                        refusals = 0;
                        if !std::mem::replace(&mut announced, true) {
                            announce_wait(path);
                        }
                    }
                    Err(error) if refusals == MOST_REFUSALS => return Err(error),
                    Err(_) => refusals += 1,
                }
                std::thread::sleep(PAUSE);
            }
        }

        /// Every writer can take this lock, so none replaces the file meanwhile.
        pub fn holds(&self, _: &Path) -> bool {
            true
        }
    }
}
