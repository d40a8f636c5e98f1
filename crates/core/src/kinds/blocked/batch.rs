//! Probes of many digests, a group at a time.

use super::USUAL_HASHES;
use crate::arch::line::{Line, with_hashes};
use crate::arch::{Backend, Job, apart, line_index, prefetch, reloaded};
use crate::base::error::{Error, Result};
use crate::batch::keys::Keys;
use crate::batch::pipeline::{self, Chunk, Place, Results};
use crate::hash::function::{Function, Keying};
use crate::hash::words::{GROUP, WIDE, unrolled};
use crate::hash::{Digest, Mix64};

/// Lines that a batch queries (`&[Line]`) or inserts into (`&mut [Line]`). There is at least one.
pub(crate) trait Lines: AsRef<[Line]> {
    #[inline(always)]
    fn index(&self, digest: Digest) -> usize {
        line_index(digest, self.as_ref().len()).unwrap_or(0)
    }

    fn probe(&mut self, cpu: impl Backend, index: usize, digest: Digest, hashes: u8) -> bool;

    /// `probe` for each digest, after `fetch` for its place. Eight fetches in a row would be slower.
    #[inline(always)]
    fn probe_group(
        &mut self,
        cpu: impl Backend,
        digests: &[Digest; GROUP],
        hashes: u8,
        fetch: impl Fn(&Self, usize),
    ) -> [bool; GROUP] {
        // Every address comes before the first store, since some CPUs make later loads wait.
        let indexes = unrolled(
            #[inline(always)]
            |i| self.index(digests[i]),
        );
        unrolled(
            #[inline(always)]
            |i| {
                fetch(self, i);
                self.probe(cpu, indexes[i], reloaded(&digests[i]), hashes)
            },
        )
    }
}

/// What a query reads if there are no lines, so that it cannot answer "absent".
const FULL: &Line = &[0xff; 64];

impl Lines for &[Line] {
    #[inline(always)]
    fn probe(&mut self, cpu: impl Backend, index: usize, digest: Digest, hashes: u8) -> bool {
        cpu.contains(self.get(index).unwrap_or(FULL), digest, hashes)
    }

    #[inline(always)]
    fn probe_group(
        &mut self,
        cpu: impl Backend,
        digests: &[Digest; GROUP],
        hashes: u8,
        fetch: impl Fn(&Self, usize),
    ) -> [bool; GROUP] {
        let lines = *self;
        cpu.contains_group(
            #[inline(always)]
            |i| {
                fetch(&lines, i);
                lines.get(lines.index(digests[i])).unwrap_or(FULL)
            },
            digests,
            hashes,
        )
    }
}

impl Lines for &mut [Line] {
    #[inline(always)]
    fn probe(&mut self, cpu: impl Backend, index: usize, digest: Digest, hashes: u8) -> bool {
        match self.get_mut(index) {
            Some(line) => cpu.insert(line, digest, hashes),
            None => false,
        }
    }
}

/// Some of a filter's `count` lines, to insert into.
#[cfg(feature = "std")]
pub(super) struct Region<'a> {
    pub(super) lines: &'a mut [Line],
    pub(super) first: usize,
    pub(super) count: usize,
}

#[cfg(feature = "std")]
impl AsRef<[Line]> for Region<'_> {
    #[inline(always)]
    fn as_ref(&self) -> &[Line] {
        self.lines
    }
}

#[cfg(feature = "std")]
impl Lines for Region<'_> {
    #[inline(always)]
    fn index(&self, digest: Digest) -> usize {
        line_index(digest, self.count).map_or(0, |index| index.wrapping_sub(self.first))
    }

    #[inline(always)]
    fn probe(&mut self, cpu: impl Backend, index: usize, digest: Digest, hashes: u8) -> bool {
        self.lines.probe(cpu, index, digest, hashes)
    }
}

