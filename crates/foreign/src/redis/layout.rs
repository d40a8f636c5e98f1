//! The shape of a RedisBloom filter: its sizing rules and its dump header.

use bytes::{Buf, BufMut};

use crate::Error;
use crate::bits::Modulus;
use crate::error::{check_rate, require};

/// The most keys that a filter can be reserved for.
pub const MAX_CAPACITY: u64 = 1 << 30;
/// The largest ratio of one layer's capacity to the one before.
pub const MAX_EXPANSION: u32 = 32768;
/// RedisBloom lowers any higher rate to this.
const MAX_RATE: f64 = 0.25;

// RedisBloom rounds both to 15 places, and stores results that depend on the last digit.
#[allow(clippy::approx_constant)]
const LN_2: f64 = 0.693147180559945;
const LN_2_SQUARED: f64 = 0.480453013918201;

const NO_ROUNDING: u32 = 1;
const HASH_64: u32 = 4;
const NON_SCALING: u32 = 8;

const LAYER_HEADER_BYTES: u64 = 53;
// What `BF.INFO` counts for a filter and for each layer, beside the bit arrays.
const FILTER_OVERHEAD: u64 = 32;
const LAYER_OVERHEAD: u64 = 64;
/// Keeps every size and dump iterator far inside an `i64`.
const MAX_BYTES: u64 = 1 << 48;

/// The arguments of `BF.RESERVE`. The default is the filter that `BF.ADD` makes.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The keys that the first layer holds, from 1 to [`MAX_CAPACITY`].
    pub capacity: u64,
    /// The false-positive rate. Anything above 0.25 counts as 0.25.
    pub rate: f64,
    /// Each layer's capacity over the one before, up to [`MAX_EXPANSION`]. 0 means non-scaling.
    pub expansion: u32,
    /// Refuses new keys at capacity, in place of adding a layer.
    pub non_scaling: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            capacity: 100,
            rate: 0.01,
            expansion: 2,
            non_scaling: false,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Layer {
    pub bytes: u64,
    pub modulus: Modulus,
    pub items: u64,
    pub rate: f64,
    bits_per_key: f64,
    pub hashes: u32,
    pub capacity: u64,
}

fn bits_per_key(rate: f64) -> f64 {
    -rate.ln() / LN_2_SQUARED
}

fn hashes(bits_per_key: f64) -> u32 {
    (LN_2 * bits_per_key).ceil() as u32
}

/// A rate as C's `%g` prints it.
fn six_digits(rate: f64) -> String {
    let rounded: f64 = format!("{rate:.5e}").parse().unwrap_or(rate);
    match format!("{rounded:e}").split_once("e-") {
        Some((digits, exponent)) if rounded < 1e-4 => format!("{digits}e-{exponent:0>2}"),
        _ => rounded.to_string(),
    }
}

impl Layer {
    fn new(capacity: u64, rate: f64) -> Result<Self, Error> {
        require!(
            rate > 0.0,
            Parameter,
            "a layer's rate would be too small to represent"
        );
        let bits_per_key = bits_per_key(rate);
        let bytes = ((capacity as f64 * bits_per_key) as u64)
            .max(1)
            .div_ceil(64)
            * 8;
        if bytes > MAX_BYTES {
            return Err(Error::OutOfMemory(bytes));
        }
        Ok(Self {
            bytes,
            modulus: Modulus::new(bytes * 8),
            items: 0,
            rate,
            bits_per_key,
            hashes: hashes(bits_per_key),
            capacity,
        })
    }

    /// What this layer adds to [`Layout::size`].
    pub fn size(&self) -> u64 {
        LAYER_OVERHEAD + self.bytes
    }

    fn read(header: &mut &[u8]) -> Result<Self, Error> {
        let (bytes, bits) = (header.try_get_u64_le()?, header.try_get_u64_le()?);
        let layer = Self {
            bytes,
            modulus: Modulus::new(bits.max(1)),
            items: header.try_get_u64_le()?,
            rate: header.try_get_f64_le()?,
            bits_per_key: header.try_get_f64_le()?,
            hashes: header.try_get_u32_le()?,
            capacity: header.try_get_u64_le()?,
        };
        require!(
            header.try_get_u8()? == 0,
            Unsupported,
            "RedisBloom's legacy power-of-two layer"
        );
        require!(
            (1..=MAX_BYTES).contains(&bytes) && bits == bytes * 8,
            Malformed,
            "a layer claims {bits} bits in {bytes} bytes"
        );
        let Self {
            items,
            rate,
            capacity,
            ..
        } = layer;
        // The writer's logarithm may differ from ours in its last bits.
        require!(
            rate > 0.0
                && rate < 1.0
                && (layer.bits_per_key / bits_per_key(rate) - 1.0).abs() < 1e-9
                && layer.hashes == hashes(layer.bits_per_key),
            Malformed,
            "a layer's rate, bits per key and number of hashes disagree"
        );
        require!(
            (1..=MAX_BYTES).contains(&capacity)
                && (capacity as f64 * layer.bits_per_key) as u64 <= bits,
            Malformed,
            "a layer of {bits} bits claims a capacity of {capacity}"
        );
        require!(
            items <= capacity,
            Malformed,
            "a layer with a capacity of {capacity} claims {items} items"
        );
        Ok(layer)
    }

    fn write(&self, header: &mut Vec<u8>) {
        header.put_u64_le(self.bytes);
        header.put_u64_le(self.bytes * 8);
        header.put_u64_le(self.items);
        header.put_f64_le(self.rate);
        header.put_f64_le(self.bits_per_key);
        header.put_u32_le(self.hashes);
        header.put_u64_le(self.capacity);
        header.put_u8(0);
    }
}

