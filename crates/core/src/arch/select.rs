//! Finding a word's nth set bit on each CPU, for the elastic kind.

use crate::hash::words::{Scalar, WIDE};

/// The lowest bit of each byte.
const BYTES: u64 = 0x0101_0101_0101_0101;

pub trait Select: Copy {
    /// The place of the set bit that has `rank` others below it, for a rank below 64.
    #[inline(always)]
    fn select(self, word: u64, rank: u32) -> Option<u32> {
        let pairs = word - (word >> 1 & (0x55 * BYTES));
        let nibbles = (pairs & (0x33 * BYTES)) + (pairs >> 2 & (0x33 * BYTES));
        let totals = running((nibbles + (nibbles >> 4)) & (0x0f * BYTES));
        let rank = u64::from(rank);
        if rank >= totals >> 56 {
            return None;
        }
        let shift = at_most(totals, rank) * 8 % 64;
        let (byte, rank) = (word >> shift & 0xff, rank - (totals << 8 >> shift & 0xff));
        let place = match WIDE {
            true => PLACES[byte as usize][rank as usize % 8].into(),
            false => in_byte(byte, rank),
        };
        Some((shift + place) as u32)
    }
}

/// `select` within a byte.
#[inline(always)]
const fn in_byte(byte: u64, rank: u64) -> u64 {
    let bits = (byte * BYTES) & 0x8040_2010_0804_0201;
    at_most(running((bits + 0x7f * BYTES) >> 7 & BYTES), rank)
}

/// `in_byte` as a table, for targets that have room for it.
static PLACES: [[u8; 8]; 256] = {
    let (mut places, mut at) = ([[0; 8]; 256], 0);
    while at < 256 * 8 {
        places[at / 8][at % 8] = in_byte(at as u64 / 8, at as u64 % 8) as u8;
        at += 1;
    }
    places
};

/// Each byte's sum with those below it.
#[inline(always)]
const fn running(bytes: u64) -> u64 {
    bytes.wrapping_mul(BYTES)
}

/// How many of the bytes are at most `limit`. All are below 128.
#[inline(always)]
const fn at_most(bytes: u64, limit: u64) -> u64 {
    running((((limit | 0x80) * BYTES) - bytes) >> 7 & BYTES) >> 56
}

impl Select for Scalar {}

/// Some CPUs that stop at AVX2 take hundreds of cycles for `pdep`.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
impl Select for super::avx2::Avx2 {}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
impl Select for super::avx512::Avx512 {
    #[inline(always)]
    fn select(self, word: u64, rank: u32) -> Option<u32> {
        // SAFETY: `self` proves BMI2.
        let bit = unsafe { core::arch::x86_64::_pdep_u64(1 << (rank % 64), word) };
        (bit != 0).then_some(bit.trailing_zeros())
    }
}

#[cfg(all(
    target_arch = "aarch64",
    target_feature = "neon",
    target_endian = "little"
))]
impl Select for super::neon::Neon {}
