//! Writes a patch.

use super::format::{MAGIC, PATCH_HEADER, VERSION, at, op};
use crate::base::checksum::Crc;
use crate::base::error::Result;
use crate::format::header::CRCS;
use crate::format::outline::{BLOCK, Parts, file_len, seal};

/// The most flips that stand in for a block. Each takes a byte, and the 24 bytes left over pay for
/// long distances and for the instructions that start and end the run. So no patch outgrows its file.
const MOST_FLIPS: usize = 40;

/// The flips that starting from zeros must save to be worth interrupting a copy.
const CHANGE_OF_RUN: usize = 16;

/// Passes to `write`, in pieces, the patch that turns the filter file `old` into the filter file
/// `new`, and gives its length. That is at most 128 bytes more than the length of `new`.
///
/// Both files are checked first. Neither needs its secret, and whatever follows them is ignored.
pub fn diff_to(old: &[u8], new: &[u8], write: impl FnMut(&[u8]) -> Result<()>) -> Result<u64> {
    let (old, new) = (Parts::checked(old)?, Parts::checked(new)?);
    let mut out = Writer {
        write,
        crc: Crc::new(),
        len: 0,
    };
    out.bytes(&patch_header(&old, &new))?;

    // The patch's header has the new CRCs already, so the instructions leave the old ones.
    let mut header = *new.header;
    header[CRCS..].copy_from_slice(&old.header[CRCS..]);
    out.region(old.header, &header)?;
    let (mut cursor, mut start) = (BLOCK, BLOCK);
    let sources = [old.metadata, &[], old.stamp, old.payload];
    for ((old, new), source) in old.body().into_iter().zip(new.body()).zip(sources) {
        if cursor != start && !source.is_empty() && !new.is_empty() {
            out.instruction(op::SEEK, start)?;
            cursor = start;
        }
        out.region(source, new)?;
        (cursor, start) = (cursor + new.len(), start + old.len());
    }
    out.finish()
}

fn patch_header(old: &Parts<'_>, new: &Parts<'_>) -> [u8; PATCH_HEADER] {
    let mut bytes = [0; PATCH_HEADER];
    bytes[..at::VERSION].copy_from_slice(&MAGIC);
    bytes[at::VERSION] = VERSION;
    bytes[at::NEW_LEN..][..6].copy_from_slice(&file_len(new.header).to_le_bytes()[..6]);
    bytes[at::OLD_CRCS..][..8].copy_from_slice(&old.header[CRCS..]);
    bytes[at::NEW_CRCS..][..8].copy_from_slice(&new.header[CRCS..]);
    seal(&mut bytes);
    bytes
}

/// The shortest way to make the block `new`, where `old` starts at the same place.
fn cheapest(old: &[u8], new: &[u8]) -> u8 {
    if old.starts_with(new) {
        return op::COPY;
    }
    let ones = |byte: u8| byte.count_ones() as usize;
    let most = MOST_FLIPS * new.len() / BLOCK;
    let set: usize = new.iter().copied().map(ones).sum();
    let changed: usize = old.iter().zip(new).map(|(old, new)| ones(old ^ new)).sum();
    if old.len() >= new.len() && changed <= most.min(set + CHANGE_OF_RUN) {
        op::COPY
    } else if set <= most {
        op::ZEROS
    } else {
        op::LITERAL
    }
}

struct Writer<W> {
    write: W,
    crc: Crc,
    len: u64,
}

impl<W: FnMut(&[u8]) -> Result<()>> Writer<W> {
    /// Writes the runs that make `new`, with the cursor at the start of `old`.
    fn region(&mut self, mut old: &[u8], mut new: &[u8]) -> Result<()> {
        while !new.is_empty() {
            let mut ways = new.chunks(BLOCK).enumerate().map(|(index, block)| {
                cheapest(old.get(index * BLOCK..).unwrap_or_default(), block)
            });
            let way = ways.next().unwrap_or(op::LITERAL);
            let blocks = 1 + ways.take_while(|&next| next == way).count();
            let run;
            (run, new) = new.split_at_checked(blocks * BLOCK).unwrap_or((new, &[]));
            self.instruction(way, run.len())?;
            match way {
                op::COPY => self.flips(old, run)?,
                op::ZEROS => self.flips(&[], run)?,
                _ => self.bytes(run)?,
            }
            old = old.get(run.len()..).unwrap_or_default();
        }
        Ok(())
    }

    /// Lists the bits in which `run` differs from `base`, which goes on as zeros.
    fn flips(&mut self, base: &[u8], run: &[u8]) -> Result<()> {
        let mut next_bit = 0;
        for (start, block) in (0..).step_by(BLOCK).zip(run.chunks(BLOCK)) {
            let base = base.get(start..).unwrap_or_default();
            if base.starts_with(block) {
                continue;
            }
            for (index, byte) in block.iter().enumerate() {
                let mut changed = byte ^ base.get(index).unwrap_or(&0);
                while changed != 0 {
                    let bit = (start + index) as u64 * 8 + u64::from(changed.trailing_zeros());
                    self.number(bit + 1 - next_bit)?;
                    next_bit = bit + 1;
                    changed &= changed - 1;
                }
            }
        }
        self.number(0)
    }

    fn instruction(&mut self, op: u8, operand: usize) -> Result<()> {
        self.number((operand as u64) << 2 | u64::from(op))
    }

    /// Seven bits a byte, the highest first, so that a small CPU reads them with fixed shifts.
    fn number(&mut self, mut number: u64) -> Result<()> {
        let (mut digits, mut len) = ([0; 10], 0);
        for digit in digits.iter_mut().rev() {
            *digit = number as u8 & 0x7f | if len > 0 { 0x80 } else { 0 };
            len += 1;
            number >>= 7;
            if number == 0 {
                break;
            }
        }
        self.bytes(digits.get(digits.len() - len..).unwrap_or_default())
    }

    fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.crc.update(bytes);
        self.len += bytes.len() as u64;
        (self.write)(bytes)
    }

    fn finish(mut self) -> Result<u64> {
        let trailer = self.crc.finalize().to_le_bytes();
        (self.write)(&trailer)?;
        Ok(self.len + trailer.len() as u64)
    }
}
