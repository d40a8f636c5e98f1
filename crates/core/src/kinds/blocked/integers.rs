//! Batches of integers, hashed, fetched and probed in one loop.
//!
//! A scalar hash uses the multiplier and a probe the vector units, so one loop keeps both busy,
//! and its fetches never pause. Hashing a chunk first, as other batches do, leaves each idle in turn.

use super::USUAL_HASHES;
use super::batch::Lines;
use crate::arch::{Backend, Job};
use crate::base::names::HashFunction;
use crate::batch::keys::Keys;
use crate::batch::pipeline::{CACHED_BYTES, Place, Results};
use crate::hash::function::{Function, Keying};
use crate::hash::key::Form;
use crate::hash::spelling::may_spell;
use crate::hash::words::GROUP;
use crate::hash::{Digest, Hasher, Mix64, Xxh3};

/// The keys between a line's fetch and its probe.
const AHEAD: usize = 64;

/// Does a whole batch and says so, or does nothing if another way is faster. The filter has the
/// usual hash count, and takes these keys as they are.
pub(crate) struct Integers<'a, B: ?Sized, L, R> {
    pub(crate) hasher: &'a Hasher,
    pub(crate) lines: L,
    pub(crate) keys: &'a B,
    pub(crate) results: R,
}

impl<B: Keys + ?Sized, L: Lines, R: Results> Job for Integers<'_, B, L, R> {
    type Output = bool;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> bool {
        let keying = self.hasher.keying;
        // Vectors hash faster, by more than this loop gains unless mix64 has to wait for memory.
        let scalar = cpu.hash::<Xxh3>(&keying, &[[0; 8]; GROUP]).is_none();
        let waits = size_of_val(self.lines.as_ref()) as u64 > CACHED_BYTES;
        let function = self.hasher.function;
        if function == HashFunction::Mix64 && (scalar || waits) {
            self.probe_all::<Mix64>(cpu, keying).is_some()
        } else if function == HashFunction::Xxh3 && scalar {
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
        let hasher = self.hasher;
        let digest = |key: &[u8]| {
            if F::KEY_LENGTH == 0 && may_spell(key) {
                return hasher.digest_checked(Form::Word, key);
            }
            Digest(F::hash(&keying, key))
        };
        lines.as_ref().first()?;

        // Key i waits in slot i mod AHEAD.
        let (mut spots, mut digests) = ([lines.spot(Digest(0)); AHEAD], [Digest(0); AHEAD]);
        for (slot, key) in keys.group::<AHEAD>(0)?.iter().enumerate() {
            digests[slot] = digest(key.as_ref());
            spots[slot] = lines.fetch(digests[slot]);
        }
        let mut done = 0;
        while let Some(next) = keys.group::<GROUP>(done + AHEAD) {
            let group = done / GROUP % (AHEAD / GROUP);
            let spots = &mut spots.as_chunks_mut::<GROUP>().0[group];
            let digests = &mut digests.as_chunks_mut().0[group];
            (results.group(done)?).put(lines.probe_group(
                cpu,
                |_, i| spots[i],
                digests,
                USUAL_HASHES,
            ));
            for (i, key) in next.iter().enumerate() {
                digests[i] = digest(key.as_ref());
                spots[i] = lines.fetch(digests[i]);
            }
            done += GROUP;
        }
        for (at, place) in (done..).zip(results.places(done, keys.count() - done)?) {
            let slot = at % AHEAD;
            place.put(lines.probe(cpu, spots[slot], digests[slot], USUAL_HASHES));
            if let Some([key]) = keys.group(at + AHEAD) {
                digests[slot] = digest(key.as_ref());
                spots[slot] = lines.fetch(digests[slot]);
            }
        }
        Some(())
    }
}
