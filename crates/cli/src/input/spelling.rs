//! From a key's spelling to its bytes, with a warning for text that is probably not what was meant.

use anyhow::{Result, bail};
use bstr::ByteSlice;
use memchr::{memchr, memchr_iter, memmem};

use super::batch::{Batch, Origin, Span};
use super::{KeyType, Options};

const BOM: &[u8] = "\u{feff}".as_bytes();
const REPLACEMENT: &[u8] = "\u{fffd}".as_bytes();

/// A reason to think that a text key will not match what is looked up later.
#[derive(Clone, Copy)]
enum Doubt {
    Space,
    Encoding,
    Case,
    LineBreak,
}

impl Doubt {
    fn applies(self, key: &[u8]) -> bool {
        match self {
            Self::Space => trim(key).len() < key.len(),
            Self::Encoding => is_garbled(key),
            Self::Case => key
                .chars()
                .any(|c| !c.is_ascii() && (c.is_lowercase() || c.is_uppercase())),
            Self::LineBreak => trim(key).find_byteset(b"\r\n").is_some(),
        }
    }

    fn advice(self) -> &'static str {
        match self {
            Self::Space => {
                "has white space around it, which stays in the key unless you pass --trim"
            }
            Self::Encoding => {
                "is not clean UTF-8 text and is taken as it stands; if the list has another \
                 encoding, name it with --encoding"
            }
            Self::Case => {
                "has letters outside ASCII, which --ignore-case does not fold; convert such keys \
                 to one case first"
            }
            Self::LineBreak => "has a line break inside it, which stays in the key",
        }
    }
}

/// Which doubts have had their one warning.
#[derive(Clone, Copy, Default)]
pub(super) struct Warned([bool; 4]);

pub(super) struct Speller {
    key_type: KeyType,
    key_len: Option<usize>,
    trim: bool,
    ignore_case: bool,
    pub warned: Warned,
}

impl Speller {
    pub fn new(options: &Options) -> Self {
        Self {
            key_type: options.key_type,
            key_len: options.key_len,
            trim: options.trim || options.key_type != KeyType::Text,
            ignore_case: options.ignore_case,
            warned: Warned::default(),
        }
    }

    pub fn spell(&mut self, batch: &mut Batch) -> Result<()> {
        let text = &batch.text.bytes;
        let rough_edges = batch.text.iter().any(has_rough_edge);
        let ascii = text.is_ascii();
        if rough_edges {
            self.tidy(batch);
        }
        match self.key_type {
            KeyType::Hex => decode(batch, hex, "is not hex with two digits for each byte")?,
            KeyType::Int => decode(batch, integer, "is not a decimal integer of up to 64 bits")?,
            // Each test of the whole buffer spares clean batches a test of every key.
            KeyType::Text => {
                self.check(batch, Doubt::Encoding, |batch| {
                    is_garbled(&batch.text.bytes)
                });
                self.check(batch, Doubt::Space, |_| rough_edges);
                self.check(batch, Doubt::LineBreak, may_hold_line_break);
                let folds = self.ignore_case;
                self.check(batch, Doubt::Case, |_| folds && !ascii);
            }
        }
        if let Some(expected) = self.key_len
            && let Some((index, key)) = batch
                .keys()
                .enumerate()
                .find(|(_, key)| key.len() != expected)
        {
            bail!(
                "{} is {} bytes long, but this filter's keys all have {expected}",
                batch.cite(index),
                key.len()
            );
        }
        Ok(())
    }

