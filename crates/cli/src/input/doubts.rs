//! Reasons to think that a text key will not match what is looked up later. Each gets one warning.

use std::net::IpAddr;

use bloomwire::KeyType;
use bstr::ByteSlice;
use memchr::{memchr, memchr_iter, memmem};
use serde_core::de::IgnoredAny;

use super::batch::{Batch, Origin};
use super::bytes::{BOM, trim, words};
use super::options::{Delimiter, Options, Purpose};

const REPLACEMENT: &[u8] = "\u{fffd}".as_bytes();

/// How many of a source's first lines, remarks aside, show its shape.
const SHAPE_LINES: usize = 4;

#[derive(Clone, Copy)]
enum Doubt {
    Space,
    Encoding,
    Case,
    LineBreak,
    Join,
    Decomposed,
    Remark,
    Shape,
}

/// What a command's sources have shown so far.
#[derive(Clone, Copy, Default)]
pub struct Doubts {
    /// One bit for each doubt that has had its warning.
    warned: u8,
    /// The lines of this source that have been looked at for its shape.
    shape_lines: usize,
    /// Whether every key spells an integer, once there is a key.
    all_integers: Option<bool>,
}

impl Doubts {
    /// The same, for the next source.
    pub fn carried(self) -> Self {
        Self {
            shape_lines: 0,
            ..self
        }
    }

    /// Each test of the whole buffer spares clean batches a test of every key.
    pub fn check(&mut self, batch: &mut Batch, options: &Options, rough_edges: bool) {
        let ascii = batch.text.bytes.is_ascii();
        let is_for_filter = options.purpose != Purpose::Dedup;
        if is_for_filter && matches!(batch.origin, Origin::Lines { .. }) {
            self.check_shape(batch);
        }
        // Under a Unicode rule, such a key is the hasher's error.
        let is_meant_as_text = !options.binary && !options.normalizes;
        if is_meant_as_text && self.is_new(Doubt::Encoding) && is_garbled(&batch.text.bytes) {
            let advice = "is not clean UTF-8 text and is taken as it stands; if the list has \
                          another encoding, name it with --encoding";
            self.warn(Doubt::Encoding, batch, is_garbled, advice);
        }
        if rough_edges {
            let advice = "has white space around it, which stays in the key unless you pass --trim";
            self.warn(Doubt::Space, batch, |key| trim(key) != key, advice);
        }
        if self.is_new(Doubt::LineBreak) && may_hold_line_break(batch) {
            let applies = |key: &[u8]| trim(key).find_byteset(b"\r\n").is_some();
            let advice = "has a line break inside it, which stays in the key";
            self.warn(Doubt::LineBreak, batch, applies, advice);
        }
        if let (Some(mark), Some(Delimiter::Whitespace)) = (&options.comment, options.delimiter) {
            let advice = "has the comment mark inside it, which stays in the key";
            self.warn(Doubt::Remark, batch, |key| key.contains_str(mark), advice);
        }
        if ascii {
            return;
        }
        if memmem::find(&batch.text.bytes, BOM).is_some() {
            let advice =
                "has a BOM inside it, as where files are joined with no line break between";
            self.warn(
                Doubt::Join,
                batch,
                |key| trim(key).contains_str(BOM),
                advice,
            );
        }
        if options.ignore_case {
            let is_cased = |c: char| !c.is_ascii() && (c.is_lowercase() || c.is_uppercase());
            let advice = "has letters outside ASCII, which --ignore-case does not fold; build with \
                          --unicode caseless, or convert such keys to one case first";
            self.warn(Doubt::Case, batch, |key| key.chars().any(is_cased), advice);
        }
        if is_for_filter && !options.normalizes && may_be_decomposed(&batch.text.bytes) {
            let advice = "is decomposed, as macOS writes names, and will not match the same text \
                          as a keyboard types it; build with --unicode nfc to take both alike";
            self.warn(Doubt::Decomposed, batch, is_decomposed, advice);
        }
    }

    fn check_shape(&mut self, batch: &mut Batch) {
        let lines = batch.spellings().enumerate();
        let shaped = lines
            .filter(|(_, line)| !line.starts_with(b"#"))
            .take(SHAPE_LINES - self.shape_lines)
            .inspect(|_| self.shape_lines += 1)
            .find_map(|(index, line)| Some((index, shape(line)?)));
        if let Some((index, advice)) = shaped.filter(|_| self.is_new(Doubt::Shape)) {
            let advice = format!("is taken whole as a key, but {advice}");
            self.raise(Doubt::Shape, batch, index, &advice);
        }
    }

