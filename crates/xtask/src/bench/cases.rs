//! What is compared with what.

use super::case::{Build, Case, Group, KEYS, OPERATIONS, Peer, SIZES, case};

const FASTBLOOM: Peer = ("fastbloom", "fastbloom/single");
const FOLDHASH: Peer = ("fastbloom, foldhash", "foldhash/single");
const SBBF: Peer = ("sbbf-rs-safe", "sbbf/single");
const BOOST: Peer = ("Boost, bulk", "boost/batch");
const BOOST_SINGLE: Peer = ("Boost, single", "boost/single");
const LIBBLOOM: Peer = ("libbloom", "libbloom/single");

/// Enough keys that no filter stays in a core's own cache.
const UNCACHED: u64 = 20_000_000;

/// Every case, for a CPU with these kernels.
pub fn all(kernels: &[String]) -> Vec<Case> {
    let has = |name| kernels.iter().any(|kernel| kernel == name);
    let mut cases = against_boost(Build::Native, has("avx512"));
    if has("avx2") {
        cases.extend(against_boost(Build::Avx2, false));
    } else {
        eprintln!("This CPU lacks AVX2, so the cases that are held to it are left out.");
    }
    cases.extend(against_peers());
    cases.extend(of_settings());
    cases.extend(super::cuckoo::cases());
    cases.extend(super::elastic::cases());
    cases.extend(super::fuse::cases(has("avx2")));
    cases.extend(super::shared::cases());
    cases.extend(super::domains::cases());
    cases.extend(super::command::cases());
    cases.extend(of_payload());
    cases
}

#[rustfmt::skip]
fn against_boost(build: Build, avx512: bool) -> Vec<Case> {
    const BETTER: Peer = ("Boost, its better call", "boost/batch");
    let mut cases = Vec::new();
    let mut add = |name: &str, title: &str, ours: &str, peer, keys, [queries, inserts]: [[f64; 3]; 2]| {
        for (verb, operation, targets) in [("query", "mixed", queries), ("insert", "insert", inserts)] {
            let case = case(&format!("{}-{name}-{verb}", build.name()), &format!("{title} {verb}"), ours, peer);
            let case = Case { group: Group::Boost, build, ..case.cells(&[keys], &[operation]).targets(targets) };
            cases.push(if peer == BETTER { case.or(BOOST_SINGLE.1) } else { case });
        }
    };
    let (integers, text) = match avx512 {
        true => ([[1.4, 1.3, 1.1], [1.3, 1.2, 1.1]], 1.35),
        false => ([[1.05; 3]; 2], 1.0),
    };
    add("batch-mix64", "C, mix64, batch", "c-mix64/batch", BETTER, "u64", integers);
    add("batch-text", "C, XXH3, text, batch", "c-xxh3/batch", BETTER, "text", [[text; 3]; 2]);
    for (subject, language) in [("cpp-mix64", "C++"), ("inline-mix64", "C inline"), ("rust-mix64", "Rust")] {
        let (title, ours) = (format!("{language}, mix64, single"), format!("{subject}/single"));
        add(subject, &title, &ours, BOOST_SINGLE, "u64", [[0.9; 3]; 2]);
    }
    cases
}

#[rustfmt::skip]
fn against_peers() -> Vec<Case> {
    let mut digests = case("digests", "Batch query of digests", "xxh3/batch", ("prefetched line reads", ""));
    digests.theirs = ["32", "64", "128", "256", "128-l2"].map(|ahead| format!("lines/batch@{ahead}")).into();
    vec![
        case("defaults-single", "Defaults, single calls", "defaults/single", FASTBLOOM),
        case("defaults-batch", "Defaults, batches", "defaults/batch", FASTBLOOM),
        case("scalar-batch", "Defaults, batches with no SIMD", "defaults/batch@scalar", FASTBLOOM),
        case("xxh3-single", "XXH3, single calls", "xxh3/single", FOLDHASH),
        case("native-sbbf", "XXH3, single calls, native build", "xxh3/single", SBBF).native(),
        case("c-single", "XXH3, single calls into the C library", "c-xxh3/single", BOOST_SINGLE),
        case("c-classic", "Classic, XXH3, single calls into the C library", "c-classic/single", LIBBLOOM),
        digests.cells(&["digest"], &["mixed"]).large(),
        case("build-two-threads", "XXH3, build on two threads", "xxh3/two-threads", ("the same on one", "xxh3/batch"))
            .cells(&["u64"], &["build"]).large(),
        case("strided", "mix64, build from multiples of 65,536", "c-mix64/batch", BOOST)
            .cells(&["strided"], &["build"]).only(300_000).detailed(),
    ]
}

#[rustfmt::skip]
fn of_settings() -> Vec<Case> {
    let mut cases = Vec::new();
    for (rate, shown) in [("0.1", "10%"), ("0.001", "0.1%"), ("0.0009", "0.09%"), ("1e-4", "0.01%"), ("1e-6", "1e-6")] {
        let (name, title) = (format!("rate-{rate}"), format!("Defaults at {shown}, batches"));
        cases.push(case(&name, &title, &format!("defaults:{rate}/batch"), ("defaults at 1%", "defaults/batch")).target(1.0 / 3.0));
    }
    cases.extend([
        case("rate-1e-6-classic", "Defaults at 1e-6, batches", "defaults:1e-6/batch", ("classic at 1e-6", "classic:1e-6/batch")),
        case("classic-batch", "Classic at 0.1%, batches", "classic:0.001/batch", ("single calls", "classic:0.001/single")).target(2.0),
        case("counting-batch", "Counting at 0.1%, batches", "counting:0.001/batch", ("single calls", "counting:0.001/single")).target(2.0),
    ]);
    let mut cases: Vec<Case> = cases.into_iter().map(|case| case.cells(&KEYS[..1], &OPERATIONS).only(UNCACHED)).collect();
    for (subject, title) in [("defaults", "Defaults"), ("xxh3", "XXH3")] {
        for (typed, call, calls) in [("typed-", "single", "typed, single calls"), ("", "batch", "batches")] {
            let name = format!("verbatim-{subject}-{call}");
            let case = case(&name, &format!("{title}, {calls}"), &format!("{typed}{subject}/{call}"), ("verbatim", ""));
            let theirs = vec![format!("{typed}{subject}-verbatim/{call}")];
            cases.push(Case { theirs, ..case.cells(&["u64", "text"], &OPERATIONS).only(SIZES[0]).target(1.0 / 1.05) });
        }
    }
    for case in &mut cases {
        case.group = Group::Settings;
    }
    cases
}

fn of_payload() -> [Case; 4] {
    const READ: Peer = ("reading as many bytes", "payload/read");
    const READ_TWO: Peer = ("reading two such arrays", "payload/read-two");
    const SMALL: Peer = ("the same for 1,000 keys", "payload/map-small");
    [
        ("union", "Union", READ_TWO),
        ("count", "Counting bits", READ),
        ("verify", "Verifying a file in memory", READ),
        ("map", "Mapping a file, unverified", SMALL),
    ]
    .map(|(work, title, peer)| Case {
        group: Group::Payload,
        cells: vec![String::new()],
        ..case(
            &format!("payload-{work}"),
            title,
            &format!("payload/{work}"),
            peer,
        )
        .large()
    })
}
