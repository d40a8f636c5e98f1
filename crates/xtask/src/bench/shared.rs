//! The cases of a filter that processes share.

use super::case::{Case, case};

pub fn cases() -> Vec<Case> {
    let query = |call: &str, private| {
        let (name, title) = (
            format!("shared-{call}-query"),
            format!("Shared, {call} query"),
        );
        let case = case(
            &name,
            &title,
            &format!("shared/{call}"),
            ("A private filter", private),
        );
        case.cells(&["u64"], &["mixed"]).target(1.0 / 1.2)
    };
    let title = "Shared, two processes inserting";
    let two = case(
        "shared-two-processes",
        title,
        "shared/two",
        ("One process", "shared/one"),
    );
    vec![
        query("single", "shared/private-single"),
        query("batch", "shared/private-batch"),
        two.cells(&["u64"], &["insert"])
            .only(10_000_000)
            .target(1.5),
    ]
}
