//! The boundary with the server, and the module's entry point.

// A test program has no server to allocate from.
#[cfg(not(test))]
mod allocator;
#[cfg_attr(test, allow(dead_code))]
mod api;
mod call;
mod config;
mod data_type;
mod register;

use std::ffi::{CStr, c_char, c_int};

use self::api::{Context, Lookup, Text};

const NAME: &CStr = c"bloomwire";
const API_VERSION: c_int = 1;

/// A short read while loading is an error for the module to handle, not the end of the server.
const HANDLE_IO_ERRORS: c_int = 1;
/// Opening a key for writing does not by itself disturb `WATCH` and client caches.
const NO_IMPLICIT_SIGNAL_MODIFIED: c_int = 1 << 1;
/// The module keeps nothing outside its keys, so a replica may load while it serves old data.
const HANDLE_ASYNC_LOAD: c_int = 1 << 2;
/// Nor does anything stop Valkey from moving a slot's keys while it serves them.
const HANDLE_SLOT_MIGRATION: c_int = 1 << 5;

/// The package's version as `MODULE LIST` shows it: 1.2.3 is 10203.
const VERSION: c_int = {
    const fn number(text: &str) -> c_int {
        match c_int::from_str_radix(text, 10) {
            Ok(number) => number,
            Err(_) => panic!("Cargo gives numbers"),
        }
    }
    number(env!("CARGO_PKG_VERSION_MAJOR")) * 10_000
        + number(env!("CARGO_PKG_VERSION_MINOR")) * 100
        + number(env!("CARGO_PKG_VERSION_PATCH"))
};

/// Loads the module.
///
/// # Safety
/// Only the server calls this, with a live context.
#[unsafe(no_mangle)]
unsafe extern "C" fn RedisModule_OnLoad(
    context: *mut Context,
    _arguments: *const *mut Text,
    count: c_int,
) -> c_int {
    type Log = unsafe extern "C" fn(*mut Context, *const c_char, *const c_char, ...);
    // SAFETY: by the module ABI, a context starts with the lookup function. The format takes one
    // C string.
    unsafe {
        let lookup = context.cast::<Lookup>().read();
        let Err(cause) = load(context, lookup, count) else {
            return api::OK;
        };
        if let Some(log) = api::find::<Log>(lookup, c"RedisModule_Log") {
            log(context, c"warning".as_ptr(), c"%s".as_ptr(), cause.as_ptr());
        }
    }
    api::ERR
}

/// # Safety
/// `context` is that of the load under way, and `lookup` is the server's.
unsafe fn load(
    context: *mut Context,
    lookup: Lookup,
    argument_count: c_int,
) -> Result<(), &'static CStr> {
    if argument_count != 0 {
        return Err(c"Bloomwire takes no arguments");
    }
    // SAFETY: the caller's promise; the server copies the name.
    unsafe {
        let api = api::init(lookup).ok_or(c"Bloomwire needs Redis 7.0 or later, or Valkey")?;
        if (api.is_module_name_busy)(NAME.as_ptr()) != 0 {
            return Err(c"Bloomwire is already loaded");
        }
        (api.set_module_attribs)(context, NAME.as_ptr(), VERSION, API_VERSION);
        let mut options = HANDLE_IO_ERRORS | NO_IMPLICIT_SIGNAL_MODIFIED | HANDLE_ASYNC_LOAD;
        if api.is_valkey {
            options |= HANDLE_SLOT_MIGRATION;
        }
        (api.set_module_options)(context, options);
        register::commands(context, lookup)
            .and_then(|()| data_type::register(context))
            .ok_or(c"another module already has the BF or CF commands or their data types")?;
        config::register(context).ok_or(c"a setting of Bloomwire's has a bad value")
    }
}
