//! Takes the library's lock on a file, and says what holds that up.

use std::fs::TryLockError;
use std::path::Path;

use bloomwire::Error;
pub use bloomwire::files::Lock;

use crate::terminal;

/// Waits for the other writers of `path`. Only a file that exists has a lock, and one that is open
/// as a shared filter gives `InUse`.
pub fn take(path: &Path) -> Result<Option<Lock>, Error> {
    let hindered = &mut |hindrance: TryLockError| {
        match hindrance {
            TryLockError::WouldBlock => announce_wait(path),
            TryLockError::Error(error) => terminal::warn(format_args!(
                "cannot lock {}: {error}; let no other command write it meanwhile",
                path.display()
            )),
        }
        Ok(())
    };
    match path.is_file().then(|| Lock::take(path, hindered)) {
        Some(Err(Error::Io(_))) if !path.exists() => Ok(None),
        lock => lock.transpose(),
    }
}

/// Waits until no one is writing the file, and keeps it so while the result lives.
pub fn share(path: &Path) -> Option<Lock> {
    let hindered = &mut |hindrance: TryLockError| {
        if matches!(hindrance, TryLockError::WouldBlock) {
            announce_wait(path);
        }
        Ok(())
    };
    path.is_file().then(|| Lock::share(path, hindered))?.ok()
}

fn announce_wait(path: &Path) {
    terminal::status(format_args!("waiting for a writer of {}", path.display()));
}
