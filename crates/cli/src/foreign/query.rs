//! `query`, on what another system wrote.

use anyhow::{Context, Result};
use bloomwire_foreign::{Database, Error, Format, KeyType, ParquetColumn};

use super::open::{Contents, Source};
use super::{ask_for_key_type, stream};
use crate::input::{Batch, Keys};
use crate::terminal;

/// Output is sent on once this much has gathered.
const OUTPUT_BYTES: usize = 64 << 10;

impl Contents {
    /// Gives `visit` each batch of keys, and whether each key may be present.
    pub fn query(
        &self,
        keys: &Keys,
        given: Option<KeyType>,
        mut visit: impl FnMut(&Batch, &[bool]) -> Result<()>,
    ) -> Result<()> {
        let (key_type, mut options) = (given.unwrap_or_default(), keys.options.clone());
        match self {
            Self::Column(column) => {
                options = options.beside_column(&keys.files);
                warn_of_bare_groups(column);
            }
            Self::Database(database) => warn_of_bare_files(database),
            Self::Filter(..) | Self::Table(_) => {}
        }
        let (mut buffer, mut answers) = (Vec::new(), Vec::new());
        stream(keys, options, key_type)?
            .prints()
            .for_each(|batch, ()| {
                answers.clear();
                for (index, text) in batch.spellings().enumerate() {
                    let answer = self.contains(text, key_type, &mut buffer);
                    let answer = answer.with_context(|| batch.place(index))?;
                    if !answer {
                        (self.check_absence(text, given)).with_context(|| batch.place(index))?;
                    }
                    answers.push(answer);
                }
                visit(batch, &answers)
            })
    }

    /// A key that is absent as text may have been stored as a number or as bytes.
    fn check_absence(&self, text: &[u8], given: Option<KeyType>) -> Result<()> {
        let rival = match self {
            _ if given.is_some() => None,
            Self::Filter(format, _) => KeyType::rival(*format, text),
            Self::Table(_) | Self::Database(_) => KeyType::rival(Format::RocksDb, text),
            Self::Column(column) => KeyType::rival(Format::Parquet, text)
                .filter(|&rival| column.is_binary() && rival == KeyType::Hex),
        };
        rival.map_or(Ok(()), |rival| Err(ask_for_key_type("this key", rival)))
    }

    fn contains(
        &self,
        text: &[u8],
        key_type: KeyType,
        buffer: &mut Vec<u8>,
    ) -> Result<bool, Error> {
        Ok(match self {
            Self::Column(column) => column.contains(text)?,
            Self::Filter(format, filter) => {
                filter.contains(key_type.encode(*format, text, buffer)?)
            }
            Self::Table(table) => table.contains(key_type.encode(Format::RocksDb, text, buffer)?),
            Self::Database(database) => {
                let key = key_type.encode(Format::RocksDb, text, buffer)?;
                database.files().iter().any(|file| file.contains(key))
            }
        })
    }

    /// For a database, prints each key that may be present, a tab, and the files that may hold it.
    /// Says whether it printed any; or gives nothing, and reads no key, if this is no database.
    pub fn print_holders(&self, keys: &Keys, given: Option<KeyType>) -> Result<Option<bool>> {
        let Self::Database(database) = self else {
            return Ok(None);
        };
        warn_of_bare_files(database);
        let (key_type, mut buffer) = (given.unwrap_or_default(), Vec::new());
        let (mut lines, mut found) = (Vec::new(), false);
        stream(keys, keys.options.clone(), key_type)?
            .prints()
            .for_each(|batch, ()| {
                for (index, text) in batch.spellings().enumerate() {
                    let key = key_type.encode(Format::RocksDb, text, &mut buffer);
                    let key = key.with_context(|| batch.place(index))?;
                    let holders = database.files().iter().filter(|file| file.contains(key));
                    let names: Vec<_> = holders.map(|file| file.name()).collect();
                    if names.is_empty() {
                        (self.check_absence(text, given)).with_context(|| batch.place(index))?;
                    } else {
                        found = true;
                        lines.extend([text, b"\t", names.join(" ").as_bytes(), b"\n"].concat());
                    }
                    if lines.len() > OUTPUT_BYTES || index + 1 == batch.len() {
                        terminal::write(&lines)?;
                        lines.clear();
                    }
                }
                Ok(())
            })?;
        Ok(Some(found))
    }
}

fn warn_of_bare_groups(column: &ParquetColumn) {
    let bare = column
        .filters()
        .iter()
        .filter(|filter| filter.is_none())
        .count();
    if bare > 0 {
        terminal::warn(format_args!(
            "{bare} of {} row groups have no filter for this column, so every key may be present",
            column.filters().len()
        ));
    }
}

pub fn warn_of_bare_files(database: &Database<Source>) {
    let files = database.files().iter();
    let mut bare = files.filter_map(|file| Some((file.name(), file.unfiltered()?)));
    if let Some((name, cause)) = bare.next() {
        terminal::warn(format_args!(
            "{} of {} files may hold any key in their range; {name}: {cause}",
            bare.count() + 1,
            database.files().len()
        ));
    }
}
