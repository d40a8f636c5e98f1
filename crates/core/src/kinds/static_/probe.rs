//! One query, eight columns at a time.

use super::amendment::FIRST_PART;
use super::part::{Band, Part};
use super::row::BAND;
use crate::arch::{Backend, Job};
use crate::base::error::Result;
use crate::base::storage::Source;
use crate::hash::Digest;

/// Firmware has little stack and flash to spare, and no cache to fetch into.
pub(super) const SMALL: bool = cfg!(target_os = "none");

/// The bytes from a band's offset that whole vectors of eight columns cover.
#[inline(always)]
pub(super) fn reach(columns: u32) -> u64 {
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

#[inline(always)]
pub(super) fn part_passes(
    cpu: impl Backend,
    source: &mut impl Source,
    part: &Part,
    digest: Digest,
) -> Result<bool> {
    let shard = part.shard_of(source, digest.0)?;
    Ok(shard.slots != 0 && holds(cpu, source, &part.band(shard, digest.0))?)
}

/// One query.
pub(super) struct Single<'a, S>(pub(super) &'a mut S, pub(super) Digest);

impl<S: Source> Job for Single<'_, S> {
    type Output = Result<bool>;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> Result<bool> {
        let (Self(source, digest), mut start, mut number) = (self, 0, 0);
        let (mut reversed, mut passes) = (false, true);
        loop {
            let part = Part::read(source, start, number)?;
            if number == FIRST_PART {
                (reversed, passes) = (passes, true);
            }
            if passes {
                passes = part_passes(cpu, source, &part, digest)?;
            }
            if part.is_last(source) {
                return Ok(passes != reversed);
            }
            (start, number) = (part.end(), number + 1);
        }
    }
}

/// One query of the usual filter: one in memory, with one part. It gives None for any other, and
/// near the payload's end.
pub(super) struct Usual<'a>(pub(super) &'a [u8], pub(super) Digest);

impl Job for Usual<'_> {
    type Output = Option<bool>;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> Option<bool> {
        let Self(mut payload, Digest(digest)) = self;
        let part = Part::unchecked(&mut payload, 0, 0).ok()?;
        if part.columns >= u64::BITS || part.end() != payload.size() {
            return None;
        }
        let (shard, _) = part.decode(part.entries_of(payload, digest)?);
        if shard.slots < BAND {
            return None;
        }
        let band = part.band(shard, digest);
        let stride = 8 * band.columns as usize;
        let mut words = payload.get(usize::try_from(band.offset).ok()?..)?;
        let mut wrong = band.row.0 ^ sums(cpu, words, stride, band.masks)?;
        let mut column = 8;
        while column < band.columns {
            words = words.get(64..)?;
            wrong ^= sums(cpu, words, stride, band.masks)? << column;
            column += 8;
        }
        Some(wrong.trailing_zeros() >= band.columns)
    }
}

/// The sums of eight columns, whose words in the next block are `stride` bytes further on.
#[inline(always)]
fn sums(cpu: impl Backend, words: &[u8], stride: usize, [low, high]: [u64; 2]) -> Option<u64> {
    let words = words.get(..stride + 64)?;
    let (first, next) = (words.first_chunk()?, words.last_chunk()?);
    Some(
        cpu.parities(cpu.pick(first, low), cpu.pick(next, high))
            .into(),
    )
}
