//! The count of keys, and the stash of those that the table has no room for.

use super::table::{set_word, word};
use crate::base::error::Result;
use crate::base::storage::Source;
use crate::hash::Digest;

pub(super) const STASH: usize = 7;

/// The record's first word. The stash is the rest.
#[derive(Default)]
pub(super) struct Record {
    pub(super) stashed: usize,
    /// The copies held, in the table and the stash.
    pub(super) keys: u64,
}

pub(super) fn stash_offset(index: usize) -> u64 {
    8 + 8 * index as u64
}

impl Record {
    #[inline(always)]
    pub(super) fn read(source: &mut impl Source) -> Result<Self> {
        let word = word(source, 0)?;
        Ok(Self {
            stashed: usize::from(word as u8),
            keys: word >> 8,
        })
    }

    #[inline(always)]
    pub(super) fn write(&self, payload: &mut [u8]) -> Result<()> {
        set_word(payload, 0, self.keys << 8 | self.stashed as u64)
    }

    /// A bit for each place in the stash that holds the digest.
    #[inline(always)]
    pub(super) fn find(&self, source: &mut impl Source, digest: Digest) -> Result<u32> {
        #[cold]
        fn scan(source: &mut impl Source, count: usize, digest: Digest) -> Result<u32> {
            (0..count.min(STASH)).try_fold(0, |found, index| {
                Ok(found | u32::from(word(source, stash_offset(index))? == digest.0) << index)
            })
        }
        match self.stashed {
            0 => Ok(0),
            count => scan(source, count, digest),
        }
    }
}
