//! Finds a table's delimiter, its header and the wanted column, from the first rows.

use anyhow::{Result, bail, ensure};
use bstr::ByteSlice;
use csv::ByteRecord;

use super::batch::quote;
use super::source::Text;
use super::spelling::trim;
use super::{Column, Options};

/// The header must start within this many rows that are not empty.
const MAX_ROWS: usize = 32;
/// The header must end within this many bytes.
const MAX_HEAD: usize = 1 << 20;

/// How to read a table's rows.
pub(super) struct Layout {
    pub delimiter: u8,
    pub column: usize,
    pub header: Option<Header>,
    /// What has been read of the rows below the header, and the line on which that starts.
    pub body: Vec<u8>,
    pub line: u64,
}

pub(super) struct Header {
    pub text: Vec<u8>,
    pub cells: usize,
}

/// One way to read a row near the top.
struct Row {
    delimiter: u8,
    cells: ByteRecord,
    start: usize,
    end: usize,
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = &[u8]> {
        self.cells.iter().map(trim).filter(|cell| !cell.is_empty())
    }

    /// The columns called `name`: those in its letter case, or else those in any.
    fn columns(&self, name: &str) -> Vec<usize> {
        let find = |is_match: &dyn Fn(&[u8]) -> bool| -> Vec<usize> {
            (0..self.cells.len())
                .filter(|&at| is_match(trim(&self.cells[at])))
                .collect()
        };
        let exact = find(&|cell| cell == name.as_bytes());
        if !exact.is_empty() {
            return exact;
        }
        let name = name.to_lowercase();
        find(&|cell| cell.to_str_lossy().to_lowercase() == name)
    }
}

/// The start of a table, read no further than is needed.
struct Head<'a> {
    text: &'a mut Text,
    options: &'a Options,
    bytes: Vec<u8>,
    /// The whole rows that are not empty, as each possible delimiter cuts them, from the top.
    rows: Vec<Row>,
    /// Whether reading on would show no more rows that could be the header.
    complete: bool,
}

impl<'a> Head<'a> {
    fn new(text: &'a mut Text, options: &'a Options) -> Self {
        Self {
            text,
            options,
            bytes: Vec::new(),
            rows: Vec::new(),
            complete: false,
        }
    }

    fn read_more(&mut self) -> Result<()> {
        let more = self.text.fill_buf()?;
        let count = more.len();
        self.bytes.extend_from_slice(more);
        self.text.consume(count);
        self.complete = count == 0 || self.bytes.len() > MAX_HEAD;
        // This empty line turns a last row into a whole one.
        if count == 0 {
            self.bytes.push(b'\n');
        }
        if self.complete
            || self.bytes[self.bytes.len() - count..]
                .find_byteset(b"\r\n")
                .is_some()
        {
            self.rows.clear();
            let given = self.options.delimiter.as_slice();
            let mut settled = usize::MAX;
            for &delimiter in if given.is_empty() { b",;\t" } else { given } {
                settled = settled.min(self.cut(delimiter)?);
            }
            self.complete |= settled == usize::MAX;
            // A row waits until it is whole under every delimiter, so that the choice between
            // them does not depend on how a pipe cuts the bytes.
            self.rows.retain(|row| self.complete || row.start < settled);
            self.rows
                .sort_by_key(|row| (row.start, usize::MAX - row.cells.len()));
        }
        Ok(())
    }

    /// Gives the start of the unfinished row, or `usize::MAX` if there are rows enough.
    fn cut(&mut self, delimiter: u8) -> Result<usize> {
        // A row that takes in this last byte is unfinished.
        let bytes = std::io::Read::chain(self.bytes.as_slice(), &b"x"[..]);
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .quoting(!self.options.no_quotes)
            .has_headers(false)
            .flexible(true)
            .from_reader(bytes);
        let mut cells = ByteRecord::new();
        let (mut start, mut count) = (0, 0);
        while count < MAX_ROWS && reader.read_byte_record(&mut cells)? {
            let end = reader.position().byte() as usize;
            let Some(text) = self.bytes.get(start..end) else {
                break;
            };
            if text.iter().any(|byte| !b",;\t \"\r\n".contains(byte)) {
                let cells = cells.clone();
                self.rows.push(Row {
                    delimiter,
                    cells,
                    start,
                    end,
                });
                count += 1;
            }
            start = end;
        }
        Ok(if count == MAX_ROWS { usize::MAX } else { start })
    }

