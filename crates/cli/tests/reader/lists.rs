//! One key on each line.

use std::io::{self, Read};

use bloomwire::KeyType;
use bloomwire_cli::input::{Batch, MAX_LINE, Options, Reader};

use crate::{assert_clean, assert_refused, column, drain, gzip, read, typed, utf16};

#[test]
fn every_way_to_save_a_list_gives_its_keys() {
    let marked = "\u{feff}a\r\nb c\r\nZoë\r\n";
    for saved in [
        "a\nb c\nZoë\n".into(),
        "a\nb c\nZoë".into(),
        "a\r\nb c\nZoë\r".into(),
        "a\rb c\rZoë\r".into(),
        "\n\r\na\n\n\nb c\r\n\r\nZoë\n\n".into(),
        "\u{feff}a\n\u{feff}b c\n\u{feff}\nZoë\n".into(),
        marked.into(),
        utf16(marked, u16::to_le_bytes),
        utf16(marked, u16::to_be_bytes),
        gzip(&utf16(marked, u16::to_le_bytes)),
        [gzip(b"a\nb"), gzip(" c\nZoë".as_bytes())].concat(),
    ] {
        assert_clean(saved, &Options::default(), &["a", "b c", "Zoë"]);
    }
}

#[test]
fn doubtful_keys_stay_exact_and_draw_one_warning() {
    let folding = Options {
        ignore_case: true,
        ..Options::default()
    };
    for (key, advice) in [
        (&b" b"[..], "--trim"),
        (b"b\t", "--trim"),
        (b" ", "--trim"),
        ("b\u{a0}".as_bytes(), "--trim"),
        (b"b\0c", "--encoding"),
        ("Émile".as_bytes(), "--ignore-case"),
        ("e\u{301}".as_bytes(), "--unicode nfc"),
        ("\u{1106}\u{1175}\u{11ab}".as_bytes(), "--unicode nfc"),
        ("\u{304b}\u{3099}".as_bytes(), "--unicode nfc"),
    ] {
        let (keys, warnings) = read([b"a\n\n", key, b"\n", key].concat(), &folding).unwrap();
        assert_eq!(keys, [b"a", key, key]);
        assert_eq!(warnings.len(), 1, "{warnings:?}");
        assert!(warnings[0].starts_with("in: line 3: ") && warnings[0].contains(advice));
    }
    for typed in ["東京", "민수", "\u{95b}", "\u{915}\u{94d}"] {
        assert_clean(typed, &folding, &[typed]);
    }
}

#[test]
fn a_list_in_another_encoding_is_refused_and_a_stray_byte_is_not() {
    let plain = Options::default();
    assert_refused(b"a\nZo\xeb\n", &plain, "line 2: \"Zo\\xeb\" is not UTF-8");
    assert_refused("a\nb\u{feff}c\n", &plain, "files are joined");
    let (keys, warnings) = read(b"Zo\xc3\xab\nZo\xeb\n", &plain).unwrap();
    assert!(keys[1] == b"Zo\xeb" && warnings[0].contains("--encoding"));
}

#[test]
fn the_advice_works() {
    let trim = Options {
        trim: true,
        ..Options::default()
    };
    assert_clean(" a\t\n \n\u{a0}b c\u{200b}\n", &trim, &["a", "b c"]);
    let encoded = |encoding| Options {
        encoding: Some(encoding),
        ..Options::default()
    };
    assert_clean(b"Zo\xeb\n", &encoded(encoding_rs::WINDOWS_1252), &["Zoë"]);
    assert_clean(b"a\0\n\0b\0", &encoded(encoding_rs::UTF_16LE), &["a", "b"]);
}

#[test]
fn hex_and_integers_become_bytes() {
    let (keys, _) = read("00fF\n 0x00ff \n\\x00FF\n", &typed(KeyType::Hex)).unwrap();
    assert_eq!(keys, [[0, 255]; 3]);
    let (keys, _) = read("7.0\n+007 \n-1\n18446744073709551615", &typed(KeyType::Int)).unwrap();
    assert_eq!(keys, [7, 7, u64::MAX, u64::MAX].map(u64::to_le_bytes));
    for bad in ["abc", "zz", "0x0x00"] {
        assert_refused(
            format!("00\n\n{bad}\n"),
            &typed(KeyType::Hex),
            "in: line 3: ",
        );
    }
    for bad in [
        "1.5",
        "1,000",
        "1E+15",
        "18446744073709551616",
        "-9223372036854775809",
    ] {
        assert_refused(
            format!("1\r\n\r\n{bad}"),
            &typed(KeyType::Int),
            "in: line 3: ",
        );
    }
    assert_refused(
        "5BAA61E4C9B93F3F:52",
        &typed(KeyType::Hex),
        "--column 1 --delimiter :",
    );
    let fixed = Options {
        key_len: Some(2),
        ..typed(KeyType::Hex)
    };
    assert_refused(
        "0011\n001122\n",
        &fixed,
        "line 2: \"001122\" is 3 bytes long",
    );
}

#[test]
fn an_endless_line_is_refused_and_the_longest_is_read() {
    for options in [Options::default(), column("1")] {
        let endless = b"a\n".chain(io::repeat(b'x'));
        let message = drain("in", endless, &options).unwrap_err();
        assert!(
            message.contains("line 2") && message.contains("16 MiB"),
            "{message}"
        );
    }
    let line = |length: usize| io::repeat(b'x').take(length as u64).chain(&b"\r\n"[..]);
    assert_eq!(
        drain("in", line(MAX_LINE), &Options::default()).unwrap().0[0].len(),
        MAX_LINE
    );
    assert!(drain("in", line(MAX_LINE + 1), &Options::default()).is_err());
}

#[test]
fn text_that_does_not_decode_is_an_error_on_its_line() {
    let encoded = |encoding| Options {
        encoding: Some(encoding),
        ..Options::default()
    };
    let japanese = encoded(encoding_rs::SHIFT_JIS);
    assert_refused(
        b"a\nb\x81 c\nb\x82 c\n",
        &japanese,
        "line 2 is not valid Shift_JIS",
    );
    assert_refused(b"a\rb\rc\x81", &japanese, "line 3 is not valid");
    assert_refused(
        b"a\r\nZo\xeb\r\n",
        &encoded(encoding_rs::UTF_8),
        "line 2 is not valid UTF-8",
    );
    assert_refused(
        b"\xff\xfea\0\x00\xd8\n\0",
        &Options::default(),
        "line 1 is not valid UTF-16LE",
    );
    assert_refused(b"\xff\xfea\0\n", &Options::default(), "not valid UTF-16LE");
    assert_refused(b"\xff\xfe\0\0a\0\0\0", &Options::default(), "UTF-32");
}

#[test]
fn cr_line_ends_come_in_small_batches() {
    let input = io::Cursor::new("1234567\r".repeat(MAX_LINE / 8 + 1000));
    let mut reader = Reader::new("in", input, &Options::default()).unwrap();
    let (mut batch, mut count) = (Batch::default(), 0);
    while reader.read(&mut batch).unwrap() {
        assert!(batch.len() < 20_000);
        count += batch.len();
    }
    assert_eq!(count, MAX_LINE / 8 + 1000);
}
