//! The one way that a batch takes: keys are hashed side by side, their memory is fetched, and a
//! little later they are probed. A kind plugs in by `QueryChunk` and `InsertChunk`.

use crate::arch::Kernel;
use crate::base::error::{Error, Result};
use crate::batch::keys::Keys;
use crate::hash::words::{GROUP, WIDE};
use crate::hash::{Digest, Hasher};

/// The keys hashed at a time. Firmware has little stack to spare.
pub(crate) const CHUNK: usize = if cfg!(target_os = "none") { 2 } else { 128 };
/// The same for a filter that is not in cache. Fetches go on while a chunk is hashed, and must
/// not run out before it is done.
pub(crate) const SHORT_CHUNK: usize = CHUNK / 2;
/// How many keys ahead of the probes memory is fetched, at most.
const LEAD: usize = CHUNK;
/// The digests that wait for their turn.
const RING: usize = CHUNK + LEAD;
/// Payloads up to this size answer from cache faster than prefetching would.
pub(crate) const CACHED_BYTES: u64 = 512 << 10;
/// Payloads past this size are mostly in no cache at all.
const UNCACHED_BYTES: u64 = 8 << 20;

/// Digests to probe, and later ones whose memory to fetch meanwhile: none if it is all in cache.
#[derive(Clone, Copy)]
pub(crate) struct Chunk<'a> {
    pub(crate) digests: &'a [Digest],
    pub(crate) ahead: &'a [Digest],
}

impl<'a> Chunk<'a> {
    /// Probes the digests one at a time, up to the first that fails. `fetch` is called before each
    /// probe, and for every index in `ahead`.
    #[inline(always)]
    pub(crate) fn each<S>(
        self,
        state: &mut S,
        mut results: impl Results,
        fetch: impl Fn(&S, usize),
        probe: impl Fn(&mut S, Digest) -> Result<bool>,
    ) -> Result<()> {
        let places = results.places(0, self.digests.len());
        let pairs = self.digests.iter().zip(places.ok_or(Error::InvalidBatch)?);
        for (index, (&digest, place)) in pairs.enumerate() {
            fetch(state, index);
            place.put(probe(state, digest)?);
        }
        (self.digests.len()..self.ahead.len()).for_each(|index| fetch(state, index));
        Ok(())
    }

    #[cfg(feature = "std")]
    pub(crate) fn fetching(digests: &'a [Digest]) -> Self {
        Self {
            digests,
            ahead: digests.get(LEAD..).unwrap_or_default(),
        }
    }

    /// A digest only a little way past `index`, for kinds that make many fetches for each key.
    #[inline(always)]
    pub(crate) fn soon(self, index: usize, payload: &[u8]) -> Option<Digest> {
        let soon = self.digests.get(index + 4).copied();
        soon.filter(|_| payload.len() as u64 > CACHED_BYTES)
    }
}

