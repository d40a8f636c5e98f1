//! A record, then a table of slots. A key keeps one fingerprint in one of four slots: two windows
//! of two neighbours. Windows overlap, which lets a table fill almost as far as buckets of four
//! would, with a bit less in each slot.
//!
//! An entry says which of its key's four slots it lies in, so it can be moved without the key.
//! A key for which no moves make room goes to the record's stash, as its whole digest.

mod batch;
mod moves;
mod plan;
mod record;
mod table;

use self::record::{Record, STASH, stash_offset};
use self::table::{Place, Table, nth, own, set_word, word};
use crate::arch::Kernel;
use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::storage::{Source, Writable};
use crate::hash::Digest;
use crate::kinds::abilities::{Insert, Remove};
use crate::kinds::layout::{Estimate, Layout, Validate};

kind!(Cuckoo);

const MAX_COPIES: u32 = 5;

fn keys(mut payload: &[u8]) -> u64 {
    Record::read(&mut payload).unwrap_or_default().keys
}

impl Layout for Cuckoo {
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
}

impl Validate for Cuckoo {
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
}

impl Estimate for Cuckoo {
    fn estimated_keys(_: &Geometry, _: Kernel, payload: &[u8]) -> f64 {
        keys(payload) as f64
    }

    fn estimated_rate(geometry: &Geometry, _: Kernel, payload: &[u8]) -> f64 {
        Self::rate_at(geometry, keys(payload))
    }

    fn is_overfull(geometry: &Geometry, _: Kernel, payload: &[u8]) -> bool {
        keys(payload) > geometry.capacity
    }
}

impl Insert for Cuckoo {
    #[inline]
    fn insert(
        geometry: &Geometry,
        _: Kernel,
        storage: &mut impl Writable,
        digest: Digest,
    ) -> Result<bool> {
        let table = Table::of(geometry);
        table.insert(storage.payload_mut(), digest, table.places(digest))
    }
}

impl Table {
    #[inline(always)]
    fn insert(self, payload: &mut [u8], digest: Digest, places: [Place; 2]) -> Result<bool> {
        let source = &mut &*payload;
        let (slots, mut record) = (self.slots(source, places)?, Record::read(source)?);
        let found = own(places, slots) | record.find(source, digest)? << 4;
        if record.stashed != 0 && found.count_ones() >= MAX_COPIES {
            return Err(Error::TooManyCopies);
        }
        if !self.store(payload, places, slots)? && !self.stash(payload, &mut record, digest)? {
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
}

impl Remove for Cuckoo {
    /// The stash comes first: a copy there is this key's own, and one in the table may be that of
    /// another key, which the stash would not answer for.
    fn remove(geometry: &Geometry, storage: &mut impl Writable, digest: Digest) -> Result<bool> {
        let (table, payload) = (Table::of(geometry), storage.payload_mut());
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
