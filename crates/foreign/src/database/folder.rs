//! Finds a database's files, while its engine may be replacing them.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::Error;

/// Why one attempt to read a database failed.
pub enum Failure {
    Vanished(Error),
    Lasting(Error),
}

pub fn unreadable(name: &str) -> impl Fn(io::Error) -> Failure {
    move |error| {
        let message = Error::Database(format!("cannot read {name}: {error}"));
        match error.kind() {
            io::ErrorKind::NotFound => Failure::Vanished(message),
            _ => Failure::Lasting(message),
        }
    }
}

pub fn refused(name: &str) -> impl Fn(Error) -> Failure {
    move |error| Failure::Lasting(Error::Database(format!("{name}: {error}")))
}

/// The number in the name of a file that has one of these extensions.
pub fn number(path: &str, extensions: &[&str]) -> Option<u64> {
    let (stem, extension) = Path::new(path).file_name()?.to_str()?.split_once('.')?;
    stem.parse()
        .ok()
        .filter(|_| extensions.contains(&extension))
}

/// The names in a folder, sorted.
pub fn list(folder: &Path) -> io::Result<Vec<String>> {
    let name = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into());
    let mut names = fs::read_dir(folder)?
        .map(name)
        .collect::<io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

/// The name of the manifest that is in use.
pub fn manifest(folder: &Path) -> Result<String, Failure> {
    let current = fs::read_to_string(folder.join("CURRENT")).map_err(unreadable("CURRENT"))?;
    let name = current.trim_end();
    match name.strip_prefix("MANIFEST-").map(str::parse::<u64>) {
        Some(Ok(_)) => Ok(name.into()),
        _ => Err(Failure::Lasting(Error::Database(
            "CURRENT names no manifest".into(),
        ))),
    }
}

/// The folder for logs that RocksDB's newest options file names, if it names one.
pub fn wal_dir(folder: &Path, names: &[String]) -> Result<Option<String>, Failure> {
    let numbered = names.iter().filter_map(|name| {
        let number: u64 = name.strip_prefix("OPTIONS-")?.parse().ok()?;
        Some((number, name))
    });
    let Some((_, name)) = numbered.max() else {
        return Ok(None);
    };
    let options = fs::read(folder.join(name)).map_err(unreadable(name))?;
    let options = String::from_utf8_lossy(&options);
    let value = options.lines().find_map(|line| {
        let (option, value) = line.split_once('=')?;
        (option.trim() == "wal_dir").then(|| value.trim())
    });
    // A backslash protects the character after it.
    let unescape = |value: &str| {
        let pieces = value.split(r"\\").map(|piece| piece.replace('\\', ""));
        Vec::from_iter(pieces).join(r"\")
    };
    Ok(value.filter(|value| !value.is_empty()).map(unescape))
}

/// The logs that `wal_dir` has outside `folder`, by their whole paths. A relative path starts from
/// wherever the engine ran, so it is tried from here and from each folder above the database.
pub fn outside_logs(folder: &Path, wal_dir: &str) -> Result<Vec<String>, Failure> {
    let folder = folder.canonicalize().map_err(unreadable("the folder"))?;
    let starts = folder.ancestors().skip(1).chain([Path::new(".")]);
    let mut places: Vec<PathBuf> = (starts
        .filter_map(|start| start.join(wal_dir).canonicalize().ok()))
    .filter(|place| *place != folder)
    .collect();
    places.sort();
    places.dedup();
    let mut logs = Vec::new();
    for place in places {
        let names = list(&place).map_err(unreadable(wal_dir))?;
        logs.extend(
            names
                .iter()
                .map(|name| place.join(name).display().to_string()),
        );
    }
    logs.retain(|path| number(path, &["log"]).is_some());
    Ok(logs)
}
