//! Reads a Parquet file's footer, and finds a column in it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::panic::{self, AssertUnwindSafe};

use anyhow::{Context, Result, anyhow, bail, ensure};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::SchemaDescriptor;

use crate::input::bytes::{positions, quote_all};
use crate::input::column::Column;
use crate::input::options::Options;

const DECRYPT: &str = "export the column with a program that has its key";

/// The decoder panics on some damaged files, which is then their error.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    outcome.unwrap_or_else(|_| Err(anyhow!("the Parquet file is damaged")))
}

/// Reads the footer, and finds the columns in it, of which there is at least one.
pub fn read(file: File, options: &Options) -> Result<(SerializedFileReader<File>, Vec<usize>)> {
    let (raw, mut magic) = (file.try_clone()?, [0; 4]);
    let _too_short = read_at(&raw, SeekFrom::End(-4), &mut magic);
    ensure!(
        &magic != b"PARE",
        "the Parquet file is encrypted; {DECRYPT}"
    );
    let file = guarded(|| SerializedFileReader::new(file).context("cannot read its footer"))?;
    let others = options.columns.iter().skip(1).map(Some);
    let columns = [options.column()].into_iter().chain(others);
    let columns = columns.map(|column| {
        let column = find(schema(&file), column)?;
        check_plain(&raw, &file, column).map(|()| column)
    });
    let columns = columns.collect::<Result<_>>()?;
    Ok((file, columns))
}

fn check_plain(raw: &File, file: &SerializedFileReader<File>, column: usize) -> Result<()> {
    // The decoder does not say which columns are encrypted. Their pages start with a length of four
    // bytes, where a plain page's header has no two zeros.
    let mut start = [1; 4];
    if let Some(chunk) = file
        .metadata()
        .row_groups()
        .first()
        .and_then(|group| group.columns().get(column))
        && chunk.num_values() > 0
        && let Ok(offset) = chunk
            .dictionary_page_offset()
            .unwrap_or(chunk.data_page_offset())
            .try_into()
    {
        let _damaged = read_at(raw, SeekFrom::Start(offset), &mut start);
    }
    ensure!(
        !matches!(start, [1..=255, _, 0, 0]),
        "the column is encrypted; {DECRYPT}"
    );
    Ok(())
}

fn read_at(mut file: &File, place: SeekFrom, bytes: &mut [u8]) -> io::Result<()> {
    file.seek(place)?;
    file.read_exact(bytes)
}

pub fn schema(file: &SerializedFileReader<File>) -> &SchemaDescriptor {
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
