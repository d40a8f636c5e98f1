//! Builds static filters. Digests are gathered and sorted, runs of shards are solved as pieces on
//! any thread, and the pieces are joined in order. So only the set of digests decides the bytes.

mod amend;
mod blocklist;
mod digests;
mod memory;
mod piece;
mod round;
mod shard;
mod sort;
#[cfg(feature = "std")]
mod spill;
mod threads;
mod writer;

use alloc::vec::Vec;
use core::fmt;

use self::digests::{Digests, Loaded};
use self::piece::{Piece, Solving};
pub use self::round::Round;
use self::shard::{Shard, Solver};
use self::threads::Threads;
use self::writer::Writer;
use crate::arch::Kernel;
use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::heap::Heap;
use crate::base::storage::Readable;
use crate::batch::keys::{Keys, are_integers};
use crate::batch::pipeline::{self, Chunk};
use crate::filter::Filter;
use crate::hash::Digest;
use crate::hash::hasher::Hasher;
use crate::hash::key::{Key, is_integer};
use crate::kinds::Static;
use crate::kinds::layout::Validate;
use crate::kinds::static_::batch::Batch;

/// The digests that are handled at a time.
const CHUNK: usize = 256;

/// Gathers a list's keys, and builds its [static](crate::Kind::Static) filter.
///
/// The bytes depend on the set of keys alone: not on order, repeats, threads or spilling.
///
/// ```
/// use bloomwire::{Builder, Hasher};
///
/// let mut builder = Builder::new(0.01, Hasher::default())?;
/// builder.insert_batch(&["lost-17", "lost-90"])?;
/// builder.exclude("issued-4")?;
/// let filter = builder.build()?;
/// assert!(filter.contains("lost-17"));
/// assert!(!filter.contains("issued-4")); // for certain
/// # Ok::<(), bloomwire::Error>(())
/// ```
pub struct Builder {
    rate: f64,
    hasher: Hasher,
    threads: Threads,
    members: Digests,
    excluded: Digests,
    /// Where to spill, and the memory for the digests that a part gets wrong.
    #[cfg(feature = "std")]
    spill: Option<(std::path::PathBuf, usize)>,
    conflict: Option<Digest>,
    /// What an amending builder keeps of the old filter.
    base: Option<Base>,
    /// What a filter of domains or addresses has beside its digests.
    listed: Option<blocklist::Listed>,
}

/// The two parts that every version of an amended list starts with.
struct Base {
    payload: Heap,
    columns: u32,
    keys: u64,
}

impl Builder {
    /// A builder with no keys, for a filter with false-positive rate `rate`.
    pub fn new(rate: f64, hasher: Hasher) -> Result<Self> {
        hasher.check()?;
        Round {
            rate,
            keys: 0,
            excluded: 0,
            passed: None,
        }
        .plan()?;
        Ok(Self {
            rate,
            hasher,
            threads: Threads::default(),
            members: Digests::default(),
            excluded: Digests::default(),
            #[cfg(feature = "std")]
            spill: None,
            conflict: None,
            base: None,
            listed: blocklist::Listed::of(&hasher)?,
        })
    }

    /// The hasher that the filter will have.
    pub const fn hasher(&self) -> &Hasher {
        &self.hasher
    }

    /// Limits the threads. The default, 0, is one for each core. Without `std` there is one.
    pub fn set_threads(&mut self, threads: usize) {
        self.threads = Threads(threads);
    }

    /// Keeps about `bytes` of digests in memory at most, and the rest in nameless files in
    /// `directory`. Without this, each key given takes 8 bytes of memory until the builder is dropped.
    #[cfg(feature = "std")]
    pub fn spill_to(&mut self, directory: impl AsRef<std::path::Path>, bytes: usize) -> Result<()> {
        let directory = directory.as_ref();
        self.members.spill_to(directory, bytes / 2)?;
        self.excluded.spill_to(directory, bytes / 4)?;
        self.spill = Some((directory.into(), bytes / 4));
        Ok(())
    }

    /// Sets the filter's length rule, for a caller that gives digests and learns it from the keys.
    pub fn set_key_length(&mut self, bytes: u16) {
        self.hasher = self.hasher.with_key_length(bytes);
    }

    fn admit(&self, key: impl Key) -> Result<Digest> {
        self.hasher.admit(is_integer(&key))?;
        self.hasher.digest(key)
    }

