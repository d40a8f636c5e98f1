//! Views, verifies and queries the file at `$FILTER`. With `$BASELINE` set, it is the same program
//! with the same data, but no library.

#![allow(unsafe_code)]

use core::arch::{asm, global_asm};
use core::hint::black_box;

use bloomwire::kinds::Blocked;
use bloomwire::{Filter, Secret, Typed, View};

#[cfg(feature = "spellings")]
type Hash = bloomwire::hash::SipHash13;
#[cfg(not(feature = "spellings"))]
type Hash = bloomwire::hash::Verbatim<bloomwire::hash::SipHash13>;

type List<'a> = Filter<View<'a>, Blocked, Hash>;

static FILE: &[u8] = include_bytes!(env!("FILTER"));

/// Those of `budget_keys.h`. Each starts at another alignment.
static KEYS: [[u8; 17]; 4] = [
    *b"0123456789abcdef\0",
    *b"device-000012345\0",
    *b"Zx81/QL+Spectrum\0",
    *b"~~~~~~~~~~~~~~~~\0",
];

#[inline(never)]
#[unsafe(no_mangle)]
fn open<'a>(file: &'a [u8], secret: Option<&Secret>) -> Option<List<'a>> {
    Typed::view(file, secret).ok()
}

#[inline(never)]
#[unsafe(no_mangle)]
fn query(list: &List<'_>, key: &[u8]) -> bool {
    list.contains(key)
}

#[inline(never)]
#[unsafe(no_mangle)]
fn main() -> bool {
    // The compiler must not know the inputs, or it would do the library's work.
    let (file, secret, keys, len) = black_box((FILE, None, &KEYS, 16));
    if const { option_env!("BASELINE").is_some() } {
        return true;
    }
    let Some(list) = &open(file, secret) else {
        return false;
    };
    for key in keys {
        if !key.get(..len).is_some_and(|key| query(list, key)) {
            return false;
        }
    }
    true
}

global_asm!(
    ".pushsection .boot, \"a\"",
    ".word stack_top, cpu_reset",
    ".popsection"
);

/// Runs `main`, and stops the emulator with its outcome.
#[unsafe(no_mangle)]
extern "C" fn cpu_reset() -> ! {
    const EXIT: u32 = 0x18;
    let reason: u32 = if main() { 0x20026 } else { 0x20023 };
    // SAFETY: this semihosting call reads no memory, and does not return.
    unsafe { asm!("bkpt 0xab", in("r0") EXIT, in("r1") reason, options(noreturn)) }
}

/// Nothing defines the function that this calls, so code that could panic does not link.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn a_panic_is_reachable() -> !;
    }
    a_panic_is_reachable()
}
