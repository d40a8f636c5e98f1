//! The filters that the real systems are asked to build.

use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::project;

pub fn fixtures() -> PathBuf {
    project::root().join("crates/foreign/tests/fixtures")
}

/// A row of the fixtures' `filters.tsv`, or of `tests/oracles/cases.tsv`.
pub struct Case {
    pub name: String,
    pub format: String,
    pub key_type: String,
    pub n: String,
    pub size: String,
    pub seed: String,
    pub option: String,
    pub keys: Vec<String>,
    pub strangers: Vec<String>,
    /// The row's last field: a fixture's false positives.
    pub expected: String,
}

fn numbered(prefix: &str, range: Range<i32>) -> Vec<String> {
    range.map(|i| format!("{prefix}{i}")).collect()
}

/// Keys of every length up to 2,200 bytes, which reach each branch of each hash.
fn every_length() -> Vec<String> {
    let text = "aé中-😀0Ж".repeat(200);
    let key = |length: usize| {
        let end = (0..length)
            .rfind(|&end| text.is_char_boundary(end))
            .unwrap_or(0);
        text[..end].to_owned() + &"z".repeat(length - end)
    };
    (1..=2200).map(key).collect()
}

impl Case {
    fn parse(row: &str) -> Result<Self> {
        let fields: Vec<String> = row.split('\t').map(String::from).collect();
        let Ok(
            [
                name,
                format,
                keys,
                key_type,
                n,
                size,
                seed,
                option,
                expected,
            ],
        ) = <[_; 9]>::try_from(fields)
        else {
            bail!("expected 9 fields in {row:?}");
        };
        let strangers = match keys.as_str() {
            "numbers" => numbered("", 1000..11_000),
            _ => numbered("other-", 0..10_000),
        };
        let keys = match keys.as_str() {
            "ascii" => numbered("key-", 0..1000),
            "numbers" => numbered("", -500..500),
            "unicode" => fs::read_to_string(fixtures().join("keys.txt"))?
                .lines()
                .map(String::from)
                .collect(),
            "lengths" => every_length(),
            "counted" => numbered("key-", 0..n.parse()?),
            _ => bail!("no key set is called {keys}"),
        };
        Ok(Self {
            name,
            format,
            key_type,
            n,
            size,
            seed,
            option,
            keys,
            strangers,
            expected,
        })
    }

    pub fn read_all(table: PathBuf) -> Result<Vec<Self>> {
        fs::read_to_string(table)?
            .lines()
            .skip(1)
            .map(Self::parse)
            .collect()
    }

    /// The flags that make `bloomwire build` ask for the same size.
    pub fn size_flags(&self) -> [&str; 2] {
        match self.size.strip_prefix("bits=") {
            Some(bits) => ["--bits-per-key", bits],
            None => ["-p", self.size.trim_start_matches("p=")],
        }
    }
}
