//! Cuts text into rows, however its bytes arrive, and rows into cells.

use anyhow::{Result, ensure};
use csv_core::ReadFieldResult;
use memchr::{memchr, memchr2, memchr2_iter};

use crate::input::bytes::{BOM, CHUNK, MAX_LINE, trim, without_line_end, words};
use crate::input::options::{Delimiter, Options};
use crate::input::text::Ahead;

/// How one table is written.
#[derive(Clone)]
pub struct Dialect {
    pub delimiter: Delimiter,
    quotes: bool,
    comment: Option<String>,
}

impl Dialect {
    pub fn new(delimiter: Delimiter, options: &Options) -> Self {
        Self {
            delimiter,
            quotes: !options.no_quotes && delimiter != Delimiter::Whitespace,
            comment: options.comment.clone(),
        }
    }

    /// The dialects that `options` leave open.
    pub fn all(options: &Options) -> Vec<Self> {
        let usual = b",;\t".map(Delimiter::Byte);
        let given = options.delimiter.as_slice();
        let open = if given.is_empty() { &usual } else { given };
        open.iter().map(|&one| Self::new(one, options)).collect()
    }

    pub fn byte(&self) -> u8 {
        match self.delimiter {
            Delimiter::Byte(byte) => byte,
            Delimiter::Whitespace => b' ',
        }
    }

    fn parser(&self) -> csv_core::Reader {
        let mut builder = csv_core::ReaderBuilder::new();
        builder.delimiter(self.byte()).quoting(self.quotes).build()
    }

    /// The cells of a row that white space separates, up to any comment.
    pub fn words<'a>(&self, row: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let is_comment = |word: &[u8]| self.mark().is_some_and(|mark| word.starts_with(mark));
        words(row).take_while(move |word| !is_comment(word))
    }

    fn mark(&self) -> Option<&[u8]> {
        self.comment.as_deref().map(str::as_bytes)
    }

    /// Every cell of a row, without the white space around it.
    pub fn cells(&self, row: &[u8]) -> Vec<Vec<u8>> {
        let mut row = without_line_end(row);
        let tidy = |cell: &[u8]| trim(cell).to_vec();
        if self.delimiter == Delimiter::Whitespace {
            return self.words(row).map(tidy).collect();
        }
        if !self.quotes || memchr(b'"', row).is_none() {
            return row.split(|&byte| byte == self.byte()).map(tidy).collect();
        }
        let (mut parser, mut cell, mut filled) = (self.parser(), vec![0; row.len()], 0);
        let mut cells = Vec::new();
        loop {
            let (state, read, written) = parser.read_field(row, &mut cell[filled..]);
            (row, filled) = (&row[read..], filled + written);
            match state {
                ReadFieldResult::InputEmpty => {}
                ReadFieldResult::Field { .. } => {
                    cells.push(tidy(&cell[..std::mem::take(&mut filled)]));
                }
                ReadFieldResult::OutputFull | ReadFieldResult::End => return cells,
            }
        }
    }

    /// Whether each quoted cell ends at its closing quote. The parser never fails, so without this
    /// check one stray quote would silently swallow the rows below it.
    pub fn quotes_close(&self, mut row: &[u8]) -> bool {
        if !self.quotes || memchr(b'"', row).is_none() {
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
            let end = memchr(self.byte(), row);
            if quoted && !row[..end.unwrap_or(row.len())].trim_ascii().is_empty() {
                return false;
            }
            match end {
                Some(end) => row = &row[end + 1..],
                None => return true,
            }
        }
    }
}

/// A row, or what has been parsed of one.
#[derive(Default)]
pub struct Row {
    /// The line on which it starts.
    pub line: u64,
    /// Its bytes, and its line end unless the text ended without one.
    pub text: Vec<u8>,
    /// The cell in the wanted column.
    pub key: Vec<u8>,
    /// The number of cells.
    pub cells: usize,
    /// The number of cells up to the last that is not empty.
    pub width: usize,
}

/// Why [`Scanner::scan`] stopped.
#[derive(PartialEq)]
pub enum Stop {
    /// A row is whole.
    Row,
    /// A BOM, which starts a file, is next.
    Bom,
    /// There is too little text to go on.
    Starved,
}