    pub fn count_integers(&mut self, batch: &Batch, options: &Options) {
        let is_open = self.all_integers != Some(false);
        if options.purpose == Purpose::BuildUntyped && is_open && !batch.is_empty() {
            let mut keys = Vec::new();
            let is_integer = |text| KeyType::Int.decode(trim(text), &mut keys).is_ok();
            self.all_integers = Some(batch.spellings().all(is_integer));
        }
    }

    /// The warning that only the end of the last source can bring.
    pub fn at_end(&mut self) -> Option<&'static str> {
        (self.all_integers.take() == Some(true)).then_some(
            "every key spells an integer, but is stored as text, so a program that asks for the \
             number will not find it; choose with --key-type int or --key-type text",
        )
    }

    fn is_new(&self, doubt: Doubt) -> bool {
        self.warned & 1 << doubt as u8 == 0
    }

    fn warn(
        &mut self,
        doubt: Doubt,
        batch: &mut Batch,
        applies: impl Fn(&[u8]) -> bool,
        advice: &str,
    ) {
        let first = self
            .is_new(doubt)
            .then(|| batch.spellings().position(applies));
        if let Some(index) = first.flatten() {
            self.raise(doubt, batch, index, advice);
        }
    }

    fn raise(&mut self, doubt: Doubt, batch: &mut Batch, index: usize, advice: &str) {
        self.warned |= 1 << doubt as u8;
        let warning = format!("{} {advice}", batch.cite(index));
        batch.warnings.push(warning);
    }
}

/// Says what a line with a key somewhere inside it looks like, and which flags read that.
pub fn shape(line: &[u8]) -> Option<&'static str> {
    let line = trim(line);
    let all = |text: &[u8], is: fn(&u8) -> bool| !text.is_empty() && text.iter().all(is);
    let mut words = words(line);
    if let (Some(address), Some(name)) = (words.next(), words.next())
        && address.to_str_lossy().parse::<IpAddr>().is_ok()
        && name.iter().any(u8::is_ascii_alphabetic)
    {
        Some(
            "looks like a hosts file's; --column 2- --delimiter whitespace --comment '#' reads its names",
        )
    } else if line.starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(line).is_ok() {
        Some("looks like JSON lines; --column PATH reads one field")
    } else if let Some((hash, count)) = line.split_once_str(":")
        && hash.len() >= 16
        && all(hash, u8::is_ascii_hexdigit)
        && all(count, u8::is_ascii_digit)
    {
        Some("looks like HASH:count; --column 1 --delimiter : reads the hash")
    } else {
        None
    }
}

/// NULs betray UTF-16 with no BOM, and U+FFFD is what a decoder leaves of bytes it cannot read.
fn is_garbled(text: &[u8]) -> bool {
    memchr(0, text).is_some()
        || !text.is_ascii()
            && (simdutf8::basic::from_utf8(text).is_err()
                || memmem::find(text, REPLACEMENT).is_some())
}

/// Whether `text` has the first bytes of a character that joins the one before it: an accent, a
/// mark of Arabic or of an Indic script, a Hangul vowel or final, or a kana's voicing.
fn may_be_decomposed(text: &[u8]) -> bool {
    let joins = |(&first, &second): (&u8, &u8)| {
        matches!(first, 0xcc | 0xcd | 0xd9 | 0xe0 | 0xe1)
            | ((first == 0x82) & matches!(second, 0x99 | 0x9a))
    };
    // With no early exit this is vectorized.
    text.iter()
        .zip(&text[1..])
        .fold(false, |found, pair| found | joins(pair))
}

fn is_decomposed(key: &[u8]) -> bool {
    use unicode_normalization::{UnicodeNormalization, is_nfc};
    // Composing may also lengthen text, as it does Hindi's letters with a dot, which are as typed.
    let shrinks = |text: &str| !is_nfc(text) && text.nfc().count() < text.chars().count();
    !key.is_ascii() && key.to_str().is_ok_and(shrinks)
}

fn may_hold_line_break(batch: &Batch) -> bool {
    let text = &batch.text.bytes;
    match batch.origin {
        Origin::Argument => false,
        Origin::Lines { newline: b'\n', .. } => {
            memchr_iter(b'\r', text).any(|at| text.get(at + 1) != Some(&b'\n'))
        }
        Origin::Lines { .. } => memchr(b'\n', text).is_some(),
        Origin::Table | Origin::Json | Origin::Parquet { .. } => {
            memchr(b'\r', text).is_some() || memchr_iter(b'\n', text).count() > batch.len()
        }
    }
}
