//! A record, then a ring of classic generations. All but the current one cover the window.

use super::{RECORD, Source, classic, part_mut};
use crate::geometry::whole_words;
use crate::{Digest, Error, Geometry, Result};

/// The record: which generation is written, and how many insert calls it has taken.
struct Ring {
    current: u8,
    inserts: u64,
}

impl Ring {
    fn read(source: &mut impl Source) -> Result<Self> {
        let [current] = source.read(0)?;
        Ok(Self {
            current,
            inserts: u64::from_le_bytes(source.read(8)?),
        })
    }

    fn write(&self, payload: &mut [u8]) -> Result<()> {
        let record: &mut [u8; 16] = payload.first_chunk_mut().ok_or(Error::Truncated)?;
        *record = (u128::from(self.inserts) << 64 | u128::from(self.current)).to_le_bytes();
        Ok(())
    }

    fn is_full(&self, geometry: &Geometry) -> bool {
        self.inserts
            .wrapping_mul(u64::from(geometry.generations) - 1)
            >= geometry.capacity
    }

    fn bits<'a>(&self, geometry: &Geometry, payload: &'a mut [u8]) -> Result<&'a mut [u8]> {
        part_mut(
            payload,
            offset(geometry, self.current),
            whole_words(geometry.cells),
        )
    }
}

/// Where a generation's bits start.
pub(crate) fn offset(geometry: &Geometry, generation: u8) -> u64 {
    RECORD as u64 + whole_words(geometry.cells) * u64::from(generation)
}

pub(crate) fn validate(geometry: &Geometry, source: &mut impl Source) -> Result<()> {
    let ring = Ring::read(source)?;
    let spare = source.read::<7>(1)? == [0; 7] && source.read::<48>(16)? == [0; 48];
    if spare && ring.current < geometry.generations && ring.inserts <= geometry.capacity {
        Ok(())
    } else {
        Err(Error::Malformed)
    }
}

pub(crate) fn contains(
    geometry: &Geometry,
    source: &mut impl Source,
    digest: Digest,
) -> Result<bool> {
    let cells = classic::cells(digest, geometry.cells, geometry.hashes);
    for generation in 0..geometry.generations {
        if classic::contains(source, offset(geometry, generation), cells)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Clears the oldest generation and makes it the current one.
pub(crate) fn turn(geometry: &Geometry, payload: &mut [u8]) -> Result<()> {
    let next = Ring::read(&mut &*payload)?.current + 1;
    let ring = Ring {
        current: if next < geometry.generations { next } else { 0 },
        inserts: 0,
    };
    ring.bits(geometry, payload)?.fill(0);
    ring.write(payload)
}

/// Every call writes and counts, even for a key already seen. Without the write, the key would
/// be forgotten too early; without the count, generations would overfill.
pub(crate) fn insert(geometry: &Geometry, payload: &mut [u8], digest: Digest) -> Result<bool> {
    let seen = contains(geometry, &mut &*payload, digest)?;
    if Ring::read(&mut &*payload)?.is_full(geometry) {
        turn(geometry, payload)?;
    }
    let mut ring = Ring::read(&mut &*payload)?;
    classic::insert(
        ring.bits(geometry, payload)?,
        classic::cells(digest, geometry.cells, geometry.hashes),
    )?;
    ring.inserts += 1;
    ring.write(payload)?;
    Ok(!seen)
}