enum Place {
    BetweenRows,
    InComment,
    InRow,
}

pub struct Scanner {
    pub dialect: Dialect,
    pub row: Row,
    /// The line on which the unfinished row, or the next, starts.
    pub line: u64,
    parser: csv_core::Reader,
    column: usize,
    place: Place,
    cell: [u8; 1024],
}

/// The text that can be scanned now. A last CR must wait, since an LF may belong to it.
pub fn settled(text: &Ahead) -> &[u8] {
    match text.peek() {
        [settled @ .., b'\r'] if !text.ended() => settled,
        all => all,
    }
}

impl Scanner {
    pub fn new(dialect: Dialect, column: usize, line: u64) -> Self {
        Self {
            parser: dialect.parser(),
            dialect,
            row: Row::default(),
            line,
            column,
            place: Place::BetweenRows,
            cell: [0; _],
        }
    }

    /// Takes bytes from the front of `input`, which is [`settled`] text, and the last if `ended`.
    pub fn scan(&mut self, input: &mut &[u8], ended: bool) -> Result<Stop> {
        loop {
            match self.place {
                Place::InRow => return self.scan_row(input, ended),
                Place::InComment => {
                    let end = memchr2(b'\r', b'\n', input);
                    *input = &input[end.unwrap_or(input.len())..];
                    if end.is_none() {
                        return Ok(Stop::Starved);
                    }
                    self.place = Place::BetweenRows;
                }
                Place::BetweenRows => {
                    while let [b'\r', b'\n', rest @ ..] | [b'\r' | b'\n', rest @ ..] = *input {
                        self.line += 1;
                        *input = rest;
                    }
                    let mark = self.dialect.mark();
                    if input.starts_with(BOM) {
                        return Ok(Stop::Bom);
                    } else if mark.is_some_and(|mark| input.starts_with(mark)) {
                        self.place = Place::InComment;
                    } else if input.is_empty()
                        || !ended && [BOM].into_iter().chain(mark).any(|m| m.starts_with(input))
                    {
                        return Ok(Stop::Starved);
                    } else {
                        empty(&mut self.row.text);
                        empty(&mut self.row.key);
                        (self.row.line, self.row.cells, self.row.width) = (self.line, 0, 0);
                        self.place = Place::InRow;
                    }
                }
            }
        }
    }

    fn scan_row(&mut self, input: &mut &[u8], ended: bool) -> Result<Stop> {
        let (row, start) = (&mut self.row, *input);
        let mut whole = false;
        while !whole && (ended || !input.is_empty()) {
            let (state, read, written) = self.parser.read_field(input, &mut self.cell);
            *input = &input[read..];
            let cell = &self.cell[..written];
            if row.cells == self.column {
                row.key.extend_from_slice(cell);
            }
            if !cell.trim_ascii_start().is_empty() {
                row.width = row.cells + 1;
            }
            if let ReadFieldResult::Field { record_end } = state {
                row.cells += 1;
                whole = record_end;
            }
        }
        let taken = &start[..start.len() - input.len()];
        row.text.extend_from_slice(taken);
        ensure!(
            row.text.len() <= MAX_LINE + "\n".len(),
            "line {}: the row is longer than 16 MiB, the limit; is a quote left open?",
            row.line
        );
        if !whole {
            return Ok(Stop::Starved);
        }
        if let ([.., b'\r'], [b'\n', rest @ ..]) = (taken, *input) {
            row.text.push(b'\n');
            *input = rest;
        }
        let ends_line = |&at: &usize| !row.text[at..].starts_with(b"\r\n");
        self.line += memchr2_iter(b'\r', b'\n', &row.text)
            .filter(ends_line)
            .count() as u64;
        self.place = Place::BetweenRows;
        if self.dialect.delimiter == Delimiter::Whitespace {
            let word = self.dialect.words(&row.text).nth(self.column);
            word.unwrap_or_default().clone_into(&mut row.key);
            row.cells = self.dialect.words(&row.text).count();
            row.width = row.cells;
        }
        Ok(Stop::Row)
    }
}

/// Clears a buffer, and gives back what a long row took.
pub fn empty(buffer: &mut Vec<u8>) {
    buffer.clear();
    buffer.shrink_to(CHUNK);
}
