//! A record, then a table of slots. A key keeps one fingerprint in one of four slots: two windows
//! of two neighbours. Windows overlap, which lets a table fill almost as far as buckets of four
//! would, with a bit less in each slot.
//!
//! An entry says which of its key's four slots it lies in, so it can be moved without the key.
//! A key for which no moves make room goes to the record's stash, as its whole digest.

use crate::arch::{Backend, Job, Kernel, prefetch};
use crate::base::error::{Error, Result};
use crate::base::geometry::{Geometry, MAX_COUNT, whole_words};
use crate::base::math::{self, divisor};
use crate::base::names::Kind;
use crate::base::sizing::Sizing;
use crate::base::storage::{Source, Writable};
use crate::batch::pipeline::Chunk;
use crate::hash::Digest;
use crate::kinds::cells;
use crate::kinds::layout::{Layout, RECORD};

kind!(Cuckoo: Insert, Remove);

/// An entry is a fingerprint and then these two bits.
const SECOND_WINDOW: u64 = 2;
const SECOND_SLOT: u64 = 1;

/// One 64-bit word, read from any byte, holds this many bits from any bit of that byte.
const REACH: u8 = 57;
const MAX_BITS: u8 = REACH - 2;
/// The fewest in which a key's windows cannot overlap.
const LEAST_SLOTS: u64 = 5;

const STASH: usize = 7;
const MAX_COPIES: u32 = 5;
/// The slots that one search may look at. At the planned load, 1 in 20,000 needs a quarter of it.
const SEARCH: u32 = 1 << 14;
/// The most places on a path. Each has two ways on or more, so `SEARCH` ends before a longer one.
const PATH: usize = 12;

/// One of a key's four slots, with the entry that the key would have there.
#[derive(Clone, Copy, Default)]
struct Place {
    window: u64,
    entry: u64,
}

impl Place {
    #[inline(always)]
    fn slot(self) -> u64 {
        self.window + (self.entry & SECOND_SLOT)
    }

    /// The other slot of the same window.
    #[inline(always)]
    fn beside(self) -> Self {
        let entry = self.entry ^ SECOND_SLOT;
        Self { entry, ..self }
    }
}

#[derive(Clone, Copy)]
struct Table {
    windows: u64,
    /// The bits in a slot.
    width: u8,
    /// Multiplies by halves, as vectors can. The windows and fingerprints must fit 32 bits.
    by_halves: bool,
}

impl Table {
    #[inline(always)]
    const fn of(geometry: &Geometry) -> Self {
        Self {
            windows: geometry.cells - 1,
            width: geometry.hashes + 2,
            by_halves: false,
        }
    }

    #[inline(always)]
    const fn mask(self) -> u64 {
        (1 << self.width) - 1
    }

    /// Fingerprints run from 1 to this, since 0 is an empty slot.
    #[inline(always)]
    const fn fingerprints(self) -> u64 {
        self.mask() >> 2
    }

    #[inline(always)]
    fn mulhi(self, x: u64, range: u64) -> u64 {
        let low = u64::from(range as u32);
        match self.by_halves {
            true => ((x >> 32) * low + ((u64::from(x as u32) * low) >> 32)) >> 32,
            false => math::mulhi(x, range),
        }
    }

    /// The first slot of each of a digest's windows. The fingerprint comes from what choosing the
    /// window left of the digest, so the two are independent at any size.
    #[inline(always)]
    fn places(self, digest: Digest) -> [Place; 2] {
        let rest = digest.0.wrapping_mul(self.windows);
        let first = Place {
            window: self.mulhi(digest.0, self.windows),
            entry: (1 + self.mulhi(rest, self.fingerprints())) << 2,
        };
        [first, self.across(first)]
    }

