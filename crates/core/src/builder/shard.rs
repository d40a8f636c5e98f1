//! Solves one shard's equations by Gaussian elimination on a band.

use alloc::vec::Vec;
use core::ops::Range;

use super::memory::{refill, resize};
use crate::arch::apart;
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

/// The columns whose targets are reduced at a time. They lie above a word's low byte.
const TARGET_BITS: usize = 56;

/// An equation whose lowest coefficient is that of `slot`.
#[derive(Clone, Copy, Default)]
struct Equation {
    coefficients: u64,
    target: u64,
    slot: usize,
}

impl Equation {
    #[inline(always)]
    fn in_window(self, base: usize) -> Reducing {
        Reducing {
            coefficients: self.coefficients,
            target: self.target << 8 | (2 * (self.slot - base)) as u64,
        }
    }
}

/// An equation in a window. Equations come in order, so none of the pivots reaches further than it
/// does, and it never leaves its band.
#[derive(Clone, Copy)]
struct Reducing {
    coefficients: u64,
    /// To save a register, the low byte is the first word of its slot's pivot.
    target: u64,
}

impl Reducing {
    #[inline(always)]
    fn at(self) -> usize {
        usize::from(self.target as u8)
    }

    /// Takes away its slot's pivot, which changes nothing if there is none, and gives the slots
    /// that it moved on. That is `BAND` if no coefficient is left: the equation was a sum of others.
    #[inline(always)]
    fn reduce(&mut self, window: &Window) -> u32 {
        let at = self.at();
        let rest = apart(self.coefficients) ^ window[at];
        let moved = rest.trailing_zeros();
        self.coefficients = rest.wrapping_shr(moved);
        self.target = apart((self.target ^ window[at + 1]).wrapping_add(2 * u64::from(moved)));
        moved
    }

    /// Reduces it until it comes to a free slot, and makes it the pivot there.
    #[inline(always)]
    fn settle(mut self, window: &mut Window) -> Option<usize> {
        while window[self.at()] != 0 {
            if self.reduce(window) == BAND {
                return None;
            }
        }
        let at = self.at();
        (window[at], window[at + 1]) = (self.coefficients, self.target & !0xff);
        Some(at / 2)
    }
}

/// Reduces each equation `steps` times, with no branch on the way.
#[inline(always)]
fn advance<const N: usize>(group: &mut [Reducing; N], window: &Window, steps: usize) -> Option<()> {
    let mut moves = 0;
    for _ in 0..steps {
        for equation in &mut *group {
            moves |= equation.reduce(window);
        }
    }
    (moves < BAND).then_some(())
}

/// The window from slot `base` on.
#[inline(always)]
fn window(pivots: &mut [Pivot], base: usize) -> Option<&mut Window> {
    pivots[base..].as_flattened_mut().first_chunk_mut()
}

/// Makes pivots of equations that start at most a band apart, and gives the last one's slot. Slots
/// are taken up to about `front`.
#[inline(always)]
fn settle(group: &[Equation; ABREAST], pivots: &mut [Pivot], front: usize) -> Option<usize> {
    let base = group[0].slot;
    let window = window(pivots, base)?;
    let mut group = group.map(|equation| equation.in_window(base));
    // A step passes two slots on average, and one too many costs less than a mispredicted branch.
    advance(&mut group, window, front.saturating_sub(base) / 2 + 2)?;
    let group: [_; 3] = settle_first(group, window)?;
    let group: [_; 2] = settle_first(group, window)?;
    let [last] = settle_first(group, window)?;
    Some(base + last.settle(window)?)
}

/// Settles the first equation, and gives the others, which mostly had its pivot still to pass.
#[inline(always)]
fn settle_first<const N: usize, const REST: usize>(
    group: [Reducing; N],
    window: &mut Window,
) -> Option<[Reducing; REST]> {
    group[0].settle(window)?;
    let mut rest = *group.last_chunk()?;
    advance(&mut rest, window, 2).map(|()| rest)
}

/// Makes pivots of any equations, one at a time.
#[inline(never)]
fn settle_each(equations: &[Equation], pivots: &mut [Pivot]) -> Option<()> {
    for equation in equations {
        let base = equation.slot;
        equation.in_window(base).settle(window(pivots, base)?)?;
    }
    Some(())
}

/// Working memory, kept from shard to shard.
#[derive(Default)]
pub(super) struct Solver {
    rows: Vec<Row>,
    places: Vec<u32>,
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
        resize(&mut self.places, keys)?;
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
        for (slot, row) in self.places.iter_mut().zip(&self.rows) {
            *slot = place(row.0, slots);
        }
        for &slot in &self.places {
            starts[slot as usize] += 1;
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
        for (i, (row, &slot)) in self.rows.iter().zip(&self.places).enumerate() {
            let slot = slot as usize;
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

    /// Makes the pivots again, with the targets of the columns from `TARGET_BITS` on.
    #[inline(never)]
    fn retarget(&mut self) {
        (self.equations.iter_mut()).for_each(|equation| equation.target >>= TARGET_BITS);
        self.pivots.fill([0; 2]);
        // The coefficients are the same, so they are independent again.
        settle_each(&self.equations, &mut self.pivots);
    }

    /// Solves at least `columns` columns for the `slots` of a piece that the last shard has, and
    /// ORs them into `blocks` of `width` words. Slots with no pivot are 0.
    #[inline(always)]
    pub(super) fn substitute(
        &mut self,
        slots: Range<usize>,
        columns: usize,
        blocks: &mut [u64],
        width: usize,
    ) {
        let (band, first) = (BAND as usize, slots.start);
        for column in (0..columns).step_by(COLUMNS) {
            if column == TARGET_BITS && !slots.is_empty() {
                self.retarget();
            }
            let picks: [u64; COLUMNS] =
                core::array::from_fn(|i| 1 << (8 + column % TARGET_BITS + i));
            // Each column's values from the current slot on.
            let mut values = [0u64; COLUMNS];
            let mut end = slots.end;
            while end > first {
                let start = ((end - 1) / band * band).max(first);
                let (odd, pairs) = self.pivots[start - first..end - first].as_rchunks();
                // The lower slot of a pair takes in the higher one's equation, so that neither
                // waits for the other's value.
                for &[[low, low_target], [high, high_target]] in pairs.iter().rev() {
                    let linked = (low >> 1 & 1).wrapping_neg();
                    let low = low >> 2 ^ high >> 1 & linked;
                    let low_target = low_target ^ high_target & linked;
                    for (value, pick) in values.iter_mut().zip(picks) {
                        let high = parity(*value & high >> 1, high_target & pick);
                        *value = *value << 2 | high << 1 | parity(*value & low, low_target & pick);
                    }
                }
                for &[coefficients, target] in odd {
                    for (value, pick) in values.iter_mut().zip(picks) {
                        *value = *value << 1 | parity(*value & coefficients >> 1, target & pick);
                    }
                }
                let words = &mut blocks[start / band * width..][column..width];
                for (word, value) in words.iter_mut().zip(values) {
                    *word |= value << (start % band);
                }
                end = start;
            }
        }
    }
}

/// Whether an odd number of bits is set in the two together.
#[inline(always)]
fn parity(terms: u64, target: u64) -> u64 {
    u64::from((terms ^ target).count_ones()) & 1
}
