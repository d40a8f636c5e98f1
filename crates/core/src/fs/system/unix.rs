//! Paths on Unix. No allocation here can abort, which a C caller could not catch. `std` would copy a
//! long path or a link's target with one that can, so paths go to the system through `rustix`.

use core::ffi::CStr;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::vec::Vec;

use rustix::fs::{self, FileType, Mode, OFlags};
use rustix::io::{Errno, retry_on_intr};

use super::{Access, Rights, is_refusal};

/// A path, and the NUL that ends it.
pub struct Name(Vec<u8>);

pub struct Status(pub(super) fs::Stat);

pub(super) fn with_room(len: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    (bytes.try_reserve_exact(len)).map_err(|_| ErrorKind::OutOfMemory)?;
    Ok(bytes)
}

impl Name {
    pub fn new(path: &Path) -> io::Result<Self> {
        Self::joined(&[], path)
    }

    fn joined(folder: &[u8], path: &Path) -> io::Result<Self> {
        let parts = [folder, path.as_os_str().as_bytes(), &[0]];
        let mut bytes = with_room(parts.iter().map(|part| part.len()).sum())?;
        parts.iter().for_each(|part| bytes.extend_from_slice(part));
        Ok(Self(bytes))
    }

    pub(super) fn text(&self) -> io::Result<&CStr> {
        Ok(CStr::from_bytes_with_nul(&self.0).map_err(|_| Errno::INVAL)?)
    }

    /// What `path` names, seen from this file's folder.
    pub fn sibling(&self, path: &Path) -> io::Result<Self> {
        let slash = self.0.iter().rposition(|&byte| byte == b'/');
        let slash = slash.filter(|_| path.is_relative());
        Self::joined(&self.0[..slash.map_or(0, |slash| slash + 1)], path)
    }

    pub fn link_target(&self) -> io::Result<Option<Self>> {
        const LONGEST: usize = 4096;
        let mut target = with_room(LONGEST)?;
        target.resize(LONGEST, 0);
        match fs::readlinkat_raw(fs::CWD, self.text()?, &mut target[..]) {
            Ok(LONGEST) => Err(Errno::NAMETOOLONG.into()),
            Ok(len) => (self.sibling(OsStr::from_bytes(&target[..len]).as_ref())).map(Some),
            Err(Errno::INVAL | Errno::NOENT) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    pub fn status(&self) -> io::Result<Option<Status>> {
        match fs::stat(self.text()?) {
            Err(Errno::NOENT) => Ok(None),
            status => Ok(Some(Status(status?))),
        }
    }

    pub fn open(&self, access: Access) -> io::Result<File> {
        let flags = match access {
            Access::Read => OFlags::RDONLY,
            Access::ReadWrite => OFlags::RDWR,
            Access::Overwrite => OFlags::WRONLY | OFlags::TRUNC,
        };
        self.open_with(flags, Mode::empty())
    }

    fn open_with(&self, flags: OFlags, mode: Mode) -> io::Result<File> {
        let name = self.text()?;
        Ok(retry_on_intr(|| fs::open(name, flags | OFlags::CLOEXEC, mode))?.into())
    }

    /// Makes a file that does not exist yet.
    pub fn create(&self, rights: &Rights) -> io::Result<File> {
        let new = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL;
        self.open_with(new, rights.at_first())
    }

    /// Makes a file with no name in this folder, if the system can give it one later.
    pub fn create_nameless(&self, rights: &Rights) -> Option<File> {
        #[cfg(target_os = "linux")]
        {
            let flags = OFlags::WRONLY | OFlags::TMPFILE;
            let file = self.open_with(flags, rights.at_first()).ok()?;
            Self::of(&file).ok()?.status().ok()?.map(|_| file)
        }
        #[cfg(not(target_os = "linux"))]
        {
            let _ = rights;
            None
        }
    }

    /// Linux's name for an open file.
    pub fn of(file: &File) -> io::Result<Self> {
        let mut text = [0; 64];
        let number = std::os::fd::AsRawFd::as_raw_fd(file);
        Self::new(super::short_path(
            &mut text,
            format_args!("/proc/self/fd/{number}"),
        )?)
    }

    /// Gives this file a second name, which must be free.
    pub fn link(&self, to: &Self) -> io::Result<()> {
        let follow = fs::AtFlags::SYMLINK_FOLLOW;
        Ok(fs::linkat(
            fs::CWD,
            self.text()?,
            fs::CWD,
            to.text()?,
            follow,
        )?)
    }

    pub fn rename(&self, to: &Self) -> io::Result<()> {
        Ok(fs::rename(self.text()?, to.text()?)?)
    }

    pub fn remove(&self) -> io::Result<()> {
        Ok(fs::unlink(self.text()?)?)
    }
}

impl Status {
    pub fn is_file(&self) -> bool {
        FileType::from_raw_mode(self.0.st_mode) == FileType::RegularFile
    }

    pub fn is_of(&self, file: &File) -> io::Result<bool> {
        let other = fs::fstat(file)?;
        Ok((self.0.st_dev, self.0.st_ino) == (other.st_dev, other.st_ino))
    }
}

/// Flushes a file to the disk, as far as its file system allows.
pub fn flush(file: &File) -> io::Result<()> {
    // Apple's first attempt is `F_FULLFSYNC`, which network shares refuse.
    match file.sync_data() {
        Err(error) if is_refusal(&error) => {
            super::unless_refused(retry_on_intr(|| fs::fsync(file)).map_err(Into::into))
        }
        flushed => flushed,
    }
}
