//! Keys of several parts.

use super::digest::Digest;
use super::function::Function;
use super::hasher::Hasher;
use super::key::Key;
use crate::base::error::Result;

/// An odd number with no pattern in its bits.
pub(super) const SPREAD: u64 = 0xd134_2543_de82_ef95;

/// A tuple of two to eight [`Key`]s, for [`Hasher::digest_tuple`].
pub trait Tuple {
    /// The digest of the key that has these parts.
    fn digest_with(&self, hasher: &Hasher) -> Result<Digest>;
}

macro_rules! tuples {
    ($($($Part:ident $index:tt)+;)*) => {$(
        impl<A: Key, $($Part: Key),+> Tuple for (A, $($Part),+) {
            fn digest_with(&self, hasher: &Hasher) -> Result<Digest> {
                let digest = hasher.digest(&self.0)?;
                $(let digest = hasher.join(digest, hasher.digest(&self.$index)?);)+
                Ok(digest)
            }
        }
    )*};
}

tuples! {
    B 1;
    B 1 C 2;
    B 1 C 2 D 3;
    B 1 C 2 D 3 E 4;
    B 1 C 2 D 3 E 4 F 5;
    B 1 C 2 D 3 E 4 F 5 G 6;
    B 1 C 2 D 3 E 4 F 5 G 6 H 7;
}

impl Hasher {
    /// The digest of a key of several parts. The key rules apply to each part, and the order of
    /// the parts and the borders between them count.
    ///
    /// ```
    /// let mut filter = bloomwire::Filter::new(100, 0.001)?;
    /// let hasher = *filter.hasher();
    /// filter.insert(hasher.digest_tuple(("acme", 42))?)?;
    /// assert!(filter.contains(hasher.digest_tuple(("acme", "42"))?));
    /// assert!(!filter.contains(hasher.digest_tuple(("acme4", "2"))?));
    /// # Ok::<(), bloomwire::Error>(())
    /// ```
    pub fn digest_tuple(&self, parts: impl Tuple) -> Result<Digest> {
        parts.digest_with(self)
    }

    /// The digest of a key whose earlier parts have the digest `earlier`, and whose last part has
    /// the digest `last`. It serves keys whose number of parts is known only at run time.
    #[inline]
    pub fn join(&self, earlier: Digest, last: Digest) -> Digest {
        let both = earlier.0.wrapping_mul(SPREAD).wrapping_add(last.0);
        Digest(with_hash!(self.function, |F| F::hash(
            &self.keying,
            &both.to_le_bytes()
        )))
    }
}
