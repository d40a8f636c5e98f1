//! A chain of classic layers, each a record and then its bits. Each layer holds 1.5 times the keys
//! of the one before, at 0.9 times its rate, and the first has a tenth of the filter's rate.
//!
//! A layer with x of its m bits set has the rate (x / m)^k, so it closes at a count of set bits,
//! and luck in hashing cannot carry it past its share. Growth uses only integers, so firmware
//! links no floating point.

use crate::arch::Kernel;
use crate::base::error::{Error, Result};
use crate::base::geometry::{Geometry, MAX_COUNT, addressable, whole_words};
use crate::base::names::Kind;
use crate::base::sizing::Sizing;
use crate::base::storage::{Source, Writable, part_mut};
use crate::batch::pipeline::{CACHED_BYTES, Chunk};
use crate::hash::Digest;
use crate::kinds::abilities::Insert;
use crate::kinds::cells::{self, Fill};
use crate::kinds::layout::{Estimate, Fetch, Layout, RECORD, Validate};

kind!(Scalable);

/// Fixed-point numbers here have 16 bits of fraction.
const ONE: u64 = 1 << 16;
/// −log2 0.1 and −log2 0.9, rounded up, and ln 2, rounded down.
const FIRST_SHARE: u64 = 217_706;
const TIGHTENING: u64 = 9_962;
const LN_2: u64 = 45_426;
/// Smaller layers would be mostly record.
const LEAST_CAPACITY: u64 = 64;

