//! Replaces a file so that no reader and no crash ever meets half of one. The library and the
//! command both save through here. It is no public API.
//!
//! On Unix no allocation here can abort, which a C caller could not catch. `std` would copy a long
//! path or a link's target with one that can, so paths go to the system through `rustix`.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use system::Name;

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

/// How to open a file.
#[derive(Clone, Copy)]
#[cfg_attr(not(unix), allow(dead_code, reason = "only Unix has private files"))]
enum Access {
    Read,
    ReadWrite,
    Overwrite,
    /// A file that does not exist yet. Only its owner may open a private one.
    New {
        private: bool,
    },
}

/// Opens a file that exists.
pub fn open(path: &Path, writable: bool) -> io::Result<File> {
    let access = if writable {
        Access::ReadWrite
    } else {
        Access::Read
    };
    Name::new(path)?.open(access)
}

/// Whether `path` leads to `file`.
#[cfg(unix)]
pub(crate) fn names(path: &Path, file: &File) -> io::Result<bool> {
    let named = Name::new(path)?.status()?;
    named.ok_or(rustix::io::Errno::NOENT)?.is_of(file)
}

/// Puts what `write` writes in the place of `path`, or on any failure leaves that file as it was.
///
/// The new file is written beside the old one, flushed and renamed, and takes over its permissions
/// and, where allowed, its owner. A symbolic link is followed, even to a file that does not exist
/// yet. A device or a pipe is written to directly.
pub fn replace<E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut File) -> Result<(), E>,
) -> Result<(), E> {
    let given = Name::new(path)?;
    let old = given.status()?;
    let target = follow_links(Name::new(path)?)?;
    // A link in /proc can lead to a file that no longer has a name.
    if let Some(old) = &old
        && (!old.is_file() || target.status()?.is_none())
    {
        return write(&mut given.open(Access::Overwrite)?);
    }

    let folder = target.sibling(Path::new("."))?;
    let (mut draft, mut file) = Draft::beside(&target, old.is_some())?;
    if let Some(old) = old {
        old.pass_on(&file)?;
    }
    write(&mut file)?;
    file.sync_all()?;
    drop(file);
    draft.name.rename(&target)?;
    draft.renamed = true;
    // The file is whole either way. This makes the rename last, where folders can be synced.
    let _ = (folder.open(Access::Read)).and_then(|folder| folder.sync_all());
    Ok(())
}

fn follow_links(mut name: Name) -> io::Result<Name> {
    for _ in 0..=MOST_LINKS {
        match name.link_target()? {
            Some(target) => name = target,
            None => return Ok(name),
        }
    }
    Err(ErrorKind::InvalidInput.into())
}

/// A temporary file, which is deleted unless it was renamed.
struct Draft {
    name: Name,
    renamed: bool,
}

impl Draft {
    /// Its name is short, whatever the length of the target's.
    fn beside(target: &Name, private: bool) -> io::Result<(Self, File)> {
        let (process, mut attempt) = (std::process::id(), 0u64);
        loop {
            let mut text = io::Cursor::new([0; 64]);
            write!(text, ".bloomwire-{process}-{attempt}.tmp")?;
            let text = str::from_utf8(&text.get_ref()[..text.position() as usize]);
            let name = target.sibling(Path::new(text.map_err(|_| ErrorKind::InvalidData)?))?;
            let renamed = false;
            match name.open(Access::New { private }) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => attempt += 1,
                file => return file.map(|file| (Self { name, renamed }, file)),
            }
        }
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if !self.renamed {
            let _ = self.name.remove();
        }
    }
}

#[cfg(unix)]
mod system {
    use core::ffi::CStr;
    use std::ffi::OsStr;
    use std::fs::File;
    use std::io::{self, ErrorKind};
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::fchown;
    use std::path::Path;
    use std::vec::Vec;

    use rustix::fs::{self, FileType, Mode, OFlags};
    use rustix::io::{Errno, retry_on_intr};

    use super::Access;

    /// A path, and the NUL that ends it.
    pub struct Name(Vec<u8>);

    pub struct Status(fs::Stat);

    fn with_room(len: usize) -> io::Result<Vec<u8>> {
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

        fn text(&self) -> io::Result<&CStr> {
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
            let new = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL;
            let (flags, mode) = match access {
                Access::Read => (OFlags::RDONLY, 0),
                Access::ReadWrite => (OFlags::RDWR, 0),
                Access::Overwrite => (OFlags::WRONLY | OFlags::TRUNC, 0),
                Access::New { private } => (new, if private { 0o600 } else { 0o666 }),
            };
            let (name, mode) = (self.text()?, Mode::from_raw_mode(mode));
            Ok(retry_on_intr(|| fs::open(name, flags | OFlags::CLOEXEC, mode))?.into())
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

        pub fn pass_on(&self, file: &File) -> io::Result<()> {
            // Only root may give a file away, but any member may keep its group.
            let (owner, group) = (Some(self.0.st_uid), Some(self.0.st_gid));
            let _ = fchown(file, owner, group).or_else(|_| fchown(file, None, group));
            Ok(fs::fchmod(file, Mode::from_raw_mode(self.0.st_mode))?)
        }
    }
}

#[cfg(not(unix))]
mod system {
    use std::fs::{self, File};
    use std::io::{self, ErrorKind};
    use std::path::{Path, PathBuf};

    use super::Access;

    pub struct Name(PathBuf);

    pub struct Status(fs::Metadata);

    impl Name {
        pub fn new(path: &Path) -> io::Result<Self> {
            Ok(Self(path.into()))
        }

        /// What `path` names, seen from this file's folder.
        pub fn sibling(&self, path: &Path) -> io::Result<Self> {
            Ok(Self(self.0.parent().unwrap_or(Path::new("")).join(path)))
        }

        pub fn link_target(&self) -> io::Result<Option<Self>> {
            let link = self.0.is_symlink().then(|| fs::read_link(&self.0));
            link.map(|target| self.sibling(&target?)).transpose()
        }

        pub fn status(&self) -> io::Result<Option<Status>> {
            match fs::metadata(&self.0) {
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
                status => Ok(Some(Status(status?))),
            }
        }

        pub fn open(&self, access: Access) -> io::Result<File> {
            match access {
                Access::Read => File::open(&self.0),
                Access::ReadWrite => File::options().read(true).write(true).open(&self.0),
                Access::Overwrite => File::create(&self.0),
                Access::New { private: _ } => File::create_new(&self.0),
            }
        }

        /// Windows may refuse while another program, such as a virus scanner, has either file open.
        pub fn rename(&self, to: &Self) -> io::Result<()> {
            for _ in 0..50 {
                match fs::rename(&self.0, &to.0) {
                    Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                        std::thread::sleep(core::time::Duration::from_millis(20));
                    }
                    renamed => return renamed,
                }
            }
            fs::rename(&self.0, &to.0)
        }

        pub fn remove(&self) -> io::Result<()> {
            fs::remove_file(&self.0)
        }
    }

    impl Status {
        pub fn is_file(&self) -> bool {
            self.0.is_file()
        }

        pub fn pass_on(&self, file: &File) -> io::Result<()> {
            file.set_permissions(self.0.permissions())
        }
    }
}