    /// The first slot of the same key's other window. Distances in proportion to the fingerprint
    /// would keep every search on one short lattice, so it is mixed first.
    #[inline(always)]
    fn across(self, place: Place) -> Place {
        let mixed = (place.entry >> 2).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ mixed >> 32).wrapping_mul(0xd134_2543_de82_ef95);
        let distance = 2 + self.mulhi(mixed, self.windows - 3);
        let forward = place.entry & SECOND_WINDOW == 0;
        let window = place.window
            + if forward {
                distance
            } else {
                self.windows - distance
            };
        Place {
            window: window.min(window.wrapping_sub(self.windows)),
            entry: (place.entry ^ SECOND_WINDOW) & !SECOND_SLOT,
        }
    }

    /// The offset of the word that holds a slot, and the slot's first bit in it.
    #[inline(always)]
    fn locate(self, slot: u64) -> (u64, u64) {
        let bit = slot * u64::from(self.width);
        (RECORD as u64 + bit / 8, bit % 8)
    }

    /// At least `REACH` bits, from a slot's first on.
    #[inline(always)]
    fn bits(self, source: &mut impl Source, slot: u64) -> Result<u64> {
        let (offset, shift) = self.locate(slot);
        Ok(word(source, offset)? >> shift)
    }

    /// Whether one read gives a whole window.
    #[inline(always)]
    fn is_narrow(self) -> bool {
        self.width <= REACH / 2
    }

    /// In a narrow table, whether the bits from a key's two windows on have any of its entries.
    #[inline(always)]
    fn matches(self, entry: u64, [first, second]: [u64; 2]) -> bool {
        let (low, high) = (self.mask(), self.mask() << self.width);
        let both = entry | (entry | SECOND_SLOT) << self.width;
        let first = first ^ both;
        let second = second ^ both ^ (SECOND_WINDOW | SECOND_WINDOW << self.width);
        (first & low == 0) | (first & high == 0) | (second & low == 0) | (second & high == 0)
    }

    /// What a window's slots hold.
    #[inline(always)]
    fn pair(self, source: &mut impl Source, window: u64) -> Result<[u64; 2]> {
        let first = self.bits(source, window)?;
        let second = match self.is_narrow() {
            true => first >> self.width,
            false => self.bits(source, window + 1)?,
        };
        Ok([first & self.mask(), second & self.mask()])
    }

    /// What a key's four slots hold. Its own entry in slot i would be its first entry plus i.
    #[inline(always)]
    fn slots(self, source: &mut impl Source, [first, second]: [Place; 2]) -> Result<[u64; 4]> {
        let ([a, b], [c, d]) = (
            self.pair(source, first.window)?,
            self.pair(source, second.window)?,
        );
        Ok([a, b, c, d])
    }

    #[inline(always)]
    fn write(self, payload: &mut [u8], slot: u64, entry: u64) -> Result<()> {
        let (offset, shift) = self.locate(slot);
        let others = word(&mut &*payload, offset)? & !(self.mask() << shift);
        set_word(payload, offset, others | entry << shift)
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
    fn store(self, payload: &mut [u8], places: [Place; 2], slots: [u64; 4]) -> Result<bool> {
        let free = marks(slots.map(|entry| entry == 0));
        if free != 0 {
            let place = nth(places, free.trailing_zeros());
            self.write(payload, place.slot(), place.entry)?;
            return Ok(true);
        }
        // A key's own copies can only change places with each other.
        Ok(own(places, slots) != 0b1111 && self.store_by_moves(payload, places[0])?)
    }

    /// Each entry is written to its new slot before its old one is overwritten.
    #[inline(never)]
    fn store_by_moves(self, payload: &mut [u8], start: Place) -> Result<bool> {
        let mut path = [Place::default(); PATH];
        let length = self.search(payload, start, &mut path)?;
        for place in path.iter().take(length).rev() {
            self.write(payload, place.slot(), place.entry)?;
        }
        Ok(length > 0)
    }

    /// Stashes a digest, if need be in the place of one that now fits in the table.
    #[cold]
    fn stash(self, payload: &mut [u8], record: &mut Record, digest: Digest) -> Result<bool> {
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

/// A key's slot by its number, from 0 to 3.
#[inline(always)]
fn nth([first, second]: [Place; 2], number: u32) -> Place {
    Place {
        window: if number < 2 {
            first.window
        } else {
            second.window
        },
        entry: first.entry + u64::from(number),
    }
}

#[inline(always)]
fn marks([a, b, c, d]: [bool; 4]) -> u32 {
    u32::from(a) | u32::from(b) << 1 | u32::from(c) << 2 | u32::from(d) << 3
}

/// A bit for each of a key's slots that holds its entry.
#[inline(always)]
fn own([Place { entry, .. }, _]: [Place; 2], [a, b, c, d]: [u64; 4]) -> u32 {
    marks([a == entry, b == entry + 1, c == entry + 2, d == entry + 3])
}

#[inline(always)]
fn word(source: &mut impl Source, offset: u64) -> Result<u64> {
    source.read(offset).map(u64::from_le_bytes)
}

#[inline(always)]
fn set_word(payload: &mut [u8], offset: u64, value: u64) -> Result<()> {
    let bytes = payload
        .get_mut(offset as usize..)
        .and_then(<[u8]>::first_chunk_mut);
    *bytes.ok_or(Error::Truncated)? = value.to_le_bytes();
    Ok(())
}

/// The record's first word. The stash is the rest.
#[derive(Default)]
struct Record {
    stashed: usize,
    /// The copies held, in the table and the stash.
    keys: u64,
}

fn stash_offset(index: usize) -> u64 {
    8 + 8 * index as u64
}

impl Record {
    #[inline(always)]
    fn read(source: &mut impl Source) -> Result<Self> {
        let word = word(source, 0)?;
        Ok(Self {
            stashed: usize::from(word as u8),
            keys: word >> 8,
        })
    }

    #[inline(always)]
    fn write(&self, payload: &mut [u8]) -> Result<()> {
        set_word(payload, 0, self.keys << 8 | self.stashed as u64)
    }

    /// A bit for each place in the stash that holds the digest.
    #[inline(always)]
    fn find(&self, source: &mut impl Source, digest: Digest) -> Result<u32> {
        #[cold]
        fn scan(source: &mut impl Source, count: usize, digest: Digest) -> Result<u32> {
            (0..count.min(STASH)).try_fold(0, |found, index| {
                Ok(found | u32::from(word(source, stash_offset(index))? == digest.0) << index)
            })
        }
        match self.stashed {
            0 => Ok(0),
            count => scan(source, count, digest),
        }
    }
}

fn keys(mut payload: &[u8]) -> u64 {
    Record::read(&mut payload).unwrap_or_default().keys
}

/// Whether the compiler makes vectors of `Queries`, and the stack has room for its arrays.
const HAS_VECTORS: bool = cfg!(all(target_arch = "x86_64", not(target_os = "none")));
const GROUP: usize = 32;

/// Looks in a narrow table for each whole group of digests. Arithmetic and reads take turns, so
/// that the arithmetic is in loops with no branch.
struct Queries<'a> {
    table: Table,
    payload: &'a [u8],
    chunk: Chunk<'a>,
    results: &'a mut [bool],
}

impl Job for Queries<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run(self, _: impl Backend) -> Result<()> {
        let Self {
            mut payload, chunk, ..
        } = self;
        let table = Table {
            by_halves: true,
            windows: u64::from(self.table.windows as u32),
            ..self.table
        };
        let mut ahead = chunk.ahead.as_chunks::<GROUP>().0.iter();
        let groups = chunk.digests.as_chunks::<GROUP>().0.iter();
        for (digests, results) in groups.zip(self.results.as_chunks_mut::<GROUP>().0) {
            let (mut entries, mut words, mut shifts) =
                ([0; GROUP], [[0; GROUP]; 2], [[0; GROUP]; 2]);
            for i in 0..GROUP {
                let [first, second] = table.places(digests[i]);
                entries[i] = first.entry;
                (words[0][i], shifts[0][i]) = table.locate(first.window);
                (words[1][i], shifts[1][i]) = table.locate(second.window);
            }
            if let Some(digests) = ahead.next() {
                let mut later = [[0; GROUP]; 2];
                for i in 0..GROUP {
                    let [first, second] = table.places(digests[i]);
                    later[0][i] = table.locate(first.window).0;
                    later[1][i] = table.locate(second.window).0;
                }
                for &offset in later.as_flattened() {
                    prefetch(payload.as_ptr().wrapping_add(offset as usize));
                }
            }
            for offset in words.as_flattened_mut() {
                *offset = word(&mut payload, *offset)?;
            }
            for i in 0..GROUP {
                let bits = [words[0][i] >> shifts[0][i], words[1][i] >> shifts[1][i]];
                results[i] = table.matches(entries[i], bits);
            }
        }
        Ok(())
    }
}

