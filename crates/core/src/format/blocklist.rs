//! The table that starts the stored metadata of a filter of domains or addresses: the levels that
//! its entries have, and its exceptions, which are kept as they are so that none matches by chance.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::cmp::Ordering;

use crate::base::error::{Error, Result};
use crate::hash::entry::{Entry, Levels};

/// Where each field starts. The table's length comes first.
mod at {
    use super::Levels;

    pub const COUNT: usize = 2;
    pub const LEVELS: usize = 4;
    pub const EXCEPTION_LEVELS: usize = LEVELS + Levels::BYTES;
    pub const OFFSETS: usize = EXCEPTION_LEVELS + Levels::BYTES;
}

/// Fills a buffer of up to 64 bytes from an offset in the stored metadata.
pub(crate) trait ReadTable: FnMut(usize, &mut [u8]) -> Result<()> {}
impl<F: FnMut(usize, &mut [u8]) -> Result<()>> ReadTable for F {}

/// Reads stored metadata that is in memory.
#[inline(always)]
pub(crate) fn copy(stored: &[u8], offset: usize, buffer: &mut [u8]) -> Result<()> {
    let bytes = stored
        .get(offset..)
        .and_then(|rest| rest.get(..buffer.len()));
    (buffer.iter_mut().zip(bytes.ok_or(Error::Malformed)?)).for_each(|(to, from)| *to = *from);
    Ok(())
}

#[inline(always)]
fn number(bytes: &[u8], at: usize) -> usize {
    let pair = bytes.get(at..).and_then(<[u8]>::first_chunk);
    pair.map_or(0, |&pair| u16::from_le_bytes(pair).into())
}

/// The length of the table that `stored` starts with.
#[inline(always)]
pub(crate) fn len(stored: &[u8]) -> usize {
    number(stored, 0)
}

/// Stored metadata, as the table and the user's own bytes.
#[inline]
pub(crate) fn split(stored: &[u8]) -> (&[u8], &[u8]) {
    (stored.split_at_checked(len(stored))).unwrap_or((stored, &[]))
}

/// A table's fixed fields.
pub(crate) struct Head([u8; at::OFFSETS]);

impl Head {
    #[inline(always)]
    pub(crate) fn read(read: &mut impl ReadTable) -> Result<Self> {
        // Ones, so that a callback that forgets to fill the buffer cannot make a key absent.
        let mut bytes = [0xff; at::OFFSETS];
        read(0, &mut bytes)?;
        (len(&bytes) >= at::OFFSETS + 2 + 2 * number(&bytes, at::COUNT))
            .then_some(Self(bytes))
            .ok_or(Error::Malformed)
    }

    #[inline(always)]
    pub(crate) fn of(stored: &[u8]) -> Result<Self> {
        Self::read(&mut |offset, buffer: &mut [u8]| copy(stored, offset, buffer))
    }

    /// The levels at which the filter has entries.
    #[inline(always)]
    pub(crate) fn levels(&self) -> Levels {
        Levels::from_bytes(&self.0[at::LEVELS..])
    }

    /// Whether an exception includes `entry`.
    #[inline(always)]
    pub(crate) fn lets_through(&self, entry: Entry<'_>, read: &mut impl ReadTable) -> Result<bool> {
        Ok(number(&self.0, at::COUNT) > 0 && self.has_around(entry, read)?)
    }

    #[inline(never)]
    fn has_around(&self, entry: Entry<'_>, read: &mut dyn ReadTable) -> Result<bool> {
        let levels = Levels::from_bytes(&self.0[at::EXCEPTION_LEVELS..]);
        entry.any_around(&levels, |around| Ok(self.search(around, read)?.is_ok()))
    }

    /// The index of the exception that is `entry`, or else the index that it would have.
    fn search(&self, entry: Entry<'_>, read: &mut dyn ReadTable) -> Result<Result<usize, usize>> {
        let (mut low, mut high) = (0, number(&self.0, at::COUNT));
        while low < high {
            let middle = low.midpoint(high);
            match self.compare(middle, entry, read)? {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Ok(Ok(middle)),
                Ordering::Greater => high = middle,
            }
        }
        Ok(Err(low))
    }

