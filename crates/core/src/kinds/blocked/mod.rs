//! One 512-bit line for each key. The kernels probe within it.

pub(crate) mod batch;

use core::ops::Range;

use self::batch::Batch;
use crate::arch::line::{LINE_BITS, Line, bits, shift, with_hashes};
use crate::arch::{Backend, Job, Kernel};
use crate::base::error::{Error, Result};
use crate::base::geometry::{Geometry, whole_words};
use crate::base::math::{divisor, mulhi, multiply32, pow};
use crate::base::storage::{Source, Writable};
use crate::batch::pipeline::{Chunk, Results};
use crate::hash::Digest;
use crate::kinds::abilities::{Insert, InsertChunk, Share};
use crate::kinds::cells::{Array, Fill, fold::overlaps};
use crate::kinds::layout::{Estimate, Grid, Layout, QueryChunk};

kind!(Blocked);

/// With more lines, the choice of line would use up the 32 bits that choose within it.
const MAX_LINES: u64 = u32::MAX as u64;

#[cfg_attr(
    not(all(target_arch = "arm", not(target_has_atomic = "32"))),
    inline(always)
)]
#[cfg_attr(all(target_arch = "arm", not(target_has_atomic = "32")), inline(never))]
fn line_of(digest: Digest, geometry: &Geometry) -> u64 {
    let lines = geometry.cells / LINE_BITS;
    if cfg!(target_pointer_width = "64") {
        return mulhi(digest.0, lines);
    }
    // The same in half the multiplications, since the number of lines fits in 32 bits.
    let times_lines = |half: u64| multiply32(half as u32, lines as u32);
    (times_lines(digest.0 >> 32) + (times_lines(digest.0) >> 32)) >> 32
}

/// One probe: the line, the digest and the hash count.
pub(crate) struct Probe<L>(pub(crate) L, pub(crate) Digest, pub(crate) u8);

impl Job for Probe<&Line> {
    type Output = bool;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> bool {
        with_hashes!(self.2, |k| cpu.contains(self.0, self.1, k))
    }
}

impl Job for Probe<&mut Line> {
    type Output = bool;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> bool {
        with_hashes!(self.2, |k| cpu.insert(self.0, self.1, k))
    }
}

/// `Probe` for the usual hash count, which is small enough to pass in registers.
pub(crate) struct UsualProbe<L>(pub(crate) L, pub(crate) Digest);

/// The hash count for rates from about 3% to 0.05%.
pub(crate) const USUAL_HASHES: u8 = 8;

impl<L> Job for UsualProbe<L>
where
    Probe<L>: Job<Output = bool>,
{
    type Output = bool;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> bool {
        Probe(self.0, self.1, USUAL_HASHES).run(cpu)
    }
}

/// The share of all digests' low halves that a line matches.
#[inline(always)]
fn line_rate(line: &Line, hashes: u8) -> f64 {
    let words = line.as_chunks().0;
    let ones = |lane: &[[u8; 4]]| {
        f64::from(
            lane.iter()
                .map(|word| u32::from_le_bytes(*word).count_ones())
                .sum::<u32>(),
        )
    };
    with_hashes!(hashes, |k| {
        let lanes = words.chunks_exact((16 >> (shift(k) - 23)).max(1));
        lanes
            .map(|lane| ones(lane) * (f64::from(k) / LINE_BITS as f64))
            .product()
    })
}

/// Sums the rates of lines.
struct LineRates<'a>(&'a [Line], u8);

impl Job for LineRates<'_> {
    type Output = f64;

    #[inline(always)]
    fn run(self, _: impl Backend) -> f64 {
        let mut sum = 0.0;
        for line in self.0 {
            sum += line_rate(line, self.1);
        }
        sum
    }
}

fn merged_line(payload: &[u8], lines: Range<u64>) -> Line {
    let mut merged = [0; 64];
    for line in payload
        .as_chunks::<64>()
        .0
        .get(lines.start as usize..lines.end as usize)
        .unwrap_or_default()
    {
        merged
            .iter_mut()
            .zip(line)
            .for_each(|(to, from)| *to |= from);
    }
    merged
}

/// The chance that a stranger's digest probes like one of `keys` others: 32 bits choose all the
/// bits within a line.
const fn collisions(keys: f64, lines: u64) -> f64 {
    keys / lines as f64 / (1u64 << 32) as f64
}

impl Blocked {
    pub(crate) const GRID: Grid = Grid {
        step: LINE_BITS,
        most_steps: MAX_LINES,
        hashes: &[8, 4, 16],
        unit: LINE_BITS,
        generations: 0,
    };