/// Takes the index of a chunk's first key, and the chunk.
type Probe<'a> = &'a mut dyn FnMut(usize, Chunk<'_>) -> Result<()>;

/// Runs the pipeline on keys that have passed `Hasher::check_batch`.
#[inline]
pub(crate) fn stream(
    keys: &(impl Keys + ?Sized),
    hasher: &Hasher,
    kernel: Kernel,
    payload_len: usize,
    probe: Probe<'_>,
) -> Result<()> {
    /// One copy serves every type of key and every kind.
    fn shared(
        count: usize,
        payload_len: usize,
        hash: &dyn Fn(usize, &mut [Digest]),
        probe: Probe<'_>,
    ) -> Result<()> {
        let step = if payload_len as u64 > UNCACHED_BYTES {
            SHORT_CHUNK
        } else {
            CHUNK
        };
        let hash = |start, digests: &mut [Digest]| {
            hash(start, digests);
            Ok(())
        };
        run(count, step, payload_len, hash, probe)
    }
    let hash = |start, digests: &mut [Digest]| keys.hash(hasher, kernel, start, digests);
    shared(keys.count(), payload_len, &hash, probe)
}

/// The pipeline. Each turn hashes `step` keys, and gives the kind their digests to fetch for,
/// with the digests of an earlier turn to probe. `step` divides `LEAD`.
#[inline(always)]
pub(crate) fn run(
    count: usize,
    step: usize,
    payload_len: usize,
    mut hash: impl FnMut(usize, &mut [Digest]) -> Result<()>,
    mut probe: impl FnMut(usize, Chunk<'_>) -> Result<()>,
) -> Result<()> {
    #[cfg_attr(not(target_os = "none"), repr(align(64)))]
    struct Ring([Digest; RING]);

    let (ring, fetches) = (
        &mut Ring([Digest(0); RING]),
        payload_len as u64 > CACHED_BYTES,
    );
    let lead = if payload_len as u64 > UNCACHED_BYTES {
        LEAD
    } else {
        step.max(LEAD / 4)
    };
    let place = |start: usize| start / step % (RING / step) * step;
    let mut next = 0;
    while next < count + lead {
        // The same turn as below, in which the compiler knows every length.
        while WIDE && lead <= next && next + step <= count {
            hash(next, &mut ring.0[place(next)..][..step])?;
            let ahead = &ring.0[place(next)..][..if fetches { step } else { 0 }];
            let digests = &ring.0[place(next - lead)..][..step];
            probe(next - lead, Chunk { digests, ahead })?;
            next += step;
        }
        let part =
            |start: usize| place(start)..place(start) + count.saturating_sub(start).min(step);
        hash(next, ring.0.get_mut(part(next)).unwrap_or_default())?;
        let ahead = ring.0.get(part(next)).filter(|_| fetches);
        let start = next.checked_sub(lead);
        let digests = start.and_then(|start| ring.0.get(part(start)));
        let (digests, ahead) = (digests.unwrap_or_default(), ahead.unwrap_or_default());
        probe(start.unwrap_or(0), Chunk { digests, ahead })?;
        next += step;
    }
    Ok(())
}

pub(crate) fn check_results(keys: &(impl Keys + ?Sized), results: &[bool]) -> Result<()> {
    if keys.count() == results.len() {
        Ok(())
    } else {
        Err(Error::InvalidBatch)
    }
}

/// Room for a batch's answers.
pub(crate) trait Results {
    /// The room from `start` on.
    fn after(&mut self, start: usize) -> impl Results;

    /// The places for `count` answers from `start` on, if there is room.
    fn places(&mut self, start: usize, count: usize) -> Option<impl Iterator<Item = impl Place>>;

    /// One place for a group's answers from `start` on, if there is room.
    fn group(&mut self, start: usize) -> Option<impl Place<[bool; GROUP]>>;
}

/// Where an answer goes.
pub(crate) trait Place<T = bool> {
    fn put(self, answer: T);
}

impl Results for () {
    #[inline(always)]
    fn after(&mut self, _: usize) -> impl Results {}

    #[inline(always)]
    fn places(&mut self, _: usize, count: usize) -> Option<impl Iterator<Item = impl Place>> {
        Some((0..count).map(drop))
    }

    #[inline(always)]
    fn group(&mut self, _: usize) -> Option<impl Place<[bool; GROUP]>> {
        Some(())
    }
}

impl<T> Place<T> for () {
    #[inline(always)]
    fn put(self, _: T) {}
}

impl Results for &mut [bool] {
    #[inline(always)]
    fn after(&mut self, start: usize) -> impl Results {
        self.get_mut(start..).unwrap_or_default()
    }

    #[inline(always)]
    fn places(&mut self, start: usize, count: usize) -> Option<impl Iterator<Item = impl Place>> {
        Some(self.get_mut(start..)?.get_mut(..count)?.iter_mut())
    }

    #[inline(always)]
    fn group(&mut self, start: usize) -> Option<impl Place<[bool; GROUP]>> {
        self.get_mut(start..)?.first_chunk_mut()
    }
}

impl<T> Place<T> for &mut T {
    #[inline(always)]
    fn put(self, answer: T) {
        *self = answer;
    }
}
