//! Refuses a list whose lines are not the keys that its owner means.
//!
//! Any one line could be a password, so a line is judged by its company. In a list that is mostly
//! of names, such as domains, addresses or digests, a line with more than its name is an error
//! wherever it stands. In other lists only the first lines are looked at, for a table's columns and
//! for comments. The verdict depends on the order of the keys, and never on how a pipe cut them.

mod columns;
mod line;

use anyhow::{Result, anyhow, bail};
use bstr::ByteSlice;

use super::batch::{Batch, Origin};
use super::bytes::trim;
use super::names::{self, Name};
use super::options::{Options, Purpose};
use line::{Look, Shape};

/// The keys that are all looked at.
const HEAD: usize = 256;
/// The lines that show a table.
const SAMPLE: usize = 32;
/// A list is of names as soon as they outnumber its other lines by this much.
const LEAD: usize = 8;

/// What the keys of one source have shown so far.
#[derive(Default)]
pub struct Judge {
    source: String,
    is_line: bool,
    /// Whether the filter's key type is still open, so that digests could be read as hex.
    is_untyped: bool,
    /// Keys in all, and of each look.
    keys: usize,
    comments: usize,
    names: usize,
    numbers: usize,
    words: usize,
    free: usize,
    has_addresses: bool,
    /// Whether the first line could be the name of a column.
    has_heading: bool,
    sample: Vec<Vec<u8>>,
    /// The first key of each sort that may prove wrong, as a message cites it.
    around: Option<(String, Shape)>,
    comment: Option<Comment>,
    floats: Run,
    capitals: Run,
}

struct Comment {
    cited: String,
    mark: &'static str,
    evidence: Evidence,
}

/// The lists in which a line is a comment.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Evidence {
    OfNames,
    OfWords,
    Any,
}

/// Keys of one sort, which are a mistake if there are no others.
#[derive(Default)]
struct Run {
    count: usize,
    first: Option<String>,
}

impl Run {
    fn add(&mut self, cite: impl FnOnce() -> String) {
        self.count += 1;
        self.first.get_or_insert_with(cite);
    }
}

/// Says which flags read a line that should have spelled hex or an integer, if it has a known shape.
pub fn advice(line: &[u8]) -> Option<String> {
    match Look::of(line, false) {
        Look::Around(shape) => Some(shape.advice(true, "")),
        Look::Comment(mark) => Some(comment_advice(mark)),
        Look::Remarked(mark) => Some(Shape::Remarked(mark).advice(true, "")),
        _ => None,
    }
}

/// Three backticks and perhaps a language, as a list has when it is copied from a page.
fn is_fence(line: &[u8]) -> bool {
    let language = line.strip_prefix(b"```");
    language.is_some_and(|language| language.iter().all(u8::is_ascii_lowercase))
}

fn comment_advice(mark: &str) -> String {
    format!("looks like a comment; --comment '{mark}' drops those")
}

impl Judge {
    pub fn new(source: &str, options: &Options) -> Self {
        let folds = options.ignore_case || options.normalizes;
        Self {
            source: source.to_owned(),
            is_untyped: options.purpose == Purpose::BuildUntyped && !folds,
            ..Self::default()
        }
    }

    pub fn check(&mut self, batch: &Batch) -> Result<()> {
        self.is_line = matches!(batch.origin, Origin::Lines { .. });
        let mut keys = batch.spellings().enumerate();
        for (index, key) in keys.by_ref().take(HEAD - self.keys) {
            self.keys += 1;
            self.note_in_head(key, || batch.cite(index))?;
            if self.keys == HEAD {
                self.verdict()?;
            } else if self.names >= self.others() + LEAD {
                self.refuse_lines()?;
            }
        }
        // One test of the whole buffer spares most batches a test of each key.
        if self.is_watched() && self.has_mark(&batch.text.bytes) {
            for (index, key) in keys {
                if self.has_mark(key) && self.is_watched() {
                    self.note(key, || batch.cite(index));
                    self.refuse_lines()?;
                }
            }
        }
        Ok(())
    }

    /// Gives the verdict on a source that was too short for one.
    pub fn finish(&self) -> Result<()> {
        if self.keys < HEAD {
            self.verdict()
        } else {
            Ok(())
        }
    }

    /// Whether the keys so far may yet be refused for what they have shown.
    pub fn has_doubt(&self) -> bool {
        let is_cut = |line: &Vec<u8>| line.find_byteset(columns::DELIMITERS).is_some();
        let has_cited = self.around.is_some() || self.comment.is_some() || self.floats.count > 0;
        self.keys < HEAD && (has_cited || self.sample.last().is_some_and(is_cut))
    }

    fn others(&self) -> usize {
        self.words + self.free
    }

    fn is_watched(&self) -> bool {
        self.names > self.others() || self.others() == 0
    }

    /// Whether `text` has a byte that a name does not. With no early exit this is vectorized.
    fn has_mark(&self, text: &[u8]) -> bool {
        let [slash, dash] = if self.has_addresses { *b"/-" } else { *b"  " };
        let is_mark = |byte: u8| {
            (byte <= b'#') & (byte != b'\n') & (byte != b'\r')
                | matches!(byte, b'*' | b',' | b';' | b'|' | 0xa0)
                | (byte == slash)
                | (byte == dash)
        };
        text.iter()
            .fold(0, |found, &byte| found | u8::from(is_mark(byte)))
            != 0
    }

