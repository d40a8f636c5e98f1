//! A run of keys in a few buffers that are used again and again.

use std::ops::Range;

/// A place in one of a batch's buffers, which [`super::MAX_LINE`] keeps far below 4 GiB.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(range: Range<usize>) -> Self {
        Self {
            start: range.start as u32,
            end: range.end as u32,
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Byte strings that lie in one buffer.
#[derive(Default)]
pub(super) struct Strings {
    pub bytes: Vec<u8>,
    pub spans: Vec<Span>,
}

impl Strings {
    /// Adds a string and a newline, so that no UTF-8 sequence runs from one string into the next.
    pub fn push(&mut self, string: &[u8]) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(string);
        self.spans.push(Span::new(start..self.bytes.len()));
        self.bytes.push(b'\n');
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.spans.iter().map(|span| &self.bytes[span.range()])
    }

    fn clear(&mut self) {
        self.bytes.clear();
        self.spans.clear();
    }

    fn shrink(&mut self) {
        self.clear();
        self.bytes.shrink_to(super::CHUNK);
        self.spans.shrink_to(1);
    }

    fn footprint(&self) -> usize {
        self.bytes.capacity() + self.spans.capacity() * size_of::<Span>()
    }
}

/// Where a batch's keys stood in their source.
#[derive(Default)]
pub(super) enum Origin {
    /// On the command line.
    #[default]
    Argument,
    /// In lines that the text holds in full, each ended by `newline`.
    Lines { first: u64, newline: u8 },
    /// In rows that began on the lines listed in `row_lines`.
    Table,
}

/// Keys in the order of their source.
#[derive(Default)]
pub struct Batch {
    /// The keys as they are spelled.
    pub(super) text: Strings,
    /// The keys' bytes, unless those are the text itself.
    pub(super) decoded: Strings,
    pub(super) rows: Strings,
    pub(super) row_lines: Vec<u64>,
    pub(super) header: Option<Vec<u8>>,
    pub(super) source: String,
    pub(super) origin: Origin,
    pub(super) warnings: Vec<String>,
}

impl Batch {
    /// The number of keys.
    pub fn len(&self) -> usize {
        self.text.spans.len()
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each key's bytes, as a filter takes them.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.or_text(&self.decoded).iter()
    }

    /// Each key as the input spelled it.
    pub fn spellings(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.text.iter()
    }

    /// Each key's table row, if rows are kept, and otherwise its spelling.
    pub fn records(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.or_text(&self.rows).iter()
    }

    /// The header row, in a table's first batch.
    pub fn header(&self) -> Option<&[u8]> {
        self.header.as_deref()
    }

    /// Doubts that these keys were the first to raise.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn or_text<'a>(&'a self, strings: &'a Strings) -> &'a Strings {
        if strings.spans.is_empty() {
            &self.text
        } else {
            strings
        }
    }

    pub(super) fn push_argument(&mut self, key: &[u8]) {
        self.origin = Origin::Argument;
        self.text.push(key);
    }

    /// Names the place of the key at `index`: `list.txt: line 7`.
    pub fn place(&self, index: usize) -> String {
        match self.line(index) {
            Some(line) => format!("{}: line {line}", self.source),
            None => self.source.clone(),
        }
    }

    /// Starts a message about the key at `index`: `list.txt: line 7: "text"`.
    pub fn cite(&self, index: usize) -> String {
        let key = &self.text.bytes[self.text.spans[index].range()];
        format!("{}: {}", self.place(index), quote(key))
    }

    fn line(&self, index: usize) -> Option<u64> {
        match self.origin {
            Origin::Argument => None,
            Origin::Table => Some(self.row_lines[index]),
            Origin::Lines { first, newline } => {
                let before = &self.text.bytes[..self.text.spans[index].start as usize];
                Some(first + memchr::memchr_iter(newline, before).count() as u64)
            }
        }
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.decoded.clear();
        self.rows.clear();
        self.row_lines.clear();
        self.header = None;
        self.warnings.clear();
    }

    /// Gives back what long lines took. Freeing would not: after one large free, glibc keeps blocks
    /// of that size in each thread's own heap.
    pub(super) fn shrink(&mut self) {
        for strings in [&mut self.text, &mut self.decoded, &mut self.rows] {
            strings.shrink();
        }
    }

    /// The memory held, in bytes.
    pub(super) fn footprint(&self) -> usize {
        let strings = [&self.text, &self.decoded, &self.rows].map(Strings::footprint);
        strings.iter().sum::<usize>() + self.row_lines.capacity() * size_of::<u64>()
    }
}

/// Shows the start of some input in a message, with control characters and stray bytes escaped.
pub fn quote(text: &[u8]) -> String {
    const SHOWN: usize = 72;
    let more = if text.len() > SHOWN { "..." } else { "" };
    format!(
        "{:?}{more}",
        bstr::BStr::new(&text[..text.len().min(SHOWN)])
    )
}
