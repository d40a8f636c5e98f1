//! The filters that every language builds. `tests/interop/README.md` gives the fields' meaning.

use anyhow::Result;
use xshell::Shell;

pub const MEMBERS: usize = 1000;
pub const STRANGERS: usize = 4000;

pub struct Case {
    /// The row of `docs/languages/README.md` that it checks.
    pub row: &'static str,
    pub name: &'static str,
    pub kind: &'static str,
    pub hash: &'static str,
    pub secret: bool,
    /// How many of the strangers are removed again, or excluded.
    pub never: usize,
    keys: usize,
    seed: u64,
    ignore_case: bool,
    unicode: usize,
    prefix: usize,
    key_length: usize,
    key_type: &'static str,
    way: &'static str,
    /// Whether the keys are text that spells values.
    spelt: bool,
}

const TEXT: Case = Case {
    row: "",
    name: "",
    kind: "blocked",
    hash: "siphash13",
    secret: false,
    never: 0,
    keys: MEMBERS,
    seed: 0,
    ignore_case: false,
    unicode: 0,
    prefix: 0,
    key_length: 0,
    key_type: "text",
    way: "batch",
    spelt: false,
};

const INTEGERS: Case = Case {
    hash: "mix64",
    seed: u64::MAX - 1,
    key_length: 8,
    key_type: "int",
    ..TEXT
};

#[rustfmt::skip]
pub const CASES: &[Case] = &[
    Case { row: "Classic", name: "classic", kind: "classic", ..TEXT },
    Case { row: "Classic", name: "classic-int", kind: "classic", ..INTEGERS },
    Case { row: "Blocked", name: "blocked", ..TEXT },
    Case { row: "Counting", name: "counting", kind: "counting", never: 50, ..TEXT },
    Case { row: "Counting", name: "counting-int", kind: "counting", ..INTEGERS },
    Case { row: "Elastic", name: "elastic", kind: "elastic", keys: 1, ..TEXT },
    Case { row: "Elastic", name: "elastic-int", kind: "elastic", keys: 1, ..INTEGERS },
    Case { row: "Scalable", name: "scalable", kind: "scalable", keys: 100, ..TEXT },
    Case { row: "Scalable", name: "scalable-int", kind: "scalable", keys: 100, ..INTEGERS },
    Case { row: "Window", name: "window", kind: "window", ..TEXT },
    Case { row: "Window", name: "window-int", kind: "window", ..INTEGERS },
    Case { row: "Timed", name: "timed", kind: "timed", ..TEXT },
    Case { row: "Timed", name: "timed-int", kind: "timed", ..INTEGERS },
    Case { row: "Cuckoo", name: "cuckoo", kind: "cuckoo", keys: 1050, never: 50, ..TEXT },
    Case { row: "Cuckoo", name: "cuckoo-int", kind: "cuckoo", ..INTEGERS },
    Case { row: "Static", name: "static", kind: "static", secret: true, unicode: 2, ..TEXT },
    Case { row: "Static", name: "static-int", kind: "static", ..INTEGERS },
    Case { row: "Exact lists", name: "exact", kind: "static", never: 3000, ..TEXT },
    Case { row: "Exact lists", name: "exact-int", kind: "static", never: 3000, ..INTEGERS },
    Case { row: "SipHash, with a secret", name: "secret", secret: true, seed: 7, ..TEXT },
    Case { row: "XXH3", name: "xxh3", hash: "xxh3", seed: 1 << 63, ..TEXT },
    Case { row: "mix64", name: "mix64", ..INTEGERS },
    Case { row: "Numbers, UUIDs and addresses as text", name: "spellings", spelt: true, ..TEXT },
    Case { row: "Numbers, UUIDs and addresses as text", name: "spellings-xxh3", spelt: true, hash: "xxh3", ..TEXT },
    Case { row: "ASCII case", name: "ignore-case", ignore_case: true, ..TEXT },
    Case { row: "Unicode NFC", name: "nfc", unicode: 1, ..TEXT },
    Case { row: "Unicode caseless", name: "caseless", unicode: 2, ..TEXT },
    Case { row: "Prefix", name: "prefix", prefix: 6, ..TEXT },
    Case { row: "Key length and type", name: "length", hash: "xxh3", ..INTEGERS },
    Case { row: "Digests", name: "digest", way: "digest", secret: true, unicode: 2, ..TEXT },
    Case { row: "Digests", name: "digest-int", way: "digest", kind: "counting", ..INTEGERS },
    Case { row: "Keys of several parts", name: "tuples", way: "tuple", secret: true, ..TEXT },
    Case { row: "Keys of several parts", name: "tuples-case", way: "tuple", ignore_case: true, ..TEXT },
    Case { row: "Domains", name: "domains", key_type: "domain", ..TEXT },
    Case { row: "Domains", name: "domains-static", key_type: "domain", kind: "static", hash: "xxh3", ..TEXT },
    Case { row: "Address blocks", name: "blocks", key_type: "ip", kind: "elastic", hash: "xxh3", ..TEXT },
    Case { row: "Address blocks", name: "blocks-static", key_type: "ip", kind: "static", ..TEXT },
    Case { row: "Shared by processes", name: "shared", way: "shared", secret: true, ..TEXT },
    Case { row: "Concurrent inserts", name: "concurrent", way: "concurrent", secret: true, ..TEXT },
    Case { row: "Concurrent inserts", name: "concurrent-int", way: "concurrent", kind: "classic", ..INTEGERS },
];

