//! AVX2: a line, or eight keys' hash state, in two vectors.

use core::arch::x86_64::*;
use core::mem::transmute;

use super::vector::{self, Vector};
use super::{Backend, GROUP, Job, has_features};
use crate::Digest;
use crate::hash::siphash::{self, Lanes, Words};
use crate::kinds::blocked::Line;

type Pair = [__m256i; 2];

/// Proof that the CPU has the instructions: only `detect` makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Avx2(());

impl Avx2 {
    #[inline]
    pub(super) fn detect() -> Option<Self> {
        has_features!("avx2", "bmi2", "popcnt").then_some(Self(()))
    }

    #[inline(always)]
    pub(super) fn run<J: Job>(self, job: J) -> J::Output {
        #[inline]
        #[target_feature(enable = "avx2,bmi2,popcnt")]
        fn enabled<J: Job>(cpu: Avx2, job: J) -> J::Output {
            job.run(cpu)
        }
        // SAFETY: `detect` found these features before it made `self`.
        unsafe { enabled(self, job) }
    }
}

impl Backend for Avx2 {
    #[inline(always)]
    fn contains(self, line: &Line, digest: Digest, hashes: u8) -> bool {
        vector::contains(self, line, digest, hashes)
    }

    #[inline(always)]
    fn insert(self, line: &mut Line, digest: Digest, hashes: u8) -> bool {
        vector::insert(self, line, digest, hashes)
    }

    #[inline(always)]
    fn siphash(self, key: [u64; 2], messages: &[impl AsRef<[u8]>; GROUP]) -> [u64; GROUP] {
        siphash::hash_group(self, key, messages)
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