    /// Adds a key that must test present.
    pub fn insert(&mut self, key: impl Key) -> Result<()> {
        if let Some(outcome) = self.insert_entry(&key) {
            return outcome;
        }
        let digest = self.admit(key)?;
        self.members.extend([digest.0].into_iter(), self.threads)
    }

    /// [`insert`](Self::insert) for each key. If any breaks the length rule, none is added.
    pub fn insert_batch(&mut self, keys: &(impl Keys + ?Sized)) -> Result<()> {
        if self.reads_entries(keys) {
            return self.insert_entries(keys);
        }
        self.members.expect(keys.count())?;
        each_chunk(keys, &self.hasher, |digests| {
            self.members
                .extend(digests.iter().map(|digest| digest.0), self.threads)
        })
    }

    /// Adds a key that must test absent. One that was also inserted is an [`Error::Conflict`]: here,
    /// if all inserts came before the first exclusion and none was spilled, and else from `build`.
    pub fn exclude(&mut self, key: impl Key) -> Result<()> {
        if let Some(outcome) = self.exclude_entry(&key) {
            return outcome;
        }
        self.exclude_batch(&[self.admit(key)?])
    }

    /// [`exclude`](Self::exclude) for each key. If any breaks the length rule or is found to
    /// conflict, none is added.
    pub fn exclude_batch(&mut self, keys: &(impl Keys + ?Sized)) -> Result<()> {
        if self.reads_entries(keys) {
            return self.exclude_entries(keys);
        }
        // Only once, or inserts and exclusions in turn would each sort the members again.
        if self.excluded.most() == 0 {
            self.members.settle(self.threads)?;
        }
        each_chunk(keys, &self.hasher, |digests| {
            self.conflict = digests
                .iter()
                .copied()
                .find(|&digest| self.members.shows(digest));
            self.conflict.map_or(Ok(()), |_| Err(Error::Conflict))
        })?;
        each_chunk(keys, &self.hasher, |digests| {
            self.excluded
                .extend(digests.iter().map(|digest| digest.0), self.threads)
        })
    }

    /// Right after an [`Error::Conflict`], the digest of a key that is on both lists.
    pub const fn conflict(&self) -> Option<Digest> {
        self.conflict
    }

    /// Builds the filter, and tests every key of both lists against it. The builder keeps its keys,
    /// so it can take more and build again.
    pub fn build(&mut self) -> Result<Filter> {
        if self.listed.is_some() {
            return self.build_blocklist();
        }
        self.conflict = None;
        let lists = Round {
            rate: self.rate,
            keys: self.members.count(self.threads)?,
            excluded: self.excluded.count(self.threads)?,
            passed: None,
        };
        let mut conflict = None;
        let built = match &self.base {
            None => self.solve(lists, &mut conflict),
            Some(base) => self.amend(base, &lists, &mut conflict),
        };
        self.conflict = conflict;
        let (geometry, payload) = built?;
        self.verify(&geometry, payload.payload())?;
        Ok(Filter::assemble(geometry, self.hasher, payload))
    }

    /// A filter with no amendment.
    fn solve(&self, mut round: Round, conflict: &mut Option<Digest>) -> Result<(Geometry, Heap)> {
        let (mut payload, none) = (round.room()?, Digests::default());
        let mut end = self.write(&round, 0, [&self.members, &none], &mut payload, 0, conflict)?;
        if round.keys > 0 && round.excluded > 0 {
            let mut passed = self.scratch()?;
            self.mistakes(&payload.payload()[..end], false, &mut passed)?;
            round.passed = Some(passed.count(self.threads)?);
            end = self.write(
                &round,
                1,
                [&self.members, &passed],
                &mut payload,
                end,
                conflict,
            )?;
        }
        payload.truncate(end);
        Ok((round.geometry(end)?, payload))
    }

