//! SIMD kernels, and the choice among them. Every kernel gives the same bytes.
//!
//! Work is written once as a [`Job`], generic over a [`Backend`]. A SIMD backend is a token that
//! exists only where its instructions do, so code outside this module needs no `unsafe`.

#![allow(unsafe_code)]

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx2;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx512;
#[cfg(all(
    target_arch = "aarch64",
    target_feature = "neon",
    target_endian = "little"
))]
mod neon;
mod scalar;
#[cfg(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(
        target_arch = "aarch64",
        target_feature = "neon",
        target_endian = "little"
    )
))]
mod vector;

pub(crate) use scalar::Scalar;

use crate::Digest;
use crate::hash::siphash;
use crate::kinds::{blocked::Line, mulhi};

/// The keys that a backend hashes side by side.
pub(crate) const GROUP: usize = 8;

/// What a CPU does faster in its own way.
pub(crate) trait Backend: Copy {
    /// Whether the line has all of the digest's bits.
    fn contains(self, line: &Line, digest: Digest, hashes: u8) -> bool;

    /// Sets the digest's bits, and says whether any was clear.
    fn insert(self, line: &mut Line, digest: Digest, hashes: u8) -> bool;

    /// SipHash-1-3 of each message.
    #[inline(always)]
    fn siphash(self, key: [u64; 2], messages: &[impl AsRef<[u8]>; GROUP]) -> [u64; GROUP] {
        let mut hashes = [0; GROUP];
        for (hash, message) in hashes.iter_mut().zip(messages) {
            *hash = siphash::hash(key, message.as_ref(), false);
        }
        hashes
    }

    /// XXH3 of each message, if this CPU is quicker at these than one at a time.
    #[inline(always)]
    fn xxh3(self, _seed: u64, _messages: &[impl AsRef<[u8]>; GROUP]) -> Option<[u64; GROUP]> {
        None
    }
}

/// Work to compile once for each backend. `run`, and all that it calls on the backend, must be
/// `#[inline(always)]`, so that it lands in a function that has the backend's instructions.
pub(crate) trait Job {
    type Output;

    fn run(self, cpu: impl Backend) -> Self::Output;
}

/// A set of instructions that this CPU has, for filters to probe and hash with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(Choice);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Choice {
    Scalar,
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    Avx2(avx2::Avx2),
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    Avx512(avx512::Avx512),
    #[cfg(all(
        target_arch = "aarch64",
        target_feature = "neon",
        target_endian = "little"
    ))]
    Neon(neon::Neon),
}

impl Kernel {
    /// The kernels that this CPU can run, slowest first. Without the `std` feature, those that
    /// the build's target features promise.
    pub fn available() -> impl Iterator<Item = Self> {
        let choices = [
            Some(Choice::Scalar),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            avx2::Avx2::detect().map(Choice::Avx2),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            avx512::Avx512::detect().map(Choice::Avx512),
            #[cfg(all(
                target_arch = "aarch64",
                target_feature = "neon",
                target_endian = "little"
            ))]
            Some(Choice::Neon(neon::Neon)),
        ];
        choices.into_iter().flatten().map(Self)
    }

    /// The fastest kernel, which filters use unless told otherwise.
    #[inline]
    pub fn best() -> Self {
        if size_of::<Self>() == 0 {
            return Self(Choice::Scalar);
        }
        Self::available().last().unwrap_or(Self(Choice::Scalar))
    }

    /// `scalar`, `avx2`, `avx512` or `neon`.
    pub const fn name(self) -> &'static str {
        crate::text(self.c_name())
    }

    pub(crate) const fn c_name(self) -> &'static core::ffi::CStr {
        match self.0 {
            Choice::Scalar => c"scalar",
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Choice::Avx2(_) => c"avx2",
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Choice::Avx512(_) => c"avx512",
            #[cfg(all(
                target_arch = "aarch64",
                target_feature = "neon",
                target_endian = "little"
            ))]
            Choice::Neon(_) => c"neon",
        }
    }

    #[inline(always)]
    pub(crate) fn run<J: Job>(self, job: J) -> J::Output {
        match self.0 {
            Choice::Scalar => Scalar.run(job),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Choice::Avx2(cpu) => cpu.run(job),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Choice::Avx512(cpu) => cpu.run(job),
            #[cfg(all(
                target_arch = "aarch64",
                target_feature = "neon",
                target_endian = "little"
            ))]
            Choice::Neon(cpu) => job.run(cpu),
        }
    }
}

/// Whether the CPU has all the named x86 features.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
macro_rules! has_features {
    ($($feature:tt),*) => {{
        #[cfg(feature = "std")]
        let all = $(std::is_x86_feature_detected!($feature))&&*;
        #[cfg(not(feature = "std"))]
        let all = cfg!(all($(target_feature = $feature),*));
        all
    }};
}
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use has_features;

/// The index of a digest's line among all of a filter's `count`, as `blocked::line_of` gives it.
/// The compiler is told that it is in bounds, which frees a kernel's loop of its only branch.
#[inline(always)]
pub(crate) fn line_index(digest: Digest, count: usize) -> Option<usize> {
    if count == 0 {
        return None;
    }
    let index = mulhi(digest.0, count as u64) as usize;
    // SAFETY: a digest is below 2^64, so the high half of its product with `count` is below `count`.
    unsafe { core::hint::assert_unchecked(index < count) };
    Some(index)
}

/// Starts to fetch the cache line at `address`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    // SAFETY: the target has SSE, and a prefetch neither faults nor changes memory.
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch neither faults nor changes memory, registers or flags.
    unsafe {
        core::arch::asm!("prfm pldl1keep, [{0:x}]", in(reg) address.addr(), options(nostack, nomem, preserves_flags));
    }
    let _ = address;
}
