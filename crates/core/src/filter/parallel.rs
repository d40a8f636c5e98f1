//! Building one filter on several threads, with no atomics and no copy of the filter.
//!
//! Keys go in rounds. First each thread hashes some, and sorts the work by the region of the
//! payload that it touches. Then the threads take a region at a time and do all its work, which
//! they find in cache. For one thread alone, the sorting costs about as much as it saves.

use std::ops::Range;
use std::sync::Mutex;
use std::thread;
use std::vec::Vec;

use super::Filter;
use crate::arch::{Kernel, prefetch};
use crate::base::error::Result;
use crate::base::geometry::Geometry;
use crate::base::heap::advise_huge_pages;
use crate::base::names::Ability;
use crate::base::storage::StorageMut;
use crate::base::types::{HashType, Insert};
use crate::batch::keys::Keys;
use crate::hash::{Digest, Hasher};
use crate::kinds::abilities::Scatter;

/// The most items of work in a round, at 8 bytes each.
const ROUND: usize = 1 << 22;
/// The lines in a region, at most, unless that would make too many to sort into.
const REGION_LINES: usize = 1 << 15;
const MOST_REGIONS: usize = 256;
/// A thread is worth starting for this many keys.
const LEAST_SHARE: usize = 1 << 13;
/// The keys hashed at a time.
const CHUNK: usize = 128;

/// What every thread knows.
#[derive(Clone, Copy)]
struct Build {
    geometry: Geometry,
    hasher: Hasher,
    kernel: Kernel,
    /// A region has 2^`shift` lines.
    shift: u32,
    regions: usize,
}

/// One thread's keys, and the work that it has sorted by region in this round.
struct Sorter {
    keys: Range<usize>,
    items: Vec<Digest>,
    /// The items that each region has room for.
    room: usize,
    /// Where each region's next item goes.
    ends: [usize; MOST_REGIONS],
}

impl Build {
    fn of(filter: &Filter<impl StorageMut, impl Insert, impl HashType>, threads: usize) -> Self {
        let lines = filter.payload().len().div_ceil(64);
        let region = (lines / (8 * threads)).clamp(1, REGION_LINES);
        let shift = region
            .max(lines.div_ceil(MOST_REGIONS))
            .next_power_of_two()
            .ilog2();
        Self {
            geometry: filter.geometry,
            hasher: filter.hasher,
            kernel: filter.kernel(),
            shift,
            regions: lines.div_ceil(1 << shift),
        }
    }

    /// The most items that a chunk of keys gives.
    fn chunk_items(&self) -> usize {
        CHUNK
            * with_kind!(
                self.geometry.kind,
                |L: Share| L::items(&self.geometry),
                unreachable!()
            )
    }

    /// A sorter for up to `most` items in a round, if there is the memory.
    fn sorter(&self, keys: Range<usize>, most: usize) -> Option<Sorter> {
        let wanted = keys
            .len()
            .div_ceil(CHUNK)
            .saturating_mul(self.chunk_items());
        // An odd number of cache lines, so that the regions' ends fall in different cache sets.
        let room = (wanted.min(most) / self.regions + 2 * self.chunk_items()) / 16 * 16 + 8;
        let mut items = Vec::new();
        items.try_reserve_exact(room * self.regions).ok()?;
        advise_huge_pages(items.spare_capacity_mut());
        items.resize(room * self.regions, Digest(0));
        Some(Sorter {
            keys,
            items,
            room,
            ends: [0; MOST_REGIONS],
        })
    }

