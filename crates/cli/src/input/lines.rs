//! Cuts a list into its lines, in place.

use anyhow::{Result, ensure};
use memchr::{memchr, memchr_iter, memrchr};

use super::batch::{Batch, Origin, Span};
use super::source::Text;
use super::{CHUNK, MAX_LINE};

pub(super) struct Lines {
    text: Text,
    /// The start of a line whose end has yet to be read.
    rest: Vec<u8>,
    next_line: u64,
    newline: u8,
    ended: bool,
}

impl Lines {
    pub fn new(text: Text) -> Self {
        Self {
            text,
            rest: Vec::new(),
            next_line: 1,
            newline: b'\n',
            ended: false,
        }
    }

    pub fn read(&mut self, batch: &mut Batch) -> Result<bool> {
        if self.ended {
            return Ok(false);
        }
        let bytes = &mut batch.text.bytes;
        self.read_whole_lines(bytes)?;
        batch.origin = Origin::Lines {
            first: self.next_line,
            newline: self.newline,
        };
        let mut start = 0;
        for newline in memchr_iter(self.newline, bytes) {
            let end = newline - usize::from(newline > start && bytes[newline - 1] == b'\r');
            self.check_length(end - start)?;
            if end > start {
                batch.text.spans.push(Span::new(start..end));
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
            bytes.resize(filled + CHUNK, 0);
            filled += self.text.read(&mut bytes[filled..])?;
            self.ended = filled == searched;
            let mut last = memrchr(self.newline, &bytes[searched..filled]).map(|at| searched + at);
            let overlong = filled > MAX_LINE + "\r".len();
            if last.is_none() && self.next_line == 1 && (self.ended || overlong) {
                // With no LF anywhere, CRs end the lines, as in a spreadsheet's Macintosh formats.
                if memchr(b'\r', &bytes[..filled]).is_some() {
                    self.newline = b'\r';
                    last = memrchr(b'\r', &bytes[..filled]);
                }
            }
            if self.ended {
                bytes.truncate(filled);
                bytes.push(self.newline);
                return Ok(());
            }
            if let Some(last) = last {
                self.rest.extend_from_slice(&bytes[last + 1..filled]);
                bytes.truncate(last + 1);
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
