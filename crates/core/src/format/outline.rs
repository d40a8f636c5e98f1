//! A file's lengths, read without parsing the rest of its header. So a device can store and patch a
//! kind of filter that it does not know, and links no parser to do so.

use super::header::{CRCS, Header, STAMP_BYTES, STAMP_FLAG, at};
use crate::base::checksum;
use crate::base::error::{Error, Result};

/// A file's header, which is also the unit in which files are compared, checked and made.
pub(crate) type Block = [u8; BLOCK];
pub(crate) const BLOCK: usize = Header::BYTES;

/// The CRC of any bytes that end in their own CRC.
pub(crate) const RESIDUE: u32 = 0x2144_df1c;

/// Whether `bytes` end in the CRC of the rest.
pub(crate) fn is_sealed(bytes: &[u8]) -> bool {
    checksum::of(bytes) == RESIDUE
}

/// Ends `bytes` with the CRC of the rest.
pub(crate) fn seal(bytes: &mut [u8]) {
    if let Some((rest, crc)) = bytes.split_last_chunk_mut() {
        *crc = checksum::of(rest).to_le_bytes();
    }
}

/// The little-endian number in `width` bytes from `at` on.
#[inline(never)]
pub(crate) fn field(bytes: &[u8], at: usize, width: usize) -> u64 {
    let bytes = bytes.get(at..at + width).unwrap_or_default();
    (bytes.iter().rev()).fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// Whether the header is one whose lengths can be trusted.
#[cfg(feature = "slots")]
pub(crate) fn check(header: &Block) -> Result<()> {
    use super::header::{MAGIC, VERSION};
    if !header.starts_with(&MAGIC) {
        Err(Error::NotAFilter)
    } else if header[at::VERSION] != VERSION {
        Err(Error::UnknownVersion(header[at::VERSION]))
    } else if !is_sealed(header) {
        Err(Error::HeaderChecksum)
    } else {
        Ok(())
    }
}

pub(crate) fn body_crc(header: &Block) -> u32 {
    field(header, CRCS, 4) as u32
}

pub(crate) fn is_stamped(header: &Block) -> bool {
    header[at::FLAGS] & STAMP_FLAG != 0
}

fn metadata_len(header: &Block) -> u32 {
    field(header, at::METADATA_LEN, 2) as u32
}

/// Where the metadata's padding ends, and the stamp starts if there is one.
pub(crate) fn stamp_start(header: &Block) -> u32 {
    (BLOCK as u32 + metadata_len(header)).next_multiple_of(BLOCK as u32)
}

pub(crate) fn file_len(header: &Block) -> u64 {
    let stamp = u32::from(is_stamped(header)) * STAMP_BYTES as u32;
    u64::from(stamp_start(header) + stamp) + field(header, at::PAYLOAD_LEN, 6)
}

/// The parts of a file in memory.
#[derive(Clone, Copy)]
pub(crate) struct Parts<'a> {
    pub(crate) header: &'a Block,
    pub(crate) metadata: &'a [u8],
    pub(crate) padding: &'a [u8],
    /// Empty if there is none.
    pub(crate) stamp: &'a [u8],
    pub(crate) payload: &'a [u8],
}

impl<'a> Parts<'a> {
    /// Checks the header and the length, and reads no further.
    pub(crate) fn of(file: &'a [u8]) -> Result<Self> {
        let len = usize::try_from(Header::parse(file)?.file_len());
        let split = || {
            let (header, rest) = file.get(..len.ok()?)?.split_first_chunk()?;
            let (padded, rest) = rest.split_at_checked(stamp_start(header) as usize - BLOCK)?;
            let (metadata, padding) = padded.split_at_checked(metadata_len(header) as usize)?;
            let (stamp, payload) =
                rest.split_at_checked(usize::from(is_stamped(header)) * STAMP_BYTES)?;
            Some(Self {
                header,
                metadata,
                padding,
                stamp,
                payload,
            })
        };
        split().ok_or(Error::Truncated)
    }

    /// The same, with the body's CRC checked too.
    pub(crate) fn checked(file: &'a [u8]) -> Result<Self> {
        let parts = Self::of(file)?;
        let crc = parts.body().into_iter().fold(0, checksum::extend);
        (crc == body_crc(parts.header))
            .then_some(parts)
            .ok_or(Error::PayloadChecksum)
    }

    /// What follows the header, in order.
    pub(crate) fn body(&self) -> [&'a [u8]; 4] {
        [self.metadata, self.padding, self.stamp, self.payload]
    }
}
