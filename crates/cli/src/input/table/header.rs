//! Finds a table's header, and never guesses.
//!
//! A title or a row of data may hold the wanted name just as the header does. So the first row
//! with the name is the header only if no other row could be: each row above it is too narrow for
//! the table, and each row below it that has the name is plainly data. Rows below are checked as
//! they arrive, so that a live pipe is not held back.

use anyhow::{Error, Result, anyhow, bail, ensure};
use bstr::ByteSlice;

use super::dialect::Dialect;
use super::head::{Cut, Head, MAX_HEAD, MAX_ROWS};
use super::row::Row;
use super::scanner::cells;
use crate::input::bytes::{positions, quote, quote_all, trim, without_line_end};
use crate::input::options::Options;

pub struct Header {
    pub cut: Cut,
    pub column: usize,
    name: String,
    /// Every dialect in which a row below could be the true header. None, if the user chose.
    dialects: Vec<Dialect>,
    /// The widest row above, which must prove too narrow for the rows below.
    title: Option<Cut>,
    /// The rows below so far, and those of them that are wider than the title.
    rows: usize,
    wider: usize,
    /// Whether the key of any of them was plainly a value.
    has_values: bool,
    /// The line after the last row that was not empty.
    next_line: u64,
}

/// An e-mail or web address, which no column is called.
fn is_address(cell: &[u8]) -> bool {
    let domain = cell.find_byte(b'@').filter(|&at| at > 0);
    !cell.contains(&b' ') && (domain.is_some() || cell.contains_str("://"))
}

/// Too much like data to be a column's name, as a year or `phone2` is not.
fn is_value(cell: &[u8]) -> bool {
    is_address(cell) || cell.iter().filter(|byte| byte.is_ascii_digit()).count() >= 5
}

/// The refusal of a table whose header is either `upper`, which lacks the name, or `lower`.
fn unnamed(name: &str, upper: &Cut, lower: u64) -> Error {
    anyhow!(
        "no column is called {name:?} if line {} is the header. Its columns are {}. Line {lower} \
         has that name; if it is the header, pass --header-line {lower}",
        upper.line,
        quote_all(upper.filled())
    )
}

/// The refusal of a table in which no row has the name.
fn absent(head: &mut Head, name: &str) -> Result<Error> {
    let columns = head.list_columns()?;
    let mut below_first = head.cuts().iter().filter(|cut| cut.line > 1);
    Ok(match below_first.find(|cut| cut.text.starts_with(b"{\"")) {
        Some(object) => anyhow!(
            "no column is called {name:?}. Line {} looks like JSON lines, which take no --delimiter \
             and must start with an object; --comment skips other lines",
            object.line
        ),
        None => anyhow!(
            "no column is called {name:?} (--delimiter and --encoding change how the header is \
             read). {columns}"
        ),
    })
}

/// The first row with the name. A name alone in its row is a title if the next row has it too.
fn candidate<'a>(cuts: &'a [Cut], name: &str) -> Option<(&'a Cut, bool)> {
    let has_name = |cut: &&Cut| !cut.columns(name).is_empty();
    let first = cuts.iter().find(has_name)?;
    if first.filled().count() > 1 {
        return Some((first, true));
    }
    let below = || cuts.iter().filter(|cut| cut.line >= first.next_line);
    let next = below().next().map(|cut| cut.line);
    let header = below()
        .take_while(|cut| Some(cut.line) == next)
        .find(has_name)
        .filter(|cut| cut.width() > first.width() && !cut.filled().any(|cell| is_value(cell)));
    Some((header.unwrap_or(first), next.is_some()))
}

impl Header {
    /// Finds the header with the column `name`. `chosen` is its line, if the user gave one.
    pub fn find(
        head: &mut Head,
        name: &str,
        chosen: Option<u64>,
        options: &Options,
    ) -> Result<Self> {
        let found = match chosen {
            Some(line) => {
                let cuts = on_line(head, line)?;
                let named = cuts.iter().find(|cut| !cut.columns(name).is_empty());
                named.cloned().ok_or_else(|| {
                    let columns = quote_all(cuts[0].filled());
                    anyhow!(
                        "no column is called {name:?}. The columns on line {line} are {columns}"
                    )
                })?
            }
            None => {
                let is_sure = |cuts: &[Cut]| candidate(cuts, name).is_some_and(|found| found.1);
                match candidate(head.read_until(is_sure)?, name) {
                    Some((cut, _)) => cut.clone(),
                    None => return Err(absent(head, name)?),
                }
            }
        };
        let columns = found.columns(name);
        let title = match chosen {
            Some(_) => None,
            None => title(head.cuts(), &found, name)?,
        };
        ensure!(
            columns.len() == 1,
            "line {}: columns {} and {} are both called {name:?}; rename one",
            found.line,
            columns[0] + 1,
            columns[1] + 1
        );
        let same_row = head.cuts().iter().filter(|cut| cut.line == found.line);
        let mut named = same_row.filter(|cut| cut.width() > 1 && !cut.columns(name).is_empty());
        if let (Some(one), Some(other)) = (named.next(), named.next()) {
            return Err(two_delimiters(one, other));
        }
        Ok(Self {
            column: columns[0],
            name: name.to_owned(),
            dialects: match chosen {
                Some(_) => Vec::new(),
                None => Dialect::all(options),
            },
            title,
            rows: 0,
            wider: 0,
            has_values: false,
            next_line: found.next_line,
            cut: found,
        })
    }

    /// The place of another column.
    pub fn place_of(&self, name: &str) -> Result<usize> {
        match self.cut.columns(name)[..] {
            [column] => Ok(column),
            [] => bail!(
                "no column is called {name:?}. The columns on line {} are {}",
                self.cut.line,
                quote_all(self.cut.filled())
            ),
            _ => bail!("several columns are called {name:?}; rename one"),
        }
    }

