//! Batches of integers on a blocked filter, hashed, fetched and probed in one loop.
//!
//! A cheap hash uses the scalar multiplier and a probe the vector units, so one loop keeps both
//! busy. Hashing a chunk first, as other batches do, leaves each idle in turn.

use crate::arch::line::Line;
use crate::arch::{Backend, Job, Kernel, line_index, prefetch};
use crate::batch::{Place, Results};
use crate::geometry::Geometry;
use crate::hash::function::{Function, Keying};
use crate::hash::words::GROUP;
use crate::hash::{Digest, Hasher, Mix64, Xxh3};
use crate::keys::Keys;
use crate::kinds::blocked::USUAL_HASHES;
use crate::names::{HashFunction, Kind};

/// The keys between a line's fetch and its probe.
const AHEAD: usize = 64;

/// Lines to query (`&[Line]`) or insert into (`&mut [Line]`).
pub(super) trait Lines: AsRef<[Line]> {
    fn probe(&mut self, cpu: impl Backend, index: usize, digest: Digest) -> Option<bool>;
}

impl Lines for &[Line] {
    #[inline(always)]
    fn probe(&mut self, cpu: impl Backend, index: usize, digest: Digest) -> Option<bool> {
        Some(cpu.contains(self.get(index)?, digest, USUAL_HASHES))
    }
}

impl Lines for &mut [Line] {
    #[inline(always)]
    fn probe(&mut self, cpu: impl Backend, index: usize, digest: Digest) -> Option<bool> {
        Some(cpu.insert(self.get_mut(index)?, digest, USUAL_HASHES))
    }
}

/// Does a whole batch and says so, or does nothing if it does not suit this loop.
#[inline(always)]
pub(super) fn run<B: Keys + ?Sized>(
    (kind, geometry): (Kind, &Geometry),
    (hasher, kernel): (&Hasher, Kernel),
    lines: impl Lines,
    keys: &B,
    results: impl Results,
) -> bool {
    if const { !(cfg!(target_pointer_width = "64") && B::FORM.is_integer()) } {
        return false;
    }
    kind == Kind::Blocked
        && geometry.hashes == USUAL_HASHES
        && hasher.keeps_keys_whole()
        && hasher.unicode().is_none()
        && matches!(hasher.key_length(), 0 | 8)
        && kernel.run(Integers {
            hasher,
            lines,
            keys,
            results,
        })
}

struct Integers<'a, B: ?Sized, L, R> {
    hasher: &'a Hasher,
    lines: L,
    keys: &'a B,
    results: R,
}

impl<B: Keys + ?Sized, L: Lines, R: Results> Job for Integers<'_, B, L, R> {
    type Output = bool;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> bool {
        let keying = self.hasher.keying;
        // XXH3 is dear enough to be better in vectors, where the kernel has it.
        let in_vectors = cpu.hash::<Xxh3>(&keying, &[[0; 8]; GROUP]).is_some();
        if self.hasher.function == HashFunction::Mix64 {
            self.probe_all::<Mix64>(cpu, keying).is_some()
        } else if self.hasher.function == HashFunction::Xxh3 && !in_vectors {
            self.probe_all::<Xxh3>(cpu, keying).is_some()
        } else {
            false
        }
    }
}

impl<B: Keys + ?Sized, L: Lines, R: Results> Integers<'_, B, L, R> {
    /// With results for every key, only the first step can give `None`: the batch is too short.
    #[inline(always)]
    fn probe_all<F: Function>(self, cpu: impl Backend, keying: Keying) -> Option<()> {
        let (mut lines, keys, mut results) = (self.lines, self.keys, self.results);
        let (first, count) = (lines.as_ref().as_ptr(), lines.as_ref().len());
        let fetch = |key: &[u8]| {
            let digest = Digest(F::hash(&keying, key));
            let index = line_index(digest, count).unwrap_or(0);
            prefetch(first.wrapping_add(index));
            (index, digest)
        };
        let mut waiting = [(0, Digest(0)); AHEAD];
        for (slot, key) in waiting.iter_mut().zip(&keys.group::<AHEAD>(0)?) {
            *slot = fetch(key.as_ref());
        }
        lines.as_ref().first()?;

        // Key i waits in slot i mod AHEAD. A few at a time make a loop that unrolls.
        const STEP: usize = 4;
        let mut done = 0;
        while let Some(next) = keys.group::<STEP>(done + AHEAD) {
            let slots = &mut waiting.as_chunks_mut::<STEP>().0[done / STEP % (AHEAD / STEP)];
            for ((slot, key), place) in slots.iter_mut().zip(&next).zip(results.places(done, STEP)?)
            {
                place.put(lines.probe(cpu, slot.0, slot.1)?);
                *slot = fetch(key.as_ref());
            }
            done += STEP;
        }
        for (at, place) in (done..).zip(results.places(done, keys.count() - done)?) {
            let slot = &mut waiting[at % AHEAD];
            place.put(lines.probe(cpu, slot.0, slot.1)?);
            if let Some([key]) = keys.group(at + AHEAD) {
                *slot = fetch(key.as_ref());
            }
        }
        Some(())
    }
}
