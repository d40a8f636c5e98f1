//! A set of digests of any size, which is read back in order, a range at a time.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use super::memory::{push, reserve, resize};
use super::sort::{Sorter, within};
#[cfg(feature = "std")]
use super::spill::Spill;
use super::threads::Threads;
use crate::base::error::Result;
use crate::hash::Digest;

/// The digests that a thread takes at a time, about. They should fit in its core's cache.
const TASK: u64 = 1 << 16;
const BUCKETS: usize = 256;

#[inline(always)]
fn bucket(digest: u64) -> usize {
    (digest >> (u64::BITS - BUCKETS.ilog2())) as usize
}

#[derive(Default)]
pub(super) struct Digests {
    /// By their top bits. There are none before the first digest.
    buckets: Vec<Vec<u64>>,
    /// Whether a bucket may be out of order or have repeats.
    unsettled: bool,
    held: usize,
    /// A file, and how many digests are held before they go there.
    #[cfg(feature = "std")]
    spill: Option<(Spill, usize)>,
}

/// One thread's room for a range of digests.
#[derive(Default)]
pub(super) struct Loaded {
    digests: Vec<u64>,
    #[cfg(feature = "std")]
    sorter: Sorter,
}

impl Digests {
    /// Holds at most about `bytes` from now on. A set keeps the first file that it is given.
    #[cfg(feature = "std")]
    pub(super) fn spill_to(&mut self, directory: &std::path::Path, bytes: usize) -> Result<()> {
        let fresh = Spill::new(directory)?;
        let spill = self.spill.take().map_or(fresh, |(spill, _)| spill);
        self.spill = Some((spill, (bytes / size_of::<u64>()).max(1 << 12)));
        Ok(())
    }

    fn spilled(&self) -> u64 {
        #[cfg(feature = "std")]
        if let Some((spill, _)) = &self.spill {
            return spill.len();
        }
        0
    }

    /// The number of digests, where a repeat may count again.
    pub(super) fn most(&self) -> u64 {
        self.held as u64 + self.spilled()
    }

    /// Makes room for a large batch, which spares each bucket from growing step by step.
    pub(super) fn expect(&mut self, count: usize) -> Result<()> {
        #[cfg(feature = "std")]
        if self.spill.is_some() {
            return Ok(());
        }
        if count as u64 >= TASK {
            let share = count / BUCKETS;
            resize(&mut self.buckets, BUCKETS)?;
            for bucket in &mut self.buckets {
                reserve(bucket, share + 4 * share.isqrt())?;
            }
        }
        Ok(())
    }

    pub(super) fn extend(
        &mut self,
        digests: impl ExactSizeIterator<Item = u64>,
        threads: Threads,
    ) -> Result<()> {
        #[cfg(feature = "std")]
        if self
            .spill
            .as_ref()
            .is_some_and(|(_, most)| self.held >= *most)
        {
            self.write_run(threads)?;
        }
        let _ = threads;
        resize(&mut self.buckets, BUCKETS)?;
        self.unsettled |= digests.len() > 0;
        self.held += digests.len();
        let buckets = &mut self.buckets[..BUCKETS];
        for digest in digests {
            push(&mut buckets[bucket(digest)], digest)?;
        }
        Ok(())
    }

    #[cfg(feature = "std")]
    fn write_run(&mut self, threads: Threads) -> Result<()> {
        self.sort(threads)?;
        if let Some((spill, _)) = &mut self.spill {
            spill.write(&self.buckets)?;
            self.buckets.iter_mut().for_each(Vec::clear);
            self.held = 0;
        }
        Ok(())
    }

    fn sort(&mut self, threads: Threads) -> Result<()> {
        if self.unsettled {
            let threads = threads.for_digests(self.held as u64);
            threads.for_each(self.buckets.iter_mut(), Sorter::distinct)?;
            (self.held, self.unsettled) = (self.buckets.iter().map(Vec::len).sum(), false);
        }
        Ok(())
    }

    /// Makes the set ready to be read. If part of it is in the file, all of it goes there.
    pub(super) fn settle(&mut self, threads: Threads) -> Result<()> {
        #[cfg(feature = "std")]
        if self.spilled() > 0 && self.held > 0 {
            self.write_run(threads)?;
            self.buckets = Vec::new();
        }
        self.sort(threads)
    }

    /// Whether the digest is in the set, as far as memory shows at once.
    pub(super) fn shows(&self, digest: Digest) -> bool {
        let bucket = self
            .buckets
            .get(bucket(digest.0))
            .filter(|_| !self.unsettled);
        bucket.is_some_and(|bucket| bucket.binary_search(&digest.0).is_ok())
    }

    /// A settled set's distinct digests in `range`, rising.
    pub(super) fn load<'a>(
        &self,
        range: &RangeInclusive<u64>,
        room: &'a mut Loaded,
    ) -> Result<&'a [u64]> {
        let digests = &mut room.digests;
        digests.clear();
        let buckets = self
            .buckets
            .get(bucket(*range.start())..=bucket(*range.end()));
        for bucket in buckets.unwrap_or_default() {
            let wanted = &bucket[within(bucket, range)];
            reserve(digests, wanted.len())?;
            digests.extend_from_slice(wanted);
        }
        #[cfg(feature = "std")]
        if let Some((spill, _)) = &self.spill {
            // Runs may all repeat each other, so repeats are dropped before they pile up.
            let mut most = 4 * TASK as usize;
            spill.read(range, digests, |digests| {
                if digests.len() > most {
                    room.sorter.distinct(digests)?;
                    most = most.max(2 * digests.len());
                }
                Ok(())
            })?;
            room.sorter.distinct(digests)?;
        }
        Ok(digests)
    }

    /// Does `work` on all of a settled set, range by range, and gives the results to `take` in order.
    pub(super) fn scan<T: Clone + Default + Send>(
        &self,
        threads: Threads,
        work: impl Fn(&[u64]) -> Result<T> + Sync,
        take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let tasks = u32::try_from(self.most().div_ceil(TASK)).unwrap_or(u32::MAX);
        let edge = |task: u32| (u128::from(task) << 64) / u128::from(tasks);
        let work = |room: &mut Loaded, task| {
            work(self.load(&(edge(task) as u64..=(edge(task + 1) - 1) as u64), room)?)
        };
        threads.for_digests(self.most()).in_order(tasks, work, take)
    }

    /// Settles the set, and counts its distinct digests.
    pub(super) fn count(&mut self, threads: Threads) -> Result<u64> {
        self.settle(threads)?;
        let mut count = self.held as u64;
        if self.spilled() > 0 {
            let add = |more| {
                count += more;
                Ok(())
            };
            self.scan(threads, |digests| Ok(digests.len() as u64), add)?;
        }
        Ok(count)
    }
}
