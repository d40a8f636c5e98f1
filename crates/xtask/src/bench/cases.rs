//! What is compared with what, and the ratio that each comparison aims for.

/// The rate at which targets apply.
pub const RATE: f64 = 0.01;
pub const SIZES: [u64; 3] = [10_000, 1_000_000, 100_000_000];
/// The least n for cases that are about memory and not cache.
const LARGE: u64 = 10_000_000;

pub const KEYS: [&str; 3] = ["u64", "16-byte", "text"];
pub const OPERATIONS: [&str; 4] = ["insert", "present", "absent", "mixed"];

/// The table of the docs that a case belongs in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    /// Measured in both the native and the AVX2 build.
    Boost,
    Peers,
    /// Shown with each side's time, size and measured rate.
    Detailed,
    Kernels,
    /// Work on a whole filter, timed by the call and not by the key.
    Payload,
}

/// The instructions that both sides are compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Build {
    /// Bloomwire picks its kernel as it runs. Boost, which cannot, is native.
    Portable,
    Native,
    Avx2,
}

impl Build {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// The key counts at which a case runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sizes {
    All,
    Large,
    /// This count alone, unless `--n` is given.
    Only(u64),
}

#[derive(Clone)]
pub struct Case {
    /// What `--case` matches.
    pub name: String,
    pub title: String,
    pub peer: &'static str,
    /// A contestant, as `crates/bench` names it: `SUBJECT/CALL[@SETTING]`.
    pub ours: String,
    /// The fastest of these stands for the peer.
    pub theirs: Vec<String>,
    /// Each is `KEYS/OPERATION`, or empty where the contestant says it all.
    pub cells: Vec<String>,
    /// The peer's time divided by ours.
    pub target: Option<f64>,
    pub group: Group,
    pub build: Build,
    pub sizes: Sizes,
    pub every_rate: bool,
}

/// A peer's name and its contestant.
pub type Peer = (&'static str, &'static str);

const FASTBLOOM: Peer = ("fastbloom", "fastbloom/single");
const FOLDHASH: Peer = ("fastbloom, foldhash", "foldhash/single");
const SBBF: Peer = ("sbbf-rs-safe", "sbbf/single");
const BOOST: Peer = ("Boost, bulk", "boost/batch");
const BOOST_SINGLE: Peer = ("Boost, single", "boost/single");
const LIBBLOOM: Peer = ("libbloom", "libbloom/single");

/// A case in the portable build, with every cell, size and rate.
pub fn case(name: &str, title: &str, ours: &str, (peer, theirs): Peer) -> Case {
    let case = Case {
        name: name.into(),
        title: title.into(),
        peer,
        ours: ours.into(),
        theirs: vec![theirs.into()],
        cells: Vec::new(),
        target: None,
        group: Group::Peers,
        build: Build::Portable,
        sizes: Sizes::All,
        every_rate: true,
    };
    case.cells(&KEYS, &OPERATIONS)
}

impl Case {
    pub fn cells(mut self, keys: &[&str], operations: &[&str]) -> Self {
        let of = |keys| operations.iter().map(move |op| format!("{keys}/{op}"));
        self.cells = keys.iter().flat_map(of).collect();
        self
    }

    pub fn target(mut self, ratio: f64) -> Self {
        self.target = Some(ratio);
        self
    }

    fn native(mut self) -> Self {
        self.build = Build::Native;
        self
    }

    /// Also runs `other`, and counts the faster of the peer's contestants.
    fn or(mut self, other: &str) -> Self {
        self.theirs.push(other.into());
        self
    }

    pub fn large(mut self) -> Self {
        (self.sizes, self.every_rate) = (Sizes::Large, false);
        self
    }

    pub fn only(mut self, n: u64) -> Self {
        (self.sizes, self.every_rate) = (Sizes::Only(n), false);
        self
    }

    pub fn detailed(mut self) -> Self {
        self.group = Group::Detailed;
        self
    }

    /// Whether it runs at `n`, which the user may have `asked` for.
    pub fn runs_at(&self, n: u64, asked: bool) -> bool {
        match self.sizes {
            Sizes::All => asked || SIZES.contains(&n),
            Sizes::Large => n >= LARGE && (asked || SIZES.contains(&n)),
            Sizes::Only(own) => asked || n == own,
        }
    }

    pub fn contestants(&self) -> impl Iterator<Item = &str> {
        self.theirs.iter().chain([&self.ours]).map(String::as_str)
    }
}

/// Every case, for a CPU with these kernels.
pub fn all(kernels: &[String]) -> Vec<Case> {
    let mut cases = against_peers();
    cases.extend(against_boost(Build::Native));
    if kernels.iter().any(|kernel| kernel == "avx2") {
        cases.extend(against_boost(Build::Avx2));
    } else {
        eprintln!("This CPU lacks AVX2, so the cases that are held to it are left out.");
    }
    cases.extend(kernels.iter().flat_map(|kernel| of_kernel(kernel)));
    cases.extend(super::cuckoo::cases());
    cases.extend(super::fuse::cases());
    cases.extend(of_payload());
    cases
}

