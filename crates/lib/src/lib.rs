//! `libbloomwire`: the C ABI, and the choices that only a finished library may make.

#![cfg_attr(target_os = "none", no_std)]
#![allow(unsafe_code)]

#[cfg(all(target_os = "none", target_arch = "arm"))]
mod aeabi;

pub use bloomwire_capi::*;

/// Nothing defines the function that this calls, so firmware that could panic does not link.
#[cfg(target_os = "none")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        fn bloomwire_has_a_reachable_panic() -> !;
    }
    // SAFETY: never runs, since a program that refers to it cannot be linked.
    unsafe { bloomwire_has_a_reachable_panic() }
}

/// A WebAssembly host has no `malloc` of its own in the module's memory.
#[cfg(target_family = "wasm")]
mod wasm {
    use std::alloc::{Layout, alloc_zeroed, dealloc};

    fn layout(len: usize) -> Option<Layout> {
        Layout::from_size_align(len.max(1), 8).ok()
    }

    /// `len` zeroed bytes aligned to 8, or null.
    #[unsafe(no_mangle)]
    pub extern "C" fn bloomwire_wasm_alloc(len: usize) -> *mut u8 {
        // SAFETY: the layout's size is not 0.
        layout(len).map_or(std::ptr::null_mut(), |layout| unsafe {
            alloc_zeroed(layout)
        })
    }

    /// # Safety
    ///
    /// `bytes` is null, or came from `bloomwire_wasm_alloc(len)` and is not used again.
    #[unsafe(no_mangle)]
    pub unsafe extern "C" fn bloomwire_wasm_free(bytes: *mut u8, len: usize) {
        if let Some(layout) = layout(len).filter(|_| !bytes.is_null()) {
            // SAFETY: the caller got `bytes` with this layout.
            unsafe { dealloc(bytes, layout) }
        }
    }
}