#[derive(Clone, Copy, PartialEq)]
struct Layer {
    cells: u64,
    hashes: u8,
    /// The bits set so far.
    set: u64,
    /// The most bits that may be set.
    limit: u64,
    /// The keys that it is sized for.
    capacity: u64,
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
    const fn planned(capacity: u64, rate: f64) -> Result<Self> {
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
    const fn first(geometry: &Geometry) -> Result<Self> {
        let layer = attempt!(Self::planned(geometry.capacity, geometry.rate));
        if layer.cells == geometry.cells && layer.hashes == geometry.hashes {
            Ok(layer)
        } else {
            Err(Error::InvalidGeometry)
        }
    }

    const fn next(&self) -> Result<Self> {
        Self::sized(
            self.capacity + self.capacity / 2,
            self.strictness + TIGHTENING,
        )
    }

    /// The bytes of the record and the bits.
    const fn bytes(&self) -> u64 {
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
    const fn write(&self, bytes: &mut [u8]) -> Result<()> {
        let Some(record) = bytes.first_chunk_mut() else {
            return Err(Error::Truncated);
        };
        *record = self.record();
        Ok(())
    }

    #[inline]
    fn read(source: &mut impl Source, offset: u64) -> Result<Self> {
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
        cells::contains(
            source,
            offset + RECORD as u64,
            cells::cells(digest, self.cells, self.hashes),
        )
    }
}

/// The layers of a valid payload, oldest first.
fn layers(mut payload: &[u8]) -> impl Iterator<Item = Layer> {
    let mut offset = 0;
    core::iter::from_fn(move || {
        let layer = Layer::read(&mut payload, offset).ok()?;
        offset += layer.bytes();
        Some(layer)
    })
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

/// The bytes and rate at `keys` keys, or when it can grow no more.
const fn grown_to(geometry: &Geometry, mut keys: u64) -> (u64, f64) {
    let (mut bytes, mut rate) = (0, 0.0);
    let mut next = Layer::first(geometry);
    while let Ok(layer) = next {
        let held = if keys < layer.capacity {
            keys
        } else {
            layer.capacity
        };
        bytes += layer.bytes();
        rate += cells::rate(layer.cells, layer.hashes, held);
        keys -= held;
        if keys == 0 {
            break;
        }
        next = layer.next();
    }
    (bytes, rate)
}

fn fills(payload: &[u8]) -> impl Iterator<Item = Fill> {
    layers(payload).map(
        |Layer {
             cells, hashes, set, ..
         }| Fill {
            cells,
            hashes,
            set,
            line: 0,
        },
    )
}

impl Scalable {
    pub(crate) fn layers(payload: &[u8]) -> usize {
        layers(payload).count()
    }

    /// `start` and `validate` check that the cells and hashes are the first layer's.
    #[inline(always)]
    pub(crate) const fn check(geometry: &Geometry) -> Result<()> {
        cells::check(geometry, geometry.generations == 0)
    }

    #[inline(always)]
    pub(crate) const fn bytes(geometry: &Geometry) -> u64 {
        RECORD as u64 + whole_words(geometry.cells)
    }

    #[inline(always)]
    pub(crate) const fn start(geometry: &Geometry, payload: &mut [u8]) -> Result<()> {
        attempt!(Layer::first(geometry)).write(payload)
    }

    pub(crate) const fn solve(request: &Sizing) -> Result<Geometry> {
        let mut draft = request.draft(Kind::Scalable, 64, 0);
        attempt!(Self::check(&draft));
        if draft.capacity > MAX_COUNT {
            return Err(Error::TooLarge);
        }
        let Sizing {
            keys: Some(keys),
            rate: Some(rate),
            bytes: None,
            bits_per_key: None,
            ..
        } = *request
        else {
            return Err(Error::InvalidSizing);
        };
        let layer = attempt!(Layer::planned(keys, rate));
        if request.hashes.is_some() && draft.hashes != layer.hashes {
            return Err(Error::InvalidGeometry);
        }
        (draft.cells, draft.hashes) = (layer.cells, layer.hashes);
        Ok(draft)
    }

    pub(crate) const fn rate_at(geometry: &Geometry, keys: u64) -> f64 {
        grown_to(geometry, keys).1
    }

    pub(crate) const fn bytes_at(geometry: &Geometry, keys: u64) -> u64 {
        grown_to(geometry, keys).0
    }
}

impl Layout for Scalable {
    fn contains(_: &Geometry, _: Kernel, source: &mut impl Source, digest: Digest) -> Result<bool> {
        Ok(last_if_absent(source, digest)?.is_none())
    }

    fn clear(geometry: &mut Geometry, storage: &mut impl Writable) {
        // Neither step can fail: this storage already held the empty filter.
        let _ = storage.resize(Self::bytes(geometry) as usize);
        storage.payload_mut().fill(0);
        let _ = Self::start(geometry, storage.payload_mut());
    }
}

impl Validate for Scalable {
    /// Every record must be the one that growth gives, and the last layer must end the payload.
    fn validate(geometry: &Geometry, source: &mut impl Source) -> Result<()> {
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
}

impl Fetch for Scalable {
    fn fetch(_: &Geometry, payload: &[u8], chunk: Chunk<'_>, index: usize) {
        let Some(digest) = chunk.soon(index, payload) else {
            return;
        };
        let mut end = 0;
        for layer in layers(payload) {
            end += layer.bytes();
            // An insert sets all its cells in the last layer. A query seldom passes a burst.
            let last = end == payload.len() as u64;
            let hashes = if last { layer.hashes } else { cells::BURST };
            if end > CACHED_BYTES {
                cells::cells(digest, layer.cells, hashes).fetch(payload, end - layer.cells / 8, 3);
            }
        }
    }
}

impl Estimate for Scalable {
    fn estimated_keys(_: &Geometry, _: Kernel, payload: &[u8]) -> f64 {
        fills(payload).map(Fill::keys).sum()
    }

    fn estimated_rate(_: &Geometry, _: Kernel, payload: &[u8]) -> f64 {
        Fill::rate_of_any(fills(payload))
    }

    fn is_overfull(_: &Geometry, _: Kernel, _: &[u8]) -> bool {
        false
    }
}

impl Insert for Scalable {
    fn insert(
        _: &Geometry,
        _: Kernel,
        storage: &mut impl Writable,
        digest: Digest,
    ) -> Result<bool> {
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
        layer.set += cells::insert(bits, cells::cells(digest, layer.cells, layer.hashes))?;
        layer.write(part_mut(storage.payload_mut(), offset, RECORD as u64)?)?;
        Ok(true)
    }
}
