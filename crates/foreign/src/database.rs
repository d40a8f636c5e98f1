//! The folder of a RocksDB or LevelDB database, read without the engine.

mod log;
mod manifest;
mod writes;

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use self::manifest::Span;
use self::writes::Writes;
use crate::table::order::Order;
use crate::{Error, Table};

/// A running database can delete a file between two of our reads, so those start again.
const ATTEMPTS: usize = 5;

/// The files of a database that hold keys: its live tables, and its write-ahead logs. The folder
/// is only read, and no lock is taken, so the database may be running.
///
/// ```
/// use bloomwire_foreign::Database;
///
/// let folder = "tests/fixtures/databases/rocksdb";
/// let database = Database::open(folder, |path| std::fs::read(path))?;
/// assert!(database.files().iter().any(|file| file.contains("key-64")));
/// # Ok::<(), bloomwire_foreign::Error>(())
/// ```
#[derive(Debug)]
pub struct Database<B> {
    files: Vec<DatabaseFile<B>>,
}

/// A table or a log of a [`Database`].
#[derive(Debug)]
pub struct DatabaseFile<B> {
    name: String,
    level: Option<u64>,
    keys: Keys<B>,
}

#[derive(Debug)]
enum Keys<B> {
    Table(Table<B>, Option<Span>),
    /// A log that cannot be read to its end may hold any key.
    Log(Result<Writes, Error>),
}

/// Why one attempt failed.
enum Failure {
    Vanished(Error),
    Lasting(Error),
}

fn unreadable(name: &str) -> impl Fn(io::Error) -> Failure {
    move |error| {
        let message = Error::Database(format!("cannot read {name}: {error}"));
        match error.kind() {
            io::ErrorKind::NotFound => Failure::Vanished(message),
            _ => Failure::Lasting(message),
        }
    }
}

fn refused(name: &str) -> impl Fn(Error) -> Failure {
    move |error| Failure::Lasting(Error::Database(format!("{name}: {error}")))
}

/// The number in the name of a file that has one of these extensions.
fn number(name: &str, extensions: &[&str]) -> Option<u64> {
    let (stem, extension) = name.split_once('.')?;
    stem.parse()
        .ok()
        .filter(|_| extensions.contains(&extension))
}

impl<B: AsRef<[u8]>> Database<B> {
    /// Reads the manifest and the logs, and opens each live table from the bytes that `load` gives,
    /// which may be a memory map. In a folder that has no `CURRENT` file, every table counts.
    pub fn open(
        folder: impl AsRef<Path>,
        mut load: impl FnMut(&Path) -> io::Result<B>,
    ) -> Result<Self, Error> {
        let mut attempts = 1;
        loop {
            match Self::attempt(folder.as_ref(), &mut load) {
                Ok(files) => return Ok(Self { files }),
                Err(Failure::Vanished(_)) if attempts < ATTEMPTS => attempts += 1,
                Err(Failure::Vanished(error) | Failure::Lasting(error)) => return Err(error),
            }
        }
    }

    fn attempt(
        folder: &Path,
        load: &mut impl FnMut(&Path) -> io::Result<B>,
    ) -> Result<Vec<DatabaseFile<B>>, Failure> {
        let listed =
            |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into());
        let names = fs::read_dir(folder).and_then(|entries| entries.map(listed).collect());
        let mut names: Vec<String> = names.map_err(unreadable("the folder"))?;
        names.sort();
        let mut table = |name: &str| {
            let bytes = load(&folder.join(name)).map_err(unreadable(name))?;
            Table::open(bytes).map_err(refused(name))
        };

        // Logs come first: a key that leaves one meanwhile is in a table of the manifest read later.
        let mut files = Vec::new();
        for name in names.iter().filter(|name| number(name, &["log"]).is_some()) {
            let writes = match File::open(folder.join(name)) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                file => Writes::read(file.map_err(unreadable(name))?),
            };
            files.push(DatabaseFile::new(name, None, Keys::Log(writes)));
        }

        if names.iter().any(|name| name == "CURRENT") {
            let current =
                fs::read_to_string(folder.join("CURRENT")).map_err(unreadable("CURRENT"))?;
            let name = current.trim_end();
            if name
                .strip_prefix("MANIFEST-")
                .is_none_or(|number| number.parse::<u64>().is_err())
            {
                return Err(Failure::Lasting(Error::Database(
                    "CURRENT names no manifest".into(),
                )));
            }
            let manifest = File::open(folder.join(name)).map_err(unreadable(name))?;
            for family in manifest::read(manifest).map_err(refused(name))?.values() {
                for (number, live) in &family.tables {
                    let [ldb, sst] =
                        ["ldb", "sst"].map(|extension| format!("{number:06}.{extension}"));
                    let name = if folder.join(&ldb).exists() { ldb } else { sst };
                    let mut table = table(&name)?;
                    if family.order() != Some(Order::default()) {
                        table.note_other_comparator();
                    }
                    let keys = Keys::Table(table, family.span(live));
                    files.push(DatabaseFile::new(&name, Some(live.level), keys));
                }
            }
        } else {
            let is_table = |name: &&String| name.ends_with(".sst") || name.ends_with(".ldb");
            for name in names.iter().filter(is_table) {
                files.push(DatabaseFile::new(
                    name,
                    None,
                    Keys::Table(table(name)?, None),
                ));
            }
            if files.is_empty() {
                let message = "the folder has no CURRENT file, and no .sst or .ldb file";
                return Err(Failure::Lasting(Error::Database(message.into())));
            }
        }
        files.sort_by_cached_key(|file| {
            let age = Reverse(number(&file.name, &["log", "sst", "ldb"]));
            (file.table().is_some(), file.level, age)
        });
        Ok(files)
    }

    /// The logs, and then the tables by level. Within each, a higher number comes first.
    pub fn files(&self) -> &[DatabaseFile<B>] {
        &self.files
    }
}

impl<B: AsRef<[u8]>> DatabaseFile<B> {
    fn new(name: &str, level: Option<u64>, keys: Keys<B>) -> Self {
        Self {
            name: name.into(),
            level,
            keys,
        }
    }

    /// The file's name in the folder.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The level of a table that a manifest lists.
    pub fn level(&self) -> Option<u64> {
        self.level
    }

    /// The table, unless this is a log.
    pub fn table(&self) -> Option<&Table<B>> {
        match &self.keys {
            Keys::Table(table, _) => Some(table),
            Keys::Log(_) => None,
        }
    }

    /// The number of distinct keys in a log that could be read.
    pub fn logged_keys(&self) -> Option<u64> {
        match &self.keys {
            Keys::Table(..) => None,
            Keys::Log(writes) => writes.as_ref().ok().map(Writes::len),
        }
    }

    /// Why the file rules out no key, other than by a table's first and last, if that is so.
    pub fn unfiltered(&self) -> Option<&Error> {
        match &self.keys {
            Keys::Table(table, _) => table.unfiltered(),
            Keys::Log(writes) => writes.as_ref().err(),
        }
    }

    /// Whether the file may hold the key, or a deletion of it. As in the engine, a table does if
    /// the key lies between its first and last, and passes its filter.
    pub fn contains(&self, key: impl AsRef<[u8]>) -> bool {
        let key = key.as_ref();
        match &self.keys {
            Keys::Table(table, span) => {
                span.as_ref().is_none_or(|span| span.contains(key)) && table.contains(key)
            }
            Keys::Log(writes) => writes
                .as_ref()
                .ok()
                .is_none_or(|writes| writes.contains(key)),
        }
    }
}
