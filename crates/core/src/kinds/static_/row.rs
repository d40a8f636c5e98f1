//! From a digest to its shard, and to its equation within that shard.

/// The slots that an equation spans, which are also the slots in a block.
pub(crate) const BAND: u32 = 64;

/// The high half of `x`, as a fraction of 2^32, scaled to `0..range`.
#[inline(always)]
pub(crate) const fn scale(x: u64, range: u32) -> u32 {
    (((x >> 32) * range as u64) >> 32) as u32
}

/// Where a band starts in a shard of at least [`BAND`] slots. Half a band's worth of starts piles
/// up at each end, without which the outermost slots would be reached too seldom to be filled.
#[inline(always)]
pub(crate) const fn place(x: u64, slots: u32) -> u32 {
    let start = scale(x, slots).saturating_sub(BAND / 2);
    let last = slots.saturating_sub(BAND);
    if start < last { start } else { last }
}

/// A digest mixed with a shard's seed. Bit j is what column j must give.
#[derive(Clone, Copy, Default)]
pub(crate) struct Row(pub(crate) u64);

impl Row {
    #[inline(always)]
    pub(crate) const fn new(digest: u64, part: u8, seed: u8) -> Self {
        let step = 256 * part as u64 + seed as u64 + 1;
        let mut h = digest.wrapping_add(step.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        h = (h ^ h >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        h = (h ^ h >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(h ^ h >> 31)
    }

    /// Which slots of the band are summed. A filter of a few keys looks only at the lowest of
    /// these bits, so they come from the top of the product, where all of the row has a say.
    #[inline(always)]
    pub(crate) const fn coefficients(self) -> u64 {
        self.0.wrapping_mul(0xd134_2543_de82_ef95).swap_bytes() | 1
    }
}