impl Layout for Cuckoo {
    fn validate(_: &Geometry, source: &mut impl Source) -> Result<()> {
        let stashed = Record::read(source)?.stashed;
        let unused = (stashed..STASH).try_fold(0, |bits, index| {
            word(source, stash_offset(index)).map(|word| bits | word)
        })?;
        if stashed <= STASH && unused == 0 {
            Ok(())
        } else {
            Err(Error::Malformed)
        }
    }

    #[inline(always)]
    fn contains(
        geometry: &Geometry,
        _: Kernel,
        source: &mut impl Source,
        digest: Digest,
    ) -> Result<bool> {
        let table = Table::of(geometry);
        let places = table.places(digest);
        let found = if table.is_narrow() {
            let [first, second] = places;
            let bits = [
                table.bits(source, first.window)?,
                table.bits(source, second.window)?,
            ];
            table.matches(first.entry, bits)
        } else {
            own(places, table.slots(source, places)?) != 0
        };
        Ok(found | (Record::read(source)?.find(source, digest)? != 0))
    }

    #[inline(always)]
    fn fetch(geometry: &Geometry, payload: &[u8], chunk: Chunk<'_>, index: usize) {
        if let Some(&digest) = chunk.ahead.get(index) {
            let table = Table::of(geometry);
            for place in table.places(digest) {
                prefetch(
                    payload
                        .as_ptr()
                        .wrapping_add(table.locate(place.window).0 as usize),
                );
            }
        }
    }

