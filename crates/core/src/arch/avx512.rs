//! AVX-512: a line, or eight keys' hash state, in one vector.

use core::arch::x86_64::*;
use core::mem::transmute;

use super::line::Line;
use super::vector::{self, Vector};
use super::{Backend, Job, reloaded, token};
use crate::hash::Digest;
use crate::hash::function::{Function, Hashed, Keying};
use crate::hash::words::{Digits, GROUP, Lanes, Products, Words};

token!(
    Avx512,
    "avx512f,avx512bw,avx512dq,avx512vl,bmi2,popcnt",
    "avx512f",
    "avx512bw",
    "avx512dq",
    "avx512vl",
    "bmi2",
    "popcnt"
);

/// The lowest bit of each byte.
const EACH_BYTE: u64 = u64::MAX / 255;

/// The shuffle that fills each 64-bit word with its own low byte.
const LOW_BYTES: [u64; GROUP] = {
    let odd = 8 * EACH_BYTE;
    [0, odd, 0, odd, 0, odd, 0, odd]
};

impl Avx512 {
    /// The places of a digest's bits in a line with eight lanes.
    #[inline(always)]
    fn places(self, low: u32) -> __m512i {
        let products = Vector::mul(self, self.words([low; 16]), self.words(vector::WIDE_SALTS));
        self.shift_right(products, 26)
    }
}

impl Digits for Avx512 {
    #[inline(always)]
    fn mul_digits(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_mul_epu32(a, b) }
    }

    #[inline(always)]
    fn join(self, low: __m512i, high: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_mask_shuffle_epi32::<_MM_PERM_CCAA>(low, 0xaaaa, high) }
    }
}

impl Backend for Avx512 {
    #[inline(always)]
    fn contains(self, line: &Line, digest: Digest, hashes: u8) -> bool {
        vector::contains(self, line, digest, hashes)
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
        // SAFETY: `self` proves AVX-512 and BMI2. Every byte of the result is 0 or 1.
        unsafe {
            // A rotation brings each lane's bit to the bottom, and a shuffle to the key's own byte.
            let (low_bytes, mut found) = (self.pack(LOW_BYTES), _mm512_setzero_si512());
            for (i, digest) in digests.iter().enumerate() {
                let places = self.places(reloaded(digest).0 as u32);
                let rotated = _mm512_rorv_epi64(self.load(lines(i)), places);
                found = _mm512_mask_shuffle_epi8(found, EACH_BYTE << i, rotated, low_bytes);
            }
            let all = _mm512_test_epi8_mask(found, self.splat(EACH_BYTE));
            let all = all & all >> 32;
            let all = all & all >> 16;
            transmute::<u64, [bool; GROUP]>(_pdep_u64(all & all >> 8, EACH_BYTE))
        }
    }

    #[inline(always)]
    fn insert(self, line: &mut Line, digest: Digest, hashes: u8) -> bool {
        vector::insert(self, line, digest, hashes)
    }

    #[inline(always)]
    fn mixes_in_vectors(self) -> bool {
        true
    }

    #[inline(always)]
    fn hash<F: Function>(
        self,
        keying: &Keying,
        keys: &[impl AsRef<[u8]>; GROUP],
    ) -> Option<Hashed> {
        F::side_by_side(self, keying, keys)
    }
}

impl Vector for Avx512 {
    type V = __m512i;

    #[inline(always)]
    fn load(self, line: &Line) -> __m512i {
        // SAFETY: both types are 64 bytes, and any bits are valid in either.
        unsafe { transmute::<Line, __m512i>(*line) }
    }

    #[inline(always)]
    fn store(self, line: &mut Line, value: __m512i) {
        // SAFETY: both types are 64 bytes, and any bits are valid in either.
        unsafe { *line = transmute::<__m512i, Line>(value) }
    }

    #[inline(always)]
    fn words(self, words: [u32; 16]) -> __m512i {
        // SAFETY: both types are 64 bytes, and any bits are valid in either.
        unsafe { transmute::<[u32; 16], __m512i>(words) }
    }

