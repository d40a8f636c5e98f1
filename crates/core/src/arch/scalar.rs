//! The portable kernel.

use super::line::{Line, SALTS, bits};
use super::{Backend, Job};
use crate::hash::Digest;
use crate::hash::words::Scalar;

/// A line is read in words on 64-bit CPUs. Smaller ones may not load unaligned words, and use bytes.
#[cfg(target_pointer_width = "64")]
type Word = u64;
#[cfg(not(target_pointer_width = "64"))]
type Word = u8;

const BITS: usize = Word::BITS as usize;
const WORDS: usize = 512 / BITS;

impl Scalar {
    /// Where there are other kernels, this rarely used one stays out of the caller's loop.
    #[cfg_attr(target_pointer_width = "64", inline(never))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(always))]
    pub(super) fn run<J: Job>(self, job: J) -> J::Output {
        job.run(self)
    }
}

impl Backend for Scalar {
    #[inline(always)]
    fn contains(self, line: &Line, digest: Digest, hashes: u8) -> bool {
        if cfg!(target_os = "none") && hashes == 8 {
            // The usual count, whose lanes are whole words, is worth a loop of its own.
            // Counting down saves a comparison in each turn.
            let mut lanes = line.as_chunks::<8>().0.iter().zip(&SALTS[..8]).rev();
            return lanes.all(|(lane, salt)| {
                let bit = (digest.0 as u32).wrapping_mul(*salt) >> 26;
                lane[bit as usize / 8] >> (bit % 8) & 1 == 1
            });
        }
        let words = line.as_chunks().0;
        let mut all = 1;
        for bit in bits(digest, hashes) {
            all &= Word::from_le_bytes(words[bit / BITS % WORDS]) >> (bit % BITS);
            // A larger CPU would lose more by mispredicting this branch than it saves.
            if cfg!(target_os = "none") && all == 0 {
                return false;
            }
        }
        all != 0
    }

    #[inline(always)]
    fn insert(self, line: &mut Line, digest: Digest, hashes: u8) -> bool {
        let words = line.as_chunks_mut().0;
        let mut changed = 0;
        for bit in bits(digest, hashes) {
            let word = &mut words[bit / BITS % WORDS];
            let old = Word::from_le_bytes(*word);
            let new = old | 1 << (bit % BITS);
            changed |= old ^ new;
            *word = new.to_le_bytes();
        }
        changed != 0
    }
}
