//! What a patch's bytes mean. It touches no file: it says what to read and write, one block at a
//! time. Nothing here can panic or allocate, since firmware links it.

use core::mem;

use super::format::{MAGIC, PATCH_HEADER, VERSION, at, op};
use crate::base::error::Error;
use crate::format::header::CRCS;
use crate::format::outline::{BLOCK, Block, field, file_len, is_sealed};

/// A place in a file. A microcontroller counts in 32 bits, which takes far less flash.
#[cfg(all(target_os = "none", not(target_pointer_width = "64")))]
type Offset = u32;
#[cfg(not(all(target_os = "none", not(target_pointer_width = "64"))))]
type Offset = u64;

#[inline(always)]
fn wide(offset: impl Into<u64>) -> u64 {
    offset.into()
}

/// Numbers have at most so many bits, and files an eighth as many bytes, so no sum overflows.
const NUMBER_BITS: u32 = if Offset::BITS == 32 { 31 } else { 56 };

/// What the patch's next byte is part of.
#[derive(Clone, Copy, PartialEq)]
enum Expect {
    Header,
    Instruction,
    Flip,
    Literal,
    Trailer,
}

/// What is still to be done about the patch's last byte. The last three first make the new file up
/// to `until`.
#[derive(Clone, Copy, PartialEq)]
enum Work {
    None,
    ReadBase,
    CheckBase,
    Flip,
    EndRun,
    Literal,
}

/// An error in one byte, which a small CPU passes in a register.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fault {
    NotAPatch,
    UnknownVersion,
    DamagedPatch,
    WrongBase,
    AlreadyApplied,
    PayloadChecksum,
    TooLarge,
}

type Step<T = ()> = Result<T, Fault>;

/// What the machine waits for. [`Machine::place`] gives the offset and the bytes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Need {
    /// The patch's next byte.
    Patch,
    /// The bytes must be filled from the old file.
    Read,
    /// The bytes must be written to the new file.
    Write,
}

// The fields keep this order so that a Cortex-M0 reaches them with its short offsets.
#[repr(C)]
pub(crate) struct Machine {
    expect: Expect,
    work: Work,
    /// The bytes so far of the patch's header or trailer.
    seen: u8,
    /// Whether the run starts from the old file's bytes, and not from zeros.
    copying: bool,
    literal: u8,
    /// The bytes of `block` that are made and not yet written.
    held: u8,
    /// The part of `block` to read or write, which lies at `offset` in its file.
    from: u8,
    to: u8,
    offset: Offset,
    /// The digits so far of a number.
    number: Offset,
    /// Where the next byte made goes in the new file, and where it would come from in the old.
    made: Offset,
    cursor: Offset,
    until: Offset,
    run_end: Offset,
    /// The bit after the last that was flipped, or the run's first.
    next_bit: Offset,
    old_len: Offset,
    new_len: Offset,
    new_crcs: u64,
    block: Block,
}

impl Machine {
    pub(crate) const fn new() -> Self {
        Self {
            expect: Expect::Header,
            work: Work::None,
            seen: 0,
            copying: false,
            literal: 0,
            held: 0,
            from: 0,
            to: 0,
            offset: 0,
            number: 0,
            made: 0,
            cursor: 0,
            until: 0,
            run_end: 0,
            next_bit: 0,
            old_len: 0,
            new_len: 0,
            new_crcs: 0,
            block: [0; BLOCK],
        }
    }

    /// The new file's length, once the old file has proved to be the patch's base.
    pub(crate) fn new_len(&self) -> Option<u64> {
        (self.expect != Expect::Header).then_some(wide(self.new_len))
    }

    /// The CRC that the new file's body should have.
    pub(crate) fn body_crc(&self) -> u32 {
        self.new_crcs as u32
    }