    fn note_in_head(&mut self, key: &[u8], cite: impl Fn() -> String + Copy) -> Result<()> {
        if self.is_line && trim(key).find_byteset("\r\n").is_some() {
            let advice = "has a line break inside it, as where lists with different line ends \
                          are joined; `tr '\\r' '\\n'` mends that";
            return Err(self.refusal(&cite(), advice));
        }
        if self.keys == 1 && key.starts_with(b"[Adblock") {
            return Err(self.refusal(&cite(), &Shape::Rule.advice(true, "")));
        }
        if self.is_line && self.keys == 1 && is_fence(key) {
            let advice = "starts a block of Markdown; remove that line and the last one";
            return Err(self.refusal(&cite(), advice));
        }
        let look = self.note(key, cite);
        self.has_heading |= self.is_line
            && self.keys == 1
            && key.first().is_some_and(u8::is_ascii_alphabetic)
            && look == Look::Word;
        if self.is_line && self.sample.len() < SAMPLE && !matches!(look, Look::Comment(_)) {
            self.sample.push(key[..key.len().min(1 << 12)].to_vec());
        }
        let (mantissa, power) = key
            .split_once_str("e+")
            .or(key.split_once_str("E+"))
            .unzip();
        let is_rounded = power.is_some_and(names::is_number)
            && mantissa.is_some_and(|m| m.get(1) == Some(&b'.'));
        if is_rounded || names::before_point_zero(key).is_some() {
            self.floats.add(cite);
        }
        if look == Look::Name(Name::Digest) && !key.iter().any(u8::is_ascii_lowercase) {
            self.capitals.add(cite);
        }
        Ok(())
    }

    fn note(&mut self, key: &[u8], cite: impl FnOnce() -> String) -> Look {
        let look = Look::of(key, self.names >= self.others() + LEAD);
        match look {
            Look::Name(name) => {
                self.names += 1;
                self.has_addresses |= name == Name::Address;
            }
            Look::Around(shape) => {
                self.names += 1;
                self.around.get_or_insert_with(|| (cite(), shape));
            }
            Look::Comment(mark) | Look::Remarked(mark) if self.is_line => {
                let is_whole = look == Look::Comment(mark);
                self.comments += usize::from(is_whole);
                let evidence = match is_whole && !names::is_comment(trim(key)) {
                    true => Evidence::OfNames,
                    false if self.comments == self.keys => Evidence::Any,
                    false if ["#", "//"].contains(&mark) => Evidence::OfWords,
                    false => Evidence::OfNames,
                };
                if self
                    .comment
                    .as_ref()
                    .is_none_or(|known| known.evidence < evidence)
                {
                    let cited = cite();
                    self.comment = Some(Comment {
                        cited,
                        mark,
                        evidence,
                    });
                }
            }
            Look::Number => self.numbers += 1,
            // A name with a rare ending is no sign against a list of names.
            Look::Word if names::is_host(key) && self.names > 0 => {}
            Look::Word => self.words += 1,
            _ => self.free += 1,
        }
        look
    }

    fn verdict(&self) -> Result<()> {
        self.refuse_lines()?;
        self.refuse_table()?;
        if let Some(Comment {
            cited,
            mark,
            evidence,
        }) = &self.comment
            && (*evidence == Evidence::Any || *evidence == Evidence::OfWords && self.free == 0)
        {
            return Err(self.refusal(cited, &comment_advice(mark)));
        }
        let is_all = |count: usize| count + usize::from(self.has_heading && count > 1) >= self.keys;
        if let Some(cited) = self
            .floats
            .first
            .as_ref()
            .filter(|_| is_all(self.floats.count + self.numbers))
        {
            let advice = "looks like an integer that was saved as a fraction; --integers reads \
                          7.0 as 7";
            return Err(self.refusal(cited, advice));
        }
        if let Some(cited) = self
            .capitals
            .first
            .as_ref()
            .filter(|_| self.is_untyped && is_all(self.capitals.count))
        {
            bail!(
                "{cited} looks like a digest, which most programs write in lower case; with \
                 --key-type hex either case is found, and --key-type text takes it as it is"
            );
        }
        Ok(())
    }

    /// Fails if this is a list of names, and some line is not one.
    fn refuse_lines(&self) -> Result<()> {
        if self.names <= self.others() {
            return Ok(());
        }
        match (&self.around, &self.comment) {
            (Some((cited, shape)), _) => {
                if matches!(shape, Shape::First(name, b',' | b';' | b'\t' | b'|') if *name != Name::Digest)
                {
                    self.refuse_table()?;
                }
                Err(self.refusal(cited, &shape.advice(self.is_line, &self.flags())))
            }
            (None, Some(Comment { cited, mark, .. })) => {
                Err(self.refusal(cited, &comment_advice(mark)))
            }
            (None, None) => Ok(()),
        }
    }

    fn refuse_table(&self) -> Result<()> {
        match columns::advice(&self.sample, &self.flags()) {
            Some(advice) => Err(self.refusal(&format!("{}:", self.source), &advice)),
            None => Ok(()),
        }
    }

    /// What any advice must add for this list's comments.
    fn flags(&self) -> String {
        let flag = |comment: &Comment| format!(" --comment '{}'", comment.mark);
        self.comment.as_ref().map(flag).unwrap_or_default()
    }

    fn refusal(&self, cited: &str, advice: &str) -> anyhow::Error {
        match self.is_line {
            true => anyhow!("{cited} {advice}. To take each whole line as a key, pass --lines"),
            false => anyhow!("{cited} {advice}. To take each key as it is, pass --as-is"),
        }
    }
}
