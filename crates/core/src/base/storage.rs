//! Where a filter's bytes live.

use crate::base::error::{Error, Result};

/// Memory that a filter can be queried in.
pub trait Storage: Readable {}
impl<S: Readable> Storage for S {}

/// Memory that a filter can be changed in.
pub trait StorageMut: Storage + Writable {}
impl<S: Writable> StorageMut for S {}

/// The private side of [`Storage`].
pub trait Readable {
    /// Exactly the bytes in use.
    fn payload(&self) -> &[u8];
    /// The stored metadata, at most 65,535 bytes: a blocklist's table, and then the user's own.
    fn metadata(&self) -> &[u8];
}

/// The private side of [`StorageMut`].
pub trait Writable: Readable {
    /// Exactly the bytes in use.
    fn payload_mut(&mut self) -> &mut [u8];

    /// Changes the payload's length; new bytes are zero. On failure nothing changes.
    fn resize(&mut self, len: usize) -> Result<()>;

    /// Copies new metadata, which only a heap can.
    fn replace_metadata(&mut self, _metadata: &[u8]) -> Result<()> {
        Err(Error::BlocklistUnsupported)
    }
}

/// A payload to read from: memory, or a device behind a callback.
pub trait Source {
    /// The payload's length.
    fn size(&self) -> u64;

    /// Looks at the `N` bytes at `offset`, at most 64, with no copy if they are in memory.
    fn with<const N: usize, T>(
        &mut self,
        offset: u64,
        look: impl FnOnce(&[u8; N]) -> T,
    ) -> Result<T>;

    /// A copy of the `N` bytes at `offset`.
    #[inline(always)]
    fn read<const N: usize>(&mut self, offset: u64) -> Result<[u8; N]> {
        self.with(
            offset,
            #[inline(always)]
            |bytes| *bytes,
        )
    }

    /// The whole payload, if it is in memory.
    #[inline(always)]
    fn in_memory(&self) -> Option<&[u8]> {
        None
    }

    /// Where the payload starts, if it is in memory, for fetching ahead.
    #[inline(always)]
    fn address(&self) -> Option<*const u8> {
        self.in_memory().map(<[u8]>::as_ptr)
    }
}

impl Source for &[u8] {
    #[inline(always)]
    fn in_memory(&self) -> Option<&[u8]> {
        Some(self)
    }

    #[inline(always)]
    fn size(&self) -> u64 {
        self.len() as u64
    }

    #[inline(always)]
    fn with<const N: usize, T>(
        &mut self,
        offset: u64,
        look: impl FnOnce(&[u8; N]) -> T,
    ) -> Result<T> {
        match part(self, offset) {
            Some(bytes) => Ok(look(bytes)),
            None => Err(Error::Truncated),
        }
    }
}

/// The `N` bytes at `offset`.
#[inline(always)]
pub fn part<const N: usize>(bytes: &[u8], offset: u64) -> Option<&[u8; N]> {
    bytes.get(usize::try_from(offset).ok()?..)?.first_chunk()
}

/// The `len` bytes at `offset`, to change.
#[inline(always)]
pub(crate) fn part_mut(bytes: &mut [u8], offset: u64, len: u64) -> Result<&mut [u8]> {
    bytes
        .get_mut(offset as usize..(offset + len) as usize)
        .ok_or(Error::Truncated)
}

/// Whether a header can state the metadata's length.
pub fn check_metadata(metadata: &[u8]) -> Result<()> {
    u16::try_from(metadata.len())
        .map(drop)
        .map_err(|_| Error::MetadataTooLong)
}

/// Bytes that someone else holds, read-only: a file in memory, flash or a packet.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    pub(crate) payload: &'a [u8],
    pub(crate) metadata: &'a [u8],
}

impl Readable for View<'_> {
    #[inline(always)]
    fn payload(&self) -> &[u8] {
        self.payload
    }

    fn metadata(&self) -> &[u8] {
        self.metadata
    }
}

/// A buffer that the caller lends. An elastic or scalable filter grows into what is spare.
#[derive(Debug)]
pub struct Borrowed<'a> {
    pub(crate) buffer: &'a mut [u8],
    pub(crate) len: usize,
    pub(crate) metadata: &'a [u8],
}

/// `N` bytes inside the filter itself: see [`fixed!`](crate::fixed). A scalable filter grows into
/// what is spare.
#[derive(Clone, Debug)]
// Whole cache lines, where there is a cache to care for.
#[cfg_attr(not(target_os = "none"), repr(C, align(64)))]
pub struct Fixed<const N: usize> {
    pub(crate) buffer: [u8; N],
    pub(crate) len: usize,
    pub(crate) metadata: &'static [u8],
}

/// Changes how much of a buffer is in use, and zeroes what comes into use.
#[inline]
fn resize_within(buffer: &mut [u8], used: &mut usize, len: usize) -> Result<()> {
    let kept = buffer.get_mut(..len).ok_or(Error::BufferTooSmall)?;
    kept.get_mut(*used..).unwrap_or_default().fill(0);
    *used = len;
    Ok(())
}

macro_rules! in_a_buffer {
    ($type:ty $(, const $size:ident)?) => {
        impl$(<const $size: usize>)? Readable for $type {
            #[inline(always)]
            fn payload(&self) -> &[u8] {
                self.buffer.get(..self.len).unwrap_or_default()
            }

            fn metadata(&self) -> &[u8] {
                self.metadata
            }
        }

        impl$(<const $size: usize>)? Writable for $type {
            #[inline(always)]
            fn payload_mut(&mut self) -> &mut [u8] {
                self.buffer.get_mut(..self.len).unwrap_or_default()
            }

            fn resize(&mut self, len: usize) -> Result<()> {
                resize_within(&mut self.buffer[..], &mut self.len, len)
            }
        }
    };
}

in_a_buffer!(Borrowed<'_>);
in_a_buffer!(Fixed<N>, const N);

#[cfg(feature = "heapless")]
impl<const N: usize> Readable for heapless::Vec<u8, N> {
    #[inline(always)]
    fn payload(&self) -> &[u8] {
        self
    }

    fn metadata(&self) -> &[u8] {
        &[]
    }
}

#[cfg(feature = "heapless")]
impl<const N: usize> Writable for heapless::Vec<u8, N> {
    #[inline(always)]
    fn payload_mut(&mut self) -> &mut [u8] {
        self
    }

    fn resize(&mut self, len: usize) -> Result<()> {
        self.resize_default(len).map_err(|_| Error::BufferTooSmall)
    }
}
