//! Applies a patch as its bytes arrive. Nothing here can panic or allocate, since firmware links it.

use core::convert::identity;
use core::{fmt, mem};

use super::format::{
    BLOCK, Block, MAGIC, PATCH_HEADER, RESIDUE, SUMS, VERSION, at, field, file_len, is_sealed, op,
};
use crate::base::checksum;
use crate::base::error::{Error, Result};

/// The two files of a [`Patcher`]. They must not share their storage.
pub trait PatchFiles {
    /// Fills `buffer`, of 1 to 64 bytes, from `offset` in the old file. After the header, no read
    /// goes past the length that the header states.
    fn read_old(&mut self, offset: u64, buffer: &mut [u8]) -> Result<()>;

    /// Stores `bytes` at `offset` in the new file. The calls go in order from 0, and all but the
    /// last have 64 bytes. No write goes past [`Patcher::new_len`].
    fn write_new(&mut self, offset: u64, bytes: &[u8]) -> Result<()>;
}

/// What the patch's next byte is part of.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Expect {
    Header,
    Instruction,
    Flip,
    Literal,
    Trailer,
}

/// An error in one byte, which a small CPU passes in a register.
#[derive(Clone, Copy, Debug)]
enum Fault {
    NotAPatch,
    UnknownVersion,
    DamagedPatch,
    WrongBase,
    AlreadyApplied,
    PayloadChecksum,
    /// The patcher's `cause`.
    Files,
}

type Step = core::result::Result<(), Fault>;
type Blame = fn(Error) -> Error;

/// Applies a patch that comes in pieces of any size, with no heap.
///
/// Nothing is written until the old file has proved to be the patch's base. The new file's last
/// bytes are written by [`finish`](Self::finish), once every checksum has passed. After an error,
/// every call gives that error again.
// The fields keep this order so that a Cortex-M0 reaches them with its short offsets.
#[repr(C)]
pub struct Patcher {
    expect: Expect,
    /// The bytes so far of the patch's header or trailer.
    seen: u8,
    /// Whether the run starts from the old file's bytes, and not from zeros.
    copying: bool,
    progress: Step,
    /// The bytes of `block` that are made and not yet written.
    held: usize,
    /// The digits so far of a number.
    number: u64,
    /// Where the next byte made goes in the new file, and where it would come from in the old.
    made: u64,
    cursor: u64,
    run_end: u64,
    /// The bit after the last that was flipped, or the run's first.
    next_bit: u64,
    old_len: u64,
    new_len: u64,
    new_sums: u64,
    cause: Error,
    patch_crc: u32,
    body_crc: u32,
    block: Block,
}

impl Patcher {
    /// A patcher that waits for a patch's first byte.
    pub fn new() -> Self {
        Self {
            expect: Expect::Header,
            seen: 0,
            copying: false,
            progress: Ok(()),
            held: 0,
            number: 0,
            made: 0,
            cursor: 0,
            run_end: 0,
            next_bit: 0,
            old_len: 0,
            new_len: 0,
            new_sums: 0,
            cause: Error::Io(0),
            patch_crc: 0,
            body_crc: 0,
            block: [0; BLOCK],
        }
    }

    /// The new file's length, which is known once the patch's first 32 bytes have passed.
    pub fn new_len(&self) -> Option<u64> {
        (self.expect != Expect::Header).then_some(self.new_len)
    }

    /// Takes the patch's next bytes. A few of them can stand for most of the file, so one call may
    /// read and write that much.
    pub fn feed(&mut self, piece: &[u8], files: &mut impl PatchFiles) -> Result<()> {
        self.feed_as(piece, files, identity)
    }

    /// Ends the patch, checks it and the new file, and gives that file's length. Only success here
    /// makes the new file fit to use. Any later call is an error.
    pub fn finish(&mut self, files: &mut impl PatchFiles) -> Result<u64> {
        self.finish_as(files, identity)
    }

