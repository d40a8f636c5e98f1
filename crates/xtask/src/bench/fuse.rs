//! The static kind beside binary fuse filters.

use super::case::{Case, case};

pub fn cases() -> Vec<Case> {
    let row = |name: &str, title: &str, ours: &str, operation, n| {
        let (title, ours) = (format!("Static, {title}"), format!("fuse/{ours}"));
        case(
            &format!("static-{name}"),
            &title,
            &ours,
            ("xorf, BinaryFuse8", "fuse/xorf"),
        )
        .cells(&["u64"], &[operation])
        .only(n)
        .detailed()
    };
    vec![
        row(
            "build-one",
            "build on one thread",
            "one-thread",
            "build",
            10_000_000,
        )
        .target(1.0),
        row(
            "build-two",
            "build on two threads",
            "two-threads",
            "build",
            10_000_000,
        )
        .target(1.7),
        row("single-cached", "single calls", "single", "mixed", 100_000),
        row("batch-cached", "batch query", "batch", "mixed", 100_000),
        row("single", "single calls", "single", "mixed", 100_000_000),
        row("batch", "batch query", "batch", "mixed", 100_000_000).target(1.0),
    ]
}
