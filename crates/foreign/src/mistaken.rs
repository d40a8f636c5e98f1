//! Recognises a file that was given as the wrong format.
//!
//! Nearly any bytes are a LevelDB filter, and one made of the wrong bytes loses every key. Each
//! sign here has less than one chance in a billion of showing in a real filter.

use crate::{Error, Format};

const BLOOMWIRE_MAGIC: &[u8] = b"BLMW";
/// A shorter filter could be text by chance.
const MIN_TEXT_BYTES: usize = 32;

/// Fails if `bytes` are plainly something other than a filter in `format`.
pub(crate) fn check(
    format: Format,
    bytes: &[u8],
    reads_as: impl Fn(Format) -> bool,
) -> Result<(), Error> {
    let mut with_headers =
        [Format::Parquet, Format::Guava, Format::Spark, Format::Redis].into_iter();
    let actual = if bytes.starts_with(BLOOMWIRE_MAGIC) {
        "a Bloomwire filter".into()
    } else if bytes.len() >= MIN_TEXT_BYTES && is_text(bytes) {
        "text".into()
    } else if let Some(other) = with_headers.find(|&other| reads_as(other)) {
        format!("a {other} filter")
    } else {
        return Ok(());
    };
    Err(Error::Parameter(format!(
        "this is {actual}, not a {format} filter"
    )))
}

fn is_text(bytes: &[u8]) -> bool {
    let is_binary = |c: char| c.is_control() && !c.is_ascii_whitespace();
    str::from_utf8(bytes).is_ok_and(|text| !text.contains(is_binary))
}
