//! What a hash function must say about itself.

use super::words::{GROUP, Lanes, Products};

/// What chooses one hash out of a function's family.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Keying {
    pub(crate) seed: u64,
    /// Zeros if there is none.
    pub(crate) secret: [u64; 2],
}

/// A group of keys, hashed side by side.
#[derive(Clone, Copy)]
pub(crate) struct Hashed {
    pub(crate) hashes: [u64; GROUP],
    /// Each key's first 8 bytes, which the hash has gathered anyway. A shorter key is padded with
    /// bytes below 8.
    pub(crate) heads: [u64; GROUP],
}

#[allow(unused_variables, reason = "defaults name their arguments")]
pub(crate) trait Function {
    /// The only length of key that it takes, which rules out other key rules. 0 for any.
    const KEY_LENGTH: u16 = 0;
    /// Whether it can keep a secret.
    const TAKES_SECRET: bool = false;

    fn hash(keying: &Keying, bytes: &[u8]) -> u64;

    /// `hash`, with A to Z taken as a to z if `fold`.
    #[inline(always)]
    fn hash_cased(keying: &Keying, bytes: &[u8], fold: bool) -> u64 {
        Self::hash(keying, bytes)
    }

    /// The state for hashing a key piece by piece.
    fn stream(keying: &Keying) -> impl core::hash::Hasher;

    /// Hashes side by side, if that beats one at a time for these keys.
    fn side_by_side(
        cpu: impl Lanes + Products,
        keying: &Keying,
        keys: &[impl AsRef<[u8]>; GROUP],
    ) -> Option<Hashed>;
}

/// Declares a hash function's type.
macro_rules! function {
    ($Hash:ident) => {
        #[doc = concat!("[`HashFunction::", stringify!($Hash), "`](crate::HashFunction::", stringify!($Hash), "), as a type.")]
        #[derive(Clone, Copy, Debug)]
        pub enum $Hash {}

        impl $crate::base::types::Sealed<$crate::base::names::HashFunction> for $Hash {
            const FIXED: Option<$crate::base::names::HashFunction> = Some($crate::base::names::HashFunction::$Hash);
        }
    };
}

/// The bytes that are put in lower case at a time.
pub(super) const FOLDED: usize = 64;

/// Up to `FOLDED` bytes in lower case.
pub(super) fn lowercase<'a>(piece: &[u8], buffer: &'a mut [u8; FOLDED]) -> &'a [u8] {
    for (to, from) in buffer.iter_mut().zip(piece) {
        *to = from.to_ascii_lowercase();
    }
    &buffer[..piece.len().min(FOLDED)]
}

pub(super) fn write_lowercase(state: &mut impl core::hash::Hasher, bytes: &[u8]) {
    (bytes.chunks(FOLDED)).for_each(|piece| state.write(lowercase(piece, &mut [0; FOLDED])));
}
