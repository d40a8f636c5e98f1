//! Drops what is around a key: white space, BOMs and comments.

use bstr::ByteSlice;

use super::batch::{Batch, Origin};
use super::bytes::{is_space, trim, without_bom};
use super::names::{self, Name};
use super::options::{Options, Purpose};
use super::strings::Span;

/// Drops white space if asked. From lines and cells it also drops BOMs and comments, and then
/// those that are blank; any other key is exact, and may be empty.
pub fn tidy(batch: &mut Batch, options: &Options) {
    let is_line = matches!(batch.origin, Origin::Lines { .. });
    let is_exact = !is_line && batch.origin != Origin::Table;
    let keeps_blanks = is_exact || options.has_parts() || options.purpose == Purpose::Dedup;
    let remarks = !is_exact && !options.lines && !options.as_is;
    let mut kept = 0;
    for index in 0..batch.len() {
        let span = batch.text.spans[index];
        let mut key = &batch.text.bytes[span.range()];
        if is_line && options.is_comment(without_bom(key)) {
            continue;
        }
        if !is_exact && !options.is_raw() {
            key = without_bom(key);
        }
        if let Some(mark) = options.comment.as_ref().filter(|_| remarks) {
            key = without_remark(key, mark, is_line);
        }
        if options.trim && !key.is_empty() {
            // The pointer of a key that is all white space must stay inside the buffer.
            let start = key.len() - key.trim_start_with(is_space).len();
            key = &key[start..][..trim(key).len()];
        }
        if key.is_empty() && !keeps_blanks {
            continue;
        }
        let start = key.as_ptr().addr() - batch.text.bytes.as_ptr().addr();
        batch.text.spans[kept] = Span::new(start..start + key.len());
        if options.is_raw() {
            batch.lines.push(span);
        }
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

/// A key without the comment after it. A mark is part of the key in `We are #1`, in a link such as
/// `https://example.org/#top`, and in a cell such as `Flat # 5`.
fn without_remark<'a>(key: &'a [u8], mark: &str, is_line: bool) -> &'a [u8] {
    let starts_remark = |&at: &usize| {
        let (before, after) = (&key[..at], &key[at + mark.len()..]);
        let (word, name) = (before.trim_ascii(), Name::of(before.trim_ascii()));
        if before.last().is_some_and(u8::is_ascii_whitespace) {
            let is_spaced = after.first().is_none_or(u8::is_ascii_whitespace);
            let is_one_word = word.find_byteset(" \t").is_none();
            name.is_some() || names::is_number(word) || is_line && (is_spaced || is_one_word)
        } else {
            // `example.org##.banner` is an ad blocker's rule.
            let is_rule = after.first().is_some_and(|byte| b"#@?$%".contains(byte));
            !is_rule
                && (name.is_some_and(|name| name != Name::Url)
                    || mark == "#" && names::is_host(word))
        }
    };
    // The first few will do, and bound the work on a long line.
    let start = key.find_iter(mark).take(8).find(starts_remark);
    start.map_or(key, |at| key[..at].trim_ascii_end())
}
