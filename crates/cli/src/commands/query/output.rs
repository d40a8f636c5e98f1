//! What `query` prints, and the status that it ends with.

use std::fmt;

use anyhow::{Result, ensure};

use crate::input::Batch;
use crate::terminal;

/// Output is sent on once this much has gathered, and longer text from where it lies.
const GATHERED: usize = 256 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    Nothing,
    Count,
    Keys,
    Rows,
    /// Keys, each with the filters that may hold it.
    Holders,
}

/// Ends the reading early, once nothing but the status is wanted and that is known.
#[derive(Debug)]
struct Answered;

impl fmt::Display for Answered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key was selected")
    }
}

pub struct Output {
    shown: Shown,
    invert: bool,
    count: u64,
    last_header: Vec<u8>,
    buffer: Vec<u8>,
}

impl Output {
    pub fn new(shown: Shown, invert: bool) -> Self {
        Self {
            shown,
            invert,
            count: 0,
            last_header: Vec::new(),
            buffer: Vec::new(),
        }
    }

    /// Takes the keys that are `present`, or under -v the others.
    pub fn select(&mut self, batch: &Batch, present: &[bool]) -> Result<()> {
        let invert = self.invert;
        let selected = present.iter().map(move |&present| present != invert);
        self.count += selected.clone().map(u64::from).sum::<u64>();
        match self.shown {
            Shown::Keys => terminal::print_chosen(batch.spellings(), selected, &mut self.buffer),
            Shown::Rows => match self.rows(batch, selected) {
                // A header alone proves no match, so the status has yet to be found.
                Err(error) if terminal::is_closed(&error) && self.count == 0 => {
                    self.shown = Shown::Nothing;
                    Ok(())
                }
                written => written,
            },
            Shown::Nothing => {
                // Lines that are not the keys meant are absent for no good reason.
                ensure!(self.count == 0 || invert && batch.is_in_doubt(), Answered);
                Ok(())
            }
            Shown::Count | Shown::Holders => Ok(()),
        }
    }

    fn rows(&mut self, batch: &Batch, selected: impl Iterator<Item = bool>) -> Result<()> {
        if let (Some(header), Some(row)) = (batch.header(), batch.header_row())
            && header != self.last_header
        {
            self.last_header = header.to_vec();
            self.push(row)?;
        }
        let mut rows = batch.rows().zip(selected).filter(|pair| pair.1);
        rows.try_for_each(|pair| self.push(pair.0))?;
        self.flush()
    }

    /// Takes a key if any filter may hold it. [`Self::flush`] must follow.
    pub fn holders<'a>(&mut self, key: &[u8], names: impl Iterator<Item = &'a [u8]>) -> Result<()> {
        let mut names = names.peekable();
        if names.peek().is_none() {
            return Ok(());
        }
        self.count += 1;
        self.push(key)?;
        names.try_for_each(|name| self.push(b"\t").and_then(|()| self.push(name)))?;
        self.push(b"\n")
    }

    /// Notes whether keys were printed by other means.
    pub fn note_printed(&mut self, any: bool) {
        self.count += u64::from(any);
    }

    fn push(&mut self, text: &[u8]) -> Result<()> {
        if self.buffer.len() + text.len() > GATHERED {
            self.flush()?;
            return terminal::write(text);
        }
        self.buffer.extend_from_slice(text);
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        terminal::write(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }

    /// Whether any key was selected, given how the asking ended.
    pub fn finish(self, asked: Result<()>) -> Result<bool> {
        match asked {
            Ok(()) => {}
            // Whoever closed the pipe, such as `head`, was being sent a key, and wants no more.
            Err(error) if error.is::<Answered>() || terminal::is_closed(&error) => return Ok(true),
            Err(error) => return Err(error),
        }
        if self.shown == Shown::Count {
            terminal::print(self.count).or_else(|error| match terminal::is_closed(&error) {
                true => Ok(()),
                false => Err(error),
            })?;
        }
        Ok(self.count > 0)
    }
}
