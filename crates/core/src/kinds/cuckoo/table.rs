//! Where a key's four slots lie, and what they hold.

use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::math;
use crate::base::storage::Source;
use crate::hash::Digest;
use crate::kinds::layout::RECORD;

/// An entry is a fingerprint and then these two bits.
pub(super) const SECOND_WINDOW: u64 = 2;
pub(super) const SECOND_SLOT: u64 = 1;

/// One 64-bit word, read from any byte, holds this many bits from any bit of that byte.
pub(super) const REACH: u8 = 57;
pub(super) const MAX_BITS: u8 = REACH - 2;
/// The fewest in which a key's windows cannot overlap.
pub(super) const LEAST_SLOTS: u64 = 5;

/// One of a key's four slots, with the entry that the key would have there.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub(super) window: u64,
    pub(super) entry: u64,
}

impl Place {
    #[inline(always)]
    pub(super) fn slot(self) -> u64 {
        self.window + (self.entry & SECOND_SLOT)
    }

    /// The other slot of the same window.
    #[inline(always)]
    pub(super) fn beside(self) -> Self {
        let entry = self.entry ^ SECOND_SLOT;
        Self { entry, ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Table {
    pub(super) windows: u64,
    /// The bits in a slot.
    pub(super) width: u8,
    /// Multiplies by halves, as vectors can. The windows and fingerprints must fit 32 bits.
    pub(super) by_halves: bool,
}

impl Table {
    #[inline(always)]
    pub(super) const fn of(geometry: &Geometry) -> Self {
        Self {
            windows: geometry.cells - 1,
            width: geometry.hashes + 2,
            by_halves: false,
        }
    }

    #[inline(always)]
    pub(super) const fn mask(self) -> u64 {
        (1 << self.width) - 1
    }

    /// Fingerprints run from 1 to this, since 0 is an empty slot.
    #[inline(always)]
    pub(super) const fn fingerprints(self) -> u64 {
        self.mask() >> 2
    }

    #[inline(always)]
    pub(super) fn mulhi(self, x: u64, range: u64) -> u64 {
        let low = u64::from(range as u32);
        match self.by_halves {
            true => ((x >> 32) * low + ((u64::from(x as u32) * low) >> 32)) >> 32,
            false => math::mulhi(x, range),
        }
    }

    /// The first slot of each of a digest's windows. The fingerprint comes from what choosing the
    /// window left of the digest, so the two are independent at any size.
    #[inline(always)]
    pub(super) fn places(self, digest: Digest) -> [Place; 2] {
        let rest = digest.0.wrapping_mul(self.windows);
        let first = Place {
            window: self.mulhi(digest.0, self.windows),
            entry: (1 + self.mulhi(rest, self.fingerprints())) << 2,
        };
        [first, self.across(first)]
    }

    /// The first slot of the same key's other window. Distances in proportion to the fingerprint
    /// would keep every search on one short lattice, so it is mixed first.
    #[inline(always)]
    pub(super) fn across(self, place: Place) -> Place {
        let mixed = (place.entry >> 2).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ mixed >> 32).wrapping_mul(0xd134_2543_de82_ef95);
        let distance = 2 + self.mulhi(mixed, self.windows - 3);
        let forward = place.entry & SECOND_WINDOW == 0;
        let window = place.window
            + if forward {
                distance
            } else {
                self.windows - distance
            };
        Place {
            window: window.min(window.wrapping_sub(self.windows)),
            entry: (place.entry ^ SECOND_WINDOW) & !SECOND_SLOT,
        }
    }

    /// The offset of the word that holds a slot, and the slot's first bit in it.
    #[inline(always)]
    pub(super) fn locate(self, slot: u64) -> (u64, u64) {
        let bit = slot * u64::from(self.width);
        (RECORD as u64 + bit / 8, bit % 8)
    }

    /// At least `REACH` bits, from a slot's first on.
    #[inline(always)]
    pub(super) fn bits(self, source: &mut impl Source, slot: u64) -> Result<u64> {
        let (offset, shift) = self.locate(slot);
        Ok(word(source, offset)? >> shift)
    }

    /// Whether one read gives a whole window.
    #[inline(always)]
    pub(super) fn is_narrow(self) -> bool {
        self.width <= REACH / 2
    }

    /// In a narrow table, whether the bits from a key's two windows on have any of its entries.
    #[inline(always)]
    pub(super) fn matches(self, entry: u64, [first, second]: [u64; 2]) -> bool {
        let (low, high) = (self.mask(), self.mask() << self.width);
        let both = entry | (entry | SECOND_SLOT) << self.width;
        let first = first ^ both;
        let second = second ^ both ^ (SECOND_WINDOW | SECOND_WINDOW << self.width);
        (first & low == 0) | (first & high == 0) | (second & low == 0) | (second & high == 0)
    }

    /// What a window's slots hold.
    #[inline(always)]
    pub(super) fn pair(self, source: &mut impl Source, window: u64) -> Result<[u64; 2]> {
        let first = self.bits(source, window)?;
        let second = match self.is_narrow() {
            true => first >> self.width,
            false => self.bits(source, window + 1)?,
        };
        Ok([first & self.mask(), second & self.mask()])
    }

    /// What a key's four slots hold. Its own entry in slot i would be its first entry plus i.
    #[inline(always)]
    pub(super) fn slots(
        self,
        source: &mut impl Source,
        [first, second]: [Place; 2],
    ) -> Result<[u64; 4]> {
        let ([a, b], [c, d]) = (
            self.pair(source, first.window)?,
            self.pair(source, second.window)?,
        );
        Ok([a, b, c, d])
    }

    #[inline(always)]
    pub(super) fn write(self, payload: &mut [u8], slot: u64, entry: u64) -> Result<()> {
        let (offset, shift) = self.locate(slot);
        let others = word(&mut &*payload, offset)? & !(self.mask() << shift);
        set_word(payload, offset, others | entry << shift)
    }
}

/// A key's slot by its number, from 0 to 3.
#[inline(always)]
pub(super) fn nth([first, second]: [Place; 2], number: u32) -> Place {
    Place {
        window: if number < 2 {
            first.window
        } else {
            second.window
        },
        entry: first.entry + u64::from(number),
    }
}

#[inline(always)]
pub(super) fn marks([a, b, c, d]: [bool; 4]) -> u32 {
    u32::from(a) | u32::from(b) << 1 | u32::from(c) << 2 | u32::from(d) << 3
}

/// A bit for each of a key's slots that holds its entry.
#[inline(always)]
pub(super) fn own([Place { entry, .. }, _]: [Place; 2], [a, b, c, d]: [u64; 4]) -> u32 {
    marks([a == entry, b == entry + 1, c == entry + 2, d == entry + 3])
}

#[inline(always)]
pub(super) fn word(source: &mut impl Source, offset: u64) -> Result<u64> {
    source.read(offset).map(u64::from_le_bytes)
}

#[inline(always)]
pub(super) fn set_word(payload: &mut [u8], offset: u64, value: u64) -> Result<()> {
    let bytes = payload
        .get_mut(offset as usize..)
        .and_then(<[u8]>::first_chunk_mut);
    *bytes.ok_or(Error::Truncated)? = value.to_le_bytes();
    Ok(())
}
