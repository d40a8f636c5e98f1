//! Filters that are read through a callback, such as those in external flash.

use core::fmt;

use crate::checksum::Crc;
use crate::kinds::{self, Source};
use crate::{Error, Geometry, Hasher, Header, Kernel, Key, Result, Secret};

/// A filter file that is not in memory. `R` fills a buffer of up to 64 bytes from an offset in the
/// file. A query of a blocked filter makes one read; other kinds read a byte for each probe.
///
/// ```
/// use bloomwire::{Error, External, Filter};
///
/// let mut filter = Filter::new(1000, 0.01)?;
/// filter.insert("key")?;
/// let flash = filter.to_bytes()?;
///
/// let read = |offset: u64, buffer: &mut [u8]| {
///     let range = offset as usize..offset as usize + buffer.len();
///     buffer.copy_from_slice(flash.get(range).ok_or(Error::Truncated)?);
///     Ok(())
/// };
/// assert!(External::open(read, None)?.contains("key")?);
/// # Ok::<(), Error>(())
/// ```
pub struct External<R> {
    header: Header,
    read: R,
}

/// The payload of an external file.
struct Reader<'a> {
    /// Fills a buffer from an offset in the file.
    read: &'a mut dyn FnMut(u64, &mut [u8]) -> Result<()>,
    /// Where the payload starts in the file.
    start: u64,
    /// The payload's length.
    size: u64,
}

impl Source for Reader<'_> {
    fn size(&self) -> u64 {
        self.size
    }

    #[inline]
    fn read<const N: usize>(&mut self, offset: u64) -> Result<[u8; N]> {
        // Ones, so that a callback that forgets to fill the buffer cannot make a key absent.
        let mut bytes = [0xff; N];
        if offset + N as u64 > self.size {
            return Err(Error::Malformed);
        }
        (self.read)(self.start + offset, &mut bytes)?;
        Ok(bytes)
    }
}

impl Header {
    pub(crate) fn read_from(read: &mut dyn FnMut(u64, &mut [u8]) -> Result<()>) -> Result<Self> {
        let mut bytes = [0; Self::BYTES];
        read(0, &mut bytes)?;
        Self::parse(&bytes)
    }

    fn reader<'a>(&self, read: &'a mut dyn FnMut(u64, &mut [u8]) -> Result<()>) -> Reader<'a> {
        Reader {
            read,
            start: self.payload_start() as u64,
            size: self.payload_len,
        }
    }

    /// Reads all that follows the header, and checks its CRC.
    pub(crate) fn verify_from(
        &self,
        read: &mut dyn FnMut(u64, &mut [u8]) -> Result<()>,
    ) -> Result<()> {
        let (mut crc, mut buffer) = (Crc::new(), [0; 64]);
        let mut offset = Self::BYTES as u64;
        while offset < self.file_len() {
            let piece = &mut buffer[..(self.file_len() - offset).min(64) as usize];
            read(offset, piece)?;
            crc.update(piece);
            offset += 64;
        }
        if crc.finalize() == self.body_crc {
            Ok(())
        } else {
            Err(Error::PayloadChecksum)
        }
    }
}

impl<R: FnMut(u64, &mut [u8]) -> Result<()>> External<R> {
    /// Checks the file, which reads all of it once. An error from `read` is passed on.
    pub fn open(mut read: R, secret: Option<&Secret>) -> Result<Self> {
        let mut header = Header::read_from(&mut read)?;
        header.unlock(secret)?;
        header.verify_from(&mut read)?;
        kinds::validate(
            header.geometry.kind,
            &header.geometry,
            &mut header.reader(&mut read),
        )?;
        Ok(Self { header, read })
    }

    /// Whether the key may be present. A failed read is an error, never "absent".
    pub fn contains(&mut self, key: impl Key) -> Result<bool> {
        let Header {
            geometry, hasher, ..
        } = &self.header;
        let mut reader = self.header.reader(&mut self.read);
        kinds::contains(
            geometry.kind,
            geometry,
            Kernel::best(),
            &mut reader,
            hasher.digest(key)?,
        )
    }

    /// The filter's kind and size.
    pub fn geometry(&self) -> &Geometry {
        &self.header.geometry
    }

    /// The filter's hasher.
    pub fn hasher(&self) -> &Hasher {
        &self.header.hasher
    }
}

impl<R> fmt::Debug for External<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("External")
            .field("header", &self.header)
            .finish_non_exhaustive()
    }
}
