//! AVX2: a line, or eight keys' hash state, in two vectors.

use core::arch::x86_64::*;
use core::mem::transmute;

use super::line::{Line, SALTS};
use super::vector::{self, Vector};
use super::{Backend, Job, apart, reloaded, token};
use crate::hash::Digest;
use crate::hash::function::{Function, Hashed, Keying};
use crate::hash::words::{Digits, GROUP, Lanes, Products, Words, unrolled};

type Pair = [__m256i; 2];

token!(Avx2, "avx2,bmi2,popcnt", "avx2", "bmi2", "popcnt");

/// An instruction on each half of some pairs.
macro_rules! halves {
    ($instruction:expr; $($pair:expr),*) => {
        // SAFETY: this is used only in methods of `Avx2`, whose `self` proves AVX2.
        unsafe { [$instruction($($pair[0]),*), $instruction($($pair[1]),*)] }
    };
}

impl Avx2 {
    /// The places of a digest's bits in the words of a line with eight lanes, from one multiply.
    #[inline(always)]
    fn places(self, low: u32) -> Pair {
        let salts = const {
            [
                SALTS[0], SALTS[4], SALTS[1], SALTS[5], SALTS[2], SALTS[6], SALTS[3], SALTS[7],
            ]
        };
        // SAFETY: `self` proves AVX2, and any 32 bytes are a valid vector.
        unsafe {
            let salts = transmute::<[u32; 8], __m256i>(salts);
            let products = _mm256_mullo_epi32(_mm256_set1_epi32(low as i32), salts);
            [
                _mm256_srlv_epi32(products, _mm256_set1_epi64x(32 << 32 | 26)),
                _mm256_srli_epi64::<58>(products),
            ]
        }
    }

    /// Four words whose lowest bits are all set if a line with eight lanes has the digest's bits.
    #[inline(always)]
    fn found(self, line: &Line, digest: Digest) -> __m256i {
        let (line, places) = (self.load(line), self.places(digest.0 as u32));
        let [low, high] = halves!(_mm256_srlv_epi64; line, places);
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_and_si256(low, high) }
    }

    /// Four of `found`'s answers, with a 32-bit word for each in both halves of the vector.
    #[inline(always)]
    fn gather(self, found: impl Fn(usize) -> __m256i, from: usize) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let [a, b] = [found(from), found(from + 1)];
            let first = _mm256_shuffle_ps::<EVEN>(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b));
            let [c, d] = [found(from + 2), found(from + 3)];
            let second = _mm256_shuffle_ps::<EVEN>(_mm256_castsi256_ps(c), _mm256_castsi256_ps(d));
            let even = _mm256_castps_si256(_mm256_shuffle_ps::<EVEN>(first, second));
            let odd = _mm256_castps_si256(_mm256_shuffle_ps::<ODD>(first, second));
            _mm256_and_si256(_mm256_and_si256(even, odd), _mm256_set1_epi32(1))
        }
    }
}

/// Whether each 16-bit word is zero in both halves of a vector. Packing with saturation keeps a
/// word that is not zero so, which is how a line's worth of words comes down to one.
///
/// # Safety
///
/// The CPU must have AVX2.
#[inline(always)]
pub(super) unsafe fn zero_words(words: __m256i) -> [bool; GROUP] {
    // SAFETY: the caller proves AVX2. Every byte of the result is 0 or 1.
    unsafe {
        let words = _mm_or_si128(
            _mm256_castsi256_si128(words),
            _mm256_extracti128_si256::<1>(words),
        );
        let zeros = _mm_cmpeq_epi8(_mm_packs_epi16(words, words), _mm_setzero_si128());
        transmute::<i64, [bool; GROUP]>(_mm_cvtsi128_si64(zeros) & 0x0101_0101_0101_0101)
    }
}

/// The shuffle that reverses the bytes of each 64-bit word.
pub(super) const SWAPPED_BYTES: [u64; GROUP] = {
    let (even, odd) = (0x0001_0203_0405_0607, 0x0809_0a0b_0c0d_0e0f);
    [even, odd, even, odd, even, odd, even, odd]
};

/// Shuffles that take two vectors' even 32-bit words, or their odd ones.
pub(super) const EVEN: i32 = 0b10_00_10_00;
pub(super) const ODD: i32 = 0b11_01_11_01;

