//! NEON: a line in four vectors. Keys are hashed one by one: two lanes without a rotate
//! instruction need more operations for each key than scalar code does.

use core::arch::aarch64::*;
use core::array::from_fn;
use core::mem::transmute;

use super::line::{Line, SALTS};
use super::vector::{self, Vector};
use super::{Backend, Job};
use crate::hash::Digest;
use crate::hash::words::{GROUP, unrolled};

type Quad = [uint32x4_t; 4];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Neon;

#[inline(always)]
fn any([a, b, c, d]: Quad) -> uint32x4_t {
    // SAFETY: this module is built only for targets with NEON.
    unsafe { vorrq_u32(vorrq_u32(a, b), vorrq_u32(c, d)) }
}

impl Backend for Neon {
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
        vector::contains_group(self, lines, digests, hashes)
    }

    #[inline(always)]
    fn insert(self, line: &mut Line, digest: Digest, hashes: u8) -> bool {
        vector::insert(self, line, digest, hashes)
    }
}

impl Vector for Neon {
    type V = Quad;

    #[inline(always)]
    fn load(self, line: &Line) -> Quad {
        // SAFETY: both types are 64 bytes, and any bits are valid in either.
        unsafe { transmute::<Line, Quad>(*line) }
    }

    #[inline(always)]
    fn store(self, line: &mut Line, value: Quad) {
        // SAFETY: both types are 64 bytes, and any bits are valid in either.
        unsafe { *line = transmute::<Quad, Line>(value) }
    }

    #[inline(always)]
    fn words(self, words: [u32; 16]) -> Quad {
        // SAFETY: both types are 64 bytes, and any bits are valid in either.
        unsafe { transmute::<[u32; 16], Quad>(words) }
    }

    #[inline(always)]
    fn mul(self, a: Quad, b: Quad) -> Quad {
        // SAFETY: this module is built only for targets with NEON.
        unsafe { from_fn(|i| vmulq_u32(a[i], b[i])) }
    }

    #[inline(always)]
    fn shr(self, a: Quad, counts: [u32; 16]) -> Quad {
        // SAFETY: this module is built only for targets with NEON.
        unsafe {
            let counts = self.words(counts);
            from_fn(|i| vshlq_u32(a[i], vnegq_s32(vreinterpretq_s32_u32(counts[i]))))
        }
    }

    #[inline(always)]
    fn sub(self, a: Quad, b: Quad) -> Quad {
        // SAFETY: this module is built only for targets with NEON.
        unsafe { from_fn(|i| vsubq_u32(a[i], b[i])) }
    }

    #[inline(always)]
    fn bit(self, places: Quad) -> Quad {
        // SAFETY: this module is built only for targets with NEON.
        unsafe { from_fn(|i| vshlq_u32(vdupq_n_u32(1), vreinterpretq_s32_u32(places[i]))) }
    }

    #[inline(always)]
    fn eight_bits(self, low: u32) -> Quad {
        let salts = self.words(SALTS);
        // SAFETY: this module is built only for targets with NEON. A shift uses only its count's
        // low byte, so each place need only start a 64-bit word.
        unsafe {
            let [first, second] = from_fn(|i| vshrq_n_u32::<26>(vmulq_n_u32(salts[i], low)));
            let places = [
                vzip1q_u32(first, first),
                vzip2q_u32(first, first),
                vzip1q_u32(second, second),
                vzip2q_u32(second, second),
            ];
            from_fn(|i| {
                vreinterpretq_u32_u64(vshlq_u64(vdupq_n_u64(1), vreinterpretq_s64_u32(places[i])))
            })
        }
    }
    #[inline(always)]
    fn or(self, a: Quad, b: Quad) -> Quad {
        // SAFETY: this module is built only for targets with NEON.
        unsafe { from_fn(|i| vorrq_u32(a[i], b[i])) }
    }

    #[inline(always)]
    fn missing(self, line: Quad, mask: Quad) -> Quad {
        // SAFETY: this module is built only for targets with NEON.
        unsafe { from_fn(|i| vbicq_u32(mask[i], line[i])) }
    }

    #[inline(always)]
    fn is_zero(self, a: Quad) -> bool {
        // SAFETY: this module is built only for targets with NEON.
        unsafe { vmaxvq_u32(any(a)) == 0 }
    }

    #[inline(always)]
    fn are_zero(self, each: impl Fn(usize) -> Quad) -> [bool; GROUP] {
        let [a, b, c, d, e, f, g, h] = unrolled(
            #[inline(always)]
            |i| any(each(i)),
        );
        // SAFETY: this module is built only for targets with NEON. Each byte of the result is 0 or 1.
        unsafe {
            let first = vpmaxq_u32(vpmaxq_u32(a, b), vpmaxq_u32(c, d));
            let second = vpmaxq_u32(vpmaxq_u32(e, f), vpmaxq_u32(g, h));
            let zeros = vceqzq_u16(vcombine_u16(vqmovn_u32(first), vqmovn_u32(second)));
            transmute::<uint8x8_t, [bool; GROUP]>(vshr_n_u8::<7>(vmovn_u16(zeros)))
        }
    }
}
