//! A reader that can be looked into as far as is needed, without waiting for more than that.

use std::io::{self, Read};

use crate::input::bytes::CHUNK;

pub struct Ahead {
    inner: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    ended: bool,
}

impl Ahead {
    pub fn new(inner: impl Read + Send + 'static) -> Self {
        Self {
            inner: Box::new(inner),
            buffer: vec![0; CHUNK],
            start: 0,
            end: 0,
            ended: false,
        }
    }

    /// What has arrived and is not yet consumed.
    pub fn peek(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// The same without a last CR, which must wait, since an LF may belong to it.
    pub fn settled(&self) -> &[u8] {
        match self.peek() {
            [settled @ .., b'\r'] if !self.ended => settled,
            all => all,
        }
    }

    /// Whether nothing follows what [`Self::peek`] shows.
    pub fn ended(&self) -> bool {
        self.ended
    }

    pub fn consume(&mut self, count: usize) {
        self.start += count;
    }

    /// Adds what one read brings, and gives that.
    pub fn more(&mut self) -> io::Result<&[u8]> {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        let old = self.end;
        if !self.ended {
            if self.buffer.len() < old + CHUNK / 2 {
                self.buffer.resize(old + CHUNK, 0);
            }
            let room = self.buffer.len().min(old + CHUNK);
            self.end += self.inner.read(&mut self.buffer[old..room])?;
            self.ended = self.end == old;
        }
        Ok(&self.buffer[old..self.end])
    }

    /// Reads on until `enough` says so, or the input ends.
    pub fn peek_until(&mut self, enough: impl Fn(&[u8]) -> bool) -> io::Result<&[u8]> {
        while !self.ended && !enough(self.peek()) {
            self.more()?;
        }
        Ok(self.peek())
    }
}

impl Read for Ahead {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.start == self.end && !self.ended {
            (self.start, self.end) = (0, 0);
            self.buffer.truncate(CHUNK);
            self.buffer.shrink_to_fit();
            return self.inner.read(out);
        }
        let count = self.peek().read(out)?;
        self.consume(count);
        Ok(count)
    }
}
