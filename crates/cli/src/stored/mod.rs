//! Filter files, opened to be read.

mod mapped;
mod piped;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use bloomwire::{Ability, Error, Filter, Geometry, Hasher, Header, Kind, Secret, Stamp, View};

use self::mapped::Mapped;
use crate::input;
use crate::lock::{self, Lock};
use crate::number::show_bytes;

/// A file's bytes.
pub struct Stored {
    pub path: PathBuf,
    bytes: Bytes,
    _no_writer: Option<Lock>,
}

enum Bytes {
    Mapped(Box<Mapped>),
    /// From a pipe, or unpacked.
    Read(Vec<u8>),
}

impl Stored {
    /// Maps a file, or reads a filter that is compressed or comes from a pipe.
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = Bytes::of(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self {
            path: path.to_owned(),
            bytes,
            _no_writer: None,
        })
    }

    /// Like `open`, for a command that copies [`bytes`](Self::bytes). It waits for any writer, and
    /// keeps writers away while it lives.
    pub fn open_still(path: &Path) -> Result<Self> {
        let _no_writer = lock::share(path);
        let file = Self::open(path)?;
        ensure!(
            !matches!(&file.bytes, Bytes::Mapped(mapped) if mapped.is_shared()),
            "{0} is a shared filter, which changes all the time; use a snapshot, from `bloomwire \
             merge {0} -o FILE`",
            path.display()
        );
        Ok(Self { _no_writer, ..file })
    }

    pub fn bytes(&self) -> &[u8] {
        match &self.bytes {
            Bytes::Mapped(mapped) => mapped.bytes(),
            Bytes::Read(bytes) => bytes,
        }
    }

    /// Checks only the header, which needs no secret.
    pub fn header(&self) -> Result<Header> {
        Header::parse(self.bytes()).map_err(|error| anyhow!("{}: {error}", self.path.display()))
    }

    /// Checks the file, and gives its filter in place. It waits while keys are added in place.
    pub fn view(&self, secret: Option<Secret>) -> Result<Filter<View<'_>>> {
        self.view_with(secret, true)
    }

    /// The same, without reading the payload to check its CRC.
    pub fn view_unverified(&self, secret: Option<Secret>) -> Result<Filter<View<'_>>> {
        self.view_with(secret, false)
    }

    fn view_with(&self, secret: Option<Secret>, verify: bool) -> Result<Filter<View<'_>>> {
        match &self.bytes {
            Bytes::Mapped(mapped) => mapped.view(&self.path, secret, verify),
            Bytes::Read(bytes) if verify => Filter::view(bytes, secret.as_ref()),
            Bytes::Read(bytes) => Filter::view_unverified(bytes, secret.as_ref()),
        }
        .map_err(|error| refusal(&self.path, error))
    }

    /// Runs `read`, which looks at the file's bytes or its view, until a run has seen them whole.
    /// It is an error if another program, such as `cp`, has overwritten the file with another.
    pub fn steady<T>(&self, mut read: impl FnMut() -> Result<T>) -> Result<T> {
        let Bytes::Mapped(mapped) = &self.bytes else {
            return read();
        };
        loop {
            let outcome = read();
            let is_steady = mapped.is_steady(&self.path).with_context(|| {
                format!(
                    "{} was overwritten while it was being read",
                    self.path.display()
                )
            })?;
            if is_steady {
                return outcome;
            }
        }
    }
}

impl Bytes {
    fn of(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        if !file.metadata()?.is_file() {
            return piped::read(input::unpacked(file)?).map(Self::Read);
        }
        let mapped = Mapped::new(file)?;
        // Another system's filter may look compressed by chance.
        if !is_filter(mapped.bytes())
            && let Ok(unpacked) = input::unpacked(File::open(path)?)
            && let Some(filter) = piped::read_filter(unpacked)?
        {
            return Ok(Self::Read(filter));
        }
        Ok(Self::Mapped(mapped.into()))
    }
}

