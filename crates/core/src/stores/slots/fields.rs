//! What a slot says about its file. `docs/guides/slots.md` draws the bytes.

use super::check::Rules;
use crate::format::outline::{field, is_sealed, seal};

/// The bytes of the mark, and of the record.
pub(super) const PAIR: usize = 8;
/// The bytes of an entry in a slot's log.
pub(super) const ENTRY: usize = 24;

/// A number and its complement. A torn write or erase moves bits one way only, which cannot keep
/// the two in step.
pub(super) fn pair(number: u32) -> [u8; PAIR] {
    (u64::from(number) | u64::from(!number) << 32).to_le_bytes()
}

/// The number in a pair, or 0 if it is not sound.
pub(super) fn number(pair: u64) -> u32 {
    let number = pair as u32;
    let is_sound = !number == (pair >> 32) as u32 && number != u32::MAX;
    if is_sound { number } else { 0 }
}

/// What must outlive a file, since a file may decay.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Entry {
    /// The highest serial that was ever committed.
    pub(super) serial: u64,
    /// The key rules of the list that was committed last.
    pub(super) rules: Rules,
    /// The rank of this slot's file. Higher is newer, and 0 means that it was not committed.
    pub(super) rank: u32,
    /// Whether a newer list than this slot's has been lost.
    pub(super) fell_back: bool,
}

impl Entry {
    pub(super) fn to_bytes(self) -> [u8; ENTRY] {
        let mut bytes = [0; ENTRY];
        bytes[..8].copy_from_slice(&self.serial.to_le_bytes());
        bytes[8..12].copy_from_slice(&self.rank.to_le_bytes());
        bytes[12..19].copy_from_slice(&self.rules.0);
        bytes[19] = self.fell_back.into();
        seal(&mut bytes);
        bytes
    }

    pub(super) fn from_bytes(bytes: &[u8; ENTRY]) -> Option<Self> {
        let mut rules = Rules::default();
        rules.0.copy_from_slice(&bytes[12..19]);
        is_sealed(bytes).then(|| Self {
            serial: field(bytes, 0, 8),
            rules,
            rank: field(bytes, 8, 4) as u32,
            fell_back: bytes[19] != 0,
        })
    }
}

/// All that a slot's tail says.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(super) struct Survey {
    /// Whether the log has a sound entry.
    pub(super) has_entry: bool,
    /// Whether an update began here, and left no record.
    pub(super) is_abandoned: bool,
    /// Whether any read failed, and whether any succeeded.
    pub(super) has_failed: bool,
    pub(super) has_answered: bool,
    /// Whether anything is written in the record's place.
    pub(super) has_record: bool,
    /// What an erased byte reads as, if there is no record.
    pub(super) blank: u8,
    /// The higher of the record's rank and the entry's.
    pub(super) rank: u32,
    /// The number in the mark.
    pub(super) name: u32,
    /// The log's last sound entry.
    pub(super) entry: Entry,
}
