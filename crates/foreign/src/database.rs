//! The folder of a RocksDB or LevelDB database, read without the engine.

mod folder;
mod log;
mod manifest;
mod writes;

use std::cmp::Reverse;
use std::fs::File;
use std::io;
use std::path::Path;

use self::folder::{Failure, number, refused, unreadable};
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
        let names = folder::list(folder).map_err(unreadable("the folder"))?;
        let mut table = |name: &str| {
            let bytes = load(&folder.join(name)).map_err(unreadable(name))?;
            Table::open(bytes).map_err(refused(name))
        };

        // Logs come first: a key that leaves one meanwhile is in a table of the manifest read later.
        let wal_dir = folder::wal_dir(folder, &names)?;
        let mut logs = names.clone();
        logs.retain(|name| number(name, &["log"]).is_some());
        if let Some(wal_dir) = &wal_dir {
            logs.extend(folder::outside_logs(folder, wal_dir)?);
        }
        let mut files = Vec::new();
        for name in &logs {
            let writes = match File::open(folder.join(name)) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                file => Writes::read(file.map_err(unreadable(name))?),
            };
            files.push(DatabaseFile::new(name, None, Keys::Log(writes)));
        }

        let mut first_log = 0;
        if names.iter().any(|name| name == "CURRENT") {
            let name = &folder::manifest(folder)?;
            let manifest = File::open(folder.join(name)).map_err(unreadable(name))?;
            let families = manifest::read(manifest).map_err(refused(name))?;
            for file in &mut files {
                if let Keys::Log(Ok(writes)) = &mut file.keys {
                    writes.set_orders(|family| families.get(&family)?.order());
                }
            }
            for family in families.values() {
                first_log = first_log.max(family.first_log);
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
        // The engine always has a log open, so without one as new as the tables, keys are missing.
        if let Some(wal_dir) = wal_dir
            && !(logs.iter()).any(|name| number(name, &["log"]) >= Some(first_log))
        {
            return Err(Failure::Vanished(Error::Database(format!(
                "its newest keys are in the logs of its wal_dir, {wal_dir:?}, which are not there; \
                 copy its .log files into the database's folder"
            ))));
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

    /// The file's name in the folder, or the whole path of a log in RocksDB's `wal_dir`.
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
    /// the key lies between its first and last, and passes its filter or is in a deleted range.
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
