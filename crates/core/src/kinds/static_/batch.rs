//! Many queries. Each step is a loop over a group of keys with no branch on a key, so that the
//! compiler does it a vector of keys at a time.

use super::amendment::FIRST_PART;
use super::part::{Band, Part, Shard};
use super::probe::{SMALL, Single, reach};
use crate::arch::{Backend, Job, prefetch};
use crate::base::error::{Error, Result};
use crate::batch::pipeline::Chunk;
use crate::hash::Digest;

/// The keys whose bands are found before any is probed.
const GROUP: usize = 64;
/// Up to this size, a payload is near enough that finding bands twice, to fetch them, does not pay.
const NEAR_BYTES: usize = 8 << 20;

pub(crate) struct Batch<'a> {
    pub(crate) payload: &'a [u8],
    pub(crate) chunk: Chunk<'a>,
    pub(crate) results: &'a mut [bool],
}

impl Job for Batch<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> Result<()> {
        let (mut payload, Chunk { digests, ahead }) = (self.payload, self.chunk);
        if SMALL {
            for (&digest, result) in digests.iter().zip(self.results) {
                *result = Single(&mut payload, digest).run(cpu)?;
            }
            return Ok(());
        }
        let ahead = if payload.len() > NEAR_BYTES {
            ahead
        } else {
            &[]
        };
        let (mut ahead, mut groups) = (ahead.chunks(GROUP), digests.chunks(GROUP));
        let (mut results, mut bands) = (self.results.chunks_mut(GROUP), Bands::new());
        while ahead.len() + groups.len() > 0 {
            let group = groups.next().unwrap_or_default();
            let later = ahead.next().unwrap_or_default();
            let (mut reversed, mut passes) = ([false; GROUP], [true; GROUP]);
            let mut next = Some(Part::read(&mut payload, 0, 0)?);
            while let Some(part) = next {
                if part.number == FIRST_PART {
                    (reversed, passes) = (passes, [true; GROUP]);
                }
                bands.narrow_down(cpu, payload, &part, (group, later), &mut passes)?;
                next = part.next(&mut payload)?;
            }
            let results = results.next().unwrap_or_default();
            for (i, result) in (0..group.len().min(GROUP)).zip(results) {
                *result = passes[i] != reversed[i];
            }
        }
        Ok(())
    }
}

/// A group's table entries, and then its bands.
#[repr(align(64))]
struct Bands {
    entries: [[u64; GROUP]; 2],
    /// Of the two blocks.
    offsets: [[u64; GROUP]; 2],
    masks: [[u64; GROUP]; 2],
    /// A bit for each column that has yet to give the row's bit.
    wrong: [u64; GROUP],
    /// A bit for each column of the block.
    columns: [u64; GROUP],
    /// The first block of each key of a later group.
    later: [u64; GROUP],
}

impl Bands {
    #[inline(always)]
    fn new() -> Self {
        Self {
            entries: [[0; GROUP]; 2],
            offsets: [[0; GROUP]; 2],
            masks: [[0; GROUP]; 2],
            wrong: [0; GROUP],
            columns: [0; GROUP],
            later: [0; GROUP],
        }
    }

    /// Gives each digest's shard and band to `take`.
    #[inline(always)]
    fn find(
        &mut self,
        mut payload: &[u8],
        part: &Part,
        group: &[Digest],
        mut take: impl FnMut(&mut Self, usize, Shard, Band),
    ) -> Result<()> {
        for (i, digest) in (0..GROUP).zip(group) {
            [self.entries[0][i], self.entries[1][i]] = part.entries_of(&mut payload, digest.0)?;
        }
        let mut sound = true;
        for (i, digest) in (0..GROUP).zip(group) {
            let (shard, fits) = part.decode([self.entries[0][i], self.entries[1][i]]);
            sound &= fits;
            take(self, i, shard, part.band(shard, digest.0));
        }
        sound.then_some(()).ok_or(Error::Malformed)
    }

