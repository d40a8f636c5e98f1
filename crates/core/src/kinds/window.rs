//! A ring of generations that turns by a count of insert calls. All but the current generation
//! cover the window.

use crate::arch::Kernel;
use crate::base::error::Result;
use crate::base::geometry::Geometry;
use crate::base::math::divisor;
use crate::base::storage::{Source, Writable};
use crate::batch::pipeline::Chunk;
use crate::hash::Digest;
use crate::kinds::abilities::{Insert, Turn};
use crate::kinds::cells::{self, Fill, ring};
use crate::kinds::layout::{Estimate, Fetch, Grid, Layout, Validate};

kind!(Window);

/// The record's word for the insert calls that the current generation has taken.
const CALLS: usize = 1;

impl Window {
    pub(crate) const GRID: Grid = Grid {
        generations: 4,
        ..cells::GRID
    };

    #[inline(always)]
    pub(crate) const fn check(geometry: &Geometry) -> Result<()> {
        ring::check(geometry)
    }

    #[inline(always)]
    pub(crate) const fn bytes(geometry: &Geometry) -> u64 {
        ring::offset(geometry, geometry.generations)
    }

    /// The insert calls that fill a generation.
    pub(crate) const fn generation_calls(geometry: &Geometry) -> u64 {
        geometry
            .capacity
            .div_ceil(divisor(geometry.generations as u64 - 1))
    }

    pub(crate) const fn rate_at(geometry: &Geometry, keys: u64) -> f64 {
        let Geometry {
            cells,
            hashes,
            generations,
            ..
        } = *geometry;
        let each = divisor(Self::generation_calls(geometry));
        let full = cells::rate(cells, hashes, each);
        if keys / each >= generations as u64 {
            full * generations as f64
        } else {
            full * (keys / each) as f64 + cells::rate(cells, hashes, keys % each)
        }
    }
}

impl Layout for Window {
    #[cfg_attr(target_os = "none", inline(always))]
    fn contains(
        geometry: &Geometry,
        _: Kernel,
        source: &mut impl Source,
        digest: Digest,
    ) -> Result<bool> {
        ring::contains(geometry, source, digest, 0..geometry.generations)
    }
}

impl Validate for Window {
    #[inline(always)]
    fn validate(geometry: &Geometry, source: &mut impl Source) -> Result<()> {
        ring::validate(source, &[ring::last(geometry), geometry.capacity])
    }
}

impl Fetch for Window {
    fn fetch(geometry: &Geometry, payload: &[u8], chunk: Chunk<'_>, index: usize) {
        ring::fetch(geometry, payload, chunk, index);
    }
}

impl Estimate for Window {
    fn estimated_keys(geometry: &Geometry, kernel: Kernel, payload: &[u8]) -> f64 {
        ring::fills(geometry, kernel, payload).map(Fill::keys).sum()
    }

    fn estimated_rate(geometry: &Geometry, kernel: Kernel, payload: &[u8]) -> f64 {
        Fill::rate_of_any(ring::fills(geometry, kernel, payload))
    }

    fn is_overfull(_: &Geometry, _: Kernel, _: &[u8]) -> bool {
        false
    }
}

impl Insert for Window {
    /// Every call writes and counts, even for a key already seen. Without the write, the key would
    /// be forgotten too early; without the count, generations would overfill.
    #[cfg_attr(target_os = "none", inline(always))]
    fn insert(
        geometry: &Geometry,
        kernel: Kernel,
        storage: &mut impl Writable,
        digest: Digest,
    ) -> Result<bool> {
        let payload = storage.payload_mut();
        let seen = Self::contains(geometry, kernel, &mut &*payload, digest)?;
        let mut calls = ring::word(&mut &*payload, CALLS as u64)?;
        if calls.wrapping_mul(ring::last(geometry)) >= geometry.capacity {
            ring::turn(geometry, payload)?;
            calls = 0;
        }
        ring::insert(geometry, payload, digest)?;
        ring::set_word(payload, CALLS, calls + 1)?;
        Ok(!seen)
    }
}

impl Turn for Window {
    fn turn(geometry: &Geometry, payload: &mut [u8]) -> Result<()> {
        ring::turn(geometry, payload)?;
        ring::set_word(payload, CALLS, 0)
    }
}
