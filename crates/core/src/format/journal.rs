//! The note that a writer leaves after a file's payload while it sets bits in place.
//!
//! CRCs are linear, so the new file's follows from the old one's and the bits that change, with no
//! look at the rest. Whatever was damaged before therefore still fails the new CRC.

use std::vec::Vec;

use crate::base::checksum::{self, Crc};
use crate::base::error::{Error, Result};
use crate::format::header::{CRCS, Header, set_crcs};

const MAGIC: &[u8; 8] = b"BLMWJRNL";
/// Starts the note that a shared filter keeps in the same place.
pub(crate) const LIVE_MAGIC: &[u8; 8] = b"BLMWLIVE";
/// The magic, the CRCs before and after, and the number of changes.
const FRONT: usize = 32;

/// The offset in a file of a 64-bit word, and the bits to set in it.
pub(crate) type Change = (u64, u64);

/// The journal for setting bits that are all clear in `file`, in order of their offsets.
pub(crate) fn encode(file: &[u8], changes: &[Change]) -> Result<Vec<u8>> {
    let mut header: [u8; Header::BYTES] = *file.first_chunk().ok_or(Error::Truncated)?;
    let body_crc = Header::parse(file)?.body_crc ^ difference(changes, file.len() as u64);
    set_crcs(&mut header, body_crc);

    let mut journal = Vec::new();
    (journal.try_reserve_exact(FRONT + 16 * changes.len() + 4)).map_err(|_| Error::OutOfMemory)?;
    journal.extend(
        [MAGIC, &file[CRCS..Header::BYTES], &header[CRCS..]]
            .into_iter()
            .flatten(),
    );
    journal.extend((changes.len() as u64).to_le_bytes());
    for (offset, bits) in changes {
        journal.extend(
            [offset, bits]
                .into_iter()
                .flat_map(|word| word.to_le_bytes()),
        );
    }
    journal.extend(checksum::of(&journal).to_le_bytes());
    Ok(journal)
}

/// What flipping these bits does to the CRC of a file that ends at `end`.
fn difference(changes: &[Change], end: u64) -> u32 {
    let after_zeros = |crc: u32, zeros: u64| {
        let mut crc = Crc::new_with_initial(crc);
        crc.combine(&Crc::new_with_initial_len(0, zeros));
        crc.finalize()
    };
    let (unchanged, mut sum, mut at) = (checksum::of(&[0; 8]), 0, 0);
    for &(offset, bits) in changes {
        sum = after_zeros(sum, offset + 8 - at) ^ checksum::of(&bits.to_le_bytes()) ^ unchanged;
        at = offset + 8;
    }
    after_zeros(sum, end - at)
}

/// Whether the bytes after a payload are a journal or such a note, or what a crash can leave of one.
pub(crate) fn may_be(tail: &[u8]) -> bool {
    let start = &tail[..tail.len().min(MAGIC.len())];
    MAGIC.starts_with(start)
        || LIVE_MAGIC.starts_with(start)
        || tail.iter().take(FRONT).all(|&byte| byte == 0)
}

/// A whole journal whose changes `file` may lack.
pub(crate) struct Journal<'a> {
    crcs: &'a [u8; 8],
    changes: &'a [[u8; 8]],
}

impl<'a> Journal<'a> {
    pub(crate) fn parse(file: &[u8], tail: &'a [u8]) -> Option<Self> {
        let [magic, before, crcs, count, rest @ ..] = tail.as_chunks().0 else {
            return None;
        };
        let changes = rest.get(
            ..usize::try_from(u64::from_le_bytes(*count))
                .ok()?
                .checked_mul(2)?,
        )?;
        let (whole, crc) = tail.split_at(FRONT + 8 * changes.len());
        let valid = magic == MAGIC && *crc.first_chunk()? == checksum::of(whole).to_le_bytes();
        (valid && file.get(CRCS..Header::BYTES)? == before).then_some(Self { crcs, changes })
    }

    pub(crate) fn changes(&self) -> impl Iterator<Item = Change> {
        let pairs = self.changes.as_chunks().0.iter();
        pairs.map(|pair| pair.map(u64::from_le_bytes).into())
    }

    /// Where the new CRCs go, and their bytes.
    pub(crate) fn seal(&self) -> (u64, [u8; 8]) {
        (CRCS as u64, *self.crcs)
    }
}
