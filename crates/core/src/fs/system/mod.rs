//! What differs between operating systems.

#[cfg(unix)]
pub(super) mod boot;
#[cfg(not(unix))]
mod other;
#[cfg(unix)]
mod rights;
#[cfg(unix)]
pub(super) mod signals;
#[cfg(unix)]
mod unix;

use core::fmt::Arguments;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

#[cfg(not(unix))]
pub(super) use other::{Name, Rights, flush};
#[cfg(unix)]
pub(super) use {
    rights::Rights,
    unix::{Name, flush},
};

/// How to open a file that exists.
#[derive(Clone, Copy)]
pub(super) enum Access {
    Read,
    #[cfg_attr(
        not(any(unix, windows)),
        expect(dead_code, reason = "only locks need it")
    )]
    ReadWrite,
    Overwrite,
}

pub(super) fn open(path: &Path, access: Access) -> io::Result<File> {
    Name::new(path)?.open(access)
}

/// Whether `path` leads to `file`.
#[cfg(unix)]
pub(super) fn names(path: &Path, file: &File) -> io::Result<bool> {
    let named = Name::new(path)?.status()?;
    named.ok_or(rustix::io::Errno::NOENT)?.is_of(file)
}

/// Formats a path without the heap.
pub(super) fn short_path<'a>(room: &'a mut [u8; 64], text: Arguments<'_>) -> io::Result<&'a Path> {
    let mut cursor = io::Cursor::new(&mut room[..]);
    cursor.write_fmt(text)?;
    let len = cursor.position() as usize;
    let text = str::from_utf8(&room[..len]).map_err(|_| ErrorKind::InvalidData)?;
    Ok(Path::new(text))
}

/// Whether a file system does not offer a call, as against having tried and failed.
fn is_refusal(error: &io::Error) -> bool {
    use ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    #[cfg(unix)]
    if matches!(error.raw_os_error(), Some(libc::ENOTSUP | libc::ENOTTY)) {
        return true;
    }
    matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported)
}

/// Takes a refusal for success.
pub(super) fn unless_refused(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| is_refusal(&error).then_some(()).ok_or(error))
}
