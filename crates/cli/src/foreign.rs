//! Other systems' filters, behind `--format`.

mod build;
mod describe;
mod open;
mod query;

use std::fs::File;

use anyhow::{Context, Result};
use bloomwire_foreign::{Filter, Format, KeyType, ParquetColumn};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

pub use self::build::{Request, merge};
pub use self::open::{Opened, open};
use crate::args::{Keys, Spelling};
use crate::input::{Batch, Column, Options, Stream};
use crate::stored::Stored;
use crate::terminal;

pub fn format() -> impl TypedValueParser<Value = Format> {
    let value = |format: &Format| {
        let value = PossibleValue::new(format.name());
        match format {
            Format::Spark => value.help("for Spark 4.1 and later"),
            Format::SparkV1 => value.help("for every Spark"),
            Format::RocksDbLegacy => value.help("for a format_version below 5"),
            _ => value,
        }
    };
    PossibleValuesParser::new(Format::KNOWN.iter().map(value))
        .try_map(|name| name.parse::<Format>())
}

fn key_type(spelling: Spelling) -> KeyType {
    match spelling {
        Spelling::Text => KeyType::Text,
        Spelling::Hex => KeyType::Hex,
        Spelling::Int => KeyType::Int,
        Spelling::Int32 => KeyType::Int32,
        Spelling::Utf16 => KeyType::Utf16,
    }
}

/// Reads keys as text, since each format turns text into bytes in its own way.
fn stream(keys: &Keys, mut options: Options, spelling: Spelling) -> Result<Stream<()>> {
    options.trim |= !matches!(spelling, Spelling::Text | Spelling::Utf16);
    Stream::plain(keys.sources(), &options)
}

/// What a file of another system holds.
pub enum Foreign {
    Filter(Format, Filter),
    Column(ParquetColumn),
}

impl Foreign {
    /// Gives nothing if the file is left to be a Bloomwire filter.
    pub fn open(
        file: &Stored,
        format: Option<Format>,
        column: Option<&Column>,
        spelling: Spelling,
    ) -> Result<Option<Self>> {
        let open = || -> Result<_> {
            if matches!(format, None | Some(Format::Parquet))
                && ParquetColumn::is_parquet_file(file.bytes())
            {
                let name = column.context("this is a Parquet file; name a column with --column")?;
                let file = File::open(&file.path)?;
                let column = ParquetColumn::open(&file, &name.to_string(), key_type(spelling))?;
                return Ok(Some(Self::Column(column)));
            }
            let read = |format| {
                Ok(Self::Filter(
                    format,
                    Filter::from_bytes(format, file.bytes())?,
                ))
            };
            format.map(read).transpose()
        };
        open().with_context(|| file.path.display().to_string())
    }

    /// Gives `visit` each batch of keys, and whether each key may be present.
    pub fn query(
        &self,
        keys: &Keys,
        spelling: Spelling,
        mut visit: impl FnMut(&Batch, &[bool]) -> Result<()>,
    ) -> Result<()> {
        let mut options = keys.options.clone();
        if let Self::Column(column) = self {
            options = options.beside_column(&keys.files);
            let bare = column
                .filters()
                .iter()
                .filter(|filter| filter.is_none())
                .count();
            if bare > 0 {
                terminal::warn(format_args!(
                    "{bare} of {} row groups have no filter for this column, so every key may be \
                     present",
                    column.filters().len()
                ));
            }
        }
        let (key_type, mut buffer, mut answers) = (key_type(spelling), Vec::new(), Vec::new());
        stream(keys, options, spelling)?
            .prints()
            .for_each(|batch, ()| {
                answers.clear();
                for (index, text) in batch.spellings().enumerate() {
                    let answer = match self {
                        Self::Column(column) => column.contains(text),
                        Self::Filter(format, filter) => key_type
                            .encode(*format, text, &mut buffer)
                            .map(|key| filter.contains(key)),
                    };
                    answers.push(answer.with_context(|| batch.place(index))?);
                }
                visit(batch, &answers)
            })
    }
}