    /// Drops the BOMs of files joined end to end, and white space if asked, and then blank keys.
    fn tidy(&self, batch: &mut Batch) {
        let mut kept = 0;
        for index in 0..batch.len() {
            let mut range = batch.text.spans[index].range();
            let key = &batch.text.bytes[range.clone()];
            if self.trim {
                range.start += key.len() - key.trim_start_with(is_space).len();
                range.end = range.start + trim(key).len();
            } else if key.starts_with(BOM) {
                range.start += BOM.len();
            }
            if range.is_empty() && !matches!(batch.origin, Origin::Argument) {
                continue;
            }
            batch.text.spans[kept] = Span::new(range);
            if let Some(&line) = batch.row_lines.get(index) {
                batch.row_lines[kept] = line;
            }
            if let Some(&row) = batch.rows.spans.get(index) {
                batch.rows.spans[kept] = row;
            }
            kept += 1;
        }
        batch.text.spans.truncate(kept);
        batch.row_lines.truncate(kept);
        batch.rows.spans.truncate(kept);
    }

    fn check(&mut self, batch: &mut Batch, doubt: Doubt, possible: impl Fn(&Batch) -> bool) {
        let warned = &mut self.warned.0[doubt as usize];
        if *warned || !possible(batch) {
            return;
        }
        let first = batch.spellings().position(|key| doubt.applies(key));
        if let Some(index) = first {
            *warned = true;
            batch
                .warnings
                .push(format!("{} {}", batch.cite(index), doubt.advice()));
        }
    }
}

/// White space, and the invisible characters that come along when text is pasted.
fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')
}

pub(super) fn trim(text: &[u8]) -> &[u8] {
    if has_rough_edge(text) {
        text.trim_with(is_space)
    } else {
        text
    }
}

/// Whether `text` starts or ends with anything but a visible ASCII character.
fn has_rough_edge(text: &[u8]) -> bool {
    let is_rough = |byte: &u8| !byte.is_ascii_graphic();
    text.first().is_some_and(is_rough) || text.last().is_some_and(is_rough)
}

/// NULs betray UTF-16 with no BOM, and U+FFFD is what a decoder leaves of bytes it cannot read.
fn is_garbled(text: &[u8]) -> bool {
    memchr(0, text).is_some()
        || !text.is_ascii()
            && (simdutf8::basic::from_utf8(text).is_err()
                || memmem::find(text, REPLACEMENT).is_some())
}

fn may_hold_line_break(batch: &Batch) -> bool {
    let text = &batch.text.bytes;
    match batch.origin {
        Origin::Argument => false,
        Origin::Lines { newline: b'\n', .. } => {
            memchr_iter(b'\r', text).any(|at| text.get(at + 1) != Some(&b'\n'))
        }
        Origin::Lines { .. } => memchr(b'\n', text).is_some(),
        Origin::Table => {
            memchr(b'\r', text).is_some() || memchr_iter(b'\n', text).count() > batch.len()
        }
    }
}

fn decode(
    batch: &mut Batch,
    append: impl Fn(&[u8], &mut Vec<u8>) -> Option<()>,
    complaint: &str,
) -> Result<()> {
    let decoded = &mut batch.decoded;
    let bad = batch.text.iter().position(|spelling| {
        let start = decoded.bytes.len();
        let failed = append(spelling, &mut decoded.bytes).is_none();
        decoded.spans.push(Span::new(start..decoded.bytes.len()));
        failed
    });
    match bad {
        Some(index) => bail!("{} {complaint}", batch.cite(index)),
        None => Ok(()),
    }
}

fn hex(spelling: &[u8], bytes: &mut Vec<u8>) -> Option<()> {
    let digits = match spelling {
        [b'0', b'x' | b'X', digits @ ..] | [b'\\', b'x', digits @ ..] => digits,
        digits => digits,
    };
    let start = bytes.len();
    bytes.resize(start + digits.len() / 2, 0);
    const_hex::decode_to_slice(digits, &mut bytes[start..]).ok()
}

fn integer(spelling: &[u8], bytes: &mut Vec<u8>) -> Option<()> {
    let text = spelling.to_str().ok()?;
    let value = match text.starts_with('-') {
        true => text.parse::<i64>().ok()?.cast_unsigned(),
        false => text.parse::<u64>().ok()?,
    };
    bytes.extend_from_slice(&value.to_le_bytes());
    Some(())
}
