//! A radio gateway that greets each sensor once. The filter of those that it has heard is a
//! `static`, planned by the compiler. It lies in `.bss`, and the image has no heap, floating point
//! or panic path.
//!
//! `cargo run --profile small --target thumbv6m-none-eabi`

#![no_std]
#![no_main]

use core::cell::RefCell;
use core::ffi::CStr;

use bloomwire::planned;
use critical_section::Mutex;
use semihosting::process::exit;
use semihosting::sys::arm_compat::sys_write0 as print;
#[cfg(target_arch = "arm")]
use {cortex_m as _, cortex_m_rt::entry};
#[cfg(target_arch = "riscv32")]
use {riscv as _, riscv_rt::entry};

const SENSORS: u64 = 1000;
const RATE: f64 = 0.01;

type Heard = planned!(Blocked, SipHash13, SENSORS, RATE);
static HEARD: Mutex<RefCell<Heard>> = Mutex::new(RefCell::new(Heard::new()));

/// Notes a sensor, and says whether to greet it. An interrupt handler may call this too.
fn is_new(sensor: u64) -> bool {
    critical_section::with(|section| match HEARD.borrow(section).try_borrow_mut() {
        Ok(mut heard) => heard.insert(sensor) != Ok(false),
        Err(_) => true,
    })
}

/// Hears from every sensor, and counts the greetings.
fn listen() -> u64 {
    let sensors = (0..SENSORS).map(|serial| 0x70b3_d57e_d000_0000 + serial);
    sensors.filter(|&sensor| is_new(sensor)).count() as u64
}

fn require(holds: bool, what: &CStr) {
    print(if holds { c"" } else { c"failed: " });
    print(what);
    if !holds {
        exit(1);
    }
}

#[entry]
fn main() -> ! {
    require(
        listen() >= SENSORS * 99 / 100,
        c"greeted 99% of the sensors or more\n",
    );
    require(listen() == 0, c"greeted none twice\n");
    exit(0)
}

/// Nothing defines the function that this calls, so code that could panic does not link.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn a_panic_is_reachable() -> !;
    }
    a_panic_is_reachable()
}
