//! Shrinking a filter without its keys.
//!
//! A unit (a cell, or a blocked filter's line) stands for a range of hash values. Each new unit
//! takes in every old unit whose range overlaps its own.

use core::ops::Range;

use super::Filter;
use crate::kinds::blocked::{self, LINE_BITS, Line};
use crate::kinds::counting::{STUCK, counter, with_counter};
use crate::sizing::math::{divisor, pow};
use crate::sizing::model::{blocked_collisions, classic_collisions};
use crate::sizing::{cell_step, cells_within, check_rate};
use crate::{Error, Geometry, Kind, Result, StorageMut};

/// The new units that are enough to tell a size's rate while searching.
const SAMPLE: u64 = 1 << 18;

/// For each of `new` units, the `old` units that overlap it. None lies before the new unit, so
/// folding works in place.
fn overlaps(old: u64, new: u64) -> impl Iterator<Item = Range<u64>> {
    let (whole, part) = (old / divisor(new), old % divisor(new));
    let (mut at, mut remainder) = (0, 0);
    (0..new).map(move |_| {
        let start = at;
        (at, remainder) = if remainder + part >= new {
            (at + whole + 1, remainder + part - new)
        } else {
            (at + whole, remainder + part)
        };
        start..at + u64::from(remainder > 0)
    })
}

/// Whether any of these bits is set.
fn any_set(payload: &[u8], bits: Range<u64>) -> bool {
    let words = payload.as_chunks().0;
    let (first, last) = (bits.start / 64, (bits.end - 1) / 64);
    (first..last + 1).any(|index| {
        let word = words
            .get(index as usize)
            .map_or(0, |word| u64::from_le_bytes(*word));
        let low = if index == first {
            !0 << (bits.start % 64)
        } else {
            !0
        };
        let high = if index == last {
            !0 >> (63 - (bits.end - 1) % 64)
        } else {
            !0
        };
        word & low & high != 0
    })
}

fn merged_line(payload: &[u8], lines: Range<u64>) -> Line {
    let mut merged = [0; 64];
    for line in payload
        .as_chunks::<64>()
        .0
        .get(lines.start as usize..lines.end as usize)
        .unwrap_or_default()
    {
        merged
            .iter_mut()
            .zip(line)
            .for_each(|(to, from)| *to |= from);
    }
    merged
}

impl<S: StorageMut> Filter<S> {
    /// Shrinks a classic, blocked or counting filter as far as keeps its estimated rate within
    /// `rate`. The filter then states that rate, and the capacity that goes with it.
    ///
    /// A filter that is above `rate` already gives [`Error::RateUnreachable`].
    pub fn fold(&mut self, rate: f64) -> Result<()> {
        check_rate(rate)?;
        if !self.is_one_array() {
            return Err(Error::Unsupported);
        }
        if self.estimated_rate() > rate {
            return Err(Error::RateUnreachable);
        }
        self.fold_to_cells(self.least_cells(rate))?;
        self.geometry.rate = rate;
        self.geometry.capacity = self.geometry.capacity_at(rate).max(1);
        Ok(())
    }

    /// Shrinks a classic, blocked or counting filter to at most `bytes` bytes of payload, whatever
    /// that does to its rate. Where the new size divides the old, the result equals a rebuild.
    pub fn fold_to(&mut self, bytes: u64) -> Result<()> {
        if !self.is_one_array() {
            return Err(Error::Unsupported);
        }
        if bytes < self.geometry.bytes() {
            self.fold_to_cells(cells_within(&self.geometry, bytes)?)?;
            self.geometry.rate = self.geometry.worst_rate();
        }
        Ok(())
    }

