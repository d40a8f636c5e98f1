//! From a key's text to the bytes that a system hashes.

use std::ops::RangeInclusive;

use crate::error::require;
use crate::{Error, Format};

/// How text spells a key. None of the formats records this.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeyType {
    /// The bytes as they are.
    #[default]
    Text,
    /// Two hexadecimal digits for each byte, after an optional `0x` or `\x`; or a UUID.
    Hex,
    /// A decimal integer, hashed as 8 little-endian bytes. For Redis it stays decimal text, as
    /// clients send it.
    Int,
    /// A decimal integer, hashed as 4 little-endian bytes: Guava's `integerFunnel` and Parquet's
    /// `INT32`. Spark and Redis treat it as [`Int`](Self::Int).
    Int32,
    /// UTF-8 text, hashed as UTF-16LE: Guava's `unencodedCharsFunnel`.
    Utf16,
}

/// Shorter runs of hex digits are often just words or numbers.
const MIN_DIGEST_DIGITS: usize = 16;

impl KeyType {
    /// The key type that programs often give to a key like `text`, if that is not
    /// [`Text`](Self::Text). A filter in `format` cannot tell which of the two its keys had.
    pub fn rival(format: Format, text: &[u8]) -> Option<Self> {
        // Redis clients send numbers and ids as text.
        if matches!(format, Format::Redis | Format::RedisNonScaling) {
            return None;
        }
        let text = text.trim_ascii();
        let marked = [b"0x", b"0X", b"\\x"].map(|mark| text.strip_prefix(mark));
        let marked = marked.into_iter().flatten().next();
        let is_hex = |digits: &[u8], least: usize| {
            let is_whole = digits.len() >= least && digits.len().is_multiple_of(2);
            is_whole && digits.iter().all(u8::is_ascii_hexdigit)
        };
        if bloomwire::KeyType::Int
            .decode(text, &mut Vec::new())
            .is_ok()
        {
            Some(Self::Int)
        } else if marked.is_some_and(|digits| is_hex(digits, 2))
            || is_hex(
                uuid_digits(text).as_deref().unwrap_or(text),
                MIN_DIGEST_DIGITS,
            )
        {
            Some(Self::Hex)
        } else {
            None
        }
    }

    /// Gives the key that `text` spells for `format`. `buffer` is scratch space to reuse.
    ///
    /// ```
    /// use bloomwire_foreign::{Format, KeyType};
    ///
    /// let mut buffer = Vec::new();
    /// assert_eq!(KeyType::Int32.encode(Format::Guava, b"258", &mut buffer)?, [2, 1, 0, 0]);
    /// # Ok::<(), bloomwire_foreign::Error>(())
    /// ```
    pub fn encode<'a>(
        self,
        format: Format,
        text: &'a [u8],
        buffer: &'a mut Vec<u8>,
    ) -> Result<&'a [u8], Error> {
        buffer.clear();
        match self {
            Self::Text => return Ok(text),
            Self::Hex => {
                let digits = text.trim_ascii();
                let joined = uuid_digits(digits);
                bloomwire::KeyType::Hex
                    .decode(joined.as_deref().unwrap_or(digits), buffer)
                    .map_err(|_| not_a(text, "an even number of hexadecimal digits"))?;
            }
            Self::Int | Self::Int32 => {
                let width = if self == Self::Int { 8 } else { 4 };
                // Signed and unsigned integers share their bits, so both are taken.
                let value = integer(
                    text,
                    -(1 << (width * 8 - 1))..=(1 << (width * 8)) - 1,
                    buffer,
                )?;
                match format {
                    Format::Redis | Format::RedisNonScaling => {
                        buffer.extend(value.to_string().bytes())
                    }
                    Format::Spark | Format::SparkV1 => buffer.extend(&value.to_le_bytes()[..8]),
                    _ => buffer.extend(&value.to_le_bytes()[..width]),
                }
            }
            Self::Utf16 => {
                require!(
                    !matches!(format, Format::Parquet | Format::Spark | Format::SparkV1),
                    Key,
                    "the {format} format hashes text as UTF-8, never as UTF-16"
                );
                let string = str::from_utf8(text).map_err(|_| not_a(text, "UTF-8 text"))?;
                buffer.extend(string.encode_utf16().flat_map(u16::to_le_bytes));
            }
        }
        Ok(buffer)
    }
}

/// The text without its hyphens, if they stand where a UUID has them.
fn uuid_digits(text: &[u8]) -> Option<Vec<u8>> {
    let groups = || text.split(|&byte| byte == b'-');
    (text.len() == 36 && groups().map(<[u8]>::len).eq([8, 4, 4, 4, 12]))
        .then(|| groups().flatten().copied().collect())
}

/// Leaves `scratch` empty.
pub(crate) fn integer(
    text: &[u8],
    range: RangeInclusive<i128>,
    scratch: &mut Vec<u8>,
) -> Result<i128, Error> {
    let digits = text.trim_ascii();
    let decoded = bloomwire::KeyType::Int.decode(digits, scratch).ok();
    let bytes = decoded.and_then(|()| scratch.last_chunk().copied());
    scratch.clear();
    let widen = |bytes| match digits {
        [b'-', ..] => i64::from_le_bytes(bytes).into(),
        _ => u64::from_le_bytes(bytes).into(),
    };
    bytes
        .map(widen)
        .filter(|value| range.contains(value))
        .ok_or_else(|| {
            not_a(
                text,
                &format!("an integer from {} to {}", range.start(), range.end()),
            )
        })
}

/// Says that `text` is not what was expected, quoting only the start of a long key.
pub(crate) fn not_a(text: &[u8], expected: &str) -> Error {
    let shown = String::from_utf8_lossy(&text[..text.len().min(80)]);
    Error::Key(format!("{shown:?} is not {expected}"))
}
