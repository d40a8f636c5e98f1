//! Solves a run of shards, which needs nothing of the others.

use alloc::vec::Vec;
use core::ops::{Range, RangeInclusive};

use super::memory::{refill, resize};
use super::shard::{Shard, Solver};
use crate::arch::{Backend, Job};
use crate::base::error::Result;
use crate::kinds::static_::plan::{ALL, Plan};
use crate::kinds::static_::row::{BAND, scale};

/// A solved run of shards: a word with its index, one for each shard with its seed in the low byte
/// and its slots above, and then blocks of [`Plan::width`] words.
pub(super) type Piece = Vec<u64>;

/// The shards in each piece but the last. Their digests fit in a core's cache.
pub(super) const SHARDS: u32 = 64;

pub(super) fn count(plan: &Plan) -> u32 {
    plan.shards.div_ceil(SHARDS)
}

/// The shards of the piece at `index`.
pub(super) fn shards(plan: &Plan, index: u32) -> Range<u32> {
    index * SHARDS..plan.shards.min((index + 1) * SHARDS)
}

/// The digests of the piece at `index`.
pub(super) fn digests(plan: &Plan, index: u32) -> RangeInclusive<u64> {
    let edge = |shard: u32| (u64::from(shard) << 32).div_ceil(plan.shards.into()) << 32;
    let shards = shards(plan, index);
    edge(shards.start)..=edge(shards.end).wrapping_sub(1)
}

/// The making of a piece from its digests, which are distinct and rising.
pub(super) struct Solving<'a> {
    pub(super) solver: &'a mut Solver,
    pub(super) plan: &'a Plan,
    pub(super) index: u32,
    pub(super) digests: Shard<'a>,
}

impl Job for Solving<'_> {
    type Output = Result<Piece>;

    /// The kernel lends only its instructions for counting and shifting bits.
    #[inline(always)]
    fn run(self, _: impl Backend) -> Result<Piece> {
        let (solver, plan, mut rest) = (self.solver, self.plan, self.digests);
        let shards = shards(plan, self.index);
        let (mut piece, table, mut first) = (Piece::new(), 1 + shards.len(), 0);
        refill(&mut piece, table)?;
        piece[0] = self.index.into();
        let is_narrow = u64::from(shards.end) <= plan.narrow * u64::from(plan.shards) / ALL;
        for (entry, number) in (1..).zip(shards) {
            let end =
                |digests: &[u64]| digests.partition_point(|&d| scale(d, plan.shards) <= number);
            let mut shard = rest;
            (shard.members, rest.members) = rest.members.split_at(end(rest.members));
            (shard.refused, rest.refused) = rest.refused.split_at(end(rest.refused));
            let (seed, slots) = solver.eliminate(shard)?;
            piece[entry] = u64::from(slots) << 8 | u64::from(seed);
            let blocks = (first + slots as usize).div_ceil(BAND as usize);
            resize(&mut piece, table + blocks * plan.width())?;
            // A narrow piece's last slots may share a block with a wide piece's first.
            let is_last = rest.members.is_empty() && rest.refused.is_empty();
            let columns = match is_narrow && !is_last {
                true => plan.columns as usize,
                false => plan.width(),
            };
            let end = first + slots as usize;
            solver.substitute(first..end, columns, &mut piece[table..], plan.width());
            first = end;
        }
        Ok(piece)
    }
}
