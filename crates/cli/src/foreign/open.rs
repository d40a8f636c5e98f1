//! Opens what `query` and `info` are given: a filter, a table, a Parquet file or a database.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, bail};
use bloomwire_foreign::{Database, Filter, Format, ParquetColumn, Table};

use super::key_type;
use crate::args::Spelling;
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
    Table(Box<Table<Mapped>>),
    Database(Database<Mapped>),
}

pub struct Mapped(Stored);

impl AsRef<[u8]> for Mapped {
    fn as_ref(&self) -> &[u8] {
        self.0.bytes()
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
    spelling: Spelling,
) -> Result<Opened> {
    let name = || path.display().to_string();
    let contents = match format {
        Some(format) if is_engine(format) && path.is_dir() => {
            let map = |path: &Path| match Stored::open(path) {
                Ok(file) => Ok(Mapped(file)),
                Err(error) => Err(error.downcast().unwrap_or_else(io::Error::other)),
            };
            Contents::Database(Database::open(path, map).with_context(name)?)
        }
        _ if path.is_dir() => bail!(
            "{} is a folder; a database's folder needs --format rocksdb or --format leveldb",
            name()
        ),
        Some(format) if !is_engine(format) && format != Format::Parquet => {
            Contents::Filter(format, filter(path, format)?)
        }
        _ => {
            let file = Stored::open(path)?;
            let may_be_parquet = format.is_none_or(|format| format == Format::Parquet);
            match format {
                _ if may_be_parquet && ParquetColumn::is_parquet_file(file.bytes()) => {
                    Contents::Column(parquet(&file, column, spelling).with_context(name)?)
                }
                Some(format) if is_engine(format) && Table::is_table(file.bytes()) => {
                    Contents::Table(table(file).with_context(name)?.into())
                }
                // Copying from the map would hold the filter twice.
                Some(format) if path.is_file() => Contents::Filter(format, filter(path, format)?),
                Some(format) => Contents::Filter(
                    format,
                    Filter::from_bytes(format, file.bytes()).with_context(name)?,
                ),
                None => return Ok(Opened::Native(file)),
            }
        }
    };
    Ok(Opened::Foreign(contents))
}

/// Reads one filter into memory.
pub fn filter(path: &Path, format: Format) -> Result<Filter> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Filter::from_vec(format, bytes).with_context(|| path.display().to_string())
}

fn parquet(file: &Stored, column: Option<&Column>, spelling: Spelling) -> Result<ParquetColumn> {
    let name = column.context("this is a Parquet file; name a column with --column")?;
    Ok(ParquetColumn::from_bytes(
        file.bytes(),
        &name.to_string(),
        key_type(spelling),
    )?)
}

fn table(file: Stored) -> Result<Table<Mapped>> {
    let table = Table::open(Mapped(file))?;
    match table.unfiltered() {
        Some(cause) => Err(cause.clone().into()),
        None => Ok(table),
    }
}
