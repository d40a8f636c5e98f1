//! Builds that keep an older filter's base, and correct it with an amendment.

use super::digests::Digests;
use super::{Base, Builder, Round};
use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::heap::Heap;
use crate::base::names::Kind;
use crate::base::storage::{Readable, Storage, Writable};
use crate::base::types::{HashType, KindType};
use crate::filter::Filter;
use crate::hash::Digest;
use crate::kinds::static_;
use crate::kinds::static_::amendment::{Counts, FIRST_PART};
use crate::kinds::static_::part::Part;

/// An amendment passes strangers at this share of the base's rate.
const SHARE: f64 = 1.0 / 32.0;

/// A part that passes every digest, as little-endian u32s: one shard, and one block of no columns.
/// It follows a base of one part, so that an amendment's parts always have the same numbers.
const OPEN_PART: [u32; 8] = [1, 1, 1, 0, 0, 64 << 24, 0, 0];

impl Builder {
    /// A builder for the next version of the static filter `old`, with its rate and hasher. Give it
    /// both whole lists as they are today. The filter that it builds keeps the base of `old` and
    /// adds a small [`Amendment`](crate::Amendment), so a patch from any earlier version is small.
    ///
    /// Strangers pass at up to 1.04 times the rate. A member of the base tests present until it is
    /// [excluded](Self::exclude), because the base cannot tell which keys it holds.
    ///
    /// ```
    /// use bloomwire::{Builder, Hasher};
    ///
    /// let mut monday = Builder::new(0.01, Hasher::default())?;
    /// monday.insert("lost-17")?;
    /// monday.exclude("issued-4")?;
    ///
    /// let mut tuesday = Builder::amending(&monday.build()?)?;
    /// tuesday.insert("issued-4")?;
    /// tuesday.exclude("lost-17")?;
    /// let filter = tuesday.build()?;
    /// assert!(filter.contains("issued-4") && !filter.contains("lost-17"));
    /// # Ok::<(), bloomwire::Error>(())
    /// ```
    pub fn amending(old: &Filter<impl Storage, impl KindType, impl HashType>) -> Result<Self> {
        let (geometry, mut whole) = (old.geometry(), old.payload());
        if geometry.kind != Kind::Static {
            let (expected, found) = (Kind::Static, geometry.kind);
            return Err(Error::WrongKind { expected, found });
        }
        let first = Part::read(&mut whole, 0, 0)?;
        let (kept, keys) = match Counts::read(whole) {
            Some((len, counts)) => (&whole[..len as usize], counts.base_keys),
            None => (whole, geometry.capacity),
        };
        let mut payload = Heap::zeroed(0)?;
        append(&mut payload, kept)?;
        if first.is_last(&whole) {
            append(&mut payload, OPEN_PART.map(u32::to_le_bytes).as_flattened())?;
        }
        let mut builder = Self::new(geometry.rate, *old.hasher())?;
        if let Some(listed) = &mut builder.listed {
            listed.most_probes = old.probes();
        }
        builder.base = Some(Base {
            payload,
            columns: first.columns,
            keys,
        });
        Ok(builder)
    }

    /// The base, and an exact list of the keys that it gets wrong. `lists` counts today's keys.
    pub(super) fn amend(
        &self,
        base: &Base,
        lists: &Round,
        conflict: &mut Option<Digest>,
    ) -> Result<(Geometry, Heap)> {
        let (mut payload, mut wrong) = (Heap::copy_of(&base.payload)?, self.scratch()?);
        let refused = self.mistakes(payload.payload(), true, &mut wrong)?;
        let passed = self.mistakes(payload.payload(), false, &mut wrong)?;
        wrong.settle(self.threads)?;
        let mut round = Round {
            rate: lists.rate * SHARE,
            keys: refused + passed,
            excluded: lists.keys + lists.excluded - refused - passed,
            passed: None,
        };
        let (none, start) = (Digests::default(), payload.payload().len());
        let mut end = self.write(
            &round,
            FIRST_PART,
            [&wrong, &none],
            &mut payload,
            start,
            conflict,
        )?;
        if round.keys > 0 && round.excluded > 0 {
            let mut others = self.scratch()?;
            for answer in [true, false] {
                self.mistakes(&payload.payload()[..end], answer, &mut others)?;
            }
            round.passed = Some(others.count(self.threads)?);
            end = self.write(
                &round,
                FIRST_PART + 1,
                [&wrong, &others],
                &mut payload,
                end,
                conflict,
            )?;
        }
        payload.truncate(end);
        let counts = Counts {
            base_keys: base.keys,
            excluded: lists.excluded,
            changes: round.keys,
            // Every member of the base passes it, so those that are not counted here are gone.
            dropped: base.keys.saturating_sub(lists.keys - refused + passed),
        };
        append(&mut payload, counts.to_bytes().as_flattened())?;
        let bytes = payload.payload().len() as u64;
        let geometry = static_::geometry(bytes, base.columns, lists.keys, lists.rate);
        Ok((geometry, payload))
    }
}

fn append(payload: &mut Heap, bytes: &[u8]) -> Result<()> {
    let start = payload.payload().len();
    payload.resize(start + bytes.len())?;
    payload.payload_mut()[start..].copy_from_slice(bytes);
    Ok(())
}
