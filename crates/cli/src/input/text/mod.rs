//! The way from a source's bytes to its text.

mod ahead;
mod binary;
mod decode;
mod unpack;

use std::io;

use encoding_rs::{Encoding, UTF_8};

use super::options::Options;

pub use ahead::Ahead;
#[cfg(feature = "command")]
pub use binary::is_parquet;
pub use unpack::unpacked;

/// Converts UTF-16 or the encoding named to UTF-8, and refuses binary data. Other bytes pass
/// untouched, a UTF-8 BOM among them.
pub fn text(mut input: Ahead, name: &str, options: &Options) -> io::Result<Ahead> {
    if input.peek().starts_with(b"\xff\xfe\0\0") || input.peek().starts_with(b"\0\0\xfe\xff") {
        let advice = "this is UTF-32; convert it to UTF-8 with iconv";
        return Err(io::Error::other(advice));
    }
    let encoding = match Encoding::for_bom(input.peek()) {
        Some((marked, _)) if marked == UTF_8 => None,
        Some((marked, length)) => {
            input.consume(length);
            Some(marked)
        }
        None => options.encoding,
    };
    if let Some(encoding) = encoding {
        input = Ahead::new(decode::Decoded::new(input, encoding));
    }
    if !options.binary && !options.is_raw() {
        input = Ahead::new(binary::Guard::new(input, name));
    }
    Ok(input)
}
