//! A run of keys in a few buffers that are used again and again.

use bloomwire::{Digest, Hasher, KeyType};

use super::bytes::{quote, without_bom, without_line_end};
use super::strings::{Span, Strings};

/// What a list says of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its keys are on the list.
    Listed,
    /// They are, whatever an ordinary exception says.
    Important,
    /// They are let through.
    Exception,
    /// They are, even if an important entry covers them.
    ImportantException,
    /// An exception for them is taken back.
    Revoked,
}

/// Where a batch's keys stood in their source.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Origin {
    /// On the command line.
    #[default]
    Argument,
    /// In lines that the text holds in full, each ended by `newline`.
    Lines { first: u64, newline: u8 },
    /// In rows that began on the lines listed in `places`.
    Table,
    /// In the lines listed in `places`.
    Json,
    /// In the rows listed in `places`, or if there are none, in every row from `first` on.
    Parquet { first: u64 },
}

/// Keys in the order of their source.
#[derive(Default)]
pub struct Batch {
    /// The keys as they are spelled. Integers that were never text have no spelling unless it is
    /// to be printed.
    pub(super) text: Strings,
    /// The keys' bytes, if they are spelled in hex, or are a blocklist's entries.
    pub(super) decoded: Strings,
    /// The keys' bytes, if they are integers: 8 for each.
    pub(super) integers: Vec<u8>,
    /// Each key's row, with its line end.
    pub(super) rows: Strings,
    /// Where the lines lie in `text`, if they are to be printed and their keys are only parts of them.
    pub(super) lines: Vec<Span>,
    /// What a blocklist says of each key.
    pub(super) roles: Vec<Role>,
    /// Each column's values, if the keys have several parts.
    pub(super) parts: Vec<Batch>,
    pub(super) in_doubt: bool,
    pub(super) places: Vec<u64>,
    pub(super) header: Option<Vec<u8>>,
    pub(super) source: String,
    pub(super) origin: Origin,
    pub(super) warnings: Vec<String>,
}

impl Batch {
    /// The number of keys.
    pub fn len(&self) -> usize {
        self.text.spans.len().max(self.integers().len())
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each key's bytes, as a filter takes them.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        let strings = self.or_text(&self.decoded);
        (0..self.len()).map(move |index| match self.integers().get(index) {
            Some(integer) => integer,
            None => strings.get(index),
        })
    }

    /// Each entry of a blocklist, and what the list says of it.
    pub fn entries(&self) -> impl Iterator<Item = (&[u8], Role)> {
        self.keys().zip(self.roles.iter().copied())
    }

    /// Whether the keys have several parts, so that only their digests stand for them.
    pub fn has_parts(&self) -> bool {
        !self.parts.is_empty()
    }

    /// The values of one of several columns. A cutter puts the first column's in `text` instead.
    pub(super) fn part(&mut self, index: usize) -> &mut Self {
        if self.parts.len() <= index {
            self.parts.resize_with(index + 1, Self::default);
        }
        &mut self.parts[index]
    }

    /// Hashes as many keys as `digests` has room for, from the one at `start`. An error names the
    /// key that the hasher refused.
    pub fn digest(
        &self,
        hasher: &Hasher,
        start: usize,
        digests: &mut [Digest],
    ) -> anyhow::Result<()> {
        if let [first, others @ ..] = &self.parts[..] {
            first.digest(hasher, start, digests)?;
            let mut next = digests.to_vec();
            for part in others {
                part.digest(hasher, start, &mut next)?;
                (digests.iter_mut().zip(&next))
                    .for_each(|(it, &last)| *it = hasher.join(*it, last));
            }
            return Ok(());
        }
        // Hex is decoded already, and must not be decoded again if its bytes spell hex too.
        let hasher = &match hasher.key_type() {
            KeyType::Hex => hasher.with_key_type(KeyType::Text),
            _ => *hasher,
        };
        self.try_digest(hasher, start, digests).map_err(|error| {
            match self.keys().position(|key| hasher.digest(key).is_err()) {
                Some(index) => anyhow::Error::new(error).context(self.cite(index)),
                None => error.into(),
            }
        })
    }

