//! The chip as two slots: reading their tails, and erasing and programming the spare one.

use super::board::Board;
use super::flavour;
use crate::base::error::{Error, Result};
use crate::format::outline::BLOCK;
use crate::stores::slots::fields::{Entry, EntryBytes, PAIR, Survey, number};
use crate::stores::slots::layout::{Layout, Tail};

pub(super) fn done(succeeded: bool) -> Result<()> {
    succeeded.then_some(()).ok_or(Error::Io(0))
}

/// What lies in the place of some bytes.
#[derive(PartialEq)]
pub(super) enum Found {
    Erased,
    Same,
    /// Something else, or something that cannot be read.
    Other,
}

// The small fields come first, so that a Cortex-M0 reaches them with its short offsets.
#[derive(Debug)]
#[repr(C)]
pub(super) struct Spare<B, M> {
    /// Which slot is written.
    pub(super) is_second: bool,
    /// This update has erased the slot below `low`, and from `high` on.
    pub(super) low: u32,
    pub(super) high: u32,
    /// The new file's bytes that are programmed, and those after them that wait in the buffer.
    pub(super) programmed: u32,
    pub(super) waiting: u32,
    /// The buffer's bytes that are used: whole units, and no more than a sector.
    usable: u32,
    pub(super) layout: Layout,
    pub(super) tail: Tail,
    pub(super) buffer: M,
    pub(super) board: B,
}

#[flavour(AFIT)]
impl<B: Board, M: AsMut<[u8]>> Spare<B, M> {
    #[inline(always)]
    pub(super) fn new(board: B, layout: Layout, mut buffer: M) -> Result<Self> {
        let tail = layout.tail().ok_or(Error::InvalidFlash)?;
        let len = u32::try_from(buffer.as_mut().len()).unwrap_or(u32::MAX);
        // The most whole units in the buffer.
        let usable = layout.padded(len.min(layout.sector_bytes) + 1) - layout.write_bytes;
        if usable == 0 {
            return Err(Error::BufferTooSmall);
        }
        Ok(Self {
            is_second: false,
            low: 0,
            high: 0,
            programmed: 0,
            waiting: 0,
            usable,
            layout,
            tail,
            buffer,
            board,
        })
    }

    pub(super) fn address(&self, is_second: bool) -> u32 {
        self.layout.addresses[usize::from(is_second)]
    }

    #[inline(never)]
    pub(super) async fn read(&mut self, is_second: bool, offset: u32, buffer: &mut [u8]) -> bool {
        let address = self.address(is_second) + offset;
        self.board.read(address, buffer).await
    }

    /// Looks at the spare slot, whose erased bytes read as `blank`.
    #[inline(never)]
    pub(super) async fn compare(&mut self, mut offset: u32, bytes: &[u8], blank: u8) -> Found {
        let (mut is_erased, mut is_same, mut block) = (true, true, [0; BLOCK]);
        for bytes in bytes.chunks(BLOCK) {
            let found = block.get_mut(..bytes.len()).unwrap_or_default();
            if !self.read(self.is_second, offset, found).await {
                return Found::Other;
            }
            for (&found, &byte) in found.iter().zip(bytes) {
                (is_erased, is_same) = (is_erased && found == blank, is_same && found == byte);
            }
            offset += BLOCK as u32;
        }
        match (is_erased, is_same) {
            (true, _) => Found::Erased,
            (_, true) => Found::Same,
            _ => Found::Other,
        }
    }

    /// Reads a slot's tail. A part that cannot be read counts as damaged: on flash with ECC, that is
    /// what a torn write leaves.
    #[inline(never)]
    pub(super) async fn survey(&mut self, is_second: bool) -> Survey {
        let (mut survey, mut bytes) = (Survey::default(), EntryBytes::default());
        let (mark, record) = bytes.0[..2 * PAIR].split_at_mut(PAIR);
        for (offset, pair) in [(self.tail.mark, mark), (self.tail.record, record)] {
            if !self.read(is_second, offset, pair).await {
                pair.fill(1);
                (survey.is_abandoned, survey.failures) = (true, survey.failures + 1);
            }
        }
        let (mark, record) = (
            [bytes.word(0), bytes.word(1)],
            [bytes.word(2), bytes.word(3)],
        );
        let is_erased = record[0] & record[1] == u32::MAX;
        survey.is_abandoned |= is_erased && mark[0] & mark[1] != u32::MAX;
        survey.blank = if record[0] | record[1] == 0 { 0 } else { 0xff };
        survey.has_record = !is_erased && survey.blank != 0;
        survey.name = number(mark);
        let mut offset = self.tail.mark;
        while offset > self.tail.log {
            offset -= self.tail.entry_bytes;
            if !self.read(is_second, offset, &mut bytes.0).await {
                survey.failures += 1;
            } else if let Some(entry) = Entry::from_bytes(&bytes) {
                (survey.entry, survey.has_entry) = (entry, true);
            }
        }
        survey.rank = number(record).max(survey.entry.rank);
        survey
    }

