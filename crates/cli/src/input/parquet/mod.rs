//! Takes one column from a Parquet file, a page at a time.

mod chunk;
mod footer;
mod values;

use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, ensure};
use bloomwire_foreign::ParquetCalendar;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};

use super::batch::{Batch, Origin};
use super::options::{Options, Purpose};
use chunk::{Chunk, Rows};
use footer::{guarded, schema};
use values::{Meaning, Values};

pub struct Parquet {
    file: SerializedFileReader<File>,
    /// The column of the keys, or of each of their parts.
    columns: Vec<(usize, Values)>,
    next_group: usize,
    /// What is left of each of those in the current row group.
    chunks: Vec<Box<dyn Chunk>>,
    rows: Rows,
    /// The bytes of the file that stand for a row, and where to count them.
    progress: (f64, Arc<AtomicU64>),
    ended: bool,
}

impl Parquet {
    /// Starts to read `file`, and adds its share of the file to `progress` for each row read.
    pub fn open(file: File, options: &Options, progress: Arc<AtomicU64>) -> Result<Self> {
        let size = file.metadata()?.len();
        let (file, columns) = footer::read(file, options)?;
        ensure!(
            !options.keep_rows || options.purpose == Purpose::Dedup,
            "--rows prints the rows of CSV, TSV and JSON, and this is a Parquet file; \
             without it the keys are printed"
        );
        let calendar = ParquetCalendar::of_dates(file.metadata().file_metadata());
        let rows = file.metadata().file_metadata().num_rows().max(1);
        let values = |at| {
            Ok((
                at,
                Values::new(&schema(&file).column(at), calendar, options)?,
            ))
        };
        Ok(Self {
            columns: columns.into_iter().map(values).collect::<Result<_>>()?,
            file,
            next_group: 0,
            chunks: Vec::new(),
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
            !options.type_by_column
                || options.has_parts()
                || !parquet.columns[0].1.meaning.is_integer(),
            "the column holds integers, which a pipe or a compressed file shows too late; pass \
             --key-type int, or --key-type text for their digits"
        );
        Ok(parquet)
    }

    /// Whether the column holds integers, and how many values, if the footer says.
    pub fn survey(file: File, options: &Options) -> Result<(bool, Option<u64>)> {
        let (file, columns) = footer::read(file, options)?;
        let [column] = columns[..] else {
            return Ok((false, None));
        };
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
        let (column, values) = self.columns[0];
        if let [first, others @ ..] = &mut self.chunks[..] {
            let before = self.rows.count;
            let more = first.fill(values, &mut self.rows, batch, None)?;
            for (index, (chunk, column)) in (1..).zip(others.iter_mut().zip(&self.columns[1..])) {
                let (wanted, mut rows) = (batch.len(), Rows::default());
                rows.count = before;
                chunk.fill(column.1, &mut rows, batch.part(index), Some(wanted))?;
                ensure!(
                    rows.count == self.rows.count,
                    "the Parquet file is damaged: its columns differ in length"
                );
            }
            if more {
                return Ok(());
            }
            self.chunks.clear();
            ensure!(
                self.rows.count == self.rows.promised,
                "the Parquet file is damaged: its footer has this row group end at row {}",
                self.rows.promised
            );
        }
        let descriptor = schema(&self.file).column(column);
        if self.next_group == self.file.num_row_groups() {
            self.ended = true;
            let what = format_args!("a null in column {}", descriptor.path());
            self.rows.nulls.report(what, batch);
            return Ok(());
        }
        let group = self.file.get_row_group(self.next_group)?;
        self.next_group += 1;
        self.rows.promised += u64::try_from(group.metadata().num_rows())?;
        for &(column, _) in &self.columns {
            let level = schema(&self.file).column(column).max_def_level();
            (self.chunks).push(chunk::open(group.get_column_reader(column)?, level)?);
        }
        Ok(())
    }
}
