//! One 512-bit line for each key, cut into k lanes with one bit in each.

use super::mulhi;
use crate::arch::{Backend, Job, line_index, prefetch};
use crate::{Digest, Error, Geometry, Kernel, Result};

pub(crate) type Line = [u8; 64];
pub(crate) const LINE_BITS: u64 = 512;
/// With more lines, the choice of line would use up the 32 bits that choose within it.
pub(crate) const MAX_LINES: u64 = u32::MAX as u64;

/// The high halves of SplitMix64's first outputs from state 0, made odd.
pub(crate) const SALTS: [u32; 16] = {
    let mut salts = [0; 16];
    let mut lane = 0;
    while lane < 16 {
        let mut z = 0x9e37_79b9_7f4a_7c15u64.wrapping_mul(lane as u64 + 1);
        z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        salts[lane] = ((z ^ z >> 31) >> 32) as u32 | 1;
        lane += 1;
    }
    salts
};

/// How far right to shift a 32-bit product to leave a bit's place in its lane.
#[inline(always)]
pub(crate) const fn shift(hashes: u8) -> u32 {
    25 + hashes as u32 / 8 // 25, 26 and 27 for lanes of 128, 64 and 32 bits
}

/// A digest's bits within its line.
#[inline(always)]
pub(crate) fn bits(digest: Digest, hashes: u8) -> impl Iterator<Item = usize> {
    let hashes = hashes.min(16);
    let (low, shift) = (digest.0 as u32, shift(hashes));
    let (mut lane_start, lane_bits) = (0, 1 << (32 - shift));
    SALTS[..hashes.into()].iter().map(move |salt| {
        let bit = lane_start + (low.wrapping_mul(*salt) >> shift) as usize;
        lane_start += lane_bits;
        bit
    })
}

#[inline(always)]
pub(crate) fn line_of(digest: Digest, geometry: &Geometry) -> u64 {
    let lines = geometry.cells / LINE_BITS;
    if cfg!(target_pointer_width = "64") {
        return mulhi(digest.0, lines);
    }
    // The same in half the multiplications, since the number of lines fits in 32 bits.
    let times_lines = |half: u64| u64::from(half as u32) * u64::from(lines as u32);
    (times_lines(digest.0 >> 32) + (times_lines(digest.0) >> 32)) >> 32
}

/// Evaluates `$body` with `$k` as a constant, so that its tables and loops fold away. Small
/// targets keep one copy.
macro_rules! with_hashes {
    ($hashes:expr, |$k:ident| $body:expr) => {
        match $hashes {
            $k if cfg!(not(target_pointer_width = "64")) => $body,
            8 => {
                let $k = 8;
                $body
            }
            16 => {
                let $k = 16;
                $body
            }
            _ => {
                let $k = 4;
                $body
            }
        }
    };
}

/// One probe: the line, the digest and the hash count.
struct Probe<L>(L, Digest, u8);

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

/// Whether the line has all of a digest's bits.
#[inline(always)]
pub fn line_contains(line: &Line, digest: Digest, hashes: u8, kernel: Kernel) -> bool {
    kernel.run(Probe(line, digest, hashes))
}

#[inline(always)]
pub(crate) fn insert(
    geometry: &Geometry,
    kernel: Kernel,
    payload: &mut [u8],
    digest: Digest,
) -> Result<bool> {
    let line = payload
        .as_chunks_mut()
        .0
        .get_mut(line_of(digest, geometry) as usize)
        .ok_or(Error::Truncated)?;
    Ok(kernel.run(Probe(line, digest, geometry.hashes)))
}

/// Digests to probe, and those whose lines to fetch meanwhile.
pub(crate) struct Batch<'a, L, R> {
    pub(crate) hashes: u8,
    pub(crate) lines: L,
    pub(crate) digests: &'a [Digest],
    pub(crate) ahead: &'a [Digest],
    /// Where the answers go: `&mut [bool]`, or `()` for none.
    pub(crate) results: R,
}

/// Lines that a batch queries (`&[Line]`) or inserts into (`&mut [Line]`).
pub(crate) trait Lines: AsRef<[Line]> {
    /// Which of them is a digest's, if any.
    #[inline(always)]
    fn index(&self, digest: Digest) -> Option<usize> {
        line_index(digest, self.as_ref().len())
    }

    fn probe(&mut self, cpu: impl Backend, digest: Digest, hashes: u8) -> bool;

    #[inline(always)]
    fn fetch(&self, digest: Digest) {
        let index = self.index(digest).unwrap_or(0);
        prefetch(self.as_ref().as_ptr().wrapping_add(index));
    }
}

impl Lines for &[Line] {
    #[inline(always)]
    fn probe(&mut self, cpu: impl Backend, digest: Digest, hashes: u8) -> bool {
        match self.index(digest).and_then(|index| self.get(index)) {
            Some(line) => cpu.contains(line, digest, hashes),
            None => true,
        }
    }
}

impl Lines for &mut [Line] {
    #[inline(always)]
    fn probe(&mut self, cpu: impl Backend, digest: Digest, hashes: u8) -> bool {
        match self.index(digest).and_then(|index| self.get_mut(index)) {
            Some(line) => cpu.insert(line, digest, hashes),
            None => false,
        }
    }
}

/// Room for a batch's answers.
pub(crate) trait Results {
    /// The places for `count` answers from `start` on, if there is room.
    fn places(&mut self, start: usize, count: usize) -> Option<impl Iterator<Item = impl Place>>;
}

/// Where one answer goes.
pub(crate) trait Place {
    fn put(self, answer: bool);
}

impl Results for () {
    #[inline(always)]
    fn places(&mut self, _: usize, count: usize) -> Option<impl Iterator<Item = impl Place>> {
        Some((0..count).map(drop))
    }
}

impl Place for () {
    #[inline(always)]
    fn put(self, _: bool) {}
}

impl Results for &mut [bool] {
    #[inline(always)]
    fn places(&mut self, start: usize, count: usize) -> Option<impl Iterator<Item = impl Place>> {
        Some(self.get_mut(start..)?.get_mut(..count)?.iter_mut())
    }
}

impl Place for &mut bool {
    #[inline(always)]
    fn put(self, answer: bool) {
        *self = answer;
    }
}

impl<L: Lines, R: Results> Batch<'_, L, R> {
    #[inline(always)]
    fn probe_all(self, cpu: impl Backend, hashes: u8) -> Option<()> {
        let (mut lines, mut results, digests) = (self.lines, self.results, self.digests);
        lines.as_ref().first()?;
        let (paired, unpaired) = self.ahead.split_at(self.ahead.len().min(digests.len()));
        for &later in unpaired {
            lines.fetch(later);
        }
        let places = results.places(0, paired.len())?;
        for ((&digest, &later), place) in digests.iter().zip(paired).zip(places) {
            lines.fetch(later);
            place.put(lines.probe(cpu, digest, hashes));
        }
        let rest = &digests[paired.len()..];
        for (&digest, place) in rest.iter().zip(results.places(paired.len(), rest.len())?) {
            place.put(lines.probe(cpu, digest, hashes));
        }
        Some(())
    }
}

impl<L: Lines, R: Results> Job for Batch<'_, L, R> {
    type Output = Result<()>;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> Result<()> {
        with_hashes!(self.hashes, |k| self.probe_all(cpu, k)).ok_or(Error::InvalidBatch)
    }
}

/// The share of all digests' low halves that a line matches.
#[inline(always)]
pub(crate) fn line_rate(line: &Line, hashes: u8) -> f64 {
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
