//! The rows under one header, and the key of each.

use anyhow::{Result, bail, ensure};

use super::dialect::Dialect;
use super::head::{Cut, Head};
use super::header::{self, Header};
use super::row::Row;
use super::scanner::Scanner;
use crate::input::batch::Batch;
use crate::input::bytes::{BOM, quote, without_line_end};
use crate::input::column::{Column, Delimiter};
use crate::input::keyless::Keyless;
use crate::input::names;
use crate::input::options::{Options, Purpose};
use crate::input::text::Ahead;

pub struct Part {
    pub column: usize,
    /// The columns of a key's later parts.
    others: Vec<usize>,
    /// Whether every later column holds a key too.
    onward: bool,
    /// Whether spaces beside the delimiters are layout, as the first row shows.
    padded: bool,
    pub header: Option<Header>,
    /// The header as it was written, until a batch has taken it.
    pub header_row: Option<Vec<u8>>,
    /// What ends the lines, for a last row that has no end of its own.
    line_end: &'static [u8],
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

/// The row that shows the dialect of a table with no header: the first that any delimiter cuts,
/// since a title above that is cut by none.
fn first_cut(head: &mut Head, options: &Options) -> Result<Option<Cut>> {
    let is_cut = |cut: &&Cut| cut.cells.len() > 1 || options.delimiter.is_some();
    let cuts = head.read_until(|cuts| cuts.iter().any(|cut| is_cut(&cut)))?;
    let unchosen = options.header_line.is_none() && options.is_wary();
    if let Some(top) = cuts
        .first()
        .filter(|top| unchosen && names::is_comment(&top.text))
    {
        bail!(
            "line {0}: {1} looks like a comment; --comment '{2}' drops those. If it is the header, \
             pass --header-line {0}, and if it is a row, --as-is",
            top.line,
            quote(without_line_end(&top.text)),
            names::comment_mark(&top.text).unwrap_or_default()
        );
    }
    let mut cuts = cuts.iter().filter(is_cut);
    match (cuts.next(), cuts.next()) {
        (Some(one), Some(other)) if one.line == other.line => {
            Err(header::two_delimiters(one, other))
        }
        (one, _) => Ok(one.cloned()),
    }
}

impl Part {
    /// Reads past the header of the file that starts on `line`, and gives the scanner of its rows.
    pub fn start(
        text: &mut Ahead,
        line: u64,
        column: &Column,
        options: &Options,
    ) -> Result<(Self, Scanner)> {
        let onward = onward(column, options);
        ensure!(
            onward.is_none() || !options.keep_rows,
            "--column {column} gives a row several keys, so rows cannot be printed"
        );
        let chosen = options
            .header_line
            .map(|n| n.get().saturating_add(line - 1));
        let mut head = Head::new(text, line, chosen.unwrap_or(line), options)?;
        let (first, column, top, header) = match (onward, column) {
            (Some(column), _) | (None, &Column::Index(column)) => {
                let first = first_cut(&mut head, options)?;
                let top = chosen
                    .map(|line| header::on_line(&mut head, line))
                    .transpose()?;
                (first, column, top.map(|cuts| cuts[0].clone()), None)
            }
            (None, Column::Name(name)) => {
                let header = Header::find(&mut head, name, chosen, options)?;
                let top = Some(header.cut.clone());
                (top.clone(), header.column, top, Some(header))
            }
        };
        let is_padded =
            |cut: &Cut| cut.padded > 0 && (top.is_some() || cut.padded + 1 == cut.cells.len());
        let other = |column: &Column| match (column, &header) {
            _ if onward.is_some() => bail!("a column such as 2- cannot be one of several"),
            (Column::Index(index), _) => Ok(*index),
            (Column::Name(name), Some(header)) => header.place_of(name),
            (Column::Name(_), None) => bail!("give each --column a name, or each a number"),
        };
        let mut part = Self {
            column,
            others: options
                .columns
                .iter()
                .skip(1)
                .map(other)
                .collect::<Result<_>>()?,
            onward: onward.is_some(),
            padded: !options.as_is && first.as_ref().is_some_and(is_padded),
            header,
            header_row: None,
            line_end: b"\n",
        };
        let usual = || Dialect::new(options.delimiter.unwrap_or(Delimiter::Byte(b',')), options);
        let dialect = first.map_or_else(usual, |cut| cut.dialect);
        let mut scanner = Scanner { dialect, line };
        if let Some(top) = top {
            let above = &text.peek()[..top.end - top.text.len()];
            let mut row = Vec::from(match options.purpose {
                Purpose::Dedup => above,
                _ if above.starts_with(BOM) => BOM,
                _ => b"",
            });
            write_row(&top.text, &mut part.line_end, &mut row);
            part.header_row = Some(row);
            scanner.line = top.next_line;
            text.consume(top.end);
        }
        Ok((part, scanner))
    }

