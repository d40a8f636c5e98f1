//! Looking a fingerprint up.

use super::bits::{WINDOW, load, mask, window};
use super::shape::{HOMES, Shape};
use super::table::{Block, Table};
use crate::arch::{Backend, Runs, Select, apart, prefetch};
use crate::base::error::{Error, Result};
use crate::base::storage::Source;
use crate::batch::pipeline::Chunk;
use crate::hash::words::{Scalar, WIDE};

/// Whether there is the stack and the flash to ask about many keys at once.
const IN_STEPS: bool = WIDE && !cfg!(target_os = "none");

/// For each width of remainder, the lowest bit of each that a word holds.
static LANES: [u64; 64] = {
    let mut lanes = [0; 64];
    let mut at = 64;
    while at < 64 * 64 {
        let (width, bit) = (at / 64, at % 64);
        lanes[width] |= ((bit % width == 0) as u64) << bit;
        at += 1;
    }
    lanes
};

#[inline(always)]
fn fetch(source: &impl Source, offset: u64) {
    if let Some(payload) = source.address() {
        prefetch(payload.wrapping_add(offset as usize));
    }
}

/// The bit of a block that is a home's mark, with no branch on the data, if it is within the first
/// two words.
#[inline(always)]
fn mark(
    cpu: impl Backend,
    source: &mut impl Source,
    block: Block,
    home: u32,
) -> Result<Option<u32>> {
    let early = (!load(source, block.start)?).count_ones();
    let late = u32::from(home >= early);
    let marks = !load(source, block.start + 8 * u64::from(late))?;
    let within = cpu.select(marks, home.min(home.wrapping_sub(early)));
    Ok(within.map(|within| within + 64 * late))
}

/// The remainders of one home.
#[derive(Clone, Copy)]
pub(super) struct Run {
    /// The index in the block of the first.
    pub(super) first: u32,
    pub(super) len: u32,
}

impl Run {
    #[inline(always)]
    pub(super) fn of(
        cpu: impl Backend,
        source: &mut impl Source,
        block: Block,
        home: u32,
    ) -> Result<Self> {
        match Self::nearby(cpu, source, block, home)? {
            Some(run) if run.len < WINDOW && run.first + run.len <= block.fingerprints => Ok(run),
            _ => Self::anywhere(source, block, home),
        }
    }

    /// The run, with no branch on the data, if it starts within the block's first two words. Its
    /// length is right if it is below `WINDOW`.
    #[inline(always)]
    fn nearby(
        cpu: impl Backend,
        source: &mut impl Source,
        block: Block,
        home: u32,
    ) -> Result<Option<Self>> {
        match mark(cpu, source, block, home)? {
            Some(mark) => Self::after(source, block, home, mark).map(Some),
            None => Ok(None),
        }
    }

    /// The run that follows its home's mark, which is that bit of the block.
    #[inline(always)]
    fn after(source: &mut impl Source, block: Block, home: u32, mark: u32) -> Result<Self> {
        let len = window(source, block.start * 8 + u64::from(mark) + 1)?.trailing_ones();
        Ok(Self {
            first: mark.wrapping_sub(home),
            len,
        })
    }

    #[cfg_attr(not(target_os = "none"), cold, inline(never))]
    fn anywhere(source: &mut impl Source, block: Block, home: u32) -> Result<Self> {
        let (mut rank, mut first) = (home, None);
        let mut at = 0;
        while at <= HOMES + block.fingerprints {
            let marks = !window(source, block.start * 8 + u64::from(at))?;
            let Some(within) = Scalar.select(marks, rank) else {
                (at, rank) = (at + 64, rank - marks.count_ones());
                continue;
            };
            let before = at + within - home;
            match first {
                None => (first, rank) = (Some(before), rank + 1),
                Some(first) if before - 1 <= block.fingerprints => {
                    return Ok(Self {
                        first,
                        len: before - 1 - first,
                    });
                }
                Some(_) => break,
            }
        }
        Err(Error::Malformed)
    }

    /// The index of a remainder, or else the one that it would take.
    #[inline(always)]
    pub(super) fn search(
        self,
        source: &mut impl Source,
        block: Block,
        width: u32,
        remainder: u64,
    ) -> Result<Result<u32, u32>> {
        let mut place = self.first;
        for index in self.first..self.first + self.len {
            let held = window(source, block.remainder(index, width))? & mask(width);
            if held == remainder {
                return Ok(Ok(index));
            }
            place += u32::from(held < remainder);
        }
        Ok(Err(place))
    }
}

impl Table {
    #[inline(always)]
    pub(super) fn contains(
        &self,
        cpu: impl Backend,
        source: &mut impl Source,
        digest: u64,
    ) -> Result<bool> {
        let block = self.block(source, self.index(digest))?;
        if WIDE && let Some(run) = Run::nearby(cpu, source, block, self.home(digest))? {
            let held = window(source, block.remainder(run.first, self.shape.width))?;
            if let (found, true) = self.is_among(held, run.len, digest) {
                return Ok(found);
            }
        }
        self.contains_slowly(source, digest)
    }

