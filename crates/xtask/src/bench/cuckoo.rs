//! The cuckoo kind's cases. Each n is nine tenths of a power of two, where the peers, which round
//! their tables up to one, waste least.

use super::case::{Case, Peer, case};

const CUCKOOFILTER: Peer = ("cuckoofilter", "cuckoo/cuckoofilter");
const QFILTER: Peer = ("qfilter", "cuckoo/qfilter");

pub fn cases() -> Vec<Case> {
    let row = |call: &str, verb: &str, n: u64, peer: Peer| {
        let name = format!("cuckoo-{call}-{verb}-{n:e}-{}", peer.0);
        let title = format!("Cuckoo, mix64, {call} {verb}");
        let operation = if verb == "query" { "mixed" } else { verb };
        let case = case(&name, &title, &format!("cuckoo/{call}"), peer);
        case.cells(&["u64"], &[operation]).only(n).detailed()
    };
    vec![
        row("single", "query", 15_000, CUCKOOFILTER),
        row("batch", "query", 15_000, CUCKOOFILTER),
        row("batch", "query", 15_000, QFILTER),
        row("single", "query", 15_000_000, CUCKOOFILTER),
        row("batch", "query", 15_000_000, CUCKOOFILTER),
        row("batch", "query", 15_000_000, QFILTER),
        row("batch", "build", 940_000, CUCKOOFILTER).target(1.0),
        row("batch", "build", 940_000, QFILTER),
    ]
}
