//! Takes one column from the rows of a table: CSV, TSV, or words between white space.

mod head;
mod header;
mod scanner;

use std::net::IpAddr;

use anyhow::{Result, ensure};
use bstr::ByteSlice;

use super::batch::{Batch, Keyless, Origin};
use super::bytes::{BOM, without_line_end};
use super::options::{Column, Delimiter, Options};
use super::text::Ahead;
use head::{Cut, Head};
use header::Header;
use scanner::{Dialect, Scanner, Stop};

pub struct Table {
    text: Ahead,
    part: Part,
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

/// The rows under one header.
struct Part {
    scanner: Scanner,
    column: usize,
    /// Whether every later column holds a key too.
    onward: bool,
    header: Option<Header>,
    /// The header as it was written, until a batch has taken it.
    header_row: Option<Vec<u8>>,
    /// What ends the lines, for a last row that has no end of its own.
    line_end: &'static [u8],
    warned_of_aliases: bool,
}

/// A sentence that lists the table's columns.
pub fn list_columns(text: &mut Ahead, options: &Options) -> Result<String> {
    Head::new(text, 1, 1, options)?.list_columns()
}

impl Table {
    pub fn new(mut text: Ahead, column: &Column, options: &Options) -> Result<Self> {
        Ok(Self {
            part: Part::start(&mut text, 1, column, options)?,
            text,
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
            State::Starved => drop(self.text.more()?),
            State::AtJoin => {
                let line = self.part.scanner.line;
                self.part = Part::start(&mut self.text, line, &self.column, &self.options)
                    .map_err(|error| error.context(format!("a new file starts on line {line}")))?;
            }
            State::Ended => return Ok(false),
        }
        batch.origin = Origin::Table;
        let part = &mut self.part;
        batch.header = part.header_row.take();
        let (all, ended) = (scanner::settled(&self.text), self.text.ended());
        let mut input = all;
        self.state = loop {
            match part.scanner.scan(&mut input, ended)? {
                Stop::Row => part.take(batch, &mut self.keyless, self.options.keep_rows)?,
                Stop::Bom if part.header.is_none() => input = &input[BOM.len()..],
                Stop::Bom => break State::AtJoin,
                Stop::Starved if ended => break State::Ended,
                Stop::Starved => break State::Starved,
            }
        };
        self.text.consume(all.len() - input.len());
        if let (State::AtJoin | State::Ended, Some(header)) = (&self.state, &part.header) {
            header.confirm()?;
        }
        if self.state == State::Ended {
            let what = format_args!("nothing in column {}", part.column + 1);
            self.keyless.report(what, batch);
        }
        Ok(true)
    }
}

/// Reads `2-`, which among words means the second and all that follow.
fn onward(column: &Column, options: &Options) -> Option<usize> {
    match (column, options.delimiter?) {
        (Column::Name(name), Delimiter::Whitespace) => name
            .strip_suffix('-')?
            .parse::<usize>()
            .ok()?
            .checked_sub(1),
        _ => None,
    }
}

/// The dialect of a table with no header to show it: the first row that any delimiter cuts
/// decides, since a title above that is cut by none.
fn dialect(head: &mut Head, options: &Options) -> Result<Dialect> {
    if let Some(delimiter) = options.delimiter {
        return Ok(Dialect::new(delimiter, options));
    }
    let is_cut = |cut: &&Cut| cut.cells.len() > 1;
    let cuts = head.read_until(|cuts| cuts.iter().any(|cut| is_cut(&cut)))?;
    let mut cuts = cuts.iter().filter(is_cut);
    match (cuts.next(), cuts.next()) {
        (Some(one), Some(other)) if one.line == other.line => {
            Err(header::two_delimiters(one, other))
        }
        (Some(one), _) => Ok(one.dialect.clone()),
        (None, _) => Ok(Dialect::new(Delimiter::Byte(b','), options)),
    }
}

impl Part {
    /// Reads past the header of the file that starts on `line`.
    fn start(text: &mut Ahead, line: u64, column: &Column, options: &Options) -> Result<Self> {
        let onward = onward(column, options);
        ensure!(
            onward.is_none() || !options.keep_rows,
            "--column {column} gives a row several keys, so rows cannot be printed"
        );
        let chosen = options
            .header_line
            .map(|n| n.get().saturating_add(line - 1));
        let mut head = Head::new(text, line, chosen.unwrap_or(line), options)?;
        let (dialect, column, top, header) = match (onward, column) {
            (Some(column), _) | (None, &Column::Index(column)) => {
                let dialect = dialect(&mut head, options)?;
                let top = chosen
                    .map(|line| header::on_line(&mut head, line))
                    .transpose()?;
                (dialect, column, top.map(|cuts| cuts[0].clone()), None)
            }
            (None, Column::Name(name)) => {
                let header = Header::find(&mut head, name, chosen, options)?;
                let top = header.cut.clone();
                (top.dialect.clone(), header.column, Some(top), Some(header))
            }
        };
        let mut part = Self {
            scanner: Scanner::new(dialect, column, line),
            column,
            onward: onward.is_some(),
            header,
            header_row: None,
            line_end: b"\n",
            warned_of_aliases: false,
        };
        if let Some(top) = top {
            let mut row = Vec::from(if text.peek().starts_with(BOM) {
                BOM
            } else {
                b""
            });
            write_row(&top.text, &mut part.line_end, &mut row);
            part.header_row = Some(row);
            part.scanner.line = top.next_line;
            text.consume(top.end);
        }
        Ok(part)
    }

