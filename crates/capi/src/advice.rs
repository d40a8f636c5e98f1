//! The calculator's way to the core's advice. It is no part of the C header.

use core::ffi::c_char;

/// The advised kind's name, or if `why` the reason. The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_wasm_advice(
    arrival: usize,
    departure: usize,
    place: usize,
    rate: f64,
    why: bool,
    keys: f64,
) -> *const c_char {
    let (kind, reason) = bloomwire::advanced::advise(arrival, departure, place, rate, keys as u64);
    if why { reason } else { kind.c_name() }.as_ptr()
}
