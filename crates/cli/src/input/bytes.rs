//! Limits, and small operations on text that need not be UTF-8.

use bstr::{BStr, ByteSlice};

/// The longest line or table row that is read.
pub const MAX_LINE: usize = 16 << 20;

/// How much text makes a batch: enough to pay for a hand-over, and little enough to stay in cache.
pub const CHUNK: usize = 128 << 10;

pub const BOM: &[u8] = "\u{feff}".as_bytes();

/// Shows the start of some input in a message, with control characters and stray bytes escaped.
pub fn quote(text: &[u8]) -> String {
    const SHOWN: usize = 72;
    let more = if text.len() > SHOWN { "..." } else { "" };
    format!("{:?}{more}", BStr::new(&text[..text.len().min(SHOWN)]))
}

/// Lists the first hundred of some names in a message.
pub fn quote_all(names: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let names = names.into_iter().take(100);
    let quoted: Vec<_> = names.map(|name| quote(name.as_ref())).collect();
    quoted.join(", ")
}

/// White space, and the invisible characters that come along when text is pasted.
pub fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')
}

pub fn trim(text: &[u8]) -> &[u8] {
    if has_rough_edge(text) {
        text.trim_with(is_space)
    } else {
        text
    }
}

/// Whether `text` starts or ends with anything but a visible ASCII character.
pub fn has_rough_edge(text: &[u8]) -> bool {
    let is_rough = |byte: &u8| !byte.is_ascii_graphic();
    text.first().is_some_and(is_rough) || text.last().is_some_and(is_rough)
}

/// A line without the marks that start a file, or each of several files joined end to end.
pub fn without_bom(mut line: &[u8]) -> &[u8] {
    while let Some(rest) = line.strip_prefix(BOM) {
        line = rest;
    }
    line
}

pub fn without_line_end(mut row: &[u8]) -> &[u8] {
    while let [rest @ .., b'\r' | b'\n'] = row {
        row = rest;
    }
    row
}

/// The length of the line end with which `text` starts, or 0.
#[inline]
pub fn line_end(text: &[u8]) -> usize {
    match text {
        [b'\r', b'\n', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}

/// The number of line ends in `text`.
#[inline]
pub fn count_lines(text: &[u8]) -> u64 {
    let ends = memchr::memchr2_iter(b'\r', b'\n', text);
    ends.filter(|&at| line_end(&text[at..]) == 1).count() as u64
}

/// The parts of `line` between runs of spaces and tabs.
pub fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
}

/// The places in `names` that hold `name`: those in its letter case, or else those in any.
pub fn positions<'a>(names: impl Iterator<Item = &'a [u8]> + Clone, name: &str) -> Vec<usize> {
    let find = |is_match: &dyn Fn(&[u8]) -> bool| -> Vec<usize> {
        let matches = names.clone().enumerate().filter(|pair| is_match(pair.1));
        matches.map(|pair| pair.0).collect()
    };
    let exact = find(&|given| given == name.as_bytes());
    if !exact.is_empty() {
        return exact;
    }
    let name = name.to_lowercase();
    find(&|given| given.to_str_lossy().to_lowercase() == name)
}