    fn try_digest(
        &self,
        hasher: &Hasher,
        start: usize,
        digests: &mut [Digest],
    ) -> Result<(), bloomwire::Error> {
        if let Some(integers) = self.integers().get(start..start + digests.len()) {
            let mut group = [0; 256];
            for (digests, integers) in digests.chunks_mut(256).zip(integers.chunks(256)) {
                for (place, integer) in group.iter_mut().zip(integers) {
                    *place = u64::from_le_bytes(*integer);
                }
                hasher.digest_batch(&group[..digests.len()], digests)?;
            }
            return Ok(());
        }
        let strings = self.or_text(&self.decoded);
        let mut spans = strings.spans[start..].iter();
        let mut group: [&[u8]; 256] = [&[]; _];
        for digests in digests.chunks_mut(group.len()) {
            for (place, span) in group.iter_mut().zip(&mut spans) {
                *place = &strings.bytes[span.range()];
            }
            hasher.digest_batch(&group[..digests.len()], digests)?;
        }
        Ok(())
    }

    /// Each key as the input spelled it.
    pub fn spellings(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.text.iter()
    }

    /// Each key's whole row with its line end, if rows are kept and the source has them.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.rows.iter()
    }

    /// Each key's line as `dedup` read it, without its LF, or else its spelling.
    pub fn lines(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        let spans = match self.lines.is_empty() {
            true => &self.text.spans,
            false => &self.lines,
        };
        spans.iter().map(|span| &self.text.bytes[span.range()])
    }

    /// Whether the keys so far look like a mistake, for which their source may yet be refused.
    pub fn is_in_doubt(&self) -> bool {
        self.in_doubt
    }

    /// In a table's first batch, its header with its line end, and the table's BOM if it has one.
    pub fn header_row(&self) -> Option<&[u8]> {
        self.header.as_deref()
    }

    /// The same, with neither.
    pub fn header(&self) -> Option<&[u8]> {
        self.header_row().map(without_bom).map(without_line_end)
    }

    /// Doubts that these keys were the first to raise.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Adds many integers, in a loop that is vectorized.
    pub(super) fn push_integers<T: Copy>(&mut self, all: &[T], widen: impl Fn(T) -> u64) {
        let start = self.integers.len();
        self.integers.resize(start + 8 * all.len(), 0);
        for (key, &integer) in self.integers[start..].as_chunks_mut().0.iter_mut().zip(all) {
            *key = widen(integer).to_le_bytes();
        }
    }

    fn integers(&self) -> &[[u8; 8]] {
        self.integers.as_chunks().0
    }

    fn or_text<'a>(&'a self, strings: &'a Strings) -> &'a Strings {
        if strings.spans.is_empty() {
            &self.text
        } else {
            strings
        }
    }

    /// Names the place of the key at `index`: `list.txt: line 7`.
    pub fn place(&self, index: usize) -> String {
        let source = &self.source;
        match self.origin {
            Origin::Argument => source.clone(),
            Origin::Parquet { .. } => format!("{source}: row {}", self.number(index)),
            _ => format!("{source}: line {}", self.number(index)),
        }
    }

    /// The line or row of the key at `index`.
    pub(super) fn number(&self, index: usize) -> u64 {
        match self.origin {
            Origin::Argument => 1,
            Origin::Table | Origin::Json => self.places[index],
            Origin::Lines { first, newline } => {
                let before = &self.text.bytes[..self.text.spans[index].start as usize];
                first + memchr::memchr_iter(newline, before).count() as u64
            }
            Origin::Parquet { first } => {
                (self.places.get(index).copied()).unwrap_or(first + index as u64)
            }
        }
    }

    /// Starts a message about the key at `index`: `list.txt: line 7: "text"`.
    pub fn cite(&self, index: usize) -> String {
        let key = match self.text.spans.is_empty() {
            true => i64::from_le_bytes(self.integers()[index]).to_string(),
            false => quote(self.text.get(index)),
        };
        format!("{}: {key}", self.place(index))
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.decoded.clear();
        self.integers.clear();
        self.rows.clear();
        self.lines.clear();
        self.roles.clear();
        self.parts.iter_mut().for_each(Self::clear);
        self.in_doubt = false;
        self.places.clear();
        self.header = None;
        self.warnings.clear();
    }

    /// Gives back what long lines took. Freeing would not: after one large free, glibc keeps blocks
    /// of that size in each thread's own heap.
    pub(super) fn shrink(&mut self) {
        for strings in [&mut self.text, &mut self.decoded, &mut self.rows] {
            strings.shrink();
        }
        self.parts.iter_mut().for_each(Self::shrink);
    }

    /// The memory held, in bytes.
    pub(super) fn footprint(&self) -> usize {
        let strings = [&self.text, &self.decoded, &self.rows].map(Strings::footprint);
        let parts = self.parts.iter().map(Self::footprint).sum::<usize>();
        strings.iter().sum::<usize>()
            + parts
            + self.integers.capacity()
            + 8 * self.places.capacity()
    }
}
