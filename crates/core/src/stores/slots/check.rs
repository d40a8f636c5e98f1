//! Whether a file in flash is whole, signed and fit to follow the last. It is fed a block at a time.

use core::convert::Infallible;

use super::fields::Rules;
use super::layout::Stored;
use crate::base::error::{Error, Result};
use crate::format::header::CRCS;
use crate::format::outline::{self, BLOCK, Block, field};
use crate::format::stamp::Signature;

/// Checks ECDSA P-256 signatures over SHA-256 with your public key, in hardware or with a library
/// of your choice.
pub trait Verifier {
    /// Starts a new SHA-256, and drops any that is under way.
    fn start(&mut self);
    /// Hashes the next bytes, at most 64.
    fn update(&mut self, bytes: &[u8]);
    /// Whether `signature` is your key's signature of the bytes hashed.
    fn verify(&mut self, signature: &Signature) -> bool;
}

/// The verifier of slots that have none.
impl Verifier for Infallible {
    fn start(&mut self) {}
    fn update(&mut self, _: &[u8]) {}
    fn verify(&mut self, _: &Signature) -> bool {
        match *self {}
    }
}

/// The CRC-32 of `bytes` after those whose CRC is `crc`, as zlib's `crc32` gives it. A table of 64
/// bytes makes it five times as fast on a Cortex-M0 as the one that opens a single file.
#[inline(never)]
pub fn crc(crc: u32, bytes: &[u8]) -> u32 {
    const TABLE: [u32; 16] = {
        let (mut table, mut index) = ([0; 16], 1);
        while index < 16 {
            // A CRC is linear, so an entry is the sum of those of its bits.
            table[index] = table[index & (index - 1)] ^ 0xedb8_8320 >> (3 - index.trailing_zeros());
            index += 1;
        }
        table
    };
    let nibble = |crc: u32| crc >> 4 ^ TABLE[crc as usize & 15];
    !(bytes.iter()).fold(!crc, |crc, &byte| nibble(nibble(crc ^ u32::from(byte))))
}

/// How far the reading of a file has come.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(super) struct Check {
    /// Until the header is read, its length is that of the room.
    pub(super) file: Stored,
    /// The next byte to read.
    pub(super) offset: u32,
    /// Where the signature is, or 0 if the file has no stamp.
    pub(super) signature: u32,
    /// The CRC of the body so far, and the one that the header states.
    pub(super) crc: u32,
    pub(super) body_crc: u32,
    pub(super) rules: Rules,
}

impl Check {
    /// Takes the block at `offset`, and gives how many of its bytes a signature covers.
    pub(super) fn take(&mut self, block: &Block, len: usize) -> Result<usize> {
        let offset = self.offset;
        self.offset += len as u32;
        if offset + BLOCK as u32 == self.signature {
            self.file.serial = field(block, 0, 8);
        }
        if offset > 0 {
            return Ok(if offset == self.signature { 0 } else { len });
        }
        outline::check(block)?;
        let file_len = outline::file_len(block);
        if file_len > self.file.len.into() {
            return Err(Error::Truncated);
        }
        (self.file.len, self.crc) = (file_len as u32, 0);
        (self.body_crc, self.rules) = (outline::body_crc(block), Rules::of(block));
        if outline::is_stamped(block) {
            self.signature = outline::stamp_start(block) + BLOCK as u32;
        }
        Ok(CRCS)
    }
}
