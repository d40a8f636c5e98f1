//! Paths and permissions outside Unix.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::{Access, unless_refused};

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
        }
    }

    /// Makes a file that does not exist yet.
    pub fn create(&self, _: &Rights) -> io::Result<File> {
        File::create_new(&self.0)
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
}

/// The permissions of a file that is being replaced.
#[derive(Default)]
pub struct Rights(Option<fs::Permissions>);

impl Rights {
    pub fn of(_: &Name, status: &Status) -> io::Result<Self> {
        Ok(Self(Some(status.0.permissions())))
    }

    pub fn pass_on(&self, file: &File) -> io::Result<()> {
        let set = |permissions| unless_refused(file.set_permissions(permissions));
        self.0.clone().map_or(Ok(()), set)
    }
}

/// Flushes a file to the disk, as far as its file system allows.
pub fn flush(file: &File) -> io::Result<()> {
    unless_refused(file.sync_all())
}
