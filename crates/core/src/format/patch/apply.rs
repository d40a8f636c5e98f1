//! Applies a patch as its bytes arrive, with no heap.

use core::fmt;

use super::machine::{Fault, Machine, Need, require};
use crate::base::checksum;
use crate::base::error::Result;
use crate::format::outline::RESIDUE;

/// The two files of a [`Patcher`]. They must not share their storage.
pub trait PatchFiles {
    /// Fills `buffer`, of 1 to 64 bytes, from `offset` in the old file. After the header, no read
    /// goes past the length that the header states.
    fn read_old(&mut self, offset: u64, buffer: &mut [u8]) -> Result<()>;

    /// Stores `bytes` at `offset` in the new file. The calls go in order from 0, and all but the
    /// last have 64 bytes. No write goes past [`Patcher::new_len`].
    fn write_new(&mut self, offset: u64, bytes: &[u8]) -> Result<()>;
}

/// Applies a patch that comes in pieces of any size, with no heap.
///
/// Nothing is written until the old file has proved to be the patch's base. The new file's last
/// bytes are written by [`finish`](Self::finish), once every checksum has passed. After an error,
/// every call gives that error again.
#[repr(C)]
pub struct Patcher {
    progress: Result<()>,
    patch_crc: u32,
    body_crc: u32,
    machine: Machine,
}

impl Patcher {
    /// A patcher that waits for a patch's first byte.
    pub const fn new() -> Self {
        Self {
            progress: Ok(()),
            patch_crc: 0,
            body_crc: 0,
            machine: Machine::new(),
        }
    }

    /// The new file's length, which is known once the patch's first 32 bytes have passed.
    pub fn new_len(&self) -> Option<u64> {
        self.machine.new_len()
    }

    /// Takes the patch's next bytes. A few of them can stand for most of the file, so one call may
    /// read and write that much.
    #[inline(always)]
    pub fn feed(&mut self, piece: &[u8], files: &mut impl PatchFiles) -> Result<()> {
        if self.progress.is_ok() {
            self.patch_crc = checksum::extend(self.patch_crc, piece);
            self.take(piece, files);
        }
        self.progress
    }

    /// Ends the patch, checks it and the new file, and gives that file's length. Only success here
    /// makes the new file fit to use. Any later call is an error.
    #[inline(always)]
    pub fn finish(&mut self, files: &mut impl PatchFiles) -> Result<u64> {
        self.progress?;
        if let Err(fault) = self.end() {
            self.fail(fault);
        } else {
            let (offset, bytes) = self.machine.place();
            self.progress = files.write_new(offset, bytes);
        }
        self.progress?;
        self.fail(Fault::AlreadyApplied);
        Ok(self.new_len().unwrap_or(0))
    }

    #[inline(always)]
    fn take(&mut self, piece: &[u8], files: &mut impl PatchFiles) {
        let mut piece = piece.iter();
        let fault = loop {
            let need = match self.machine.need() {
                Ok(Need::Patch) => match piece.next().map(|&byte| self.machine.take(byte)) {
                    None => return,
                    Some(Ok(())) => continue,
                    Some(Err(fault)) => break fault,
                },
                Ok(need) => need,
                Err(fault) => break fault,
            };
            if need == Need::Write {
                self.count();
            }
            let (offset, bytes) = self.machine.place();
            let moved = match need {
                Need::Write => files.write_new(offset, bytes),
                Need::Read | Need::Patch => files.read_old(offset, bytes),
            };
            if moved.is_err() {
                self.progress = moved;
                return;
            }
        };
        self.fail(fault);
    }

    #[inline(never)]
    fn fail(&mut self, fault: Fault) {
        self.progress = Err(self.machine.error(fault));
    }

    fn end(&mut self) -> Result<(), Fault> {
        require(self.patch_crc == RESIDUE)?;
        self.machine.finish()?;
        self.count();
        // The patch is sound, so a wrong bit came from the old file.
        let is_whole = self.body_crc == self.machine.body_crc();
        is_whole.then_some(()).ok_or(Fault::PayloadChecksum)
    }

    /// Counts the block that is to be written towards the body's CRC, unless it is the header.
    #[inline(never)]
    fn count(&mut self) {
        if let (1.., bytes) = self.machine.place() {
            self.body_crc = checksum::extend(self.body_crc, bytes);
        }
    }
}

impl Default for Patcher {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Patcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Patcher")
            .field("new_len", &self.new_len())
            .field("progress", &self.progress)
            .finish_non_exhaustive()
    }
}