/// Fetches for a chunk's later digests, and probes its present ones. Their answers go from `done` on.
#[inline(always)]
fn probe_chunk(
    cpu: impl Backend,
    hashes: u8,
    lines: &mut impl Lines,
    Chunk { digests, ahead }: Chunk<'_>,
    results: &mut impl Results,
    mut done: usize,
) -> Option<()> {
    lines.as_ref().first()?;
    let start = lines.as_ref().as_ptr();
    let (groups, rest): (&[[_; GROUP]], _) = if WIDE {
        digests.as_chunks()
    } else {
        (&[], digests)
    };
    let mut ahead = ahead;
    for group in groups {
        let answers = if let Some((later, rest)) = ahead.split_first_chunk::<GROUP>() {
            ahead = rest;
            lines.probe_group(
                cpu,
                group,
                hashes,
                #[inline(always)]
                |lines, i| prefetch(start.wrapping_add(lines.index(later[i]))),
            )
        } else {
            lines.probe_group(cpu, group, hashes, |_, _| {})
        };
        results.group(done)?.put(answers);
        done += GROUP;
    }
    for &digest in ahead {
        prefetch(start.wrapping_add(lines.index(digest)));
    }
    for (&digest, place) in rest.iter().zip(results.places(done, rest.len())?) {
        place.put(lines.probe(cpu, lines.index(digest), digest, hashes));
    }
    Some(())
}

/// One turn of the pipeline.
pub(super) struct Batch<'a, L, R> {
    pub(super) hashes: u8,
    pub(super) lines: L,
    pub(super) chunk: Chunk<'a>,
    /// Where the answers go: `&mut [bool]`, or `()` for none.
    pub(super) results: R,
}

impl<L: Lines, R: Results> Job for Batch<'_, L, R> {
    type Output = Result<()>;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> Result<()> {
        let Self {
            hashes,
            mut lines,
            chunk,
            mut results,
        } = self;
        with_hashes!(hashes, |k| probe_chunk(
            cpu,
            k,
            &mut lines,
            chunk,
            &mut results,
            0
        ))
        .ok_or(Error::InvalidBatch)
    }
}

/// The whole pipeline, compiled in one piece for integers under mix64 and the usual hash count.
///
/// That hash is so short that calls between the stages would show.
pub(crate) struct Integers<'a, B: ?Sized, L, R> {
    pub(crate) keying: Keying,
    pub(crate) lines: L,
    pub(crate) keys: &'a B,
    pub(crate) results: R,
}

impl<B: Keys + ?Sized, L: Lines, R: Results> Job for Integers<'_, B, L, R> {
    type Output = Result<()>;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> Result<()> {
        let Self {
            keying,
            mut lines,
            keys,
            mut results,
        } = self;
        // With short turns, the scalar units hash one group while the vector units probe another.
        let step = match cpu.mixes_in_vectors() {
            true => pipeline::SHORT_CHUNK,
            false => pipeline::SHORT_CHUNK.min(GROUP),
        };
        pipeline::run(
            keys.count(),
            step,
            size_of_val(lines.as_ref()),
            #[inline(always)]
            |start, digests| {
                let (groups, rest) = digests.as_chunks_mut::<GROUP>();
                for (index, digests) in groups.iter_mut().enumerate() {
                    // As a `Result`, the keys would be copied in the pieces of an `Error`.
                    let Some(group) = keys.group::<GROUP>(start + index * GROUP) else {
                        return Err(Error::InvalidBatch);
                    };
                    *digests = match cpu.hash::<Mix64>(&keying, &group) {
                        Some(hashed) => hashed.hashes.map(Digest),
                        None => unrolled(
                            #[inline(always)]
                            |i| Digest(apart(Mix64::hash(&keying, group[i].as_ref()))),
                        ),
                    };
                }
                for (at, digest) in (start + groups.len() * GROUP..).zip(rest) {
                    let [key] = keys.group(at).ok_or(Error::InvalidBatch)?;
                    digest.0 = Mix64::hash(&keying, key.as_ref());
                }
                Ok(())
            },
            #[inline(always)]
            |start, chunk| {
                probe_chunk(cpu, USUAL_HASHES, &mut lines, chunk, &mut results, start)
                    .ok_or(Error::InvalidBatch)
            },
        )
    }
}
