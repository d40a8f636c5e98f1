//! A key once it is hashed.

/// A key's 64-bit hash. It stands for the key in any filter whose [`Hasher`](crate::Hasher) equals the one that
/// made it. In any other filter it means nothing, and a stored key may test absent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Digest(pub(crate) u64);

impl Digest {
    /// The digest as bytes, to keep or send.
    #[inline]
    pub const fn to_bytes(self) -> [u8; 8] {
        self.0.to_le_bytes()
    }

    /// The digest that [`to_bytes`](Self::to_bytes) gave. A hash from elsewhere belongs in an
    /// integer key instead: used as a digest, a weak one ruins the rate.
    #[inline]
    pub const fn from_bytes(bytes: [u8; 8]) -> Self {
        Self(u64::from_le_bytes(bytes))
    }

    #[inline(always)]
    pub(crate) fn from_key(encoded: &[u8]) -> Self {
        Self::from_bytes(*encoded.first_chunk().unwrap_or(&[0; 8]))
    }
}
