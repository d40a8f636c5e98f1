//! Moving blocks within the payload, so that each starts at its own place or else where the one
//! before it ends. The bytes between blocks stay zero.

use core::cell::Cell;

use super::shape::{LINE, Load, Shape};
use super::table::{Block, Table};
use crate::base::error::{Error, Result};
use crate::base::geometry::addressable;
use crate::base::storage::{Writable, part_mut};

#[inline(always)]
pub(super) fn copy(payload: &mut [u8], from: u64, to: u64, len: u64) -> Result<()> {
    let (first, distance) = (from.min(to), from.abs_diff(to));
    let span = part_mut(payload, first, distance.saturating_add(len))?;
    if cfg!(target_os = "none") {
        // Built for size, `copy_within` keeps its panics.
        let bytes = Cell::from_mut(span).as_slice_of_cells();
        let pairs = bytes
            .iter()
            .zip(bytes.get(distance as usize..).unwrap_or_default());
        if to < from {
            pairs.for_each(|(low, high)| low.set(high.get()));
        } else {
            pairs.rev().for_each(|(low, high)| high.set(low.get()));
        }
    } else {
        let from = (from - first) as usize;
        span.copy_within(from..from + len as usize, (to - first) as usize);
    }
    Ok(())
}

pub(super) fn zero(payload: &mut [u8], from: u64, to: u64) -> Result<()> {
    part_mut(payload, from, to.saturating_sub(from)).map(|bytes| bytes.fill(0))
}

/// Makes the payload at least this long.
pub(super) fn reserve(storage: &mut dyn Writable, len: u64) -> Result<()> {
    if len <= storage.payload().len() as u64 {
        return Ok(());
    }
    match addressable(len).and_then(|len| storage.resize(len)) {
        Err(error) if error != Error::OutOfMemory => Err(Error::Full),
        outcome => outcome,
    }
}

impl Table {
    /// Pushes later blocks along, so that the one at `index` can end at `end`. It says false, and
    /// changes nothing, if the last would leave the area.
    #[inline(always)]
    pub(super) fn push(&self, payload: &mut [u8], index: u64, mut end: u64) -> Result<bool> {
        let (width, mut after) = (self.shape.width, index + 1);
        while after < self.shape.blocks() {
            let block = self.block(&mut &*payload, after)?;
            if block.start >= end {
                break;
            }
            self.line(
                after,
                Block {
                    start: end,
                    ..block
                },
            )?;
            (end, after) = (end + block.len(width), after + 1);
        }
        if end > self.directory {
            return Ok(false);
        }
        for index in (index + 1..after).rev() {
            let block = self.block(&mut &*payload, index)?;
            end -= block.len(width);
            copy(payload, block.start, end, block.len(width))?;
            self.set(
                payload,
                index,
                Block {
                    start: end,
                    ..block
                },
            )?;
        }
        Ok(true)
    }

    /// Lets later blocks move back, once the one at `index` ends at `end` instead of `old_end`.
    pub(super) fn pull(
        &self,
        payload: &mut [u8],
        mut index: u64,
        mut end: u64,
        mut old_end: u64,
    ) -> Result<()> {
        let width = self.shape.width;
        while end < old_end {
            zero(payload, end, old_end)?;
            index += 1;
            if index == self.shape.blocks() {
                break;
            }
            let old = self.block(&mut &*payload, index)?;
            let block = Block {
                start: end.max(self.place(index)),
                ..old
            };
            copy(payload, old.start, block.start, block.len(width))?;
            self.set(payload, index, block)?;
            (end, old_end) = (block.end(width), old.end(width));
        }
        Ok(())
    }
}

/// Gives a new table's blocks in order, from an old table in the same payload.
pub(super) trait Blocks: Clone {
    /// Steps over the next block, and says what it holds.
    fn skip(&mut self, old: &Table, new: &Table, payload: &[u8], index: u64) -> Result<Block>;

    /// Writes the next block at `start`, and says what it holds.
    fn write(
        &mut self,
        old: &Table,
        new: &Table,
        payload: &mut [u8],
        index: u64,
        start: u64,
    ) -> Result<Block>;

    /// The offset from which the old table is still needed, if any of it is.
    fn needed(&self) -> Option<u64>;
}

