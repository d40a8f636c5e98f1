//! Finds the cost of each call from `main` in a log of every instruction.
//!
//! Watching the stack pointer counts whole frames; painting the stack would miss the parts of
//! them that a call happens not to write.

use std::ops::Range;

use anyhow::{Context, Result};

/// The moment before one instruction.
#[derive(Debug, PartialEq)]
pub struct Step {
    pub address: u32,
    /// The bytes in use below `main`'s own frame.
    pub stack: u32,
}

/// The steps from a function's first instruction through its return.
pub type Call = Vec<Step>;

/// The calls that returned to `main`. In `log`, each of `registers` precedes a value in hex: first
/// the program counter, then the stack pointer.
pub fn calls(log: &str, registers: [&str; 2], main: &Range<u32>) -> Result<Vec<Call>> {
    let [counters, pointers] = registers.map(|label| {
        log.split(label).skip(1).map(|rest| {
            let value = rest.split_whitespace().next().unwrap_or_default();
            u32::from_str_radix(value, 16).context("QEMU's log has another layout")
        })
    });
    let (mut calls, mut open) = (Vec::new(), None);
    let mut main_has_run = false;
    for (counter, pointer) in counters.zip(pointers) {
        let (counter, pointer) = (counter?, pointer?);
        if main.contains(&counter) {
            main_has_run = true;
            calls.extend(open.take().map(|(call, _)| call));
        } else if main_has_run {
            let (call, top) = open.get_or_insert((Call::new(), pointer));
            call.push(Step {
                address: counter,
                stack: top.saturating_sub(pointer),
            });
        }
    }
    Ok(calls)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_nested_calls_but_not_start_up_or_exit() {
        let steps = [
            (0x10, 0x900), // start-up
            (0x100, 0x8f8),
            (0x102, 0x8f0),
            (0x200, 0x8f0), // a call
            (0x202, 0x8e0),
            (0x300, 0x8c0), // and one within it
            (0x204, 0x8e0),
            (0x106, 0x8f0),
            (0x300, 0x8f0), // a call with no frame
            (0x10a, 0x8f0),
            (0x14, 0x8f8), // exit
        ];
        let log = steps
            .map(|(pc, sp)| format!("R13={sp:08x} R14=0 R15={pc:08x}\n"))
            .concat();
        let found = calls(&log, ["R15=", "R13="], &(0x100..0x110)).unwrap();
        let step = |(address, stack)| Step { address, stack };
        let nested = [(0x200, 0), (0x202, 0x10), (0x300, 0x30), (0x204, 0x10)].map(step);
        assert_eq!(found, [Vec::from(nested), vec![step((0x300, 0))]]);
    }
}
