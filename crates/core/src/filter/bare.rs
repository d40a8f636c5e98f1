//! Bare payloads: a classic filter's bits with no header, for a link whose two sides have agreed
//! on the geometry and the hasher.

use super::Filter;
use crate::base::error::{Error, Field, Result};
use crate::base::names::Kind;
use crate::base::storage::{Storage, StorageMut};
use crate::base::types::{HashType, KindType};
use crate::kinds::cells::Fill;

impl<S: Storage, K: KindType, H: HashType> Filter<S, K, H> {
    /// A classic filter's bits, in as few bytes as hold them. They carry no checksum and no
    /// parameters, so the receiver makes its filter from the same geometry and hasher.
    ///
    /// ```
    /// use bloomwire::{Filter, Hasher, Sizing};
    ///
    /// let geometry = Sizing::new().bytes(21).keys(16).plan_bare()?;
    /// let mut sender = Filter::create(geometry, Hasher::default())?;
    /// sender.insert(42)?;
    /// let packet = sender.bare()?;
    /// assert_eq!(packet.len(), 21);
    ///
    /// let mut receiver = Filter::create(geometry, Hasher::default())?;
    /// receiver.union_bare(packet)?;
    /// assert!(receiver.contains(42));
    /// # Ok::<(), bloomwire::Error>(())
    /// ```
    pub fn bare(&self) -> Result<&[u8]> {
        if H::BLOCKLISTS {
            self.refuse_blocklist()?;
        }
        let len = self.geometry.cells.div_ceil(8) as usize;
        let bare = self.payload().get(..len);
        bare.filter(|_| self.kind() == Kind::Classic)
            .ok_or(Error::Unsupported)
    }

    /// A classic filter's [`estimated_keys`](Self::estimated_keys) as a whole number. It links
    /// no floating point and no other kind.
    pub fn bare_keys(&self) -> Result<u64> {
        self.bare_fill().map(Fill::whole_keys)
    }

    /// A classic filter's [`is_overfull`](Self::is_overfull). It links no other kind.
    pub fn bare_is_overfull(&self) -> Result<bool> {
        let capacity = self.geometry.capacity;
        (self.bare_fill()).map(|fill| capacity > 0 && fill.exceeds(capacity))
    }

    #[inline(always)]
    fn bare_fill(&self) -> Result<Fill> {
        self.bare().map(|bare| Fill::of_bytes(&self.geometry, bare))
    }
}

impl<S: StorageMut, K: KindType, H: HashType> Filter<S, K, H> {
    /// Replaces this filter's keys with those of a [bare payload](Self::bare). One of another
    /// length is an error, and changes nothing.
    pub fn read_bare(&mut self, bare: &[u8]) -> Result<()> {
        self.take_bare(bare, 0)
    }

    /// Adds the keys of a [bare payload](Self::bare). One of another length is an error, and
    /// changes nothing.
    pub fn union_bare(&mut self, bare: &[u8]) -> Result<()> {
        self.take_bare(bare, u8::MAX)
    }

    /// Keeps this filter's own bits under the mask `kept`.
    fn take_bare(&mut self, bare: &[u8], kept: u8) -> Result<()> {
        if bare.len() != self.bare()?.len() {
            return Err(Error::Mismatch(Field::Size));
        }
        let spare_bits = self.geometry.cells.wrapping_neg() % 8;
        let mut used = u8::MAX >> spare_bits;
        for (ours, theirs) in self.storage.payload_mut().iter_mut().zip(bare).rev() {
            *ours = *ours & kept | theirs & used;
            used = u8::MAX;
        }
        Ok(())
    }
}