    /// `feed`, with the files' errors passed through `blame`. If that gives a constant, firmware
    /// need not link the handling of every error.
    #[doc(hidden)]
    #[inline(always)]
    pub fn feed_as(
        &mut self,
        piece: &[u8],
        files: &mut impl PatchFiles,
        blame: Blame,
    ) -> Result<()> {
        self.patch_crc = checksum::extend(self.patch_crc, piece);
        for &byte in piece {
            if self.progress.is_err() {
                break;
            }
            self.progress = self.take(byte, files);
        }
        self.progress.map_err(|fault| self.error(fault, blame))
    }

    /// Likewise `finish`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn finish_as(&mut self, files: &mut impl PatchFiles, blame: Blame) -> Result<u64> {
        let outcome = self.progress.and_then(|()| self.conclude(files));
        self.progress = outcome.and(Err(Fault::AlreadyApplied));
        match outcome {
            Ok(()) => Ok(self.new_len),
            Err(fault) => Err(self.error(fault, blame)),
        }
    }

    #[inline(always)]
    fn error(&self, fault: Fault, blame: Blame) -> Error {
        match fault {
            Fault::NotAPatch => Error::NotAPatch,
            Fault::UnknownVersion => Error::UnknownVersion(self.block[at::VERSION]),
            Fault::DamagedPatch => Error::DamagedPatch,
            Fault::WrongBase => Error::WrongBase,
            Fault::AlreadyApplied => Error::AlreadyApplied,
            Fault::PayloadChecksum => Error::PayloadChecksum,
            Fault::Files => blame(self.cause),
        }
    }

    /// Keeps an error from the files.
    #[inline(always)]
    fn note(&mut self, outcome: Result<()>) -> Step {
        outcome.map_err(|cause| {
            self.cause = cause;
            Fault::Files
        })
    }

    fn conclude(&mut self, files: &mut impl PatchFiles) -> Step {
        let ended = self.expect == Expect::Trailer && self.seen == 4;
        if !ended || self.patch_crc != RESIDUE {
            return Err(Fault::DamagedPatch);
        }
        self.check_block()?;
        // The patch is sound, so a wrong bit came from the old file.
        if self.body_crc != self.new_sums as u32 {
            return Err(Fault::PayloadChecksum);
        }
        self.write_block(files)
    }

    fn take(&mut self, byte: u8, files: &mut impl PatchFiles) -> Step {
        match self.expect {
            Expect::Header => return self.take_header(byte, files),
            Expect::Trailer => {
                self.seen += 1;
                return require(self.seen <= 4);
            }
            Expect::Literal => {
                self.make(self.made + 1, 1, files)?;
                self.block[self.held.wrapping_sub(1) % BLOCK] = byte;
                if self.made == self.run_end {
                    self.end_run();
                }
                return Ok(());
            }
            Expect::Instruction | Expect::Flip => {}
        }
        // Numbers stay below 2^56, so no sum of them and a file's length overflows.
        require(self.number >> 49 == 0)?;
        self.number = self.number << 7 | u64::from(byte & 0x7f);
        if byte >= 0x80 {
            return Ok(());
        }
        let number = mem::take(&mut self.number);
        if self.expect == Expect::Flip {
            self.flip(number, files)
        } else {
            self.start_run(byte & 3, number >> 2)
        }
    }

    fn take_header(&mut self, byte: u8, files: &mut impl PatchFiles) -> Step {
        let seen = usize::from(self.seen);
        self.block[seen % BLOCK] = byte;
        if MAGIC.get(seen).is_some_and(|&expected| byte != expected) {
            return Err(Fault::NotAPatch);
        }
        if seen == at::VERSION && byte != VERSION {
            return Err(Fault::UnknownVersion);
        }
        self.seen += 1;
        if seen + 1 < PATCH_HEADER {
            return Ok(());
        }
        require(is_sealed(&self.block[..PATCH_HEADER]) && self.block[at::RESERVED] == 0)?;
        self.new_len = field(&self.block, at::NEW_LEN, 6);
        self.new_sums = field(&self.block, at::NEW_SUMS, 8);
        let old_sums = field(&self.block, at::OLD_SUMS, 8);

        let read = files.read_old(0, &mut self.block);
        self.note(read)?;
        let sums = field(&self.block, SUMS, 8);
        if sums != old_sums || !is_sealed(&self.block) {
            let applied = sums == self.new_sums && sums != old_sums;
            return Err(if applied {
                Fault::AlreadyApplied
            } else {
                Fault::WrongBase
            });
        }
        self.old_len = file_len(&self.block);
        self.seen = 0;
        self.expect = Expect::Instruction;
        Ok(())
    }

    fn start_run(&mut self, op: u8, operand: u64) -> Step {
        if op == op::SEEK {
            self.cursor = operand;
            return Ok(());
        }
        self.copying = op == op::COPY;
        self.run_end = self.made + operand;
        self.next_bit = self.made * 8;
        self.expect = match op {
            op::LITERAL => Expect::Literal,
            _ => Expect::Flip,
        };
        let readable = !self.copying || self.cursor + operand <= self.old_len;
        require(operand > 0 && self.run_end <= self.new_len && readable)
    }

    /// Flips the bit that lies `distance` on, or at 0 ends the run.
    fn flip(&mut self, distance: u64, files: &mut impl PatchFiles) -> Step {
        self.next_bit += distance;
        let until = match distance {
            0 => self.run_end,
            _ => self.next_bit.div_ceil(8),
        };
        require(until <= self.run_end)?;
        self.make(until, BLOCK, files)?;
        if distance == 0 {
            self.end_run();
        } else {
            let bit = (self.next_bit as usize).wrapping_sub(1);
            self.block[bit / 8 % BLOCK] ^= 1 << (bit % 8);
        }
        Ok(())
    }

    fn end_run(&mut self) {
        self.expect = if self.made == self.new_len {
            Expect::Trailer
        } else {
            Expect::Instruction
        };
    }

    /// Makes the run's bytes up to `until`, and on in steps of `step` while the block lasts. A
    /// full block is held back until more is wanted, since its bits may yet be flipped.
    #[inline(never)]
    fn make(&mut self, until: u64, step: usize, files: &mut impl PatchFiles) -> Step {
        while self.made < until {
            if self.held == BLOCK {
                self.check_block()?;
                self.write_block(files)?;
            }
            let len = (self.run_end - self.made).min(step as u64) as usize;
            let room = self.block.get_mut(self.held..).unwrap_or_default();
            let len = len.min(room.len());
            let fresh = room.get_mut(..len).unwrap_or_default();
            fresh.fill(0);
            if self.copying {
                let read = files.read_old(self.cursor, fresh);
                self.note(read)?;
            }
            self.held += len;
            self.made += len as u64;
            self.cursor += len as u64;
        }
        Ok(())
    }

    /// Completes and checks the header, or counts any later block towards the body's CRC.
    #[inline(never)]
    fn check_block(&mut self) -> Step {
        if self.made > BLOCK as u64 {
            let held = self.block.get(..self.held).unwrap_or_default();
            self.body_crc = checksum::extend(self.body_crc, held);
            return Ok(());
        }
        self.block[SUMS..].copy_from_slice(&self.new_sums.to_le_bytes());
        require(is_sealed(&self.block) && file_len(&self.block) == self.new_len)
    }

    /// Inlined, since the stack is deepest here.
    #[inline(always)]
    fn write_block(&mut self, files: &mut impl PatchFiles) -> Step {
        let held = mem::take(&mut self.held);
        let bytes = self.block.get(..held).unwrap_or_default();
        let written = files.write_new(self.made - held as u64, bytes);
        self.note(written)
    }
}

fn require(sound: bool) -> Step {
    if sound {
        Ok(())
    } else {
        Err(Fault::DamagedPatch)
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
            .field("made", &self.made)
            .field("new_len", &self.new_len())
            .field("progress", &self.progress)
            .finish_non_exhaustive()
    }
}