    /// Whether a row that is not empty is data, and not this header again, as exports joined end
    /// to end have it. Fails if it could be the header in this one's place.
    #[inline]
    pub fn admits(&mut self, row: &Row, key: &[u8], width: usize) -> Result<bool> {
        let follows_gap = row.line > std::mem::replace(&mut self.next_line, row.next_line);
        let key = trim(key);
        let is_name = |cell: &Vec<u8>| cell.len() == key.len() && cell.eq_ignore_ascii_case(key);
        let is_suspect = self.rows < MAX_ROWS || self.cut.filled().any(is_name);
        if is_suspect && row.text.len() <= MAX_HEAD && self.is_named_in(row) {
            let cells = row.cells();
            let is_same = |(a, b): (&Vec<u8>, &Vec<u8>)| a.eq_ignore_ascii_case(b);
            let is_as_wide = width > 1 && width == self.cut.width();
            if is_as_wide && cells.iter().zip(&self.cut.cells).all(is_same) {
                return Ok(false);
            }
            let is_rival = |dialect| self.is_rival(dialect, row, key, follows_gap);
            ensure!(
                !self.dialects.iter().any(is_rival),
                "lines {} and {} both have {:?}, and either could be the header: {} or {}; choose \
                 with --header-line, or if these are two tables, give each as a file of its own",
                self.cut.line,
                row.line,
                self.name,
                quote(without_line_end(&self.cut.text)),
                quote(without_line_end(row.text))
            );
        }
        self.has_values |= self.rows < MAX_ROWS && is_value(key);
        self.rows += 1;
        if let Some(title) = &self.title {
            self.wider += usize::from(row.len() > title.width());
        }
        Ok(true)
    }

    /// A quick test that spares most rows the cutting.
    fn is_named_in(&self, row: &Row) -> bool {
        let text = row.text.to_str_lossy().to_lowercase();
        self.name.contains('"') || text.contains(&self.name.to_lowercase())
    }

    fn is_rival(&self, dialect: &Dialect, row: &Row, key: &[u8], follows_gap: bool) -> bool {
        let cells = cells(dialect, row.text);
        let Some(&column) = positions(cells.iter().map(Vec::as_slice), &self.name).first() else {
            return false;
        };
        if dialect.delimiter != self.cut.dialect.delimiter {
            // A list in one cell, such as `sms;email`, leaves a row its right number of cells.
            let fits = self.cut.width() > 1 && row.len() == self.cut.cells.len();
            return cells.len() > 1 && !(fits && cells.iter().any(|cell| is_value(cell)));
        }
        if row.width() > self.cut.cells.len() {
            true
        } else if column != self.column {
            !is_value(key)
        } else {
            // Both readings take the same column, so the rows above may vouch for this one.
            let among_data = self.rows >= MAX_ROWS || self.has_values && !follows_gap;
            !among_data && !cells.iter().any(|cell| is_value(cell))
        }
    }

    /// Fails if the rows below fit the title as well as they fit this header.
    pub fn confirm(&self) -> Result<()> {
        match &self.title {
            Some(title) if 2 * self.wider <= self.rows && (self.rows > 0 || title.width() > 1) => {
                Err(unnamed(&self.name, title, self.cut.line))
            }
            _ => Ok(()),
        }
    }
}

/// The widest row above `header`, after making sure that none is wide enough to be the header.
fn title(cuts: &[Cut], header: &Cut, name: &str) -> Result<Option<Cut>> {
    let above = || cuts.iter().filter(|cut| cut.line < header.line);
    let is_own = |cut: &&Cut| cut.dialect.delimiter == header.dialect.delimiter;
    let is_cut_alike = |upper: &Cut| {
        let is_alike = |cut: &Cut| cut.dialect.delimiter == upper.dialect.delimiter;
        cuts.iter()
            .any(|cut| cut.line == header.line && is_alike(cut) && cut.cells.len() > 1)
    };
    let could_head = |upper: &&Cut| match is_own(upper) {
        true => upper.width() >= header.width(),
        false => upper.width() > 1 && is_cut_alike(upper),
    };
    let widest = above()
        .filter(could_head)
        .rev()
        .max_by_key(|cut| cut.width());
    if let Some(upper) = widest {
        return Err(match upper.columns(name).is_empty() {
            true => unnamed(name, upper, header.line),
            false => anyhow!(
                "lines {} and {} both have {name:?}, and either could be the header; choose with \
                 --header-line",
                upper.line,
                header.line
            ),
        });
    }
    if let Some(address) = header.filled().find(|cell| is_address(cell)) {
        bail!(
            "line {0} has {name:?}, but also {1}, as a row of data would; if it is the header, \
             pass --header-line {0}, and if there is none, give --column a number",
            header.line,
            quote(address)
        );
    }
    let widest = above().filter(is_own).rev().max_by_key(|cut| cut.width());
    Ok(widest.cloned())
}

/// Every cut of the row that starts on `line`, above which `head` shows nothing.
pub fn on_line<'a>(head: &'a mut Head, line: u64) -> Result<&'a [Cut]> {
    let cuts = head.read_until(|cuts| !cuts.is_empty())?;
    let count = cuts.partition_point(|cut| cut.line == line);
    ensure!(
        count > 0,
        "--header-line names line {line}, but no row starts there"
    );
    Ok(&cuts[..count])
}

pub fn two_delimiters(one: &Cut, other: &Cut) -> Error {
    anyhow!(
        "both {} and {} could separate the columns; choose with --delimiter",
        one.dialect.delimiter,
        other.dialect.delimiter
    )
}
