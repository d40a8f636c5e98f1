//! The elastic kind's query and insert, on a CPU with vectors as long as a cache line. The plain
//! forms of the same steps are in `kinds/elastic`, in `probe.rs` and `change.rs`.

use crate::hash::Digest;
use crate::hash::words::Scalar;

/// An elastic table, as `docs/reference/format.md` describes it.
#[derive(Clone, Copy, Debug)]
#[allow(dead_code, reason = "most CPUs ask about one key at a time")]
pub struct Runs<'a> {
    pub(crate) payload: &'a [u8],
    pub(crate) area: u64,
    pub(crate) directory: u64,
    pub(crate) level: u32,
    pub(crate) width: u32,
    pub(crate) stride: u64,
    /// The lowest bit of each remainder that a word holds.
    pub(crate) lanes: u64,
}

/// What an insert adds to a block: a set bit before the bit `mark`, and a remainder before `at`.
#[derive(Clone, Copy, Debug)]
#[allow(dead_code, reason = "most CPUs move a word at a time")]
pub struct Gaps {
    pub(crate) old_len: u64,
    pub(crate) mark: u64,
    pub(crate) at: u64,
    pub(crate) width: u32,
    pub(crate) remainder: u64,
}

pub trait Blocks: Copy {
    /// Makes an insert's changes to a block that has its new length, or says that it cannot.
    #[inline(always)]
    fn open(self, _block: &mut [u8], _: Gaps) -> bool {
        false
    }

    /// Sets the answer for each digest, and gives a bit for each that is not to be trusted. There
    /// are at most 64. It gives none on a CPU that has no way of its own.
    #[inline(always)]
    fn look_up(self, _: &Runs<'_>, _: &[Digest], _results: &mut [bool]) -> Option<u64> {
        None
    }
}

impl Blocks for Scalar {}

#[cfg(all(
    target_arch = "aarch64",
    target_feature = "neon",
    target_endian = "little"
))]
impl Blocks for super::neon::Neon {}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod x86 {
    use core::arch::x86_64::*;
    use core::mem::transmute;

    use super::{Blocks, Digest, Gaps, Runs};
    use crate::arch::{avx2::Avx2, avx512::Avx512};

    impl Blocks for Avx2 {}

    impl Blocks for Avx512 {
        #[inline(always)]
        fn open(self, block: &mut [u8], gaps: Gaps) -> bool {
            // SAFETY: `self` proves AVX-512 and BMI2.
            unsafe { open(block, gaps) };
            true
        }

        #[inline(always)]
        fn look_up(self, runs: &Runs<'_>, digests: &[Digest], results: &mut [bool]) -> Option<u64> {
            // SAFETY: `self` proves AVX-512.
            Some(unsafe { look_up(runs, digests, results) })
        }
    }

    const BYTES: u64 = 0x0101_0101_0101_0101;

    #[inline]
    #[target_feature(enable = "avx512f")]
    fn all(word: u64) -> __m512i {
        _mm512_set1_epi64(word as i64)
    }

    #[inline]
    #[target_feature(enable = "avx512f")]
    fn words(words: [u64; 8]) -> __m512i {
        // SAFETY: a vector is 64 bytes, and any bits are valid in it.
        unsafe { transmute(words) }
    }

    /// The word at each offset, or the last word of `bytes` for an offset past that.
    #[inline]
    #[target_feature(enable = "avx512f")]
    fn load(bytes: &[u8], offsets: __m512i) -> __m512i {
        let Some(last) = bytes.len().checked_sub(8) else {
            return all(0);
        };
        let offsets = _mm512_min_epu64(offsets, all(last as u64));
        // SAFETY: each offset is followed by 8 bytes of `bytes`.
        unsafe { _mm512_i64gather_epi64::<1>(offsets, bytes.as_ptr().cast()) }
    }

    /// The set bits in each byte.
    #[inline]
    #[target_feature(enable = "avx512f,avx512bw")]
    fn ones(x: __m512i) -> __m512i {
        let table = _mm512_set4_epi64(
            0x0403_0302_0302_0201,
            0x0302_0201_0201_0100,
            0x0403_0302_0302_0201,
            0x0302_0201_0201_0100,
        );
        let of = |nibbles| _mm512_shuffle_epi8(table, _mm512_and_si512(nibbles, all(15 * BYTES)));
        _mm512_add_epi8(of(x), of(_mm512_srli_epi64::<4>(x)))
    }

