//! Doubling the blocks, which is most of the work of growth. A rebuild gives the same bytes.
//!
//! Each old block's first 32 homes make one new block, and the rest the next. The highest bit of
//! each remainder becomes the lowest of its home.

use super::bits::{Writer, load, mask, window};
use super::block::{Entries, Entry, Marks, Reader};
use super::probe::Run;
use super::shape::HOMES;
use super::spacing::Blocks;
use super::table::{Block, Table};
use crate::base::error::{Error, Result};
use crate::base::storage::part_mut;
use crate::hash::words::Scalar;

#[derive(Clone)]
pub(super) struct Split {
    /// The new fingerprint for which the table had no home.
    added: u64,
    needed: u64,
}

/// Some of an old block's fingerprints.
struct Half {
    block: Block,
    run: Run,
}

impl Split {
    pub(super) fn new(added: u64) -> Self {
        Self { added, needed: 0 }
    }

    /// The old fingerprints of a new block, unless they have counts or the new one joins them.
    fn plain(&self, old: &Table, mut payload: &[u8], index: u64) -> Result<Option<Half>> {
        let block = old.block(&mut payload, index / 2)?;
        if block.digits > 0 || old.index(self.added) == index / 2 {
            return Ok(None);
        }
        let middle = Run::of(Scalar, &mut payload, block, HOMES / 2)?.first;
        let (first, end) = if index.is_multiple_of(2) {
            (0, middle)
        } else {
            (middle, block.fingerprints)
        };
        Ok(Some(Half {
            block,
            run: Run {
                first,
                len: end - first,
            },
        }))
    }

    /// Adds a new block's entries to the caller's, which take too much stack to be returned.
    #[inline(never)]
    fn gather(
        &self,
        old: &Table,
        new: &Table,
        mut payload: &[u8],
        index: u64,
        entries: &mut Entries,
    ) -> Result<()> {
        let mut reader = Reader::new(index / 2, old.block(&mut payload, index / 2)?);
        let mut added = Some(Entry {
            fingerprint: self.added,
            copies: 1,
        });
        loop {
            let next = reader.next(old, payload)?;
            let before =
                added.take_if(|added| next.is_none_or(|next| added.fingerprint < next.fingerprint));
            for entry in [before, next].into_iter().flatten() {
                if new.index(entry.fingerprint) == index {
                    entries.push(entry)?;
                }
            }
            if next.is_none() {
                return Ok(());
            }
        }
    }
}

/// Refuses marks that are not one for each fingerprint, between two clear bits.
fn check_marks(mut payload: &[u8], block: Block) -> Result<()> {
    let (source, last) = (&mut payload, HOMES + block.fingerprints);
    let tail = load(source, block.start + u64::from(last / 64 * 8))?;
    let mut set = (tail & mask(last % 64)).count_ones();
    for word in 0..u64::from(last / 64) {
        set += load(source, block.start + 8 * word)?.count_ones();
    }
    let ends = (load(source, block.start)? | tail >> (last % 64)) & 1;
    (set == block.fingerprints && ends == 0)
        .then_some(())
        .ok_or(Error::Malformed)
}

impl Blocks for Split {
    fn skip(&mut self, old: &Table, new: &Table, mut payload: &[u8], index: u64) -> Result<Block> {
        let block = old.block(&mut payload, index / 2)?;
        self.needed = block.start;
        if index.is_multiple_of(2) {
            check_marks(payload, block)?;
        }
        Ok(match self.plain(old, payload, index)? {
            Some(half) => Block {
                fingerprints: half.run.len,
                ..Block::EMPTY
            },
            None => {
                let mut entries = Entries::new();
                self.gather(old, new, payload, index, &mut entries)?;
                entries.block
            }
        })
    }

    fn write(
        &mut self,
        old: &Table,
        new: &Table,
        payload: &mut [u8],
        index: u64,
        start: u64,
    ) -> Result<Block> {
        let Some(Half { block, run }) = self.plain(old, payload, index)? else {
            let mut entries = Entries::new();
            self.gather(old, new, payload, index, &mut entries)?;
            return entries.write(new, payload, start).map(|()| entries.block);
        };
        let (made, width) = (
            Block {
                start,
                fingerprints: run.len,
                digits: 0,
            },
            new.shape.width,
        );
        let (below, mut source) = payload
            .split_at_mut_checked(block.start as usize)
            .map(|(below, rest)| (below, &*rest))
            .ok_or(Error::Malformed)?;
        let (block, bytes) = (
            Block { start: 0, ..block },
            part_mut(below, start, made.len(width))?,
        );
        let (mut marks, mut remainders) = (Marks::new(), Writer::after(bytes, HOMES + 1 + run.len));

        let base = (index % 2) as u32 * HOMES / 2 + run.first + 1;
        let (mut word, mut at) = (window(&mut source, base.into())?, base);
        let mut bit = block.remainder(run.first, width + 1);
        for index in 0..run.len {
            while word == 0 {
                at = (at / 8 + 8) * 8;
                word = window(&mut source, at.into())?;
            }
            let home = at + word.trailing_zeros() - base - index;
            let remainder = window(&mut source, bit)?;
            marks.add(2 * home + (remainder >> width & 1) as u32 + index + 1);
            remainders.push(remainder & mask(width), width);
            (word, bit) = (word & (word - 1), bit + u64::from(width + 1));
        }
        remainders.flush();
        marks.write(bytes, run.len);
        Ok(made)
    }

    fn needed(&self) -> Option<u64> {
        Some(self.needed)
    }
}
