//! What a slot says about its file. `docs/reference/updates.md` draws the bytes.

use crate::base::names::KeyType;
use crate::format::header::at;
use crate::format::outline::{Block, field, is_sealed, seal};
use crate::hash::hasher::Flags;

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
pub(super) fn number([number, complement]: [u32; 2]) -> u32 {
    if !number == complement && complement != 0 {
        number
    } else {
        0
    }
}

/// How a list spells its keys. The first word's bytes are 1, and its header's flags and key type.
/// The second has its prefix and key length. Both are 0 if no list is known.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Rules(pub(super) [u32; 2]);

impl Rules {
    pub(super) fn of(header: &Block) -> Self {
        let flags = header[at::FLAGS] & Flags::all().difference(Flags::SECRET).bits();
        let mut lengths = field(header, at::PREFIX, 4) as u32;
        // Integers have 8 bytes whether or not the file says so.
        if header[at::KEY_TYPE] == KeyType::Int as u8 && lengths >> 16 == 8 {
            lengths &= 0xffff;
        }
        Self([
            u32::from_le_bytes([1, flags, header[at::KEY_TYPE], 0]),
            lengths,
        ])
    }

    pub(super) fn are_known(self) -> bool {
        self.0[0] != 0
    }

    /// Whether firmware that asks these rules' questions gets right answers from a list with `new`.
    /// A list that starts to take a key's spellings as one still finds every key as it was asked.
    pub(super) fn admit(self, new: Self) -> bool {
        let gained = new.0[0] & u32::from(Flags::SPELLINGS.bits()) << 8;
        !self.are_known() || Self([self.0[0] | gained, self.0[1]]) == new
    }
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

/// An entry as it is stored. Being aligned, it is read a word at a time.
#[derive(Default, PartialEq)]
#[repr(align(4))]
pub(super) struct EntryBytes(pub(super) [u8; ENTRY]);

impl EntryBytes {
    #[inline(always)]
    pub(super) fn word(&self, index: usize) -> u32 {
        u32::from_le_bytes(self.0.as_chunks().0[index])
    }
}

impl Entry {
    pub(super) fn to_bytes(self) -> EntryBytes {
        let (mut bytes, Rules([spelling, lengths])) = (EntryBytes::default(), self.rules);
        let words = [
            self.serial as u32,
            (self.serial >> 32) as u32,
            self.rank,
            spelling | u32::from(self.fell_back) << 24,
            lengths,
        ];
        (bytes.0.as_chunks_mut().0.iter_mut().zip(words))
            .for_each(|(to, word)| *to = word.to_le_bytes());
        seal(&mut bytes.0);
        bytes
    }

    pub(super) fn from_bytes(bytes: &EntryBytes) -> Option<Self> {
        is_sealed(&bytes.0).then(|| Self {
            serial: u64::from(bytes.word(0)) | u64::from(bytes.word(1)) << 32,
            rank: bytes.word(2),
            rules: Rules([bytes.word(3) & 0xff_ffff, bytes.word(4)]),
            fell_back: bytes.word(3) >> 24 != 0,
        })
    }
}

/// All that a slot's tail says.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(super) struct Survey {
    /// Whether the log has a sound entry.
    pub(super) has_entry: bool,
    /// Whether an update began here and left no record, or may have.
    pub(super) is_abandoned: bool,
    /// Whether anything is written in the record's place.
    pub(super) has_record: bool,
    /// What an erased byte reads as, if there is no record.
    pub(super) blank: u8,
    /// The reads that failed.
    pub(super) failures: u32,
    /// The higher of the record's rank and the entry's.
    pub(super) rank: u32,
    /// The number in the mark.
    pub(super) name: u32,
    /// The log's last sound entry.
    pub(super) entry: Entry,
}

impl Survey {
    /// Whether the slot is known to have had an update or a list.
    pub(super) fn is_known(&self) -> bool {
        self.has_entry || self.rank > 0
    }
}
