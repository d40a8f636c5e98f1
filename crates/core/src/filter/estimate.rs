//! What the bits say about the keys and the rate.

use super::Filter;
use crate::arch::{Backend, Job};
use crate::geometry::whole_words;
use crate::kinds::{blocked, counting, scalable, window};
use crate::sizing::math::{at_most, exp_neg, ln_1m, pow};
use crate::sizing::model::{blocked_collisions, classic_collisions};
use crate::{Geometry, Kernel, Kind, Storage};

/// Counts the cells in use in either of two payloads.
struct Occupied<'a>(Kind, &'a [u8], &'a [u8]);

impl Job for Occupied<'_> {
    type Output = u64;

    #[inline(always)]
    fn run(self, _: impl Backend) -> u64 {
        let mut count = 0;
        for (a, b) in self.1.as_chunks().0.iter().zip(self.2.as_chunks().0) {
            let word = u64::from_le_bytes(*a) | u64::from_le_bytes(*b);
            count += u64::from(
                if self.0 == Kind::Counting {
                    counting::occupied(word)
                } else {
                    word
                }
                .count_ones(),
            );
        }
        count
    }
}

/// Sums the rates of lines.
struct LineRates<'a>(&'a [blocked::Line], u8);

impl Job for LineRates<'_> {
    type Output = f64;

    #[inline(always)]
    fn run(self, _: impl Backend) -> f64 {
        let mut sum = 0.0;
        for line in self.0 {
            sum += blocked::line_rate(line, self.1);
        }
        sum
    }
}

/// One array of cells, and how many of them are in use.
#[derive(Clone, Copy)]
pub(super) struct Fill {
    pub(super) kind: Kind,
    pub(super) cells: u64,
    pub(super) hashes: u8,
    pub(super) set: u64,
}

impl Fill {
    /// The fill of two payloads together.
    pub(super) fn of(geometry: &Geometry, kernel: Kernel, a: &[u8], b: &[u8]) -> Self {
        let Geometry {
            kind,
            cells,
            hashes,
            ..
        } = *geometry;
        Self {
            kind,
            cells,
            hashes,
            set: kernel.run(Occupied(kind, a, b)).min(cells),
        }
    }

    /// −ln of the chance that one key leaves a given cell clear.
    fn wear(&self) -> f64 {
        let (cells, hashes) = (self.cells.max(2) as f64, f64::from(self.hashes));
        if self.kind == Kind::Blocked {
            -ln_1m(hashes / cells)
        } else {
            -hashes * ln_1m(1.0 / cells)
        }
    }

    /// The number of keys at which this fill is expected. A full array counts as half a cell short.
    pub(super) fn keys(&self) -> f64 {
        let set = at_most(self.set as f64, self.cells as f64 - 0.5);
        (-ln_1m(set / self.cells as f64) / self.wear()).abs()
    }

    /// The rate under classic probes.
    fn rate(&self) -> f64 {
        pow(self.set as f64 / self.cells as f64, self.hashes.into())
            + classic_collisions(self.keys())
    }

    /// Whether the fill is four standard deviations above its expectation at `keys` keys.
    fn exceeds(&self, keys: u64) -> bool {
        let (cells, load) = (self.cells as f64, self.wear() * keys as f64);
        let clear = exp_neg(load);
        let mut variance = clear - clear * clear * (1.0 + load);
        if self.kind == Kind::Blocked {
            // A line's lanes all take the same number of keys, so they rise and fall together.
            let lane = blocked::LINE_BITS as f64 / f64::from(self.hashes);
            variance += (blocked::LINE_BITS as f64 - lane) * pow(clear * load / lane, 2) / 2.0;
        }
        let excess = self.set as f64 - cells * (1.0 - clear);
        // Half a cell allows for the count's being a whole number.
        excess > 0.5 && excess * excess > 16.0 * cells * variance
    }
}

impl<S: Storage> Filter<S> {
    pub(super) fn fill(&self) -> Fill {
        Fill::of(
            &self.geometry,
            self.kernel(),
            self.payload(),
            self.payload(),
        )
    }

    /// Folds `step` over the filter's layers, generations or single array, starting from 0.
    fn fold_parts(&self, step: fn(f64, Fill) -> f64) -> f64 {
        let geometry = &self.geometry;
        match geometry.kind {
            Kind::Scalable => scalable::layers(self.payload())
                .map(|layer| Fill {
                    kind: Kind::Classic,
                    cells: layer.cells,
                    hashes: layer.hashes,
                    set: layer.set,
                })
                .fold(0.0, step),
            Kind::Window => (0..geometry.generations)
                .filter_map(|generation| {
                    self.payload()
                        .get(window::offset(geometry, generation) as usize..)?
                        .get(..whole_words(geometry.cells) as usize)
                })
                .map(|bits| Fill::of(geometry, self.kernel(), bits, bits))
                .fold(0.0, step),
            _ => step(0.0, self.fill()),
        }
    }

    /// The number of different keys, estimated from the bits. A window counts a key once for each
    /// generation that has it. This reads the whole filter.
    pub fn estimated_keys(&self) -> f64 {
        self.fold_parts(|keys, part| keys + part.keys())
    }

    /// The false-positive rate now, estimated from the bits. This reads the whole filter.
    pub fn estimated_rate(&self) -> f64 {
        let rate = if self.geometry.kind == Kind::Blocked {
            let lines = self.payload().as_chunks().0;
            self.kernel().run(LineRates(lines, self.geometry.hashes)) / lines.len() as f64
                + blocked_collisions(self.estimated_keys(), lines.len() as u64)
        } else {
            self.fold_parts(|rate, part| rate + (1.0 - rate) * part.rate())
        };
        at_most(rate, 1.0)
    }

    /// Whether the filter clearly holds more keys than it was planned for: its set bits exceed
    /// their expectation at capacity by four standard deviations. Scalable and window filters, and
    /// those with no stated capacity, are never overfull. This reads the whole filter.
    pub fn is_overfull(&self) -> bool {
        self.is_one_array()
            && self.geometry.capacity > 0
            && self.fill().exceeds(self.geometry.capacity)
    }

    pub(super) fn is_one_array(&self) -> bool {
        matches!(
            self.geometry.kind,
            Kind::Classic | Kind::Blocked | Kind::Counting
        )
    }
}
