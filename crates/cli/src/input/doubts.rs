//! Keys whose bytes may not be those that are looked up later. Where that is likely it is an error,
//! and where the key may well be meant so, it gets one warning.

use anyhow::{Result, bail, ensure};
use bstr::ByteSlice;
use icu_normalizer::ComposingNormalizerBorrowed;
use memchr::{memchr, memchr_iter, memmem};

use super::batch::{Batch, Origin};
use super::bytes::{BOM, trim};
use super::options::Options;

const REPLACEMENT: &[u8] = "\u{fffd}".as_bytes();

#[derive(Clone, Copy)]
enum Doubt {
    Space,
    Encoding,
    Case,
    LineBreak,
    Decomposed,
}

/// What a command's sources have shown so far.
#[derive(Clone, Copy, Default)]
pub struct Doubts {
    /// One bit for each doubt that has had its warning.
    warned: u8,
    /// Whether this source has had a key outside ASCII.
    past_ascii: bool,
}

impl Doubts {
    /// The same, for the next source.
    pub fn carried(self) -> Self {
        Self {
            past_ascii: false,
            ..self
        }
    }

    /// Each test of the whole buffer spares clean batches a test of every key.
    pub fn check(&mut self, batch: &mut Batch, options: &Options, rough_edges: bool) -> Result<()> {
        let ascii = batch.text.bytes.is_ascii();
        if !ascii && options.ignore_case {
            let is_cased = |c: char| !c.is_ascii() && (c.is_lowercase() || c.is_uppercase());
            let advice = "has letters outside ASCII, which --ignore-case does not fold; build with \
                          --unicode caseless, or convert such keys to one case first";
            self.warn(Doubt::Case, batch, |key| key.chars().any(is_cased), advice);
        }
        if !options.is_wary() {
            return Ok(());
        }
        if !ascii && batch.origin != Origin::Argument {
            self.refuse_damage(batch)?;
        }
        // Under a Unicode rule, such a key is the hasher's error.
        if !options.normalizes && self.is_new(Doubt::Encoding) && is_garbled(&batch.text.bytes) {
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
        if !ascii && !options.normalizes && may_be_decomposed(&batch.text.bytes) {
            let advice = "is decomposed, as macOS writes names, and will not match the same text \
                          as a keyboard types it; build with --unicode nfc to take both alike";
            self.warn(Doubt::Decomposed, batch, is_decomposed, advice);
        }
        Ok(())
    }

    /// A list in another encoding shows that in its first key outside ASCII. A list of passwords in
    /// UTF-8 may have stray bytes further down.
    fn refuse_damage(&mut self, batch: &Batch) -> Result<()> {
        let keys = || batch.spellings().enumerate();
        if matches!(batch.origin, Origin::Parquet { .. }) {
            return Ok(());
        }
        if !self.past_ascii
            && let Some((index, key)) = keys().find(|key| !key.1.is_ascii())
        {
            self.past_ascii = true;
            ensure!(
                key.is_utf8(),
                "{} is not UTF-8, so it would not match the same text elsewhere; name the list's \
                 encoding, as in --encoding windows-1252. To take its bytes as they are, pass --as-is",
                batch.cite(index)
            );
        }
        if memmem::find(&batch.text.bytes, BOM).is_some()
            && let Some((index, _)) = keys().find(|key| trim(key.1).contains_str(BOM))
        {
            bail!(
                "{} has a BOM inside it, as where files are joined with no line break between; \
                 name the files one by one. To take it as it is, pass --as-is",
                batch.cite(index)
            );
        }
        Ok(())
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
            self.warned |= 1 << doubt as u8;
            let warning = format!("{} {advice}", batch.cite(index));
            batch.warnings.push(warning);
        }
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
    let nfc = ComposingNormalizerBorrowed::new_nfc();
    // Composing may also lengthen text, as it does Hindi's letters with a dot, which are as typed.
    let shrinks = |text: &str| nfc.normalize(text).chars().count() < text.chars().count();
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
