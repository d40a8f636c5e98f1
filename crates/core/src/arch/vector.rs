//! The blocked probe, written once over 512 bits' worth of vectors.

use super::line::{Line, SALTS, shift};
use super::reloaded;
use crate::hash::Digest;
use crate::hash::words::GROUP;

/// The salts of a line with eight lanes, each in a 64-bit word.
pub(super) const WIDE_SALTS: [u32; 16] = {
    let [a, b, c, d, e, f, g, h, ..] = SALTS;
    [a, 0, b, 0, c, 0, d, 0, e, 0, f, 0, g, 0, h, 0]
};

/// Operations on a line as sixteen 32-bit words.
pub(super) trait Vector: Copy {
    type V: Copy;

    fn load(self, line: &Line) -> Self::V;
    fn store(self, line: &mut Line, value: Self::V);
    fn words(self, words: [u32; 16]) -> Self::V;
    /// The low 32 bits of each product.
    fn mul(self, a: Self::V, b: Self::V) -> Self::V;
    /// Each word shifted right by its count, of up to 32.
    fn shr(self, a: Self::V, counts: [u32; 16]) -> Self::V;
    fn sub(self, a: Self::V, b: Self::V) -> Self::V;
    /// 1 << place in each word, or 0 where the place, from −96 to 127, is not within the word.
    fn bit(self, places: Self::V) -> Self::V;
    /// A digest's bits in a line with eight lanes.
    fn eight_bits(self, low: u32) -> Self::V;
    fn or(self, a: Self::V, b: Self::V) -> Self::V;
    /// The bits of `mask` that `line` lacks.
    fn missing(self, line: Self::V, mask: Self::V) -> Self::V;
    fn is_zero(self, a: Self::V) -> bool;
    /// `is_zero` for a group. The answers stay in vectors until they are eight bytes.
    fn are_zero(self, each: impl Fn(usize) -> Self::V) -> [bool; GROUP];
}

/// A digest's bits as a line.
#[inline(always)]
fn mask<C: Vector>(cpu: C, digest: Digest, hashes: u8) -> C::V {
    if hashes == 8 {
        return cpu.eight_bits(digest.0 as u32);
    }
    let words_per_lane = 16 / usize::from(hashes);
    let (mut salts, mut starts) = ([0; 16], [0; 16]);
    for word in 0..16 {
        salts[word] = SALTS[word / words_per_lane];
        starts[word] = (word % words_per_lane * 32) as u32;
    }
    let (low, salts) = (cpu.words([digest.0 as u32; 16]), cpu.words(salts));
    // Every word of a lane computes the lane's bit, and the word that holds it keeps it.
    let places = cpu.shr(cpu.mul(low, salts), [shift(hashes); 16]);
    cpu.bit(cpu.sub(places, cpu.words(starts)))
}

#[inline(always)]
pub(super) fn contains(cpu: impl Vector, line: &Line, digest: Digest, hashes: u8) -> bool {
    cpu.is_zero(cpu.missing(cpu.load(line), mask(cpu, digest, hashes)))
}

#[inline(always)]
pub(super) fn contains_group<'a>(
    cpu: impl Vector,
    lines: impl Fn(usize) -> &'a Line,
    digests: &[Digest; GROUP],
    hashes: u8,
) -> [bool; GROUP] {
    cpu.are_zero(
        #[inline(always)]
        |i| cpu.missing(cpu.load(lines(i)), mask(cpu, reloaded(&digests[i]), hashes)),
    )
}

#[inline(always)]
pub(super) fn insert(cpu: impl Vector, line: &mut Line, digest: Digest, hashes: u8) -> bool {
    let (old, mask) = (cpu.load(line), mask(cpu, digest, hashes));
    cpu.store(line, cpu.or(old, mask));
    !cpu.is_zero(cpu.missing(old, mask))
}
