//! The lines that an exact `dedup` has seen, and when it last saw each.
//!
//! A line is known by the top 90 bits of its fingerprint, so the chance that any two of a billion
//! lines are taken for one is 4e-10. Four of those bits choose a shard, and the other 86 share a
//! slot of 16 bytes with the time. Shards grow one by one, so memory never holds the table twice.

use std::hint::black_box;

use anyhow::{Context, Result};
use memmap2::MmapMut;

use super::fingerprint::Fingerprint;

const SHARD_BITS: u32 = 4;
const TIME_BITS: u32 = 42;
const TIME: u128 = (1 << TIME_BITS) - 1;
/// A longer span is as good as endless: 69 years, or two trillion lines.
const LONGEST_SPAN: u64 = 1 << (TIME_BITS - 1);
const LEAST_SLOTS: usize = 256;
/// The lines whose slots are fetched from memory together.
const GROUP: usize = 64;

/// A line, and when it came: its number, or milliseconds. Times never go back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sighting {
    pub line: Fingerprint,
    pub time: u64,
}

pub struct Seen {
    shards: Vec<Shard>,
    /// How long a line is remembered after its last sighting.
    span: u64,
    /// Slots count time from here, and from 1, so that a slot of zeros is free.
    epoch: u64,
}

/// A hash table with linear probing, between half and three quarters full. It is mapped, so that
/// the system takes it back when it is outgrown.
struct Shard {
    memory: MmapMut,
    used: usize,
}

impl Seen {
    pub fn new(span: Option<u64>) -> Result<Self> {
        let shards = (0..1 << SHARD_BITS).map(|_| Shard::with_room(0));
        Ok(Self {
            shards: shards.collect::<Result<_>>()?,
            span: span.unwrap_or(u64::MAX).min(LONGEST_SPAN),
            epoch: 0,
        })
    }

