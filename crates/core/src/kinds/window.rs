//! A ring of generations that turns by a count of insert calls. All but the current generation
//! cover the window.

use crate::arch::Kernel;
use crate::base::error::{Error, Result};
use crate::base::geometry::{Geometry, MAX_HASHES};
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

    /// Counts an insert call, and gives the generation that takes it. That is a new one if the
    /// current one has had its share.
    #[inline(always)]
    fn count_call<'a>(geometry: &Geometry, payload: &'a mut [u8]) -> Result<&'a mut [u8]> {
        let calls = ring::word(&mut &*payload, CALLS as u64)?;
        let turns = calls.wrapping_mul(ring::last(geometry)) >= geometry.capacity;
        ring::set_word(payload, CALLS, if turns { 1 } else { calls + 1 })?;
        ring::current(geometry, payload, turns)
    }

    /// `insert` for a small CPU, which takes far longer to find a cell than to test one. So it finds
    /// the cells once for all generations. It fails only if a generation has 2^32 cells or more.
    #[inline(always)]
    fn insert_small(geometry: &Geometry, payload: &mut [u8], digest: Digest) -> Option<bool> {
        #[inline(never)]
        fn within(
            room: &mut [u32],
            geometry: &Geometry,
            payload: &mut [u8],
            digest: Digest,
        ) -> Option<bool> {
            let cells = room.get_mut(..geometry.hashes.into())?;
            let range = u32::try_from(geometry.cells).ok()?;
            ring::list(cells, range, digest);
            let seen = ring::contains_listed(range.div_ceil(64) as usize * 8, payload, cells);
            ring::insert_listed(Window::count_call(geometry, payload).ok()?, cells).map(|()| !seen)
        }
        // Only a rate below about 1 in 15,000 needs this much stack.
        #[inline(never)]
        fn with_many_hashes(
            geometry: &Geometry,
            payload: &mut [u8],
            digest: Digest,
        ) -> Option<bool> {
            within(&mut [0; MAX_HASHES as usize], geometry, payload, digest)
        }
        match geometry.hashes {
            ..=16 => within(&mut [0; 16], geometry, payload, digest),
            _ => with_many_hashes(geometry, payload, digest),
        }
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
        if cfg!(target_os = "none") && usize::BITS <= 32 {
            return Self::insert_small(geometry, payload, digest).ok_or(Error::TooLarge);
        }
        let seen = Self::contains(geometry, kernel, &mut &*payload, digest)?;
        let bits = Self::count_call(geometry, payload)?;
        cells::insert(bits, cells::of(digest, geometry)).map(|_| !seen)
    }
}

impl Turn for Window {
    fn turn(geometry: &Geometry, payload: &mut [u8]) -> Result<()> {
        ring::turn(geometry, payload)?;
        ring::set_word(payload, CALLS, 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::names::Kind;
    use crate::kinds::layout::RECORD;

    #[test]
    fn a_small_cpu_inserts_as_others_do_with_any_number_of_hashes() {
        for hashes in [1, 11, 16, 17, 64] {
            let geometry = Geometry::new(Kind::Window, 500, hashes, 3, 9, 0.0).unwrap();
            let (mut usual, mut small) = ([0; RECORD + 3 * 64], [0; RECORD + 3 * 64]);
            for key in (0..60u64).map(|call| call * call % 23) {
                let digest = Digest(key.wrapping_mul(0x9e37_79b9_7f4a_7c15));
                let seen = ring::contains(&geometry, &mut &usual[..], digest, 0..3).unwrap();
                Window::count_call(&geometry, &mut usual).unwrap();
                ring::insert(&geometry, &mut usual, digest).unwrap();
                assert_eq!(
                    Window::insert_small(&geometry, &mut small, digest),
                    Some(!seen)
                );
                assert_eq!(small, usual);
            }
        }
    }
}
