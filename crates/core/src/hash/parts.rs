//! Keys that come in parts.

use siphasher::sip::SipHasher13;
use xxhash_rust::xxh3::Xxh3;

use super::{Digest, HashFunction, Hasher};
use crate::Result;

impl Hasher {
    /// The digest of the key that `parts` make when joined.
    pub fn digest_parts(
        &self,
        parts: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Result<Digest> {
        let (digest, len) = match self.function {
            HashFunction::SipHash13 => {
                let [k0, k1] = self.sip_key();
                self.feed(SipHasher13::new_with_keys(k0, k1), parts)
            }
            HashFunction::Xxh3 => self.feed(Xxh3::with_seed(self.seed), parts),
        };
        self.check_length(len)?;
        Ok(digest)
    }

    /// Applies the case and prefix rules on the way. Gives the digest and the whole key's length.
    pub(super) fn feed(
        &self,
        mut state: impl core::hash::Hasher,
        parts: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> (Digest, usize) {
        let wanted = if self.prefix == 0 {
            usize::MAX
        } else {
            self.prefix.into()
        };
        let mut len = 0usize;
        for part in parts {
            let part = part.as_ref();
            let kept = part.get(..wanted.saturating_sub(len)).unwrap_or(part);
            len = len.saturating_add(part.len());
            if self.ignore_case() {
                kept.chunks(FOLDED)
                    .for_each(|piece| state.write(lowercase(piece, &mut [0; FOLDED])));
            } else {
                state.write(kept);
            }
        }
        (Digest(state.finish()), len)
    }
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
