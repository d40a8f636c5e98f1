//! Queries, eight columns at a time.

use super::part::{Band, Part, Shard};
use super::row::{Row, scale};
use crate::arch::{Backend, Job, prefetch};
use crate::batch::{CACHED_BYTES, Chunk};
use crate::error::Result;
use crate::hash::Digest;
use crate::storage::Source;

/// Firmware has little stack and flash to spare, and no cache to fetch into.
const SMALL: bool = cfg!(target_os = "none");
/// The keys whose blocks are fetched before any is probed.
const GROUP: usize = if SMALL { 1 } else { 32 };

/// The bytes from a band's offset that whole vectors of eight columns cover.
#[inline(always)]
fn reach(columns: u32) -> u64 {
    u64::from(8 * (columns + (columns.saturating_sub(1) | 7) + 1))
}

/// [`Band::holds`], with no branch on the bits.
#[inline(always)]
fn holds(cpu: impl Backend, source: &mut impl Source, band: &Band) -> Result<bool> {
    if SMALL || band.offset + reach(band.columns) > source.size() {
        return band.holds(source);
    }
    let ([low, high], mut wrong, mut column) = (band.masks, band.row.0, 0);
    loop {
        let offset = band.offset + u64::from(8 * column);
        let next = offset + u64::from(8 * band.columns);
        let terms = source.with(
            offset,
            #[inline(always)]
            |words| cpu.pick(words, low),
        )?;
        let more = source.with(
            next,
            #[inline(always)]
            |words| cpu.pick(words, high),
        )?;
        wrong ^= u64::from(cpu.parities(terms, more)) << column;
        column += 8;
        if column >= band.columns {
            return Ok(wrong.trailing_zeros() >= band.columns);
        }
    }
}

/// One query.
pub(super) struct Single<'a, S>(pub(super) &'a mut S, pub(super) Digest);

impl<S: Source> Job for Single<'_, S> {
    type Output = Result<bool>;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> Result<bool> {
        let (Self(source, digest), mut start) = (self, 0);
        loop {
            let part = Part::read(source, start)?;
            let shard = part.shard_of(source, digest.0)?;
            let passes = shard.slots != 0 && holds(cpu, source, &part.band(shard, digest.0))?;
            if part.is_last(source) || !passes {
                return Ok(passes);
            }
            start = part.end();
        }
    }
}

/// Many queries. A key's table entry is fetched well before its blocks are.
pub(super) struct Batch<'a> {
    pub(super) payload: &'a [u8],
    pub(super) chunk: Chunk<'a>,
    pub(super) results: &'a mut [bool],
}

impl Job for Batch<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> Result<()> {
        let mut payload = self.payload;
        let results = self
            .results
            .get_mut(..self.chunk.digests.len())
            .unwrap_or_default();
        results.fill(true);
        let mut next = Some(Part::read(&mut payload, 0)?);
        while let Some(part) = next {
            narrow_down(cpu, payload, &part, self.chunk, results)?;
            next = part.next(&mut payload)?;
        }
        Ok(())
    }
}

/// Clears the result of each digest that a part refuses. Each field of a group's shards and bands
/// is an array of its own, so that the compiler computes them a vector of keys at a time.
#[inline(always)]
fn narrow_down(
    cpu: impl Backend,
    mut payload: &[u8],
    part: &Part,
    chunk: Chunk<'_>,
    results: &mut [bool],
) -> Result<()> {
    let (base, uncached) = (payload.as_ptr(), !SMALL && payload.size() > CACHED_BYTES);
    let fetch = |offset: u64| prefetch(base.wrapping_add(offset as usize));
    let mut ahead = chunk.ahead.chunks(GROUP);
    let [mut seeds, mut firsts, mut slots] = [[0u64; GROUP]; 3];
    let [mut rows, mut offsets, mut columns, mut lows, mut highs] = [[0u64; GROUP]; 5];
    for (group, results) in chunk.digests.chunks(GROUP).zip(results.chunks_mut(GROUP)) {
        for later in ahead.next().unwrap_or_default() {
            fetch(part.entry(scale(later.0, part.shards)));
        }
        for (i, (digest, result)) in (0..GROUP).zip(group.iter().zip(&mut *results)) {
            let shard = part.shard_of(&mut payload, digest.0)?;
            (seeds[i], firsts[i], slots[i]) = (shard.seed.into(), shard.first, shard.slots.into());
            if shard.slots == 0 {
                *result = false;
            }
        }
        for (i, digest) in (0..GROUP).zip(group) {
            let shard = Shard {
                seed: seeds[i] as u8,
                first: firsts[i],
                slots: slots[i] as u32,
            };
            let band = part.band(shard, digest.0);
            (rows[i], offsets[i], columns[i]) = (band.row.0, band.offset, band.columns.into());
            [lows[i], highs[i]] = band.masks;
        }
        if uncached {
            // At a rate that is a power of two, only the last blocks are wide.
            let last = reach(part.columns + u32::from(part.blocks - part.narrow > 2)) - 1;
            for (&offset, _) in offsets.iter().zip(&*results).filter(|&(_, &result)| result) {
                fetch(offset);
                let mut line = 64;
                while line < last {
                    fetch(offset + line);
                    line += 64;
                }
                fetch(offset + last);
            }
        }
        for (i, result) in (0..GROUP).zip(results) {
            if *result {
                let band = Band {
                    row: Row(rows[i]),
                    offset: offsets[i],
                    columns: columns[i] as u32,
                    masks: [lows[i], highs[i]],
                };
                *result = holds(cpu, &mut payload, &band)?;
            }
        }
    }
    Ok(())
}
