//! Compressed lists, and data that is no list at all.

use std::io::Cursor;

use bloomwire_cli::input::Options;

use crate::{Dice, assert_clean, assert_refused, drain, gzip, read, utf16};

const KEYS: [&str; 3] = ["a", "b c", "Zoë"];

/// What each command makes of `KEYS`, one on each line.
const READ: [(&str, &str); 5] = [
    (
        "gzip -n",
        "1f8b08000000000000034be44a5248e68aca3fbc9a0b00ad42f0520b000000",
    ),
    (
        "bzip2 -1",
        "425a6831314159265359f713a448000002d31400104000001038008008080020002201e93420c988385b226fc5dc914e14243dc4e91200",
    ),
    ("zstd", "28b52ffd0458590000610a6220630a5a6fc3ab0afa4f1f78"),
    (
        "pzstd",
        "502a4d18040000001800000028b52ffd0458590000610a6220630a5a6fc3ab0afa4f1f78",
    ),
    (
        "xz -0",
        "fd377a585a000004e6d6b446020021010c0000008f98419c01000a610a6220630a5a6fc3ab0a0000eeea09997d3ea0e80001230bc21bfd091fb6f37d010000000004595a",
    ),
];
const REFUSED: [(&str, &str); 2] = [
    (
        "lz4",
        "04224d186440a70b000080610a6220630a5a6fc3ab0a00000000bf80daa3",
    ),
    (
        "xz --format=lzma",
        "5d00008000ffffffffffffffff003082886eeaf4b461895df31da1b6c4fffff09c8000",
    ),
];

fn bytes(hex: &str) -> Vec<u8> {
    hex::decode(hex).unwrap()
}

#[test]
fn members_padding_and_layers_are_unpacked() {
    let (plain, twice) = (Options::default(), [KEYS, KEYS].concat());
    for (_, hex) in READ {
        let packed = bytes(hex);
        assert_clean(&packed, &plain, &KEYS);
        assert_clean(gzip(&packed), &plain, &KEYS);
        assert_clean([&packed[..], &[0; 513]].concat(), &plain, &KEYS);
        assert_clean(packed.repeat(2), &plain, &twice);
        assert_clean([&packed[..], &[0; 4], &packed].concat(), &plain, &twice);
    }
    assert_clean(gzip(b""), &plain, &[]);
    let deep = (0..5).fold(b"a\n".to_vec(), |inner, _| gzip(&inner));
    assert_refused(deep, &plain, "more than 4 times");
}

#[test]
fn damage_is_never_silent() {
    let clean = read(KEYS.join("\n"), &Options::default());
    for (command, hex) in READ {
        let packed = bytes(hex);
        // A shorter start shows no format, and `pzstd` starts with a frame that holds nothing.
        for end in if command == "pzstd" { 16 } else { 8 }..packed.len() {
            assert_refused(&packed[..end], &Options::default(), "cut short");
        }
        for at in 16..packed.len() {
            let mut damaged = packed.clone();
            damaged[at] ^= 0x10;
            let outcome = drain("in", Cursor::new(damaged), &Options::default());
            assert!(outcome.is_err() || outcome == clean, "{command}: {at}");
        }
        let followed = [&packed[..], b"more keys, not packed\n"].concat();
        assert_refused(followed, &Options::default(), "cannot unpack");
    }
}

#[test]
fn binary_data_is_refused_by_name() {
    let plain = Options::default();
    for (command, hex) in REFUSED {
        let format = command.rsplit('=').next().unwrap();
        assert_refused(bytes(hex), &plain, &format!("compressed as .{format}"));
    }
    let mut tar = vec![0; 1024];
    tar[..4].copy_from_slice(b"list");
    tar[257..262].copy_from_slice(b"ustar");
    assert_refused(gzip(&tar), &plain, "tar archive");
    assert_refused(b"PK\x03\x04\x14\0\0\0\x08\0", &plain, "workbook");
    assert_refused(
        b"SQLite format 3\0\x10\0\x01\x01\0\x40\x20\x20\0\0",
        &plain,
        "sqlite3",
    );
    assert_refused(b"BLMW\x01\0\0\0", &plain, "a filter");
    assert_refused(
        utf16("no mark at all\n", u16::to_le_bytes),
        &plain,
        "--encoding utf-16le",
    );
    let joined = [format!("{}\n", "k".repeat(5000)).into_bytes(), gzip(b"a\n")].concat();
    assert_refused(joined, &plain, "binary data starts before byte");

    let mut dice = Dice(1);
    for _ in 0..20 {
        let noise: Vec<_> = (0..200).map(|_| dice.below(256) as u8).collect();
        assert_refused(noise, &plain, "--binary");
    }
    let binary = Options {
        binary: true,
        ..plain
    };
    assert_clean("a\0\0b\nc\n", &binary, &["a\0\0b", "c"]);
}

#[test]
fn text_that_starts_as_a_format_does_is_text() {
    for key in [
        "BZh9 is a key",
        "BMW",
        "MZ",
        "PAR1",
        "BLMW",
        "%PDF",
        "\x1b[31mred\x1b[0m",
        "a\x01b",
    ] {
        assert_clean(format!("{key}\nb\n"), &Options::default(), &[key, "b"]);
    }
    assert_refused(
        b"\xff\xe4\xf6\xfc\n".repeat(100),
        &Options::default(),
        "--encoding",
    );
}
