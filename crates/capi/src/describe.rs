//! What a filter is, and what its bits say.

use core::ffi::{CStr, c_char, c_void};

use bloomwire::{Error, Geometry, Hasher, Kernel};

use crate::handle::{Open, bloomwire_filter, readable};
use crate::pointers::{Resident, input, output, sized};
use crate::sizing::bloomwire_geometry;
use crate::status::{bloomwire_status, run};

/// A filter's parameters. Start from `BLOOMWIRE_INFO_INIT`. The pointers are good until the filter
/// is next changed or freed.
#[repr(C)]
pub struct bloomwire_info {
    /// The size of this struct.
    pub size: u32,
    /// This and the next four are as in `bloomwire_options`.
    pub hash: u32,
    pub ignore_case: u32,
    pub prefix: u32,
    pub key_length: u32,
    pub key_type: u32,
    /// 1 if the filter has a secret.
    pub has_secret: u32,
    /// A scalable filter's layers, or 0 if it is external; 1 for other kinds.
    pub layers: u32,
    pub seed: u64,
    pub geometry: bloomwire_geometry,
    /// The bare payload, for `bloomwire_view_payload`. Empty for an external filter.
    pub payload: *const c_void,
    pub payload_len: usize,
    /// Your own bytes. Empty for an external filter: see `bloomwire_read_metadata`.
    pub metadata: *const c_void,
    pub metadata_len: usize,
    /// The kernel in use: "scalar", "avx2", "avx512" or "neon". The text is static.
    pub kernel: *const c_char,
    /// This and the next are as in `bloomwire_options`.
    pub unicode: u32,
    pub verbatim: u32,
}

impl bloomwire_info {
    /// The parameters of a filter whose bytes are not at hand.
    pub(crate) fn of(geometry: &Geometry, hasher: &Hasher) -> Self {
        Self {
            size: size_of::<Self>() as u32,
            hash: hasher.hash() as u32,
            ignore_case: hasher.ignore_case().into(),
            prefix: hasher.prefix().into(),
            key_length: hasher.key_length().into(),
            key_type: hasher.key_type() as u32,
            has_secret: hasher.has_secret().into(),
            layers: 1,
            seed: hasher.seed(),
            geometry: geometry.into(),
            payload: core::ptr::null(),
            payload_len: 0,
            metadata: core::ptr::null(),
            metadata_len: 0,
            kernel: Kernel::best().c_name().as_ptr(),
            unicode: hasher.unicode().map_or(0, |rule| rule as u32),
            verbatim: hasher.verbatim().into(),
        }
    }
}

/// Fills in `info`, whose `size` must be set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_get_info(
    filter: *const bloomwire_filter,
    info: *mut bloomwire_info,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let filter = Open::get(filter)?.filter();
        sized(info)?;
        info.write(bloomwire_info {
            layers: filter.layers() as u32,
            payload: filter.payload().as_ptr().cast(),
            payload_len: filter.payload().len(),
            metadata: filter.metadata().as_ptr().cast(),
            metadata_len: filter.metadata().len(),
            kernel: filter.kernel().c_name().as_ptr(),
            ..bloomwire_info::of(filter.geometry(), filter.hasher())
        });
        Ok(())
    })
}

/// The number of different keys, estimated from the bits. This reads the whole filter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_estimated_keys(
    filter: *const bloomwire_filter,
    out: *mut f64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { output(out, || Ok(readable(filter)?.estimated_keys())) })
}

/// The false-positive rate now, estimated from the bits. This reads the whole filter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_estimated_rate(
    filter: *const bloomwire_filter,
    out: *mut f64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { output(out, || Ok(readable(filter)?.estimated_rate())) })
}

/// 1 if the filter clearly holds more keys than it was planned for, 0 if not, or an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_is_overfull(
    filter: *const bloomwire_filter,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(readable(filter)?.is_overfull()) })
}

/// 1 if the filter is static and was built with keys that must test absent, 0 if not, or an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_is_exact(filter: *const bloomwire_filter) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Ok(readable(filter)?.is_exact()) })
}

/// Forces a kernel by name, for tests and measurements. Answers and bytes stay the same. One that
/// this CPU lacks gives `BLOOMWIRE_ERROR_UNSUPPORTED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_set_kernel(
    filter: *mut bloomwire_filter,
    name: *const c_char,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let (open, name) = (
            Open::get_mut(filter)?,
            input(name).map(|_| CStr::from_ptr(name))?,
        );
        open.set_kernel(
            Kernel::available()
                .find(|&kernel| kernel.c_name() == name)
                .ok_or(Error::Unsupported)?,
        );
        Ok(())
    })
}