    /// Writes a round's part at `start`, and gives its end.
    fn write(
        &self,
        round: &Round,
        part: u8,
        [members, refused]: [&Digests; 2],
        payload: &mut Heap,
        start: usize,
        found: &mut Option<Digest>,
    ) -> Result<usize> {
        let plan = round.plan()?;
        let solve = |(solver, rooms): &mut (Solver, (Loaded, Loaded)), index| {
            let range = piece::digests(&plan, index);
            let digests = Shard {
                members: members.load(&range, &mut rooms.0)?,
                refused: refused.load(&range, &mut rooms.1)?,
                part,
            };
            // A digest on both lists is a mistake of the part before, so every conflict comes here.
            match digests.conflict() {
                None => Kernel::best()
                    .run(Solving {
                        solver,
                        plan: &plan,
                        index,
                        digests,
                    })
                    .map(|piece| (piece, None)),
                conflict => Ok((Piece::new(), conflict)),
            }
        };
        let mut writer = Writer::new(payload, start, part, plan);
        let threads = self.threads.for_digests(plan.rows);
        threads.in_order(piece::count(&plan), solve, |(piece, conflict)| {
            *found = conflict.map(Digest);
            conflict.map_or_else(|| writer.append(&piece), |_| Err(Error::Conflict))
        })?;
        writer.finish()
    }

    /// An empty set, which spills if the lists do.
    fn scratch(&self) -> Result<Digests> {
        #[cfg(feature = "std")]
        if let Some((directory, bytes)) = &self.spill {
            let mut digests = Digests::default();
            return digests.spill_to(directory, *bytes).map(|()| digests);
        }
        Ok(Digests::default())
    }

    /// Adds to `found` the digests that must give `answer` and do not, and counts them.
    fn mistakes(&self, payload: &[u8], answer: bool, found: &mut Digests) -> Result<u64> {
        let list = if answer {
            &self.members
        } else {
            &self.excluded
        };
        let mut count = 0;
        list.scan(
            self.threads,
            |digests| answering(!answer, payload, digests),
            |digests| {
                count += digests.len() as u64;
                found.extend(digests.into_iter(), self.threads)
            },
        )?;
        Ok(count)
    }

    /// Only faulty memory can make this fail.
    fn verify(&self, geometry: &Geometry, mut payload: &[u8]) -> Result<()> {
        Static::validate(geometry, &mut payload)?;
        for answer in [true, false] {
            if self.mistakes(payload, answer, &mut Digests::default())? > 0 {
                return Err(Error::Malformed);
            }
        }
        Ok(())
    }
}

fn each_chunk(
    keys: &(impl Keys + ?Sized),
    hasher: &Hasher,
    mut take: impl FnMut(&[Digest]) -> Result<()>,
) -> Result<()> {
    hasher.admit(are_integers(keys))?;
    hasher.check_batch(keys)?;
    pipeline::stream(keys, hasher, Kernel::best(), 0, &mut |_, chunk| {
        chunk.digests.chunks(CHUNK).try_for_each(&mut take)
    })
}

/// The digests for which a payload gives `answer`.
fn answering(answer: bool, payload: &[u8], all: &[u64]) -> Result<Vec<u64>> {
    let (mut found, mut digests, mut results) = (Vec::new(), [Digest(0); CHUNK], [false; CHUNK]);
    for some in all.chunks(CHUNK) {
        (digests.iter_mut().zip(some)).for_each(|(digest, &value)| *digest = Digest(value));
        let chunk = Chunk {
            digests: &digests[..some.len()],
            ahead: &[],
        };
        Kernel::best().run(Batch {
            payload,
            chunk,
            results: &mut results,
        })?;
        for (&digest, _) in some
            .iter()
            .zip(results)
            .filter(|&(_, result)| result == answer)
        {
            memory::push(&mut found, digest)?;
        }
    }
    Ok(found)
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("rate", &self.rate)
            .field("hasher", &self.hasher)
            .finish_non_exhaustive()
    }
}

#[test]
fn the_last_check_finds_a_key_on_the_wrong_side() {
    let built = |members: &[u64], excluded: &[u64]| {
        let mut builder = Builder::new(1e-6, Hasher::default()).unwrap();
        builder.insert_batch(members).unwrap();
        builder.exclude_batch(excluded).unwrap();
        (builder.build().unwrap(), builder)
    };
    let (_, builder) = built(&[1, 2], &[3]);
    let verify = |(filter, _): (Filter, _)| builder.verify(filter.geometry(), filter.payload());
    assert_eq!(verify(built(&[1, 2], &[])), Ok(()));
    assert_eq!(verify(built(&[1], &[])), Err(Error::Malformed));
    assert_eq!(verify(built(&[1, 2, 3], &[])), Err(Error::Malformed));
}