    /// Adds the row's key.
    #[inline]
    pub fn take(
        &mut self,
        row: &Row,
        options: &Options,
        keyless: &mut Keyless,
        batch: &mut Batch,
    ) -> Result<()> {
        let line = row.line;
        ensure!(
            row.quotes_close,
            "line {line}: a cell starts with a quote but does not end with one; if quotes are \
             ordinary characters in this table, pass --no-quotes"
        );
        let (width, key) = (row.width(), row.cell(self.column, self.padded));
        let wanted = || self.others.iter().chain([&self.column]).max().copied();
        let lacks =
            wanted().filter(|&last| key.is_none() || last > self.column && row.len() <= last);
        let key = key.unwrap_or_default();
        if width > 0 {
            match &mut self.header {
                Some(header) => {
                    if !header.admits(row, &key, width)? {
                        return Ok(());
                    }
                    check_width(header, row, width)?;
                }
                None if options.as_is => {}
                None => self.check_unheaded(row, lacks, options)?,
            }
        }
        // To `dedup` an empty key is a key, as it is to awk.
        let is_blank = key.is_empty() && (self.others.is_empty() || width == 0);
        if is_blank && options.purpose != Purpose::Dedup {
            if width > 0 {
                keyless.add(line);
            }
            return Ok(());
        }
        batch.text.push(&key);
        batch.places.push(line);
        for (part, &column) in (1..).zip(&self.others) {
            let cell = row.cell(column, self.padded).unwrap_or_default();
            batch.part(part).text.push(&cell);
        }
        if options.keep_rows {
            let write = |bytes: &mut Vec<u8>| write_row(row.text, &mut self.line_end, bytes);
            batch.rows.push_with(write);
        }
        if self.onward {
            for word in row.dialect.words(row.text).skip(self.column + 1) {
                batch.text.push(word);
                batch.places.push(line);
            }
        }
        Ok(())
    }

    /// With no header to hold it to, a row may be of another file or have another delimiter.
    fn check_unheaded(&self, row: &Row, lacks: Option<usize>, options: &Options) -> Result<()> {
        let (line, shown) = (row.line, || quote(without_line_end(row.text)));
        ensure!(
            lacks.is_none(),
            "line {line}: {} has no column {}. If it is a title, pass --header-line or --comment; \
             if another character separates its columns, --delimiter; and to skip such rows, --as-is",
            shown(),
            lacks.unwrap_or(0) + 1
        );
        let is_uncut =
            options.delimiter.is_none() && row.len() == 1 && !row.text.starts_with(b"\"");
        ensure!(
            !is_uncut || row.text.iter().all(|byte| !b",;\t".contains(byte)),
            "line {line}: {} has another delimiter than the rows above it; choose with --delimiter",
            shown()
        );
        if row.is_in_words()
            && self.column == 1
            && !self.onward
            && !options.has_parts()
            && options.is_wary()
        {
            let mut words = row.dialect.words(row.text);
            let is_hosts = words.next().is_some_and(names::is_address)
                && words.next().is_some_and(names::is_word);
            ensure!(
                !(is_hosts
                    && words
                        .next()
                        .is_some_and(|word| word[0].is_ascii_alphabetic())),
                "line {line} has more names after its address and first name; in a hosts file, \
                 --column 2- takes them all. To take only the first, pass --as-is"
            );
        }
        Ok(())
    }
}

#[inline]
fn check_width(header: &Header, row: &Row, width: usize) -> Result<()> {
    // Between words, an empty cell leaves no trace, and moves those after it.
    let cells = header.cut.cells.len();
    ensure!(
        width <= cells && !(row.is_in_words() && width < cells),
        "line {} has {} cells but the header, on line {}, has {cells}, so its key is in doubt; {}",
        row.line,
        row.len(),
        header.cut.line,
        match row.is_in_words() {
            true => "give --column a number, and pass --header-line".to_owned(),
            false => format!(
                "put quotes around cells that hold {}, or choose another --delimiter",
                row.dialect.delimiter
            ),
        }
    );
    Ok(())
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
