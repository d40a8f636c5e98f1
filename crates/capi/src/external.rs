//! Payloads that may be behind a read callback.

use core::mem::MaybeUninit;
use core::slice;

use bloomwire::Error;
use bloomwire::raw::{self, Readable, Source};

use crate::memory::Memory;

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
    let within = device
        .size
        .checked_sub(offset)
        .is_some_and(|left| buffer.len() as u64 <= left);
    (within && device.read_file(device.start + offset, buffer).is_ok()).then_some(buffer)
}

impl Source for Payload<'_> {
    #[inline(always)]
    fn size(&self) -> u64 {
        (self.memory.device()).map_or(self.bytes.size(), |device| device.size)
    }

    #[inline(always)]
    fn with<const N: usize, T>(
        &mut self,
        offset: u64,
        look: impl FnOnce(&[u8; N]) -> T,
    ) -> Result<T, Error> {
        let mut copy = [MaybeUninit::uninit(); N];
        let bytes = match raw::part(self.bytes, offset) {
            Some(bytes) => Some(bytes),
            None => fetch(self.memory, offset, &mut copy).and_then(<[u8]>::first_chunk),
        };
        match bytes {
            Some(bytes) => Ok(look(bytes)),
            None => Err(Error::Io(0)),
        }
    }
}
