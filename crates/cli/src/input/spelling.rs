//! From a key's spelling to its bytes.

use anyhow::{Result, bail, ensure};
use bloomwire::KeyType;

use super::batch::{Batch, Origin};
use super::blocklist::Blocklist;
use super::bytes::has_rough_edge;
use super::doubts::Doubts;
use super::names::{before_point_zero, is_number};
use super::options::{Options, Purpose};
use super::shape::{self, Judge};
use super::strings::Span;
use super::tidy::tidy;

pub struct Speller {
    options: Options,
    judge: Judge,
    pub blocklist: Blocklist,
    pub doubts: Doubts,
}

impl Speller {
    pub fn new(source: &str, options: &Options) -> Self {
        let mut options = options.clone();
        options.trim |= options.key_type != KeyType::Text || options.integers;
        Self {
            judge: Judge::new(source, &options),
            options,
            blocklist: Blocklist::default(),
            doubts: Doubts::default(),
        }
    }

    /// Fails if the source, which has ended, is not a list of the keys that were read from it.
    pub fn finish(&self) -> Result<()> {
        self.judge.finish()
    }

    pub fn spell(&mut self, batch: &mut Batch) -> Result<()> {
        let options = &self.options;
        // Parquet gives integers and binary values as keys already.
        if batch.integers.is_empty() && batch.decoded.spans.is_empty() {
            let rough_edges = !options.is_raw() && batch.text.iter().any(has_rough_edge);
            if rough_edges || options.comment.is_some() || options.trim && options.is_raw() {
                tidy(batch, options);
            }
            match options.key_type {
                listed if listed.is_blocklist() => self.blocklist.read(batch, listed)?,
                KeyType::Hex => spell_hex(batch)?,
                KeyType::Int if options.purpose == Purpose::Dedup => {
                    spell_integers_or_blanks(batch)?
                }
                KeyType::Int => spell_integers(batch)?,
                _ if options.integers => keep_digits(batch, options)?,
                _ => {
                    if options.is_wary() && batch.origin != Origin::Argument {
                        self.judge.check(batch)?;
                        batch.in_doubt = self.judge.has_doubt();
                    }
                    self.doubts.check(batch, options, rough_edges)?;
                }
            }
        }
        let fits = |expected| expected == 8 && !batch.integers.is_empty();
        if let Some(expected) = options.key_len.filter(|&expected| !fits(expected))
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
}

fn spell_hex(batch: &mut Batch) -> Result<()> {
    let decode = |text| {
        batch
            .decoded
            .push_with(|key| KeyType::Hex.decode(text, key))
    };
    let bad = batch
        .text
        .iter()
        .map(decode)
        .position(|outcome| outcome.is_err());
    refuse(batch, bad, "is not hex with two digits for each byte")
}

const NO_INTEGER: &str = "is not a decimal integer of up to 64 bits";

/// Drops the `.0` of a whole number, unless the number is too large to have come through a
/// floating-point type unharmed.
fn whole(text: &[u8]) -> &[u8] {
    let is_exact = |digits: &&[u8]| {
        let number = str::from_utf8(digits)
            .ok()
            .and_then(|digits| digits.parse::<i64>().ok());
        number.is_some_and(|number| number.unsigned_abs() < 1 << f64::MANTISSA_DIGITS)
    };
    match text {
        [.., b'.' | b'0', b'0'] => before_point_zero(text).filter(is_exact).unwrap_or(text),
        _ => text,
    }
}

fn spell_integers(batch: &mut Batch) -> Result<()> {
    let is_bad = |text| {
        KeyType::Int
            .decode(whole(text), &mut batch.integers)
            .is_err()
    };
    let bad = batch.text.iter().position(is_bad);
    refuse(batch, bad, NO_INTEGER)
}

fn spell_integers_or_blanks(batch: &mut Batch) -> Result<()> {
    let is_bad = |text: &[u8]| {
        let decode =
            |key: &mut _| !text.is_empty() && KeyType::Int.decode(whole(text), key).is_err();
        batch.decoded.push_with(decode)
    };
    let bad = batch.text.iter().position(is_bad);
    refuse(batch, bad, NO_INTEGER)
}

/// Cuts each key down to its integer's shortest spelling.
fn keep_digits(batch: &mut Batch, options: &Options) -> Result<()> {
    for index in 0..batch.len() {
        let text = whole(batch.text.get(index));
        if text.is_empty() && options.purpose == Purpose::Dedup {
            continue;
        }
        ensure!(
            is_number(text),
            "{} is not an integer with all its digits, as --integers asks",
            batch.cite(index)
        );
        let first = batch.text.spans[index].start as usize;
        let zeros = text[..text.len() - 1]
            .iter()
            .take_while(|byte| b"+-0".contains(byte));
        let (mut start, end) = (first + zeros.count(), first + text.len());
        if text[0] == b'-' && batch.text.bytes[start] != b'0' {
            start -= 1;
            batch.text.bytes[start] = b'-';
        }
        batch.text.spans[index] = Span::new(start..end);
    }
    Ok(())
}

fn refuse(batch: &Batch, bad: Option<usize>, complaint: &str) -> Result<()> {
    let Some(index) = bad else {
        return Ok(());
    };
    let is_line = matches!(batch.origin, Origin::Lines { .. });
    let line = batch.spellings().nth(index).filter(|_| is_line);
    match line.and_then(shape::advice) {
        Some(advice) => bail!("{} {complaint}; it {advice}", batch.cite(index)),
        None => bail!("{} {complaint}", batch.cite(index)),
    }
}
