//! Numbered and signed files.

use core::ffi::c_void;

use bloomwire::Stamp;

use crate::pointers::{bytes, output};
use crate::status::{bloomwire_status, run};

/// Gives a file's serial, or 0 if it has none. It needs no secret, and checks no signature.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_peek_serial(
    file: *const c_void,
    len: usize,
    serial: *mut u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { output(serial, || Ok(Stamp::of(bytes(file, len)?)?.serial)) })
}

/// Hosted. Checks that a file was signed with the key whose public half is the PEM text
/// `public_key`, and gives the file's serial. Then open the same bytes with any constructor.
#[cfg(feature = "std")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_verify_signature(
    file: *const c_void,
    len: usize,
    public_key: *const c_void,
    public_key_len: usize,
    serial: *mut u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let key = bloomwire::PublicKey::from_pem(bytes(public_key, public_key_len)?)?;
        output(serial, || Ok(key.verify(bytes(file, len)?)?))
    })
}

/// Hosted. `bloomwire_load` for a file that must pass `bloomwire_verify_signature`.
#[cfg(all(feature = "std", any(unix, windows)))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_load_signed(
    filter: *mut crate::handle::bloomwire_filter,
    path: *const core::ffi::c_char,
    secret: *const u8,
    public_key: *const c_void,
    public_key_len: usize,
    serial: *mut u64,
) -> bloomwire_status {
    use crate::pointers::Resident;
    // SAFETY: the header's rules.
    run(|| unsafe {
        crate::handle::Open::put(filter, || {
            let key = bloomwire::PublicKey::from_pem(bytes(public_key, public_key_len)?)?;
            let (loaded, number) = crate::file::at(path, |path| {
                bloomwire::Filter::load_signed(path, &key, crate::pointers::secret(secret))
            })?;
            output(serial, || Ok(number))?;
            crate::heap::on_heap(loaded)
        })
    })
}
