//! The plans of the static, cuckoo and timed kinds.

use bloomwire::{Kind, Sizing};

fn show(request: String, sizing: Sizing) {
    match sizing.plan() {
        Ok(plan) => println!("{request}: {} {} {} {}", plan.cells(), plan.hashes(), plan.generations(), plan.capacity()),
        Err(error) => println!("{request}: {error:?}"),
    }
}

fn main() {
    println!("request: cells hashes generations capacity");
    for kind in [Kind::Static, Kind::Cuckoo, Kind::Timed] {
        let sizing = Sizing::new().kind(kind);
        for keys in [1, 10, 1000, 1_000_000, 1_000_000_000] {
            for rate in [0.5, 0.1, 0.01, 0.001, 1e-6, 1e-9] {
                show(format!("{kind}, {keys} keys at {rate}"), sizing.keys(keys).rate(rate));
            }
        }
        show(format!("{kind}, 4096 bytes at 0.01"), sizing.bytes(4096).rate(0.01));
        show(format!("{kind}, 1000 keys in 4096 bytes"), sizing.keys(1000).bytes(4096));
        show(format!("{kind}, 1000 keys of 12 bits"), sizing.keys(1000).bits_per_key(12.0));
        show(format!("{kind}, 1000 keys at 0.01, 4 generations"), sizing.keys(1000).rate(0.01).generations(4));
    }
}
