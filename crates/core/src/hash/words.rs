//! Arithmetic that a hash is written in once, for one word or a vector of them.

use core::hint::select_unpredictable;

/// The keys that are hashed side by side.
pub(crate) const GROUP: usize = 8;

/// What `make` gives for each place in a group, with no loop left for the compiler to keep.
#[inline(always)]
pub(crate) fn unrolled<T>(mut make: impl FnMut(usize) -> T) -> [T; GROUP] {
    let [a, b, c, d] = [make(0), make(1), make(2), make(3)];
    [a, b, c, d, make(4), make(5), make(6), make(7)]
}

/// Whether the target has room for unrolled and specialised code beside the general.
pub(crate) const WIDE: bool = cfg!(target_pointer_width = "64");

/// One word at a time, on any CPU.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scalar;

/// Arithmetic on 64-bit words, one at a time or side by side.
pub(crate) trait Words: Copy {
    type W: Copy;

    fn splat(self, word: u64) -> Self::W;
    fn add(self, a: Self::W, b: Self::W) -> Self::W;
    fn xor(self, a: Self::W, b: Self::W) -> Self::W;
    fn rotate(self, a: Self::W, bits: u32) -> Self::W;
}

impl Words for Scalar {
    type W = u64;

    #[inline(always)]
    fn splat(self, word: u64) -> u64 {
        word
    }

    #[inline(always)]
    fn add(self, a: u64, b: u64) -> u64 {
        a.wrapping_add(b)
    }

    #[inline(always)]
    fn xor(self, a: u64, b: u64) -> u64 {
        a ^ b
    }

    #[inline(always)]
    fn rotate(self, a: u64, bits: u32) -> u64 {
        a.rotate_left(bits)
    }
}

/// The arithmetic of hashes that multiply.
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

/// Vectors that give whole products of 32-bit digits only.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub(crate) trait Digits: Products {
    /// The product of the words' low digits.
    fn mul_digits(self, a: Self::W, b: Self::W) -> Self::W;
    /// The low digits of two words, as one.
    fn join(self, low: Self::W, high: Self::W) -> Self::W;

    /// `mul_fold` by long multiplication. No sum overflows.
    #[inline(always)]
    fn long_fold(self, a: Self::W, b: Self::W) -> Self::W {
        let (a_high, b_high) = (self.shift_right(a, 32), self.shift_right(b, 32));
        let lowest = self.mul_digits(a, b);
        let partial = self.add(self.mul_digits(a_high, b), self.shift_right(lowest, 32));
        let carried = self.join(partial, self.splat(0));
        let middle = self.add(self.mul_digits(a, b_high), carried);
        let carries = self.add(self.shift_right(partial, 32), self.shift_right(middle, 32));
        let high = self.add(self.mul_digits(a_high, b_high), carries);
        self.xor(self.join(lowest, middle), high)
    }
}

/// Words of a group of messages, side by side.
pub(crate) trait Lanes: Words {
    fn pack(self, words: [u64; GROUP]) -> Self::W;
    fn unpack(self, value: Self::W) -> [u64; GROUP];
    /// `yes` in the lanes where `a < b`, and `no` in the others.
    fn select_less(self, a: Self::W, b: Self::W, yes: Self::W, no: Self::W) -> Self::W;

    /// The bytes after a message's last whole word, as a number.
    #[inline(always)]
    fn tail(self, message: &[u8]) -> u64 {
        tail(message)
    }
}

/// The bytes after a message's last whole word, as a number.
#[inline(always)]
pub(super) fn tail(message: &[u8]) -> u64 {
    let len = message.len();
    if cfg!(target_os = "none") || len < 4 {
        return message
            .as_chunks::<8>()
            .1
            .iter()
            .rfold(0, |tail, &byte| tail << 8 | u64::from(byte));
    }
    // Overlapping loads, chosen without a branch on a length that is hard to predict.
    let half = |bytes: Option<&[u8; 4]>| u64::from(u32::from_le_bytes(*bytes.unwrap_or(&[0; 4])));
    let short =
        half(message.first_chunk()) | half(message.last_chunk()) << (len.wrapping_sub(4) % 4 * 8);
    let long =
        u64::from_le_bytes(*message.last_chunk().unwrap_or(&[0; 8])) >> 1 >> (63 - len % 8 * 8);
    core::hint::select_unpredictable(len < 8, short, long)
}

/// The keys as numbers, if each has 8 bytes.
#[inline(always)]
pub(crate) fn words_of(keys: &[impl AsRef<[u8]>; GROUP]) -> Option<[u64; GROUP]> {
    let mut words = [0; GROUP];
    for (word, key) in words.iter_mut().zip(keys) {
        *word = u64::from_le_bytes(key.as_ref().try_into().ok()?);
    }
    Some(words)
}
