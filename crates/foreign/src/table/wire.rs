//! The numbers, strings and checksum that all of the engines' files are made of.

use crate::Error;

pub fn varint(bytes: &mut &[u8]) -> Result<u64, Error> {
    Ok(leb128::read::unsigned(bytes)?)
}

pub fn take<'a>(bytes: &mut &'a [u8], length: u64) -> Result<&'a [u8], Error> {
    let taken = usize::try_from(length)
        .ok()
        .and_then(|length| bytes.split_off(..length));
    taken.ok_or_else(|| Error::Malformed("a field runs past the end of its block".into()))
}

/// A length, and that many bytes.
pub fn string<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], Error> {
    let length = varint(bytes)?;
    take(bytes, length)
}

pub fn masked_crc(bytes: &[u8]) -> u32 {
    crc32c::crc32c(bytes)
        .rotate_right(15)
        .wrapping_add(0xa282_ead8)
}
