//! Many byte strings in one buffer.

use std::ops::Range;

use super::bytes::CHUNK;

/// A place in one of the buffers, which the limit on a line keeps far below 4 GiB.
#[derive(Clone, Copy)]
pub struct Span {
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
pub struct Strings {
    pub bytes: Vec<u8>,
    pub spans: Vec<Span>,
}

impl Strings {
    #[inline]
    pub fn push(&mut self, string: &[u8]) {
        self.push_with(|bytes| bytes.extend_from_slice(string));
    }

    /// Adds what `write` appends, and a newline, so that no UTF-8 sequence runs from one string
    /// into the next.
    pub fn push_with<T>(&mut self, write: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        let start = self.bytes.len();
        let outcome = write(&mut self.bytes);
        self.spans.push(Span::new(start..self.bytes.len()));
        self.bytes.push(b'\n');
        outcome
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.spans[index].range()]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.spans.iter().map(|span| &self.bytes[span.range()])
    }

    /// Keeps only the first `count` strings.
    pub fn truncate(&mut self, count: usize) {
        if let Some(first) = self.spans.get(count) {
            self.bytes.truncate(first.start as usize);
            self.spans.truncate(count);
        }
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.spans.clear();
    }

    pub fn shrink(&mut self) {
        self.clear();
        self.bytes.shrink_to(CHUNK);
        self.spans.shrink_to(1);
    }

    pub fn footprint(&self) -> usize {
        self.bytes.capacity() + self.spans.capacity() * size_of::<Span>()
    }
}