    /// How the exception at `index` compares with `entry`, by level and then byte by byte.
    fn compare(
        &self,
        index: usize,
        entry: Entry<'_>,
        read: &mut dyn ReadTable,
    ) -> Result<Ordering> {
        let mut buffer = [0xff; 32];
        read(at::OFFSETS + 2 * index, &mut buffer[..4])?;
        let (mut start, end) = (number(&buffer, 0), number(&buffer, 2));
        if start >= end || end > len(&self.0) {
            return Err(Error::Malformed);
        }
        let mut wanted = [&entry.level].into_iter().chain(entry.bytes);
        while start < end {
            let piece = &mut buffer[..(end - start).min(32)];
            read(start, piece)?;
            let mut orders = piece.iter().map(|byte| Some(byte).cmp(&wanted.next()));
            if let Some(order) = orders.find(|order| order.is_ne()) {
                return Ok(order);
            }
            start += 32;
        }
        Ok(None.cmp(&wanted.next()))
    }
}

/// A table that can change.
#[cfg(feature = "alloc")]
#[derive(Clone)]
pub(crate) struct Table(Vec<u8>);

#[cfg(feature = "alloc")]
fn joined(pieces: &[&[u8]]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    (bytes.try_reserve_exact(pieces.iter().map(|piece| piece.len()).sum()))
        .map_err(|_| Error::OutOfMemory)?;
    (pieces.iter()).for_each(|piece| bytes.extend_from_slice(piece));
    Ok(bytes)
}

#[cfg(feature = "alloc")]
impl Table {
    /// The table of a filter with no entries.
    pub(crate) fn empty() -> Result<Self> {
        const LEN: [u8; 2] = (at::OFFSETS as u16 + 2).to_le_bytes();
        joined(&[&LEN, &[0; at::OFFSETS - 2], &LEN]).map(Self)
    }

    /// A copy of the table that `stored` starts with.
    pub(crate) fn of(stored: &[u8]) -> Result<Self> {
        Head::of(stored)?;
        joined(&[stored.get(..len(stored)).ok_or(Error::Malformed)?]).map(Self)
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// The stored metadata that has this table and the user's `own` bytes.
    pub(crate) fn before(&self, own: &[u8]) -> Result<Vec<u8>> {
        match self.0.len() + own.len() <= u16::MAX.into() {
            true => joined(&[&self.0, own]),
            false if number(&self.0, at::COUNT) == 0 => Err(Error::MetadataTooLong),
            false => Err(Error::TooManyExceptions),
        }
    }

    fn set_level(&mut self, levels: usize, entry: Entry<'_>) {
        let (at, bit) = Levels::place(entry.level);
        self.0[levels + at] |= bit;
    }

    /// Records that the filter has an entry at this one's level.
    pub(crate) fn add_level(&mut self, entry: Entry<'_>) {
        self.set_level(at::LEVELS, entry);
    }

    /// Takes the levels of another table, whose exceptions must be the same.
    pub(crate) fn unite(&mut self, other: &Self) -> Result<()> {
        if self.0[at::EXCEPTION_LEVELS..] != other.0[at::EXCEPTION_LEVELS..] {
            return Err(Error::OtherExceptions);
        }
        let levels = self.0[at::LEVELS..at::EXCEPTION_LEVELS].iter_mut();
        (levels.zip(&other.0[at::LEVELS..])).for_each(|(ours, theirs)| *ours |= theirs);
        Ok(())
    }

    pub(crate) fn add_exception(&mut self, entry: Entry<'_>) -> Result<()> {
        if entry.may_be_widened() {
            return Err(Error::TooManyExceptions);
        }
        let read = &mut |offset, buffer: &mut [u8]| copy(&self.0, offset, buffer);
        let Err(index) = Head::read(read)?.search(entry, read)? else {
            return Ok(());
        };
        // The new exception takes the offset at `index`, and a copy of that moves on to its end.
        let (slot, added) = (at::OFFSETS + 2 * index, 1 + entry.bytes.len());
        let (front, rest) = (self.0.split_at_checked(number(&self.0, slot)))
            .filter(|(front, _)| front.len() >= slot + 2)
            .ok_or(Error::Malformed)?;
        let (upto, from) = (&front[..slot + 2], &front[slot..]);
        let mut table = joined(&[upto, from, &[entry.level], entry.bytes, rest])?;
        let count = number(&table, at::COUNT) + 1;
        let mut raise = |at: usize, by: usize| {
            let raised = u16::try_from(number(&table, at) + by);
            raised
                .map(|raised| table[at..at + 2].copy_from_slice(&raised.to_le_bytes()))
                .map_err(|_| Error::TooManyExceptions)
        };
        raise(0, 2 + added)?;
        raise(at::COUNT, 1)?;
        for each in 0..=count {
            let by = if each > index { 2 + added } else { 2 };
            raise(at::OFFSETS + 2 * each, by)?;
        }
        self.0 = table;
        self.set_level(at::EXCEPTION_LEVELS, entry);
        Ok(())
    }
}
