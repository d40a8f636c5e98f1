//! The flags that every command that reads keys shares.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use bloomwire::Hasher;
use encoding_rs::Encoding;

use super::source::is_table;

/// How keys are laid out and spelled.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Reading keys", about = None, long_about = None)]
#[group(id = "reading")]
pub struct Options {
    /// Read this column of a CSV or TSV table: a name in its header, or a number from 1 if it has
    /// no header
    #[arg(long, value_name = "NAME|NUMBER", value_parser = Column::parse)]
    pub column: Option<Column>,

    /// The character between columns [default: comma, semicolon or tab, as found]
    #[arg(long, value_name = "CHAR", value_parser = delimiter, requires = "column")]
    pub delimiter: Option<u8>,

    /// Take quotation marks in a table as ordinary characters
    #[arg(long, requires = "column")]
    pub no_quotes: bool,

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

    /// Whether batches keep each key's whole table row.
    #[arg(skip)]
    pub keep_rows: bool,
}

impl Options {
    /// Spells and checks keys as a filter with this hasher needs them.
    pub fn for_hasher(self, hasher: &Hasher) -> Result<Self> {
        let key_type = match hasher.key_type() {
            bloomwire::KeyType::Text => KeyType::Text,
            bloomwire::KeyType::Hex => KeyType::Hex,
            bloomwire::KeyType::Int => KeyType::Int,
            other => bail!("this command cannot spell {} keys", other.name()),
        };
        Ok(Self {
            key_type,
            key_len: Some(hasher.key_length().into()).filter(|&length| length > 0),
            ignore_case: hasher.ignore_case(),
            ..self
        })
    }

    /// For keys that are looked up in a column, which they share only if they are in tables too.
    pub fn beside_column(mut self, files: &[PathBuf]) -> Self {
        if !files.iter().any(|file| is_table(file)) {
            self.column = None;
        }
        self
    }
}

/// How text spells a key.
#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum KeyType {
    /// The bytes as they stand
    #[default]
    Text,
    /// Two hex digits for each byte
    Hex,
    /// A decimal integer of up to 64 bits
    Int,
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

fn delimiter(text: &str) -> Result<u8> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => bail!("expected `tab` or one ASCII character other than a quote or a line break"),
    }
}

fn encoding(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .context("expected a name such as latin1, windows-1251, utf-16le, shift_jis or gbk")
}
