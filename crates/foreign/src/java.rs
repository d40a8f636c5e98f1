//! What Guava and Spark share: textbook sizing, and bits stored as an array of big-endian longs.

use std::f64::consts::LN_2;
use std::io::{self, Write};
use std::ops::Range;

use bytes::Buf;

use crate::bits::{Bits, Input};
use crate::error::require;
use crate::{Error, Format, Info, Size};

/// The bits that a format's probes can reach, and its word count can express.
fn reach(format: Format) -> u64 {
    match format {
        Format::Guava32 | Format::SparkV1 => 1 << 31,
        _ => i32::MAX as u64 * 64,
    }
}

/// The number of bits before rounding up to whole words.
pub(crate) fn textbook_bits(format: Format, keys: u64, size: Size) -> Result<u64, Error> {
    let bits = match size {
        Size::Rate(rate) => -(keys as f64) * rate.ln() / (LN_2 * LN_2),
        Size::BitsPerKey(bits) | Size::ExactBitsPerKey(bits) => keys as f64 * bits,
    };
    require!(
        bits as u64 <= reach(format),
        Parameter,
        "{keys} keys need {bits:.0} bits, and the {format} format can use only {}",
        reach(format)
    );
    Ok((bits as u64).max(1))
}

pub(crate) fn textbook_hashes(bits_per_key: f64) -> u32 {
    ((bits_per_key * LN_2).round() as u32).max(1)
}

pub(crate) fn zeroed_words(bits: u64) -> Result<Bits, Error> {
    Bits::zeroed(bits.div_ceil(64) * 8)
}

fn swap_words(bytes: &mut [u8]) {
    bytes
        .as_chunks_mut::<8>()
        .0
        .iter_mut()
        .for_each(|word| word.reverse());
}

/// Where the words lie, if `bytes`, the end of `file`, are a count and exactly that many words.
pub(crate) fn find_words(file: &[u8], mut bytes: &[u8]) -> Result<Range<usize>, Error> {
    let words = bytes.try_get_i32()?;
    require!(
        words > 0 && bytes.len() as u64 == words as u64 * 8,
        Malformed,
        "the header claims {words} words of 8 bytes, and {} bytes follow it",
        bytes.len()
    );
    Ok(file.len() - bytes.len()..file.len())
}

pub(crate) fn take_words(file: &mut Input, words: Range<usize>) -> Result<Bits, Error> {
    let mut bits = Bits::take(file, words)?;
    swap_words(&mut bits.0);
    Ok(bits)
}

pub(crate) fn write_words(bits: &Bits, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(&((bits.len() / 64) as i32).to_be_bytes())?;
    bits.0.chunks(1 << 16).try_for_each(|piece| {
        let mut piece = piece.to_vec();
        swap_words(&mut piece);
        out.write_all(&piece)
    })
}

/// Estimates from the reachable bits alone: the real systems let a filter outgrow its probes.
pub(crate) fn info(format: Format, hash: &'static str, bits: &Bits, hashes: u32) -> Info {
    let reachable = &bits.0[..(bits.len().min(reach(format)) / 8) as usize];
    Info {
        bytes: bits.len() / 8,
        ..Info::classic(format, hash, reachable, hashes)
    }
}
