//! Which slot is the newest, and the order of writes that keeps one whole through a power cut.
//!
//! A slot starts with a filter file, and ends with two fields of 8 bytes, each padded to the write
//! size. The mark is programmed before the file, and the record after it has been read back. No
//! byte is programmed twice between erases, which flash with ECC forbids.

use crate::base::error::{Error, Result};
use crate::format::header::Header;

/// The bytes of the mark, and of the record.
const FIELD: u32 = 8;
type Field = [u8; FIELD as usize];
const MARK: Field = [0; _];
const ERASED: u8 = 0xff;

/// A flash chip. Each call gives whether it succeeded.
pub trait Flash {
    /// Reads any bytes.
    fn read(&mut self, address: u32, buffer: &mut [u8]) -> bool;
    /// Programs whole units of the write size.
    fn program(&mut self, address: u32, bytes: &[u8]) -> bool;
    /// Erases one sector.
    fn erase(&mut self, address: u32) -> bool;
}

fn done(succeeded: bool) -> Result<()> {
    succeeded.then_some(()).ok_or(Error::Io(0))
}

/// Where the slots are, and how their chip is divided.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The start of each slot.
    pub addresses: [u32; 2],
    /// The length of each.
    pub slot_bytes: u32,
    /// The unit of erasing.
    pub sector_bytes: u32,
    /// The unit of programming.
    pub write_bytes: u32,
}

/// A whole file in a slot.
#[derive(Clone, Copy, Debug)]
pub struct Stored {
    /// The start of the slot, and of the file.
    pub address: u32,
    /// The file's length.
    pub len: u32,
    /// Higher is newer. It is 0 for a file without a sound record.
    sequence: u32,
}

impl Stored {
    /// Fills `buffer` from `offset` in the file.
    pub fn read(&self, flash: &mut dyn Flash, offset: u64, buffer: &mut [u8]) -> Result<()> {
        if offset.saturating_add(buffer.len() as u64) > self.len.into() {
            return Err(Error::Truncated);
        }
        done(flash.read(self.address + offset as u32, buffer))
    }
}

/// How far a write to the spare slot has come, in offsets from the slot's start.
#[derive(Clone, Copy, Debug, Default)]
struct Progress {
    erased: u32,
    programmed: u32,
    /// The bytes that wait in the buffer.
    waiting: usize,
}

/// The state of two slots. It borrows nothing, so that it can live in a C handle; the calls of one
/// update must all be given the same buffer.
#[derive(Debug)]
pub struct Store {
    layout: Layout,
    /// The room for the mark, and for the record.
    field_bytes: u32,
    newest: Option<Stored>,
    spare: u32,
    fell_back: bool,
    progress: Progress,
    /// Why no update is under way.
    failure: Option<Error>,
}

impl Store {
    /// Finds the newest whole file. It writes nothing, so a power cut here changes nothing.
    pub fn open(flash: &mut dyn Flash, layout: Layout) -> Result<Self> {
        let mut store = Self {
            layout,
            field_bytes: layout.field_bytes().ok_or(Error::InvalidFlash)?,
            newest: None,
            spare: layout.addresses[0],
            fell_back: false,
            progress: Progress::default(),
            failure: Some(Error::Truncated),
        };
        let [a, b] = layout.addresses;
        let (a, b) = (
            (store.sequence(flash, a)?, a),
            (store.sequence(flash, b)?, b),
        );
        for (sequence, address) in if a.0 >= b.0 { [a, b] } else { [b, a] } {
            let Some(sequence) = sequence else { break };
            match whole(flash, address, store.capacity(), sequence) {
                Ok(file) => {
                    store.take(file);
                    break;
                }
                // To pass over a slot that could not be read would let an update erase it.
                Err(error @ Error::Io(_)) => return Err(error),
                Err(_) => store.fell_back |= sequence > 0,
            }
        }
        Ok(store)
    }

    /// The file that queries should read.
    pub fn newest(&self) -> Option<Stored> {
        self.newest
    }

    /// Whether a file that was committed after the newest whole one is damaged.
    pub fn fell_back(&self) -> bool {
        self.fell_back
    }

    /// The length of the longest file that a slot holds.
    pub fn capacity(&self) -> u32 {
        self.layout.slot_bytes - 2 * self.field_bytes
    }

