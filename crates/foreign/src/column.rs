//! The filters of one column in a whole Parquet file.

mod calendar;
mod value;

use std::fs::File;

use bytes::Bytes;
use parquet::bloom_filter::Sbbf;
use parquet::errors::ParquetError;
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::file::reader::{ChunkReader, Length};
use parquet::schema::types::SchemaDescriptor;

pub use self::calendar::ParquetCalendar;
use self::value::{Probe, ValueType};
use crate::bits::Bits;
use crate::error::require;
use crate::parquet::{FILE_MAGIC, SplitBlock};
use crate::{Error, Filter, KeyType};

/// Answers whether a column of a Parquet file may hold a value, from its filters alone.
///
/// ```
/// use bloomwire_foreign::{KeyType, ParquetColumn};
///
/// let file = std::fs::File::open("tests/fixtures/parquet/int64.parquet")?;
/// let column = ParquetColumn::open(&file, "k", KeyType::Text)?;
/// assert!(column.contains(b"-42")?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct ParquetColumn {
    value_type: ValueType,
    filters: Vec<Option<Filter>>,
}

impl ParquetColumn {
    /// Whether a file that starts with these bytes (four are enough) is a whole Parquet file.
    pub fn is_parquet_file(start: &[u8]) -> bool {
        // The second is a file with an encrypted footer, which `open` refuses by name.
        start.starts_with(FILE_MAGIC) || start.starts_with(b"PARE")
    }

    /// Reads the footer and the column's filters, and no data pages. A nested column is named by
    /// its dotted path; letter case counts only where two names differ by nothing else.
    ///
    /// With [`KeyType::Text`], values are spelled as the column's type suggests: `-7`, `2.50`,
    /// `2024-02-29`. [`KeyType::Hex`] gives the stored bytes of a byte-array column, and the
    /// integer key types give the stored number of an integer, date or time column.
    pub fn open(file: &File, name: &str, key_type: KeyType) -> Result<Self, Error> {
        Self::read(file, name, key_type)
    }

    /// As [`open`](Self::open), for a file that is in memory or mapped.
    pub fn from_bytes(file: &[u8], name: &str, key_type: KeyType) -> Result<Self, Error> {
        Self::read(&InMemory(file), name, key_type)
    }

    fn read(file: &impl ChunkReader, name: &str, key_type: KeyType) -> Result<Self, Error> {
        let metadata = ParquetMetaDataReader::new()
            .parse_and_finish(file)
            .map_err(unreadable)?;
        let schema = metadata.file_metadata().schema_descr();
        let index = find_column(schema, name)?;
        let value_type = ValueType::of(&schema.column(index), key_type, metadata.file_metadata())?;
        let (mut filters, mut unclaimed) = (Vec::new(), file.len());
        for group in metadata.row_groups() {
            let chunk = group.column(index);
            let overrun =
                || Error::Malformed("the filters claim more bytes than the file has".into());
            if i64::from(chunk.bloom_filter_length().unwrap_or(0)) > unclaimed as i64 {
                return Err(overrun());
            }
            let Some(stored) = Sbbf::read_from_column_chunk(chunk, file).map_err(unreadable)?
            else {
                filters.push(None);
                continue;
            };
            let mut bits = Vec::new();
            stored.write_bitset(&mut bits).map_err(unreadable)?;
            unclaimed = unclaimed
                .checked_sub(bits.len() as u64)
                .ok_or_else(overrun)?;
            filters.push(Some(Filter(Box::new(SplitBlock::from_bits(Bits(bits))?))));
        }
        Ok(Self {
            value_type,
            filters,
        })
    }

    /// Whether the column holds bytes with no stated meaning, so that text may not spell its values.
    pub fn is_binary(&self) -> bool {
        self.value_type.is_binary
    }

    /// Each row group's filter, if it has one.
    pub fn filters(&self) -> &[Option<Filter>] {
        &self.filters
    }

    /// The numbers of the row groups that may hold the value that `text` spells. One without a
    /// filter always may. Text that spells no value of the column's type is an error.
    pub fn row_groups(&self, text: &[u8]) -> Result<impl Iterator<Item = usize>, Error> {
        let probe = self.value_type.probe(text)?;
        let may_hold = move |filter: &Filter| match &probe {
            Probe::One(key) => filter.contains(key),
            Probe::Either(keys) => keys.iter().any(|key| filter.contains(key)),
            Probe::Undecidable => true,
        };
        Ok(
            (0..self.filters.len())
                .filter(move |&i| self.filters[i].as_ref().is_none_or(&may_hold)),
        )
    }

    /// Whether any row group may hold the value that `text` spells.
    pub fn contains(&self, text: &[u8]) -> Result<bool, Error> {
        Ok(self.row_groups(text)?.next().is_some())
    }
}

struct InMemory<'a>(&'a [u8]);

impl Length for InMemory<'_> {
    fn len(&self) -> u64 {
        self.0.len() as u64
    }
}

impl<'a> ChunkReader for InMemory<'a> {
    type T = &'a [u8];

    fn get_read(&self, start: u64) -> Result<&'a [u8], ParquetError> {
        let rest = usize::try_from(start)
            .ok()
            .and_then(|start| self.0.get(start..));
        rest.ok_or_else(past_the_end)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        let bytes = self.get_read(start)?.get(..length);
        bytes.map(Bytes::copy_from_slice).ok_or_else(past_the_end)
    }
}

fn past_the_end() -> ParquetError {
    ParquetError::EOF("the footer points past the end of the file".into())
}

fn unreadable(error: ParquetError) -> Error {
    Error::ParquetFile(error.to_string())
}

fn find_column(schema: &SchemaDescriptor, name: &str) -> Result<usize, Error> {
    let paths: Vec<String> = schema
        .columns()
        .iter()
        .map(|column| column.path().string())
        .collect();
    let folded = name.to_lowercase();
    // Closest first. The last lets `tags` stand for a list's only leaf, `tags.list.element`.
    let rules: [&dyn Fn(&str) -> bool; 3] = [
        &|path| path == name,
        &|path| path.to_lowercase() == folded,
        &|path| {
            path.to_lowercase()
                .strip_prefix(&folded)
                .is_some_and(|rest| rest.starts_with('.'))
        },
    ];
    for rule in rules {
        let (found, names): (Vec<usize>, Vec<&String>) = paths
            .iter()
            .enumerate()
            .filter(|(_, path)| rule(path))
            .unzip();
        require!(
            found.len() <= 1,
            Parameter,
            "the column {name:?} could be any of {names:?}"
        );
        if let Some(&index) = found.first() {
            return Ok(index);
        }
    }
    Err(Error::Parameter(format!(
        "there is no column {name:?}; the columns are {paths:?}"
    )))
}