impl Backend for Avx2 {
    #[inline(always)]
    fn contains(self, line: &Line, digest: Digest, hashes: u8) -> bool {
        if hashes != 8 {
            return vector::contains(self, line, digest, hashes);
        }
        // SAFETY: `self` proves AVX2.
        unsafe {
            // The compiler would turn a test of the low bits into a chain of shuffles.
            let signs = _mm256_slli_epi64::<63>(self.found(line, digest));
            _mm256_movemask_pd(_mm256_castsi256_pd(signs)) == 15
        }
    }

    /// Shifting the line by the places takes two instructions fewer than a mask does.
    #[inline(always)]
    fn contains_group<'a>(
        self,
        lines: impl Fn(usize) -> &'a Line,
        digests: &[Digest; GROUP],
        hashes: u8,
    ) -> [bool; GROUP] {
        if hashes != 8 {
            return vector::contains_group(self, lines, digests, hashes);
        }
        let found = {
            #[inline(always)]
            |i| self.found(lines(i), reloaded(&digests[i]))
        };
        let (first, second) = (self.gather(found, 0), self.gather(found, 4));
        // SAFETY: `self` proves AVX2. Every word that is packed is 0 or 1, and so is every byte.
        unsafe {
            let both = _mm256_packs_epi32(first, second);
            let low = _mm256_castsi256_si128(both);
            let words = _mm_and_si128(low, _mm256_extracti128_si256::<1>(both));
            transmute::<i64, [bool; GROUP]>(_mm_cvtsi128_si64(_mm_packs_epi16(words, words)))
        }
    }

    #[inline(always)]
    fn insert(self, line: &mut Line, digest: Digest, hashes: u8) -> bool {
        vector::insert(self, line, digest, hashes)
    }

    #[inline(always)]
    fn hash<F: Function>(
        self,
        keying: &Keying,
        keys: &[impl AsRef<[u8]>; GROUP],
    ) -> Option<Hashed> {
        let mut hashed = F::side_by_side(self, keying, keys)?;
        // The probes keep the vector units busy, so the scalar ones take half of a hash that only
        // multiplies. The compiler drops the vector that is left unused.
        if F::KEY_LENGTH == 8 {
            let ([a, b, c, d, ..], words) = (hashed.hashes, hashed.heads);
            let one = |i: usize| apart(F::hash(keying, &apart(words[i]).to_le_bytes()));
            hashed.hashes = [a, b, c, d, one(4), one(5), one(6), one(7)];
        }
        Some(hashed)
    }
}

impl Vector for Avx2 {
    type V = Pair;

    #[inline(always)]
    fn load(self, line: &Line) -> Pair {
        // SAFETY: both types are 64 bytes, and any bits are valid in either.
        unsafe { transmute::<Line, Pair>(*line) }
    }

    #[inline(always)]
    fn store(self, line: &mut Line, value: Pair) {
        // SAFETY: both types are 64 bytes, and any bits are valid in either.
        unsafe { *line = transmute::<Pair, Line>(value) }
    }

    #[inline(always)]
    fn words(self, words: [u32; 16]) -> Pair {
        // SAFETY: both types are 64 bytes, and any bits are valid in either.
        unsafe { transmute::<[u32; 16], Pair>(words) }
    }

    #[inline(always)]
    fn mul(self, a: Pair, b: Pair) -> Pair {
        halves!(_mm256_mullo_epi32; a, b)
    }

    #[inline(always)]
    fn shr(self, a: Pair, counts: [u32; 16]) -> Pair {
        let counts = self.words(counts);
        halves!(_mm256_srlv_epi32; a, counts)
    }

    #[inline(always)]
    fn sub(self, a: Pair, b: Pair) -> Pair {
        halves!(_mm256_sub_epi32; a, b)
    }

    #[inline(always)]
    fn bit(self, places: Pair) -> Pair {
        let ones = self.words([1; 16]);
        halves!(_mm256_sllv_epi32; ones, places)
    }

    #[inline(always)]
    fn eight_bits(self, low: u32) -> Pair {
        let (ones, places) = (self.splat(1), self.places(low));
        halves!(_mm256_sllv_epi64; ones, places)
    }
    #[inline(always)]
    fn or(self, a: Pair, b: Pair) -> Pair {
        halves!(_mm256_or_si256; a, b)
    }

