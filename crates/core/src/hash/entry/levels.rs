//! Which levels a list has entries at.

use super::Entry;

/// The level of the IPv4 block whose prefix length is 0.
pub(super) const FIRST_V4: u8 = 129;

/// A set of levels: the label counts or prefix lengths that a query has to try.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Levels([[u8; 4]; 6]);

impl Levels {
    pub(crate) const BYTES: usize = size_of::<Self>();

    #[inline(always)]
    pub(crate) fn from_bytes(bytes: &[u8]) -> Self {
        let mut levels = Self::default();
        (levels.0.iter_mut().zip(bytes.as_chunks().0)).for_each(|(to, from)| *to = *from);
        levels
    }

    /// Where in the set's bytes a level's bit is.
    pub(crate) fn place(level: u8) -> (usize, u8) {
        (usize::from(level / 8), 1 << (level % 8))
    }

    /// Adds an entry's level.
    pub fn add(&mut self, entry: Entry<'_>) {
        let (at, bit) = Self::place(entry.level);
        self.0.as_flattened_mut()[at % Self::BYTES] |= bit;
    }

    #[inline(always)]
    pub(crate) fn has(&self, level: u8) -> bool {
        let (at, bit) = Self::place(level);
        (self.0.as_flattened().get(at)).is_some_and(|byte| byte & bit != 0)
    }

    /// The most digests that one query tries, and at least 1.
    pub fn probes(&self) -> u32 {
        let count = |first, last| self.between(first, last).count() as u32;
        (count(0, FIRST_V4 - 1).max(count(FIRST_V4, u8::MAX))).max(1)
    }

    /// The levels from `first` to `last`, rising.
    #[inline(always)]
    pub(super) fn between(&self, first: u8, last: u8) -> impl Iterator<Item = u8> {
        let word = |index: usize| self.0.get(index).copied().map(u32::from_le_bytes);
        let mut index = usize::from(first / 32);
        let mut bits = word(index).unwrap_or(0) & u32::MAX << (first % 32);
        core::iter::from_fn(
            #[inline(always)]
            move || {
                while bits == 0 {
                    index += 1;
                    bits = word(index).filter(|_| index * 32 <= last.into())?;
                }
                let level = (index as u32 * 32 + bits.trailing_zeros()) as u8;
                bits &= bits - 1;
                (level <= last).then_some(level)
            },
        )
    }
}
