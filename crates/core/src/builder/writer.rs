//! Joins pieces, bit to bit, into a stored part.

use super::piece;
use crate::base::error::{Error, Result};
use crate::base::heap::Heap;
use crate::base::storage::{Readable, Writable};
use crate::kinds::static_::part::Part;
use crate::kinds::static_::plan::{ALL, Plan};
use crate::kinds::static_::row::{BAND, place};

pub(super) struct Writer<'a> {
    /// Zeros from the part's start on. It grows if it must.
    payload: &'a mut Heap,
    plan: Plan,
    /// `blocks` counts those written, and every block is narrow until `narrow` is known.
    part: Part,
    shard: u32,
    slots: u64,
    /// The block that the next piece goes on with.
    open: [u64; BAND as usize],
}

impl<'a> Writer<'a> {
    pub(super) fn new(payload: &'a mut Heap, start: usize, number: u8, plan: Plan) -> Self {
        let part = Part {
            start: start as u64,
            number,
            shards: plan.shards,
            blocks: 0,
            narrow: u32::MAX,
            columns: plan.columns,
        };
        Self {
            payload,
            plan,
            part,
            shard: 0,
            slots: 0,
            open: [0; _],
        }
    }

    fn bytes(&mut self, offset: u64, len: u64) -> Result<&mut [u8]> {
        let end = usize::try_from(offset + len).map_err(|_| Error::TooLarge)?;
        if end > self.payload.payload().len() {
            self.payload.resize(end.saturating_add(end / 8))?;
        }
        Ok(&mut self.payload.payload_mut()[offset as usize..end])
    }

    /// Writes the entry of the shard that starts at the current slot.
    fn entry(&mut self, seed: u8) -> Result<()> {
        let entry = (self.slots << 8 | u64::from(seed)).to_le_bytes();
        self.bytes(self.part.entry(self.shard), 6)?
            .copy_from_slice(&entry[..6]);
        Ok(())
    }

    fn close_block(&mut self) -> Result<()> {
        let (block, open) = (self.part.blocks, self.open);
        let bytes = self.bytes(
            self.part.block(block),
            8 * u64::from(self.part.width(block)),
        )?;
        for (bytes, word) in bytes.as_chunks_mut().0.iter_mut().zip(open) {
            *bytes = word.to_le_bytes();
        }
        self.part.blocks += 1;
        Ok(())
    }

    /// Adds the next piece. One that came from elsewhere and does not fit is an error.
    pub(super) fn append(&mut self, piece: &[u64]) -> Result<()> {
        let (band, width, before) = (u64::from(BAND), self.plan.width(), self.slots);
        let index = self.shard.div_ceil(piece::SHARDS);
        let (entries, words) = (piece.strip_prefix(&[index.into()]))
            .and_then(|rest| rest.split_at_checked(piece::shards(&self.plan, index).len()))
            .ok_or(Error::Malformed)?;
        // Digests are narrow up to this one, which is a shard and a fraction of it.
        let last_narrow = self.plan.narrow * u64::from(self.plan.shards);
        for &entry in entries {
            let slots = u32::try_from(entry >> 8).map_err(|_| Error::Malformed)?;
            self.entry(entry as u8)?;
            if u64::from(self.shard) == last_narrow / ALL {
                let slot = self.slots + u64::from(place(last_narrow << 32, slots));
                self.part.narrow = (slot / band) as u32;
            }
            self.shard += 1;
            self.slots += u64::from(slots);
            if self.slots / band >= u32::MAX.into() {
                return Err(Error::TooLarge);
            }
        }
        let blocks = (self.slots - before).div_ceil(band);
        if words.len() as u64 != blocks * width as u64 {
            return Err(Error::Malformed);
        }
        let shift = before % band;
        for block in 0..blocks as usize {
            let words = &words[block * width..][..width];
            (self.open.iter_mut().zip(words)).for_each(|(open, word)| *open |= word << shift);
            if u64::from(self.part.blocks) < self.slots / band {
                self.close_block()?;
                for (open, word) in self.open.iter_mut().zip(words) {
                    *open = word >> 1 >> (band - 1 - shift);
                }
            }
        }
        Ok(())
    }

    /// Ends the part, and gives the offset after it.
    pub(super) fn finish(mut self) -> Result<usize> {
        if self.shard != self.plan.shards {
            return Err(Error::Malformed);
        }
        self.entry(0)?;
        if !self.slots.is_multiple_of(BAND.into()) {
            self.close_block()?;
        }
        let mut part = self.part;
        part.narrow = part.narrow.min(part.blocks);
        let record = [part.shards, part.blocks, part.narrow, part.columns].map(u32::to_le_bytes);
        let bytes = self.bytes(part.start, part.end() - part.start)?;
        bytes[..size_of_val(&record)].copy_from_slice(record.as_flattened());
        Ok(part.end() as usize)
    }
}
