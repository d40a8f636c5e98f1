//! Building one filter on several threads, without atomics or a copy of the filter for each.
//!
//! Keys go in rounds. First each thread hashes a share of them, and sorts the work by which
//! thread owns the line that it touches. Then each thread does the work for its own lines.

use std::thread;
use std::vec;
use std::vec::Vec;

use super::Filter;
use super::batch::stream;
use crate::kinds::{blocked, classic, mulhi};
use crate::{Digest, Geometry, Keys, Kind, Result, StorageMut};

/// The items of work that all threads together sort in a round, at 8 bytes each.
const ROUND: usize = 1 << 20;
/// A thread is worth starting for this many keys.
const LEAST_SHARE: usize = 1 << 13;

/// Splits lines evenly among threads, with no division for each key.
#[derive(Clone, Copy)]
struct Owners {
    scale: u64,
}

impl Owners {
    fn of(self, line: u64) -> usize {
        mulhi(line, self.scale) as usize
    }

    fn first_line(self, owner: usize) -> usize {
        ((owner as u128) << 64).div_ceil(self.scale.into()) as usize
    }
}

/// Runs `work` on every task at once, the first on this thread.
fn in_parallel<T: Send>(mut tasks: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
    thread::scope(|scope| {
        let (first, work) = (tasks.next(), &work);
        for task in tasks {
            scope.spawn(move || work(task));
        }
        first.map(work);
    });
}

/// Adds a digest's work to its owners' lists: the digest if blocked, or else each of its cells.
#[inline]
fn sort(geometry: &Geometry, owners: Owners, digests: &[Digest], lists: &mut [Vec<Digest>]) {
    for &digest in digests {
        if geometry.kind == Kind::Blocked {
            lists[owners.of(blocked::line_of(digest, geometry))].push(digest);
        } else {
            for cell in classic::cells(digest, geometry.cells, geometry.hashes) {
                lists[owners.of(cell / blocked::LINE_BITS)].push(Digest(cell));
            }
        }
    }
}

impl<S: StorageMut> Filter<S> {
    /// Like [`insert_batch`](Self::insert_batch), with the same bytes, on up to `threads` threads.
    /// It pays from a few hundred thousand keys. Kinds other than classic and blocked, where order
    /// can matter, use one thread. The work in flight takes about 16 MiB.
    pub fn insert_parallel(
        &mut self,
        keys: &(impl Keys + Sync + ?Sized),
        threads: usize,
    ) -> Result<()> {
        let (geometry, hasher, kernel) = (self.geometry, self.hasher, self.kernel());
        let lines = self.payload().len().div_ceil(64);
        let threads = threads
            .min(keys.count() / LEAST_SHARE)
            .min(ROUND / LEAST_SHARE)
            .min(lines / 2);
        if threads < 2 || !matches!(geometry.kind, Kind::Blocked | Kind::Classic) {
            return self.insert_batch(keys);
        }
        hasher.check_batch(keys)?;
        let owners = Owners {
            scale: (((threads as u128) << 64) / lines as u128) as u64,
        };
        let share = ROUND
            / threads
            / if geometry.kind == Kind::Blocked {
                1
            } else {
                geometry.hashes.into()
            };
        let mut sorted = vec![vec![Vec::new(); threads]; threads];

        for round in (0..keys.count()).step_by(share * threads) {
            in_parallel(sorted.iter_mut().enumerate(), |(thread, lists)| {
                lists.iter_mut().for_each(Vec::clear);
                let first = round + thread * share;
                let end = keys.count().min(first + share);
                let mut digests = [Digest(0); 256];
                for start in (first..end).step_by(digests.len()) {
                    let digests = &mut digests[..(end - start).min(256)];
                    keys.hash(&hasher, kernel, start, digests);
                    sort(&geometry, owners, digests, lists);
                }
            });

            let mut rest = self.storage.payload_mut();
            let regions = (0..threads).map(|owner| {
                let len = (owners.first_line(owner + 1) - owners.first_line(owner)) * 64;
                (
                    owner,
                    rest.split_off_mut(..len.min(rest.len()))
                        .unwrap_or_default(),
                )
            });
            in_parallel(regions, |(owner, region)| {
                let first_line = owners.first_line(owner);
                for work in sorted.iter().map(|lists| &lists[owner]) {
                    // Neither call can fail: the work is hashed already, and lies in this region.
                    let _ = if geometry.kind == Kind::Blocked {
                        stream(
                            work,
                            &hasher,
                            kernel,
                            region.len(),
                            &mut |_, digests, ahead| {
                                let (geometry, lines) = (&geometry, region.as_chunks_mut().0);
                                kernel.run(blocked::Batch {
                                    geometry,
                                    lines,
                                    first_line,
                                    digests,
                                    ahead,
                                    results: (),
                                });
                                Ok(())
                            },
                        )
                    } else {
                        let first_cell = first_line as u64 * blocked::LINE_BITS;
                        classic::insert(region, work.iter().map(|cell| cell.0 - first_cell))
                            .map(drop)
                    };
                }
            });
        }
        Ok(())
    }
}
