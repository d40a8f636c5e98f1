//! A second, small list that follows a base, and reverses its answer for the keys that it holds.

use super::part::Part;
use crate::base::storage::Source;

/// The number of an amendment's first part. The parts before it are the base.
pub(crate) const FIRST_PART: u8 = 2;
/// The counts that end an amended payload. No part is as short.
pub(crate) const TRAILER: u64 = 24;

/// What an amended static filter says of its amendment. See
/// [`Builder::amending`](crate::Builder::amending).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Amendment {
    /// The bytes that it adds to the base. A patch to this version is a little longer.
    pub bytes: u64,
    /// The keys whose answer it corrects.
    pub changes: u64,
    /// At least this many members of the base are on neither list, and so still test present.
    pub dropped: u64,
    /// Whether it has grown so large that a new base would be better.
    pub outgrown: bool,
}

/// The counts in the trailer, of distinct digests.
#[derive(Clone, Copy)]
pub(crate) struct Counts {
    #[cfg_attr(
        not(feature = "alloc"),
        expect(dead_code, reason = "only a builder reads it")
    )]
    pub(crate) base_keys: u64,
    pub(crate) excluded: u64,
    pub(crate) changes: u64,
    pub(crate) dropped: u64,
}

impl Counts {
    /// The length of a valid payload's base, and its counts, if it is amended.
    pub(crate) fn read(mut payload: &[u8]) -> Option<(u64, Self)> {
        let mut part = Part::read(&mut payload, 0, 0).ok()?;
        while part.number < FIRST_PART {
            part = part.next(&mut payload).ok()??;
        }
        let trailer: &[u8; TRAILER as usize] = payload.last_chunk()?;
        let count = |index: usize| {
            let bytes = trailer.as_chunks::<6>().0[index];
            (bytes.iter().rev()).fold(0, |count, &byte| count << 8 | u64::from(byte))
        };
        let counts = Self {
            base_keys: count(0),
            excluded: count(1),
            changes: count(2),
            dropped: count(3),
        };
        Some((part.start, counts))
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn to_bytes(self) -> [[u8; 6]; 4] {
        [self.base_keys, self.excluded, self.changes, self.dropped]
            .map(|count| core::array::from_fn(|index| count.to_le_bytes()[index]))
    }
}

impl Amendment {
    /// That of a valid payload.
    pub(crate) fn of(payload: &[u8]) -> Option<Self> {
        let (base, counts) = Counts::read(payload)?;
        let bytes = payload.size() - base;
        Some(Self {
            bytes,
            changes: counts.changes,
            dropped: counts.dropped,
            // Every patch carries the whole amendment, and its first few hundred bytes would soon
            // come back after a new base.
            outgrown: bytes > base.min(base / 10 + 384),
        })
    }
}
