//! Where the slots lie on their chip, and where the parts of a slot lie in it.

use super::fields::{ENTRY, PAIR};
use crate::base::error::{Error, Result};
use crate::format::header::Header;

/// Where the slots are, and how their chip is divided.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The start of each slot.
    pub addresses: [u32; 2],
    /// The length of each, in whole sectors.
    pub slot_bytes: u32,
    /// The unit of erasing.
    pub sector_bytes: u32,
    /// The unit of programming.
    pub write_bytes: u32,
}

/// A file in a slot that has passed its checks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[repr(C)]
pub struct Stored {
    /// Whether it is in the second slot.
    pub is_second: bool,
    /// The start of the slot, and of the file.
    pub address: u32,
    /// The file's length.
    pub len: u32,
    /// The file's serial, or 0 if it has none.
    pub serial: u64,
}

impl Stored {
    /// The address of `len` bytes at `offset` in the file, if they lie within it.
    pub fn address_of(&self, offset: u64, len: usize) -> Result<u32> {
        if offset.saturating_add(len as u64) > self.len.into() {
            return Err(Error::Truncated);
        }
        Ok(self.address + offset as u32)
    }
}

/// The offsets in a slot of what ends it: the log, the mark and the record.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tail {
    /// A new file must end here.
    pub(super) log: u32,
    /// The room for each entry of the log.
    pub(super) entry_bytes: u32,
    pub(super) mark: u32,
    pub(super) record: u32,
    /// The number of entries and pairs.
    pub(super) fields: u32,
}

impl Layout {
    /// `len`, rounded up to whole units of programming.
    #[inline(never)]
    pub(super) fn padded(&self, len: u32) -> u32 {
        (len.checked_next_multiple_of(self.write_bytes)).unwrap_or(u32::MAX)
    }

    /// The start of the sector that holds `offset`.
    #[inline(never)]
    pub(super) fn sector_of(&self, offset: u32) -> u32 {
        offset - offset.checked_rem(self.sector_bytes).unwrap_or(offset)
    }

    /// The tail, if the layout is sound.
    pub(super) fn tail(&self) -> Option<Tail> {
        let [a, b] = self.addresses;
        let (pair, entry_bytes) = (self.padded(PAIR as u32), self.padded(ENTRY as u32));
        let entries = if entry_bytes <= 32 { 4 } else { 3 };
        let record = self.slot_bytes.checked_sub(pair)?;
        let mark = record.checked_sub(pair)?;
        let log = (0..entries).try_fold(mark, |offset, _| offset.checked_sub(entry_bytes))?;
        let is_sound = self.sector_bytes > 0
            && self.padded(self.sector_bytes) == self.sector_bytes
            && ([a, b, self.slot_bytes].iter()).all(|&offset| self.sector_of(offset) == offset)
            && a.abs_diff(b) >= self.slot_bytes
            && log > Header::BYTES as u32
            && a.max(b).checked_add(self.slot_bytes - 1).is_some();
        is_sound.then_some(Tail {
            log,
            entry_bytes,
            mark,
            record,
            fields: entries + 2,
        })
    }
}
