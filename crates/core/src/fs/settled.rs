//! Reads a file that others may be changing in place.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use crate::base::error::{Error, Result};
use crate::format::header::Header;
#[cfg(unix)]
use crate::fs::live;

/// What the start of a file says at one moment.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Start {
    bytes: [u8; Header::BYTES],
    len: usize,
    /// Whether the file is a shared filter's, whose bits are whole but do not match its CRC.
    pub(crate) is_live: bool,
}

impl Start {
    /// Reads on from where `source` stands.
    pub(crate) fn read(source: &mut dyn Read) -> Result<Self> {
        let mut bytes = [0; Header::BYTES];
        let mut len = 0;
        while len < bytes.len() {
            match source.read(&mut bytes[len..]) {
                Ok(0) => break,
                Ok(more) => len += more,
                Err(error) if error.kind() == std::io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
        }
        let is_live = false;
        Ok(Self {
            bytes,
            len,
            is_live,
        })
    }

    fn of(mut file: &File) -> Result<Self> {
        file.rewind()?;
        let start = Self::read(&mut file)?;
        #[cfg(unix)]
        if live::is_live(file, start.bytes) {
            let (bytes, is_live) = (live::sealed(start.bytes, 0), true);
            return Ok(Self {
                bytes,
                is_live,
                ..start
            });
        }
        Ok(start)
    }

    /// The header, or all of a shorter file.
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    /// Whether the file, which fails a CRC, was a shared filter's.
    fn was_live(&self, _file: &File) -> bool {
        #[cfg(unix)]
        return live::mark_of(self.bytes).is_some()
            || live::stored_note(_file, self.bytes).is_some();
        #[cfg(not(unix))]
        false
    }
}

/// Whether the file is a shared filter's, whose bits change in place and do not match its CRC.
#[cfg(any(unix, windows))]
pub fn is_shared(file: &File) -> bool {
    Start::of(file).is_ok_and(|start| start.is_live)
}

/// Runs `open` on a regular file, which stands after its start. A file fails its CRC while keys are
/// added in place, so this waits and tries again until a failure cannot be a writer's doing.
pub(crate) fn settled<T>(
    path: &Path,
    file: &File,
    mut open: impl FnMut(&Start) -> Result<T>,
) -> Result<T> {
    loop {
        let start = Start::of(file)?;
        let error = match open(&start) {
            Err(error @ (Error::HeaderChecksum | Error::PayloadChecksum)) => error,
            opened => return opened,
        };
        // In this order, since a writer changes the header before it cuts off its journal.
        if !is_being_written(path, file, &start) && Start::of(file)? == start {
            return Err(if start.was_live(file) {
                Error::Unsaved
            } else {
                error
            });
        }
        std::thread::sleep(core::time::Duration::from_millis(10));
    }
}

#[cfg(any(unix, windows))]
fn is_being_written(path: &Path, file: &File, start: &Start) -> bool {
    let has_journal = |header: Header| file.metadata().is_ok_and(|it| it.len() > header.file_len());
    Header::parse(start.bytes()).is_ok_and(has_journal)
        && !start.was_live(file)
        && crate::fs::lock::Lock::is_taken(path)
}

#[cfg(not(any(unix, windows)))]
fn is_being_written(_: &Path, _: &File, _: &Start) -> bool {
    false
}