    /// The place of the set bit that has `rank` others below it, or 64 or more.
    #[inline]
    #[target_feature(enable = "avx512f,avx512bw,avx512dq")]
    fn select(word: __m512i, rank: __m512i) -> __m512i {
        let spread = |x| {
            _mm512_shuffle_epi8(
                x,
                _mm512_set4_epi64(8 * BYTES as i64, 0, 8 * BYTES as i64, 0),
            )
        };
        let at_most = |bytes, limit, each: u64| {
            let within = _mm512_cmple_epu8_mask(bytes, spread(limit));
            _mm512_sad_epu8(_mm512_maskz_mov_epi8(within, all(each * BYTES)), all(0))
        };
        let totals = _mm512_mullo_epi64(ones(word), all(BYTES));
        let shift = at_most(totals, rank, 8);
        let rank = _mm512_sub_epi8(
            rank,
            _mm512_srlv_epi64(_mm512_slli_epi64::<8>(totals), shift),
        );
        let prefixes = _mm512_and_si512(
            spread(_mm512_srlv_epi64(word, shift)),
            all(0xff7f_3f1f_0f07_0301),
        );
        _mm512_add_epi64(shift, at_most(ones(prefixes), rank, 1))
    }

    #[inline]
    #[target_feature(enable = "avx512f,avx512bw,bmi2")]
    fn open(block: &mut [u8], gaps: Gaps) {
        let (up, down) = (
            |x, by| _mm512_sllv_epi64(x, by),
            |x, by| _mm512_srlv_epi64(x, by),
        );
        let pick = |mask, set, clear| _mm512_ternarylogic_epi64::<0xca>(mask, set, clear);
        let (by, one) = (u64::from(gaps.width) + 1, all(1));
        let (mut bits, mut before) = (words([0, 64, 128, 192, 256, 320, 384, 448]), all(0));
        let mut old_len = gaps.old_len.min(block.len() as u64);
        for line in block.chunks_mut(64) {
            let first = |len: u64| _bzhi_u64(u64::MAX, len.min(64) as u32);
            // SAFETY: the mask keeps to the line's own bytes.
            let old = unsafe { _mm512_maskz_loadu_epi8(first(old_len), line.as_ptr().cast()) };
            let lower = _mm512_alignr_epi64::<7>(old, before);
            let moved = |by: u64| _mm512_or_si512(up(old, all(by)), down(lower, all(64 - by)));
            // A shift by a negative number gives 0.
            let to = |bit: u64| _mm512_sub_epi64(all(bit), bits);
            let from = |bit: u64| up(all(u64::MAX), _mm512_max_epi64(to(bit), all(0)));
            let (remainder, place) = (all(gaps.remainder), to(gaps.at + 1));
            let remainder = _mm512_or_si512(
                up(remainder, place),
                down(remainder, _mm512_sub_epi64(all(0), place)),
            );
            let marks =
                _mm512_or_si512(pick(from(gaps.mark), moved(1), old), up(one, to(gaps.mark)));
            let new = pick(
                from(gaps.at + by),
                moved(by),
                pick(from(gaps.at + 1), remainder, marks),
            );
            // SAFETY: as for the load.
            unsafe {
                _mm512_mask_storeu_epi8(line.as_mut_ptr().cast(), first(line.len() as u64), new)
            };
            (bits, before, old_len) = (
                _mm512_add_epi64(bits, all(512)),
                old,
                old_len.saturating_sub(64),
            );
        }
    }

