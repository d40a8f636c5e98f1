//! Shares work among threads, where there are any.

use alloc::vec::Vec;

use super::memory::refill;
use crate::base::error::Result;

/// A thread is worth starting for this many digests.
const LEAST_SHARE: u64 = 1 << 14;
/// The tasks for each thread whose results are held at a time.
const ROUND: usize = 32;

/// The most threads to use, or 0 for one for each core.
#[derive(Clone, Copy, Default)]
pub(super) struct Threads(pub(super) usize);

impl Threads {
    /// As many as pay for work on `digests` digests.
    pub(super) fn for_digests(self, digests: u64) -> Self {
        let worth = usize::try_from(digests / LEAST_SHARE).unwrap_or(usize::MAX);
        Self(match self.0 {
            _ if worth < 2 => 1,
            #[cfg(feature = "std")]
            0 => std::thread::available_parallelism().map_or(1, |cores| worth.min(cores.get())),
            most => worth.min(most).clamp(1, 1024),
        })
    }

    /// Does `work` on each task, in any order. Each thread has its own scratch `S`.
    #[cfg(feature = "std")]
    pub(super) fn for_each<S: Default, T>(
        self,
        tasks: impl ExactSizeIterator<Item = T> + Send,
        work: impl Fn(&mut S, T) -> Result<()> + Sync,
    ) -> Result<()> {
        let threads = self.0.min(tasks.len());
        let tasks = std::sync::Mutex::new(tasks);
        let run = || {
            let mut scratch = S::default();
            core::iter::from_fn(|| tasks.lock().ok()?.next())
                .try_for_each(|task| work(&mut scratch, task))
        };
        if threads < 2 {
            return run();
        }
        std::thread::scope(|scope| {
            // A thread that cannot start leaves its share to the others.
            let helpers: Vec<_> = (1..threads)
                .map_while(|_| std::thread::Builder::new().spawn_scoped(scope, run).ok())
                .collect();
            helpers.into_iter().fold(run(), |outcome, helper| {
                outcome.and(
                    helper
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                )
            })
        })
    }

    #[cfg(not(feature = "std"))]
    pub(super) fn for_each<S: Default, T>(
        self,
        mut tasks: impl Iterator<Item = T>,
        work: impl Fn(&mut S, T) -> Result<()>,
    ) -> Result<()> {
        let mut scratch = S::default();
        tasks.try_for_each(|task| work(&mut scratch, task))
    }

    /// Does `work` on the numbers below `tasks`, and gives the results to `take` in order.
    pub(super) fn in_order<S: Default, T: Clone + Default + Send>(
        self,
        tasks: u32,
        work: impl Fn(&mut S, u32) -> Result<T> + Sync,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let (round, mut results) = (ROUND * self.0.max(1), Vec::new());
        for first in (0..tasks).step_by(round) {
            refill(&mut results, (tasks - first).min(round as u32) as usize)?;
            self.for_each(results.iter_mut().enumerate(), |scratch, (i, result)| {
                work(scratch, first + i as u32).map(|value| *result = value)
            })?;
            results.drain(..).try_for_each(&mut take)?;
        }
        Ok(())
    }
}
