//! The static kind's probe on each CPU: the parities of eight columns at once.

/// Eight little-endian words from each of two blocks.
type Columns<'a> = [&'a [u8; 64]; 2];

pub trait Parities: Copy {
    /// Bit j is the parity of the bits that `masks` pick from word j of each block.
    #[inline(always)]
    fn parities(self, [low, high]: Columns<'_>, masks: [u64; 2]) -> u8 {
        let pairs = low.as_chunks().0.iter().zip(high.as_chunks().0);
        pairs.rev().fold(0, |parities, (&low, &high)| {
            let terms = u64::from_le_bytes(low) & masks[0] ^ u64::from_le_bytes(high) & masks[1];
            parities << 1 | terms.count_ones() as u8 & 1
        })
    }
}

impl Parities for super::Scalar {}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod x86 {
    use core::arch::x86_64::*;
    use core::mem::transmute;

    use super::super::{avx2::Avx2, avx512::Avx512};
    use super::{Columns, Parities};

    /// The parity of each value of four bits.
    const NIBBLES: [u8; 16] = [0, 1, 1, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 1, 1, 0];

    impl Parities for Avx2 {
        #[inline(always)]
        fn parities(self, [low, high]: Columns<'_>, masks: [u64; 2]) -> u8 {
            // SAFETY: `self` proves AVX2. Two vectors are 64 bytes, and any bits are valid in them.
            unsafe {
                let low = transmute::<[u8; 64], [__m256i; 2]>(*low);
                let high = transmute::<[u8; 64], [__m256i; 2]>(*high);
                let (mut terms, mut i) = ([_mm256_setzero_ps(); 2], 0);
                while i < 2 {
                    terms[i] = _mm256_castsi256_ps(_mm256_xor_si256(
                        _mm256_and_si256(low[i], _mm256_set1_epi64x(masks[0] as i64)),
                        _mm256_and_si256(high[i], _mm256_set1_epi64x(masks[1] as i64)),
                    ));
                    i += 1;
                }
                // Each column folds into 32 bits, in order, and then into their top bit.
                let even = _mm256_shuffle_ps::<0b10_00_10_00>(terms[0], terms[1]);
                let odd = _mm256_shuffle_ps::<0b11_01_11_01>(terms[0], terms[1]);
                let x = _mm256_castps_si256(_mm256_xor_ps(even, odd));
                let x = _mm256_permute4x64_epi64::<0b11_01_10_00>(x);
                let x = _mm256_xor_si256(x, _mm256_slli_epi32::<16>(x));
                let x = _mm256_xor_si256(x, _mm256_slli_epi32::<8>(x));
                let x = _mm256_xor_si256(x, _mm256_slli_epi32::<4>(x));
                let x = _mm256_xor_si256(x, _mm256_slli_epi32::<2>(x));
                let x = _mm256_xor_si256(x, _mm256_slli_epi32::<1>(x));
                _mm256_movemask_ps(_mm256_castsi256_ps(x)) as u8
            }
        }
    }

    impl Parities for Avx512 {
        #[inline(always)]
        fn parities(self, [low, high]: Columns<'_>, masks: [u64; 2]) -> u8 {
            // SAFETY: `self` proves AVX-512. A vector is 64 bytes, and any bits are valid in it.
            unsafe {
                let low = transmute::<[u8; 64], __m512i>(*low);
                let high = transmute::<[u8; 64], __m512i>(*high);
                let x = _mm512_xor_si512(
                    _mm512_and_si512(low, _mm512_set1_epi64(masks[0] as i64)),
                    _mm512_and_si512(high, _mm512_set1_epi64(masks[1] as i64)),
                );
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
impl Parities for super::neon::Neon {
    #[inline(always)]
    fn parities(self, [low, high]: Columns<'_>, masks: [u64; 2]) -> u8 {
        use core::arch::aarch64::*;
        use core::mem::transmute;

        // SAFETY: the target has NEON. Four vectors are 64 bytes, and any bits are valid in them.
        unsafe {
            let low = transmute::<[u8; 64], [uint8x16_t; 4]>(*low);
            let high = transmute::<[u8; 64], [uint8x16_t; 4]>(*high);
            let masks = masks.map(|mask| vreinterpretq_u8_u64(vdupq_n_u64(mask)));
            let counts = |i: usize| {
                vcntq_u8(veorq_u8(
                    vandq_u8(low[i], masks[0]),
                    vandq_u8(high[i], masks[1]),
                ))
            };
            // Three rounds of adding neighbours leave each column's count in a byte.
            let sums = vpaddq_u8(
                vpaddq_u8(counts(0), counts(1)),
                vpaddq_u8(counts(2), counts(3)),
            );
            let sums = vgetq_lane_u64::<0>(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)));
            ((sums & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
        }
    }
}
