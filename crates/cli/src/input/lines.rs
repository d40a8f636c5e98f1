//! Cuts text into its lines, in place.

use std::io::Read;

use anyhow::{Result, ensure};
use memchr::{memchr, memchr_iter, memrchr};

use super::batch::{Batch, Origin};
use super::bytes::{CHUNK, MAX_LINE};
use super::strings::{Span, Strings};
use super::text::Ahead;

pub struct Lines {
    text: Ahead,
    /// The start of a line whose end has yet to be read.
    rest: Vec<u8>,
    next_line: u64,
    newline: u8,
    /// Whether only an LF ends a line, and a blank line is a key.
    raw: bool,
    ended: bool,
}

impl Lines {
    pub fn new(mut text: Ahead, raw: bool) -> Result<Self> {
        let mut has_lf = raw || memchr(b'\n', text.peek()).is_some();
        while !has_lf && !text.ended() && text.peek().len() <= MAX_LINE + "\r".len() {
            has_lf = memchr(b'\n', text.more()?).is_some();
        }
        // With no LF in reach, CRs end the lines, as in a spreadsheet's Macintosh formats.
        let by_cr = !has_lf && memchr(b'\r', text.peek()).is_some();
        Ok(Self {
            text,
            rest: Vec::new(),
            next_line: 1,
            newline: if by_cr { b'\r' } else { b'\n' },
            raw,
            ended: false,
        })
    }

    /// Takes each line as a key, or gives false at the end.
    pub fn read(&mut self, batch: &mut Batch) -> Result<bool> {
        if self.ended {
            return Ok(false);
        }
        batch.origin = Origin::Lines {
            first: self.next_line,
            newline: self.newline,
        };
        let Strings { bytes, spans } = &mut batch.text;
        self.read_whole_lines(bytes)?;
        let mut start = 0;
        for newline in memchr_iter(self.newline, bytes) {
            let has_cr = !self.raw && newline > start && bytes[newline - 1] == b'\r';
            let end = newline - usize::from(has_cr);
            self.check_length(end - start)?;
            if end > start || self.raw {
                spans.push(Span::new(start..end));
            }
            start = newline + 1;
            self.next_line += 1;
        }
        Ok(true)
    }

    /// Reads until `bytes` holds a line, and leaves it holding only whole lines.
    fn read_whole_lines(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        bytes.append(&mut self.rest);
        let mut filled = bytes.len();
        loop {
            let searched = filled;
            if bytes.len() < filled + CHUNK / 2 {
                bytes.resize(filled + CHUNK, 0);
            }
            filled += self.text.read(&mut bytes[filled..])?;
            self.ended = filled == searched;
            if self.ended {
                bytes.truncate(filled);
                bytes.extend((filled > 0).then_some(self.newline));
                return Ok(());
            }
            if let Some(last) = memrchr(self.newline, &bytes[searched..filled]) {
                let whole = searched + last + 1;
                self.rest.extend_from_slice(&bytes[whole..filled]);
                bytes.truncate(whole);
                return Ok(());
            }
            self.check_length(filled - "\r".len())?;
        }
    }

    fn check_length(&self, length: usize) -> Result<()> {
        let line = self.next_line;
        ensure!(
            length <= MAX_LINE,
            "line {line} is longer than 16 MiB, the limit for a key"
        );
        Ok(())
    }
}
