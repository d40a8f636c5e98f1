//! Takes one column from a Parquet file, a page at a time.

mod values;

use std::fs::File;
use std::io::{self, Read};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, anyhow, bail, ensure};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArrayType, DataType, FixedLenByteArrayType, Int32Type, Int64Type};
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::SchemaDescriptor;

use super::batch::{Batch, Keyless, Origin};
use super::bytes::{CHUNK, positions, quote_all};
use super::options::{Column, Options, Purpose};
use values::{Meaning, Values};

/// The rows decoded at once, if they are numbers.
const NUMBERS: usize = CHUNK / 8;
/// The same for strings, each of which keeps its whole page in memory.
const STRINGS: usize = 64;

pub struct Parquet {
    file: SerializedFileReader<File>,
    column: usize,
    values: Values,
    next_group: usize,
    /// What is left of the current row group.
    chunk: Option<Box<dyn Chunk>>,
    rows: Rows,
    /// The bytes of the file that stand for a row, and where to count them.
    progress: (f64, Arc<AtomicU64>),
    ended: bool,
}

/// The rows read so far.
#[derive(Default)]
struct Rows {
    count: u64,
    /// What `count` must be at the end of the row group.
    promised: u64,
    nulls: Keyless,
}

/// The decoder panics on some damaged files, which is then their error.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    outcome.unwrap_or_else(|_| Err(anyhow!("the Parquet file is damaged")))
}

/// Reads the footer, and finds the column in it.
fn footer(file: File, options: &Options) -> Result<(SerializedFileReader<File>, usize)> {
    let file = guarded(|| SerializedFileReader::new(file).context("cannot read its footer"))?;
    let column = find(schema(&file), options.column.as_ref())?;
    Ok((file, column))
}

fn schema(file: &SerializedFileReader<File>) -> &SchemaDescriptor {
    file.metadata().file_metadata().schema_descr()
}

fn find(schema: &SchemaDescriptor, column: Option<&Column>) -> Result<usize> {
    let names: Vec<_> = schema.columns().iter().map(|c| c.path().string()).collect();
    let listed = quote_all(&names);
    let column = column.with_context(|| {
        format!(
            "this is a Parquet file, so choose its keys with --column. Its columns are {listed}"
        )
    })?;
    let named = positions(names.iter().map(String::as_bytes), &column.to_string());
    match (&named[..], column) {
        (&[index], _) => Ok(index),
        (&[one, other, ..], _) => bail!(
            "columns {} and {} are both called \"{column}\"; give one's number",
            one + 1,
            other + 1
        ),
        ([], &Column::Index(index)) if index < names.len() => Ok(index),
        ([], _) => bail!("no column is called \"{column}\". Its columns are {listed}"),
    }
}

impl Parquet {
    /// Starts to read `file`, and adds its share of the file to `progress` for each row read.
    pub fn open(file: File, options: &Options, progress: Arc<AtomicU64>) -> Result<Self> {
        let size = file.metadata()?.len();
        let (file, column) = footer(file, options)?;
        ensure!(
            !options.keep_rows || options.purpose == Purpose::Dedup,
            "--rows prints the rows of CSV, TSV and JSON lines, and this is a Parquet file; \
             without it the keys are printed"
        );
        let rows = file.metadata().file_metadata().num_rows().max(1);
        Ok(Self {
            values: Values::new(&schema(&file).column(column), options)?,
            file,
            column,
            next_group: 0,
            chunk: None,
            rows: Rows::default(),
            progress: (size as f64 / rows as f64, progress),
            ended: false,
        })
    }

    /// Reads a pipe, through a temporary file, since the footer comes last.
    pub fn spool(mut input: impl Read, options: &Options) -> Result<Self> {
        let failure =
            "cannot copy the Parquet data to a temporary file (TMPDIR chooses the folder)";
        let mut file = tempfile::tempfile().context(failure)?;
        io::copy(&mut input, &mut file).context(failure)?;
        let parquet = Self::open(file, options, Arc::default())?;
        ensure!(
            options.purpose != Purpose::BuildUntyped || !parquet.values.meaning.is_integer(),
            "the column holds integers, which a pipe or a compressed file shows too late; pass \
             --key-type int, or --key-type text for their digits"
        );
        Ok(parquet)
    }

    /// Whether the column holds integers, and how many values, if the footer says.
    pub fn survey(file: File, options: &Options) -> Result<(bool, Option<u64>)> {
        let (file, column) = footer(file, options)?;
        let descriptor = schema(&file).column(column);
        let count = |sum: u64, group: &RowGroupMetaData| {
            let nulls = match descriptor.max_def_level() {
                0 => 0,
                _ => group
                    .columns()
                    .get(column)?
                    .statistics()?
                    .null_count_opt()?,
            };
            sum.checked_add(u64::try_from(group.num_rows()).ok()?.checked_sub(nulls)?)
        };
        let count = file.metadata().row_groups().iter().try_fold(0, count);
        Ok((Meaning::of(&descriptor)?.is_integer(), count))
    }

    pub fn read(&mut self, batch: &mut Batch) -> Result<bool> {
        if self.ended {
            return Ok(false);
        }
        let before = self.rows.count;
        batch.origin = Origin::Parquet { first: before + 1 };
        guarded(|| self.fill(batch)).with_context(|| format!("row {}", self.rows.count + 1))?;
        let (row_bytes, progress) = &self.progress;
        let bytes = (self.rows.count - before) as f64 * row_bytes;
        progress.fetch_add(bytes as u64, Ordering::Relaxed);
        Ok(true)
    }

    fn fill(&mut self, batch: &mut Batch) -> Result<()> {
        if let Some(chunk) = &mut self.chunk {
            if chunk.fill(self.values, &mut self.rows, batch)? {
                return Ok(());
            }
            self.chunk = None;
            ensure!(
                self.rows.count == self.rows.promised,
                "the Parquet file is damaged: its footer has this row group end at row {}",
                self.rows.promised
            );
        }
        let descriptor = schema(&self.file).column(self.column);
        if self.next_group == self.file.num_row_groups() {
            self.ended = true;
            let what = format_args!("a null in column {}", descriptor.path());
            self.rows.nulls.report(what, batch);
            return Ok(());
        }
        let group = self.file.get_row_group(self.next_group)?;
        self.next_group += 1;
        self.rows.promised += u64::try_from(group.metadata().num_rows())?;
        let level = descriptor.max_def_level();
        self.chunk = Some(match group.get_column_reader(self.column)? {
            ColumnReader::Int32ColumnReader(reader) => Decoded::boxed(reader, level),
            ColumnReader::Int64ColumnReader(reader) => Decoded::boxed(reader, level),
            ColumnReader::ByteArrayColumnReader(reader) => Decoded::boxed(reader, level),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => Decoded::boxed(reader, level),
            _ => bail!("the column's logical type does not suit its physical one"),
        });
        Ok(())
    }
}

/// A column in one row group, whatever its physical type.
trait Chunk: Send {
    /// Adds a batch's worth of keys, and gives false once there are no more.
    fn fill(&mut self, values: Values, rows: &mut Rows, batch: &mut Batch) -> Result<bool>;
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
    fn fill(&mut self, values: Values, rows: &mut Rows, batch: &mut Batch) -> Result<bool> {
        while batch.text.bytes.len() < CHUNK && batch.len() < NUMBERS {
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
                rows.nulls.add(rows.count + 1);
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
