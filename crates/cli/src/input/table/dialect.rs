//! How one table is written.

use crate::input::bytes::words;
use crate::input::column::Delimiter;
use crate::input::options::Options;

#[derive(Clone)]
pub struct Dialect {
    pub delimiter: Delimiter,
    pub quotes: bool,
    comment: Option<String>,
}

impl Dialect {
    pub fn new(delimiter: Delimiter, options: &Options) -> Self {
        Self {
            delimiter,
            quotes: !options.no_quotes && delimiter != Delimiter::Whitespace,
            comment: options.comment.clone(),
        }
    }

    /// The dialects that `options` leave open.
    pub fn all(options: &Options) -> Vec<Self> {
        let usual = b",;\t".map(Delimiter::Byte);
        let given = options.delimiter.as_slice();
        let open = if given.is_empty() { &usual } else { given };
        open.iter().map(|&one| Self::new(one, options)).collect()
    }

    pub fn byte(&self) -> u8 {
        match self.delimiter {
            Delimiter::Byte(byte) => byte,
            Delimiter::Whitespace => b' ',
        }
    }

    /// The cells of a row that white space separates, up to any comment.
    pub fn words<'a>(&self, row: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let is_comment = |word: &[u8]| self.mark().is_some_and(|mark| word.starts_with(mark));
        words(row).take_while(move |word| !is_comment(word))
    }

    pub fn mark(&self) -> Option<&[u8]> {
        self.comment.as_deref().map(str::as_bytes)
    }
}
