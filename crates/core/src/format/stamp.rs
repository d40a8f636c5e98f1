//! A file's serial and signature. `docs/reference/format.md` draws them.

use core::fmt;

use super::header::{CRCS, STAMP_BYTES, STAMP_FLAG, at, padding};
use super::outline::{BLOCK, Block, Parts, field, seal};
use crate::base::checksum;
use crate::base::error::Result;

/// An ECDSA P-256 signature: r and then s, each in 32 big-endian bytes.
pub type Signature = [u8; 64];

/// What a file says of its place among its versions, and of who made it.
///
/// A stamp belongs to a file. A [`Filter`](crate::Filter) has none, so a filter that is loaded and
/// saved again gives a plain file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stamp {
    /// Each version of a list has a higher serial than the last. It is 0 if the file has none.
    pub serial: u64,
    /// The signature, if there is one. Reading it does not check it.
    pub signature: Option<Signature>,
}

impl Stamp {
    /// Reads a file's stamp. It needs no secret, and does not check the payload's CRC.
    pub fn of(file: &[u8]) -> Result<Self> {
        Ok(Self::in_bytes(Parts::of(file)?.stamp))
    }

    fn in_bytes(stamp: &[u8]) -> Self {
        Self {
            serial: field(stamp, 0, 8),
            signature: stamp.last_chunk().copied().filter(|bytes| *bytes != [0; _]),
        }
    }
}

/// A file on its way to being written with another stamp. It borrows the metadata and the payload.
///
/// ```
/// use bloomwire::{Filter, Stamp, Stamped};
///
/// let file = Filter::new(100, 0.01)?.stamped(7).to_bytes()?;
/// assert_eq!(Stamp::of(&file)?.serial, 7);
///
/// let next = Stamped::read(&file)?.with_serial(8).to_bytes()?;
/// assert_eq!(Stamp::of(&next)?.serial, 8);
/// # Ok::<(), bloomwire::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Stamped<'a> {
    /// Its CRCs are out of date.
    header: Block,
    metadata: &'a [u8],
    padding: &'a [u8],
    stamp: [u8; STAMP_BYTES],
    payload: &'a [u8],
}

impl<'a> Stamped<'a> {
    /// Checks a file's CRCs, and takes it with the stamp that it has. It needs no secret.
    pub fn read(file: &'a [u8]) -> Result<Self> {
        let parts = Parts::checked(file)?;
        Ok(Self {
            padding: parts.padding,
            stamp: parts.stamp.try_into().unwrap_or([0; _]),
            ..Self::plain(*parts.header, parts.metadata, parts.payload)
        })
    }

    pub(crate) fn plain(header: Block, metadata: &'a [u8], payload: &'a [u8]) -> Self {
        Self {
            header,
            metadata,
            padding: padding(metadata),
            stamp: [0; _],
            payload,
        }
    }

    /// The stamp that the file will have.
    pub fn stamp(&self) -> Stamp {
        Stamp::in_bytes(&self.stamp)
    }

    /// Sets the serial, and drops any signature. A serial of 0 makes a plain file.
    pub fn with_serial(mut self, serial: u64) -> Self {
        self.stamp = [0; _];
        self.stamp[..8].copy_from_slice(&serial.to_le_bytes());
        self.header[at::FLAGS] &= !STAMP_FLAG;
        self.header[at::FLAGS] |= if serial > 0 { STAMP_FLAG } else { 0 };
        self
    }

    /// Sets the signature of [`message`](Self::message), without checking it.
    pub fn with_signature(mut self, signature: &Signature) -> Self {
        self.stamp[BLOCK..].copy_from_slice(signature);
        self.header[at::FLAGS] |= STAMP_FLAG;
        self
    }

    /// Passes to `take`, in pieces, the bytes that a signature covers: the whole signed file but for
    /// its two CRCs and the signature itself.
    pub fn message(&self, take: impl FnMut(&[u8])) {
        let mut header = self.header;
        header[at::FLAGS] |= STAMP_FLAG;
        let (header, serial) = (&header[..CRCS], &self.stamp[..BLOCK]);
        [header, self.metadata, self.padding, serial, self.payload]
            .into_iter()
            .for_each(take);
    }

    /// Passes the file to `write`, in pieces.
    pub fn write<E>(&self, write: impl FnMut(&[u8]) -> Result<(), E>) -> Result<(), E> {
        let stamp: &[u8] = match self.header[at::FLAGS] & STAMP_FLAG {
            0 => &[],
            _ => &self.stamp,
        };
        let body = [self.metadata, self.padding, stamp, self.payload];
        let (mut header, crc) = (self.header, body.into_iter().fold(0, checksum::extend));
        header[CRCS..][..4].copy_from_slice(&crc.to_le_bytes());
        seal(&mut header);
        [&header[..]].into_iter().chain(body).try_for_each(write)
    }

    /// The file.
    #[cfg(feature = "alloc")]
    pub fn to_bytes(&self) -> Result<alloc::vec::Vec<u8>> {
        let mut file = alloc::vec::Vec::new();
        self.write(|piece| super::patch::append(&mut file, piece))?;
        Ok(file)
    }
}

impl fmt::Debug for Stamped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Stamped").field(&self.stamp()).finish()
    }
}
