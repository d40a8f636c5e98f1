//! Many keys at a time: hashed side by side, with memory fetched ahead of the probes.

use crate::arch::Kernel;
use crate::base::error::{Error, Result};
use crate::batch::keys::Keys;
use crate::hash::words::GROUP;
use crate::hash::{Digest, Hasher};

/// The keys hashed at a time. Firmware has little stack to spare.
const CHUNK: usize = if cfg!(target_os = "none") { 2 } else { 128 };
/// The same for a filter that is not in cache. Fetches go on while a chunk is hashed, and must
/// not run out before it is done.
const FETCHED_CHUNK: usize = CHUNK / 2;
/// How many keys ahead of the probes memory is fetched.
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

/// Takes a chunk and the index of its first key.
type Probe<'a> = &'a mut dyn FnMut(usize, Chunk<'_>) -> Result<()>;

/// Hashes `keys` and probes them, a chunk at a time.
#[inline]
pub(crate) fn stream(
    keys: &(impl Keys + ?Sized),
    hasher: &Hasher,
    kernel: Kernel,
    payload_len: usize,
    probe: Probe<'_>,
) -> Result<()> {
    let lead = if payload_len as u64 > CACHED_BYTES {
        LEAD
    } else {
        0
    };
    if let Some(digests) = keys.as_digests() {
        let cached = Chunk {
            digests,
            ahead: &[],
        };
        return probe(
            0,
            if lead > 0 {
                Chunk::fetching(digests)
            } else {
                cached
            },
        );
    }
    hasher.check_batch(keys)?;
    let hash = |start, digests: &mut [Digest]| keys.hash(hasher, kernel, start, digests);
    let chunk = if payload_len as u64 > UNCACHED_BYTES {
        FETCHED_CHUNK
    } else {
        CHUNK
    };
    stream_chunks(keys.count(), &hash, chunk, lead, probe)
}

/// Hashing runs `lead` keys ahead of probing.
fn stream_chunks(
    count: usize,
    hash: &dyn Fn(usize, &mut [Digest]),
    chunk: usize,
    lead: usize,
    probe: Probe<'_>,
) -> Result<()> {
    let mut ring = [Digest(0); RING];
    // The chunk of keys from `start`, as a part of the ring.
    let place = |start: usize| start % RING..start % RING + count.saturating_sub(start).min(chunk);
    let mut next = 0;
    while next < count + lead {
        hash(next, ring.get_mut(place(next)).unwrap_or_default());
        let ahead = ring.get(place(next)).filter(|_| lead > 0);
        let start = next.checked_sub(lead);
        let digests = start.and_then(|start| ring.get(place(start)));
        let (digests, ahead) = (digests.unwrap_or_default(), ahead.unwrap_or_default());
        probe(start.unwrap_or(0), Chunk { digests, ahead })?;
        next += chunk;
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