    /// Adds an entry to a slot's log, if that has a free place beyond `file_len`. Each write gets a
    /// place of its own, so a torn one costs only that place. `blank` is what may be erased, besides
    /// ones.
    #[inline(never)]
    pub(super) async fn log(&mut self, is_second: bool, file_len: u32, blank: u8, entry: &Entry) {
        let (wanted, mut found) = (entry.to_bytes(), EntryBytes::default());
        let (mut offset, floor) = (self.tail.mark, self.tail.log.max(file_len));
        while offset.saturating_sub(self.tail.entry_bytes) >= floor {
            offset -= self.tail.entry_bytes;
            let is_free = self.read(is_second, offset, &mut found.0).await
                && (found.0.iter()).all(|&byte| byte == found.0[0])
                && (found.0[0] == 0xff || found.0[0] == blank);
            if is_free
                && self.program(is_second, offset, &wanted.0).await
                && self.read(is_second, offset, &mut found.0).await
                && found == wanted
            {
                return;
            }
        }
    }

    /// Programs `bytes` from the start of a unit on, by way of the buffer, which must be empty.
    #[inline(never)]
    pub(super) async fn program(&mut self, is_second: bool, mut offset: u32, bytes: &[u8]) -> bool {
        let mut bytes = bytes.iter();
        while bytes.len() > 0 {
            // Like the file's own writes, none crosses a multiple of the buffer's length.
            let room = self.usable - offset.checked_rem(self.usable).unwrap_or(0);
            let len = self.layout.padded(room.min(bytes.len() as u32));
            let address = self.address(is_second) + offset;
            let Some(units) = self.buffer.as_mut().get_mut(..len as usize) else {
                return false;
            };
            units.fill_with(|| *bytes.next().unwrap_or(&0xff));
            if !self.board.program(address, units).await {
                return false;
            }
            offset += len;
        }
        true
    }

    /// Forgets what was erased and written.
    pub(super) fn rewind(&mut self) {
        (self.low, self.high) = (0, self.layout.slot_bytes);
        (self.programmed, self.waiting) = (0, 0);
    }

    /// Whether the first sector is erased, and all from `offset` on.
    pub(super) fn is_erased_from(&self, offset: u32) -> bool {
        self.low > 0 && self.high <= offset.max(self.low)
    }

    /// Erases the first sector, or else the last that is not yet erased. So a file is gone before
    /// the tail that says whether it counts.
    #[inline(never)]
    pub(super) async fn erase_next(&mut self) -> bool {
        let sector = self.layout.sector_bytes;
        if self.low == 0 {
            self.low = sector;
            return self.erase(0).await;
        }
        self.high -= sector;
        self.erase(self.high).await
    }

    #[inline(never)]
    pub(super) async fn erase(&mut self, offset: u32) -> bool {
        let address = self.address(self.is_second) + offset;
        self.board.erase(address).await
    }

    /// Takes the new file's next bytes, which must fit.
    #[inline(never)]
    pub(super) async fn append(&mut self, mut bytes: &[u8]) -> bool {
        while !bytes.is_empty() {
            let room = self.waiting as usize..self.usable as usize;
            let room = self.buffer.as_mut().get_mut(room).unwrap_or_default();
            let len = room.len().min(bytes.len());
            room[..len].copy_from_slice(&bytes[..len]);
            (self.waiting, bytes) = (self.waiting + len as u32, &bytes[len..]);
            if (len == 0 || self.waiting == self.usable) && !(self.flush().await && len > 0) {
                return false;
            }
        }
        true
    }

    /// Programs what waits in the buffer, after erasing the sector that it reaches, if need be.
    #[inline(never)]
    pub(super) async fn flush(&mut self) -> bool {
        let len = self.layout.padded(self.waiting);
        if self.low < self.high.min(self.programmed + len) {
            if !self.erase(self.low).await {
                return false;
            }
            self.low += self.layout.sector_bytes;
        }
        let address = self.address(self.is_second) + self.programmed;
        let units = self.buffer.as_mut().get_mut(..len as usize);
        let units = units.unwrap_or_default();
        (units.get_mut(self.waiting as usize..).unwrap_or_default()).fill(0xff);
        (self.programmed, self.waiting) = (self.programmed + self.waiting, 0);
        len == 0 || self.board.program(address, units).await
    }
}
