//! AVX2: a line, or eight keys' hash state, in two vectors.

use core::arch::x86_64::*;
use core::mem::transmute;

use super::line::{Line, SALTS};
use super::vector::{self, Vector};
use super::{Backend, Job, reloaded, token};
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
    /// The products that place a digest's bits in a line with eight lanes. They come in the order
    /// in which a shuffle of the line's two halves gives its lanes.
    #[inline(always)]
    fn products(self, low: u32) -> __m256i {
        let [a, b, c, d, e, f, g, h, ..] = SALTS;
        // SAFETY: `self` proves AVX2, and any 32 bytes are a valid vector.
        unsafe {
            let salts = transmute::<[u32; 8], __m256i>([a, b, e, f, c, d, g, h]);
            _mm256_mullo_epi32(_mm256_set1_epi32(low as i32), salts)
        }
    }

    /// Eight words that are all negative if a line with eight lanes has the digest's bits. Each
    /// product's sign picks half of its lane, so that one vector is left to shift, and not two.
    #[inline(always)]
    fn found(self, line: &Line, digest: Digest) -> __m256i {
        let (line, products) = (self.load(line), self.products(digest.0 as u32));
        // SAFETY: `self` proves AVX2.
        unsafe {
            let (front, back) = (_mm256_castsi256_ps(line[0]), _mm256_castsi256_ps(line[1]));
            let halves = _mm256_blendv_ps(
                _mm256_shuffle_ps::<EVEN>(front, back),
                _mm256_shuffle_ps::<ODD>(front, back),
                _mm256_castsi256_ps(products),
            );
            let places = _mm256_srli_epi32::<26>(products);
            let to_top = _mm256_andnot_si256(places, _mm256_set1_epi32(31));
            _mm256_sllv_epi32(_mm256_castps_si256(halves), to_top)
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
        unsafe { _mm256_movemask_ps(_mm256_castsi256_ps(self.found(line, digest))) == 255 }
    }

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
        // SAFETY: `self` proves AVX2.
        unsafe {
            // Packing with saturation keeps each word's sign.
            let four = {
                #[inline(always)]
                |i| {
                    let first = _mm256_packs_epi32(found(i), found(i + 1));
                    let second = _mm256_packs_epi32(found(i + 2), found(i + 3));
                    let signs = _mm256_packs_epi16(first, second);
                    _mm256_andnot_si256(signs, _mm256_set1_epi8(i8::MIN))
                }
            };
            zero_words(_mm256_packs_epi32(four(0), four(4)))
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
        // The probes keep the vector units busy, so the scalar ones take a hash that only multiplies.
        if F::KEY_LENGTH == 8 {
            return None;
        }
        F::side_by_side(self, keying, keys)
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
        // SAFETY: `self` proves AVX2.
        let places = unsafe {
            let places = _mm256_srli_epi32::<26>(self.products(low));
            let zeros = _mm256_setzero_si256();
            [
                _mm256_unpacklo_epi32(places, zeros),
                _mm256_unpackhi_epi32(places, zeros),
            ]
        };
        let ones = self.splat(1);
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
