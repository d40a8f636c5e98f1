//! From a key's spelling to its bytes.

use anyhow::{Result, bail};
use bloomwire::KeyType;
use bstr::ByteSlice;

use super::batch::{Batch, Origin, Span};
use super::bytes::{has_rough_edge, is_space, trim, without_bom};
use super::doubts::{self, Doubts};
use super::options::Options;

pub struct Speller {
    options: Options,
    pub doubts: Doubts,
}

impl Speller {
    pub fn new(options: &Options) -> Self {
        let mut options = options.clone();
        options.trim |= options.key_type != KeyType::Text;
        Self {
            options,
            doubts: Doubts::default(),
        }
    }

    pub fn spell(&mut self, batch: &mut Batch) -> Result<()> {
        let options = &self.options;
        // Parquet gives integers and binary values as keys already.
        if batch.integers.is_empty() && batch.decoded.spans.is_empty() {
            let rough_edges = batch.text.iter().any(has_rough_edge);
            if rough_edges || options.comment.is_some() {
                tidy(batch, options);
            }
            match options.key_type {
                KeyType::Hex => spell_hex(batch)?,
                KeyType::Int => spell_integers(batch)?,
                _ => {
                    self.doubts.check(batch, options, rough_edges);
                    self.doubts.count_integers(batch, options);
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

/// Drops white space if asked. From lines and cells it also drops BOMs, and then those that are
/// blank or comments; any other key is exact, and may be empty.
fn tidy(batch: &mut Batch, options: &Options) {
    let is_line = matches!(batch.origin, Origin::Lines { .. });
    let is_exact = !is_line && batch.origin != Origin::Table;
    let mut kept = 0;
    for index in 0..batch.len() {
        let mut range = batch.text.spans[index].range();
        let key = &batch.text.bytes[range.clone()];
        if options.trim {
            range.start += key.len() - key.trim_start_with(is_space).len();
            range.end = range.start + trim(key).len();
        } else if !is_exact {
            range.start = range.end - without_bom(key).len();
        }
        if range.is_empty() && !is_exact || is_line && options.is_comment(without_bom(key)) {
            continue;
        }
        batch.text.spans[kept] = Span::new(range);
        if let Some(&place) = batch.places.get(index) {
            batch.places[kept] = place;
        }
        if let Some(&row) = batch.rows.spans.get(index) {
            batch.rows.spans[kept] = row;
        }
        kept += 1;
    }
    batch.text.spans.truncate(kept);
    batch.places.truncate(kept);
    batch.rows.spans.truncate(kept);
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

fn spell_integers(batch: &mut Batch) -> Result<()> {
    let is_bad = |text| KeyType::Int.decode(text, &mut batch.integers).is_err();
    let bad = batch.text.iter().position(is_bad);
    refuse(batch, bad, "is not a decimal integer of up to 64 bits")
}

fn refuse(batch: &Batch, bad: Option<usize>, complaint: &str) -> Result<()> {
    let Some(index) = bad else {
        return Ok(());
    };
    let is_line = matches!(batch.origin, Origin::Lines { .. });
    let line = batch.spellings().nth(index).filter(|_| is_line);
    match line.and_then(doubts::shape) {
        Some(advice) => bail!("{} {complaint}; it {advice}", batch.cite(index)),
        None => bail!("{} {complaint}", batch.cite(index)),
    }
}
