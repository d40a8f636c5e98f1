//! AVX2: a line, or eight keys' hash state, in two vectors.

use core::arch::x86_64::*;
use core::mem::transmute;

use super::line::{Line, SALTS};
use super::vector::{self, Vector};
use super::{Backend, Job, token};
use crate::hash::Digest;
use crate::hash::function::{Function, Keying};
use crate::hash::words::{GROUP, Lanes, Words};

type Pair = [__m256i; 2];

token!(Avx2, "avx2,bmi2,popcnt", "avx2", "bmi2", "popcnt");

impl Avx2 {
    /// The places of a digest's bits in the words of a line with eight lanes, from one multiply.
    #[inline(always)]
    fn places(self, digest: Digest) -> Pair {
        let salts = const {
            [
                SALTS[0], SALTS[4], SALTS[1], SALTS[5], SALTS[2], SALTS[6], SALTS[3], SALTS[7],
            ]
        };
        // SAFETY: `self` proves AVX2, and any 32 bytes are a valid vector.
        unsafe {
            let salts = transmute::<[u32; 8], __m256i>(salts);
            let products = _mm256_mullo_epi32(_mm256_set1_epi32(digest.0 as i32), salts);
            [
                _mm256_srli_epi64::<58>(_mm256_slli_epi64::<32>(products)),
                _mm256_srli_epi64::<58>(products),
            ]
        }
    }
}

impl Backend for Avx2 {
    enter!();

    #[inline(always)]
    fn contains(self, line: &Line, digest: Digest, hashes: u8) -> bool {
        if hashes != 8 {
            return vector::contains(self, line, digest, hashes);
        }
        let ([low, high], places) = (self.load(line), self.places(digest));
        // SAFETY: `self` proves AVX2.
        unsafe {
            let all = _mm256_and_si256(
                _mm256_srlv_epi64(low, places[0]),
                _mm256_srlv_epi64(high, places[1]),
            );
            // The compiler would turn a test of the low bits into a chain of shuffles.
            _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_slli_epi64::<63>(all))) == 15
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
    ) -> Option<[u64; GROUP]> {
        F::in_lanes(self, keying, keys)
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
        // SAFETY: `self` proves AVX2.
        unsafe {
            [
                _mm256_mullo_epi32(a[0], b[0]),
                _mm256_mullo_epi32(a[1], b[1]),
            ]
        }
    }

    #[inline(always)]
    fn mul_even(self, a: Pair, b: Pair) -> Pair {
        // SAFETY: `self` proves AVX2.
        unsafe { [_mm256_mul_epu32(a[0], b[0]), _mm256_mul_epu32(a[1], b[1])] }
    }

    #[inline(always)]
    fn shr(self, a: Pair, counts: [u32; 16]) -> Pair {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let counts = self.words(counts);
            [
                _mm256_srlv_epi32(a[0], counts[0]),
                _mm256_srlv_epi32(a[1], counts[1]),
            ]
        }
    }

    #[inline(always)]
    fn sub(self, a: Pair, b: Pair) -> Pair {
        // SAFETY: `self` proves AVX2.
        unsafe { [_mm256_sub_epi32(a[0], b[0]), _mm256_sub_epi32(a[1], b[1])] }
    }

    #[inline(always)]
    fn bit(self, places: Pair) -> Pair {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let one = _mm256_set1_epi32(1);
            [
                _mm256_sllv_epi32(one, places[0]),
                _mm256_sllv_epi32(one, places[1]),
            ]
        }
    }

    #[inline(always)]
    fn bit64(self, products: Pair) -> Pair {
        let places = self.shr(products, vector::EVEN_TOPS);
        // SAFETY: `self` proves AVX2.
        unsafe {
            let one = _mm256_set1_epi64x(1);
            [
                _mm256_sllv_epi64(one, places[0]),
                _mm256_sllv_epi64(one, places[1]),
            ]
        }
    }

    #[inline(always)]
    fn or(self, a: Pair, b: Pair) -> Pair {
        // SAFETY: `self` proves AVX2.
        unsafe { [_mm256_or_si256(a[0], b[0]), _mm256_or_si256(a[1], b[1])] }
    }

    #[inline(always)]
    fn covers(self, line: Pair, mask: Pair) -> bool {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let missing = _mm256_or_si256(
                _mm256_andnot_si256(line[0], mask[0]),
                _mm256_andnot_si256(line[1], mask[1]),
            );
            _mm256_testz_si256(missing, missing) != 0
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
        // SAFETY: `self` proves AVX2.
        unsafe { [_mm256_add_epi64(a[0], b[0]), _mm256_add_epi64(a[1], b[1])] }
    }

    #[inline(always)]
    fn xor(self, a: Pair, b: Pair) -> Pair {
        // SAFETY: `self` proves AVX2.
        unsafe { [_mm256_xor_si256(a[0], b[0]), _mm256_xor_si256(a[1], b[1])] }
    }

    #[inline(always)]
    fn rotate(self, a: Pair, bits: u32) -> Pair {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let (left, right) = (
                _mm256_set1_epi64x(bits.into()),
                _mm256_set1_epi64x((64 - bits).into()),
            );
            [
                _mm256_or_si256(
                    _mm256_sllv_epi64(a[0], left),
                    _mm256_srlv_epi64(a[0], right),
                ),
                _mm256_or_si256(
                    _mm256_sllv_epi64(a[1], left),
                    _mm256_srlv_epi64(a[1], right),
                ),
            ]
        }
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
        // SAFETY: `self` proves AVX2.
        unsafe {
            [
                _mm256_blendv_epi8(no[0], yes[0], _mm256_cmpgt_epi64(b[0], a[0])),
                _mm256_blendv_epi8(no[1], yes[1], _mm256_cmpgt_epi64(b[1], a[1])),
            ]
        }
    }
}
