//! The expected false-positive rate of each kind.

use super::math::{at_most, divisor, one_minus_exp_neg, pow};
use crate::kinds::{blocked::LINE_BITS, scalable::Layer};
use crate::{Geometry, Kind};

/// The chance that a stranger's digest probes like one of `keys` others. Classic probes ignore
/// the digest's lowest bit.
pub(crate) const fn classic_collisions(keys: f64) -> f64 {
    keys / (1u64 << 63) as f64
}

/// The same for a blocked filter, where 32 bits choose all the bits within a line.
pub(crate) const fn blocked_collisions(keys: f64, lines: u64) -> f64 {
    keys / lines as f64 / (1u64 << 32) as f64
}

/// Goel and Gupta's upper bound: the textbook rate with half a key more and one bit fewer. The
/// textbook's own is too low for tiny filters.
pub(super) const fn classic(cells: u64, hashes: u8, keys: u64) -> f64 {
    if cells == 1 {
        return 1.0;
    }
    let fill = one_minus_exp_neg(hashes as f64 * (keys as f64 + 0.5) / (cells - 1) as f64);
    pow(fill, hashes as u64) + classic_collisions(keys as f64)
}

/// One line's rate, averaged over the binomial distribution of its load.
pub(super) const fn blocked(lines: u64, hashes: u8, keys: u64) -> f64 {
    const NEGLIGIBLE: f64 = 1e-30;
    /// A line with this many keys has no clear bit, to the precision of a double.
    const SATURATED: u64 = 8192;
    let mean = keys / divisor(lines);
    if mean > SATURATED {
        return 1.0;
    }
    let stays_clear = 1.0 - hashes as f64 / LINE_BITS as f64;
    let other_lines = (lines - 1) as f64;

    // The weights start from 1 at the mean and are normalised last, so that none underflows.
    let (mut sum, mut weights) = (0.0, 0.0);
    let (mut load, mut weight, mut clear) = (mean, 1.0, pow(stays_clear, mean));
    while weight > NEGLIGIBLE {
        sum += weight * pow(1.0 - clear, hashes as u64);
        weights += weight;
        if load == keys {
            break;
        }
        weight *= (keys - load) as f64 / ((load + 1) as f64 * other_lines);
        clear *= stays_clear;
        load += 1;
    }
    (load, weight, clear) = (mean, 1.0, pow(stays_clear, mean));
    while load > 1 && weight > NEGLIGIBLE {
        weight *= load as f64 * other_lines / (keys - load + 1) as f64;
        clear /= stays_clear;
        load -= 1;
        sum += weight * pow(1.0 - clear, hashes as u64);
        weights += weight;
    }
    if load == 1 {
        weights += weight * other_lines / keys as f64; // empty lines, which match nothing
    }
    sum / weights + blocked_collisions(keys as f64, lines)
}

/// The insert calls that fill one generation of a window.
pub(super) const fn generation_keys(window: u64, generations: u8) -> u64 {
    window.div_ceil(divisor(generations as u64 - 1))
}

impl Geometry {
    /// The expected false-positive rate once `keys` different keys have been inserted. It is an
    /// upper bound, and a close one unless the filter is tiny.
    pub const fn rate_at(&self, keys: u64) -> f64 {
        if keys == 0 {
            return 0.0;
        }
        let rate = match self.kind {
            Kind::Classic | Kind::Counting => classic(self.cells, self.hashes, keys),
            Kind::Blocked => blocked(self.cells / LINE_BITS, self.hashes, keys),
            Kind::Scalable => self.grown_to(keys).1,
            Kind::Window => {
                let each = divisor(generation_keys(self.capacity, self.generations));
                let full = classic(self.cells, self.hashes, each);
                if keys / each >= self.generations as u64 {
                    full * self.generations as f64
                } else {
                    full * (keys / each) as f64 + classic(self.cells, self.hashes, keys % each)
                }
            }
        };
        at_most(rate, 1.0)
    }

    /// The bytes of payload expected at `keys` different keys. Only a scalable filter grows. Its
    /// layers close by their set bits, so leave a margin when sizing a buffer by this.
    pub const fn bytes_at(&self, keys: u64) -> u64 {
        match self.kind {
            Kind::Scalable => self.grown_to(keys).0,
            _ => self.bytes(),
        }
    }

    /// A scalable filter's bytes and rate at `keys` keys, or when it can grow no more.
    const fn grown_to(&self, mut keys: u64) -> (u64, f64) {
        let (mut bytes, mut rate) = (0, 0.0);
        let mut next = Layer::first(self);
        while let Ok(layer) = next {
            let held = if keys < layer.capacity {
                keys
            } else {
                layer.capacity
            };
            bytes += layer.bytes();
            rate += classic(layer.cells, layer.hashes, held);
            keys -= held;
            if keys == 0 {
                break;
            }
            next = layer.next();
        }
        (bytes, rate)
    }

    /// The most keys that keep the expected rate within `rate`. For a window, the longest one.
    pub(crate) const fn capacity_at(mut self, rate: f64) -> u64 {
        let (mut holds, mut fails) = (0u64, crate::geometry::MAX_COUNT + 1);
        while fails - holds > 1 {
            self.capacity = holds.midpoint(fails);
            if self.worst_rate() <= rate {
                holds = self.capacity;
            } else {
                fails = self.capacity;
            }
        }
        holds
    }

    /// The expected rate at capacity. For a window, with every generation full.
    pub(crate) const fn worst_rate(&self) -> f64 {
        self.rate_at(if let Kind::Window = self.kind {
            u64::MAX
        } else {
            self.capacity
        })
    }
}
