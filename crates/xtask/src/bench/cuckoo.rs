//! The cuckoo kind's cases. Each n is nine tenths of a power of two, where the peers, which round
//! their tables up to one, waste least.

use super::cases::{Case, case};

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (size, n, operation, verb) in [
        ("small", 15_000, "mixed", "query"),
        ("large", 15_000_000, "mixed", "query"),
        ("medium", 940_000, "build", "build"),
    ] {
        for (call, target) in [("single", 1.0), ("batch", 3.0)] {
            for peer in [
                ("cuckoofilter", "cuckoo/cuckoofilter"),
                ("qfilter", "cuckoo/qfilter"),
            ] {
                let name = format!("cuckoo-{call}-{verb}-{size}-{}", peer.0);
                let title = format!("Cuckoo, mix64, {call} {verb}");
                let case = case(&name, &title, &format!("cuckoo/{call}"), peer);
                let case = case.cells(&["u64"], &[operation]).only(n).detailed();
                cases.push(if verb == "query" {
                    case.target(target)
                } else {
                    case
                });
            }
        }
    }
    cases
}
