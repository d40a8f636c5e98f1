//! The callback that reads a file which is not in memory.

use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::slice;

use bloomwire::Error;
use bloomwire::advanced::Source;

/// Copies `len` bytes, at most 64, from `offset` in a filter file to `buffer`. Returns 0 on
/// success. It runs on the thread, or in the interrupt handler, that called the library.
pub type bloomwire_read_fn = Option<
    unsafe extern "C" fn(context: *mut c_void, offset: u64, buffer: *mut c_void, len: usize) -> i32,
>;

type Read = unsafe extern "C" fn(*mut c_void, u64, *mut c_void, usize) -> i32;

#[derive(Clone, Copy)]
pub(crate) struct Device {
    read: Read,
    context: *mut c_void,
    /// `Device::fetch`, which so is linked only by a program that makes a device.
    fetch: unsafe fn(&Self, *mut u8, u64, usize) -> bool,
    /// Where the payload is in the file.
    pub(crate) start: usize,
    pub(crate) size: u64,
}

impl Device {
    #[inline(always)]
    pub(crate) fn new(read: Read, context: *mut c_void) -> Self {
        Self {
            read,
            context,
            fetch: Self::fetch,
            start: 0,
            size: 0,
        }
    }

    /// Fills the `len` bytes at `to`, which need not be initialised, from `offset` in the payload.
    unsafe fn fetch(&self, to: *mut u8, offset: u64, len: usize) -> bool {
        // Ones, so that a callback that forgets to fill the buffer cannot make a key absent. A
        // plain fill would link `memset`.
        // SAFETY: the caller has the room, and every byte is written before it is used.
        let buffer = unsafe {
            (0..len).for_each(|at| to.add(at).write_volatile(0xff));
            slice::from_raw_parts_mut(to, len)
        };
        let within = self
            .size
            .checked_sub(offset)
            .is_some_and(|left| len as u64 <= left);
        within && self.read_file(self.start as u64 + offset, buffer).is_ok()
    }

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
/// check that every read makes anyway sends it to the device.
pub(crate) struct Payload<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) device: Option<&'a Device>,
}

impl Source for Payload<'_> {
    #[inline(always)]
    fn size(&self) -> u64 {
        self.device.map_or(self.bytes.size(), |device| device.size)
    }

    #[inline(always)]
    fn with<const N: usize, T>(
        &mut self,
        offset: u64,
        look: impl FnOnce(&[u8; N]) -> T,
    ) -> Result<T, Error> {
        let mut copy = MaybeUninit::<[u8; N]>::uninit();
        let rest = usize::try_from(offset)
            .ok()
            .and_then(|at| self.bytes.get(at..));
        let bytes = match (rest.and_then(<[u8]>::first_chunk), self.device) {
            (Some(bytes), _) => bytes,
            (None, Some(device))
                // SAFETY: `copy` has room for `N` bytes, and `fetch` writes them all.
                if unsafe { (device.fetch)(device, copy.as_mut_ptr().cast(), offset, N) } =>
            {
                // SAFETY: they have just been written.
                unsafe { copy.assume_init_ref() }
            }
            (None, _) => return Err(Error::Io(0)),
        };
        Ok(look(bytes))
    }
}
