//! Undoes gzip, zstd, xz and bzip2.

use std::io::{self, Read};

use compression_codecs::core::util::{PartialBuffer, WriteBuffer};
use compression_codecs::{BzDecoder, DecodeV2, GzipDecoder, XzDecoder, ZstdDecoder};
use infer::archive;

use super::ahead::Ahead;

/// Enough for any signature.
const SIGNATURE: usize = 16;
/// A download may be compressed again on its way, but not without end.
const MAX_LAYERS: usize = 4;
/// The largest window that zstd takes unasked is 128 MiB; this gives xz as much.
const XZ_MEMORY: u64 = 130 << 20;

type Codec = Box<dyn DecodeV2 + Send>;

/// Gives `input` without its layers of compression, with enough read to show what it is.
pub fn unpacked(input: impl Read + Send + 'static) -> io::Result<Ahead> {
    let mut input = Ahead::new(input);
    for _ in 0..=MAX_LAYERS {
        // A short first line of a live pipe must not be held back.
        let start = input.peek_until(|start| {
            let is_line = start.contains(&b'\n') && !start.windows(2).any(|pair| pair == [0, 0]);
            is_line || start.len() >= SIGNATURE
        })?;
        let Some((name, codec)) = codec(start) else {
            return Ok(input);
        };
        input = Ahead::new(Unpacked {
            input,
            name,
            codec,
            between: false,
        });
    }
    Err(io::Error::other(format!(
        "it is compressed more than {MAX_LAYERS} times over"
    )))
}

fn codec(start: &[u8]) -> Option<(&'static str, Codec)> {
    // A key may well start with bzip2's three letters, so the mark of a block or of the end must
    // follow them.
    let has_block = matches!(start.get(4..8), Some(b"1AY&" | b"\x17rE8"));
    Some(if archive::is_gz(start) {
        ("gzip", Box::new(GzipDecoder::new()))
    } else if archive::is_zst(start) {
        ("zstd", Box::new(ZstdDecoder::new()))
    } else if archive::is_xz(start) {
        ("xz", Box::new(XzDecoder::with_memlimit(XZ_MEMORY)))
    } else if archive::is_bz2(start) && has_block {
        ("bzip2", Box::new(BzDecoder::new()))
    } else {
        return None;
    })
}

/// Any number of compressed members, with any zero padding after each.
struct Unpacked {
    input: Ahead,
    name: &'static str,
    codec: Codec,
    between: bool,
}

impl Read for Unpacked {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let name = self.name;
        let fail = |cause: &dyn std::fmt::Display| {
            io::Error::other(format!("cannot unpack its {name} data: {cause}"))
        };
        let mut out = WriteBuffer::new_initialized(out);
        loop {
            if self.between {
                let padding = self.input.peek().iter().take_while(|&&byte| byte == 0);
                self.input.consume(padding.count());
                if !self.input.peek().is_empty() {
                    self.codec.reinit()?;
                    self.between = false;
                }
            }
            if !self.between {
                let mut packed = PartialBuffer::new(self.input.peek());
                match self.codec.decode(&mut packed, &mut out) {
                    Ok(done) => self.between = done,
                    // Some codecs take a want of input for an error.
                    Err(_) if self.input.peek().is_empty() => {}
                    Err(error) => return Err(fail(&error)),
                }
                let used = packed.written_len();
                self.input.consume(used);
            }
            if out.written_len() > 0 || out.has_no_spare_space() {
                return Ok(out.written_len());
            }
            if self.input.peek().is_empty() && self.input.more()?.is_empty() {
                return match self.between {
                    true => Ok(0),
                    false => Err(fail(&"it is cut short")),
                };
            }
        }
    }
}
