//! The fuzz targets, and what each starts from: the project's fixtures, and the inputs in `fuzz/seeds`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::bench::scatter;
use crate::project;

#[derive(ValueEnum, Clone, Copy, PartialEq)]
pub enum Target {
    /// Bloomwire files, also with their CRCs repaired
    Native,
    /// The six foreign formats, and Redis dump chunks
    Foreign,
    /// RocksDB's and LevelDB's tables, manifests and logs
    Tables,
    /// The command's lists, tables and JSON lines
    Keys,
    /// Sequences of C calls, against an exact set
    Calls,
    /// Patches between any two files, and crafted ones
    Patch,
    /// The journal of a file that takes keys in place
    Journal,
    /// Two slots of flash in any state, and updates that lose power
    Slots,
    /// Elastic filters with forged payloads, and calls on them
    Elastic,
    /// Lists of domains and addresses, and damaged tables of exceptions
    Blocklists,
    /// Whole Parquet files, and values of each column type; slow to build
    Parquet,
}

impl Target {
    pub fn name(self) -> String {
        let value = self.to_possible_value().expect("no target is hidden");
        value.get_name().to_owned()
    }
}

const FOREIGN: &str = "crates/foreign/tests/fixtures";

/// Two bytes of flags for the `keys` target, and then a file.
const LISTS: [&[u8]; 11] = [
    b"\0\0ada\nbob\r\n\n cy \ncaf\xc3\xa9\ncaf\xe9",
    b"\x30\0\xef\xbb\xbfada\rbob\r",
    b"\0\0\xff\xfea\0\r\0\n\0b\0",
    b"\0\0\x1f\x8b\x08\0\0\0\0\0\0\x03\x4b\xe4\x4a\xe2\x02\0\x97\x2a\x57\x18\x04\0\0\0",
    b"\0\x21Users\n\nid;EMAIL\r\n1;\"a;\"\"b\"\"\"\r\n;\r\n2;\"c\nd\"\r\n3;\r\n",
    b"\0\x01email\tname\na@example.com\tAda\nemail\tname\nb@example.com\tBob\n",
    b"\x41\x0a0123456789abcdef:3\n0xFEDCBA9876543210:14\n",
    b"\x02\x03Ids\na,-9223372036854775808\nb,18446744073709551615\n",
    b"\x0c\0\x83\x65\x83\x58\x83\x67\n",
    b"\0\x21{\"email\":\"Zo\\u00eb\"}\r\n\n{\"id\":[1.5e3,{}],\"email\":null}\n{\"email\":-7}",
    b"\x83\x01# note\n{\"a\":[true,{\"b\":\"x\"}]}\n{\"a.1\":{\"b\":18446744073709551616}}\n",
];

/// A byte of flags for the `blocklists` target, and then a list.
const BLOCKLISTS: [&[u8]; 4] = [
    b"\0! title\n||ads.example^\n@@||ok.ads.example^$important\n*.b.example\nexample.org##.ad\n",
    b"\x400.0.0.0 a.example b.example # c\r\naddress=/c.example/::\nB\xc3\xbccher.example.\n",
    b"\x01192.0.2.0/24 ; x\n198.51.100.10-198.51.100.20\n2001:db8::/32\n::ffff:10.0.0.1\n",
    b"\x81@@192.0.2.7\n192.0.2.0/25\t3\nname:10.0.0.0-10.0.1.3\n[2001:db8::1]:80\n",
];

/// Values of each Parquet type.
const VALUES: [&str; 6] = [
    "-42",
    "1.50e3",
    "2024-02-29",
    "13:45:00.25",
    "2024-02-29T13:45:00+01:00",
    "123e4567-e89b-12d3-a456-426614174000",
];

pub fn of(target: Target) -> Result<Vec<Vec<u8>>> {
    let root = project::root();
    let mut seeds = match target {
        Target::Native => [
            vectors(&root.join("tests/vectors/filters.json"))?,
            files(&root.join("tests/stored/updates"), &|extension| {
                extension == "bloom"
            })?,
        ]
        .concat(),
        Target::Foreign => files(&root.join(FOREIGN), &|extension| {
            ["bin", "filter", "sbbf", "scandump"].contains(&extension)
        })?,
        // A manifest's name has no extension.
        Target::Tables => files(&root.join(FOREIGN), &|extension| {
            ["sst", "ldb", "log", ""].contains(&extension)
        })?,
        Target::Blocklists => BLOCKLISTS.map(<[u8]>::to_vec).into(),
        Target::Keys => LISTS.map(<[u8]>::to_vec).into(),
        Target::Calls | Target::Patch | Target::Journal | Target::Slots | Target::Elastic => (0
            ..64)
            .map(|seed| (0..200).map(|at| scatter(seed << 8 | at) as u8).collect())
            .collect(),
        Target::Parquet => files(&root.join(FOREIGN), &|extension| extension == "parquet")?,
    };
    ensure!(!seeds.is_empty(), "the fixtures have moved");
    if target == Target::Parquet {
        seeds.extend(VALUES.map(Vec::from));
    }
    let name = target.name();
    seeds.extend(files(&root.join("fuzz/seeds"), &|extension| {
        extension == name
    })?);
    Ok(seeds)
}

/// The files of the golden vectors.
fn vectors(path: &Path) -> Result<Vec<Vec<u8>>> {
    let vectors: serde_json::Value = serde_json::from_slice(&fs::read(path)?)?;
    let sections =
        ["filters", "static", "amended", "blocklists"].map(|name| vectors[name].as_array());
    (sections.into_iter().flatten().flatten())
        .map(|filter| Ok(hex::decode(filter["file"].as_str().context("no file")?)?))
        .collect()
}

/// The files at any depth whose extension is `wanted`.
fn files(folder: &Path, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Vec<u8>>> {
    let mut found = Vec::new();
    for path in project::shell()?.read_dir(folder)? {
        if path.is_dir() {
            found.extend(files(&path, wanted)?);
        } else if wanted(&path.extension().unwrap_or_default().to_string_lossy()) {
            found.push(fs::read(path)?);
        }
    }
    Ok(found)
}
