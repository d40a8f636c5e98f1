//! What the writer and the reader of a patch agree on.

pub(super) const MAGIC: [u8; 4] = *b"BLMP";
pub(super) const VERSION: u8 = 1;
pub(super) const PATCH_HEADER: usize = 32;

/// Where each field of a patch's header starts. A file is named by the two CRCs in its header. One
/// CRC of the whole file could not name it: a header with its own CRC leaves the same remainder
/// whatever it says.
pub(super) mod at {
    pub const VERSION: usize = 4;
    pub const RESERVED: usize = 5;
    pub const NEW_LEN: usize = 6;
    pub const OLD_CRCS: usize = 12;
    pub const NEW_CRCS: usize = 20;
}

/// The low two bits of an instruction. The rest is a length, or for `SEEK` an offset.
pub(super) mod op {
    pub const COPY: u8 = 0;
    pub const ZEROS: u8 = 1;
    pub const LITERAL: u8 = 2;
    pub const SEEK: u8 = 3;
}
