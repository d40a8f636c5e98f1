//! The recorded filters that `fixtures/filters.tsv` lists.
#![allow(dead_code)]

use std::path::{Path, PathBuf};

use bloomwire_foreign::{Filter, Format, KeyType, Size};

pub fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures")
        .join(name)
}

pub fn read(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap()
}

fn lines(name: &str) -> Vec<String> {
    String::from_utf8(read(name))
        .unwrap()
        .lines()
        .map(String::from)
        .collect()
}

/// The message with which `bytes` are refused.
pub fn refusal(format: Format, bytes: &[u8]) -> String {
    Filter::from_bytes(format, bytes).unwrap_err().to_string()
}

pub struct Case {
    pub file: String,
    pub format: Format,
    pub key_type: KeyType,
    pub n: u64,
    pub size: Size,
    pub seed: i32,
    pub option: String,
    pub keys: Vec<String>,
    pub strangers: Vec<String>,
    /// The strangers, by index, that the real system answered "maybe" to.
    pub false_positives: Vec<usize>,
}

impl Case {
    fn parse(row: &str) -> Self {
        let fields: Vec<&str> = row.split('\t').collect();
        let [
            file,
            format,
            keys,
            key_type,
            n,
            size,
            seed,
            option,
            false_positives,
        ] = fields[..]
        else {
            panic!("bad row: {row}");
        };
        let numbered = |prefix, range: std::ops::Range<i32>| -> Vec<String> {
            range.map(|i| format!("{prefix}{i}")).collect()
        };
        let (keys, strangers) = match keys {
            "ascii" => (numbered("key-", 0..1000), numbered("other-", 0..10_000)),
            "unicode" => (lines("keys.txt"), numbered("other-", 0..10_000)),
            _ => (numbered("", -500..500), numbered("", 1000..11_000)),
        };
        Self {
            file: file.into(),
            format: format.parse().unwrap(),
            key_type: match key_type {
                "int" => KeyType::Int,
                "int32" => KeyType::Int32,
                "utf16" => KeyType::Utf16,
                _ => KeyType::Text,
            },
            n: n.parse().unwrap(),
            size: match size.split_once('=').unwrap() {
                ("p", rate) => Size::Rate(rate.parse().unwrap()),
                (_, bits) => Size::BitsPerKey(bits.parse().unwrap()),
            },
            seed: seed.parse().unwrap(),
            option: option.into(),
            keys,
            strangers,
            false_positives: false_positives
                .split(' ')
                .map(|i| i.parse().unwrap())
                .collect(),
        }
    }

    pub fn encode(&self, text: &str) -> Vec<u8> {
        self.key_type
            .encode(self.format, text.as_bytes(), &mut Vec::new())
            .unwrap()
            .to_vec()
    }

    /// Checks that `contains` finds every key, and errs exactly where the real system did.
    pub fn assert_answers(&self, contains: impl Fn(&str) -> bool) {
        assert!(self.keys.iter().all(|key| contains(key)), "{}", self.file);
        let hits: Vec<usize> = (0..10_000)
            .filter(|&i| contains(&self.strangers[i]))
            .collect();
        assert_eq!(hits, self.false_positives, "{}", self.file);
    }
}

pub fn cases() -> Vec<Case> {
    lines("filters.tsv")[1..]
        .iter()
        .map(|row| Case::parse(row))
        .collect()
}

pub fn cases_of(format: Format) -> Vec<Case> {
    let cases: Vec<Case> = cases()
        .into_iter()
        .filter(|case| case.format == format)
        .collect();
    assert!(!cases.is_empty(), "{format} has no fixture");
    cases
}
