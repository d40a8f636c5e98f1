//! Gives a new file the access of the one that it replaces, and where that fails never wider access.

use std::fs::File;
use std::io;
use std::os::unix::fs::fchown;
use std::vec::Vec;

use rustix::fs::{self, Mode, RawMode};

use super::unix::{Name, Status};
use super::unless_refused;

/// Who may use a file that is being replaced. The default is for a file that replaces none.
#[derive(Default)]
pub struct Rights(Option<Old>);

struct Old {
    status: fs::Stat,
    /// Its access control list, or nothing.
    acl: Vec<u8>,
}

impl Old {
    /// A mode that is no wider than this file's, whatever the new file's group and list.
    fn safe_mode(&self) -> RawMode {
        let mode = self.status.st_mode;
        // A list can deny one user what all others have.
        let anyone = if self.acl.is_empty() {
            mode >> 3 & mode & 0o7
        } else {
            0
        };
        mode & 0o700 | anyone << 3 | anyone
    }
}

impl Rights {
    pub fn of(name: &Name, status: &Status) -> io::Result<Self> {
        let (status, acl) = (status.0, acl::of(name)?);
        Ok(Self(Some(Old { status, acl })))
    }

    /// The mode to make the new file with.
    pub(super) fn at_first(&self) -> Mode {
        Mode::from_raw_mode(self.0.as_ref().map_or(0o666, Old::safe_mode))
    }

    pub fn pass_on(&self, file: &File) -> io::Result<()> {
        let Some(old) = &self.0 else {
            return Ok(());
        };
        // Only root may give a file away, but any member may keep its group.
        let (owner, group) = (Some(old.status.st_uid), Some(old.status.st_gid));
        let _ = fchown(file, owner, group).or_else(|_| fchown(file, None, group));
        let is_alike = fs::fstat(file)?.st_gid == old.status.st_gid && acl::set(file, &old.acl);
        let mode = if is_alike {
            old.status.st_mode
        } else {
            old.safe_mode()
        };
        unless_refused(fs::fchmod(file, Mode::from_raw_mode(mode)).map_err(Into::into))
    }
}

#[cfg(target_os = "linux")]
mod acl {
    use rustix::io::Errno;

    use super::*;
    use crate::fs::system::unix::with_room;

    const NAME: &core::ffi::CStr = c"system.posix_acl_access";

    pub fn of(name: &Name) -> io::Result<Vec<u8>> {
        /// Linux's limit on an attribute.
        const LONGEST: usize = 64 << 10;
        let mut acl = with_room(LONGEST)?;
        acl.resize(LONGEST, 0);
        let len = match fs::getxattr(name.text()?, NAME, &mut acl[..]) {
            Err(Errno::NODATA | Errno::NOTSUP | Errno::NOSYS) => 0,
            len => len?,
        };
        acl.truncate(len);
        Ok(acl)
    }

    /// Says whether the file now has just this list. It may have taken another from its folder.
    pub fn set(file: &File, acl: &[u8]) -> bool {
        if acl.is_empty() {
            let removed = fs::fremovexattr(file, NAME);
            return matches!(
                removed,
                Ok(()) | Err(Errno::NODATA | Errno::NOTSUP | Errno::NOSYS)
            );
        }
        fs::fsetxattr(file, NAME, acl, fs::XattrFlags::empty()).is_ok()
    }
}

/// Only Linux's lists are carried over.
#[cfg(not(target_os = "linux"))]
mod acl {
    use super::*;

    pub fn of(_: &Name) -> io::Result<Vec<u8>> {
        Ok(Vec::new())
    }

    pub fn set(_: &File, _: &[u8]) -> bool {
        true
    }
}
