//! Many keys at a time: hashed side by side, with memory fetched ahead of the probes.

use super::Filter;
use crate::arch::prefetch;
use crate::kinds::blocked::{self, Place, Results};
use crate::kinds::{classic, scalable, window};
use crate::{Digest, Error, Geometry, Hasher, Kernel, Keys, Kind, Result, Storage, StorageMut};

/// The keys hashed at a time. Firmware has little stack to spare.
const CHUNK: usize = if cfg!(target_os = "none") { 2 } else { 128 };
/// The same for a filter that is not in cache. Fetches go on while a chunk is hashed, and must
/// not run out before it is done.
const FETCHED_CHUNK: usize = CHUNK / 2;
/// How many keys ahead of the probes memory is fetched.
pub(super) const LEAD: usize = CHUNK;
/// The digests that wait for their turn.
const RING: usize = CHUNK + LEAD;
/// Payloads up to this size answer from cache faster than prefetching would.
const CACHED_BYTES: usize = 512 << 10;
/// Payloads past this size are mostly in no cache at all.
const UNCACHED_BYTES: usize = 8 << 20;

/// Takes a chunk's first index, its digests, and digests to fetch for.
type Probe<'a> = &'a mut dyn FnMut(usize, &[Digest], &[Digest]) -> Result<()>;

/// Hashes `keys` and probes them, a chunk at a time.
#[inline]
pub(crate) fn stream(
    keys: &(impl Keys + ?Sized),
    hasher: &Hasher,
    kernel: Kernel,
    payload_len: usize,
    probe: Probe<'_>,
) -> Result<()> {
    let lead = if payload_len > CACHED_BYTES { LEAD } else { 0 };
    if let Some(digests) = keys.as_digests() {
        let ahead = digests.get(lead..).filter(|_| lead > 0);
        return probe(0, digests, ahead.unwrap_or_default());
    }
    hasher.check_batch(keys)?;
    let hash = |start, digests: &mut [Digest]| keys.hash(hasher, kernel, start, digests);
    let chunk = if payload_len > UNCACHED_BYTES {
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
        probe(
            start.unwrap_or(0),
            digests.unwrap_or_default(),
            ahead.unwrap_or_default(),
        )?;
        next += chunk;
    }
    Ok(())
}

/// Starts to fetch what a later digest will probe, while the one at `index` has its turn.
#[inline]
fn fetch_cells(
    geometry: &Geometry,
    payload: &[u8],
    [digests, ahead]: [&[Digest]; 2],
    index: usize,
) {
    let fetch = |offset: u64, cells: classic::Cells, shift: u32| {
        let start = payload.as_ptr().wrapping_add(offset as usize);
        cells.for_each(|cell| prefetch(start.wrapping_add((cell >> shift) as usize)));
    };
    let cells =
        |digest, most: u8| classic::cells(digest, geometry.cells, geometry.hashes.min(most));
    // Many arrays mean many fetches for each key, so those kinds look only a little way ahead.
    let soon = digests
        .get(index + 4)
        .filter(|_| payload.len() > CACHED_BYTES);
    match (geometry.kind, ahead.get(index), soon) {
        (Kind::Classic, Some(&digest), _) => fetch(0, cells(digest, 8), 3),
        (Kind::Counting, Some(&digest), _) => fetch(0, cells(digest, 8), 1),
        (Kind::Window, _, Some(&digest)) => {
            for generation in 0..geometry.generations {
                fetch(window::offset(geometry, generation), cells(digest, 8), 3);
            }
        }
        (Kind::Scalable, _, Some(&digest)) => {
            let mut end = 0;
            for layer in scalable::layers(payload) {
                end += layer.bytes();
                // An insert sets all its cells in the last layer. A query seldom passes a burst.
                let last = end == payload.len() as u64;
                let hashes = if last { layer.hashes } else { classic::BURST };
                if end > CACHED_BYTES as u64 {
                    fetch(
                        end - layer.cells / 8,
                        classic::cells(digest, layer.cells, hashes),
                        3,
                    );
                }
            }
        }
        _ => {}
    }
}

