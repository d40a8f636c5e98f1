//! NEON: a line in four vectors. Keys are hashed one by one: two lanes without a rotate
//! instruction need more operations for each key than scalar code does.

use core::arch::aarch64::*;
use core::array::from_fn;
use core::mem::transmute;

use super::line::Line;
use super::vector::{self, Vector};
use super::{Backend, Job};
use crate::hash::Digest;

type Quad = [uint32x4_t; 4];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Neon;

impl Backend for Neon {
    unsafe fn enter<A, B, J: Job + From<(A, B)>>(a: A, b: B) -> J::Output {
        J::from((a, b)).run(Self)
    }

    #[inline(always)]
    fn contains(self, line: &Line, digest: Digest, hashes: u8) -> bool {
        vector::contains(self, line, digest, hashes)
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
    fn bit64(self, products: Quad) -> Quad {
        let places = self.shr(products, vector::EVEN_TOPS);
        // SAFETY: this module is built only for targets with NEON.
        unsafe {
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
    fn covers(self, line: Quad, mask: Quad) -> bool {
        // SAFETY: this module is built only for targets with NEON.
        unsafe {
            let [a, b, c, d] = from_fn(|i| vbicq_u32(mask[i], line[i]));
            vmaxvq_u32(vorrq_u32(vorrq_u32(a, b), vorrq_u32(c, d))) == 0
        }
    }
}
