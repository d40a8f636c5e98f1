//! Offers the settings to `CONFIG GET`, `CONFIG SET` and the configuration file.

use std::ffi::{c_char, c_int, c_longlong, c_uint, c_void};
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use super::api::{self, Context, Text, api, bytes_of};
use crate::settings::{self, NUMBERS, RATE_DEFAULT, RATE_NAME, Setting};

/// The name does not start with the module's. Only Redis offers this, from 8.0 on.
const UNPREFIXED: c_uint = 1 << 9;

/// The rate as it was spelled. The server reads a string that the module owns.
static RATE_TEXT: AtomicPtr<Text> = AtomicPtr::new(ptr::null_mut());

/// Gives `None` if the configuration file has a bad value.
///
/// # Safety
/// `context` is that of the load under way.
pub unsafe fn register(context: *mut Context) -> Option<()> {
    let api = api();
    // SAFETY: the context is live, the server copies the names, and each setting is a `static`.
    unsafe {
        let unprefixed = !api.is_valkey && (api.server_version)() >= 0x08_00_00;
        let flags = if unprefixed { UNPREFIXED } else { 0 };
        for setting in NUMBERS {
            (api.register_number)(
                context,
                setting.name.as_ptr(),
                setting.default as c_longlong,
                flags,
                *setting.range.start() as c_longlong,
                *setting.range.end() as c_longlong,
                get_number,
                set_number,
                ptr::null(),
                ptr::from_ref(setting).cast(),
            );
        }
        (api.register_text)(
            context,
            RATE_NAME.as_ptr(),
            RATE_DEFAULT.as_ptr(),
            flags,
            get_rate,
            set_rate,
            ptr::null(),
            ptr::null(),
        );
        ((api.load_configs)(context) == api::OK).then_some(())
    }
}

// The server calls what follows on its main thread, with the pointers that `register` gave it.

unsafe extern "C" fn get_number(_: *const c_char, setting: *const c_void) -> c_longlong {
    // SAFETY: `setting` is a static `Setting`.
    unsafe { &*setting.cast::<Setting>() }.value.load(Relaxed) as c_longlong
}

/// The server has checked the range.
unsafe extern "C" fn set_number(
    _: *const c_char,
    value: c_longlong,
    setting: *const c_void,
    _: *mut *mut Text,
) -> c_int {
    // SAFETY: `setting` is a static `Setting`.
    let setting = unsafe { &*setting.cast::<Setting>() };
    setting.value.store(value as u64, Relaxed);
    api::OK
}

unsafe extern "C" fn get_rate(_: *const c_char, _: *const c_void) -> *mut Text {
    RATE_TEXT.load(Relaxed)
}

unsafe extern "C" fn set_rate(
    _: *const c_char,
    value: *mut Text,
    _: *const c_void,
    error: *mut *mut Text,
) -> c_int {
    // SAFETY: `value` and `error` are live. Strings made without a context are freed by their
    // owner: the server for an error, and this function for the rate.
    unsafe {
        let copy = |text: &[u8]| (api().create_string)(ptr::null_mut(), text.as_ptr(), text.len());
        if settings::set_rate(bytes_of(value)).is_none() {
            error.write(copy(b"the rate must be above 0 and below 1"));
            return api::ERR;
        }
        let old = RATE_TEXT.swap(copy(bytes_of(value)), Relaxed);
        if !old.is_null() {
            (api().free_string)(ptr::null_mut(), old);
        }
    }
    api::OK
}
