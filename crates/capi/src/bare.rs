//! Bare payloads.

use core::ffi::c_void;

use bloomwire::{Error, Field};

use crate::handle::{bloomwire_filter, readable, writable};
use crate::pointers::{bytes, output, room};
use crate::status::{bloomwire_status, run};

/// The length of a classic filter's bare payload: its bits, with no header or checksum. Both sides
/// of a link make their filters from the same geometry and options. It is 0 for any other filter.
/// The calls on bare payloads link no other kind and no floating point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_bare_len(filter: *const bloomwire_filter) -> usize {
    // SAFETY: the header's rules.
    unsafe { readable(filter) }.map_or(0, |filter| filter.bare().map_or(0, <[u8]>::len))
}

/// Copies the bare payload to `buffer`. A `len` other than `bloomwire_bare_len` gives
/// `BLOOMWIRE_ERROR_MISMATCH_SIZE`, and a filter that is not classic `BLOOMWIRE_ERROR_UNSUPPORTED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_write_bare(
    filter: *const bloomwire_filter,
    buffer: *mut c_void,
    len: usize,
) -> bloomwire_status {
    run(|| {
        // SAFETY: the header's rules.
        let (bare, buffer) = unsafe { (readable(filter)?.bare()?, room(buffer, len)?) };
        if bare.len() != len {
            return Err(Error::Mismatch(Field::Size).into());
        }
        for (to, &byte) in buffer.iter_mut().zip(bare) {
            to.write(byte);
        }
        Ok(())
    })
}

/// Replaces the filter's keys with those of a bare payload, which lies outside its memory. The
/// errors are those of `bloomwire_write_bare`, and change nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_read_bare(
    filter: *mut bloomwire_filter,
    bare: *const c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(writable(filter)?.read_bare(bytes(bare, len)?)?) })
}

/// Adds the keys of a bare payload, under the conditions of `bloomwire_read_bare`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_union_bare(
    filter: *mut bloomwire_filter,
    bare: *const c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(writable(filter)?.union_bare(bytes(bare, len)?)?) })
}

/// A classic filter's `bloomwire_estimated_keys`, as a whole number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_bare_keys(
    filter: *const bloomwire_filter,
    out: *mut u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { output(out, || Ok(readable(filter)?.bare_keys()?)) })
}

/// A classic filter's `bloomwire_is_overfull`: 1, 0 or an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_bare_is_overfull(
    filter: *const bloomwire_filter,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(readable(filter)?.bare_is_overfull()?) })
}
