//! Filters that processes share through a file.

use core::ffi::c_char;

use bloomwire::Error;

use crate::concurrent::{Held, bloomwire_concurrent};
use crate::hasher::bloomwire_options;
use crate::pointers::Resident;
use crate::sizing::bloomwire_geometry;
use crate::status::{Outcome, bloomwire_status, run};

/// Hosted, on Linux and macOS. Opens a classic or blocked filter's file, which any number of
/// processes on one machine use at once through the `bloomwire_concurrent_` calls. Every process
/// finds a key once its insert has returned, and one that is killed loses no finished insert.
///
/// If there is no file, one is made from `geometry` and `options`; a file with others gives a
/// `BLOOMWIRE_ERROR_MISMATCH_` status. If `geometry` is NULL the file must exist, and of `options`
/// only the secret is read. Nothing but this library may write to the file or shorten it until
/// `bloomwire_concurrent_free`. A file that may have lost keys, because the machine stopped
/// before a checkpoint, gives `BLOOMWIRE_ERROR_UNSAVED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_shared_open(
    filter: *mut bloomwire_concurrent,
    path: *const c_char,
    geometry: *const bloomwire_geometry,
    options: *const bloomwire_options,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Held::put(filter, || open(path, geometry, options)) })
}

#[cfg(all(unix, target_has_atomic = "64"))]
unsafe fn open(
    path: *const c_char,
    geometry: *const bloomwire_geometry,
    options: *const bloomwire_options,
) -> Outcome<Held> {
    use bloomwire::{HashFunction, Shared};

    use crate::file::at;
    use crate::hasher::from_options;
    use crate::pointers::{input, secret};

    // `Box::new` would abort for want of memory.
    let mut room = std::vec::Vec::new();
    room.try_reserve_exact(1).map_err(|_| Error::OutOfMemory)?;
    // SAFETY: the caller's promise is passed on.
    room.push(unsafe {
        let hasher = from_options(options, HashFunction::default())?;
        if geometry.is_null() {
            let secret = options.as_ref().and_then(|options| secret(options.secret));
            at(path, |path| Shared::open(path, secret))?
        } else {
            let geometry = input(geometry)?.to_core()?;
            at(path, |path| Shared::create(path, geometry, hasher))?
        }
    });
    Ok(Held::File(room.try_into().map_err(|_| Error::OutOfMemory)?))
}

#[cfg(not(all(unix, target_has_atomic = "64")))]
unsafe fn open(
    _: *const c_char,
    _: *const bloomwire_geometry,
    _: *const bloomwire_options,
) -> Outcome<Held> {
    Err(Error::Unsupported.into())
}

/// Hosted. Puts every key of a shared file on the disk. From then until the next insert by any
/// process, the file survives a power cut. This reads the whole filter, and holds up no insert. A
/// filter that has no file gives `BLOOMWIRE_ERROR_UNSUPPORTED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_shared_checkpoint(
    filter: *const bloomwire_concurrent,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| match unsafe { Held::get(filter) }? {
        #[cfg(all(unix, target_has_atomic = "64"))]
        Held::File(shared) => shared[0].checkpoint().map_err(crate::file::with_errno),
        _ => Outcome::<()>::Err(Error::Unsupported.into()),
    })
}
