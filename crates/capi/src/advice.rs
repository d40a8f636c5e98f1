//! The calculator's way to the core's advice. It is no part of the C header.

use core::ffi::c_char;

use bloomwire::Sizing;

/// The advised kind's name, or if `why` the reason. The text is static. A number that is not given
/// is 0.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_wasm_advice(
    arrival: usize,
    departure: usize,
    place: usize,
    keys: f64,
    rate: f64,
    bytes: f64,
    hashes: u8,
    why: bool,
) -> *const c_char {
    let given = |number: f64| (number > 0.0).then_some(number).into_iter();
    let sizing = given(keys).fold(Sizing::new(), |it, keys| it.keys(keys as u64));
    let sizing = given(rate).fold(sizing, Sizing::rate);
    let sizing = given(bytes).fold(sizing, |it, bytes| it.bytes(bytes as u64));
    let sizing = given(hashes.into()).fold(sizing, |it, _| it.hashes(hashes));
    let (kind, reason) = bloomwire::advanced::advise(arrival, departure, place, sizing);
    if why { reason } else { kind.c_name() }.as_ptr()
}
