//! The flags that every command that reads keys shares.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bloomwire::{Hasher, KeyType, Unicode};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use encoding_rs::Encoding;

use super::bytes::without_bom;
use super::column::{Column, Delimiter};

/// How keys are laid out and spelled.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Reading keys", about = None, long_about = None)]
#[group(id = "reading")]
pub struct Options {
    /// Read this column of a CSV, TSV or Parquet table, or this dotted path in JSON. A
    /// number counts from 1, in a table with no header. Repeat it for a key of several parts
    #[arg(long = "column", id = "column", value_name = "NAME|NUMBER", value_parser = Column::parse)]
    pub columns: Vec<Column>,

    /// What is between columns: a character, `tab`, or `whitespace` for any run of spaces and
    /// tabs [default: comma, semicolon or tab, as found]
    #[arg(long, value_name = "CHAR", value_parser = Delimiter::parse, requires = "column")]
    pub delimiter: Option<Delimiter>,

    /// Take quotation marks in a table as ordinary characters
    #[arg(long, requires = "column")]
    pub no_quotes: bool,

    /// The line of each table that is its header, where that is in doubt
    #[arg(long, value_name = "N", requires = "column")]
    pub header_line: Option<NonZero<u64>>,

    /// Drop the comments that start with this, such as '#': whole lines, and those after a key
    #[arg(long, value_name = "MARK", value_parser = comment, allow_hyphen_values = true)]
    pub comment: Option<String>,

    /// Take each whole line as a key, even if it looks like JSON, a table's row or a comment
    #[arg(long, conflicts_with = "column")]
    pub lines: bool,

    /// Take the keys of a column or of JSON as they are, even if they look like a mistake
    #[arg(long)]
    pub as_is: bool,

    /// Take each key as an integer's digits, so that 7.0, 007 and +7 are all 7
    #[arg(long)]
    pub integers: bool,

    /// Take lines as keys even where they are plainly binary data
    #[arg(long)]
    pub binary: bool,

    /// Drop white space around each key
    #[arg(long)]
    pub trim: bool,

    /// Convert text from this encoding to UTF-8: latin1, utf-16le, shift_jis, ...
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,

    /// How text spells a key.
    #[arg(skip)]
    pub key_type: KeyType,

    /// The length in bytes that every key must have.
    #[arg(skip)]
    pub key_len: Option<usize>,

    /// Whether the filter ignores ASCII case, which makes other letters worth a warning.
    #[arg(skip)]
    pub ignore_case: bool,

    /// Whether the filter takes composed and decomposed letters alike, which spares a warning.
    #[arg(skip)]
    pub normalizes: bool,

    /// Whether the filter takes an integer and its digits as one key.
    #[arg(skip)]
    pub joins_spellings: bool,

    /// Whether a Parquet column's type is to choose the key type, and has not yet done so.
    #[arg(skip)]
    pub type_by_column: bool,

    /// Whether a source that is plainly a list is read as one, whatever `column` says.
    #[arg(skip)]
    pub may_be_plain: bool,

    /// Whether batches keep each key's whole table row.
    #[arg(skip)]
    pub keep_rows: bool,

    /// Whether `column` was named for the keys alone, and so is never another table's.
    #[arg(skip)]
    pub own_column: bool,

    /// What the keys are read for.
    #[arg(skip)]
    pub purpose: Purpose,
}

/// What keys are read for, which decides what is worth a warning and what must be kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    /// To be put in a filter or looked up in one.
    #[default]
    Match,
    /// To be put in a new filter whose key type nobody chose.
    BuildUntyped,
    /// To be looked up, and printed as they are spelled.
    Print,
    /// To be compared with each other, and printed. Any line will do for that.
    Dedup,
}

impl Options {
    /// The column of the keys, or of their first parts.
    pub fn column(&self) -> Option<&Column> {
        self.columns.first()
    }

    /// Whether each key has several parts.
    pub(super) fn has_parts(&self) -> bool {
        self.columns.len() > 1
    }

