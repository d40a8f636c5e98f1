//! XXH3-64 for the key lengths that filters mostly see, written once over one word or a vector of
//! them. `xxhash-rust` does all other lengths, and the tests hold the two together.

use core::hint::select_unpredictable;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::siphash::Words;
use crate::arch::Scalar;

/// The first words of XXH3's default secret.
const SECRET: [u64; 7] = [
    0xbe4b_a423_396c_feb8,
    0x1cad_21f7_2c81_017c,
    0xdb97_9083_e96d_d4de,
    0x1f67_b3b7_a4a4_4072,
    0x78e5_c0cc_4ee6_79cb,
    0x2172_ffcc_7dd0_5a82,
    0x8e24_43f7_7446_08b8,
];

/// The arithmetic that XXH3 needs beyond SipHash's.
pub(crate) trait Products: Words {
    fn mul(self, a: Self::W, b: Self::W) -> Self::W;
    /// The two halves of the whole product, XORed.
    fn mul_fold(self, a: Self::W, b: Self::W) -> Self::W;
    fn shift_right(self, a: Self::W, bits: u32) -> Self::W;
    fn swap_bytes(self, a: Self::W) -> Self::W;
    /// `short` where `len` is at most 16, else `long`.
    fn by_length(self, len: Self::W, short: Self::W, long: Self::W) -> Self::W;
}

impl Products for Scalar {
    #[inline(always)]
    fn mul(self, a: u64, b: u64) -> u64 {
        a.wrapping_mul(b)
    }

    #[inline(always)]
    fn mul_fold(self, a: u64, b: u64) -> u64 {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    }

    #[inline(always)]
    fn shift_right(self, a: u64, bits: u32) -> u64 {
        a >> bits
    }

    #[inline(always)]
    fn swap_bytes(self, a: u64) -> u64 {
        a.swap_bytes()
    }

    #[inline(always)]
    fn by_length(self, len: u64, short: u64, long: u64) -> u64 {
        select_unpredictable(len <= 16, short, long)
    }
}

/// The hash of 4 to 8 bytes. `ends` has the first four above the last four.
#[inline(always)]
pub(crate) fn of_one_word<C: Products>(cpu: C, seed: u64, ends: C::W, len: u64) -> C::W {
    let seed = seed ^ u64::from((seed as u32).swap_bytes()) << 32;
    let factor = cpu.splat(0x9fb2_1c65_1e98_df25);
    let h = cpu.xor(ends, cpu.splat((SECRET[1] ^ SECRET[2]).wrapping_sub(seed)));
    let h = cpu.xor(h, cpu.xor(cpu.rotate(h, 49), cpu.rotate(h, 24)));
    let h = cpu.mul(h, factor);
    let h = cpu.xor(h, cpu.add(cpu.shift_right(h, 35), cpu.splat(len)));
    let h = cpu.mul(h, factor);
    cpu.xor(h, cpu.shift_right(h, 28))
}

#[inline(always)]
fn masks(seed: u64, a: u64, b: u64) -> [u64; 2] {
    [a.wrapping_add(seed), b.wrapping_sub(seed)]
}

#[inline(always)]
fn avalanche<C: Products>(cpu: C, h: C::W) -> C::W {
    let h = cpu.xor(h, cpu.shift_right(h, 37));
    let h = cpu.mul(h, cpu.splat(0x1656_6791_9e37_79f9));
    cpu.xor(h, cpu.shift_right(h, 32))
}

/// The words that 9 to 32 bytes are hashed from: the first, the one that ends by byte 16, the one
/// that starts 16 from the end (any, if the key is shorter), and the last.
#[inline(always)]
pub(crate) fn text_words(bytes: &[u8]) -> Option<[u64; 4]> {
    let word_to = |end: usize| Some(u64::from_le_bytes(*bytes.get(..end)?.last_chunk()?));
    let len = bytes.len();
    Some([
        word_to(8)?,
        word_to(len.min(16))?,
        word_to(len.max(16) - 8)?,
        word_to(len)?,
    ])
}

/// The hash of 9 to 32 bytes. XXH3 changes its method at 17, and real text falls on either side
/// at random, so this works out both and takes no branch.
#[inline(always)]
pub(crate) fn of_text<C: Products>(cpu: C, seed: u64, words: [C::W; 4], len: C::W) -> C::W {
    let short = masks(seed, SECRET[3] ^ SECRET[4], SECRET[5] ^ SECRET[6]);
    let (front, back) = (
        masks(seed, SECRET[0], SECRET[1]),
        masks(seed, SECRET[2], SECRET[3]),
    );
    let a = cpu.xor(
        words[0],
        cpu.by_length(len, cpu.splat(short[0]), cpu.splat(front[0])),
    );
    let b = cpu.xor(
        words[1],
        cpu.by_length(len, cpu.splat(short[1]), cpu.splat(front[1])),
    );
    let c = cpu.xor(words[2], cpu.splat(back[0]));
    let d = cpu.xor(words[3], cpu.splat(back[1]));
    let rest = cpu.by_length(
        len,
        cpu.add(cpu.add(cpu.swap_bytes(a), b), len),
        cpu.add(
            cpu.mul_fold(c, d),
            cpu.mul(len, cpu.splat(0x9e37_79b1_85eb_ca87)),
        ),
    );
    avalanche(cpu, cpu.add(cpu.mul_fold(a, b), rest))
}

#[inline(always)]
pub(crate) fn hash(bytes: &[u8], seed: u64) -> u64 {
    if !cfg!(target_pointer_width = "64") {
        return xxh3_64_with_seed(bytes, seed);
    }
    let half = |bytes: Option<&[u8; 4]>| u64::from(u32::from_le_bytes(*bytes.unwrap_or(&[0; 4])));
    match bytes.len() {
        len @ 9..=32 => of_text(
            Scalar,
            seed,
            text_words(bytes).unwrap_or_default(),
            len as u64,
        ),
        len @ 4..=8 => {
            let ends = half(bytes.first_chunk()) << 32 | half(bytes.last_chunk());
            of_one_word(Scalar, seed, ends, len as u64)
        }
        _ => of_any(bytes, seed),
    }
}

#[inline(never)]
fn of_any(bytes: &[u8], seed: u64) -> u64 {
    xxh3_64_with_seed(bytes, seed)
}