    fn contains_chunk(
        geometry: &Geometry,
        kernel: Kernel,
        mut payload: &[u8],
        chunk: Chunk<'_>,
        results: &mut [bool],
    ) -> Result<()> {
        let (table, source) = (Table::of(geometry), &mut payload);
        let mut done = 0;
        if HAS_VECTORS && table.is_narrow() && table.windows <= u32::MAX.into() {
            done = chunk.digests.len() / GROUP * GROUP;
            kernel.run(Queries {
                table,
                payload: source,
                chunk,
                results,
            })?;
            let record = Record::read(source)?;
            if record.stashed > 0 {
                for (&digest, result) in chunk.digests.iter().zip(&mut *results).take(done) {
                    *result |= record.find(source, digest)? != 0;
                }
            }
        }
        for (index, (&digest, result)) in chunk.digests.iter().zip(results).enumerate().skip(done) {
            Self::fetch(geometry, source, chunk, index);
            *result = Self::contains(geometry, kernel, source, digest)?;
        }
        Ok(())
    }

    fn estimated_keys(_: &Geometry, _: Kernel, payload: &[u8]) -> f64 {
        keys(payload) as f64
    }

    fn estimated_rate(geometry: &Geometry, _: Kernel, payload: &[u8]) -> f64 {
        Self::rate_at(geometry, keys(payload))
    }

    fn is_overfull(geometry: &Geometry, _: Kernel, payload: &[u8]) -> bool {
        keys(payload) > geometry.capacity
    }