    /// Spells and checks keys as a filter with this hasher needs them.
    pub fn for_hasher(self, hasher: &Hasher) -> Self {
        Self {
            key_type: hasher.key_type(),
            key_len: Some(hasher.key_length().into()).filter(|&length| length > 0),
            ignore_case: hasher.ignore_case() && hasher.unicode() != Some(Unicode::Caseless),
            normalizes: hasher.unicode().is_some(),
            ..self
        }
    }

    /// The same, for keys of which only the digests are wanted.
    pub fn for_digests(self, hasher: &Hasher) -> Self {
        let mut options = self.for_hasher(hasher);
        let has_text_rule =
            hasher.ignore_case() || hasher.unicode().is_some() || hasher.prefix() > 0;
        options.joins_spellings = !hasher.verbatim() && !has_text_rule;
        // Only the hasher knows the lengths of all a key's spellings.
        if options.joins_spellings && options.key_type == KeyType::Text {
            options.key_len = None;
        }
        options
    }

    /// For a second list, which may be laid out as the first is or have one key on each line.
    pub fn or_plain(self) -> Self {
        Self {
            may_be_plain: !self.has_parts(),
            ..self
        }
    }

    /// For keys that are looked up in a column, which they share only if they are in tables too.
    pub fn beside_column(mut self, files: &[PathBuf]) -> Self {
        let is_table = |file: &PathBuf| {
            file.is_dir() || has_extension(file, &["csv", "tsv", "jsonl", "ndjson", "parquet"])
        };
        if !self.own_column && !files.iter().any(is_table) {
            self.columns.clear();
        }
        self
    }

    /// Whether keys that look like a mistake are refused.
    pub(super) fn is_wary(&self) -> bool {
        !self.lines && !self.as_is && !self.binary && self.purpose != Purpose::Dedup
    }

    /// Whether lines are taken as awk takes them: blank ones too, and with any BOM or CR.
    pub(super) fn is_raw(&self) -> bool {
        self.purpose == Purpose::Dedup && self.columns.is_empty()
    }

    /// The first line of `text` that is neither blank nor a comment. The last line counts only if
    /// the text has `ended`, or if it is long.
    pub(super) fn first_line<'a>(&self, text: &'a [u8], ended: bool) -> Option<&'a [u8]> {
        let mut lines = text.split(|byte| b"\r\n".contains(byte)).map(without_bom);
        let line = lines.find(|line| !line.trim_ascii().is_empty() && !self.is_comment(line))?;
        let is_last = line.as_ptr_range().end == text.as_ptr_range().end;
        (ended || !is_last || line.len() > 4096).then_some(line)
    }

    pub(super) fn is_comment(&self, line: &[u8]) -> bool {
        let starts = |mark: &String| line.trim_ascii_start().starts_with(mark.as_bytes());
        self.comment.as_ref().is_some_and(starts)
    }
}

/// Whether the name ends in one of `extensions`, compressed or not.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let name = path.to_string_lossy().to_ascii_lowercase();
    let mut parts = name
        .split('.')
        .skip(1)
        .collect::<Vec<_>>()
        .into_iter()
        .rev();
    let extension = parts.find(|part| !["gz", "zst", "xz", "bz2"].contains(part));
    extension.is_some_and(|extension| extensions.contains(&extension))
}

/// Parses `--key-type`.
pub fn key_type() -> impl TypedValueParser<Value = KeyType> {
    let value = |key_type: &KeyType| {
        PossibleValue::new(key_type.name()).help(match key_type {
            KeyType::Hex => "Two hex digits for each byte",
            KeyType::Int => "A decimal integer of up to 64 bits",
            _ => "The text as it stands",
        })
    };
    let whole = KeyType::ALL.iter().filter(|known| !known.is_blocklist());
    PossibleValuesParser::new(whole.map(value)).try_map(|name| {
        let mut all = KeyType::ALL.iter().copied();
        all.find(|known| known.name() == name).ok_or("unknown name")
    })
}

fn comment(mark: &str) -> Result<String> {
    ensure!(
        (1..=16).contains(&mark.len()) && !mark.contains(char::is_whitespace),
        "expected a short mark with no white space, such as # or //"
    );
    Ok(mark.to_owned())
}

fn encoding(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .context("expected a name such as latin1, windows-1251, utf-16le, shift_jis or gbk")
}
