//! Filter files: opening them, and putting them back.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use bloomwire::{Ability, Error, Filter, Geometry, Hasher, Header, Kind, Secret, Storage, View};
use memmap2::MmapOptions;

use crate::number::{show_bytes, show_count, show_rate};
use crate::replace::Destination;
use crate::{lock, terminal};

/// A file's bytes: mapped, or read if it is a pipe.
pub struct Stored {
    pub path: PathBuf,
    bytes: Box<dyn AsRef<[u8]>>,
}

impl Stored {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self {
            path: path.to_owned(),
            bytes,
        })
    }

    pub fn bytes(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }

    /// Checks only the header, which needs no secret.
    pub fn header(&self) -> Result<Header> {
        Header::parse(self.bytes()).map_err(|error| anyhow!("{}: {error}", self.path.display()))
    }

    /// Checks the file, and gives its filter in place. A file that `add` is changing in place fails
    /// its CRC for a moment, so a failure waits for any writer and looks again.
    pub fn view(&self, secret: Option<Secret>) -> Result<Filter<View<'_>>> {
        match Filter::view(self.bytes(), secret.as_ref()) {
            Err(Error::PayloadChecksum | Error::HeaderChecksum) => {
                let _no_writer = lock::share(&self.path);
                self.view_at_once(secret)
            }
            viewed => viewed.map_err(|error| refusal(&self.path, error)),
        }
    }

    /// The same with no waiting, for a caller that holds a lock itself.
    pub fn view_at_once(&self, secret: Option<Secret>) -> Result<Filter<View<'_>>> {
        Filter::view(self.bytes(), secret.as_ref()).map_err(|error| refusal(&self.path, error))
    }

    /// The same, without reading the payload to check its CRC.
    pub fn view_unverified(&self, secret: Option<Secret>) -> Result<Filter<View<'_>>> {
        Filter::view_unverified(self.bytes(), secret.as_ref())
            .map_err(|error| refusal(&self.path, error))
    }
}

#[allow(unsafe_code)]
fn read(path: &Path) -> io::Result<Box<dyn AsRef<[u8]>>> {
    let mut file = File::open(path)?;
    while let status = file.metadata()?
        && status.is_file()
    {
        let len = status.len();
        let size = usize::try_from(len).map_err(io::Error::other)?;
        // SAFETY: the map is read-only. Bloomwire's writers replace a filter by renaming, which
        // leaves a mapped file as it was, or in place only set bits and CRCs, on which no length
        // depends. The manual warns against overwriting a filter by other means.
        match unsafe { MmapOptions::new().len(size).map(&file) } {
            // An `add` has just cut off its journal, and Windows maps nothing past a file's end.
            Err(_) if file.metadata()?.len() < len => {}
            map => return Ok(Box::new(map?)),
        }
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(Box::new(bytes))
}

/// An empty filter, or an error that says how much memory it would have taken.
pub fn create(geometry: Geometry, hasher: Hasher) -> Result<Filter> {
    let filter = Filter::create(geometry, hasher);
    filter.with_context(|| format!("cannot make a filter of {}", show_bytes(geometry.bytes())))
}

/// Reads a filter into memory, to change it.
pub fn load(path: &Path, secret: Option<Secret>) -> Result<Filter> {
    let filter = if path.is_file() {
        Filter::load(path, secret.as_ref())
    } else {
        load_pipe(path, secret.as_ref())
    };
    filter.map_err(|error| refusal(path, error))
}

/// The library holds a filter from a pipe twice, so a large one goes by way of a temporary file.
fn load_pipe(path: &Path, secret: Option<&Secret>) -> Result<Filter, Error> {
    const LARGE: u64 = 16 << 20;
    let (mut pipe, mut bytes) = (File::open(path)?, Vec::new());
    (&mut pipe)
        .take(Header::BYTES as u64)
        .read_to_end(&mut bytes)?;
    let len = Header::parse(&bytes)?.file_len();
    let mut rest = pipe.take(len - Header::BYTES as u64);
    if len > LARGE
        && let Ok(mut copy) = tempfile::NamedTempFile::new()
    {
        io::copy(&mut bytes.chain(rest), &mut copy)?;
        return Filter::load(copy.path(), secret);
    }
    rest.read_to_end(&mut bytes)?;
    Filter::from_bytes(&bytes, secret)
}

/// Whether more follows the filter in its file, as the record of an unfinished `add` does.
fn has_tail(path: &Path) -> bool {
    let file = path.is_file().then(|| Stored::open(path).ok()).flatten();
    file.is_some_and(|file| {
        (file.header()).is_ok_and(|header| header.file_len() < file.bytes().len() as u64)
    })
}

fn refusal(path: &Path, error: Error) -> anyhow::Error {
    let advice = match error {
        Error::SecretRequired => "; name its file with --secret-file",
        Error::NotAFilter => {
            "; the filter goes before the keys, and another system's filter needs --format"
        }
        Error::PayloadChecksum if has_tail(path) => {
            "; if an `add` was cut short, `bloomwire mend` finishes it"
        }
        _ => "",
    };
    anyhow!("{}: {error}{advice}", path.display())
}

/// Replaces the file, and warns if the filter is past its capacity.
pub fn save(filter: &Filter, destination: Destination) -> Result<()> {
    let name = destination.path().display().to_string();
    destination.replace(|out| Ok(filter.write_to(out)?))?;
    warn_if_overfull(name, filter);
    Ok(())
}

pub fn warn_if_overfull(name: impl Display, filter: &Filter<impl Storage>) {
    if let Some(excess) = overfill(filter) {
        warn_of_excess(name, &excess);
    }
}

pub fn warn_of_excess(name: impl Display, excess: &str) {
    terminal::warn(format_args!("{name} {excess}; rebuild it with a larger -n"));
}

/// Says how far past its capacity the filter is, if it is.
pub fn overfill(filter: &Filter<impl Storage>) -> Option<String> {
    let describe = || {
        excess(
            filter.geometry(),
            filter.estimated_keys(),
            filter.estimated_rate(),
        )
    };
    filter.is_overfull().then(describe)
}

pub fn excess(geometry: &Geometry, keys: f64, rate: f64) -> String {
    format!(
        "is overfull: its false-positive rate is {} with about {} keys, where {} was planned for {}",
        show_rate(rate),
        show_count(keys.round() as u64),
        show_rate(geometry.rate()),
        show_count(geometry.capacity())
    )
}

/// Warns if `inserted` keys are more than a window is sure to remember.
pub fn warn_of_forgetting(geometry: &Geometry, inserted: u64) {
    if geometry.kind().supports(Ability::Turn) && inserted > geometry.capacity() {
        terminal::warn(format_args!(
            "the window is sure to hold only the last {} of these {} keys",
            show_count(geometry.capacity()),
            show_count(inserted)
        ));
    }
}

/// Refuses the filter at `path` unless its kind has the ability, which `verb` names.
pub fn require(path: &Path, kind: Kind, ability: Ability, verb: &str) -> Result<()> {
    let able = Kind::ALL.iter().filter(|kind| kind.supports(ability));
    let able: Vec<_> = able.map(|kind| kind.name()).collect();
    ensure!(
        kind.supports(ability),
        "{} is a {kind} filter, which cannot {verb}; build it anew from the whole list, or with \
         --kind {}",
        path.display(),
        able.join(" or ")
    );
    Ok(())
}