    #[inline(always)]
    fn missing(self, line: Pair, mask: Pair) -> Pair {
        halves!(_mm256_andnot_si256; line, mask)
    }

    #[inline(always)]
    fn is_zero(self, [low, high]: Pair) -> bool {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let either = _mm256_or_si256(low, high);
            _mm256_testz_si256(either, either) != 0
        }
    }

    #[inline(always)]
    fn are_zero(self, each: impl Fn(usize) -> Pair) -> [bool; GROUP] {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let [a, b, c, d, e, f, g, h] = unrolled(
                #[inline(always)]
                |i| {
                    let [low, high] = each(i);
                    _mm256_or_si256(low, high)
                },
            );
            let first = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
            let second = _mm256_packs_epi16(_mm256_packs_epi32(e, f), _mm256_packs_epi32(g, h));
            zero_words(_mm256_packs_epi32(first, second))
        }
    }
}

impl Words for Avx2 {
    type W = Pair;

    #[inline(always)]
    fn splat(self, word: u64) -> Pair {
        self.pack([word; GROUP])
    }

    #[inline(always)]
    fn add(self, a: Pair, b: Pair) -> Pair {
        halves!(_mm256_add_epi64; a, b)
    }

    #[inline(always)]
    fn xor(self, a: Pair, b: Pair) -> Pair {
        halves!(_mm256_xor_si256; a, b)
    }

    #[inline(always)]
    fn rotate(self, a: Pair, bits: u32) -> Pair {
        let left = self.splat(bits.into());
        let high = halves!(_mm256_sllv_epi64; a, left);
        self.or(high, self.shift_right(a, 64 - bits))
    }
}

impl Digits for Avx2 {
    #[inline(always)]
    fn mul_digits(self, a: Pair, b: Pair) -> Pair {
        halves!(_mm256_mul_epu32; a, b)
    }

    #[inline(always)]
    fn join(self, low: Pair, high: Pair) -> Pair {
        let high = halves!(_mm256_slli_epi64::<32>; high);
        halves!(_mm256_blend_epi32::<0xaa>; low, high)
    }
}

impl Products for Avx2 {
    /// One multiplication of 32-bit words gives both cross products.
    #[inline(always)]
    fn mul(self, a: Pair, b: Pair) -> Pair {
        let cross = Vector::mul(self, a, self.rotate(b, 32));
        let zeros = self.splat(0);
        let upper = halves!(_mm256_blend_epi32::<0xaa>; zeros, cross);
        let cross = self.add(self.join(zeros, cross), upper);
        self.add(self.mul_digits(a, b), cross)
    }

    #[inline(always)]
    fn mul_fold(self, a: Pair, b: Pair) -> Pair {
        self.long_fold(a, b)
    }

    #[inline(always)]
    fn shift_right(self, a: Pair, bits: u32) -> Pair {
        let right = self.splat(bits.into());
        halves!(_mm256_srlv_epi64; a, right)
    }

    #[inline(always)]
    fn swap_bytes(self, a: Pair) -> Pair {
        let order = self.pack(SWAPPED_BYTES);
        halves!(_mm256_shuffle_epi8; a, order)
    }

    #[inline(always)]
    fn by_length(self, len: Pair, short: Pair, long: Pair) -> Pair {
        self.select_less(len, self.splat(17), short, long)
    }
}

impl Lanes for Avx2 {
    #[inline(always)]
    fn pack(self, words: [u64; GROUP]) -> Pair {
        // SAFETY: both types are 64 bytes, and any bits are valid in either.
        unsafe { transmute::<[u64; GROUP], Pair>(words) }
    }

    #[inline(always)]
    fn unpack(self, value: Pair) -> [u64; GROUP] {
        // SAFETY: both types are 64 bytes, and any bits are valid in either.
        unsafe { transmute::<Pair, [u64; GROUP]>(value) }
    }

    #[inline(always)]
    fn select_less(self, a: Pair, b: Pair, yes: Pair, no: Pair) -> Pair {
        let less = halves!(_mm256_cmpgt_epi64; b, a);
        halves!(_mm256_blendv_epi8; no, yes, less)
    }
}
