//! The bit array under every format.

use std::borrow::Cow;
use std::ops::Range;

use crate::Error;

/// A file that is being read. If it is owned, a reader that succeeds may keep its memory.
pub(crate) type Input<'a> = Cow<'a, [u8]>;

/// Bit j is bit j mod 8 of byte j div 8.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Bits(pub Vec<u8>);

impl Bits {
    pub fn zeroed(bytes: u64) -> Result<Self, Error> {
        usize::try_from(bytes)
            .ok()
            .and_then(|len| bytemuck::allocation::try_zeroed_vec(len).ok())
            .map(Self)
            .ok_or(Error::OutOfMemory(bytes))
    }

    /// The bytes of `file` in `range`, which are copied only if the file is borrowed.
    pub fn take(file: &mut Input, range: Range<usize>) -> Result<Self, Error> {
        let Cow::Owned(bytes) = file else {
            let mut bits = Self::zeroed(range.len() as u64)?;
            bits.0.copy_from_slice(&file[range]);
            return Ok(bits);
        };
        bytes.truncate(range.end);
        bytes.drain(..range.start);
        Ok(Self(std::mem::take(bytes)))
    }

    pub fn len(&self) -> u64 {
        self.0.len() as u64 * 8
    }

    /// Says whether any of the bits was clear.
    pub fn set(&mut self, positions: impl Iterator<Item = u64>) -> bool {
        let mut changed = 0;
        for j in positions {
            let (byte, bit) = (&mut self.0[(j / 8) as usize], 1 << (j % 8));
            changed |= !*byte & bit;
            *byte |= bit;
        }
        changed != 0
    }

    pub fn has(&self, positions: impl Iterator<Item = u64>) -> bool {
        has(&self.0, positions)
    }
}

/// Whether all of these bits are set.
pub(crate) fn has(bytes: &[u8], mut positions: impl Iterator<Item = u64>) -> bool {
    positions.all(|j| bytes[(j / 8) as usize] & (1 << (j % 8)) != 0)
}

/// The `index`th of a fixed series of numbers that stand for the hashes of absent keys.
pub(crate) fn stranger(index: u64) -> u64 {
    let x = (index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// The share of trials, numbered from 0, that pass; or nothing if too few do to trust the count.
pub(crate) fn sampled_rate(trials: u32, passes: impl Fn(u32) -> bool) -> Option<f64> {
    let hits = (0..trials).filter(|&trial| passes(trial)).count();
    (hits >= 50).then(|| hits as f64 / f64::from(trials))
}

/// The share of the bits that are set.
pub(crate) fn fill(bytes: &[u8]) -> f64 {
    let (words, rest) = bytes.as_chunks();
    let words = words
        .iter()
        .map(|word| u64::from_ne_bytes(*word).count_ones());
    let ones: u64 = words
        .chain(rest.iter().map(|byte| byte.count_ones()))
        .map(u64::from)
        .sum();
    ones as f64 / (bytes.len() as f64 * 8.0)
}

/// The mean of `rate` over blocks of `block_bytes`: the rate of a filter that gives each key one block.
pub(crate) fn mean_by_block(bytes: &[u8], block_bytes: usize, rate: impl Fn(&[u8]) -> f64) -> f64 {
    bytes.chunks(block_bytes).map(rate).sum::<f64>() / (bytes.len() / block_bytes) as f64
}

impl std::fmt::Debug for Bits {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} bits", self.len())
    }
}

/// Takes remainders by multiplying, which is several times as fast as a 64-bit division.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Modulus {
    divisor: u64,
    reciprocal: u64,
}

impl Modulus {
    pub fn new(divisor: u64) -> Self {
        Self {
            divisor,
            reciprocal: u64::MAX / divisor,
        }
    }

    pub fn reduce(self, x: u64) -> u64 {
        // The quotient is exact or one too small.
        let quotient = ((u128::from(x) * u128::from(self.reciprocal)) >> 64) as u64;
        let rest = x - quotient * self.divisor;
        rest.min(rest.wrapping_sub(self.divisor))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_modulus_gives_the_remainder() {
        for divisor in [1, 8, 64, 9600, (1 << 32) + 64, (1 << 51) - 8, 1 << 51] {
            let top = u64::MAX / divisor * divisor;
            let edges = [0, divisor - 1, divisor, top - 1, top, u64::MAX];
            let spread = (0..1000_u64).map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15));
            for x in spread.chain(edges) {
                assert_eq!(super::Modulus::new(divisor).reduce(x), x % divisor);
            }
        }
    }
}
