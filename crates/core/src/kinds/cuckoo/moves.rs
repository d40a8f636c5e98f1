//! Making room for a key.

use super::record::{Record, STASH, stash_offset};
use super::table::{Place, SECOND_SLOT, Table, marks, nth, own, set_word, word};
use crate::base::error::{Error, Result};
use crate::hash::Digest;

/// The slots that one search may look at. At the planned load, 1 in 20,000 needs a quarter of it.
const SEARCH: u32 = 1 << 14;
/// The most places on a path. Each has two ways on or more, so `SEARCH` ends before a longer one.
const PATH: usize = 12;

impl Table {
    /// Finds the path that `search` would, if it is short, or else gives `None`.
    ///
    /// It goes breadth first, so it looks at each slot once, and branches only when it is done.
    #[inline(always)]
    fn search_wide<const QUEUE: usize>(
        self,
        mut payload: &[u8],
        start: [Place; 2],
        path: &mut [Place; PATH],
    ) -> Option<usize> {
        // Each place, what its slot holds, and the index of the place before it on its path.
        let mut queue = [const {
            (
                Place {
                    window: 0,
                    entry: 0,
                },
                0,
                0u8,
            )
        }; QUEUE];
        let slots = self.slots(&mut payload, start).ok()?;
        for (at, held) in slots.into_iter().enumerate() {
            *queue.get_mut(at)? = (nth(start, at as u32), held, 0);
        }
        let (mut at, mut end) = (0, 4);
        let mut last = loop {
            let (place, entry, _) = *queue.get(at)?;
            let window = place.slot().wrapping_sub(entry & SECOND_SLOT);
            if window >= self.windows {
                return None;
            }
            let own = Place { window, entry };
            let (beside, across) = (own.beside(), self.across(own));
            let next_door = self.bits(&mut payload, beside.slot()).ok()? & self.mask();
            let [first, second] = self.pair(&mut payload, across.window).ok()?;
            // Within the same window, its neighbour has been reached already.
            let apart = window != place.window;
            let [near, far] = [end, end + usize::from(apart)];
            *queue.get_mut(near)? = (beside, next_door, at as u8);
            *queue.get_mut(far)? = (across, first, at as u8);
            *queue.get_mut(far + 1)? = (across.beside(), second, at as u8);
            let free = marks([apart & (next_door == 0), first == 0, second == 0, false]);
            if free != 0 {
                break far + free.trailing_zeros() as usize - 1;
            }
            (at, end) = (at + 1, far + 2);
        };
        for (length, place) in (1..).zip(path.iter_mut().rev()) {
            let (found, _, before) = *queue.get(last)?;
            *place = found;
            if last < 4 {
                return Some(length);
            }
            last = before.into();
        }
        None
    }

    /// Finds the shortest path from one of a key's slots to a free one, on which each place is
    /// another of the entry that lies in the place before. Gives its length, or 0.
    ///
    /// It goes depth first, one move deeper each round: a queue would not fit a small stack.
    fn search(self, mut payload: &[u8], start: Place, path: &mut [Place; PATH]) -> Result<usize> {
        let mut looks = 0;
        // For each place on the path, how many more its key has to try.
        let mut untried = [0u8; PATH];
        for moves in 1..PATH {
            let (mut depth, mut place, mut left) = (0, start, 3);
            'round: loop {
                looks += 1;
                if looks > SEARCH {
                    return Ok(0);
                }
                path[depth % PATH] = place;
                let entry = self.bits(&mut payload, place.slot())? & self.mask();
                if entry == 0 {
                    return Ok(depth + 1);
                }
                if depth < moves {
                    let window = place.slot().wrapping_sub(entry & SECOND_SLOT);
                    if window >= self.windows {
                        return Err(Error::Malformed);
                    }
                    untried[depth % PATH] = left;
                    depth += 1;
                    // Within the same window, its neighbour is reached in fewer moves.
                    (place, left) = match window == place.window {
                        true => (self.across(Place { window, entry }), 1),
                        false => (Place { window, entry }.beside(), 2),
                    };
                    continue;
                }
                while left == 0 {
                    let Some(above) = depth.checked_sub(1) else {
                        break 'round;
                    };
                    (depth, place, left) = (above, path[above % PATH], untried[above % PATH]);
                }
                place = if left == 2 {
                    self.across(place)
                } else {
                    place.beside()
                };
                left -= 1;
            }
        }
        Ok(0)
    }

    /// Stores a key whose slots hold `slots`, or else changes nothing. Says whether it did.
    #[inline(always)]
    pub(super) fn store(
        self,
        payload: &mut [u8],
        places: [Place; 2],
        slots: [u64; 4],
    ) -> Result<bool> {
        let free = marks(slots.map(|entry| entry == 0));
        if free != 0 {
            let place = nth(places, free.trailing_zeros());
            self.write(payload, place.slot(), place.entry)?;
            return Ok(true);
        }
        // A key's own copies can only change places with each other.
        Ok(own(places, slots) != 0b1111 && self.store_by_moves(payload, places)?)
    }

    /// Each entry is written to its new slot before its old one is overwritten.
    #[inline(never)]
    fn store_by_moves(self, payload: &mut [u8], start: [Place; 2]) -> Result<bool> {
        let mut path = [Place::default(); PATH];
        // Most searches end before a long queue could be zeroed, and firmware has no stack for one.
        let short = if cfg!(target_os = "none") {
            None
        } else {
            (self.search_wide::<32>(payload, start, &mut path))
                .or_else(|| self.search_wide::<256>(payload, start, &mut path))
        };
        let (skipped, length) = match short {
            Some(length) => (PATH - length, length),
            None => (0, self.search(payload, start[0], &mut path)?),
        };
        for place in path.iter().skip(skipped).take(length).rev() {
            self.write(payload, place.slot(), place.entry)?;
        }
        Ok(length > 0)
    }

    /// Stashes a digest, if need be in the place of one that now fits in the table.
    #[cold]
    pub(super) fn stash(
        self,
        payload: &mut [u8],
        record: &mut Record,
        digest: Digest,
    ) -> Result<bool> {
        if record.stashed < STASH {
            record.stashed += 1;
            return set_word(payload, stash_offset(record.stashed - 1), digest.0).map(|()| true);
        }
        for offset in (0..STASH).map(stash_offset) {
            let places = self.places(Digest(word(&mut &*payload, offset)?));
            let slots = self.slots(&mut &*payload, places)?;
            if self.store(payload, places, slots)? {
                return set_word(payload, offset, digest.0).map(|()| true);
            }
        }
        Ok(false)
    }
}
