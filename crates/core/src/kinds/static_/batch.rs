//! Many queries. Each step is a loop over a group of keys with no branch on a key, so that the
//! compiler does it a vector of keys at a time.

use super::amendment::FIRST_PART;
use super::part::{Band, Part};
use super::probe::{SMALL, Single, part_passes, reach};
use crate::arch::{Backend, Job, prefetch};
use crate::base::error::{Error, Result};
use crate::batch::pipeline::Chunk;
use crate::hash::Digest;

/// The keys whose bands are found before any is probed.
const GROUP: usize = 64;
/// Up to this size, a payload is near enough that finding bands twice, to fetch them, does not pay.
const NEAR_BYTES: u64 = 8 << 20;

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
        let ahead = if payload.len() as u64 > NEAR_BYTES {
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
            let answers: [bool; GROUP] = core::array::from_fn(|i| passes[i] != reversed[i]);
            (results.iter_mut().zip(&answers[..group.len()])).for_each(|(to, from)| *to = *from);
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
            later: [0; GROUP],
        }
    }

    /// Gives each digest's band to `take`, and says whether they all mean something.
    #[inline(always)]
    fn find(
        &mut self,
        payload: &[u8],
        part: &Part,
        group: &[Digest],
        mut take: impl FnMut(&mut Self, usize, Band),
    ) -> Result<bool> {
        for (i, digest) in (0..GROUP).zip(group) {
            let entries = part.entries_of(payload, digest.0);
            [self.entries[0][i], self.entries[1][i]] = entries.ok_or(Error::Truncated)?;
        }
        let mut all_doubts = 0;
        for (i, digest) in (0..GROUP).zip(group) {
            let (shard, doubts) = part.decode([self.entries[0][i], self.entries[1][i]]);
            all_doubts |= doubts;
            take(self, i, part.band(shard, digest.0));
        }
        Ok(all_doubts == 0)
    }

    /// Clears `passes` for each digest of a group that a part refuses. The blocks of a later key
    /// are fetched at each probe, so that memory is never idle.
    #[inline(always)]
    fn narrow_down(
        &mut self,
        cpu: impl Backend,
        mut payload: &[u8],
        part: &Part,
        (group, later): (&[Digest], &[Digest]),
        passes: &mut [bool; GROUP],
    ) -> Result<()> {
        self.find(
            payload,
            part,
            later,
            #[inline(always)]
            |bands, i, band| bands.later[i] = band.offset,
        )?;
        let mut widest = 0;
        let is_usual = self.find(
            payload,
            part,
            group,
            #[inline(always)]
            |bands, i, band| {
                bands.offsets[0][i] = band.offset;
                bands.offsets[1][i] = band.offset + 8 * u64::from(band.columns);
                [bands.masks[0][i], bands.masks[1][i]] = band.masks;
                bands.wrong[i] = band.row.0;
                widest = widest.max(band.columns);
            },
        )?;

        // At a rate that is a power of two, only the last blocks are wide.
        let span = reach(part.columns + u32::from(part.blocks - part.narrow > 2));
        let (count, fetches) = (group.len().min(GROUP), later.len().min(GROUP));
        (count..fetches).for_each(|i| fetch(payload, self.later[i], span));
        let (mut column, mut near_end) = (0, false);
        while column == 0 || column < widest {
            let words = payload.get(8 * column as usize..).unwrap_or_default();
            let mut parities = [0; GROUP];
            near_end |= match column == 0 && fetches > 0 {
                false => self.sum(cpu, words, &mut parities[..count], |_| {}),
                true => self.sum(
                    cpu,
                    words,
                    &mut parities[..count],
                    #[inline(always)]
                    |i| fetch(payload, self.later[i], span),
                ),
            };
            for (wrong, parity) in self.wrong.iter_mut().zip(parities) {
                *wrong ^= u64::from(parity) << column;
            }
            column += 8;
        }

        // Empty shards, and bands that a whole vector would overrun, are left to a single query.
        if near_end || !is_usual {
            for (i, &digest) in (0..GROUP).zip(group) {
                if !is_usual || self.offsets[1][i] + u64::from(8 * column) > payload.len() as u64 {
                    passes[i] &= part_passes(cpu, &mut payload, part, digest)?;
                    self.wrong[i] = 0;
                }
            }
        }
        for (i, passes) in passes.iter_mut().enumerate() {
            let unused = 64 - (self.offsets[1][i] - self.offsets[0][i]) / 8;
            *passes &= if unused < 64 {
                self.wrong[i] << unused
            } else {
                0
            } == 0;
        }
        Ok(())
    }

    /// Sums eight columns for each key, before which `each` is called. It says whether it left out
    /// a key that is too near the end.
    #[inline(always)]
    fn sum(
        &self,
        cpu: impl Backend,
        words: &[u8],
        parities: &mut [u8],
        each: impl Fn(usize),
    ) -> bool {
        let Some(last) = words.len().checked_sub(64) else {
            return true;
        };
        let (at, mut near_end) = (|offset: u64| words[offset as usize..].first_chunk(), false);
        for (i, parity) in (0..GROUP).zip(parities) {
            each(i);
            let (low, high) = (self.offsets[0][i], self.offsets[1][i]);
            if low <= last as u64
                && high <= last as u64
                && let (Some(low), Some(high)) = (at(low), at(high))
            {
                let (low, high) = (
                    cpu.pick(low, self.masks[0][i]),
                    cpu.pick(high, self.masks[1][i]),
                );
                *parity = cpu.parities(low, high);
            } else {
                near_end = true;
            }
        }
        near_end
    }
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