    /// Each step is done for all the keys before the next, so that their loads overlap.
    #[inline]
    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
    fn look_up(runs: &Runs<'_>, digests: &[Digest], results: &mut [bool]) -> u64 {
        let (payload, level, width) = (runs.payload, u64::from(runs.level), u64::from(runs.width));
        let (add, and) = (|a, b| _mm512_add_epi64(a, b), |a, b| _mm512_and_si512(a, b));
        let (up, down) = (
            |x, by| _mm512_sllv_epi64(x, by),
            |x, by| _mm512_srlv_epi64(x, by),
        );
        let groups = digests
            .as_chunks::<8>()
            .0
            .iter()
            .map(|group| words(group.map(|digest| digest.0)));

        // Where each block starts, and its fingerprints.
        let mut blocks = [[all(0); 2]; 8];
        for (digests, block) in groups.clone().zip(&mut blocks) {
            let index = down(digests, all(64 - level));
            let before = all(runs.directory.wrapping_sub(4));
            let line = load(payload, add(before, _mm512_slli_epi64::<2>(index)));
            let place = _mm512_srli_epi64::<4>(_mm512_mullo_epi64(index, all(runs.stride)));
            let start = add(add(place, all(runs.area)), _mm512_srli_epi64::<50>(line));
            *block = [start, and(_mm512_srli_epi64::<32>(line), all(255))];
        }

        // For the four marks that start a run: the highest bit of each of its remainders that a
        // window holds, and bit 63 if it may have more.
        let highest = runs.lanes << (width - 1) & ((1 << 57) - 1);
        let by_marks = |lens: [u64; 8]| {
            let (lens, bits) = (words(lens), _mm512_mullo_epi64(words(lens), all(width)));
            let within = _mm512_andnot_si512(up(all(u64::MAX), bits), all(highest));
            let long =
                _mm512_cmpgt_epu64_mask(bits, all(57)) | _mm512_cmpeq_epu64_mask(lens, all(4));
            _mm512_mask_or_epi64(within, long, within, all(1 << 63))
        };
        let tables = [
            by_marks([4, 0, 1, 0, 2, 0, 1, 0]),
            by_marks([3, 0, 1, 0, 2, 0, 1, 0]),
        ];

        // The bit at which each run's remainders start, and its mask from that table.
        let mut found = [[all(0); 2]; 8];
        for ((digests, [start, count]), run) in groups.clone().zip(blocks).zip(&mut found) {
            let home = and(down(digests, all(58 - level)), all(63));
            let marks =
                |offset| _mm512_xor_si512(load(payload, add(start, all(offset))), all(u64::MAX));
            let (low, high) = (marks(0), marks(8));
            let early = _mm512_sad_epu8(ones(low), all(0));
            let late = _mm512_cmpge_epu64_mask(home, early);
            let word = _mm512_mask_mov_epi64(low, late, high);
            let within = select(word, _mm512_mask_sub_epi64(home, late, home, early));
            let mark = _mm512_mask_add_epi64(within, late, within, all(64));
            let next = _mm512_or_si512(
                down(word, add(within, all(1))),
                up(high, _mm512_sub_epi64(all(63), mark)),
            );
            let mask = _mm512_permutex2var_epi64(tables[0], next, tables[1]);
            let mask =
                _mm512_mask_mov_epi64(mask, _mm512_cmpgt_epu64_mask(mark, all(123)), all(1 << 63));
            let first = _mm512_mul_epu32(_mm512_sub_epi64(mark, home), all(width));
            *run = [
                add(
                    add(_mm512_slli_epi64::<3>(start), all(65)),
                    add(count, first),
                ),
                mask,
            ];
        }

        let mut unsure = u64::MAX;
        let places = results
            .as_chunks_mut::<8>()
            .0
            .iter_mut()
            .zip((0..64).step_by(8));
        for ((digests, [bit, mask]), (results, shift)) in groups.zip(found).zip(places) {
            let held = down(load(payload, _mm512_srli_epi64::<3>(bit)), and(bit, all(7)));
            let remainder = down(up(digests, all(level + 6)), all(64 - width));
            let differences =
                _mm512_xor_si512(held, _mm512_mullo_epi64(remainder, all(runs.lanes)));
            let borrows =
                _mm512_andnot_si512(differences, _mm512_sub_epi64(differences, all(runs.lanes)));
            let equal = _mm512_test_epi64_mask(borrows, and(mask, all(highest)));
            let answers = _mm_cvtsi128_si64(_mm_maskz_set1_epi8(equal.into(), 1));
            // SAFETY: each byte is 0 or 1.
            *results = unsafe { transmute::<i64, [bool; 8]>(answers) };
            unsure ^= u64::from(equal | !_mm512_movepi64_mask(mask)) << shift;
        }
        unsure
    }
}