/// All of a filter but its bits: the figures of `BF.INFO`, known before any bits are allocated.
#[derive(Debug, Clone, PartialEq)]
pub struct Layout {
    /// Never empty.
    pub(super) layers: Vec<Layer>,
    flags: u32,
    expansion: u32,
}

impl Layout {
    /// Sizes an empty filter as `BF.RESERVE` does.
    pub fn new(options: Options) -> Result<Self, Error> {
        let Options {
            capacity,
            rate,
            expansion,
            non_scaling,
        } = options;
        check_rate(rate)?;
        require!(
            (1..=MAX_CAPACITY).contains(&capacity),
            Parameter,
            "RedisBloom takes a capacity from 1 to {MAX_CAPACITY}, not {capacity}"
        );
        require!(
            expansion <= MAX_EXPANSION,
            Parameter,
            "RedisBloom takes an expansion up to {MAX_EXPANSION}, not {expansion}"
        );
        let rate = rate.min(MAX_RATE);
        let (scaling, rate) = if non_scaling || expansion == 0 {
            (NON_SCALING, rate)
        } else {
            (0, rate / 2.0)
        };
        Ok(Self {
            layers: vec![Layer::new(capacity, rate)?],
            flags: NO_ROUNDING | HASH_64 | scaling,
            expansion,
        })
    }

    /// Checks and reads the first reply of `BF.SCANDUMP`.
    pub fn from_header(mut header: &[u8]) -> Result<Self, Error> {
        let items = header.try_get_u64_le()?;
        let count = header.try_get_u32_le()?;
        let flags = header.try_get_u32_le()?;
        let expansion = header.try_get_u32_le()?;
        require!(
            count > 0 && header.len() as u64 == u64::from(count) * LAYER_HEADER_BYTES,
            Malformed,
            "the header claims {count} layers, and has {} bytes for them",
            header.len()
        );
        require!(
            flags & HASH_64 != 0,
            Unsupported,
            "RedisBloom's legacy 32-bit hash"
        );
        require!(
            flags & NO_ROUNDING != 0,
            Unsupported,
            "RedisBloom's legacy power-of-two sizing"
        );
        require!(
            flags & !(NO_ROUNDING | HASH_64 | NON_SCALING) == 0,
            Unsupported,
            "the set of RedisBloom options {flags:#x}"
        );
        require!(
            flags & NON_SCALING != 0 || expansion > 0,
            Malformed,
            "a scaling filter has an expansion of 0"
        );
        // Each layer halves the rate, so no longer chain can arise.
        require!(
            count <= 1075,
            Malformed,
            "{count} layers are more than a filter can grow"
        );
        let layers = (0..count)
            .map(|_| Layer::read(&mut header))
            .collect::<Result<_, _>>()?;
        let layout = Self {
            layers,
            flags,
            expansion,
        };
        require!(
            layout.items() == items,
            Malformed,
            "the header claims {items} items, and its layers {}",
            layout.items()
        );
        Ok(layout)
    }

    /// The first reply of `BF.SCANDUMP`.
    pub fn to_header(&self) -> Vec<u8> {
        let mut header = Vec::new();
        header.put_u64_le(self.items());
        header.put_u32_le(self.layers.len() as u32);
        header.put_u32_le(self.flags);
        header.put_u32_le(self.expansion);
        self.layers
            .iter()
            .for_each(|layer| layer.write(&mut header));
        header
    }

    /// The keys that the present layers hold when full.
    pub fn capacity(&self) -> u64 {
        self.layers.iter().map(|layer| layer.capacity).sum()
    }

    /// The filter's memory in bytes, as RedisBloom counts it.
    pub fn size(&self) -> u64 {
        FILTER_OVERHEAD + self.layers.iter().map(Layer::size).sum::<u64>()
    }

    pub(super) fn array_bytes(&self) -> u64 {
        self.layers.iter().map(|layer| layer.bytes).sum()
    }

    /// The number of layers.
    pub fn layers(&self) -> usize {
        self.layers.len()
    }

    /// The number of inserts that found their key new.
    pub fn items(&self) -> u64 {
        self.layers.iter().map(|layer| layer.items).sum()
    }

    /// Each layer's capacity over the one before, or `None` for a non-scaling filter.
    pub fn expansion(&self) -> Option<u32> {
        (self.flags & NON_SCALING == 0).then_some(self.expansion)
    }

    /// The reply of `BF.DEBUG`.
    pub fn debug_lines(&self) -> Vec<String> {
        let layers = self.layers.iter().map(|layer| {
            format!(
                "bytes:{} bits:{} hashes:{} hashwidth:64 capacity:{} size:{} ratio:{}",
                layer.bytes,
                layer.bytes * 8,
                layer.hashes,
                layer.capacity,
                layer.items,
                six_digits(layer.rate)
            )
        });
        std::iter::once(format!("size:{}", self.items()))
            .chain(layers)
            .collect()
    }

    /// The layer that must be added before another key goes in, if any.
    pub(super) fn next_layer(&self) -> Result<Option<Layer>, Error> {
        let last = &self.layers[self.layers.len() - 1];
        if last.items < last.capacity {
            return Ok(None);
        }
        let expansion = self.expansion().ok_or(Error::Full)?;
        Layer::new(
            last.capacity.saturating_mul(expansion.into()),
            last.rate / 2.0,
        )
        .map(Some)
    }
}