pub(crate) fn check_results(keys: &(impl Keys + ?Sized), results: &[bool]) -> Result<()> {
    if keys.count() == results.len() {
        Ok(())
    } else {
        Err(Error::InvalidBatch)
    }
}

impl<S: Storage> Filter<S> {
    /// [`contains`](Self::contains) for each key, and much faster. `results` must be as long as
    /// `keys`. A key that breaks the length rule is an error, and after an error every result is true.
    pub fn contains_batch(&self, keys: &(impl Keys + ?Sized), results: &mut [bool]) -> Result<()> {
        let outcome = check_results(keys, results).and_then(|()| {
            stream(
                keys,
                &self.hasher,
                self.kernel(),
                self.payload().len(),
                &mut |start, digests, ahead| {
                    self.contains_chunk(
                        digests,
                        ahead,
                        results.get_mut(start..).unwrap_or_default(),
                    )
                },
            )
        });
        if outcome.is_err() {
            results.fill(true);
        }
        outcome
    }

    fn contains_chunk(
        &self,
        digests: &[Digest],
        ahead: &[Digest],
        results: &mut [bool],
    ) -> Result<()> {
        let (geometry, payload) = (&self.geometry, self.payload());
        if geometry.kind == Kind::Blocked {
            let lines = payload.as_chunks().0;
            return self.kernel().run(blocked::Batch {
                hashes: geometry.hashes,
                lines,
                digests,
                ahead,
                results,
            });
        }
        for (i, (&digest, result)) in digests.iter().zip(results).enumerate() {
            fetch_cells(geometry, payload, [digests, ahead], i);
            *result = self.contains_any_kind(digest);
        }
        Ok(())
    }
}

impl<S: StorageMut> Filter<S> {
    /// [`insert`](Self::insert) for each key in turn, and much faster.
    ///
    /// If any key breaks the length rule, none is inserted. If a scalable filter cannot grow, the
    /// keys before that point stay inserted, and inserting them again does no harm.
    pub fn insert_batch(&mut self, keys: &(impl Keys + ?Sized)) -> Result<()> {
        stream(
            keys,
            &self.hasher.clone(),
            self.kernel(),
            self.payload().len(),
            &mut |_, digests, ahead| self.insert_chunk(digests, ahead, ()),
        )
    }

    /// Like [`insert_batch`](Self::insert_batch), and sets `new` to what `insert` says of each
    /// key. It must be as long as `keys`. After an error, keys that were not inserted read false.
    pub fn insert_batch_reporting(
        &mut self,
        keys: &(impl Keys + ?Sized),
        new: &mut [bool],
    ) -> Result<()> {
        new.fill(false);
        check_results(keys, new)?;
        stream(
            keys,
            &self.hasher.clone(),
            self.kernel(),
            self.payload().len(),
            &mut |start, digests, ahead| {
                self.insert_chunk(digests, ahead, new.get_mut(start..).unwrap_or_default())
            },
        )
    }

    fn insert_chunk(
        &mut self,
        digests: &[Digest],
        ahead: &[Digest],
        mut results: impl Results,
    ) -> Result<()> {
        if self.geometry.kind == Kind::Blocked {
            let (geometry, kernel) = (&self.geometry, self.kernel());
            let lines = self.storage.payload_mut().as_chunks_mut().0;
            return kernel.run(blocked::Batch {
                hashes: geometry.hashes,
                lines,
                digests,
                ahead,
                results,
            });
        }
        let places = results
            .places(0, digests.len())
            .ok_or(Error::InvalidBatch)?;
        for (i, (&digest, place)) in digests.iter().zip(places).enumerate() {
            fetch_cells(&self.geometry, self.payload(), [digests, ahead], i);
            place.put(self.insert_any_kind(digest)?);
        }
        Ok(())
    }
}