    #[inline]
    fn insert(
        geometry: &Geometry,
        _: Kernel,
        storage: &mut impl Writable,
        digest: Digest,
    ) -> Result<bool> {
        let (table, payload) = (Table::of(geometry), storage.payload_mut());
        let (places, source) = (table.places(digest), &mut &*payload);
        let (slots, mut record) = (table.slots(source, places)?, Record::read(source)?);
        let found = own(places, slots) | record.find(source, digest)? << 4;
        if found != 0 && found.count_ones() >= MAX_COPIES {
            return Err(Error::TooManyCopies);
        }
        if !table.store(payload, places, slots)? && !table.stash(payload, &mut record, digest)? {
            let repeated = found.count_ones() == MAX_COPIES - 1;
            return Err(if repeated {
                Error::TooManyCopies
            } else {
                Error::Full
            });
        }
        record.keys += 1;
        record.write(payload).map(|()| found == 0)
    }

    /// The stash comes first: a copy there is this key's own, and one in the table may be that of
    /// another key, which the stash would not answer for.
    fn remove(geometry: &Geometry, payload: &mut [u8], digest: Digest) -> Result<bool> {
        let table = Table::of(geometry);
        let (places, source) = (table.places(digest), &mut &*payload);
        let mut record = Record::read(source)?;
        let (stashed, held) = (
            record.find(source, digest)?,
            own(places, table.slots(source, places)?),
        );
        if stashed != 0 {
            record.stashed -= 1;
            let last = word(source, stash_offset(record.stashed))?;
            set_word(
                payload,
                stash_offset(stashed.trailing_zeros() as usize),
                last,
            )?;
            set_word(payload, stash_offset(record.stashed), 0)?;
        } else if held != 0 {
            table.write(payload, nth(places, held.trailing_zeros()).slot(), 0)?;
        } else {
            return Ok(false);
        }
        record.keys = record.keys.saturating_sub(1);
        record.write(payload).map(|()| true)
    }

    fn count(geometry: &Geometry, mut payload: &[u8], digest: Digest) -> Result<u32> {
        let (table, source) = (Table::of(geometry), &mut payload);
        let places = table.places(digest);
        let stashed = Record::read(source)?.find(source, digest)?;
        Ok(own(places, table.slots(source, places)?).count_ones() + stashed.count_ones())
    }
}

/// Plans use no shorter fingerprints, which have too few distances to fill a table as far.
const LEAST_PLANNED_BITS: u8 = 5;
/// The record, and a word after the table so that every slot starts a whole word.
const FIXED_BYTES: u64 = RECORD as u64 + 8;

/// The number of pairs of a window and a fingerprint. Keys of one class look alike.
const fn classes(geometry: &Geometry) -> f64 {
    let table = Table::of(geometry);
    table.windows as f64 * table.fingerprints() as f64
}

/// Whether a geometry has room for its capacity, and then keeps within `rate`.
///
/// A table of m slots takes 0.957 m keys or more on average, with a standard deviation of 0.23 √m;
/// plans stay eight of those below 0.94 m. Apart from that, each class of five keys needs the
/// stash. With a quarter of such a class expected, eight come once in 10^9 filters.
const fn suffices(geometry: &Geometry, rate: f64) -> bool {
    let keys = geometry.capacity;
    let crowded = classes(geometry) * math::pow(keys as f64 / classes(geometry), 5) / 120.0;
    geometry.cells >= (keys * 50).div_ceil(47) + 2 * keys.isqrt()
        && crowded <= 0.25
        && Cuckoo::rate_at(geometry, keys) <= rate
}

/// The most slots that a payload of `bytes` has room for.
const fn slots_within(draft: &Geometry, bytes: u64) -> u64 {
    bytes.saturating_sub(FIXED_BYTES) / 8 * 64 / divisor(draft.hashes as u64 + 2)
}

