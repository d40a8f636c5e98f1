//! The flags that every command that reads keys shares.

use std::fmt;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bloomwire::{Hasher, KeyType, Unicode};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use encoding_rs::Encoding;

/// How keys are laid out and spelled.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Reading keys", about = None, long_about = None)]
#[group(id = "reading")]
pub struct Options {
    /// Read this column of a CSV, TSV or Parquet table, or this dotted path in JSON lines. A
    /// number counts from 1, in a table with no header
    #[arg(long, value_name = "NAME|NUMBER", value_parser = Column::parse)]
    pub column: Option<Column>,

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

    /// Skip lines that start with this, such as '#'; with --delimiter whitespace, also the rest
    /// of a line from a word that does
    #[arg(long, value_name = "MARK", value_parser = comment, allow_hyphen_values = true)]
    pub comment: Option<String>,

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
    /// Spells and checks keys as a filter with this hasher needs them.
    pub fn for_hasher(self, hasher: &Hasher) -> Result<Self> {
        Ok(Self {
            key_type: hasher.key_type(),
            key_len: Some(hasher.key_length().into()).filter(|&length| length > 0),
            ignore_case: hasher.ignore_case() && hasher.unicode() != Some(Unicode::Caseless),
            normalizes: hasher.unicode().is_some(),
            ..self
        })
    }

    /// For keys that are looked up in a column, which they share only if they are in tables too.
    pub fn beside_column(mut self, files: &[PathBuf]) -> Self {
        let is_table = |file: &PathBuf| {
            file.is_dir() || has_extension(file, &["csv", "tsv", "jsonl", "ndjson", "parquet"])
        };
        if !self.own_column && !files.iter().any(is_table) {
            self.column = None;
        }
        self
    }

    pub(super) fn is_comment(&self, line: &[u8]) -> bool {
        let starts = |mark: &String| line.trim_ascii_start().starts_with(mark.as_bytes());
        self.comment.as_ref().is_some_and(starts)
    }
}

/// Whether the name ends in one of `extensions`, compressed or not.
pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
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
    PossibleValuesParser::new(KeyType::ALL.iter().map(value)).try_map(|name| {
        let mut all = KeyType::ALL.iter().copied();
        all.find(|known| known.name() == name).ok_or("unknown name")
    })
}

/// The column of a table that holds the keys.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Column {
    /// A name in the header.
    Name(String),
    /// A position from 0, in a table with no header.
    Index(usize),
}

impl Column {
    /// Reads a name, or a number from 1.
    pub fn parse(text: &str) -> Result<Self> {
        ensure!(!text.trim().is_empty(), "the name is empty");
        Ok(match text.parse::<usize>() {
            Ok(number) => Self::Index(number.checked_sub(1).context("columns count from 1")?),
            Err(_) => Self::Name(text.trim().to_owned()),
        })
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => name.fmt(f),
            Self::Index(index) => (index + 1).fmt(f),
        }
    }
}

/// What stands between a table's columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delimiter {
    /// One character.
    Byte(u8),
    /// Any run of spaces and tabs. Nothing is quoted.
    Whitespace,
}

impl Delimiter {
    fn parse(text: &str) -> Result<Self> {
        match text.as_bytes() {
            b"whitespace" => Ok(Self::Whitespace),
            b"tab" | b"\\t" => Ok(Self::Byte(b'\t')),
            &[byte] if !b"\"\r\n".contains(&byte) => Ok(Self::Byte(byte)),
            _ => bail!(
                "expected `tab`, `whitespace` or one ASCII character other than a quote or a line \
                 break"
            ),
        }
    }
}

impl fmt::Display for Delimiter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Byte(byte) => write!(f, "{:?}", char::from(byte)),
            Self::Whitespace => f.write_str("white space"),
        }
    }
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
