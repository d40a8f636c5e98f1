//! The static kind's probe on each CPU: the parities of eight columns at once.

use crate::hash::words::Scalar;

pub trait Parities: Copy {
    /// A word for each column.
    type Columns: Copy;

    /// The bits that `mask` picks from each of eight little-endian words.
    fn pick(self, words: &[u8; 64], mask: u64) -> Self::Columns;

    /// Bit j is the parity of column j in `a` and `b` together.
    fn parities(self, a: Self::Columns, b: Self::Columns) -> u8;
}

impl Parities for Scalar {
    type Columns = [u64; 8];

    #[inline(always)]
    fn pick(self, words: &[u8; 64], mask: u64) -> [u64; 8] {
        let words = words.as_chunks().0;
        core::array::from_fn(|j| u64::from_le_bytes(words[j]) & mask)
    }

    /// Each round folds the columns in half and packs two into one, until each is a byte. That
    /// needs no instruction to count bits.
    #[inline(always)]
    fn parities(self, a: [u64; 8], b: [u64; 8]) -> u8 {
        let pack = |low: u64, high: u64, bits: u32, halves: u64| {
            (low ^ low >> bits) & halves | (high ^ high << bits) & !halves
        };
        let by_32 = |j: usize| pack(a[j] ^ b[j], a[j + 4] ^ b[j + 4], 32, 0xffff_ffff);
        let by_16 = |j: usize| pack(by_32(j), by_32(j + 2), 16, 0xffff_0000_ffff);
        let x = pack(by_16(0), by_16(1), 8, 0x00ff_00ff_00ff_00ff);
        let x = x ^ x >> 4;
        let x = x ^ x >> 2;
        lowest_bits(x ^ x >> 1)
    }
}

/// The lowest bit of each byte.
#[inline(always)]
fn lowest_bits(bytes: u64) -> u8 {
    ((bytes & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod x86 {
    use core::arch::x86_64::*;
    use core::mem::transmute;

    use super::super::avx2::{Avx2, EVEN, ODD};
    use super::super::avx512::Avx512;
    use super::Parities;

    /// The parity of each value of four bits.
    const NIBBLES: [u8; 16] = [0, 1, 1, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 1, 1, 0];

    impl Parities for Avx2 {
        type Columns = [__m256i; 2];

        #[inline(always)]
        fn pick(self, words: &[u8; 64], mask: u64) -> [__m256i; 2] {
            // SAFETY: `self` proves AVX2. Two vectors are 64 bytes, and any bits are valid in them.
            unsafe {
                let [low, high] = transmute::<[u8; 64], [__m256i; 2]>(*words);
                let mask = _mm256_set1_epi64x(mask as i64);
                [_mm256_and_si256(low, mask), _mm256_and_si256(high, mask)]
            }
        }

        #[inline(always)]
        fn parities(self, a: [__m256i; 2], b: [__m256i; 2]) -> u8 {
            // SAFETY: `self` proves AVX2.
            unsafe {
                let low = _mm256_castsi256_ps(_mm256_xor_si256(a[0], b[0]));
                let high = _mm256_castsi256_ps(_mm256_xor_si256(a[1], b[1]));
                // Each column folds into 32 bits, in order, and then into their top bit.
                let even = _mm256_shuffle_ps::<EVEN>(low, high);
                let odd = _mm256_shuffle_ps::<ODD>(low, high);
                let x = _mm256_castps_si256(_mm256_xor_ps(even, odd));
                let x = _mm256_xor_si256(x, _mm256_slli_epi32::<1>(x));
                let x = _mm256_xor_si256(x, _mm256_slli_epi32::<2>(x));
                // The product adds up the top bits of all eight nibbles.
                let tops = _mm256_and_si256(x, _mm256_set1_epi8(0x88u8 as i8));
                let x = _mm256_mullo_epi32(tops, _mm256_set1_epi32(0x1111_1111));
                let x = _mm256_permute4x64_epi64::<0b11_01_10_00>(x);
                _mm256_movemask_ps(_mm256_castsi256_ps(x)) as u8
            }
        }
    }

    impl Parities for Avx512 {
        type Columns = __m512i;

        #[inline(always)]
        fn pick(self, words: &[u8; 64], mask: u64) -> __m512i {
            // SAFETY: `self` proves AVX-512. A vector is 64 bytes, and any bits are valid in it.
            unsafe {
                let words = transmute::<[u8; 64], __m512i>(*words);
                _mm512_and_si512(words, _mm512_set1_epi64(mask as i64))
            }
        }

        #[inline(always)]
        fn parities(self, a: __m512i, b: __m512i) -> u8 {
            // SAFETY: as for `pick`.
            unsafe {
                let x = _mm512_xor_si512(a, b);
                let x = _mm512_xor_si512(x, _mm512_srli_epi64::<4>(x));
                let table = transmute::<[[u8; 16]; 4], __m512i>([NIBBLES; 4]);
                let bytes = _mm512_shuffle_epi8(table, _mm512_and_si512(x, _mm512_set1_epi8(15)));
                let sums = _mm512_sad_epu8(bytes, _mm512_setzero_si512());
                _mm512_test_epi64_mask(sums, _mm512_set1_epi64(1))
            }
        }
    }
}

#[cfg(all(
    target_arch = "aarch64",
    target_feature = "neon",
    target_endian = "little"
))]
mod arm {
    use core::arch::aarch64::*;
    use core::array::from_fn;
    use core::mem::transmute;

    use super::super::neon::Neon;
    use super::{Parities, lowest_bits};

    impl Parities for Neon {
        type Columns = [uint8x16_t; 4];

        #[inline(always)]
        fn pick(self, words: &[u8; 64], mask: u64) -> [uint8x16_t; 4] {
            // SAFETY: the target has NEON. Four vectors are 64 bytes, and any bits are valid in them.
            unsafe {
                let words = transmute::<[u8; 64], [uint8x16_t; 4]>(*words);
                from_fn(|i| vandq_u8(words[i], vreinterpretq_u8_u64(vdupq_n_u64(mask))))
            }
        }

        #[inline(always)]
        fn parities(self, a: [uint8x16_t; 4], b: [uint8x16_t; 4]) -> u8 {
            // SAFETY: the target has NEON.
            lowest_bits(unsafe {
                let [w, x, y, z] = from_fn(|i| vcntq_u8(veorq_u8(a[i], b[i])));
                // Three rounds of adding neighbours leave each column's count in a byte.
                let sums = vpaddq_u8(vpaddq_u8(w, x), vpaddq_u8(y, z));
                vgetq_lane_u64::<0>(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)))
            })
        }
    }
}
