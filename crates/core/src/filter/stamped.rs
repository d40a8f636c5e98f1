//! Numbered and signed files.

use super::Filter;
use crate::base::storage::Storage;
use crate::base::types::{HashType, KindType};
use crate::format::stamp::Stamped;

impl<S: Storage, K: KindType, H: HashType> Filter<S, K, H> {
    /// The filter's file with a serial, ready to be signed or written.
    pub fn stamped(&self, serial: u64) -> Stamped<'_> {
        Stamped::plain(self.header(), self.storage.metadata(), self.payload()).with_serial(serial)
    }
}

#[cfg(all(feature = "signatures", feature = "std"))]
impl Filter {
    /// Like [`load`](Self::load), for a file that `key` must have signed. It gives the file's
    /// serial too. While it runs, it takes twice the file's size in memory.
    pub fn load_signed(
        path: impl AsRef<std::path::Path>,
        key: &crate::format::public_key::PublicKey,
        secret: Option<&crate::hash::Secret>,
    ) -> crate::base::error::Result<(Self, u64)> {
        // Read once, so that the bytes that answer are the bytes that were checked.
        let file = std::fs::read(path)?;
        let serial = key.verify(&file)?;
        Ok((Self::from_bytes(&file, secret)?, serial))
    }
}