#[rustfmt::skip]
fn against_peers() -> Vec<Case> {
    let (queries, c_batch) = (&OPERATIONS[1..], "c-xxh3/batch");
    let mut digests = case("digests", "Batch query of digests", "xxh3/batch", ("prefetched line reads", ""));
    digests.theirs = ["32", "64", "128", "256", "128-l2"].map(|ahead| format!("lines/batch@{ahead}")).into();
    vec![
        case("defaults-single", "Defaults, single calls", "defaults/single", FASTBLOOM).target(1.5),
        case("defaults-batch-fixed", "Defaults, batch, fixed-width keys", "defaults/batch", FASTBLOOM)
            .cells(&KEYS[..2], &OPERATIONS).target(6.0),
        case("defaults-batch-text", "Defaults, batch, text keys", "defaults/batch", FASTBLOOM)
            .cells(&["text"], &OPERATIONS).target(3.0),
        case("xxh3-single", "XXH3, single calls", "xxh3/single", FOLDHASH).target(2.5),
        case("native-sbbf", "XXH3, single calls, native build", "xxh3/single", SBBF).native().target(1.0),
        case("native-boost", "XXH3, single calls, native build", "xxh3/single", BOOST_SINGLE).native(),
        case("strided", "mix64, build from multiples of 65,536", "c-mix64/batch", BOOST)
            .cells(&["strided"], &["build"]).only(300_000).detailed(),
        case("c-query-u64", "XXH3, C batch query, u64", c_batch, BOOST).cells(&["u64"], queries).target(1.15),
        case("c-query-16-byte", "XXH3, C batch query, 16-byte", c_batch, BOOST)
            .cells(&["16-byte"], queries).target(1.0),
        case("c-query-text", "XXH3, C batch query, text", c_batch, BOOST).cells(&["text"], queries),
        case("c-insert", "XXH3, C batch insert", c_batch, BOOST).cells(&KEYS, &["insert"]).target(1.0),
        case("c-classic", "Classic, XXH3, C single calls", "c-classic/single", LIBBLOOM).target(1.5),
        digests.cells(&["digest"], &["mixed"]).large().target(0.9),
        case("build-one-thread", "XXH3, build on one thread", "xxh3/batch", BOOST)
            .cells(&["u64"], &["build"]).large().target(1.5),
        case("build-two-threads", "XXH3, build on two threads", "xxh3/two-threads", ("ours on one", "xxh3/batch"))
            .cells(&["u64"], &["build"]).large().target(1.6),
    ]
}

#[rustfmt::skip]
fn against_boost(build: Build) -> Vec<Case> {
    const GIVEN_MIX64: Peer = ("Boost given mix64", "boost-mix64/single");
    const BETTER: Peer = ("Boost, its better call", "boost/batch");
    let mut cases = Vec::new();
    let mut add = |name: &str, title: &str, ours: &str, peer, keys, target| {
        for (verb, operation) in [("query", "mixed"), ("insert", "insert")] {
            let case = case(&format!("{name}-{verb}"), &format!("{title} {verb}"), ours, peer);
            let case = case.cells(&[keys], &[operation]).target(target);
            cases.push(if peer == BETTER { case.or(BOOST_SINGLE.1) } else { case });
        }
    };
    // The adapters are held to AVX2 as they are compiled.
    let rust_call = if build == Build::Avx2 { "single@avx2" } else { "single" };
    for (subject, language, call) in [
        ("cpp-mix64", "C++", "single"),
        ("inline-mix64", "C inline", "single"),
        ("rust-mix64", "Rust", rust_call),
    ] {
        let (title, ours) = (format!("{language}, mix64, single"), format!("{subject}/{call}"));
        add(subject, &title, &ours, BOOST_SINGLE, "u64", 0.9);
        add(&format!("{subject}-same-hash"), &title, &ours, GIVEN_MIX64, "u64", 1.0);
    }
    add("cpp-text", "C++, XXH3, single text", "cpp-xxh3/single", BOOST_SINGLE, "text", 1.0);
    add("batch-mix64", "C, mix64, batch", "c-mix64/batch", BETTER, "u64", 1.2);
    add("batch-xxh3", "C, XXH3, batch", "c-xxh3/batch", BETTER, "u64", 1.0);
    cases.push(case("build-mix64", "C, mix64, build on one thread", "c-mix64/batch", BOOST)
        .cells(&["u64"], &["build"]).large().target(1.1));
    for case in &mut cases {
        case.name = format!("{}-{}", build.name(), case.name);
        (case.group, case.build, case.every_rate) = (Group::Boost, build, false);
    }
    cases
}

fn of_kernel(kernel: &str) -> [Case; 3] {
    [
        ("defaults", "Defaults", "batch", FASTBLOOM),
        ("xxh3", "XXH3", "batch", BOOST),
        ("xxh3", "XXH3", "single", FOLDHASH),
    ]
    .map(|(subject, title, call, peer)| Case {
        group: Group::Kernels,
        every_rate: false,
        ..case(
            &format!("kernel-{kernel}-{call}-{subject}"),
            &format!("{kernel}: {title}, {call}"),
            &format!("{subject}/{call}@{kernel}"),
            peer,
        )
        .cells(&KEYS, &["insert", "mixed"])
    })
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
