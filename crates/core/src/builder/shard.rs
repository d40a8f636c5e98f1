//! Solves one shard's equations by Gaussian elimination on a band.

use alloc::vec::Vec;
use core::num::NonZero;

use super::memory::{refill, resize};
use crate::base::error::{Error, Result};
use crate::kinds::static_::row::{BAND, Row, place};

/// The equations that are reduced in step, since each is a chain of loads that wait for one
/// another. More would not fit x86's registers.
const ABREAST: usize = 4;
/// The columns that are substituted in step.
const COLUMNS: usize = 8;

/// A shard's digests: those that must pass, and those whose first column must refuse them.
#[derive(Clone, Copy)]
pub(super) struct Shard<'a> {
    pub(super) members: &'a [u64],
    pub(super) refused: &'a [u64],
    pub(super) part: u8,
}

impl Shard<'_> {
    /// The least digest in both lists, which are sorted. No seed could solve for it.
    pub(super) fn conflict(&self) -> Option<u64> {
        let (mut i, mut j) = (0, 0);
        loop {
            let (member, refused) = (*self.members.get(i)?, *self.refused.get(j)?);
            if member == refused {
                return Some(member);
            }
            (i, j) = (
                i + usize::from(member < refused),
                j + usize::from(member > refused),
            );
        }
    }
}

/// The coefficients and target of the equation that leads with a slot, or zeros.
type Pivot = [u64; 2];

/// The pivots from some slot on. A byte indexes their words, with no test of bounds.
type Window = [u64; 2 * WINDOW + 1];

/// The slots in a window: room for two bands.
const WINDOW: usize = 128;

/// An equation whose lowest coefficient is that of `slot`.
#[derive(Clone, Copy, Default)]
struct Equation {
    coefficients: u64,
    target: u64,
    slot: usize,
}

/// An equation in a window, where `at` is the first word of its slot's pivot. Equations come in
/// order, so none of the pivots reaches further than it does, and it never leaves its band.
#[derive(Clone, Copy)]
struct Reducing {
    coefficients: u64,
    target: u64,
    at: usize,
}

impl Reducing {
    /// Takes away its slot's pivot, which changes nothing if there is none. It fails if no
    /// coefficient is left: the equation was a sum of others.
    #[inline(always)]
    fn reduce(&mut self, window: &Window) -> Option<()> {
        let at = usize::from(self.at as u8);
        let rest = NonZero::new(self.coefficients ^ window[at])?;
        self.coefficients = rest.get() >> rest.trailing_zeros();
        self.target ^= window[at + 1];
        self.at += 2 * rest.trailing_zeros() as usize;
        Some(())
    }

    /// Reduces it until it comes to a free slot, and makes it the pivot there.
    #[inline(always)]
    fn settle(mut self, window: &mut Window) -> Option<usize> {
        while window[usize::from(self.at as u8)] != 0 {
            self.reduce(window)?;
        }
        let at = usize::from(self.at as u8);
        (window[at], window[at + 1]) = (self.coefficients, self.target);
        Some(at / 2)
    }
}

/// Makes pivots of equations that start at most a band apart, and gives the last one's slot. Slots
/// are taken up to about `front`.
#[inline(always)]
fn settle<const N: usize>(
    group: &[Equation; N],
    pivots: &mut [Pivot],
    front: usize,
) -> Option<usize> {
    let base = group[0].slot;
    let window = pivots[base..].as_flattened_mut().first_chunk_mut()?;
    let mut group = group.map(|equation| Reducing {
        coefficients: equation.coefficients,
        target: equation.target,
        at: 2 * (equation.slot - base),
    });
    // A step passes two slots on average, and one too many costs less than a mispredicted branch.
    for _ in 0..front.saturating_sub(base) / 2 + 3 {
        for equation in &mut group {
            equation.reduce(window)?;
        }
    }
    let mut last = 0;
    for equation in group {
        last = equation.settle(window)?;
    }
    Some(base + last)
}

/// The same for any equations, one at a time.
#[inline(never)]
fn settle_each(equations: &[Equation], pivots: &mut [Pivot]) -> Option<()> {
    (equations.iter()).try_for_each(|&equation| settle(&[equation], pivots, 0).map(drop))
}

