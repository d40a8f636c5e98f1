//! Opens what `query` and `info` are given: a filter, a table, a Parquet file or a database.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use bloomwire_foreign::{Database, Filter, Format, KeyType, ParquetColumn, Table};

use crate::input::Column;
use crate::stored::Stored;

pub enum Opened {
    /// Left to be a Bloomwire filter.
    Native(Stored),
    Foreign(Contents),
}

/// What another system's file or folder holds.
pub enum Contents {
    Filter(Format, Filter),
    Column(ParquetColumn),
    Table(Box<Table<Source>>),
    Database(Database<Source>),
}

/// A file that is mapped, or a pipe that was read.
pub enum Source {
    Mapped(Stored),
    Piped(Vec<u8>),
}

impl AsRef<[u8]> for Source {
    fn as_ref(&self) -> &[u8] {
        match self {
            Self::Mapped(file) => file.bytes(),
            Self::Piped(bytes) => bytes,
        }
    }
}

fn is_engine(format: Format) -> bool {
    matches!(
        format,
        Format::RocksDb | Format::RocksDbLegacy | Format::LevelDb
    )
}

pub fn open(
    path: &Path,
    format: Option<Format>,
    column: Option<&Column>,
    spelling: Option<KeyType>,
) -> Result<Opened> {
    let spelling = spelling.unwrap_or_default();
    let name = || path.display().to_string();
    if path.is_dir() {
        ensure!(
            format.is_some_and(is_engine),
            "{} is a folder; a database's folder needs --format rocksdb or --format leveldb",
            name()
        );
        let map = |path: &Path| match Stored::open(path) {
            Ok(file) => Ok(Source::Mapped(file)),
            Err(error) => Err(error.downcast().unwrap_or_else(io::Error::other)),
        };
        let database = Database::open(path, map).with_context(name)?;
        return Ok(Opened::Foreign(Contents::Database(database)));
    }
    let Some(format) = format else {
        let file = Stored::open(path)?;
        if !ParquetColumn::is_parquet_file(file.bytes()) {
            return Ok(Opened::Native(file));
        }
        return Ok(Opened::Foreign(
            parquet(file.bytes(), column, spelling).with_context(name)?,
        ));
    };
    let source = if path.is_file() {
        Source::Mapped(Stored::open(path)?)
    } else {
        Source::Piped(read(path)?)
    };
    let contents = if format == Format::Parquet && ParquetColumn::is_parquet_file(source.as_ref()) {
        parquet(source.as_ref(), column, spelling).with_context(name)?
    } else if is_engine(format) && Table::is_table(source.as_ref()) {
        table(source).with_context(name)?
    } else {
        let filter = match source {
            // Copying from the map would hold the filter twice.
            Source::Mapped(_) => filter(path, format)?,
            Source::Piped(bytes) => Filter::from_vec(format, bytes).with_context(name)?,
        };
        Contents::Filter(format, filter)
    };
    Ok(Opened::Foreign(contents))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Reads one filter into memory.
pub fn filter(path: &Path, format: Format) -> Result<Filter> {
    Filter::from_vec(format, read(path)?).with_context(|| path.display().to_string())
}

fn parquet(file: &[u8], column: Option<&Column>, spelling: KeyType) -> Result<Contents> {
    let name = column.context("this is a Parquet file; name a column with --column")?;
    let column = ParquetColumn::from_bytes(file, &name.to_string(), spelling)?;
    Ok(Contents::Column(column))
}

fn table(file: Source) -> Result<Contents> {
    let table = Table::open(file)?;
    match table.unfiltered() {
        Some(cause) => Err(cause.clone().into()),
        None => Ok(Contents::Table(table.into())),
    }
}
