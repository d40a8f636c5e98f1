//! Takes the library's lock on a file, and says what holds that up.

use std::fs::TryLockError;
use std::io::{self, ErrorKind};
use std::path::Path;

pub use bloomwire::lock::Lock;

use crate::terminal;

/// Waits for the other writers of `path`. Only a file that exists has a lock.
pub fn take(path: &Path) -> io::Result<Option<Lock>> {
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
        Some(Err(error)) if error.kind() == ErrorKind::NotFound => Ok(None),
        lock => lock.transpose(),
    }
}

/// Waits until no one is writing the file, and keeps it so while the result lives.
pub fn share(path: &Path) -> Option<Lock> {
    let hindered = &mut |_: TryLockError| {
        announce_wait(path);
        Ok(())
    };
    path.is_file().then(|| Lock::share(path, hindered))?.ok()
}

fn announce_wait(path: &Path) {
    terminal::status(format_args!("waiting for a writer of {}", path.display()));
}
