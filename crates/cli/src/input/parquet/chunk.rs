//! Decodes a column in one row group.

use anyhow::{Result, bail, ensure};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArrayType, DataType, FixedLenByteArrayType, Int32Type, Int64Type};

use super::values::{Meaning, Values};
use crate::input::batch::{Batch, Origin};
use crate::input::bytes::{CHUNK, MAX_LINE};
use crate::input::keyless::Keyless;

/// The rows decoded at once, if they are numbers.
const NUMBERS: usize = CHUNK / 8;
/// The same for strings, each of which keeps its whole page in memory.
const STRINGS: usize = 64;

/// The rows read so far.
#[derive(Default)]
pub struct Rows {
    pub count: u64,
    /// What `count` must be at the end of the row group.
    pub promised: u64,
    pub nulls: Keyless,
}

/// `level` is that of a row that has a value.
pub fn open(reader: ColumnReader, level: i16) -> Result<Box<dyn Chunk>> {
    Ok(match reader {
        ColumnReader::Int32ColumnReader(reader) => Decoded::boxed(reader, level),
        ColumnReader::Int64ColumnReader(reader) => Decoded::boxed(reader, level),
        ColumnReader::ByteArrayColumnReader(reader) => Decoded::boxed(reader, level),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => Decoded::boxed(reader, level),
        _ => bail!("the column's logical type does not suit its physical one"),
    })
}

/// A column in one row group, whatever its physical type.
pub trait Chunk: Send {
    /// Adds the `wanted` number of keys, or else a batch's worth, and gives false once there are no more.
    fn fill(
        &mut self,
        values: Values,
        rows: &mut Rows,
        batch: &mut Batch,
        wanted: Option<usize>,
    ) -> Result<bool>;
}

/// A physical type that can be a key.
trait Stored: DataType {
    const STEP: usize;

    fn push(value: &Self::T, values: Values, batch: &mut Batch) -> Result<()>;

    /// Adds many values at once, if there is a quicker way than one by one.
    fn push_all(_: &[Self::T], _: Values, _: &mut Batch) -> bool {
        false
    }
}

macro_rules! stored {
    (numbers: $($number:ty),*; strings: $($string:ty),*) => {
        $(impl Stored for $number {
            const STEP: usize = NUMBERS;

            fn push(value: &Self::T, values: Values, batch: &mut Batch) -> Result<()> {
                match values.meaning {
                    Meaning::Unsigned => values.push_number(value.cast_unsigned().into(), batch),
                    _ => values.push_number((*value).into(), batch),
                }
            }

            fn push_all(all: &[Self::T], values: Values, batch: &mut Batch) -> bool {
                match (values.are_bare(), values.meaning) {
                    (false, _) => return false,
                    (true, Meaning::Unsigned) => batch.push_integers(all, |n| n.cast_unsigned().into()),
                    (true, _) => batch.push_integers(all, |n| i64::from(n).cast_unsigned()),
                }
                true
            }
        })*
        $(impl Stored for $string {
            const STEP: usize = STRINGS;

            fn push(value: &Self::T, values: Values, batch: &mut Batch) -> Result<()> {
                values.push_bytes(value.data(), batch)
            }
        })*
    };
}

stored!(numbers: Int32Type, Int64Type; strings: ByteArrayType, FixedLenByteArrayType);

/// Rows that are decoded and wait for a batch.
struct Decoded<T: DataType> {
    reader: ColumnReaderImpl<T>,
    /// The level of a row that has a value.
    present: i16,
    levels: Vec<i16>,
    values: Vec<T::T>,
    rows: std::ops::Range<usize>,
    next_value: usize,
}

impl<T: Stored> Decoded<T> {
    fn boxed(reader: ColumnReaderImpl<T>, present: i16) -> Box<dyn Chunk> {
        Box::new(Self {
            reader,
            present,
            levels: Vec::new(),
            values: Vec::new(),
            rows: 0..0,
            next_value: 0,
        })
    }
}

impl<T: Stored> Chunk for Decoded<T> {
    fn fill(
        &mut self,
        values: Values,
        rows: &mut Rows,
        batch: &mut Batch,
        wanted: Option<usize>,
    ) -> Result<bool> {
        let has_room = |batch: &Batch| match wanted {
            Some(wanted) => batch.len() < wanted,
            None => batch.text.bytes.len() < CHUNK && batch.len() < NUMBERS,
        };
        while has_room(batch) {
            ensure!(
                batch.text.bytes.len() < 64 * MAX_LINE,
                "the values are too long to be parts of keys"
            );
            let Some(row) = self.rows.next() else {
                self.levels.clear();
                self.values.clear();
                let levels = Some(&mut self.levels);
                let (count, ..) =
                    self.reader
                        .read_records(T::STEP, levels, None, &mut self.values)?;
                if count == 0 {
                    return Ok(false);
                }
                if batch.is_empty()
                    && count == self.values.len()
                    && T::push_all(&self.values, values, batch)
                {
                    batch.origin = Origin::Parquet {
                        first: rows.count + 1,
                    };
                    rows.count += count as u64;
                    break;
                }
                (self.rows, self.next_value) = (0..count, 0);
                continue;
            };
            if self
                .levels
                .get(row)
                .is_some_and(|&level| level < self.present)
            {
                if values.are_parts {
                    batch.text.push(b"");
                    batch.places.push(rows.count + 1);
                } else {
                    rows.nulls.add(rows.count + 1);
                }
            } else {
                T::push(&self.values[self.next_value], values, batch)?;
                self.next_value += 1;
                batch.places.push(rows.count + 1);
            }
            rows.count += 1;
        }
        Ok(true)
    }
}
