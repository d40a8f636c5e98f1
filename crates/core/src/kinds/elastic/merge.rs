//! A table's entries in order, and a new table from those of two.

use super::block::{Entries, Entry, Reader};
use super::plan;
use super::shape::{Load, Shape};
use super::spacing::{Blocks, Survey};
use super::table::{Block, Table};
use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::storage::Writable;

/// Goes through a table's entries.
#[derive(Clone, Copy)]
struct Cursor {
    head: Entry,
    reader: Reader,
    /// The index of the block after the reader's.
    index: u64,
}

impl Cursor {
    const UNSTARTED: Self = Self {
        head: Entry::END,
        reader: Reader::EMPTY,
        index: 0,
    };

    #[inline(always)]
    fn advance(&mut self, table: &Table, mut payload: &[u8]) -> Result<()> {
        self.head = loop {
            if let Some(entry) = self.reader.next(table, payload)? {
                break entry;
            }
            if self.index >= table.shape.blocks() {
                break Entry::END;
            }
            self.reader = Reader::new(self.index, table.block(&mut payload, self.index)?);
            self.index += 1;
        };
        Ok(())
    }

    /// Takes the entries that are `fingerprint` once cut to the bits `kept`, and adds their copies.
    #[inline(always)]
    fn take(&mut self, table: &Table, payload: &[u8], fingerprint: u64, kept: u64) -> Result<u32> {
        let mut copies = 0u32;
        while self.head.fingerprint & kept == fingerprint && self.head.copies > 0 {
            copies = copies.saturating_add(self.head.copies);
            self.advance(table, payload)?;
        }
        Ok(copies)
    }
}

/// What joins a table's own entries.
#[derive(Clone, Copy)]
pub(super) enum With<'a> {
    Nothing,
    One(Entry),
    Union(Table, &'a [u8]),
    Intersection(Table, &'a [u8]),
}

/// The entries of a table and what joins them, as a filter of some geometry would hold them.
#[derive(Clone)]
pub(super) struct Merged<'a> {
    ours: Cursor,
    theirs: Cursor,
    other: (Table, &'a [u8]),
    both: bool,
    kept: u64,
    most_copies: u32,
}

impl<'a> Merged<'a> {
    pub(super) fn new(geometry: &Geometry, table: Table, with: With<'a>) -> Result<Self> {
        let mut theirs = Cursor {
            index: u64::MAX,
            ..Cursor::UNSTARTED
        };
        let mut other = (table, &[][..]);
        match with {
            With::Nothing => {}
            With::One(entry) => theirs.head = entry,
            With::Union(table, payload) | With::Intersection(table, payload) => {
                (theirs, other) = (Cursor::UNSTARTED, (table, payload));
                theirs.advance(&table, payload)?;
            }
        }
        Ok(Self {
            ours: Cursor::UNSTARTED,
            theirs,
            other,
            both: matches!(with, With::Intersection(..)),
            kept: plan::kept(geometry),
            most_copies: geometry.cells as u32,
        })
    }

    /// Visits the entries that remain, up to the fingerprint `last`.
    #[inline(always)]
    fn each(
        &mut self,
        table: &Table,
        payload: &[u8],
        last: u64,
        mut visit: impl FnMut(Entry) -> Result<()>,
    ) -> Result<()> {
        if self.ours.index == 0 {
            self.ours.advance(table, payload)?;
        }
        let (mut ours, kept) = (self.ours, self.kept);
        loop {
            let theirs = &mut self.theirs;
            let fingerprint = ours.head.fingerprint.min(theirs.head.fingerprint) & kept;
            if fingerprint > last || ours.head.copies | theirs.head.copies == 0 {
                self.ours = ours;
                return Ok(());
            }
            let here = ours.take(table, payload, fingerprint, kept)?;
            let there = theirs.take(&self.other.0, self.other.1, fingerprint, kept)?;
            if !self.both || here.min(there) > 0 {
                let copies = here.saturating_add(there).min(self.most_copies);
                visit(Entry {
                    fingerprint,
                    copies,
                })?;
            }
        }
    }

    pub(super) fn load(mut self, table: &Table, payload: &[u8]) -> Result<Load> {
        let mut load = Load::NONE;
        self.each(table, payload, u64::MAX, |entry| {
            load.fingerprints += 1;
            load.digits += u64::from(entry.digits());
            Ok(())
        })?;
        Ok(load)
    }
}

/// The last fingerprint of a block.
fn last(table: &Table, index: u64) -> u64 {
    index << (64 - table.shape.level) | u64::MAX >> table.shape.level
}

impl Blocks for Merged<'_> {
    fn skip(&mut self, old: &Table, new: &Table, payload: &[u8], index: u64) -> Result<Block> {
        let mut block = Block::EMPTY;
        self.each(old, payload, last(new, index), |entry| {
            block.fingerprints = block.fingerprints.saturating_add(1);
            if entry.copies > 1 {
                block.digits = block.digits.saturating_add(entry.digits());
            }
            Ok(())
        })?;
        Ok(block)
    }

    fn write(
        &mut self,
        old: &Table,
        new: &Table,
        payload: &mut [u8],
        index: u64,
        start: u64,
    ) -> Result<Block> {
        let mut entries = Entries::new();
        self.each(old, payload, last(new, index), |entry| entries.push(entry))?;
        entries.write(new, payload, start)?;
        Ok(entries.block)
    }

    fn needed(&self) -> Option<u64> {
        (self.ours.head.copies > 0).then_some(self.ours.reader.block.start)
    }
}

/// Makes the table that a filter of `geometry` has at `load`. An error changes nothing.
pub(super) fn rebuild(
    geometry: &Geometry,
    storage: &mut dyn Writable,
    table: Table,
    with: With<'_>,
    load: Load,
) -> Result<()> {
    if load.fingerprints > geometry.capacity {
        return Err(Error::Full);
    }
    let (shape, merged) = (
        Shape::of(geometry, load),
        Merged::new(geometry, table, with)?,
    );
    Survey::of(storage.payload(), table, shape, merged)?
        .lay_out(storage)
        .map(drop)
}
