//! The cases of a blocklist of domains.

use super::case::{Case, case};

pub fn cases() -> Vec<Case> {
    let query = |name, title, ours, theirs| {
        let case = case(name, title, ours, ("Whole keys", theirs));
        let case = case.cells(&["text"], &["miss"]).only(1_000_000);
        case.detailed().target(1.0 / 4.0)
    };
    vec![
        query(
            "domain-static-query",
            "Static at 0.1%, a name of four labels",
            "domains/static-list",
            "domains/static-plain",
        ),
        query(
            "domain-blocked-query",
            "Blocked at 0.1%, a name of four labels",
            "domains/blocked-list",
            "domains/blocked-plain",
        ),
    ]
}
