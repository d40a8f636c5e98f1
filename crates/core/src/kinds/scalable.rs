//! A chain of classic layers, each a record and then its bits. Each layer holds 1.5 times the keys
//! of the one before, at 0.9 times its rate, and the first has a tenth of the filter's rate.
//!
//! A layer with x of its m bits set has the rate (x / m)^k, so it closes at a count of set bits,
//! and luck in hashing cannot carry it past its share. Growth uses only integers, so firmware
//! links no floating point.

use super::{RECORD, Source, classic, part_mut};
use crate::geometry::{MAX_COUNT, addressable, whole_words};
use crate::storage::Writable;
use crate::{Digest, Error, Geometry, Result};

/// Fixed-point numbers here have 16 bits of fraction.
const ONE: u64 = 1 << 16;
/// −log2 0.1 and −log2 0.9, rounded up, and ln 2, rounded down.
const FIRST_SHARE: u64 = 217_706;
const TIGHTENING: u64 = 9_962;
const LN_2: u64 = 45_426;
/// Smaller layers would be mostly record.
const LEAST_CAPACITY: u64 = 64;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Layer {
    pub(crate) cells: u64,
    pub(crate) hashes: u8,
    /// The bits set so far.
    pub(crate) set: u64,
    /// The most bits that may be set.
    limit: u64,
    /// The keys that it is sized for.
    pub(crate) capacity: u64,
    /// −log2 of its rate, in fixed point.
    strictness: u64,
}

/// −log2 of a rate in (0, 1) in fixed point, rounded up, from the double's bits.
const fn strictness_of(rate: f64) -> u64 {
    let bits = rate.to_bits();
    let mut mantissa = (bits & ((1 << 52) - 1)) >> 21 | 1 << 31;
    let mut fraction = 0;
    let mut digits = 0;
    // Squaring doubles a logarithm, which moves its next binary digit into the integer part.
    while digits < 16 {
        mantissa = (mantissa * mantissa) >> 31;
        let digit = mantissa >> 32;
        fraction = fraction * 2 + digit;
        mantissa >>= digit;
        digits += 1;
    }
    (1023 - (bits >> 52)) * ONE - fraction
}

impl Layer {
    /// The empty layer for a capacity and strictness.
    const fn sized(capacity: u64, strictness: u64) -> Result<Self> {
        let hashes = strictness.div_ceil(ONE);
        // Colliding digests, over all layers so far, must stay within the rate left for later ones.
        if hashes == 0 || hashes > 61 || capacity >> (61 - hashes) != 0 {
            return Err(Error::RateUnreachable);
        }
        if capacity >= 1 << 36 {
            return Err(Error::TooLarge);
        }
        // 47/32 is 1 / ln 2 and 2% more, which pays for rounding k up.
        let cells = whole_words(capacity * strictness * 47 / (32 * ONE) + 4 * hashes) * 8;
        // The fill may be 2^(−strictness / k). Its tangent at 1/2 is just below that.
        let slack = (hashes * ONE - strictness) as u32 / hashes as u32;
        let limit = cells * (ONE + slack as u64 * LN_2 / ONE) / (2 * ONE);
        Ok(Self {
            cells,
            hashes: hashes as u8,
            set: 0,
            limit,
            capacity,
            strictness,
        })
    }

    /// The first layer of a filter planned for `capacity` and `rate`.
    pub(crate) const fn planned(capacity: u64, rate: f64) -> Result<Self> {
        if rate.to_bits() == 0 || rate.to_bits() >= 1f64.to_bits() {
            return Err(Error::InvalidRate);
        }
        let capacity = if capacity < LEAST_CAPACITY {
            LEAST_CAPACITY
        } else {
            capacity
        };
        Self::sized(capacity, strictness_of(rate) + FIRST_SHARE)
    }

    /// The first layer of a geometry, whose cells and hashes must be that layer's.
    pub(crate) const fn first(geometry: &Geometry) -> Result<Self> {
        let layer = attempt!(Self::planned(geometry.capacity, geometry.rate));
        if layer.cells == geometry.cells && layer.hashes == geometry.hashes {
            Ok(layer)
        } else {
            Err(Error::InvalidGeometry)
        }
    }

    pub(crate) const fn next(&self) -> Result<Self> {
        Self::sized(
            self.capacity + self.capacity / 2,
            self.strictness + TIGHTENING,
        )
    }

