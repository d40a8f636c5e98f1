//! A block's bytes, to and from its fingerprints.
//!
//! A block is its marks, its remainders and its counts. The marks are a 0, and then for each home
//! a 1 for each fingerprint and a 0. A count is the copies less one, in base 256 with the lowest
//! digit first, and each digit follows its fingerprint's index. So a single copy takes no room.

use super::bits::{Writer, mask, window};
use super::shape::{HOME_BITS, HOMES};
use super::table::{Block, MOST_FINGERPRINTS, Table};
use crate::base::error::{Error, Result};
use crate::base::storage::{Source, part_mut};

/// A count that reaches this stays there.
pub(super) const STUCK: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) fingerprint: u64,
    pub(super) copies: u32,
}

impl Entry {
    /// What follows the last entry.
    pub(super) const END: Self = Self {
        fingerprint: u64::MAX,
        copies: 0,
    };

    #[inline(always)]
    pub(super) fn digits(self) -> u32 {
        (32 - self.copies.saturating_sub(1).leading_zeros()).div_ceil(8)
    }
}

/// Reads a block's entries in order. It holds offsets, so the payload can change behind it.
#[derive(Clone, Copy)]
pub(super) struct Reader {
    pub(super) block: Block,
    /// The block's index, above the bits of a home.
    prefix: u64,
    next: u32,
    /// The marks of the fingerprints that remain in the current word, and the bit after that word.
    marks: u64,
    marks_end: u32,
    /// The digits that remain.
    digits: u32,
    /// The least fingerprint that may follow.
    least: u64,
}

impl Reader {
    pub(super) const EMPTY: Self = Self {
        block: Block::EMPTY,
        prefix: 0,
        next: 0,
        marks: 0,
        marks_end: 0,
        digits: 0,
        least: 0,
    };

    #[inline(always)]
    pub(super) fn new(index: u64, block: Block) -> Self {
        Self {
            block,
            prefix: index << HOME_BITS,
            digits: block.digits,
            ..Self::EMPTY
        }
    }

    /// The next entry, if there is one. Those that it gives rise strictly and belong to the block.
    #[inline(always)]
    pub(super) fn next(&mut self, table: &Table, mut payload: &[u8]) -> Result<Option<Entry>> {
        let (block, width) = (self.block, table.shape.width);
        if self.next == block.fingerprints {
            return if self.digits == 0 {
                Ok(None)
            } else {
                Err(Error::Malformed)
            };
        }
        while self.marks == 0 {
            if self.marks_end > HOMES + block.fingerprints {
                return Err(Error::Malformed);
            }
            self.marks = window(&mut payload, block.start * 8 + u64::from(self.marks_end))?;
            self.marks_end += 64;
        }
        let mark = self.marks_end - 64 + self.marks.trailing_zeros();
        let home = mark.wrapping_sub(self.next + 1);
        let remainder = window(&mut payload, block.remainder(self.next, width))? & mask(width);
        let within = u64::from(home) << width | remainder;
        if home >= HOMES || within < self.least {
            return Err(Error::Malformed);
        }
        let copies = if self.digits == 0 {
            1
        } else {
            self.copies(width, payload)?
        };
        (self.marks, self.next, self.least) =
            (self.marks & (self.marks - 1), self.next + 1, within + 1);
        let spare = 64 - table.shape.level - HOME_BITS - width;
        Ok(Some(Entry {
            fingerprint: (self.prefix << width | within) << spare,
            copies,
        }))
    }

    #[inline(always)]
    fn copies(&mut self, width: u32, mut payload: &[u8]) -> Result<u32> {
        let (mut more, mut shift) = (0u32, 0);
        while self.digits > 0 && shift < 32 {
            let [index, digit] =
                payload.read(self.block.end(width) - 2 * u64::from(self.digits))?;
            if u32::from(index) != self.next {
                break;
            }
            (more, shift, self.digits) =
                (more | u32::from(digit) << shift, shift + 8, self.digits - 1);
        }
        let copies = more.saturating_add(1);
        let plain = Entry {
            copies,
            ..Entry::END
        }
        .digits()
            * 8
            == shift;
        plain.then_some(copies).ok_or(Error::Malformed)
    }
}

/// A block's marks, while they are collected.
pub(super) struct Marks([u64; 8]);

impl Marks {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self([0; 8])
    }

    #[inline(always)]
    pub(super) fn add(&mut self, mark: u32) {
        self.0[mark as usize / 64 % 8] |= 1 << (mark % 64);
    }

    /// Puts them before the remainders, which have been written.
    #[inline(always)]
    pub(super) fn write(self, block: &mut [u8], fingerprints: u32) {
        let marks = self.0.map(u64::to_le_bytes);
        let (marks, whole) = (
            marks.as_flattened(),
            (HOMES + 1 + fingerprints) as usize / 8 % 64,
        );
        if let Some((bytes, rest)) = block.split_at_mut_checked(whole) {
            bytes.copy_from_slice(&marks[..whole]);
            if let Some(shared) = rest.first_mut() {
                *shared |= marks[whole];
            }
        }
    }
}

/// The entries of one block, in order.
pub(super) struct Entries {
    fingerprints: [u64; MOST_FINGERPRINTS as usize],
    copies: [u32; MOST_FINGERPRINTS as usize],
    /// Their number and digits.
    pub(super) block: Block,
}

impl Entries {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self {
            fingerprints: [0; _],
            copies: [0; _],
            block: Block::EMPTY,
        }
    }

    /// Adds an entry at the end, unless it has no copies.
    #[inline(always)]
    pub(super) fn push(&mut self, entry: Entry) -> Result<()> {
        if entry.copies > 0 {
            let index = self.block.fingerprints as usize;
            *self.fingerprints.get_mut(index).ok_or(Error::Crowded)? = entry.fingerprint;
            *self.copies.get_mut(index).ok_or(Error::Crowded)? = entry.copies;
            self.block.fingerprints += 1;
            if entry.copies > 1 {
                self.block.digits += entry.digits();
            }
        }
        Ok(())
    }

    /// Writes the block's bytes at `start`.
    pub(super) fn write(&self, table: &Table, payload: &mut [u8], start: u64) -> Result<()> {
        let (block, width) = (
            Block {
                start,
                ..self.block
            },
            table.shape.width,
        );
        let fingerprints = self.fingerprints.iter().take(block.fingerprints as usize);
        let bytes = part_mut(payload, start, block.counts(width) - start)?;
        let mut remainders = Writer::after(bytes, HOMES + 1 + block.fingerprints);
        let mut marks = Marks::new();
        for (index, &fingerprint) in (1..).zip(fingerprints) {
            marks.add(table.home(fingerprint) + index);
            remainders.push(table.remainder(fingerprint), width);
        }
        remainders.flush();
        marks.write(bytes, block.fingerprints);

        let counts = part_mut(payload, block.counts(width), 2 * u64::from(block.digits))?;
        let digits = (0..=u8::MAX)
            .zip(self.copies.iter())
            .flat_map(|(index, &copies)| {
                let digits = Entry {
                    copies,
                    ..Entry::END
                }
                .digits();
                (0..digits).map(move |digit| [index, ((copies - 1) >> (8 * digit)) as u8])
            });
        let places = counts.as_chunks_mut().0.iter_mut();
        places.zip(digits).for_each(|(place, digit)| *place = digit);
        Ok(())
    }
}
