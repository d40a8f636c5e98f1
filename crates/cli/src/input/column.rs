//! Which column holds the keys, and what separates it from the others.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};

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
    pub(super) fn parse(text: &str) -> Result<Self> {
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
