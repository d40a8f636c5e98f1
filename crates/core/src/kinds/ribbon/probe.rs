//! Queries, eight columns at a time.

use super::part::{Band, Part};
use super::row::scale;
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
fn reach(band: &Band) -> u64 {
    u64::from(8 * (band.columns + band.columns.next_multiple_of(8)))
}

/// [`Band::holds`], with no branch on the bits.
#[inline(always)]
fn holds(cpu: impl Backend, source: &mut impl Source, band: &Band) -> Result<bool> {
    if SMALL || band.offset + reach(band) > source.size() {
        return band.holds(source);
    }
    let (masks, mut wrong, mut column) = (band.masks(), band.row.0, 0);
    while column < band.columns {
        let low = source.read(band.offset + u64::from(8 * column))?;
        let high = source.read(band.offset + u64::from(8 * (band.columns + column)))?;
        wrong ^= u64::from(cpu.parities([&low, &high], masks)) << column;
        column += 8;
    }
    Ok(wrong.trailing_zeros() >= band.columns)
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
            let Some(band) = part.band(source, digest.0)? else {
                return Ok(false);
            };
            let passes = holds(cpu, source, &band)?;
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
            if payload.size() > CACHED_BYTES {
                narrow_down::<true>(cpu, payload, &part, self.chunk, results)?;
            } else {
                narrow_down::<false>(cpu, payload, &part, self.chunk, results)?;
            }
            next = part.next(&mut payload)?;
        }
        Ok(())
    }
}

/// Clears the result of each digest that a part refuses.
#[inline(always)]
fn narrow_down<const FETCH: bool>(
    cpu: impl Backend,
    mut payload: &[u8],
    part: &Part,
    chunk: Chunk<'_>,
    results: &mut [bool],
) -> Result<()> {
    let base = payload.as_ptr();
    let fetch = |offset: u64| prefetch(base.wrapping_add(offset as usize));
    let mut ahead = chunk.ahead.iter();
    let mut bands = [Band::default(); GROUP];
    for (group, results) in chunk.digests.chunks(GROUP).zip(results.chunks_mut(GROUP)) {
        for ((digest, result), place) in group.iter().zip(&mut *results).zip(&mut bands) {
            if FETCH && let Some(later) = ahead.next() {
                fetch(part.entry(scale(later.0, part.shards)));
            }
            if *result && let Some(band) = part.band(&mut payload, digest.0)? {
                *place = band;
                if FETCH {
                    let (mut line, last) = (band.offset, band.offset + reach(&band).max(1) - 1);
                    while line < last {
                        fetch(line);
                        line += 64;
                    }
                    fetch(last);
                }
            } else {
                *result = false;
            }
        }
        for (band, result) in bands.iter().zip(results) {
            if *result {
                *result = holds(cpu, &mut payload, band)?;
            }
        }
    }
    Ok(())
}