/// All that can go wrong with laying a table out again, but for memory, found out beforehand.
pub(super) struct Survey<B> {
    old: Table,
    shape: Shape,
    blocks: B,
    load: Load,
    /// Where the last new block will end.
    end: u64,
    /// How far the old blocks must move up for the new ones, which are written from the bottom,
    /// never to reach one that is still needed.
    lift: u64,
}

impl<B: Blocks> Survey<B> {
    pub(super) fn of(payload: &[u8], old: Table, shape: Shape, blocks: B) -> Result<Self> {
        let new = Table { shape, ..old };
        let (mut ahead, mut load, mut end, mut lift) = (blocks.clone(), Load::NONE, old.area, 0);
        for index in 0..shape.blocks() {
            let start = end.max(new.place(index));
            let block = Block {
                start,
                ..ahead.skip(&old, &new, payload, index)?
            };
            new.line(index, block)?;
            load.add(block);
            end = block.end(shape.width);
            lift = lift.max(
                ahead
                    .needed()
                    .map_or(0, |needed| end.saturating_sub(needed)),
            );
        }
        Ok(Self {
            old,
            shape,
            blocks,
            load,
            end,
            lift,
        })
    }

    /// The new payload's length.
    pub(super) fn bytes(&self) -> u64 {
        self.shape.bytes(self.end - self.old.area)
    }

    /// Turns the old table into the new one within its own payload. An error changes nothing.
    ///
    /// The old directory moves to the very end. The new one is written from before it, and so
    /// overwrites only lines that have been read.
    pub(super) fn lay_out(mut self, storage: &mut dyn Writable) -> Result<Table> {
        let (old, shape, len) = (self.old, self.shape, self.bytes());
        let (old_lines, lines) = (LINE * old.shape.blocks(), LINE * shape.blocks());
        let old_end = old
            .block(&mut storage.payload(), old.shape.blocks() - 1)?
            .end(old.shape.width);
        let new = Table {
            shape,
            area: old.area,
            directory: (len - lines).max(old_end + self.lift),
        };
        reserve(storage, new.directory + lines.max(old_lines))?;
        let payload = storage.payload_mut();
        let work = payload.len() as u64;
        let lifted = Table {
            area: old.area + self.lift,
            directory: work - old_lines,
            ..old
        };
        copy(payload, old.directory, lifted.directory, old_lines)?;
        copy(payload, old.area, lifted.area, old_end - old.area)?;

        let mut end = new.area;
        for index in 0..shape.blocks() {
            let start = end.max(new.place(index));
            let block = Block {
                start,
                ..self.blocks.write(&lifted, &new, payload, index, start)?
            };
            zero(payload, end, start)?;
            new.set(payload, index, block)?;
            end = block.end(shape.width);
        }
        zero(payload, end, len - lines)?;
        copy(payload, new.directory, len - lines, lines)?;
        shape.write(self.load, payload)?;
        if len < work {
            storage.resize(len as usize)?;
        }
        Ok(Table {
            directory: len - lines,
            ..new
        })
    }
}

/// The old blocks as they are, for a shape with another stride. One may be given room to grow,
/// and is then counted as grown.
#[derive(Clone)]
pub(super) struct Moved {
    grown: Option<(u64, Block)>,
    needed: u64,
}

impl Moved {
    pub(super) fn new(grown: Option<(u64, Block)>) -> Self {
        Self { grown, needed: 0 }
    }

    fn or_grown(&self, index: u64, block: Block) -> Block {
        self.grown
            .filter(|grown| grown.0 == index)
            .map_or(block, |grown| grown.1)
    }
}

impl Blocks for Moved {
    fn skip(&mut self, old: &Table, _: &Table, mut payload: &[u8], index: u64) -> Result<Block> {
        let block = old.block(&mut payload, index)?;
        self.needed = block.end(old.shape.width);
        Ok(self.or_grown(index, block))
    }

    fn write(
        &mut self,
        old: &Table,
        _: &Table,
        payload: &mut [u8],
        index: u64,
        start: u64,
    ) -> Result<Block> {
        let block = old.block(&mut &*payload, index)?;
        copy(payload, block.start, start, block.len(old.shape.width))?;
        Ok(self.or_grown(index, block))
    }

    fn needed(&self) -> Option<u64> {
        Some(self.needed)
    }
}