    #[inline(always)]
    fn mul(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_mullo_epi32(a, b) }
    }

    #[inline(always)]
    fn shr(self, a: __m512i, counts: [u32; 16]) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_srlv_epi32(a, self.words(counts)) }
    }

    #[inline(always)]
    fn sub(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_sub_epi32(a, b) }
    }

    #[inline(always)]
    fn bit(self, places: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_sllv_epi32(_mm512_set1_epi32(1), places) }
    }

    #[inline(always)]
    fn eight_bits(self, low: u32) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_rolv_epi64(self.splat(1), self.places(low)) }
    }

    #[inline(always)]
    fn or(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_or_si512(a, b) }
    }

    #[inline(always)]
    fn missing(self, line: __m512i, mask: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_andnot_si512(line, mask) }
    }

    #[inline(always)]
    fn is_zero(self, a: __m512i) -> bool {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_test_epi32_mask(a, a) == 0 }
    }

    #[inline(always)]
    fn are_zero(self, each: impl Fn(usize) -> __m512i) -> [bool; GROUP] {
        // SAFETY: `self` proves AVX-512.
        unsafe {
            let (a, b) = (
                _mm512_packs_epi32(each(0), each(1)),
                _mm512_packs_epi32(each(2), each(3)),
            );
            let (c, d) = (
                _mm512_packs_epi32(each(4), each(5)),
                _mm512_packs_epi32(each(6), each(7)),
            );
            let all = _mm512_packs_epi32(_mm512_packs_epi16(a, b), _mm512_packs_epi16(c, d));
            let halves = _mm256_or_si256(
                _mm512_castsi512_si256(all),
                _mm512_extracti64x4_epi64::<1>(all),
            );
            super::avx2::zero_words(halves)
        }
    }
}

impl Words for Avx512 {
    type W = __m512i;

    #[inline(always)]
    fn splat(self, word: u64) -> __m512i {
        self.pack([word; GROUP])
    }

    #[inline(always)]
    fn add(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_add_epi64(a, b) }
    }

    #[inline(always)]
    fn xor(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_xor_si512(a, b) }
    }

    #[inline(always)]
    fn rotate(self, a: __m512i, bits: u32) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_rolv_epi64(a, self.splat(bits.into())) }
    }
}

impl Products for Avx512 {
    #[inline(always)]
    fn mul(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_mullo_epi64(a, b) }
    }

    #[inline(always)]
    fn mul_fold(self, a: __m512i, b: __m512i) -> __m512i {
        self.long_fold(a, b)
    }

    #[inline(always)]
    fn shift_right(self, a: __m512i, bits: u32) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_srlv_epi64(a, self.splat(bits.into())) }
    }

    #[inline(always)]
    fn swap_bytes(self, a: __m512i) -> __m512i {
        let order = self.pack(super::avx2::SWAPPED_BYTES);
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_shuffle_epi8(a, order) }
    }

    #[inline(always)]
    fn by_length(self, len: __m512i, short: __m512i, long: __m512i) -> __m512i {
        self.select_less(len, self.splat(17), short, long)
    }
}

impl Lanes for Avx512 {
    #[inline(always)]
    fn pack(self, words: [u64; GROUP]) -> __m512i {
        // SAFETY: both types are 64 bytes, and any bits are valid in either.
        unsafe { transmute::<[u64; GROUP], __m512i>(words) }
    }

    #[inline(always)]
    fn unpack(self, value: __m512i) -> [u64; GROUP] {
        // SAFETY: both types are 64 bytes, and any bits are valid in either.
        unsafe { transmute::<__m512i, [u64; GROUP]>(value) }
    }

    #[inline(always)]
    fn select_less(self, a: __m512i, b: __m512i, yes: __m512i, no: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_mask_blend_epi64(_mm512_cmplt_epi64_mask(a, b), no, yes) }
    }

    #[inline(always)]
    fn tail(self, message: &[u8]) -> u64 {
        let tail = message.as_chunks::<8>().1;
        // SAFETY: `self` proves AVX-512, and a masked load touches only the bytes of `tail`.
        unsafe {
            let wanted = _bzhi_u32(!0, tail.len() as u32) as __mmask16;
            _mm_cvtsi128_si64(_mm_maskz_loadu_epi8(wanted, tail.as_ptr().cast())) as u64
        }
    }
}
