//! The chip as two slots: reading their tails, and erasing and programming the spare one.

use super::board::Board;
use super::flavour;
use crate::base::error::{Error, Result};
use crate::format::outline::field;
use crate::stores::slots::fields::{ENTRY, Entry, PAIR, Survey, number};
use crate::stores::slots::layout::{Layout, Tail};

pub(super) fn done(succeeded: bool) -> Result<()> {
    succeeded.then_some(()).ok_or(Error::Io(0))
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

    /// Reads a slot's tail. A part that cannot be read counts as damaged: on flash with ECC, that is
    /// what a torn write leaves.
    #[inline(never)]
    pub(super) async fn survey(&mut self, is_second: bool) -> Survey {
        let (mut survey, mut bytes) = (Survey::default(), [0; ENTRY]);
        let mut pairs = [1; 2];
        for (pair, offset) in pairs.iter_mut().zip([self.tail.mark, self.tail.record]) {
            if self.read(is_second, offset, &mut bytes[..PAIR]).await {
                (*pair, survey.has_answered) = (field(&bytes, 0, PAIR), true);
            } else {
                (survey.is_abandoned, survey.has_failed) = (true, true);
            }
        }
        let [mark, record] = pairs;
        survey.is_abandoned |= record == u64::MAX && mark != u64::MAX;
        survey.has_record = record != 0 && record != u64::MAX;
        survey.blank = if record == 0 { 0 } else { 0xff };
        let mut offset = self.tail.mark;
        while offset > self.tail.log {
            offset -= self.tail.entry_bytes;
            if !self.read(is_second, offset, &mut bytes).await {
                survey.has_failed = true;
            } else if let Some(entry) = Entry::from_bytes(&bytes) {
                (survey.entry, survey.has_entry) = (entry, true);
            }
        }
        survey.rank = number(record).max(survey.entry.rank);
        survey.name = number(mark);
        survey
    }

    /// Adds an entry to a slot's log, if that has a free place beyond `file_len`. Each write gets a
    /// place of its own, so a torn one costs only that place.
    #[inline(never)]
    pub(super) async fn log(&mut self, is_second: bool, file_len: u32, entry: Entry) {
        let (survey, wanted) = (self.survey(is_second).await, entry.to_bytes());
        // A slot with an entry was erased whole, so any zeros in its log are erased bytes.
        let other_blank = if survey.has_entry { 0 } else { survey.blank };
        let (mut offset, mut bytes) = (self.tail.mark, [0; ENTRY]);
        let is_there = survey.has_entry && survey.entry == entry;
        while !is_there && offset - self.tail.entry_bytes.min(offset) >= self.tail.log.max(file_len)
        {
            offset -= self.tail.entry_bytes;
            let is_free = self.read(is_second, offset, &mut bytes).await
                && (bytes.iter()).all(|&byte| byte == bytes[0])
                && (bytes[0] == 0xff || bytes[0] == other_blank);
            if is_free
                && self.program(is_second, offset, &wanted).await
                && self.read(is_second, offset, &mut bytes).await
                && bytes == wanted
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
