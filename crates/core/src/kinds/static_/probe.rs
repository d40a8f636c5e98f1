//! One query, eight columns at a time.

use super::amendment::FIRST_PART;
use super::part::{Band, Part};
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
                let shard = part.shard_of(source, digest.0)?;
                passes = shard.slots != 0 && holds(cpu, source, &part.band(shard, digest.0))?;
            }
            if part.is_last(source) {
                return Ok(passes != reversed);
            }
            (start, number) = (part.end(), number + 1);
        }
    }
}
