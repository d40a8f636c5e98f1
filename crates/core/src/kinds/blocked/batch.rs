//! Probes of many digests, a group at a time.

use crate::arch::line::Line;
use crate::arch::{Backend, Job, line_index, prefetch};
use crate::base::error::{Error, Result};
use crate::batch::pipeline::{Chunk, Place, Results};
use crate::hash::Digest;
use crate::hash::words::{GROUP, WIDE, unrolled};
use crate::with_hashes;

/// Lines that a batch queries (`&[Line]`) or inserts into (`&mut [Line]`). There is at least one.
pub(crate) trait Lines: AsRef<[Line]> {
    /// The quickest way back to a line.
    type Spot: Copy;

    fn spot(&self, digest: Digest) -> Self::Spot;

    /// `spot`, which also starts to fetch the line.
    fn fetch(&self, digest: Digest) -> Self::Spot;

    fn probe(&mut self, cpu: impl Backend, spot: Self::Spot, digest: Digest, hashes: u8) -> bool;

    /// `probe` for each digest, at the spot that `spot` gives for its place in the group.
    #[inline(always)]
    fn probe_group(
        &mut self,
        cpu: impl Backend,
        spot: impl Fn(&Self, usize) -> Self::Spot,
        digests: &[Digest; GROUP],
        hashes: u8,
    ) -> [bool; GROUP] {
        // Every address comes before the first store, since some CPUs make later loads wait.
        let spots = unrolled(
            #[inline(always)]
            |i| spot(self, i),
        );
        unrolled(
            #[inline(always)]
            |i| self.probe(cpu, spots[i], digests[i], hashes),
        )
    }
}

impl<'a> Lines for &'a [Line] {
    type Spot = &'a Line;

    #[inline(always)]
    fn spot(&self, digest: Digest) -> &'a Line {
        let line = line_index(digest, self.len()).and_then(|index| self.get(index));
        line.unwrap_or(&[0xff; 64])
    }

    #[inline(always)]
    fn fetch(&self, digest: Digest) -> &'a Line {
        let line = self.spot(digest);
        prefetch(line);
        line
    }

    #[inline(always)]
    fn probe(&mut self, cpu: impl Backend, line: &Line, digest: Digest, hashes: u8) -> bool {
        cpu.contains(line, digest, hashes)
    }

    #[inline(always)]
    fn probe_group(
        &mut self,
        cpu: impl Backend,
        spot: impl Fn(&Self, usize) -> &'a Line,
        digests: &[Digest; GROUP],
        hashes: u8,
    ) -> [bool; GROUP] {
        cpu.contains_group(
            #[inline(always)]
            |i| spot(self, i),
            digests,
            hashes,
        )
    }
}

impl Lines for &mut [Line] {
    type Spot = usize;

    #[inline(always)]
    fn spot(&self, digest: Digest) -> usize {
        line_index(digest, self.len()).unwrap_or(0)
    }

    #[inline(always)]
    fn fetch(&self, digest: Digest) -> usize {
        fetched(self, self.spot(digest))
    }

    #[inline(always)]
    fn probe(&mut self, cpu: impl Backend, index: usize, digest: Digest, hashes: u8) -> bool {
        match self.get_mut(index) {
            Some(line) => cpu.insert(line, digest, hashes),
            None => false,
        }
    }
}

#[inline(always)]
fn fetched(lines: &[Line], index: usize) -> usize {
    prefetch(lines.as_ptr().wrapping_add(index));
    index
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
    type Spot = usize;

    #[inline(always)]
    fn spot(&self, digest: Digest) -> usize {
        line_index(digest, self.count).map_or(0, |index| index.wrapping_sub(self.first))
    }

    #[inline(always)]
    fn fetch(&self, digest: Digest) -> usize {
        fetched(self.lines, self.spot(digest))
    }

    #[inline(always)]
    fn probe(&mut self, cpu: impl Backend, index: usize, digest: Digest, hashes: u8) -> bool {
        self.lines.probe(cpu, index, digest, hashes)
    }
}

/// Digests to probe, and those whose lines to fetch meanwhile.
pub(super) struct Batch<'a, L, R> {
    pub(super) hashes: u8,
    pub(super) lines: L,
    pub(super) chunk: Chunk<'a>,
    /// Where the answers go: `&mut [bool]`, or `()` for none.
    pub(super) results: R,
}

impl<L: Lines, R: Results> Batch<'_, L, R> {
    #[inline(always)]
    fn probe_all(self, cpu: impl Backend, hashes: u8) -> Option<()> {
        let (mut lines, mut results) = (self.lines, self.results);
        let Chunk { digests, ahead } = self.chunk;
        lines.as_ref().first()?;
        let groups: &[[_; GROUP]] = if WIDE { digests.as_chunks().0 } else { &[] };
        let mut done = 0;
        for (group, later) in groups.iter().zip(ahead.as_chunks::<GROUP>().0) {
            for &digest in later {
                lines.fetch(digest);
            }
            let spot = |lines: &L, i: usize| lines.spot(group[i]);
            (results.group(done)?).put(lines.probe_group(cpu, spot, group, hashes));
            done += GROUP;
        }
        for &digest in ahead.get(done..)? {
            lines.fetch(digest);
        }
        for group in groups.get(done / GROUP..)? {
            let spot = |lines: &L, i: usize| lines.spot(group[i]);
            (results.group(done)?).put(lines.probe_group(cpu, spot, group, hashes));
            done += GROUP;
        }
        let rest = digests.get(done..)?;
        for (&digest, place) in rest.iter().zip(results.places(done, rest.len())?) {
            place.put(lines.probe(cpu, lines.spot(digest), digest, hashes));
        }
        Some(())
    }
}

impl<L: Lines, R: Results> Job for Batch<'_, L, R> {
    type Output = Result<()>;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> Result<()> {
        with_hashes!(self.hashes, |k| self.probe_all(cpu, k)).ok_or(Error::InvalidBatch)
    }
}
