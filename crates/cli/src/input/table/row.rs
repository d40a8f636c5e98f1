//! One row of a table, and its cells.

use std::borrow::Cow;

use simd_csv::ZeroCopyByteRecord;

use super::dialect::Dialect;
use crate::input::bytes::trim;
use crate::input::column::Delimiter;

pub struct Row<'a> {
    /// The line on which it starts, and the one after its last.
    pub line: u64,
    pub next_line: u64,
    /// Its bytes, and its line end unless the text ended without one.
    pub text: &'a [u8],
    /// Where it ends in the text that was scanned.
    pub end: usize,
    /// Whether each quoted cell ends at its closing quote. If not, the row may have swallowed others.
    pub quotes_close: bool,
    pub dialect: &'a Dialect,
    /// Its cells as the parser saw them, unless the line is blank.
    pub record: Option<&'a ZeroCopyByteRecord<'a>>,
}

/// Where `cell`, which is one of the record's, starts in it.
pub fn offset(record: &ZeroCopyByteRecord, cell: &[u8]) -> usize {
    cell.as_ptr().addr() - record.as_slice().as_ptr().addr()
}

impl<'a> Row<'a> {
    pub fn is_in_words(&self) -> bool {
        self.dialect.delimiter == Delimiter::Whitespace
    }

    /// The number of cells.
    #[inline]
    pub fn len(&self) -> usize {
        match self.is_in_words() {
            true => self.dialect.words(self.text).count(),
            false => self.record.map_or(0, ZeroCopyByteRecord::len),
        }
    }

    /// The number of cells up to the last that is not empty.
    #[inline]
    pub fn width(&self) -> usize {
        let Some(record) = self.record.filter(|_| !self.is_in_words()) else {
            return self.len();
        };
        let is_filled = |cell: &[u8]| {
            cell.iter().any(|byte| !b" \t\"".contains(byte)) || cell.ends_with(b"\"\"\"")
        };
        let last = (0..record.len()).rfind(|&index| record.get(index).is_some_and(is_filled));
        last.map_or(0, |last| last + 1)
    }

    /// A cell without its quotes. One that has none loses the white space around it if `trimmed`.
    #[inline]
    pub fn cell(&self, index: usize, trimmed: bool) -> Option<Cow<'a, [u8]>> {
        if self.is_in_words() {
            return self.dialect.words(self.text).nth(index).map(Cow::from);
        }
        let record = self.record?;
        let parsed = record.get(index)?;
        let written = |part: &[u8]| &self.text[offset(record, part)..][..part.len()];
        Some(match parsed.trim_ascii() {
            [b'"', inside @ .., b'"'] => simd_csv::unescape(written(inside), b'"'),
            _ if trimmed => trim(written(parsed)).into(),
            _ => written(parsed).into(),
        })
    }

    /// Every cell, without the white space around it.
    pub fn cells(&self) -> Vec<Vec<u8>> {
        if self.is_in_words() {
            return self
                .dialect
                .words(self.text)
                .map(|word| trim(word).to_vec())
                .collect();
        }
        let cells = (0..self.len()).filter_map(|index| self.cell(index, false));
        cells.map(|cell| trim(&cell).to_vec()).collect()
    }

    /// How many cells have a space between them and the delimiter before them.
    pub fn padded_cells(&self) -> usize {
        let cells = self
            .record
            .into_iter()
            .flat_map(|record| record.iter().skip(1));
        cells.filter(|cell| cell.starts_with(b" ")).count()
    }
}
