//! Digests.

use bloomwire::Digest;

/// A key's hash. It stands for the key only in filters whose hasher equals the one that made it.
/// Give a hash from elsewhere as an integer key instead.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bloomwire_digest {
    pub opaque: u64,
}

impl From<Digest> for bloomwire_digest {
    fn from(digest: Digest) -> Self {
        Self {
            opaque: u64::from_le_bytes(digest.to_bytes()),
        }
    }
}

impl From<bloomwire_digest> for Digest {
    fn from(digest: bloomwire_digest) -> Self {
        Self::from_bytes(digest.opaque.to_le_bytes())
    }
}