    /// The offset and the bytes of the read or write that is needed.
    #[inline(always)]
    pub(crate) fn place(&mut self) -> (u64, &mut [u8]) {
        (wide(self.offset), self.bytes())
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn bytes(&mut self) -> &mut [u8] {
        let bytes = self.block.get_mut(self.from.into()..self.to.into());
        bytes.unwrap_or_default()
    }

    #[inline(always)]
    pub(crate) fn error(&self, fault: Fault) -> Error {
        match fault {
            Fault::NotAPatch => Error::NotAPatch,
            Fault::UnknownVersion => Error::UnknownVersion(self.block[at::VERSION]),
            Fault::DamagedPatch => Error::DamagedPatch,
            Fault::WrongBase => Error::WrongBase,
            Fault::AlreadyApplied => Error::AlreadyApplied,
            Fault::PayloadChecksum => Error::PayloadChecksum,
            Fault::TooLarge => Error::TooLarge,
        }
    }

    /// Takes the patch's next byte, when that is what is needed.
    pub(crate) fn take(&mut self, byte: u8) -> Step {
        match self.expect {
            Expect::Header => return self.take_header(byte),
            Expect::Trailer => {
                self.seen += 1;
                return require(self.seen <= 4);
            }
            Expect::Literal => {
                (self.work, self.literal, self.until) = (Work::Literal, byte, self.made + 1);
                return Ok(());
            }
            Expect::Instruction | Expect::Flip => {}
        }
        require(self.number >> (NUMBER_BITS - 7) == 0)?;
        self.number = self.number << 7 | Offset::from(byte & 0x7f);
        if byte >= 0x80 {
            return Ok(());
        }
        let number = mem::take(&mut self.number);
        if self.expect == Expect::Instruction {
            return self.start_run(byte & 3, number >> 2);
        }
        self.next_bit += number;
        (self.work, self.until) = match number {
            0 => (Work::EndRun, self.run_end),
            _ => (Work::Flip, self.next_bit.div_ceil(8)),
        };
        require(self.until <= self.run_end)
    }

    /// Works until something is needed. What the last call needed must have been done.
    #[inline(never)]
    pub(crate) fn need(&mut self) -> Step<Need> {
        // A full block is held back until more is wanted, since its bits may yet be flipped.
        while self.made < self.until {
            if usize::from(self.held) == BLOCK {
                return self.release().map(|()| Need::Write);
            }
            self.make();
            if self.copying {
                return Ok(Need::Read);
            }
        }
        match mem::replace(&mut self.work, Work::None) {
            Work::None => {}
            Work::ReadBase => {
                (self.work, self.to) = (Work::CheckBase, BLOCK as u8);
                return Ok(Need::Read);
            }
            Work::CheckBase => self.check_base()?,
            Work::Flip => {
                let bit = (self.next_bit as usize).wrapping_sub(1);
                self.block[bit / 8 % BLOCK] ^= 1 << (bit % 8);
            }
            work @ (Work::EndRun | Work::Literal) => {
                if work == Work::Literal {
                    self.block[usize::from(self.from) % BLOCK] = self.literal;
                }
                if self.made == self.new_len {
                    self.expect = Expect::Trailer;
                } else if self.made == self.run_end {
                    self.expect = Expect::Instruction;
                }
            }
        }
        Ok(Need::Patch)
    }

    /// Ends the patch. The new file's last bytes are then in `place`, to be written.
    pub(crate) fn finish(&mut self) -> Step {
        require(self.expect == Expect::Trailer && self.seen == 4)?;
        self.release()
    }

    fn take_header(&mut self, byte: u8) -> Step {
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
        self.new_crcs = field(&self.block, at::NEW_CRCS, 8);
        let old_crcs = field(&self.block, at::OLD_CRCS, 8);
        (self.number, self.run_end) = (old_crcs as Offset, (old_crcs >> 32) as Offset);
        require(is_sealed(&self.block[..PATCH_HEADER]) && self.block[at::RESERVED] == 0)?;
        (self.work, self.new_len) = (Work::ReadBase, length(field(&self.block, at::NEW_LEN, 6))?);
        Ok(())
    }

    /// `block` holds the old file's header, and `number` and `run_end` the CRCs that it should have.
    fn check_base(&mut self) -> Step {
        let old_crcs = wide(mem::take(&mut self.number)) | wide(self.run_end) << 32;
        let crcs = field(&self.block, CRCS, 8);
        if crcs != old_crcs && crcs == self.new_crcs {
            return Err(Fault::AlreadyApplied);
        }
        if crcs != old_crcs || !is_sealed(&self.block) {
            return Err(Fault::WrongBase);
        }
        self.old_len = length(file_len(&self.block))?;
        (self.seen, self.expect) = (0, Expect::Instruction);
        Ok(())
    }

    fn start_run(&mut self, op: u8, operand: Offset) -> Step {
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

    /// Adds zeros to the block: one for a literal, or else as many as the run and the block allow.
    fn make(&mut self) {
        let most = match self.work {
            Work::Literal => 1,
            Work::None | Work::ReadBase | Work::CheckBase | Work::Flip | Work::EndRun => {
                BLOCK as u8 - self.held
            }
        };
        let len = (self.run_end - self.made).min(most.into());
        (self.offset, self.from) = (self.cursor, self.held);
        self.held += len as u8;
        self.to = self.held;
        self.made += len;
        self.cursor += len;
        if !self.copying {
            self.bytes().fill(0);
        }
    }

    /// Offers the block for writing. The first is the header, which gets its CRCs here.
    #[inline(never)]
    fn release(&mut self) -> Step {
        (self.from, self.to) = (0, mem::take(&mut self.held));
        self.offset = self.made - Offset::from(self.to);
        if self.offset > 0 {
            return Ok(());
        }
        self.block[CRCS..].copy_from_slice(&self.new_crcs.to_le_bytes());
        require(is_sealed(&self.block) && file_len(&self.block) == wide(self.new_len))
    }
}

fn length(bytes: u64) -> Step<Offset> {
    let fits = bytes >> (NUMBER_BITS - 3) == 0;
    fits.then_some(bytes as Offset).ok_or(Fault::TooLarge)
}

pub(crate) fn require(sound: bool) -> Step {
    sound.then_some(()).ok_or(Fault::DamagedPatch)
}