    /// The bytes of the record and the bits.
    pub(crate) const fn bytes(&self) -> u64 {
        RECORD as u64 + self.cells / 8
    }

    const fn record(&self) -> [u8; RECORD] {
        let fields = [
            self.cells,
            self.hashes as u64,
            self.set,
            self.limit,
            self.capacity,
            self.strictness,
        ];
        let mut record = [0; RECORD];
        let mut at = 0;
        while at < fields.len() * 8 {
            record[at] = (fields[at / 8] >> (at % 8 * 8)) as u8;
            at += 1;
        }
        record
    }

    /// Writes the record at the start of `bytes`.
    pub(crate) const fn write(&self, bytes: &mut [u8]) -> Result<()> {
        let Some(record) = bytes.first_chunk_mut() else {
            return Err(Error::Truncated);
        };
        *record = self.record();
        Ok(())
    }

    #[inline]
    pub(crate) fn read(source: &mut impl Source, offset: u64) -> Result<Self> {
        let record: [u8; 48] = source.read(offset)?;
        let words = record.as_chunks().0;
        let field = |index: usize| u64::from_le_bytes(words[index]);
        // The masks keep sums of lengths from wrapping, whatever a device returns.
        Ok(Self {
            cells: field(0) & MAX_COUNT,
            hashes: field(1) as u8,
            set: field(2),
            limit: field(3),
            capacity: field(4) & MAX_COUNT,
            strictness: field(5) & MAX_COUNT,
        })
    }

    #[inline]
    fn contains(&self, source: &mut impl Source, offset: u64, digest: Digest) -> Result<bool> {
        classic::contains(
            source,
            offset + RECORD as u64,
            classic::cells(digest, self.cells, self.hashes),
        )
    }
}

/// The layers of a valid payload, oldest first.
pub(crate) fn layers(mut payload: &[u8]) -> impl Iterator<Item = Layer> {
    let mut offset = 0;
    core::iter::from_fn(move || {
        let layer = Layer::read(&mut payload, offset).ok()?;
        offset += layer.bytes();
        Some(layer)
    })
}

/// Every record must be the one that growth gives, and the last layer must end the payload.
pub(crate) fn validate(geometry: &Geometry, source: &mut impl Source) -> Result<()> {
    let mut expected = Layer::first(geometry);
    let mut offset = 0;
    loop {
        let mut layer = expected.map_err(|_| Error::Malformed)?;
        if layer.bytes() > source.size() - offset {
            return Err(Error::Malformed);
        }
        layer.set = Layer::read(source, offset)?.set;
        if layer.set > layer.limit || source.read(offset)? != layer.record() {
            return Err(Error::Malformed);
        }
        offset += layer.bytes();
        if offset == source.size() {
            return Ok(());
        }
        expected = layer.next();
    }
}

/// The last layer and its offset, unless some layer has the digest.
#[inline]
fn last_if_absent(source: &mut impl Source, digest: Digest) -> Result<Option<(Layer, u64)>> {
    let mut offset = 0;
    loop {
        let layer = Layer::read(source, offset)?;
        if layer.contains(source, offset, digest)? {
            return Ok(None);
        }
        if offset + layer.bytes() >= source.size() {
            return Ok(Some((layer, offset)));
        }
        offset += layer.bytes();
    }
}

pub(crate) fn contains(source: &mut impl Source, digest: Digest) -> Result<bool> {
    Ok(last_if_absent(source, digest)?.is_none())
}

pub(crate) fn insert(storage: &mut impl Writable, digest: Digest) -> Result<bool> {
    let Some((mut layer, mut offset)) = last_if_absent(&mut storage.payload(), digest)? else {
        return Ok(false);
    };
    if layer.set + u64::from(layer.hashes) > layer.limit {
        offset += layer.bytes();
        layer = layer.next().map_err(|_| Error::Full)?;
        let grown = addressable(offset + layer.bytes()).and_then(|len| storage.resize(len));
        grown.map_err(|error| {
            if error == Error::OutOfMemory {
                error
            } else {
                Error::Full
            }
        })?;
    }
    let bits = part_mut(
        storage.payload_mut(),
        offset + RECORD as u64,
        layer.cells / 8,
    )?;
    layer.set += classic::insert(bits, classic::cells(digest, layer.cells, layer.hashes))?;
    layer.write(part_mut(storage.payload_mut(), offset, RECORD as u64)?)?;
    Ok(true)
}
