//! Writing a filter as a file.

use super::Filter;
use crate::base::storage::Storage;
use crate::base::types::{HashType, KindType};
use crate::format::header::{Header, padding, payload_start};

impl<S: Storage, K: KindType, H: HashType> Filter<S, K, H> {
    /// The length of the filter's file.
    pub fn file_len(&self) -> usize {
        payload_start(self.storage.metadata().len()) + self.payload().len()
    }

    pub(crate) fn header(&self) -> [u8; Header::BYTES] {
        Header::encode(&self.geometry, &self.hasher, &self.storage)
    }

    pub(crate) fn pieces<'a>(&'a self, header: &'a [u8; Header::BYTES]) -> [&'a [u8]; 4] {
        [
            header,
            self.storage.metadata(),
            padding(self.storage.metadata()),
            self.payload(),
        ]
    }

    /// Copies the file's bytes from `offset` on into `buffer`, and gives their number, which is 0
    /// at the end. This saves a filter page by page, with no second copy.
    ///
    /// The CRC is computed whenever the header is copied. If the filter changes between calls,
    /// the file is either the filter as it was at that moment or refused on opening.
    pub fn write_at(&self, mut offset: usize, buffer: &mut [u8]) -> usize {
        let header = if offset < Header::BYTES {
            self.header()
        } else {
            [0; Header::BYTES]
        };
        let mut written = 0;
        for piece in self.pieces(&header) {
            let from = piece.get(offset..).unwrap_or_default();
            let to = buffer.get_mut(written..).unwrap_or_default();
            let len = from.len().min(to.len());
            to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
            written += len;
            offset = offset.saturating_sub(piece.len());
        }
        written
    }

    /// The filter's file.
    #[cfg(feature = "alloc")]
    pub fn to_bytes(&self) -> crate::base::error::Result<alloc::vec::Vec<u8>> {
        let mut file = alloc::vec::Vec::new();
        file.try_reserve_exact(self.file_len())
            .map_err(|_| crate::base::error::Error::OutOfMemory)?;
        for piece in self.pieces(&self.header()) {
            file.extend_from_slice(piece);
        }
        Ok(file)
    }
}
