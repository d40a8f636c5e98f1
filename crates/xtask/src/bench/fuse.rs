//! The static kind beside binary fuse filters.

use super::case::{Case, case};

const SIZES: [u64; 3] = [100_000, 1_000_000, 100_000_000];

/// Each query's name, title and contestant, and its target at each size.
const QUERIES: [(&str, &str, &str, [f64; 3]); 4] = [
    ("single", "single calls", "single", [0.3, 0.33, 0.5]),
    ("batch", "batch query", "batch", [0.7, 0.8, 3.5]),
    (
        "single-avx2",
        "single calls with AVX2",
        "single@avx2",
        [0.3, 0.33, 0.5],
    ),
    (
        "batch-avx2",
        "batch query with AVX2",
        "batch@avx2",
        [0.45, 0.55, 3.0],
    ),
];

fn row(name: &str, title: &str, ours: &str, operation: &str, n: u64) -> Case {
    let (title, ours) = (format!("Static, {title}"), format!("fuse/{ours}"));
    let peer = ("xorf, BinaryFuse8", "fuse/xorf");
    let case = case(&format!("static-{name}"), &title, &ours, peer);
    case.cells(&["u64"], &[operation]).only(n).detailed()
}

pub fn cases(has_avx2: bool) -> Vec<Case> {
    let build = |name, title, ours| row(name, title, ours, "build", 10_000_000);
    let mut cases = vec![
        build("build-one", "build on one thread", "one-thread").target(1.3),
        build("build-two", "build on two threads", "two-threads").target(1.7),
    ];
    for (name, title, ours, targets) in QUERIES {
        if has_avx2 || !ours.ends_with("@avx2") {
            let at =
                |(n, target)| row(&format!("{name}-{n}"), title, ours, "mixed", n).target(target);
            cases.extend(SIZES.into_iter().zip(targets).map(at));
        }
    }
    cases
}