/// Whether a file that starts so is a filter, sound or not. No text has its first five bytes.
pub fn is_filter(start: &[u8]) -> bool {
    matches!(start, [b'B', b'L', b'M', b'W', 1..=8, ..])
}

/// The serial and signature of the filter at `path`, if that is a file that can be read again.
pub fn stamp(path: &Path) -> Option<Stamp> {
    let file = (path != Path::new("-") && path.is_file()).then(|| Stored::open(path))?;
    Stamp::of(file.ok()?.bytes()).ok()
}

/// An empty filter, or an error that says how much memory it would have taken.
pub fn create(geometry: Geometry, hasher: Hasher) -> Result<Filter> {
    let filter = Filter::create(geometry, hasher);
    filter.with_context(|| format!("cannot make a filter of {}", show_bytes(geometry.bytes())))
}

/// Reads a filter into memory. It waits while keys are added in place.
pub fn load(path: &Path, secret: Option<Secret>) -> Result<Filter> {
    match path.is_file().then(|| Filter::load(path, secret.as_ref())) {
        None | Some(Err(Error::NotAFilter)) => read(path, secret),
        Some(loaded) => loaded.map_err(|error| refusal(path, error)),
    }
}

/// The same for a caller that holds the file's lock, and so must not wait for its holder.
pub fn load_locked(path: &Path, secret: Option<Secret>) -> Result<Filter> {
    match has_journal(path) {
        true => read(path, secret),
        false => load(path, secret),
    }
}

fn read(path: &Path, secret: Option<Secret>) -> Result<Filter> {
    let stream = File::open(path).and_then(input::unpacked);
    let stream = stream.with_context(|| format!("cannot read {}", path.display()))?;
    Filter::read_from(stream, secret.as_ref()).map_err(|error| refusal(path, error))
}

/// The first bytes after the filter in its file, unless that is a shared filter.
fn tail(path: &Path) -> Option<Vec<u8>> {
    let file = path.is_file().then(|| Mapped::new(File::open(path)?))?;
    let file = file.ok().filter(|file| !file.is_shared())?;
    let end = usize::try_from(Header::parse(file.bytes()).ok()?.file_len()).ok()?;
    let tail = file.bytes().get(end..).filter(|tail| !tail.is_empty())?;
    Some(tail[..tail.len().min(32)].to_vec())
}

/// Whether the record of an unfinished `add` may follow the filter in its file.
fn has_journal(path: &Path) -> bool {
    tail(path).is_some()
}

/// Whether bytes that Bloomwire did not write follow the filter. A crash can leave zeros there.
pub fn has_foreign_tail(path: &Path) -> bool {
    tail(path).is_some_and(|tail| {
        !b"BLMW".starts_with(&tail[..tail.len().min(4)]) && tail.iter().any(|&byte| byte != 0)
    })
}

fn refusal(path: &Path, error: Error) -> anyhow::Error {
    let advice = match error {
        Error::SecretRequired => "; name its file with --secret-file",
        Error::NotAFilter => {
            "; the filter goes before the keys, and another system's filter needs --format"
        }
        Error::PayloadChecksum if has_journal(path) => {
            "; if an `add` was cut short, `bloomwire mend` finishes it"
        }
        _ => "",
    };
    anyhow!("{}: {error}{advice}", path.display())
}

/// Refuses the filter at `path` unless its kind has the ability, which `verb` names.
pub fn require(path: &Path, kind: Kind, ability: Ability, verb: &str) -> Result<()> {
    let able = Kind::ALL.iter().filter(|kind| kind.supports(ability));
    let able: Vec<_> = able.map(|kind| kind.name()).collect();
    ensure!(
        kind.supports(ability),
        "{} is of the {kind} kind, which cannot {verb}; build it anew from the whole list, or with \
         --kind {}",
        path.display(),
        able.join(" or ")
    );
    Ok(())
}