    /// The address of the slot that an update writes.
    pub fn spare(&self) -> u32 {
        self.spare
    }

    /// How much of a buffer of `len` bytes an update can use.
    pub fn usable(&self, len: usize) -> Result<usize> {
        let unit = usize::try_from(self.layout.write_bytes).ok();
        let rest = unit.and_then(|unit| len.checked_rem(unit));
        let usable = rest.map(|rest| len - rest).filter(|&len| len > 0);
        usable.ok_or(Error::BufferTooSmall)
    }

    /// Starts an update, and drops any that is under way. Nothing is erased before its first byte.
    pub fn begin(&mut self) {
        (self.progress, self.failure) = (Progress::default(), None);
    }

    /// Takes the next bytes of the new file. An error ends the update, and later calls repeat it.
    #[inline(always)]
    pub fn write(&mut self, flash: &mut impl Flash, buffer: &mut [u8], bytes: &[u8]) -> Result<()> {
        if self.failure.is_none() {
            self.failure = self.append(flash, buffer, bytes).err();
        }
        self.failure.map_or(Ok(()), Err)
    }

    /// Ends the update: programs what is left, and checks the file by reading it back. It counts
    /// only once it is given to `commit`.
    pub fn finish(&mut self, flash: &mut impl Flash, buffer: &mut [u8]) -> Result<Stored> {
        self.failure.map_or(Ok(()), Err)?;
        self.failure = Some(Error::Truncated);
        let len = self.progress.programmed + self.progress.waiting as u32;
        if self.progress.waiting > 0 {
            let padded =
                (self.progress.waiting as u32).checked_next_multiple_of(self.layout.write_bytes);
            let units = padded.and_then(|len| buffer.get_mut(..len as usize));
            let units = units.ok_or(Error::BufferTooSmall)?;
            (units.get_mut(self.progress.waiting..).unwrap_or_default()).fill(ERASED);
            done(self.flush(flash, units))?;
        }
        // With no whole file, the other slot may still have a damaged one's number.
        let before = match self.newest {
            Some(file) => Some(file.sequence),
            None => self.sequence(flash, self.layout.addresses[1])?,
        };
        whole(flash, self.spare, len, before.unwrap_or(0) + 1)
    }

    /// Makes the file that `finish` gave the newest.
    pub fn commit(
        &mut self,
        flash: &mut impl Flash,
        buffer: &mut [u8],
        file: Stored,
    ) -> Result<()> {
        let record = u64::from(file.sequence) | u64::from(!file.sequence) << 32;
        done(self.program_field(flash, buffer, Some(&record.to_le_bytes())))?;
        done(self.sequence(flash, file.address)? == Some(file.sequence))?;
        self.take(file);
        self.fell_back = false;
        Ok(())
    }

    fn take(&mut self, newest: Stored) {
        let [first, second] = self.layout.addresses;
        self.spare = if newest.address == first {
            second
        } else {
            first
        };
        self.newest = Some(newest);
    }

    /// A slot's sequence number, or `None` if its update never came to be committed.
    fn sequence(&self, flash: &mut dyn Flash, address: u32) -> Result<Option<u32>> {
        let mut field = |offset: u32| {
            let mut bytes = [0; FIELD as usize];
            done(flash.read(address + offset, &mut bytes)).map(|()| u64::from_le_bytes(bytes))
        };
        let mark = field(self.capacity())?;
        let record = field(self.capacity() + self.field_bytes)?;
        if record == u64::MAX && mark != u64::MAX {
            return Ok(None);
        }
        // A torn write or erase moves bits one way only, which cannot keep a number and its
        // complement in step. A file with a torn record is whole, and serves as a last resort, as
        // does one that a programmer put there with no mark at all.
        let sequence = record as u32;
        let is_sound = !sequence == (record >> 32) as u32 && sequence != u32::MAX;
        Ok(Some(if is_sound { sequence } else { 0 }))
    }

