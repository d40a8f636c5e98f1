//! The first rows of a table, as each possible delimiter would cut them.

use std::cmp::Reverse;

use anyhow::Result;

use super::dialect::Dialect;
use super::scanner::{Scanner, Stop};
use crate::input::bytes::{BOM, positions, quote_all};
use crate::input::options::Options;
use crate::input::text::Ahead;

/// The header must start within this many rows that are not empty.
pub const MAX_ROWS: usize = 32;
/// The header must end within this many bytes.
pub const MAX_HEAD: usize = 1 << 20;

/// One way to read a row near the top.
#[derive(Clone)]
pub struct Cut {
    pub dialect: Dialect,
    pub cells: Vec<Vec<u8>>,
    /// How many cells have a space before them.
    pub padded: usize,
    pub text: Vec<u8>,
    pub line: u64,
    /// The line and the byte that follow it.
    pub next_line: u64,
    pub end: usize,
}

impl Cut {
    pub fn filled(&self) -> impl Iterator<Item = &Vec<u8>> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    /// The number of cells up to the last that is not empty.
    pub fn width(&self) -> usize {
        let last = self.cells.iter().rposition(|cell| !cell.is_empty());
        last.map_or(0, |last| last + 1)
    }

    pub fn columns(&self, name: &str) -> Vec<usize> {
        positions(self.cells.iter().map(Vec::as_slice), name)
    }
}

/// The text as one delimiter cuts it.
struct Reading {
    scanner: Scanner,
    offset: usize,
    rows: usize,
}

/// The start of a table, read no further than is needed. It consumes nothing.
pub struct Head<'a> {
    text: &'a mut Ahead,
    readings: Vec<Reading>,
    /// Rows above this line are passed over.
    first_line: u64,
    cuts: Vec<Cut>,
    /// How many of `cuts` are of rows that every delimiter has finished.
    known: usize,
    /// Whether reading on would show no more rows that could be the header.
    complete: bool,
}

impl<'a> Head<'a> {
    /// `text` starts on `line`, and is looked at from `first_line` on.
    pub fn new(text: &'a mut Ahead, line: u64, first_line: u64, options: &Options) -> Result<Self> {
        let reading = |dialect| Reading {
            scanner: Scanner { dialect, line },
            offset: 0,
            rows: 0,
        };
        let mut head = Self {
            text,
            readings: Dialect::all(options).into_iter().map(reading).collect(),
            first_line,
            cuts: Vec::new(),
            known: 0,
            complete: false,
        };
        head.cut()?;
        Ok(head)
    }

    /// The rows that are not empty, from the top, and of each row the cut with most cells first.
    pub fn cuts(&self) -> &[Cut] {
        &self.cuts[..self.known]
    }

    /// Reads on until `enough` says so, or no more could matter.
    pub fn read_until(&mut self, enough: impl Fn(&[Cut]) -> bool) -> Result<&[Cut]> {
        while !self.complete && !enough(self.cuts()) {
            self.text.more()?;
            self.cut()?;
        }
        Ok(self.cuts())
    }

    fn cut(&mut self) -> Result<()> {
        let bytes = self.text.settled();
        let (ended, is_long) = (self.text.ended(), bytes.len() > MAX_HEAD);
        let bytes = &bytes[..bytes.len().min(MAX_HEAD)];
        let mut unfinished = u64::MAX;
        for reading in &mut self.readings {
            while reading.rows < MAX_ROWS {
                let (start, scanner) = (reading.offset, &mut reading.scanner);
                let (length, stop) = scanner.scan(&bytes[start..], ended && !is_long, |row| {
                    let is_blank = row.text.iter().all(|byte| b",;\t \"\r\n".contains(byte));
                    if !is_blank && row.width() > 0 && row.line >= self.first_line {
                        reading.rows += 1;
                        self.cuts.push(Cut {
                            dialect: row.dialect.clone(),
                            cells: row.cells(),
                            padded: row.padded_cells(),
                            text: row.text.to_vec(),
                            line: row.line,
                            next_line: row.next_line,
                            end: start + row.end,
                        });
                    }
                    Ok(reading.rows < MAX_ROWS)
                })?;
                reading.offset += length;
                match stop {
                    Stop::Bom => reading.offset += BOM.len(),
                    Stop::Asked => {}
                    Stop::Starved => {
                        unfinished = unfinished.min(scanner.line);
                        break;
                    }
                }
            }
        }
        self.complete = ended || is_long || unfinished == u64::MAX;
        // Between equal cuts, as of a lone column, the comma goes first.
        let order = |cut: &Cut| (cut.dialect.byte() != b',', cut.dialect.byte());
        self.cuts
            .sort_by_key(|cut| (cut.line, Reverse(cut.cells.len()), order(cut)));
        // A row waits until it is whole under every delimiter, so that the choice between them
        // does not depend on how a pipe cuts the bytes.
        self.known = self
            .cuts
            .partition_point(|cut| self.complete || cut.line < unfinished);
        Ok(())
    }

    /// Names the cells of the first of the widest rows, which is the likeliest header.
    pub fn list_columns(&mut self) -> Result<String> {
        let cuts = self.read_until(|_| false)?.iter().rev();
        Ok(match cuts.max_by_key(|cut| cut.filled().count()) {
            Some(cut) => format!("Its columns are {}", quote_all(cut.filled())),
            None => "No whole row was found at its start".to_owned(),
        })
    }
}
