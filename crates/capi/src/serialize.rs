//! Files in memory.

use core::ffi::c_void;

use bloomwire::advanced::read_metadata;
use bloomwire::{Error, Header};

use crate::handle::{Open, bloomwire_filter, readable};
use crate::pointers::{Resident, bytes, filled, output, room};
use crate::status::{bloomwire_status, run};

/// The length of a file's header.
pub const BLOOMWIRE_HEADER_BYTES: usize = 64;

/// The length of the filter's file, or 0 if the handle is not open or the filter is external.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_file_len(filter: *const bloomwire_filter) -> usize {
    // SAFETY: the header's rules.
    unsafe { readable(filter) }.map_or(0, |filter| filter.file_len())
}

/// Checks the header at the start of a file, and gives the length of the whole file. It needs only
/// the first `BLOOMWIRE_HEADER_BYTES` bytes, and no secret.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_peek_file_len(
    header: *const c_void,
    len: usize,
    out: *mut u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { output(out, || Ok(Header::parse(bytes(header, len)?)?.file_len())) })
}

/// Writes the filter's file to `buffer`, which needs `bloomwire_file_len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_write(
    filter: *const bloomwire_filter,
    buffer: *mut c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let filter = readable(filter)?;
        if room(buffer, len)?.len() < filter.file_len() {
            return Err(Error::BufferTooSmall.into());
        }
        filter.write_at(0, filled(buffer.cast(), filter.file_len(), 0)?);
        Ok(())
    })
}

/// Copies up to `len` of the file's bytes from `offset` on, to save a filter page by page with no
/// second copy. `written` gets their number, which is 0 at the end.
///
/// The CRC is computed whenever the header is copied. If the filter changes between calls, the file
/// is either the filter as it was at that moment or refused on opening.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_write_at(
    filter: *const bloomwire_filter,
    offset: usize,
    buffer: *mut c_void,
    len: usize,
    written: *mut usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        output(written, || {
            let filter = readable(filter)?;
            let len = room(buffer, len)?
                .len()
                .min(filter.file_len().saturating_sub(offset));
            Ok(filter.write_at(offset, filled(buffer.cast(), len, 0)?))
        })
    })
}

/// Sets up to 65,535 bytes of your own, to be saved with the filter. A filter on the heap copies
/// them; one in your memory borrows them for its life.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_set_metadata(
    filter: *mut bloomwire_filter,
    metadata: *const c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let (open, metadata) = (Open::get_mut(filter)?, bytes(metadata, len)?);
        #[cfg(feature = "std")]
        if open.filter().hasher().key_type().is_blocklist() {
            return Ok(open.set_blocklist_metadata(metadata)?);
        }
        Ok(open.storage_mut()?.set_metadata(metadata)?)
    })
}

/// Copies as much of the filter's metadata as fits in `buffer`, and zeroes the rest. `whole_len`
/// gets the metadata's length. This serves an external filter too, through its callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_read_metadata(
    filter: *const bloomwire_filter,
    buffer: *mut c_void,
    len: usize,
    whole_len: *mut usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        output(whole_len, || {
            let (open, buffer) = (Open::get(filter)?, filled(buffer.cast(), len, 0u8)?);
            if let Some(device) = open.storage().device() {
                let read = &mut |offset, buffer: &mut [u8]| device.read_file(offset, buffer);
                return Ok(read_metadata(read, buffer)?);
            }
            (buffer.iter_mut().zip(open.filter().metadata())).for_each(|(to, from)| *to = *from);
            Ok(open.filter().metadata().len())
        })
    })
}
