//! What the writer and the reader of a patch agree on.

use crate::base::checksum;

pub(super) const MAGIC: [u8; 4] = *b"BLMP";
pub(super) const VERSION: u8 = 1;
pub(super) const PATCH_HEADER: usize = 32;

/// Where each field of a patch's header starts.
pub(super) mod at {
    pub const VERSION: usize = 4;
    pub const RESERVED: usize = 5;
    pub const NEW_LEN: usize = 6;
    pub const OLD_SUMS: usize = 12;
    pub const NEW_SUMS: usize = 20;
    pub const CRC: usize = 28;
}

/// The low two bits of an instruction. The rest is a length, or for `SEEK` an offset.
pub(super) mod op {
    pub const COPY: u8 = 0;
    pub const ZEROS: u8 = 1;
    pub const LITERAL: u8 = 2;
    pub const SEEK: u8 = 3;
}

/// A filter file's header, which is also the unit in which files are compared and made.
pub(super) type Block = [u8; BLOCK];
pub(super) const BLOCK: usize = 64;

/// Where a filter's header has its two CRCs, which between them cover the whole file. One CRC of
/// the whole file could not name it: a header with its own CRC leaves the same remainder whatever
/// it says.
pub(super) const SUMS: usize = crate::format::header::CRCS;

/// That remainder: the CRC of any bytes that end in their own CRC.
pub(super) const RESIDUE: u32 = 0x2144_df1c;

/// Whether `bytes` end in the CRC of the rest.
pub(super) fn is_sealed(bytes: &[u8]) -> bool {
    checksum::of(bytes) == RESIDUE
}

/// The little-endian number in `width` bytes from `at` on.
#[inline(never)]
pub(super) fn field(bytes: &[u8], at: usize, width: usize) -> u64 {
    let bytes = bytes.get(at..at + width).unwrap_or_default();
    (bytes.iter().rev()).fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// The lengths that a filter's header states. They are read without parsing the rest, so that a
/// device can store a kind of filter that it does not know, and links no parser to do so.
pub(super) fn metadata_len(header: &Block) -> usize {
    field(header, 22, 2) as usize
}

pub(super) fn payload_start(header: &Block) -> u64 {
    (BLOCK as u64 + field(header, 22, 2)).next_multiple_of(BLOCK as u64)
}

pub(super) fn file_len(header: &Block) -> u64 {
    payload_start(header) + field(header, 24, 6)
}
