//! Takes one column from the rows of a CSV or TSV table.

use std::io::{BufRead, BufReader, Cursor, Read};

use anyhow::{Result, bail, ensure};
use csv_core::ReadFieldResult;
use memchr::{memchr, memchr_iter};

use super::batch::{Batch, Origin};
use super::header::{self, Header, without_line_ends};
use super::source::Text;
use super::{CHUNK, Column, MAX_LINE, Options};

pub(super) struct Table {
    text: Text,
    parser: csv_core::Reader,
    row: Row,
    rules: Rules,
    /// The line on which the text of `row` starts.
    line: u64,
    started: bool,
    ended: bool,
}

/// What has been parsed of the current row.
#[derive(Default)]
struct Row {
    text: Vec<u8>,
    key: Vec<u8>,
    cell: usize,
    /// The number of cells up to the last that is not empty.
    width: usize,
}

struct Rules {
    delimiter: u8,
    column: usize,
    header: Option<Header>,
    quotes: bool,
    keep_rows: bool,
    /// The number of rows that have something in them but no key, and the line of the first.
    keyless: Option<(u64, u64)>,
}

impl Table {
    pub fn new(mut text: Text, column: &Column, options: &Options) -> Result<Self> {
        let layout = header::layout(&mut text, column, options)?;
        let text = Cursor::new(layout.body).chain(text);
        Ok(Self {
            text: Box::new(BufReader::with_capacity(CHUNK, text)),
            parser: csv_core::ReaderBuilder::new()
                .delimiter(layout.delimiter)
                .quoting(!options.no_quotes)
                .build(),
            row: Row::default(),
            rules: Rules {
                delimiter: layout.delimiter,
                column: layout.column,
                header: layout.header,
                quotes: !options.no_quotes,
                keep_rows: options.keep_rows,
                keyless: None,
            },
            line: layout.line,
            started: false,
            ended: false,
        })
    }

    /// Parses what one read brings. The row that it ends in goes to a later batch.
    pub fn read(&mut self, batch: &mut Batch) -> Result<bool> {
        if self.ended {
            return Ok(false);
        }
        batch.origin = Origin::Table;
        if !std::mem::replace(&mut self.started, true) {
            batch.header = self.rules.header.as_ref().map(|header| header.text.clone());
        }
        let mut input = self.text.fill_buf()?;
        let count = input.len();
        self.ended = count == 0;
        let row = &mut self.row;
        let mut cell = [0; 1024];
        while self.ended || !input.is_empty() {
            let (state, read, written) = self.parser.read_field(input, &mut cell);
            let mut text = &input[..read];
            input = &input[read..];
            while let (true, [end @ (b'\r' | b'\n'), rest @ ..]) = (row.text.is_empty(), text) {
                self.line += u64::from(*end == b'\n');
                text = rest;
            }
            row.text.extend_from_slice(text);
            ensure!(
                row.text.len() <= MAX_LINE + "\n".len(),
                "line {}: the row is longer than 16 MiB, the limit; is a quote left open?",
                self.line
            );
            if row.cell == self.rules.column {
                row.key.extend_from_slice(&cell[..written]);
            }
            if !cell[..written].trim_ascii_start().is_empty() {
                row.width = row.cell + 1;
            }
            match state {
                ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
                ReadFieldResult::End => break,
                ReadFieldResult::Field { record_end: false } => row.cell += 1,
                ReadFieldResult::Field { record_end: true } => {
                    self.rules.take(row, self.line, batch)?;
                    self.line += memchr_iter(b'\n', &row.text).count() as u64;
                    empty(&mut row.text);
                    empty(&mut row.key);
                    (row.cell, row.width) = (0, 0);
                }
            }
        }
        self.text.consume(count);
        if let (true, Some((rows, line))) = (self.ended, self.rules.keyless) {
            batch.warnings.push(format!(
                "{}: skipped rows with nothing in column {}: {rows}, the first on line {line}",
                batch.source,
                self.rules.column + 1
            ));
        }
        Ok(true)
    }
}

impl Rules {
    fn take(&mut self, row: &mut Row, line: u64, batch: &mut Batch) -> Result<()> {
        let text = without_line_ends(&row.text);
        ensure!(
            !self.quotes || quotes_close(text, self.delimiter),
            "line {line}: a cell starts with a quote but does not end with one; if quotes are \
             ordinary characters in this table, pass --no-quotes"
        );
        if row.width == 0 {
            return Ok(());
        }
        match &self.header {
            // Exports joined end to end repeat their header.
            Some(header) if header.cells > 1 && header.text == text => return Ok(()),
            Some(header) if row.width > header.cells => bail!(
                "line {line} has {} cells but the header has {}, so its key is in doubt; put \
                 quotes around cells that hold {:?}, or choose another --delimiter",
                row.width,
                header.cells,
                char::from(self.delimiter)
            ),
            _ => {}
        }
        if row.key.is_empty() {
            self.keyless.get_or_insert((0, line)).0 += 1;
            return Ok(());
        }
        batch.text.push(&row.key);
        // So that the longest row is never held four times over.
        empty(&mut row.key);
        batch.row_lines.push(line);
        if self.keep_rows {
            batch.rows.push(text);
        }
        Ok(())
    }
}

fn empty(buffer: &mut Vec<u8>) {
    buffer.clear();
    buffer.shrink_to(CHUNK);
}

/// Whether each quoted cell ends at its closing quote. The parser never fails, so without this
/// check one stray quote would silently swallow the rows below it.
fn quotes_close(mut row: &[u8], delimiter: u8) -> bool {
    if memchr(b'"', row).is_none() {
        return true;
    }
    loop {
        let quoted = row.starts_with(b"\"");
        // A doubled quote closes the text and opens it again.
        while let [b'"', inside @ ..] = row {
            let Some(close) = memchr(b'"', inside) else {
                return false;
            };
            row = &inside[close + 1..];
        }
        let end = memchr(delimiter, row);
        if quoted && !row[..end.unwrap_or(row.len())].trim_ascii().is_empty() {
            return false;
        }
        match end {
            Some(end) => row = &row[end + 1..],
            None => return true,
        }
    }
}