    /// Adds the key of the row that the scanner has just finished.
    fn take(&mut self, batch: &mut Batch, keyless: &mut Keyless, keep_rows: bool) -> Result<()> {
        let (dialect, row) = (&self.scanner.dialect, &mut self.scanner.row);
        let line = row.line;
        ensure!(
            dialect.quotes_close(without_line_end(&row.text)),
            "line {line}: a cell starts with a quote but does not end with one; if quotes are \
             ordinary characters in this table, pass --no-quotes"
        );
        if row.width == 0 {
            return Ok(());
        }
        let in_words = dialect.delimiter == Delimiter::Whitespace;
        if let Some(header) = &mut self.header {
            if !header.admits(row, self.scanner.line)? {
                return Ok(());
            }
            // Between words, an empty cell leaves no trace, and moves those after it.
            let cells = header.cut.cells.len();
            ensure!(
                row.width <= cells && !(in_words && row.width < cells),
                "line {line} has {} cells but the header, on line {}, has {cells}, so its key is \
                 in doubt; {}",
                row.width,
                header.cut.line,
                match in_words {
                    true => "give --column a number, and pass --header-line".to_owned(),
                    false => format!(
                        "put quotes around cells that hold {}, or choose another --delimiter",
                        dialect.delimiter
                    ),
                }
            );
        }
        if row.key.is_empty() {
            keyless.add(line);
            return Ok(());
        }
        batch.text.push(&row.key);
        // So that the longest row is never held four times over.
        scanner::empty(&mut row.key);
        batch.places.push(line);
        if keep_rows {
            let write = |bytes: &mut Vec<u8>| write_row(&row.text, &mut self.line_end, bytes);
            batch.rows.push_with(write);
        }
        if self.onward {
            for word in dialect.words(&row.text).skip(self.column + 1) {
                batch.text.push(word);
                batch.places.push(line);
            }
        } else if in_words && self.column == 1 && row.width > 2 && !self.warned_of_aliases {
            let first = dialect.words(&row.text).next().unwrap_or_default();
            self.warned_of_aliases = first.to_str_lossy().parse::<IpAddr>().is_ok();
            if self.warned_of_aliases {
                batch.warnings.push(format!(
                    "{}: line {line} has more words after its address and first name; in a hosts \
                     file, --column 2- takes every name, and --comment '#' drops remarks",
                    batch.source
                ));
            }
        }
        Ok(())
    }
}

/// Appends `row`. Notes its line end, or if it has none, gives it the last one noted.
fn write_row(row: &[u8], line_end: &mut &'static [u8], out: &mut Vec<u8>) {
    out.extend_from_slice(row);
    match row {
        [.., b'\r', b'\n'] => *line_end = b"\r\n",
        [.., b'\r'] => *line_end = b"\r",
        [.., b'\n'] => *line_end = b"\n",
        _ => out.extend_from_slice(line_end),
    }
}
