//! Writes a file so that no reader and no crash ever meets half of one.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::base::error::Error;
#[cfg(unix)]
use crate::fs::system::signals::Deferred;
use crate::fs::system::{self, Access, Name, Rights};

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

/// Puts what `write` writes in the place of `path`, or on any failure leaves that file as it was.
///
/// The new file is written beside the old one, flushed and renamed, and takes over its permissions
/// and, where allowed, its owner. A symbolic link is followed, even to a file that does not exist
/// yet. A device or a pipe is written to directly. A file that is open as a shared filter is
/// [`Error::InUse`].
pub fn replace<E: From<io::Error> + From<Error>>(
    path: &Path,
    write: impl FnOnce(&mut File) -> Result<(), E>,
) -> Result<(), E> {
    let given = Name::new(path)?;
    let (old, target) = (given.status()?, follow_links(Name::new(path)?)?);
    let rights = match old {
        // A link in /proc can lead to a file that no longer has a name.
        Some(old) if !old.is_file() || target.status()?.is_none() => {
            return write(&mut given.open(Access::Overwrite)?);
        }
        Some(old) => Rights::of(&target, &old)?,
        None => Rights::default(),
    };
    let draft = Draft::write(&target, &rights, write)?;
    #[cfg(unix)]
    let _no_users = (target.open(Access::Read).ok())
        .map(crate::fs::live::keep_users_out)
        .transpose()?;
    Ok(draft.publish(|name| name.rename(&target))?)
}

/// Like [`replace`], but does nothing if there is a file at `path`, or one appears meanwhile.
#[cfg(all(unix, target_has_atomic = "64"))]
pub(crate) fn create(
    path: &Path,
    write: impl FnOnce(&mut File) -> Result<(), Error>,
) -> Result<(), Error> {
    let target = follow_links(Name::new(path)?)?;
    if target.status()?.is_some() {
        return Ok(());
    }
    // Those who start together take turns, so that only the first writes. The link alone is safe.
    let _turn = (folder(&target)?.open(Access::Read)).and_then(|it| it.lock().map(|()| it));
    if target.status()?.is_some() {
        return Ok(());
    }
    let draft = Draft::write(&target, &Rights::default(), write)?;
    match draft.publish(|name| name.link(&target).and_then(|()| name.remove())) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        published => Ok(published?),
    }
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

fn folder(file: &Name) -> io::Result<Name> {
    file.sibling(Path::new("."))
}

/// A whole file on its way to `target`. On Linux it has no name until the last moment, so that
/// not even a kill leaves it behind.
struct Draft<'a> {
    target: &'a Name,
    file: File,
    name: Option<Temporary>,
}

impl<'a> Draft<'a> {
    fn write<E: From<io::Error>>(
        target: &'a Name,
        rights: &Rights,
        write: impl FnOnce(&mut File) -> Result<(), E>,
    ) -> Result<Self, E> {
        #[cfg(unix)]
        let nameless = folder(target)?.create_nameless(rights);
        #[cfg(not(unix))]
        let nameless = None;
        let (name, file) = match nameless {
            Some(file) => (None, file),
            None => Temporary::beside(target, |name| name.create(rights))
                .map(|(name, file)| (Some(name), file))?,
        };
        let mut draft = Self { target, file, name };
        rights.pass_on(&draft.file)?;
        write(&mut draft.file)?;
        system::flush(&draft.file)?;
        Ok(draft)
    }

    /// `take` moves the file from its temporary name to the target's.
    fn publish(self, take: impl FnOnce(&Name) -> io::Result<()>) -> io::Result<()> {
        let Self { target, file, name } = self;
        let folder = folder(target)?;
        let mut temporary = match name {
            Some(name) => name,
            #[cfg(unix)]
            None => Temporary::beside(target, |name| Name::of(&file)?.link(name))?.0,
            #[cfg(not(unix))]
            None => return Err(ErrorKind::Unsupported.into()),
        };
        drop(file);
        take(&temporary.name)?;
        temporary.is_gone = true;
        // The file is whole either way. This makes the rename last, where folders can be flushed.
        let _ = (folder.open(Access::Read)).and_then(|folder| system::flush(&folder));
        Ok(())
    }
}

/// A hidden name, which is removed on any failure. A signal to end waits until it is gone.
struct Temporary {
    name: Name,
    is_gone: bool,
    #[cfg(unix)]
    _signals: Deferred,
}

impl Temporary {
    /// `claim` puts a file at a name, unless that is taken. It is short, whatever the target's.
    fn beside<T>(target: &Name, claim: impl Fn(&Name) -> io::Result<T>) -> io::Result<(Self, T)> {
        #[cfg(unix)]
        let _signals = Deferred::start();
        let (process, mut attempt, mut room) = (std::process::id(), 0u64, [0; 64]);
        loop {
            let text = format_args!(".bloomwire-{process}-{attempt}.tmp");
            let name = target.sibling(system::short_path(&mut room, text)?)?;
            match claim(&name) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => attempt += 1,
                Err(error) => return Err(error),
                Ok(claimed) => {
                    let temporary = Self {
                        name,
                        is_gone: false,
                        #[cfg(unix)]
                        _signals,
                    };
                    return Ok((temporary, claimed));
                }
            }
        }
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        if !self.is_gone {
            let _ = self.name.remove();
        }
    }
}
