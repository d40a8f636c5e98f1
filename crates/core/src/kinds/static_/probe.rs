//! Queries, eight columns at a time.

use super::part::{Band, Part, Shard};
use super::row::Row;
use crate::arch::{Backend, Job, prefetch};
use crate::base::error::Result;
use crate::base::storage::Source;
use crate::batch::pipeline::Chunk;
use crate::hash::Digest;

/// Firmware has little stack and flash to spare, and no cache to fetch into.
const SMALL: bool = cfg!(target_os = "none");
/// The keys whose bands are found before any is probed.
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

/// Many queries.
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

/// A group's bands. Each field is an array of its own, so that the compiler computes them a vector
/// of keys at a time.
struct Bands {
    slots: [u64; GROUP],
    rows: [u64; GROUP],
    offsets: [u64; GROUP],
    columns: [u64; GROUP],
    masks: [[u64; GROUP]; 2],
}

impl Bands {
    const NONE: Self = Self {
        slots: [0; GROUP],
        rows: [0; GROUP],
        offsets: [0; GROUP],
        columns: [0; GROUP],
        masks: [[0; GROUP]; 2],
    };

    #[inline(always)]
    fn find(&mut self, mut payload: &[u8], part: &Part, group: &[Digest]) -> Result<()> {
        // Until the second loop, `rows` has the shards' seeds and `offsets` their first slots.
        for (i, digest) in (0..GROUP).zip(group) {
            let shard = part.shard_of(&mut payload, digest.0)?;
            (self.rows[i], self.offsets[i]) = (shard.seed.into(), shard.first);
            self.slots[i] = shard.slots.into();
        }
        for (i, digest) in (0..GROUP).zip(group) {
            let shard = Shard {
                seed: self.rows[i] as u8,
                first: self.offsets[i],
                slots: self.slots[i] as u32,
            };
            let band = part.band(shard, digest.0);
            (self.rows[i], self.offsets[i]) = (band.row.0, band.offset);
            self.columns[i] = band.columns.into();
            [self.masks[0][i], self.masks[1][i]] = band.masks;
        }
        Ok(())
    }

    /// None if the key's shard is empty.
    #[inline(always)]
    fn get(&self, i: usize) -> Option<Band> {
        (self.slots[i] != 0).then(|| Band {
            row: Row(self.rows[i]),
            offset: self.offsets[i],
            columns: self.columns[i] as u32,
            masks: [self.masks[0][i], self.masks[1][i]],
        })
    }
}

/// Clears the result of each digest that a part refuses. A later key's blocks are fetched at each
/// probe, so that memory is never idle.
#[inline(always)]
fn narrow_down(
    cpu: impl Backend,
    mut payload: &[u8],
    part: &Part,
    chunk: Chunk<'_>,
    results: &mut [bool],
) -> Result<()> {
    // At a rate that is a power of two, only the last blocks are wide.
    let last = reach(part.columns + u32::from(part.blocks - part.narrow > 2)) - 1;
    let base = payload.as_ptr();
    let fetch = |offset: u64| {
        let first = base.wrapping_add(offset as usize);
        let mut line = 0;
        while line < last {
            prefetch(first.wrapping_add(line as usize));
            line += 64;
        }
        prefetch(first.wrapping_add(last as usize));
    };
    let mut ahead = if SMALL { &[] } else { chunk.ahead }.chunks(GROUP);
    let (mut bands, mut later) = (Bands::NONE, Bands::NONE);
    for (group, results) in chunk.digests.chunks(GROUP).zip(results.chunks_mut(GROUP)) {
        let next = ahead.next().unwrap_or_default();
        bands.find(payload, part, group)?;
        later.find(payload, part, next)?;
        for (i, result) in (0..GROUP).zip(results) {
            if i < next.len() {
                fetch(later.offsets[i]);
            }
            *result = match bands.get(i) {
                Some(band) if *result => holds(cpu, &mut payload, &band)?,
                _ => false,
            };
        }
    }
    for next in ahead {
        later.find(payload, part, next)?;
        (later.offsets.iter().take(next.len())).for_each(|&offset| fetch(offset));
    }
    Ok(())
}