    /// Whether the digest's remainder is among the first `len` of a window, and whether the window
    /// is long enough to tell.
    #[inline(always)]
    fn is_among(&self, held: u64, len: u32, digest: u64) -> (bool, bool) {
        // Subtracting 1 from each lane borrows first in the lowest that is equal.
        let width = self.shape.width;
        let lanes = LANES[width as usize % 64];
        let differences = held ^ self.remainder(digest).wrapping_mul(lanes);
        let equal = differences.wrapping_sub(lanes) & !differences & lanes << (width - 1);
        let (found, end) = (equal.trailing_zeros(), len * width);
        (found < end, found.min(end) < WINDOW)
    }

    /// What a kernel's `look_up` does, for CPUs that have none. Each step is done for all the keys
    /// before the next, since a whole query is a longer chain than a CPU can overlap with another.
    #[inline(always)]
    fn look_up(
        self,
        cpu: impl Backend,
        mut payload: &[u8],
        Chunk { digests, ahead }: Chunk<'_>,
        results: &mut [bool],
    ) -> Option<u64> {
        let (source, count) = (&mut payload, digests.len().min(results.len()).min(64));
        // Each step fetches its own line for a later key, so that memory is never idle.
        let fetch = |source: &&[u8], i: usize, step: usize| {
            if let Some(later) = ahead.get(i) {
                fetch(source, self.offsets(later.0)[step]);
            }
        };
        let (mut blocks, mut marks) = ([Block::EMPTY; 64], [0; 64]);
        for i in 0..count {
            fetch(source, i, 0);
            blocks[i] = self.block(source, self.index(digests[i].0)).ok()?;
        }
        let mut unsure = 0;
        for i in 0..count {
            fetch(source, i, 1);
            match mark(cpu, source, blocks[i], self.home(digests[i].0)).ok()? {
                Some(mark) => marks[i] = mark,
                None => unsure |= 1 << i,
            }
        }
        let (mut held, mut lens) = ([0; 64], [0; 64]);
        for i in 0..count {
            fetch(source, i, 2);
            let (block, home) = (blocks[i], self.home(digests[i].0));
            let run = Run::after(source, block, home, marks[i].max(home)).ok()?;
            held[i] = window(source, block.remainder(run.first, self.shape.width)).ok()?;
            lens[i] = run.len;
        }
        for i in 0..count {
            let is_sure;
            (results[i], is_sure) = self.is_among(apart(held[i]), lens[i], digests[i].0);
            if !is_sure {
                unsure |= 1 << i;
            }
        }
        Some(unsure)
    }

    #[cfg_attr(not(target_os = "none"), cold, inline(never))]
    fn contains_slowly(&self, source: &mut impl Source, digest: u64) -> Result<bool> {
        let block = self.block(source, self.index(digest))?;
        let run = Run::anywhere(source, block, self.home(digest))?;
        Ok(run
            .search(source, block, self.shape.width, self.remainder(digest))?
            .is_ok())
    }

    /// `contains` for up to 64 digests, while as many later ones are fetched for.
    #[inline(always)]
    pub(super) fn contains_each(
        &self,
        cpu: impl Backend,
        mut payload: &[u8],
        chunk: Chunk<'_>,
        results: &mut [bool],
    ) -> Result<()> {
        let Chunk { digests, ahead } = chunk;
        let Shape {
            level,
            width,
            stride,
        } = self.shape;
        let (area, directory, lanes) = (self.area, self.directory, LANES[width as usize % 64]);
        let runs = Runs {
            payload,
            area,
            directory,
            level,
            width,
            stride,
            lanes,
        };
        let (unsure, fetched) = match cpu.look_up(&runs, digests, results) {
            None if IN_STEPS => (self.look_up(cpu, payload, chunk, results), digests.len()),
            unsure => (unsure, 0),
        };
        for later in ahead.iter().skip(fetched) {
            self.fetch(&payload, later.0);
        }
        let mut unsure = unsure.unwrap_or(u64::MAX);
        while let index = unsure.trailing_zeros() as usize
            && let (Some(digest), Some(result)) = (digests.get(index), results.get_mut(index))
        {
            *result = self.contains(cpu, &mut payload, digest.0)?;
            unsure &= unsure - 1;
        }
        Ok(())
    }

    /// Where a query will read its directory line, its marks and its remainders, if its block has
    /// not been pushed.
    #[inline(always)]
    fn offsets(&self, digest: u64) -> [u64; 3] {
        let index = self.index(digest);
        let remainders = self.shape.place(1) * 3 / 4 * u64::from(self.home(digest));
        [
            self.line_offset(index),
            self.place(index) + 8,
            self.place(index) + 16 + remainders / u64::from(HOMES),
        ]
    }

    /// Starts to fetch what a query will read.
    #[inline(always)]
    pub(super) fn fetch(&self, source: &impl Source, digest: u64) {
        for offset in self.offsets(digest) {
            fetch(source, offset);
        }
    }

    /// Likewise for an insert, which moves most of the block.
    #[inline(always)]
    pub(super) fn fetch_block(&self, source: &impl Source, digest: u64) {
        let index = self.index(digest);
        fetch(source, self.line_offset(index));
        for line in 0..4 {
            fetch(source, self.place(index) + 64 * line);
        }
    }
}
