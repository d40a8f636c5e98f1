//! What the cells in use say about the keys and the rate.

use super::collisions;
use crate::arch::{Backend, Job, Kernel};
use crate::base::geometry::Geometry;
use crate::base::math::{at_most, ln_1m, mulhi, multiply32, pow};

/// Counts the cells in use in either of two arrays. The function leaves one bit for each.
struct Occupied<'a, F>([&'a [u8]; 2], F);

impl<F: Fn(u64) -> u64> Job for Occupied<'_, F> {
    type Output = u64;

    #[inline(always)]
    fn run(self, _: impl Backend) -> u64 {
        let (Self([a, b], used), mut count) = (self, 0);
        for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
            count += u64::from(used(u64::from_le_bytes(*a) | u64::from_le_bytes(*b)).count_ones());
        }
        count
    }
}

/// One array of cells, and how many of them are in use.
#[derive(Clone, Copy)]
pub(crate) struct Fill {
    pub(crate) cells: u64,
    pub(crate) hashes: u8,
    pub(crate) set: u64,
    /// The bits of the line that holds all of a key's cells, or 0 if they lie anywhere.
    pub(crate) line: u64,
}

impl Fill {
    /// The fill of two arrays together, where `used` turns a word into a bit for each cell in use.
    pub(crate) fn of(
        geometry: &Geometry,
        kernel: Kernel,
        both: [&[u8]; 2],
        used: impl Fn(u64) -> u64,
    ) -> Self {
        let Geometry { cells, hashes, .. } = *geometry;
        let set = kernel.run(Occupied(both, used)).min(cells);
        Self {
            cells,
            hashes,
            set,
            line: 0,
        }
    }

    pub(crate) fn of_bits(geometry: &Geometry, kernel: Kernel, both: [&[u8]; 2]) -> Self {
        Self::of(geometry, kernel, both, |word| word)
    }

    /// `of_bits` for one array of any length, in the least flash.
    #[inline(always)]
    pub(crate) fn of_bytes(geometry: &Geometry, bytes: &[u8]) -> Self {
        #[inline(never)]
        fn count(bytes: &[u8], mut left: u64) -> u64 {
            let most = left;
            for &(mut byte) in bytes {
                while byte > 0 && left > 0 {
                    (byte, left) = (byte & (byte - 1), left - 1);
                }
            }
            most - left
        }
        Self {
            cells: geometry.cells,
            hashes: geometry.hashes,
            set: count(bytes, geometry.cells),
            line: 0,
        }
    }

    /// −ln of the chance that one key leaves a given cell clear.
    fn wear(&self) -> f64 {
        let (cells, hashes) = (self.cells.max(2) as f64, f64::from(self.hashes));
        if self.line > 0 {
            -ln_1m(hashes / cells)
        } else {
            -hashes * ln_1m(1.0 / cells)
        }
    }

    /// The number of keys at which this fill is expected. A full array counts as half a cell short.
    pub(crate) fn keys(self) -> f64 {
        let set = at_most(self.set as f64, self.cells as f64 - 0.5);
        (-ln_1m(set / self.cells as f64) / self.wear()).abs()
    }

    /// The rate under classic probes.
    pub(crate) fn rate(self) -> f64 {
        pow(self.set as f64 / self.cells as f64, self.hashes.into()) + collisions(self.keys())
    }

    /// The rate at which any of some arrays answers "maybe".
    pub(crate) fn rate_of_any(arrays: impl Iterator<Item = Self>) -> f64 {
        arrays.fold(0.0, |rate, array| rate + (1.0 - rate) * array.rate())
    }

    /// The chance that `throws`, each at `width` of the cells, leave a given cell clear, as a
    /// fraction of 2^64.
    fn clear_after(&self, width: u64, mut throws: u64) -> u64 {
        let (mut missed, mut clear) = (!fraction(width, self.cells), u64::MAX);
        while throws > 0 {
            if throws & 1 == 1 {
                clear = mulhi(clear, missed);
            }
            missed = mulhi(missed, missed);
            throws >>= 1;
        }
        clear
    }

    /// `keys` under classic probes as a whole number, with no floating point.
    pub(crate) fn whole_keys(self) -> u64 {
        let hashes = u64::from(self.hashes);
        let clear = fraction((2 * (self.cells - self.set)).max(1), 2 * self.cells);
        let (mut least, mut most) = (0, 64 * self.cells);
        while least < most {
            let keys = least.midpoint(most);
            if self.clear_after(1, hashes * keys + hashes / 2) > clear {
                least = keys + 1;
            } else {
                most = keys;
            }
        }
        least
    }

    /// Whether the fill is four standard deviations above its expectation at `keys` keys. It takes
    /// no floating point: counts of cells are in 256ths.
    #[inline(always)]
    pub(crate) fn exceeds(self, keys: u64) -> bool {
        let (cells, hashes) = (self.cells << 8, u64::from(self.hashes));
        let throws = keys * hashes;
        let (width, turns) = if self.line > 0 {
            (hashes, keys)
        } else {
            (1, throws)
        };
        let chance = self.clear_after(width, turns);
        let (clear, spared) = (mulhi(chance, cells), mulhi(chance, throws << 8));
        let mut variance = clear.saturating_sub(mulhi(chance, clear + spared));
        if self.line > 0 {
            // A line's lanes all take the same number of keys, so they rise and fall together.
            let together = mulhi(fraction(spared, cells), spared) * hashes * (hashes - 1);
            variance += mulhi(together, fraction(1, 2 * self.line));
        }
        let excess = ((self.set << 8) + clear).saturating_sub(cells);
        let sixteenths = u32::try_from(excess >> 4).unwrap_or(u32::MAX);
        // Half a cell allows for the count's being a whole number.
        excess > 128 && multiply32(sixteenths, sixteenths) > 16 * variance
    }
}

/// `part / whole` as a fraction of 2^64, or just under 1 if they are equal. A small CPU's own
/// division would take far more flash.
#[inline(never)]
fn fraction(mut part: u64, whole: u64) -> u64 {
    let mut quotient = 0;
    for _ in 0..64 {
        (part, quotient) = (part << 1, quotient << 1);
        if part >= whole {
            (part, quotient) = (part - whole, quotient | 1);
        }
    }
    quotient
}
