//! Reads the lines of blocklists as the entries that a filter of domains or addresses takes.

mod addresses;
mod domains;

use anyhow::{Result, bail};
use bloomwire::KeyType;
use bloomwire::advanced::Entry;

use super::batch::{Batch, Origin, Role};
use super::keyless::Keyless;
use super::strings::Span;
use domains::Domains;

/// One entry of a line.
struct Found<'a> {
    /// The part of the line that stands for it.
    spelling: &'a [u8],
    /// The entry as the library spells it, in pieces.
    text: [&'a [u8]; 3],
    role: Role,
}

/// What a line is, beside the entries that it has.
enum Line {
    /// A comment, or nothing but its entries.
    Read,
    /// A rule that is not about a whole domain.
    Narrow,
    /// A mistake, and what to say of it.
    Wrong(&'static str),
}

/// Whether the library would store the text. It also reads a name from a DNS message, which ends in
/// a zero, and the root of all names, but a list holds neither.
fn spells_entries(key_type: KeyType, text: &[u8]) -> bool {
    let may_be_root = !text.iter().any(u8::is_ascii_alphanumeric);
    let is_named = |entry: Entry| Ok(!may_be_root || !entry.to_string().is_empty());
    !text.ends_with(&[0]) && Entry::all(key_type, text, is_named) == Ok(true)
}

/// What one source has shown so far.
#[derive(Default)]
pub struct Blocklist {
    domains: Domains,
    narrow: Keyless,
}

impl Blocklist {
    /// Replaces a batch's lines or cells with their entries.
    pub fn read(&mut self, batch: &mut Batch, key_type: KeyType) -> Result<()> {
        let (mut spans, mut sources, mut room) = (Vec::new(), Vec::new(), String::new());
        for (index, line) in batch.text.iter().enumerate() {
            let mut is_spelled = true;
            let add = |found: Found| {
                let start = found.spelling.as_ptr().addr() - batch.text.bytes.as_ptr().addr();
                spans.push(Span::new(start..start + found.spelling.len()));
                sources.push(index);
                batch.roles.push(found.role);
                let write = |key: &mut Vec<u8>| found.text.map(|it| key.extend_from_slice(it));
                batch.decoded.push_with(write);
                let key = batch.decoded.get(spans.len() - 1);
                is_spelled &= spells_entries(key_type, key);
            };
            let read = match key_type {
                KeyType::Domain => self.domains.read(line, add),
                _ => addresses::read(line, &mut room, add),
            };
            let is_lost = sources.last() != Some(&index) && batch.origin == Origin::Argument;
            match read {
                Line::Wrong(complaint) => bail!("{} {complaint}", batch.cite(index)),
                _ if !is_spelled || is_lost => {
                    let error = bloomwire::Error::Spelling(key_type);
                    bail!("{} is {error}", batch.cite(index))
                }
                Line::Narrow => self.narrow.add_with(|| batch.number(index)),
                Line::Read => {}
            }
        }
        if !batch.places.is_empty() {
            batch.places = sources.iter().map(|&index| batch.places[index]).collect();
        }
        if !batch.rows.spans.is_empty() {
            batch.rows.spans = sources.iter().map(|&at| batch.rows.spans[at]).collect();
        }
        batch.text.spans = spans;
        Ok(())
    }

    /// Counts the rules that were not stored, in a last batch with no keys. Says whether any were.
    pub fn finish(&mut self, batch: &mut Batch) -> bool {
        let what = "rules that are not about a whole domain, such as paths and cosmetic rules";
        self.narrow.report_as(what, batch);
        !batch.warnings.is_empty()
    }
}
