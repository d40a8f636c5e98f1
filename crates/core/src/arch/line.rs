//! A key's bits within a 512-bit line, which is cut into k lanes with one bit in each.

use crate::hash::Digest;

pub(crate) type Line = [u8; 64];
pub(crate) const LINE_BITS: u64 = 512;

/// The high halves of SplitMix64's first outputs from state 0, made odd.
pub(crate) const SALTS: [u32; 16] = {
    let mut salts = [0; 16];
    let mut lane = 0;
    while lane < 16 {
        let mut z = 0x9e37_79b9_7f4a_7c15u64.wrapping_mul(lane as u64 + 1);
        z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        salts[lane] = ((z ^ z >> 31) >> 32) as u32 | 1;
        lane += 1;
    }
    salts
};

/// How far right to shift a 32-bit product to leave a bit's place in its lane.
#[inline(always)]
pub(crate) const fn shift(hashes: u8) -> u32 {
    25 + hashes as u32 / 8 // 25, 26 and 27 for lanes of 128, 64 and 32 bits
}

/// A digest's bits within its line.
#[inline(always)]
pub(crate) fn bits(digest: Digest, hashes: u8) -> impl Iterator<Item = usize> {
    let hashes = hashes.min(16);
    let (low, shift) = (digest.0 as u32, shift(hashes));
    let (mut lane_start, lane_bits) = (0, 1 << (32 - shift));
    SALTS[..hashes.into()].iter().map(move |salt| {
        let bit = lane_start + (low.wrapping_mul(*salt) >> shift) as usize;
        lane_start += lane_bits;
        bit
    })
}

/// Evaluates `$body` with `$k` as a constant, so that its tables and loops fold away. Small
/// targets keep one copy.
macro_rules! with_hashes {
    ($hashes:expr, |$k:ident| $body:expr) => {
        match $hashes {
            $k if cfg!(not(target_pointer_width = "64")) => $body,
            8 => {
                let $k = 8;
                $body
            }
            16 => {
                let $k = 16;
                $body
            }
            _ => {
                let $k = 4;
                $body
            }
        }
    };
}
pub(crate) use with_hashes;
