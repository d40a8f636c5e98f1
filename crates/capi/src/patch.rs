//! Patches.

use core::ffi::c_void;

use bloomwire::{Error, PatchFiles, Patcher};

use crate::device::bloomwire_read_fn;
use crate::pointers::{self, Resident};
use crate::status::{Failure, Outcome, bloomwire_status, run};

/// No patch is longer than the file that it makes, plus this.
pub const BLOOMWIRE_PATCH_OVERHEAD_BYTES: usize = 128;

/// Stores `len` bytes at `offset` in a new filter file. The calls go in order from 0, and all but
/// the last have 64 bytes. Returns 0 on success.
pub type bloomwire_write_fn = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        offset: u64,
        bytes: *const c_void,
        len: usize,
    ) -> i32,
>;

/// A patch that is being applied. It holds nothing that needs freeing.
#[repr(C, align(8))]
pub struct bloomwire_patcher {
    opaque: [u64; 22],
    opaque_words: [usize; 4],
}

struct Callbacks {
    read: unsafe extern "C" fn(*mut c_void, u64, *mut c_void, usize) -> i32,
    write: unsafe extern "C" fn(*mut c_void, u64, *const c_void, usize) -> i32,
    context: *mut c_void,
}

fn succeeded(status: i32) -> Result<(), Error> {
    match status {
        0 => Ok(()),
        _ => Err(Error::Io(0)),
    }
}

impl PatchFiles for Callbacks {
    fn read_old(&mut self, offset: u64, buffer: &mut [u8]) -> Result<(), Error> {
        let (to, len) = (buffer.as_mut_ptr().cast(), buffer.len());
        // SAFETY: the callbacks and their context outlive the patcher, by the header's rules.
        succeeded(unsafe { (self.read)(self.context, offset, to, len) })
    }

    fn write_new(&mut self, offset: u64, bytes: &[u8]) -> Result<(), Error> {
        let (from, len) = (bytes.as_ptr().cast(), bytes.len());
        // SAFETY: as above.
        succeeded(unsafe { (self.write)(self.context, offset, from, len) })
    }
}

#[repr(C)]
struct Applying {
    files: Callbacks,
    patcher: Patcher,
}

impl Resident for Applying {
    type Handle = bloomwire_patcher;
    const TAG: usize = 0x5061;
}

/// Starts to apply a patch as a stream, with no heap. `read_old` reads the old file and `write_new`
/// stores the new one, elsewhere; both are given `context`, which is borrowed. The old file is
/// never changed, so it can be queried meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_patcher_init(
    patcher: *mut bloomwire_patcher,
    read_old: bloomwire_read_fn,
    write_new: bloomwire_write_fn,
    context: *mut c_void,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        Applying::put_in(patcher, |place| {
            let (read, write) = read_old.zip(write_new).ok_or(Failure::ARGUMENT)?;
            Ok(place.write(Applying {
                files: Callbacks {
                    read,
                    write,
                    context,
                },
                patcher: Patcher::new(),
            }))
        })
    })
}

/// Takes the patch's next `len` bytes, any number of them. Nothing is written until the old file
/// has proved to be the patch's base. After an error, every call gives that error again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_patcher_feed(
    patcher: *mut bloomwire_patcher,
    piece: *const c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let Applying { files, patcher } = Applying::get_mut(patcher)?;
        Ok(patcher.feed(pointers::bytes(piece, len)?, files)?)
    })
}

/// The new file's length, or 0 until the patch's first 32 bytes have passed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_patcher_new_len(
    patcher: *const bloomwire_patcher,
    len: *mut u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let patcher = &Applying::get(patcher)?.patcher;
        pointers::output(len, || Ok(patcher.new_len().unwrap_or(0)))
    })
}

/// Ends the patch, checks it and the new file, and only then writes that file's last bytes. Use the
/// new file only if this succeeds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_patcher_finish(
    patcher: *mut bloomwire_patcher,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let Applying { files, patcher } = Applying::get_mut(patcher)?;
        Ok(patcher.finish(files).map(drop)?)
    })
}

/// A caller's buffer, which may be uninitialised. Bytes that do not fit are only counted.
struct Sink {
    buffer: *mut u8,
    capacity: usize,
    len: usize,
}

impl Sink {
    /// # Safety
    ///
    /// `buffer` must be writable for `capacity` bytes while the sink lives.
    unsafe fn new(buffer: *mut c_void, capacity: usize) -> Outcome<Self> {
        if buffer.is_null() && capacity > 0 {
            return Err(Failure::ARGUMENT);
        }
        Ok(Self {
            buffer: buffer.cast(),
            capacity,
            len: 0,
        })
    }

    fn push(&mut self, bytes: &[u8]) -> Result<(), Error> {
        for (at, &byte) in (self.len..self.capacity).zip(bytes) {
            // SAFETY: below the capacity, for which `new`'s caller vouched.
            unsafe { self.buffer.add(at).write(byte) }
        }
        self.len = self.len.checked_add(bytes.len()).ok_or(Error::TooLarge)?;
        Ok(())
    }
}

/// Stores the length that `make` gives, even if it is past the capacity, which is an error.
unsafe fn report(
    len: *mut usize,
    capacity: usize,
    make: impl FnOnce() -> Outcome<usize>,
) -> Outcome {
    // SAFETY: `len` is valid by the caller's promise, and is read only once it is written.
    let needed = unsafe { pointers::output(len, make).map(|()| *len) }?;
    if needed > capacity {
        return Err(Error::BufferTooSmall.into());
    }
    Ok(())
}

/// Writes to `buffer` the patch that turns the file `old_file` into `new_file`, and its length to
/// `len`. If `capacity` is too small the error is `BLOOMWIRE_ERROR_BUFFER_TOO_SMALL`, and `len` is
/// still set. On any error the buffer's contents are unspecified. No secret is needed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_diff(
    old_file: *const c_void,
    old_len: usize,
    new_file: *const c_void,
    new_len: usize,
    buffer: *mut c_void,
    capacity: usize,
    len: *mut usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let old = pointers::bytes(old_file, old_len)?;
        let new = pointers::bytes(new_file, new_len)?;
        let mut sink = Sink::new(buffer, capacity)?;
        report(len, capacity, || {
            bloomwire::diff_to(old, new, |bytes| sink.push(bytes))?;
            Ok(sink.len)
        })
    })
}

/// Writes to `buffer` the file that `patch` makes of the file `old_file`, and its length to `len`.
/// Errors are as for `bloomwire_diff`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_patch(
    old_file: *const c_void,
    old_len: usize,
    patch: *const c_void,
    patch_len: usize,
    buffer: *mut c_void,
    capacity: usize,
    len: *mut usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let old = pointers::bytes(old_file, old_len)?;
        let patch = pointers::bytes(patch, patch_len)?;
        let (mut sink, mut needed) = (Sink::new(buffer, capacity)?, 0);
        report(len, capacity, || {
            let made = bloomwire::patch_to(old, patch, |new_len, bytes| {
                needed = usize::try_from(new_len).map_err(|_| Error::TooLarge)?;
                if needed > capacity {
                    return Err(Error::BufferTooSmall);
                }
                sink.push(bytes)
            });
            match made {
                Ok(_) | Err(Error::BufferTooSmall) => Ok(needed),
                Err(error) => Err(error.into()),
            }
        })
    })
}
