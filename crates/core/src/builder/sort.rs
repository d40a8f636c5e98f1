//! Sorts digests, which are spread evenly enough to be put near their places in one pass.

use alloc::vec::Vec;
use core::ops::{Range, RangeInclusive};

use super::memory::{refill, resize};
use crate::base::error::Result;

/// The most digests in a bin for which an insertion sort is quick.
const CROWDED: u32 = 64;

/// Where the digests in `range` are among `sorted`.
pub(super) fn within(sorted: &[u64], range: &RangeInclusive<u64>) -> Range<usize> {
    sorted.partition_point(|d| d < range.start())..sorted.partition_point(|d| d <= range.end())
}

/// Working memory, kept from call to call.
#[derive(Default)]
pub(super) struct Sorter {
    bins: Vec<u32>,
    binned: Vec<u64>,
}

impl Sorter {
    /// Sorts `digests` and drops the repeats.
    pub(super) fn distinct(&mut self, digests: &mut Vec<u64>) -> Result<()> {
        let suits = (CROWDED as usize..1 << 20).contains(&digests.len()) && !digests.is_sorted();
        if !(suits && self.by_bins(digests)?) {
            digests.sort_unstable();
        }
        digests.dedup();
        Ok(())
    }

    /// Gives false, having changed nothing, if a bin is crowded.
    fn by_bins(&mut self, digests: &mut [u64]) -> Result<bool> {
        let ends = |(least, most): (u64, u64), &digest| (least.min(digest), most.max(digest));
        let (least, most) = digests.iter().fold((u64::MAX, 0), ends);
        let shift = ((most - least) | 1)
            .ilog2()
            .saturating_sub(digests.len().ilog2());
        let bin = |digest: u64| ((digest - least) >> shift) as usize;
        refill(&mut self.bins, bin(most) + 1)?;
        let bins = &mut self.bins[..];
        digests.iter().for_each(|&digest| bins[bin(digest)] += 1);
        let mut before = 0;
        for count in &mut *bins {
            if *count > CROWDED {
                return Ok(false);
            }
            (*count, before) = (before, before + *count);
        }
        resize(&mut self.binned, digests.len())?;
        let binned = &mut self.binned[..];
        for &digest in &*digests {
            binned[bins[bin(digest)] as usize] = digest;
            bins[bin(digest)] += 1;
        }
        // Most digests belong in one of the last two places, which needs no branch.
        let mut top = binned[0];
        for (i, &next) in binned[1..].iter().enumerate() {
            let (digest, mut place) = (next.min(top), i);
            top = next.max(top);
            while place > 0 && digests[place - 1] > digest {
                digests[place] = digests[place - 1];
                place -= 1;
            }
            digests[place] = digest;
        }
        digests[binned.len() - 1] = top;
        Ok(true)
    }
}
