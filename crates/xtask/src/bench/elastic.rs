//! The elastic kind's cases.

use super::case::{Case, case};

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for n in [10_000, 1_000_000, 30_000_000] {
        for (call, verb, operation, target) in [
            ("single", "query", "mixed", 1.0),
            ("batch", "query", "mixed", 3.0),
            ("single", "insert from empty", "build", 1.0),
            ("batch", "insert from empty", "build", 1.0),
        ] {
            let name = format!("elastic-{call}-{operation}-{n:e}");
            let title = format!("Elastic, mix64, {call} {verb}");
            let peer = ("qfilter", "elastic/qfilter");
            let case = case(&name, &title, &format!("elastic/{call}"), peer).target(target);
            cases.push(case.cells(&["u64"], &[operation]).only(n).detailed());
        }
    }
    cases
}
