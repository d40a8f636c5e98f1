//! SIMD kernels, and the choice among them. Every kernel gives the same bytes.
//!
//! Work is written once as a [`Job`], generic over a [`Backend`]. A SIMD backend is a token that
//! exists only where its instructions do, so code outside this module needs no `unsafe`.

#![allow(unsafe_code)]

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx2;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx512;
mod elastic;
pub(crate) mod line;
#[cfg(all(
    target_arch = "aarch64",
    target_feature = "neon",
    target_endian = "little"
))]
mod neon;
mod ribbon;
mod scalar;
mod select;
#[cfg(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(
        target_arch = "aarch64",
        target_feature = "neon",
        target_endian = "little"
    )
))]
mod vector;

pub(crate) use elastic::{Gaps, Runs};
use line::Line;
pub(crate) use select::Select;

use crate::base::math::mulhi;
use crate::hash::Digest;
use crate::hash::function::{Function, Hashed, Keying};
use crate::hash::words::{GROUP, Scalar, unrolled};

/// What a CPU does faster in its own way.
pub(crate) trait Backend: Copy + ribbon::Parities + Select + elastic::Blocks {
    /// Whether the line has all of the digest's bits.
    fn contains(self, line: &Line, digest: Digest, hashes: u8) -> bool;

    /// `contains` for each digest, in the line that `lines` gives for its place.
    #[inline(always)]
    fn contains_group<'a>(
        self,
        lines: impl Fn(usize) -> &'a Line,
        digests: &[Digest; GROUP],
        hashes: u8,
    ) -> [bool; GROUP] {
        unrolled(
            #[inline(always)]
            |i| self.contains(lines(i), digests[i], hashes),
        )
    }

    /// Sets the digest's bits, and says whether any was clear.
    fn insert(self, line: &mut Line, digest: Digest, hashes: u8) -> bool;

    /// Whether `hash` takes mix64.
    #[inline(always)]
    fn mixes_in_vectors(self) -> bool {
        false
    }

    /// Each key's hash, if this CPU is quicker at these than one at a time.
    #[inline(always)]
    fn hash<F: Function>(self, _: &Keying, _keys: &[impl AsRef<[u8]>; GROUP]) -> Option<Hashed> {
        None
    }
}

/// Work to compile once for each backend. `run`, and all that it calls on the backend, must be
/// `#[inline(always)]`, so that it lands in a function that has the backend's instructions.
pub(crate) trait Job {
    /// What it gives.
    type Output;

    /// Does the work.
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
    #[cfg(target_pointer_width = "64")]
    pub(crate) const SCALAR: Self = Self(Choice::Scalar);

    /// The kernels that this CPU can run, slowest first. With no operating system, those that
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
        crate::base::names::text(self.c_name())
    }

    /// [`name`](Self::name), for C.
    pub const fn c_name(self) -> &'static core::ffi::CStr {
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

    /// The best kernel that the build's own target features promise, if it has SIMD. A job for it
    /// is inlined into its caller.
    pub(crate) const BUILT_IN: Option<Self> = 'choice: {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        if let Some(cpu) = avx512::Avx512::BUILT_IN {
            break 'choice Some(Self(Choice::Avx512(cpu)));
        } else if let Some(cpu) = avx2::Avx2::BUILT_IN {
            break 'choice Some(Self(Choice::Avx2(cpu)));
        }
        #[cfg(all(
            target_arch = "aarch64",
            target_feature = "neon",
            target_endian = "little"
        ))]
        if true {
            break 'choice Some(Self(Choice::Neon(neon::Neon)));
        }
        break 'choice None;
    };

    #[inline(always)]
    pub(crate) fn run<J: Job>(self, job: J) -> J::Output {
        // A `match` would become a table of jumps, which costs a single call more than two tests.
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        if let Choice::Avx2(cpu) = self.0 {
            return cpu.run(job);
        } else if let Choice::Avx512(cpu) = self.0 {
            return cpu.run(job);
        }
        #[cfg(all(
            target_arch = "aarch64",
            target_feature = "neon",
            target_endian = "little"
        ))]
        if let Choice::Neon(cpu) = self.0 {
            return job.run(cpu);
        }
        Scalar.run(job)
    }
}

/// Declares the token for a set of x86 features.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
macro_rules! token {
    ($Token:ident, $enable:literal, $($feature:tt),*) => {
        cpufeatures::new!(features, $($feature),*);

        /// Proof that the CPU has the instructions.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) struct $Token(());

        impl $Token {
            pub(super) const BUILT_IN: Option<Self> =
                if cfg!(all($(target_feature = $feature),*)) { Some(Self(())) } else { None };

            #[inline]
            pub(super) fn detect() -> Option<Self> {
                features::get().then_some(Self(()))
            }

            #[inline(always)]
            pub(super) fn run<J: Job>(self, job: J) -> J::Output {
                #[inline]
                #[target_feature(enable = $enable)]
                fn enabled<J: Job>(cpu: $Token, job: J) -> J::Output {
                    job.run(cpu)
                }
                // SAFETY: `self` was made only once these features were found or promised.
                unsafe { enabled(self, job) }
            }
        }
    };
}
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use token;

/// The index of a digest's line among all of a filter's `count`.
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

/// A digest's low half, which chooses its bits in a line, read anew. A load fills a vector at no
/// further cost, where a value that is in a register already takes two more instructions.
#[inline(always)]
pub(crate) fn reloaded(digest: &Digest) -> Digest {
    let halves = core::ptr::from_ref(digest).cast::<u32>();
    // SAFETY: a digest is two aligned `u32`s.
    Digest(
        unsafe {
            halves
                .add(cfg!(target_endian = "big").into())
                .read_volatile()
        }
        .into(),
    )
}

/// `word`, which the compiler must keep in a register of its own. It would otherwise pack some
/// loops into vectors, and then spend longer on taking them apart for each load.
#[inline(always)]
pub(crate) fn apart(word: u64) -> u64 {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    let mut word = word;
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: there is no instruction.
    unsafe {
        core::arch::asm!("/* {} */", inout(reg) word, options(pure, nomem, nostack, preserves_flags));
    }
    word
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