    /// Clears `passes` for each digest of a group that a part refuses. The blocks of a later key
    /// are fetched at each probe, so that memory is never idle.
    #[inline(always)]
    fn narrow_down(
        &mut self,
        cpu: impl Backend,
        payload: &[u8],
        part: &Part,
        (group, later): (&[Digest], &[Digest]),
        passes: &mut [bool; GROUP],
    ) -> Result<()> {
        if part.end() > payload.len() as u64 {
            return Err(Error::Truncated);
        }
        self.find(
            payload,
            part,
            later,
            #[inline(always)]
            |bands, i, _, band| bands.later[i] = band.offset,
        )?;
        let mut widest = 0;
        self.find(
            payload,
            part,
            group,
            #[inline(always)]
            |bands, i, shard, band| {
                bands.offsets[0][i] = band.offset;
                bands.offsets[1][i] = band.offset + 8 * u64::from(band.columns);
                [bands.masks[0][i], bands.masks[1][i]] = band.masks;
                bands.wrong[i] = band.row.0;
                bands.columns[i] = !u64::MAX.unbounded_shl(band.columns);
                widest |= bands.columns[i];
                passes[i] &= shard.slots != 0;
            },
        )?;

        // At a rate that is a power of two, only the last blocks are wide.
        let span = reach(part.columns + u32::from(part.blocks - part.narrow > 2));
        let (count, fetches) = (group.len().min(GROUP), later.len().min(GROUP));
        let both = count.min(fetches);
        (both..fetches).for_each(|i| fetch(payload, self.later[i], span));
        let (mut parities, mut column, mut first) = ([0; GROUP], 0, 0);
        if both > 0 {
            for (i, parity) in (0..both).zip(&mut parities) {
                fetch(payload, self.later[i], span);
                *parity = self.parities(cpu, payload, i);
            }
            first = both;
        }
        while column < widest.trailing_ones() {
            let rest = payload.get(8 * column as usize..).unwrap_or_default();
            for (i, parity) in (0..count).zip(&mut parities).skip(first) {
                *parity = self.parities(cpu, rest, i);
            }
            for (wrong, parity) in self.wrong.iter_mut().zip(parities) {
                *wrong ^= u64::from(parity) << column;
            }
            (column, first) = (column + 8, 0);
        }
        for (i, passes) in passes.iter_mut().enumerate() {
            *passes &= self.wrong[i] & self.columns[i] == 0;
        }
        Ok(())
    }

    /// The sums of eight columns for the key at `i`.
    #[inline(always)]
    fn parities(&self, cpu: impl Backend, payload: &[u8], i: usize) -> u8 {
        let offsets = [self.offsets[0][i] as usize, self.offsets[1][i] as usize];
        let padded;
        let [low, high]: [&[u8; 64]; 2] = match payload.len().checked_sub(64) {
            Some(last) if offsets[0] <= last && offsets[1] <= last => {
                offsets.map(|offset| payload[offset..].first_chunk().unwrap_or(&[0; 64]))
            }
            _ => {
                padded = pad(payload, offsets);
                padded.each_ref()
            }
        };
        cpu.parities(
            cpu.pick(low, self.masks[0][i]),
            cpu.pick(high, self.masks[1][i]),
        )
    }
}

/// Eight words from each offset, with zeros for those past the end, which no key's sum takes in.
#[cold]
#[inline(never)]
fn pad(payload: &[u8], offsets: [usize; 2]) -> [[u8; 64]; 2] {
    offsets.map(|offset| {
        let (mut words, rest) = ([0; 64], payload.get(offset..).unwrap_or_default());
        let len = rest.len().min(64);
        words[..len].copy_from_slice(&rest[..len]);
        words
    })
}

/// Starts to fetch `span` bytes.
#[inline(always)]
fn fetch(payload: &[u8], offset: u64, span: u64) {
    let (first, last) = (
        payload.as_ptr().wrapping_add(offset as usize),
        span as usize - 1,
    );
    let mut line = 0;
    while line < last {
        prefetch(first.wrapping_add(line));
        line += 64;
    }
    prefetch(first.wrapping_add(last));
}