    #[inline(always)]
    fn append(&mut self, flash: &mut impl Flash, buffer: &mut [u8], bytes: &[u8]) -> Result<()> {
        let room = self.capacity() - self.progress.programmed - self.progress.waiting as u32;
        if bytes.len() as u64 > room.into() {
            return Err(Error::BufferTooSmall);
        }
        if self.progress.erased == 0 && !bytes.is_empty() {
            done(self.erase_ends(flash) && self.program_field(flash, buffer, None))?;
        }
        for &byte in bytes {
            let Some(place) = buffer.get_mut(self.progress.waiting) else {
                return Err(Error::BufferTooSmall);
            };
            *place = byte;
            self.progress.waiting += 1;
            if self.progress.waiting == buffer.len() && !self.flush(flash, buffer) {
                return Err(Error::Io(0));
            }
        }
        Ok(())
    }

    // The steps below say whether they succeeded, and call nothing but the chip, since they run at
    // the bottom of a patcher's stack.

    /// Erases the first sector, and then those of the fields. The old file goes before its mark,
    /// lest one that was never committed look factory-made.
    #[inline(never)]
    fn erase_ends(&mut self, flash: &mut impl Flash) -> bool {
        self.progress.erased = self.layout.sector_bytes;
        let mut sector = self.layout.slot_bytes - self.layout.sector_bytes;
        let mut is_erased = flash.erase(self.spare);
        while is_erased && sector != 0 && self.has_field(sector) {
            is_erased = flash.erase(self.spare + sector);
            sector -= self.layout.sector_bytes;
        }
        is_erased
    }

    /// Programs `units`, after erasing the sectors that they reach and this update has not.
    #[inline(never)]
    fn flush(&mut self, flash: &mut impl Flash, units: &[u8]) -> bool {
        let end = self.progress.programmed + units.len() as u32;
        while self.progress.erased < end && !self.has_field(self.progress.erased) {
            if !flash.erase(self.spare + self.progress.erased) {
                return false;
            }
            self.progress.erased += self.layout.sector_bytes;
        }
        let address = self.spare + self.progress.programmed;
        (self.progress.programmed, self.progress.waiting) = (end, 0);
        flash.program(address, units)
    }

    /// Whether the mark or the record lies in the sector at this offset.
    fn has_field(&self, sector: u32) -> bool {
        sector + self.layout.sector_bytes > self.capacity()
    }

    /// Programs a record, or else the mark, a unit at a time.
    #[inline(never)]
    fn program_field(
        &self,
        flash: &mut impl Flash,
        buffer: &mut [u8],
        record: Option<&Field>,
    ) -> bool {
        let Some(unit) = buffer.get_mut(..self.layout.write_bytes as usize) else {
            return false;
        };
        let mut address = self.spare + self.capacity() + record.map_or(0, |_| self.field_bytes);
        let mut bytes = record.unwrap_or(&MARK).iter();
        while bytes.len() > 0 {
            unit.fill_with(|| *bytes.next().unwrap_or(&ERASED));
            if !flash.program(address, unit) {
                return false;
            }
            address = address.wrapping_add(self.layout.write_bytes);
        }
        true
    }
}

impl Layout {
    /// The room for the mark and for the record, if the layout is sound.
    fn field_bytes(&self) -> Option<u32> {
        let [a, b] = self.addresses;
        let field = FIELD.checked_next_multiple_of(self.write_bytes)?;
        let is_in_sectors = |bytes: u32| bytes.checked_rem(self.sector_bytes) == Some(0);
        let is_sound = self.sector_bytes.checked_rem(self.write_bytes) == Some(0)
            && [a, b, self.slot_bytes].into_iter().all(is_in_sectors)
            && a.abs_diff(b) >= self.slot_bytes
            && self.slot_bytes.saturating_sub(field.saturating_mul(2)) > Header::BYTES as u32
            && a.max(b).checked_add(self.slot_bytes - 1).is_some();
        is_sound.then_some(field)
    }
}

/// The file at `address`, if it lies within `room` bytes and matches its CRCs.
fn whole(flash: &mut dyn Flash, address: u32, room: u32, sequence: u32) -> Result<Stored> {
    let room = Stored {
        address,
        len: room,
        sequence,
    };
    let read = &mut |offset, buffer: &mut [u8]| room.read(flash, offset, buffer);
    let header = Header::read_from(read)?;
    header.verify_from(read)?;
    Ok(Stored {
        len: header.file_len() as u32,
        ..room
    })
}
