//! Files behind a read callback.

use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::slice;

use bloomwire::raw::{self, Readable, Source};
use bloomwire::{Digest, Error, Kernel};

use crate::memory::Memory;

/// Copies `len` bytes, at most 64, from `offset` in a filter file to `buffer`. Returns 0 on
/// success. It runs on the thread, or in the interrupt handler, that called the library.
pub type bloomwire_read_fn = Option<
    unsafe extern "C" fn(context: *mut c_void, offset: u64, buffer: *mut c_void, len: usize) -> i32,
>;

pub(crate) struct Device {
    pub(crate) read: unsafe extern "C" fn(*mut c_void, u64, *mut c_void, usize) -> i32,
    pub(crate) context: *mut c_void,
    /// Where the payload is in the file.
    pub(crate) start: u64,
    pub(crate) size: u64,
}

impl Device {
    #[inline(always)]
    pub(crate) fn read_file(&self, offset: u64, buffer: &mut [u8]) -> Result<(), Error> {
        let (to, len) = (buffer.as_mut_ptr().cast(), buffer.len());
        // SAFETY: the callback and its context outlive the handle, by the header's rules.
        match unsafe { (self.read)(self.context, offset, to, len) } {
            0 => Ok(()),
            _ => Err(Error::Io(0)),
        }
    }
}

/// A filter's payload, wherever it is. An external filter has no bytes in memory, so the bounds
/// check that every read makes anyway sends it to the device, and firmware needs one copy of a kind for both.
pub(crate) struct Payload<'a> {
    bytes: &'a [u8],
    memory: &'a Memory,
}

impl<'a> Payload<'a> {
    #[inline(always)]
    pub(crate) fn of(memory: &'a Memory) -> Self {
        Self {
            bytes: memory.payload(),
            memory,
        }
    }
}

/// Fills `buffer` from `offset` in an external payload.
#[cold]
#[inline(never)]
fn fetch<'a>(memory: &Memory, offset: u64, buffer: &'a mut [MaybeUninit<u8>]) -> Option<&'a [u8]> {
    let device = memory.device()?;
    // Ones, so that a callback that forgets to fill the buffer cannot make a key absent. A plain
    // fill would link `memset`.
    // SAFETY: each pointer comes from a reference, and every byte is written before it is used.
    let buffer = unsafe {
        for byte in &mut *buffer {
            byte.as_mut_ptr().write_volatile(0xff);
        }
        slice::from_raw_parts_mut(buffer.as_mut_ptr().cast(), buffer.len())
    };
    let within = offset + buffer.len() as u64 <= device.size;
    (within && device.read_file(device.start + offset, buffer).is_ok()).then_some(buffer)
}

impl Payload<'_> {
    #[inline(always)]
    fn fetch<'b, const N: usize>(
        &self,
        offset: u64,
        buffer: &'b mut [MaybeUninit<u8>; N],
    ) -> Result<&'b [u8; N], Error> {
        let fetched = fetch(self.memory, offset, buffer);
        fetched.and_then(<[u8]>::first_chunk).ok_or(Error::Io(0))
    }
}

impl Source for Payload<'_> {
    #[inline(always)]
    fn size(&self) -> u64 {
        (self.memory.device()).map_or(self.bytes.size(), |device| device.size)
    }

    #[inline(always)]
    fn read<const N: usize>(&mut self, offset: u64) -> Result<[u8; N], Error> {
        let in_memory = self.bytes.read(offset);
        in_memory.or_else(|_| self.fetch(offset, &mut [MaybeUninit::uninit(); N]).copied())
    }

    #[inline(always)]
    fn line_contains(
        &mut self,
        offset: u64,
        digest: Digest,
        hashes: u8,
        kernel: Kernel,
    ) -> Result<bool, Error> {
        let mut copy = [MaybeUninit::uninit(); 64];
        let line = match self.bytes.as_chunks().0.get((offset / 64) as usize) {
            Some(line) => line,
            None => self.fetch(offset, &mut copy)?,
        };
        Ok(raw::line_contains(line, digest, hashes, kernel))
    }
}
