//! Where a filter's bytes live.

use crate::{Error, Result};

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
    /// The user's bytes, at most 65,535.
    fn metadata(&self) -> &[u8];
}

/// The private side of [`StorageMut`].
pub trait Writable: Readable {
    /// Exactly the bytes in use.
    fn payload_mut(&mut self) -> &mut [u8];

    /// Changes the payload's length; new bytes are zero. On failure nothing changes.
    fn resize(&mut self, len: usize) -> Result<()>;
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

/// A buffer that the caller lends. A scalable filter grows into what is spare.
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
pub fn resize_within(buffer: &mut [u8], used: &mut usize, len: usize) -> Result<()> {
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