/// Fills in what a request leaves open, for the draft's length of fingerprint.
const fn complete(mut draft: Geometry, request: &Sizing, bytes: Option<u64>) -> Option<Geometry> {
    let rate = if let Some(rate) = request.rate {
        rate
    } else {
        1.0
    };
    // Bisects the size between too small and enough, or the keys between too many and few enough.
    let (mut fails, mut holds) = match (bytes, request.keys) {
        (None, _) => (0, MAX_COUNT),
        (Some(_), None) => (MAX_COUNT, 1),
        (Some(_), Some(keys)) => (keys, keys),
    };
    loop {
        let done = holds.abs_diff(fails) <= 1;
        let trial = if done { holds } else { fails.midpoint(holds) };
        match bytes {
            None => draft.cells = slots_within(&draft, trial),
            Some(bytes) => (draft.cells, draft.capacity) = (slots_within(&draft, bytes), trial),
        }
        match (draft.cells >= LEAST_SLOTS && suffices(&draft, rate), done) {
            (true, true) => break,
            (false, true) => return None,
            (true, false) => holds = trial,
            (false, false) => fails = trial,
        }
    }
    if request.rate.is_none() {
        draft.rate = Cuckoo::rate_at(&draft, draft.capacity);
    }
    Some(draft)
}

impl Cuckoo {
    defaults!(bytes_at, start, loads);

    #[inline(always)]
    pub(crate) const fn check(geometry: &Geometry) -> Result<()> {
        let suits = geometry.cells >= LEAST_SLOTS && geometry.hashes <= MAX_BITS;
        cells::check(geometry, suits && geometry.generations == 0)
    }

    #[inline(always)]
    pub(crate) const fn bytes(geometry: &Geometry) -> u64 {
        FIXED_BYTES + whole_words(geometry.cells * (geometry.hashes as u64 + 2))
    }

    /// The chance that a stranger is in the class of one of the keys, or has its digest.
    pub(crate) const fn rate_at(geometry: &Geometry, keys: u64) -> f64 {
        let each = -math::ln_1m(1.0 / classes(geometry));
        math::one_minus_exp_neg(keys as f64 * each + cells::collisions(keys as f64))
    }

    /// Tries longer fingerprints until the result gets worse, and keeps the first best one.
    pub(crate) const fn solve(request: &Sizing) -> Result<Geometry> {
        let mut draft = request.draft(Kind::Cuckoo, LEAST_SLOTS, 0);
        attempt!(Self::check(&draft));
        let (bytes, failure) = match (
            request.keys,
            request.rate,
            request.bytes,
            request.bits_per_key,
        ) {
            (Some(keys), Some(rate), None, None) if 2.0 * cells::collisions(keys as f64) > rate => {
                return Err(Error::RateUnreachable);
            }
            (Some(_), Some(_), None, None) => (None, Error::TooLarge),
            (Some(_), None, Some(bytes), None) => (Some(bytes), Error::InvalidGeometry),
            (Some(keys), None, None, Some(bits)) => {
                let table = math::ceil(keys as f64 * bits / 64.0).saturating_mul(8);
                (
                    Some(table.saturating_add(FIXED_BYTES)),
                    Error::InvalidGeometry,
                )
            }
            (None, Some(_), Some(bytes), None) if bytes > FIXED_BYTES => {
                (Some(bytes), Error::RateUnreachable)
            }
            (None, Some(_), Some(_), None) => return Err(Error::InvalidGeometry),
            _ => return Err(Error::InvalidSizing),
        };
        if draft.capacity > MAX_COUNT || matches!(bytes, Some(bytes) if bytes > MAX_COUNT) {
            return Err(Error::TooLarge);
        }
        let (mut bits, last) = match request.hashes {
            None => (LEAST_PLANNED_BITS, MAX_BITS),
            Some(..LEAST_PLANNED_BITS) => return Err(Error::InvalidGeometry),
            Some(bits) => (bits, bits),
        };
        let (mut best, mut least) = (Err(failure), f64::INFINITY);
        while bits <= last {
            draft.hashes = bits;
            if let Some(plan) = complete(draft, request, bytes) {
                let cost = match (bytes, request.keys) {
                    (None, _) => Self::bytes(&plan) as f64,
                    (Some(_), None) => -(plan.capacity as f64),
                    (Some(_), Some(_)) => plan.rate,
                };
                if cost < least {
                    (best, least) = (Ok(plan), cost);
                } else if cost > least {
                    break;
                }
            }
            bits += 1;
        }
        best
    }
}
