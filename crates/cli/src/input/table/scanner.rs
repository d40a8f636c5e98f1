//! Cuts text into rows with `simd_csv`.
//!
//! That parser reads standard CSV, in which every quote counts and no line ends in a lone CR.
//! Spreadsheets are less strict. So the parser is shown the text with such bytes replaced, one for
//! one, and cells are taken from the same places in the text as it was written.

use std::io::{self, Read};
use std::ops::Range;

use anyhow::{Result, ensure};
use memchr::{memchr, memchr_iter, memchr2, memchr3};
use simd_csv::{ZeroCopyByteRecord, ZeroCopyReader, ZeroCopyReaderBuilder};

use super::dialect::Dialect;
use super::row::{Row, offset};
use crate::input::bytes::{BOM, MAX_LINE, count_lines, line_end};

/// A row is parsed again for each cell with a stray quote, up to this many times. Past that, no
/// quote counts on the rest of the line.
const MAX_STRAYS: usize = 64;

/// Why [`Scanner::scan`] stopped.
#[derive(PartialEq)]
pub enum Stop {
    /// The visitor has had enough.
    Asked,
    /// A BOM, which starts a file, is next.
    Bom,
    /// There is too little text to go on.
    Starved,
}

pub struct Scanner {
    pub dialect: Dialect,
    /// The line on which the next row starts.
    pub line: u64,
}

/// Every cell of one row, without the white space around it.
pub fn cells(dialect: &Dialect, row: &[u8]) -> Vec<Vec<u8>> {
    let (dialect, mut cells) = (dialect.clone(), Vec::new());
    let _too_long = Scanner { dialect, line: 1 }.scan(row, true, |row| {
        cells = row.cells();
        Ok(false)
    });
    cells
}

impl Scanner {
    /// Visits the whole rows of `text`, blank lines too, while `visit` says yes, and gives their
    /// length. The text starts with a row, is settled, and is the last if `ended`.
    pub fn scan(
        &mut self,
        text: &[u8],
        ended: bool,
        mut visit: impl FnMut(&Row) -> Result<bool>,
    ) -> Result<(usize, Stop)> {
        let dialect = &self.dialect;
        let find_quote = |from| match dialect.quotes {
            true => memchr(b'"', &text[from..]).map_or(usize::MAX, |at| from + at),
            false => usize::MAX,
        };
        let (mut at, mut next_quote) = (0, find_quote(0));
        let (mut parser, mut strays) = (None, Vec::new());
        loop {
            let rest = &text[at..];
            let record = match rest {
                [] => break,
                [b'\r' | b'\n', ..] => None,
                _ if rest.starts_with(BOM) => return Ok((at, Stop::Bom)),
                _ if dialect.mark().is_some_and(|mark| rest.starts_with(mark)) => {
                    let Some(end) = memchr2(b'\r', b'\n', rest).or(ended.then_some(rest.len()))
                    else {
                        break;
                    };
                    (at, parser) = (at + end + line_end(&rest[end..]), None);
                    self.line += 1;
                    continue;
                }
                _ => {
                    let new = || Shown::parser(dialect, rest, strays.clone());
                    parser.get_or_insert_with(new).read_byte_record()?
                }
            };
            let body = record.as_ref().map_or(0, |record| record.as_slice().len());
            let length = body + line_end(&rest[body..]);
            let (mut quotes, mut lines) = (Quotes::Closed, 1);
            if let Some(record) = record.as_ref().filter(|_| next_quote < at + body) {
                quotes = Quotes::of(record);
                lines += count_lines(&rest[..body]);
            }
            if let Quotes::Stray(start) = quotes {
                let stop = if strays.len() < MAX_STRAYS {
                    dialect.byte()
                } else {
                    b'\n'
                };
                let end = memchr3(stop, b'\r', b'\n', &rest[start..]);
                strays.push(start..end.map_or(rest.len(), |end| start + end));
                parser = None;
                continue;
            }
            if !ended && (length == body || quotes == Quotes::Open) {
                break;
            }
            self.check_length(body)?;
            at += length;
            let row = Row {
                line: self.line,
                next_line: self.line + lines,
                text: &rest[..length],
                end: at,
                quotes_close: quotes == Quotes::Closed,
                dialect,
                record: record.as_ref(),
            };
            self.line = row.next_line;
            if !visit(&row)? {
                return Ok((at, Stop::Asked));
            }
            strays.clear();
            if next_quote < at {
                next_quote = find_quote(at);
            }
        }
        self.check_length(text.len() - at)?;
        Ok((at, Stop::Starved))
    }

    fn check_length(&self, length: usize) -> Result<()> {
        ensure!(
            length <= MAX_LINE,
            "line {}: the row is longer than 16 MiB, the limit; is a quote left open?",
            self.line
        );
        Ok(())
    }
}

/// What the quotes of a record are.
#[derive(PartialEq)]
enum Quotes {
    /// Each pair is around a cell.
    Closed,
    /// Some cell goes on after its closing quote.
    Overrun,
    Open,
    /// The one at this place is an ordinary character, as in `5" nail`.
    Stray(usize),
}

impl Quotes {
    #[inline]
    fn of(record: &ZeroCopyByteRecord) -> Self {
        let mut quotes = Self::Closed;
        for cell in record.iter() {
            let Some(first) = memchr(b'"', cell) else {
                continue;
            };
            let stray = |part: &[u8], at| Self::Stray(offset(record, part) + at);
            if cell[..first].iter().any(|&byte| byte != b' ') {
                return stray(cell, first);
            }
            // A doubled quote closes the text and opens it again.
            let mut rest = &cell[first..];
            while let [b'"', inside @ ..] = rest {
                let Some(close) = memchr(b'"', inside) else {
                    return Self::Open;
                };
                rest = &inside[close + 1..];
            }
            if rest.trim_ascii().is_empty() {
                continue;
            } else if first > 0 {
                return stray(cell, first);
            } else if let Some(at) = memchr(b'"', rest) {
                return stray(rest, at);
            }
            quotes = Self::Overrun;
        }
        quotes
    }
}

/// The text as the parser is shown it.
struct Shown<'a> {
    text: &'a [u8],
    at: usize,
    /// Where quotes are ordinary characters.
    strays: Vec<Range<usize>>,
}

impl<'a> Shown<'a> {
    fn parser(
        dialect: &Dialect,
        text: &'a [u8],
        mut strays: Vec<Range<usize>>,
    ) -> ZeroCopyReader<Self> {
        if !dialect.quotes {
            strays.push(0..text.len());
        }
        let mut builder = ZeroCopyReaderBuilder::new();
        builder
            .delimiter(dialect.byte())
            .has_headers(false)
            .flexible(true);
        builder.from_reader(Self {
            text,
            at: 0,
            strays,
        })
    }
}

impl Read for Shown<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let (start, rest) = (self.at, &self.text[self.at..]);
        let count = (&mut &*rest).read(out)?;
        self.at += count;
        for at in memchr_iter(b'\r', &rest[..count]).filter(|&at| line_end(&rest[at..]) == 1) {
            out[at] = b'\n';
        }
        for range in &self.strays {
            let [from, to] = [range.start, range.end].map(|at| at.clamp(start, self.at) - start);
            for at in memchr_iter(b'"', &rest[from..to]) {
                // No delimiter is outside ASCII.
                out[from + at] = 0x80;
            }
        }
        Ok(count)
    }
}