    /// About the fewest cells at which the folded bits themselves show a rate within `rate`.
    fn least_cells(&self, rate: f64) -> u64 {
        let (old, step, keys) = (
            self.geometry.cells,
            cell_step(self.geometry.kind),
            self.estimated_keys(),
        );
        let holds = |cells, sample| self.folded_rate(cells, sample, keys) <= rate;
        let (mut fails, mut steps) = (0u64, old.div_ceil(step));
        while steps - fails > 1 {
            let middle = fails.midpoint(steps);
            if holds(middle * step, SAMPLE) {
                steps = middle
            } else {
                fails = middle
            }
        }
        while steps * step < old && !holds(steps * step, u64::MAX) {
            steps += steps / 256 + 1;
        }
        // No old unit is shared at a size that divides the old, so it can beat larger sizes.
        let (found, unit) = ((steps * step).min(old), self.cells_per_unit());
        let exact = (2..=64)
            .rev()
            .filter(|parts| (old / unit).is_multiple_of(*parts))
            .map(|parts| old / parts);
        exact
            .filter(|&cells| found / 2 <= cells && cells < found)
            .find(|&cells| holds(cells, SAMPLE) && holds(cells, u64::MAX))
            .unwrap_or(found)
    }

    fn cells_per_unit(&self) -> u64 {
        if self.geometry.kind == Kind::Blocked {
            LINE_BITS
        } else {
            1
        }
    }

    /// The rate after folding to `cells`, judged by the first `sample` new units.
    fn folded_rate(&self, cells: u64, sample: u64, keys: f64) -> f64 {
        let (Geometry { kind, hashes, .. }, payload) = (self.geometry, self.payload());
        let units = cells / self.cells_per_unit();
        let sample = sample.min(units);
        let ranges = overlaps(self.geometry.cells / self.cells_per_unit(), units)
            .zip(0..sample)
            .map(|(range, _)| range);
        if kind == Kind::Blocked {
            let sum: f64 = ranges
                .map(|lines| blocked::line_rate(&merged_line(payload, lines), hashes))
                .sum();
            return sum / sample as f64 + blocked_collisions(keys, units);
        }
        let width = if kind == Kind::Counting { 4 } else { 1 };
        let set: u64 = ranges
            .map(|cells| u64::from(any_set(payload, cells.start * width..cells.end * width)))
            .sum();
        pow(set as f64 / sample as f64, hashes.into()) + classic_collisions(keys)
    }

    fn fold_to_cells(&mut self, cells: u64) -> Result<()> {
        let (kind, unit) = (self.geometry.kind, self.cells_per_unit());
        let payload = self.storage.payload_mut();
        for (new, old) in (0u64..).zip(overlaps(self.geometry.cells / unit, cells / unit)) {
            match kind {
                Kind::Blocked => {
                    let merged = merged_line(payload, old);
                    *payload
                        .as_chunks_mut()
                        .0
                        .get_mut(new as usize)
                        .ok_or(Error::Truncated)? = merged;
                }
                Kind::Counting => {
                    let count = |cell: u64| {
                        payload
                            .get((cell / 2) as usize)
                            .map_or(0, |&byte| counter(byte, cell))
                    };
                    let sum = old.fold(0, |sum, cell| STUCK.min(sum + count(cell)));
                    let byte = payload
                        .get_mut((new / 2) as usize)
                        .ok_or(Error::Truncated)?;
                    *byte = with_counter(*byte, new, sum);
                }
                _ => {
                    let set = any_set(payload, old);
                    let byte = payload
                        .get_mut((new / 8) as usize)
                        .ok_or(Error::Truncated)?;
                    *byte = *byte & !(1 << (new % 8)) | u8::from(set) << (new % 8);
                }
            }
        }
        // What lies between the last cell and the end of its word becomes padding.
        let used = if kind == Kind::Counting {
            cells * 4
        } else {
            cells
        };
        if let Some(word) = payload.as_chunks_mut().0.get_mut((used / 64) as usize) {
            *word = (u64::from_le_bytes(*word) & !(!0 << (used % 64))).to_le_bytes();
        }
        self.geometry.cells = cells;
        self.storage.resize(self.geometry.bytes() as usize)
    }
}
