//! Takes one column from the rows of a table: CSV, TSV, or words between white space.

mod dialect;
mod head;
mod header;
mod part;
mod row;
mod scanner;

use anyhow::Result;
use memchr::memchr2;

use super::batch::{Batch, Origin};
use super::bytes::{BOM, CHUNK, MAX_LINE};
use super::column::Column;
use super::keyless::Keyless;
use super::options::Options;
use super::text::Ahead;
use head::Head;
use part::Part;
use scanner::{Scanner, Stop};

pub use dialect::Dialect;
pub use scanner::cells;

pub struct Table {
    text: Ahead,
    part: Part,
    scanner: Scanner,
    column: Column,
    options: Options,
    state: State,
    keyless: Keyless,
}

#[derive(PartialEq)]
enum State {
    /// Text that has been read is yet to be scanned.
    Fed,
    Starved,
    /// Another file, joined to this one, is next.
    AtJoin,
    Ended,
}

/// A sentence that lists the table's columns.
pub fn list_columns(text: &mut Ahead, options: &Options) -> Result<String> {
    Head::new(text, 1, 1, options)?.list_columns()
}

impl Table {
    pub fn new(mut text: Ahead, column: &Column, options: &Options) -> Result<Self> {
        let (part, scanner) = Part::start(&mut text, 1, column, options)?;
        Ok(Self {
            text,
            part,
            scanner,
            column: column.clone(),
            options: options.clone(),
            state: State::Fed,
            keyless: Keyless::default(),
        })
    }

    /// Parses what one read brings. The row that it ends in goes to a later batch.
    pub fn read(&mut self, batch: &mut Batch) -> Result<bool> {
        match self.state {
            State::Fed => {}
            State::Starved => self.read_more()?,
            State::AtJoin => {
                let line = self.scanner.line;
                (self.part, self.scanner) =
                    Part::start(&mut self.text, line, &self.column, &self.options).map_err(
                        |error| error.context(format!("a new file starts on line {line}")),
                    )?;
            }
            State::Ended => return Ok(false),
        }
        batch.origin = Origin::Table;
        let (part, ended) = (&mut self.part, self.text.ended());
        batch.header = part.header_row.take();
        self.state = loop {
            let (length, stop) = self.scanner.scan(self.text.settled(), ended, |row| {
                part.take(row, &self.options, &mut self.keyless, batch)
                    .map(|()| true)
            })?;
            self.text.consume(length);
            match stop {
                Stop::Bom if part.header.is_none() => self.text.consume(BOM.len()),
                Stop::Bom => break State::AtJoin,
                _ if ended => break State::Ended,
                _ => break State::Starved,
            }
        };
        if let (State::AtJoin | State::Ended, Some(header)) = (&self.state, &part.header) {
            header.confirm()?;
        }
        if self.state == State::Ended {
            let what = format_args!("nothing in column {}", part.column + 1);
            self.keyless.report(what, batch);
        }
        Ok(true)
    }

    /// A long row is parsed from its start each time, so not before it could have ended.
    fn read_more(&mut self) -> Result<()> {
        while memchr2(b'\r', b'\n', self.text.more()?).is_none()
            && (CHUNK..=MAX_LINE).contains(&self.text.peek().len())
            && !self.text.ended()
        {}
        Ok(())
    }
}