    #[inline(always)]
    pub(crate) const fn check(geometry: &Geometry) -> Result<()> {
        let spare = geometry.generations as u64 | (geometry.cells % LINE_BITS);
        if spare != 0 || geometry.cells == 0 || !matches!(geometry.hashes, 4 | 8 | 16) {
            return Err(Error::InvalidGeometry);
        }
        if geometry.cells > MAX_LINES * LINE_BITS {
            return Err(Error::TooLarge);
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) const fn bytes(geometry: &Geometry) -> u64 {
        whole_words(geometry.cells)
    }

    /// One line's rate, averaged over the binomial distribution of its load.
    pub(crate) const fn rate_at(geometry: &Geometry, keys: u64) -> f64 {
        const NEGLIGIBLE: f64 = 1e-30;
        /// A line with this many keys has no clear bit, to the precision of a double.
        const SATURATED: u64 = 8192;
        let (lines, hashes) = (geometry.cells / LINE_BITS, geometry.hashes);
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
        sum / weights + collisions(keys as f64, lines)
    }
}

impl Layout for Blocked {
    #[inline(always)]
    fn contains(
        geometry: &Geometry,
        kernel: Kernel,
        source: &mut impl Source,
        digest: Digest,
    ) -> Result<bool> {
        source.with(
            line_of(digest, geometry) * 64,
            #[inline(always)]
            |line: &Line| kernel.run(Probe(line, digest, geometry.hashes)),
        )
    }
}

impl QueryChunk for Blocked {
    fn contains_chunk(
        geometry: &Geometry,
        kernel: Kernel,
        payload: &[u8],
        chunk: Chunk<'_>,
        results: &mut [bool],
    ) -> Result<()> {
        let (hashes, lines) = (geometry.hashes, payload.as_chunks().0);
        kernel.run(Batch {
            hashes,
            lines,
            chunk,
            results,
        })
    }
}

impl Insert for Blocked {
    #[inline(always)]
    fn insert(
        geometry: &Geometry,
        kernel: Kernel,
        storage: &mut impl Writable,
        digest: Digest,
    ) -> Result<bool> {
        let lines = storage.payload_mut().as_chunks_mut().0;
        let line = lines
            .get_mut(line_of(digest, geometry) as usize)
            .ok_or(Error::Truncated)?;
        Ok(kernel.run(Probe(line, digest, geometry.hashes)))
    }
}

impl InsertChunk for Blocked {
    fn insert_chunk(
        geometry: &Geometry,
        kernel: Kernel,
        storage: &mut impl Writable,
        chunk: Chunk<'_>,
        results: impl Results,
    ) -> Result<()> {
        let (hashes, lines) = (geometry.hashes, storage.payload_mut().as_chunks_mut().0);
        kernel.run(Batch {
            hashes,
            lines,
            chunk,
            results,
        })
    }
}

impl Array for Blocked {
    fn fill(geometry: &Geometry, kernel: Kernel, both: [&[u8]; 2]) -> Fill {
        Fill {
            line: LINE_BITS,
            ..Fill::of_bits(geometry, kernel, both)
        }
    }

    fn rate(geometry: &Geometry, kernel: Kernel, payload: &[u8]) -> f64 {
        let (lines, keys) = (
            payload.as_chunks().0,
            Self::estimated_keys(geometry, kernel, payload),
        );
        kernel.run(LineRates(lines, geometry.hashes)) / lines.len() as f64
            + collisions(keys, lines.len() as u64)
    }

    fn folded_rate(geometry: &Geometry, payload: &[u8], cells: u64, sample: u64, keys: f64) -> f64 {
        let sum: f64 = (overlaps(geometry.cells / LINE_BITS, cells / LINE_BITS).zip(0..sample))
            .map(|(old, _)| line_rate(&merged_line(payload, old), geometry.hashes))
            .sum();
        sum / sample as f64 + collisions(keys, cells / LINE_BITS)
    }

    fn fold_cells(geometry: &Geometry, payload: &mut [u8], cells: u64) -> Result<()> {
        for (new, old) in overlaps(geometry.cells / LINE_BITS, cells / LINE_BITS).enumerate() {
            let merged = merged_line(payload, old);
            *payload
                .as_chunks_mut()
                .0
                .get_mut(new)
                .ok_or(Error::Truncated)? = merged;
        }
        Ok(())
    }
}

impl Share for Blocked {
    #[inline(always)]
    fn each_bit(geometry: &Geometry, digest: Digest, mut visit: impl FnMut(u64)) {
        let start = line_of(digest, geometry) * LINE_BITS;
        bits(digest, geometry.hashes).for_each(|bit| visit(start + bit as u64));
    }
}

#[cfg(feature = "std")]
impl crate::kinds::abilities::Scatter for Blocked {
    fn items(_: &Geometry) -> usize {
        1
    }

    #[inline(always)]
    fn scatter(geometry: &Geometry, digest: Digest, mut push: impl FnMut(u64, Digest)) {
        push(line_of(digest, geometry), digest);
    }

    fn gather(
        geometry: &Geometry,
        kernel: Kernel,
        region: &mut [u8],
        first_line: usize,
        items: &[Digest],
    ) {
        let lines = batch::Region {
            lines: region.as_chunks_mut().0,
            first: first_line,
            count: (geometry.cells / LINE_BITS) as usize,
        };
        // This cannot fail: every item's line is in the region, and there are no results.
        let _ = kernel.run(Batch {
            hashes: geometry.hashes,
            lines,
            chunk: Chunk::fetching(items),
            results: (),
        });
    }
}