    /// The header, once that is beyond doubt.
    fn header(&self, name: &str) -> Option<&Row> {
        let has_name = |row: &&Row| !row.columns(name).is_empty();
        let first = self.rows.iter().find(has_name)?;
        if first.filled().count() > 1 {
            return Some(first);
        }
        // A name alone in its row is a title if the next row has the name too.
        let mut below = self
            .rows
            .iter()
            .filter(|row| row.start >= first.end)
            .peekable();
        let Some(next) = below.peek().map(|row| row.start) else {
            return self.complete.then_some(first);
        };
        let header = below.take_while(|row| row.start == next).find(has_name);
        header
            .filter(|row| row.filled().count() > 1)
            .or(Some(first))
    }

    /// Names the cells of the first of the widest rows, which is the likeliest header.
    fn list_columns(mut self) -> Result<String> {
        while !self.complete {
            self.read_more()?;
        }
        Ok(
            match self
                .rows
                .iter()
                .rev()
                .max_by_key(|row| row.filled().count())
            {
                Some(row) => {
                    let names: Vec<_> = row.filled().take(100).map(quote).collect();
                    format!("Its columns are {}", names.join(", "))
                }
                None => "No whole row was found at its start".to_owned(),
            },
        )
    }

    fn by_name(mut self, name: &str) -> Result<Layout> {
        while self.header(name).is_none() && !self.complete {
            self.read_more()?;
        }
        let Some(row) = self.header(name) else {
            bail!(
                "no column is called {name:?} (--delimiter and --encoding change how the header \
                 is read). {}",
                self.list_columns()?
            );
        };
        let columns = row.columns(name);
        ensure!(
            columns.len() == 1,
            "columns {} and {} are both called {name:?}; rename one",
            columns[0] + 1,
            columns[1] + 1
        );
        let above = &self.bytes[..row.end];
        Ok(Layout {
            delimiter: row.delimiter,
            column: columns[0],
            header: Some(Header {
                text: without_line_ends(&above[row.start..]).to_vec(),
                cells: row.cells.len(),
            }),
            body: self.bytes[row.end..].to_vec(),
            line: 1 + above.find_iter("\n").count() as u64,
        })
    }

    fn by_index(mut self, column: usize) -> Result<Layout> {
        let is_cut = |row: &Row| row.cells.len() > 1;
        while self.options.delimiter.is_none() && !self.rows.iter().any(is_cut) && !self.complete {
            self.read_more()?;
        }
        let mut delimiter = self.options.delimiter.unwrap_or(b',');
        // The first row that any delimiter cuts decides. A title above it is cut by none.
        let mut cut = self.rows.iter().filter(|row| is_cut(row));
        if let Some(row) = cut.next() {
            delimiter = row.delimiter;
            if let Some(rival) = cut.next().filter(|rival| rival.start == row.start) {
                bail!(
                    "both {:?} and {:?} could separate the columns; choose with --delimiter",
                    char::from(delimiter),
                    char::from(rival.delimiter)
                );
            }
        }
        Ok(Layout {
            delimiter,
            column,
            header: None,
            body: self.bytes,
            line: 1,
        })
    }
}

/// Reads as far as it takes to find `column`.
pub(super) fn layout(text: &mut Text, column: &Column, options: &Options) -> Result<Layout> {
    let head = Head::new(text, options);
    match column {
        Column::Name(name) => head.by_name(name),
        Column::Index(index) => head.by_index(*index),
    }
}

/// A sentence that lists the table's columns.
pub(super) fn list_columns(text: &mut Text, options: &Options) -> Result<String> {
    Head::new(text, options).list_columns()
}

/// A row without the line ends that the parser takes in before and after it.
pub(super) fn without_line_ends(mut row: &[u8]) -> &[u8] {
    while let [b'\r' | b'\n', rest @ ..] | [rest @ .., b'\r' | b'\n'] = row {
        row = rest;
    }
    row
}