    /// Sorts keys until they run out, or some region might have no room for the next chunk.
    fn sort(&self, keys: &(impl Keys + ?Sized), sorter: &mut Sorter) {
        let starts = (0..).step_by(sorter.room);
        (sorter.ends.iter_mut().zip(starts)).for_each(|(end, start)| *end = start);
        let mut digests = [Digest(0); CHUNK];
        loop {
            let fullest = (0..self.regions)
                .map(|region| sorter.work(region).len())
                .max();
            let chunks = (sorter.room - fullest.unwrap_or(0)) / self.chunk_items();
            if chunks == 0 || sorter.keys.is_empty() {
                return;
            }
            for start in sorter.keys.clone().step_by(CHUNK).take(chunks) {
                let digests = &mut digests[..sorter.keys.len().min(CHUNK)];
                keys.hash(&self.hasher, self.kernel, start, digests);
                sorter.keys.start += digests.len();
                self.scatter(digests, sorter);
            }
        }
    }

    #[inline(never)]
    fn scatter(&self, digests: &[Digest], sorter: &mut Sorter) {
        let (
            Self {
                geometry, shift, ..
            },
            items,
        ) = (*self, &mut sorter.items[..]);
        let mut push = |line: u64, item: Digest| {
            let end = &mut sorter.ends[(line >> shift) as usize % MOST_REGIONS];
            prefetch(items.as_ptr().wrapping_add(*end + 16));
            items[*end] = item;
            *end += 1;
        };
        with_kind!(
            geometry.kind,
            |L: Share| for &digest in digests {
                L::scatter(&geometry, digest, &mut push);
            },
            unreachable!()
        );
    }

    /// Does all the sorted work of one region.
    fn apply(&self, sorters: &[Sorter], region: usize, bytes: &mut [u8]) {
        let (geometry, first) = (&self.geometry, region << self.shift);
        for work in sorters.iter().map(|sorter| sorter.work(region)) {
            with_kind!(
                geometry.kind,
                |L: Share| L::gather(geometry, self.kernel, bytes, first, work),
                unreachable!()
            );
        }
    }
}

impl Sorter {
    fn work(&self, region: usize) -> &[Digest] {
        &self.items[region * self.room..self.ends[region]]
    }
}

/// Shares `tasks` among this thread and as many of `threads` − 1 more as will start.
fn in_parallel<T>(threads: usize, tasks: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
    let tasks = Mutex::new(tasks);
    let take = || tasks.lock().ok()?.next();
    let run = || std::iter::from_fn(take).for_each(&work);
    thread::scope(|scope| {
        for _ in 1..threads {
            let _ = thread::Builder::new().spawn_scoped(scope, run);
        }
        run();
    });
}

impl<S: StorageMut, K: Insert, H: HashType> Filter<S, K, H> {
    /// Like [`insert_batch`](Self::insert_batch), with the same bytes, on up to `threads` threads.
    /// It pays from a few hundred thousand keys. Kinds other than classic and blocked, where order
    /// can matter, use one thread. The work in flight takes up to about 32 MiB.
    pub fn insert_parallel(
        &mut self,
        keys: &(impl Keys + Sync + ?Sized),
        threads: usize,
    ) -> Result<()> {
        let threads = threads
            .min(keys.count() / LEAST_SHARE)
            .min(MOST_REGIONS / 4);
        if threads < 2 || self.is_blocklist() || !self.kind().supports(Ability::Share) {
            return self.insert_batch(keys);
        }
        self.admit_batch(keys)?;
        let (build, share) = (Build::of(self, threads), keys.count().div_ceil(threads));
        let shares = (0..keys.count())
            .step_by(share)
            .map(|start| start..keys.count().min(start + share));
        let sorters: Option<Vec<_>> = shares
            .map(|keys| build.sorter(keys, ROUND / threads))
            .collect();
        let Some(mut sorters) = sorters else {
            return self.insert_batch(keys);
        };
        while sorters.iter().any(|sorter| !sorter.keys.is_empty()) {
            in_parallel(threads, sorters.iter_mut(), |sorter| {
                build.sort(keys, sorter)
            });
            let regions = self
                .storage
                .payload_mut()
                .chunks_mut(64 << build.shift)
                .enumerate();
            in_parallel(threads, regions, |(region, bytes)| {
                build.apply(&sorters, region, bytes)
            });
        }
        Ok(())
    }
}
