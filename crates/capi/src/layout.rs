//! The size and alignment of each handle, for languages that cannot read the header.

use core::alloc::Layout;
use core::ffi::{CStr, c_char};

/// Finds the handle type that has this name.
///
/// # Safety
/// `name` is NULL or a C string.
unsafe fn layout(name: *const c_char) -> Option<Layout> {
    // SAFETY: the caller's promise.
    let name = (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) })?;
    Some(match name.to_bytes() {
        b"bloomwire_filter" => Layout::new::<crate::handle::bloomwire_filter>(),
        b"bloomwire_hasher" => Layout::new::<crate::hasher::bloomwire_hasher>(),
        b"bloomwire_builder" => Layout::new::<crate::builder::bloomwire_builder>(),
        #[cfg(target_has_atomic = "ptr")]
        b"bloomwire_concurrent" => Layout::new::<crate::concurrent::bloomwire_concurrent>(),
        #[cfg(any(unix, windows))]
        b"bloomwire_mapped_mut" => Layout::new::<crate::mapped_mut::bloomwire_mapped_mut>(),
        b"bloomwire_patcher" => Layout::new::<crate::patch::bloomwire_patcher>(),
        b"bloomwire_slots" => Layout::new::<crate::slots::bloomwire_slots>(),
        b"bloomwire_transfer" => Layout::new::<crate::transfer::bloomwire_transfer>(),
        _ => return None,
    })
}

/// Hosted. The bytes that a handle takes, by its type's name, such as "bloomwire_filter". It is 0
/// for a name that is no handle's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_size_of(handle: *const c_char) -> usize {
    // SAFETY: the header's rules.
    unsafe { layout(handle) }.map_or(0, |layout| layout.size())
}

/// Hosted. The same for the alignment that the handle needs. Memory from `malloc` always has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_align_of(handle: *const c_char) -> usize {
    // SAFETY: the header's rules.
    unsafe { layout(handle) }.map_or(0, |layout| layout.align())
}
