//! The blocked probe, written once over 512 bits' worth of vectors.

use super::line::{Line, SALTS, shift};
use crate::hash::Digest;

/// Operations on a line as sixteen 32-bit words.
pub(super) trait Vector: Copy {
    type V: Copy;

    fn load(self, line: &Line) -> Self::V;
    fn store(self, line: &mut Line, value: Self::V);
    fn words(self, words: [u32; 16]) -> Self::V;
    /// The low 32 bits of each product.
    fn mul(self, a: Self::V, b: Self::V) -> Self::V;
    /// The products of the even words; the odd words of the result may hold anything.
    #[inline(always)]
    fn mul_even(self, a: Self::V, b: Self::V) -> Self::V {
        self.mul(a, b)
    }
    /// Each word shifted right by its count, of up to 32.
    fn shr(self, a: Self::V, counts: [u32; 16]) -> Self::V;
    fn sub(self, a: Self::V, b: Self::V) -> Self::V;
    /// 1 << place in each word, or 0 where the place, from −96 to 127, is not within the word.
    fn bit(self, places: Self::V) -> Self::V;
    /// 1 << place in each 64-bit pair of words, where the place is the even word's top six bits.
    fn bit64(self, products: Self::V) -> Self::V;
    fn or(self, a: Self::V, b: Self::V) -> Self::V;
    /// Whether `line` has every bit of `mask`.
    fn covers(self, line: Self::V, mask: Self::V) -> bool;
}

/// The counts for `shr` that leave `bit64` its places.
pub(super) const EVEN_TOPS: [u32; 16] = [
    26, 32, 26, 32, 26, 32, 26, 32, 26, 32, 26, 32, 26, 32, 26, 32,
];

/// A digest's bits as a line.
#[inline(always)]
fn mask<C: Vector>(cpu: C, digest: Digest, hashes: u8) -> C::V {
    let words_per_lane = 16 / usize::from(hashes);
    let (mut salts, mut starts) = ([0; 16], [0; 16]);
    for word in 0..16 {
        salts[word] = SALTS[word / words_per_lane];
        starts[word] = (word % words_per_lane * 32) as u32;
    }
    let (low, salts) = (cpu.words([digest.0 as u32; 16]), cpu.words(salts));
    if hashes == 8 {
        return cpu.bit64(cpu.mul_even(low, salts));
    }
    // Every word of a lane computes the lane's bit, and the word that holds it keeps it.
    let places = cpu.shr(cpu.mul(low, salts), [shift(hashes); 16]);
    cpu.bit(cpu.sub(places, cpu.words(starts)))
}

#[inline(always)]
pub(super) fn contains(cpu: impl Vector, line: &Line, digest: Digest, hashes: u8) -> bool {
    cpu.covers(cpu.load(line), mask(cpu, digest, hashes))
}

#[inline(always)]
pub(super) fn insert(cpu: impl Vector, line: &mut Line, digest: Digest, hashes: u8) -> bool {
    let (old, mask) = (cpu.load(line), mask(cpu, digest, hashes));
    cpu.store(line, cpu.or(old, mask));
    !cpu.covers(old, mask)
}
