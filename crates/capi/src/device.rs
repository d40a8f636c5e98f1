//! The callback that reads a file which is not in memory.

use core::ffi::c_void;

use bloomwire::Error;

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
