//! One comparison, and the ratio that it aims for.

/// The rate that filters are planned for, unless a subject names another.
pub const RATE: f64 = 0.01;
pub const SIZES: [u64; 3] = [10_000, 1_000_000, 100_000_000];
/// The least n for cases that are about memory and not cache.
const LARGE: u64 = 10_000_000;

pub const KEYS: [&str; 3] = ["u64", "16-byte", "text"];
pub const OPERATIONS: [&str; 2] = ["insert", "mixed"];

/// The table of the docs that a case belongs in, unless its kind has a table of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    /// Measured in both the native and the AVX2 build.
    Boost,
    Peers,
    /// Shown with each side's time, size and measured rate.
    Detailed,
    /// Bloomwire beside itself, with another setting.
    Settings,
    /// Work on a whole filter, timed by the call and not by the key.
    Payload,
    /// The command, whose bits per key are its peak memory for each row.
    Command,
}

/// The instructions that both sides are compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Build {
    /// Bloomwire picks its kernel as it runs. Boost, which cannot, is native.
    Portable,
    Native,
    Avx2,
    /// The `bloomwire` command, as it is installed.
    Command,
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
    /// The peer's time divided by ours, at each of `SIZES`.
    pub targets: Option<[f64; 3]>,
    pub group: Group,
    pub build: Build,
    pub sizes: Sizes,
}

/// One trial's result. What does not apply to it is NaN.
#[derive(Clone, Copy)]
pub struct Figures {
    pub nanoseconds: f64,
    pub bits_per_key: f64,
    pub rate: f64,
}

/// A peer's name and its contestant.
pub type Peer = (&'static str, &'static str);

/// A case in the portable build, with every cell and size.
pub fn case(name: &str, title: &str, ours: &str, (peer, theirs): Peer) -> Case {
    let case = Case {
        name: name.into(),
        title: title.into(),
        peer,
        ours: ours.into(),
        theirs: vec![theirs.into()],
        cells: Vec::new(),
        targets: None,
        group: Group::Peers,
        build: Build::Portable,
        sizes: Sizes::All,
    };
    case.cells(&KEYS, &OPERATIONS)
}

impl Case {
    pub fn cells(mut self, keys: &[&str], operations: &[&str]) -> Self {
        let of = |keys| operations.iter().map(move |op| format!("{keys}/{op}"));
        self.cells = keys.iter().flat_map(of).collect();
        self
    }

    pub fn target(self, ratio: f64) -> Self {
        self.targets([ratio; 3])
    }

    pub fn targets(mut self, ratios: [f64; 3]) -> Self {
        self.targets = Some(ratios);
        self
    }

    /// The target for the first of `SIZES` that is at least `n`, or else for the last.
    pub fn target_at(&self, n: u64) -> Option<f64> {
        let index = SIZES.iter().position(|&size| n <= size);
        Some(self.targets?[index.unwrap_or(SIZES.len() - 1)])
    }

    pub fn native(mut self) -> Self {
        self.build = Build::Native;
        self
    }

    /// Also runs `other`, and counts the faster of the peer's contestants.
    pub fn or(mut self, other: &str) -> Self {
        self.theirs.push(other.into());
        self
    }

    pub fn large(mut self) -> Self {
        self.sizes = Sizes::Large;
        self
    }

    pub fn only(mut self, n: u64) -> Self {
        self.sizes = Sizes::Only(n);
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
            // A shorter job is too brief for its clock, and awk takes minutes over a longer one.
            Sizes::Only(_) if asked && self.build == Build::Command => {
                (SIZES[1]..=LARGE).contains(&n)
            }
            Sizes::Only(own) => asked || n == own,
        }
    }

    /// The name of its table in the docs.
    pub fn section(&self) -> &str {
        match (self.name.split('-').next(), self.group) {
            (Some(own @ ("static" | "cuckoo" | "elastic" | "shared" | "domain")), _) => own,
            (_, Group::Boost) => "boost",
            (_, Group::Peers) => "peers",
            (_, Group::Detailed) => "detailed",
            (_, Group::Settings) => "settings",
            (_, Group::Payload) => "payload",
            (_, Group::Command) => "command",
        }
    }

    pub fn contestants(&self) -> impl Iterator<Item = &str> {
        self.theirs.iter().chain([&self.ours]).map(String::as_str)
    }
}
