//! Makes the writers of one file take turns.

use core::time::Duration;
use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

use crate::base::error::Result;
use crate::fs::system::{self, Access};

/// How long a writer waits before it tries again.
const PAUSE: Duration = Duration::from_millis(10);

/// The right to write or replace a file, or to read it while nobody does. It ends with the process
/// at the latest.
#[derive(Debug)]
pub struct Lock(File);

/// Hears that there will be a wait, or that the file system has no locks, and may give up.
type Hindered<'a> = &'a mut dyn FnMut(TryLockError) -> io::Result<()>;

fn insist(hindrance: TryLockError) -> io::Result<()> {
    match hindrance {
        TryLockError::WouldBlock => Ok(()),
        TryLockError::Error(error) => Err(error),
    }
}

/// The lock is on the file itself.
#[cfg(unix)]
impl Lock {
    /// Waits for the other writers of `path`. `hindered` hears that there will be a wait, or that
    /// the file system has no locks, and may give up. A file that is open as a shared filter is
    /// [`InUse`](crate::Error::InUse).
    pub fn take(path: &Path, hindered: Hindered<'_>) -> Result<Self> {
        // NFS locks only a file that is open for writing. One that is read-only can still be
        // replaced.
        let open = |access| system::open(path, access);
        let open = || open(Access::ReadWrite).or_else(|_| open(Access::Read));
        Self::exclusive(path, &open, hindered)
    }

    /// Waits likewise, and opens the file to read and write it.
    pub(crate) fn with_file(path: &Path) -> Result<(Self, File)> {
        let lock = Self::exclusive(path, &|| system::open(path, Access::ReadWrite), &mut insist)?;
        let file = lock.0.try_clone()?;
        Ok((lock, file))
    }

    /// It polls, because a shared filter's users could arrive during a wait, and never leave.
    fn exclusive(
        path: &Path,
        open: &dyn Fn() -> io::Result<File>,
        hindered: Hindered<'_>,
    ) -> Result<Self> {
        let mut waiting = false;
        loop {
            let lock = Self(open()?);
            match lock.0.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => {
                    if crate::fs::live::is_in_use(&lock.0) {
                        return Err(crate::base::error::Error::InUse);
                    }
                    if !core::mem::replace(&mut waiting, true) {
                        hindered(TryLockError::WouldBlock)?;
                    }
                    std::thread::sleep(PAUSE);
                    continue;
                }
                Err(hindrance) => hindered(hindrance)?,
            }
            // The last holder may have renamed a new file into place; only that one's lock counts.
            if lock.holds(path)? {
                return Ok(lock);
            }
        }
    }

    /// Waits for the writers of `path`, beside other readers.
    pub fn share(path: &Path, hindered: Hindered<'_>) -> Result<Self> {
        Self::shared(path, Access::Read, hindered).map(Self)
    }

    /// Opens a file to read and write, with a shared lock on it.
    #[cfg(target_has_atomic = "64")]
    pub(crate) fn join(path: &Path) -> Result<File> {
        Self::shared(path, Access::ReadWrite, &mut insist)
    }

    fn shared(path: &Path, access: Access, hindered: Hindered<'_>) -> Result<File> {
        loop {
            let file = system::open(path, access)?;
            if let Err(hindrance) = file.try_lock_shared() {
                hindered(hindrance)?;
                let shared = rustix::fs::FlockOperation::LockShared;
                let locked = rustix::io::retry_on_intr(|| rustix::fs::flock(&file, shared));
                locked.map_err(io::Error::from)?;
            }
            if system::names(path, &file)? {
                return Ok(file);
            }
        }
    }

    /// False if a writer that took no lock has put another file at `path`.
    pub fn holds(&self, path: &Path) -> Result<bool> {
        Ok(system::names(path, &self.0)?)
    }
}

impl Lock {
    /// Whether a writer has `path` now.
    pub(crate) fn is_taken(path: &Path) -> bool {
        let mut is_taken = false;
        let _ = Self::share(path, &mut |hindrance| {
            is_taken = matches!(hindrance, TryLockError::WouldBlock);
            Err(io::ErrorKind::WouldBlock.into())
        });
        is_taken
    }
}

/// A lock on the file itself would stop its readers too. So this is the sole use of a file beside
/// it, which vanishes when it is closed.
#[cfg(windows)]
impl Lock {
    /// Waits for the other writers of `path`.
    pub fn take(path: &Path, hindered: Hindered<'_>) -> Result<Self> {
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
                Err(error) if refusals == MOST_REFUSALS => return Err(error.into()),
                Err(_) => refusals += 1,
            }
            std::thread::sleep(2 * PAUSE);
        }
    }

    /// Waits likewise, and opens the file to read and write it.
    pub(crate) fn with_file(path: &Path) -> Result<(Self, File)> {
        Ok((
            Self::take(path, &mut insist)?,
            system::open(path, Access::ReadWrite)?,
        ))
    }

    /// Readers take turns too.
    pub fn share(path: &Path, hindered: Hindered<'_>) -> Result<Self> {
        Self::take(path, hindered)
    }

    /// The lock is on the name, whichever file has it.
    pub fn holds(&self, _: &Path) -> Result<bool> {
        let Self(_beside) = self;
        Ok(true)
    }
}