/// Working memory, kept from shard to shard.
#[derive(Default)]
pub(super) struct Solver {
    rows: Vec<Row>,
    starts: Vec<u32>,
    equations: Vec<Equation>,
    pivots: Vec<Pivot>,
}

impl Solver {
    /// Finds the first seed and slot count that make the shard's equations independent.
    #[inline(always)]
    pub(super) fn eliminate(&mut self, shard: Shard<'_>) -> Result<(u8, u32)> {
        let keys = shard.members.len() + shard.refused.len();
        if keys == 0 {
            return Ok((0, 0));
        }
        resize(&mut self.rows, keys)?;
        resize(&mut self.equations, keys)?;
        let (keys, mut attempt) = (keys as u64, 0u64);
        loop {
            let slots = keys + 4 + attempt / 2 + keys * attempt.saturating_sub(15) / 128;
            let slots = u32::try_from(slots).map_err(|_| Error::TooLarge)?.max(BAND);
            let seed = attempt as u8;
            if self.sort(shard, seed, slots)? {
                // The last equation's window runs past the slots.
                refill(&mut self.pivots, (slots as usize).saturating_add(WINDOW))?;
                if self.find_pivots().is_some() {
                    return Ok((seed, slots));
                }
            }
            attempt += 1;
        }
    }

    /// Orders the equations by their first slot, unless some stretch has more of them than slots.
    #[inline(always)]
    fn sort(&mut self, shard: Shard<'_>, seed: u8, slots: u32) -> Result<bool> {
        let (members, refused) = self.rows.split_at_mut(shard.members.len());
        for (rows, digests) in [(members, shard.members), (refused, shard.refused)] {
            for (row, &digest) in rows.iter_mut().zip(digests) {
                *row = Row::new(digest, shard.part, seed);
            }
        }
        refill(&mut self.starts, (slots - BAND + 1) as usize)?;
        let starts = &mut self.starts[..];
        for row in &self.rows {
            starts[place(row.0, slots) as usize] += 1;
        }
        let (mut before, mut waiting) = (0, 0u32);
        for count in &mut *starts {
            waiting = waiting.saturating_sub(1) + *count;
            if waiting > BAND {
                return Ok(false);
            }
            (*count, before) = (before, before + *count);
        }
        let equations = &mut self.equations[..];
        for (i, row) in self.rows.iter().enumerate() {
            let slot = place(row.0, slots) as usize;
            equations[starts[slot] as usize] = Equation {
                coefficients: row.coefficients(),
                target: row.0 ^ u64::from(i >= shard.members.len()),
                slot,
            };
            starts[slot] += 1;
        }
        Ok(true)
    }

    /// Makes each equation the pivot of a slot, unless one is a sum of others.
    #[inline(always)]
    fn find_pivots(&mut self) -> Option<()> {
        let (pivots, mut front) = (&mut self.pivots[..], 0usize);
        let (groups, rest) = self.equations.as_chunks::<ABREAST>();
        for group in groups {
            if group[ABREAST - 1].slot - group[0].slot <= BAND as usize {
                front = settle(group, pivots, front)?;
            } else {
                settle_each(group, pivots)?;
            }
        }
        settle_each(rest, pivots)
    }

    /// Solves for the `slots` slots that `eliminate` gave, and ORs them into `blocks` of `columns`
    /// words from slot `first` on. Slots with no pivot are 0.
    #[inline(always)]
    pub(super) fn substitute(&self, slots: u32, blocks: &mut [u64], columns: usize, first: usize) {
        let (band, pivots) = (BAND as usize, &self.pivots);
        for column in (0..columns).step_by(COLUMNS) {
            let picks: [u64; COLUMNS] = core::array::from_fn(|i| 1 << (column + i));
            // Each column's values from the current slot on.
            let mut values = [0u64; COLUMNS];
            let mut end = first + slots as usize;
            while end > first {
                let start = ((end - 1) / band * band).max(first);
                for &[coefficients, target] in pivots[start - first..end - first].iter().rev() {
                    for (value, pick) in values.iter_mut().zip(picks) {
                        let terms = *value << 1 & coefficients ^ target & pick;
                        *value = *value << 1 | u64::from(terms.count_ones()) & 1;
                    }
                }
                let words = &mut blocks[start / band * columns..][column..columns];
                for (word, value) in words.iter_mut().zip(values) {
                    *word |= value << (start % band);
                }
                end = start;
            }
        }
    }
}