    /// Notes each sighting, and sets `new` to whether its line was unknown or forgotten.
    pub fn see(&mut self, sightings: &[Sighting], new: &mut [bool]) -> Result<()> {
        for (group, new) in sightings.chunks(GROUP).zip(new.chunks_mut(GROUP)) {
            // These loads do not wait for each other, as those of the probes would.
            let fetch = |sum, sighting: &Sighting| {
                let (shard, name) = split(sighting.line);
                sum ^ self.shards[shard].fetch(name)
            };
            black_box(group.iter().fold(0, fetch));
            for (sighting, new) in group.iter().zip(new) {
                *new = self.see_one(*sighting)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn see_one(&mut self, Sighting { line, time }: Sighting) -> Result<bool> {
        if time - self.epoch >= TIME as u64 {
            self.move_epoch(time - self.span)?;
        }
        let now = time - self.epoch + 1;
        let oldest = now.saturating_sub(self.span).max(1);
        let (shard, name) = split(line);
        let shard = &mut self.shards[shard];
        if shard.is_full() {
            shard.rebuild(oldest, 0)?;
        }
        Ok(shard.replace(name | u128::from(now)) < oldest)
    }

    #[cold]
    fn move_epoch(&mut self, epoch: u64) -> Result<()> {
        let shift = epoch - std::mem::replace(&mut self.epoch, epoch);
        (self.shards.iter_mut()).try_for_each(|shard| shard.rebuild(shift + 1, shift))
    }

    /// The lines held, some of which may be forgotten already.
    pub fn len(&self) -> usize {
        self.shards.iter().map(|shard| shard.used).sum()
    }

    /// The last sighting of each line that is held, in no order.
    pub fn iter(&self) -> impl Iterator<Item = Sighting> {
        self.shards.iter().zip(0_u128..).flat_map(|(shard, index)| {
            let epoch = self.epoch;
            shard.since(1).map(move |slot| Sighting {
                line: index << (u128::BITS - SHARD_BITS) | (slot & !TIME) >> SHARD_BITS,
                time: (slot & TIME) as u64 - 1 + epoch,
            })
        })
    }

    /// Takes back a sighting of an earlier run. They may come in any order, but none after `now`.
    pub fn restore(&mut self, Sighting { line, time }: Sighting, now: u64) -> Result<()> {
        self.epoch = now.saturating_sub(self.span);
        let Some(time) = time.checked_sub(self.epoch) else {
            return Ok(());
        };
        let (shard, name) = split(line);
        let shard = &mut self.shards[shard];
        if shard.is_full() {
            shard.rebuild(1, 0)?;
        }
        shard.replace(name | u128::from(time + 1));
        Ok(())
    }
}

/// A line's shard, and its name there.
fn split(line: Fingerprint) -> (usize, u128) {
    let shard = line >> (u128::BITS - SHARD_BITS);
    (shard as usize, line << SHARD_BITS & !TIME)
}

impl Shard {
    fn with_room(lines: usize) -> Result<Self> {
        let slots = (2 * lines).max(LEAST_SLOTS);
        let memory = MmapMut::map_anon(slots * size_of::<u128>()).context(
            "memory cannot hold all the unique lines; -p needs a tenth as much, and --window or \
             --for forgets old lines",
        )?;
        // Only speed depends on this.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self { memory, used: 0 })
    }

    fn slots(&self) -> &[[u8; 16]] {
        self.memory.as_chunks().0
    }

    fn is_full(&self) -> bool {
        4 * self.used >= 3 * self.slots().len()
    }

    /// Homes are in the order of names, so a rebuild writes its slots in order.
    fn home(&self, name: u128) -> usize {
        (((name >> 64) * self.slots().len() as u128) >> 64) as usize
    }

    /// Reads from the two cache lines in which most probes end.
    fn fetch(&self, name: u128) -> u8 {
        let (slots, home) = (self.slots(), self.home(name));
        slots[home][0] ^ slots[(home + 4).min(slots.len() - 1)][0]
    }

    /// Stores a name with its time, and gives the time that it had before, or 0.
    #[inline]
    fn replace(&mut self, entry: u128) -> u64 {
        let mut index = self.home(entry & !TIME);
        let slots = self.memory.as_chunks_mut().0;
        loop {
            let old = u128::from_ne_bytes(slots[index]);
            if old == 0 || old ^ entry <= TIME {
                slots[index] = entry.to_ne_bytes();
                self.used += usize::from(old == 0);
                return (old & TIME) as u64;
            }
            index = if index + 1 == slots.len() {
                0
            } else {
                index + 1
            };
        }
    }

    fn since(&self, oldest: u64) -> impl Iterator<Item = u128> {
        let slots = self.slots().iter().map(|&slot| u128::from_ne_bytes(slot));
        slots.filter(move |slot| (slot & TIME) as u64 >= oldest)
    }

    /// Moves the lines seen since `oldest` to a table that they half fill, `shift` earlier.
    #[cold]
    fn rebuild(&mut self, oldest: u64, shift: u64) -> Result<()> {
        let mut next = Self::with_room(self.since(oldest).count())?;
        for entry in self.since(oldest) {
            next.replace(entry - u128::from(shift));
        }
        *self = next;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    fn line(number: u64) -> Fingerprint {
        u128::from(number).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835)
    }

    #[test]
    fn answers_are_a_map_s_whatever_the_span_and_however_late_the_time() {
        for (span, step) in [
            (None, 0),
            (Some(1), 1),
            (Some(3000), 1),
            (Some(1 << 40), 1 << 29),
        ] {
            let (mut seen, mut last) = (Seen::new(span).unwrap(), HashMap::new());
            for turn in 0..40_000_u64 {
                let (number, time) = ((line(turn) >> 100) as u64 % 9000, turn * step);
                let is_recent = |then| span.is_none_or(|span| time - then <= span);
                let expected = !last.insert(number, time).is_some_and(is_recent);
                let line = line(number);
                assert_eq!(seen.see_one(Sighting { line, time }).unwrap(), expected);
            }
        }
    }

    #[test]
    fn a_line_takes_at_most_32_bytes_and_a_forgotten_one_none() {
        for (span, held) in [(None, 100_000), (Some(10_000), 11_000)] {
            let mut seen = Seen::new(span).unwrap();
            for time in 0..100_000 {
                let line = line(time);
                seen.see_one(Sighting { line, time }).unwrap();
            }
            let bytes: usize = seen.shards.iter().map(|shard| shard.memory.len()).sum();
            assert!(bytes <= 32 * held, "{bytes}");
        }
    }
}