impl Case {
    pub fn line(&self) -> String {
        let Self {
            name,
            kind,
            keys,
            hash,
            seed,
            unicode,
            prefix,
            key_length,
            key_type,
            way,
            ..
        } = self;
        let [secret, ignore_case] = [self.secret, self.ignore_case].map(u8::from);
        format!(
            "{name} {kind} {keys} {hash} {seed} {secret} {ignore_case} {unicode} {prefix} {key_length} {key_type} {way}\n"
        )
    }

    pub fn suits_command(&self) -> bool {
        // The command sizes a blocklist for the entries that it has read.
        let is_alike = self.never == 0 && !["domain", "ip"].contains(&self.key_type);
        self.way == "batch" && self.kind != "timed" && (is_alike || self.kind == "static")
    }

    /// The flags of `bloomwire build`, but for the secret.
    pub fn flags(&self) -> Vec<String> {
        let rule = ["", "nfc", "caseless"][self.unicode];
        let flags = [
            (true, format!("--kind={}", self.kind)),
            (true, "-p0.01".to_owned()),
            (true, format!("--hash={}", self.hash)),
            (true, format!("--seed={}", self.seed)),
            (true, format!("--key-type={}", self.key_type)),
            (self.kind != "static", format!("-n{}", self.keys)),
            (self.never > 0, format!("--never={}.never", self.name)),
            (self.ignore_case, "--ignore-case".to_owned()),
            (self.unicode > 0, format!("--unicode={rule}")),
            (self.prefix > 0, format!("--prefix={}", self.prefix)),
        ];
        Vec::from_iter(
            flags
                .into_iter()
                .filter_map(|(given, flag)| given.then_some(flag)),
        )
    }

    fn key(&self, i: usize) -> String {
        match (self.key_type, i % 3) {
            ("domain", 0) => return format!("größe{i}.example\n"),
            ("domain", 1) => return format!("||ads{i}.example^\n"),
            ("domain", _) => return format!("*.cdn{i}.example\n"),
            ("ip", 0) => return format!("2001:db8:{i:x}::/48\n"),
            ("ip", _) => return format!("10.{}.{}.0/24\n", i / 256, i % 256),
            _ => {}
        }
        if self.spelt {
            return match i % 4 {
                0 => format!("{}\n", i * i * i),
                1 => format!("{i:08x}-e29b-41d4-a716-446655440000\n"),
                2 => format!("10.0.{}.{}\n", i / 256, i % 256),
                _ => format!("2001:db8::{i:x}\n"),
            };
        }
        if self.key_type == "text" {
            let word = ["key-", "größe ", "ключ", "😀", "민수"][i % 5];
            return format!("{i:05} {}\n", word.repeat(1 + i % 7)).replace(" \n", "\n");
        }
        let edges = [
            0,
            -1,
            1 << 53 | 1,
            i64::MIN.into(),
            i128::from(u64::MAX - 1),
        ];
        let spread = (i as i64).wrapping_mul(0x2545_f491_4f6c_dd1d);
        format!("{}\n", edges.get(i).copied().unwrap_or(spread.into()))
    }

    /// Another spelling of a key, as far as the key rules make it the same one.
    fn respell(&self, mut key: String) -> String {
        if self.spelt {
            key = key.to_uppercase().replace("::", ":0:0::");
            if key.starts_with("10.") {
                key.insert_str(0, "::ffff:");
            }
        }
        if ["domain", "ip"].contains(&self.key_type) {
            let inside = [
                ("||", "a.B."),
                ("^", "."),
                ("*", "x"),
                ("/48", "1"),
                ("0/24", "7"),
            ];
            key = (inside.iter()).fold(key, |key, (mark, part)| key.replace(mark, part));
        }
        if self.unicode > 0 {
            key = key
                .replace('ö', "o\u{308}")
                .replace('수', "\u{1109}\u{116e}");
        }
        if self.unicode == 2 {
            key = key.to_uppercase();
        }
        if self.ignore_case {
            key.make_ascii_uppercase();
        }
        if self.prefix > 0 {
            key = key.replace('\n', " and more\n");
        }
        key
    }

    /// The probes are the members, and then strangers.
    pub fn write_lists(&self, sh: &Shell) -> Result<()> {
        let probes = (0..MEMBERS + STRANGERS).map(|i| self.respell(self.key(i)));
        let list = |from, count| String::from_iter((from..from + count).map(|i| self.key(i)));
        sh.write_file(format!("{}.keys", self.name), list(0, MEMBERS))?;
        sh.write_file(format!("{}.never", self.name), list(MEMBERS, self.never))?;
        Ok(sh.write_file(format!("{}.probes", self.name), String::from_iter(probes))?)
    }
}
