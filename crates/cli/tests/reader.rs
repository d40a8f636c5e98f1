//! The key reader, on files as people save them.

use std::io::{self, Cursor, Read, Write};

use bloomwire_cli::input::{Batch, Column, KeyType, MAX_LINE, Options, Reader};

type Keys = Vec<Vec<u8>>;

/// Gives its bytes a few at a time, as a pipe may.
struct Trickle(Cursor<Vec<u8>>, usize);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = buffer.len().min(self.1);
        self.0.read(&mut buffer[..most])
    }
}

fn drain(
    name: &str,
    input: impl Read + Send + 'static,
    options: &Options,
) -> Result<(Keys, Vec<String>), String> {
    let fail = |error| format!("{error:#}");
    let mut reader = Reader::new(name, input, options).map_err(fail)?;
    let (mut batch, mut keys, mut warnings) = (Batch::default(), Vec::new(), Vec::new());
    while reader.read(&mut batch).map_err(fail)? {
        keys.extend(batch.keys().map(<[u8]>::to_vec));
        warnings.extend_from_slice(batch.warnings());
    }
    Ok((keys, warnings))
}

/// Reads `bytes` whole and in pieces, which must make no difference to the keys.
fn read(bytes: impl AsRef<[u8]>, options: &Options) -> Result<(Keys, Vec<String>), String> {
    let bytes = || Cursor::new(bytes.as_ref().to_vec());
    let whole = drain("in", bytes(), options);
    for step in [2, 3, 7] {
        let pieces = drain("in", Trickle(bytes(), step), options);
        assert_eq!(
            pieces.ok().map(|read| read.0),
            whole.clone().ok().map(|read| read.0)
        );
    }
    whole
}

#[track_caller]
fn assert_clean(bytes: impl AsRef<[u8]>, options: &Options, expected: &[&str]) {
    let expected = expected.iter().map(|key| key.as_bytes().to_vec()).collect();
    let shown = String::from_utf8_lossy(bytes.as_ref()).into_owned();
    assert_eq!(read(bytes, options), Ok((expected, vec![])), "{shown:?}");
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, options: &Options, cause: &str) {
    let message = read(bytes, options).unwrap_err();
    assert!(message.contains(cause), "{message}");
}

fn column(name: &str) -> Options {
    Options {
        column: Some(Column::parse(name).unwrap()),
        ..Options::default()
    }
}

fn typed(key_type: KeyType) -> Options {
    Options {
        key_type,
        ..Options::default()
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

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
        (b"Zo\xeb", "--encoding"),
        (b"b\0c", "--encoding"),
        ("Émile".as_bytes(), "--ignore-case"),
        (b"b\rc", "line break"),
    ] {
        let (keys, warnings) = read([b"a\n\n", key, b"\n", key].concat(), &folding).unwrap();
        assert_eq!(keys, [b"a", key, key]);
        assert_eq!(warnings.len(), 1, "{warnings:?}");
        assert!(warnings[0].starts_with("in: line 3: ") && warnings[0].contains(advice));
    }
    assert_clean("東京\n", &folding, &["東京"]);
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
fn damage_is_never_silent() {
    let packed = gzip("key\n".repeat(100).as_bytes());
    for end in 2..packed.len() {
        assert!(read(&packed[..end], &Options::default()).is_err(), "{end}");
    }
    let (_, warnings) = read(b"\xff\xfea\0\x00\xd8\n\0", &Options::default()).unwrap();
    assert!(warnings[0].contains("--encoding"));
    let workbook = drain("in", &b"PK\x03\x04..."[..], &Options::default());
    assert!(workbook.unwrap_err().contains("workbook"));
}

#[test]
fn hex_and_integers_become_bytes() {
    let (keys, _) = read("00fF\n 0x00ff \n\\x00FF\n", &typed(KeyType::Hex)).unwrap();
    assert_eq!(keys, [[0, 255]; 3]);
    let (keys, _) = read("7\n+007 \n-1\n18446744073709551615", &typed(KeyType::Int)).unwrap();
    assert_eq!(keys, [7, 7, u64::MAX, u64::MAX].map(u64::to_le_bytes));
    for bad in ["abc", "zz", "0x0x00"] {
        assert_refused(
            format!("00\n\n{bad}\n"),
            &typed(KeyType::Hex),
            "in: line 3: ",
        );
    }
    for bad in [
        "1.0",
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
fn every_way_to_save_a_table_gives_its_column() {
    for saved in [
        "id,email\n1,a\n2,b c\n",
        "id;email\r\n1,5;a\r\n2;b c",
        "id\temail\r1\ta\r2\tb c\r",
        "\u{feff}\"EMAIL\",\"id\"\n\"a\",\"1\"\n\"b c\",\"2\"\n",
        "id, Email \n1,a\n\n,\n2,b c\n,\n",
        "Customers, by region\n\n;;\nid;email;\n1;a;\n2;b c;\n",
        "Email,\n,\nid,email\n1,a\n2,b c\n",
        "sep=;\nid;email\n1;a\n2;b c\n",
        "\"long\nname\",email\n\"x,\n\"\"y\"\"\",a\n5\" nail,b c\n",
        "id,email\n1,a\nid,email\n2,b c,,\n",
        "email\na\nb c\n",
        "Email,email\nx,a\ny,b c\n",
    ] {
        assert_clean(saved, &column("email"), &["a", "b c"]);
    }
    let unicode_text = utf16("\u{feff}id\tÉ\r\n1\ta\r\n", u16::to_le_bytes);
    assert_clean(unicode_text, &column("é"), &["a"]);
    assert_clean("id,email", &column("email"), &[]);
}

#[test]
fn a_numbered_column_has_no_header() {
    assert_clean("1;a\n2;b\n", &column("2"), &["a", "b"]);
    // A pipe may bring the first row alone, which shows no delimiter.
    assert_clean("0\n1;a\n2;b\n", &column("1"), &["0", "1", "2"]);
    let counts = Options {
        delimiter: Some(b':'),
        key_type: KeyType::Hex,
        ..column("1")
    };
    assert_clean("4142:10\r\n4344:2\r\n", &counts, &["AB", "CD"]);
    assert_refused("4142:10\r\n\r\n43g4:2\r\n", &counts, "line 3");
    assert_refused("1,5;a\n", &column("2"), "--delimiter");
    assert_refused(
        "1,5;\"a\nlonger than a read\"\n",
        &column("2"),
        "--delimiter",
    );
}

#[test]
fn a_table_in_doubt_gets_a_message() {
    let email = column("email");
    assert_refused(
        "Title\nid;mail\n1;a\n",
        &email,
        "columns are \"id\", \"mail\"",
    );
    assert_refused("email,email\na,b\n", &email, "columns 1 and 2");
    assert_refused(
        "name,email\r\nx,a\r\nDoe, J,b\r\n",
        &email,
        "line 3 has 3 cells",
    );
    assert_refused(
        "name,email\n\"x,a\ny,b\n",
        &email,
        "line 2: a cell starts with a quote",
    );
    assert_refused("name,email\n\"x,a\n\"y,b\n", &email, "--no-quotes");
    let literal = Options {
        no_quotes: true,
        ..column("email")
    };
    assert_clean("name,email\n\"x,a\n\"y,\"b\n", &literal, &["a", "\"b"]);

    let (keys, warnings) = read("id,email\n1,\n2,a\nTotal\n", &email).unwrap();
    assert_eq!(keys, [b"a"]);
    assert!(
        warnings[0].ends_with("column 2: 2, the first on line 2"),
        "{warnings:?}"
    );

    let message = drain(
        "Users.CSV",
        &b"Title\nid,email\n1,a\n"[..],
        &Options::default(),
    );
    assert!(
        message
            .unwrap_err()
            .ends_with("columns are \"id\", \"email\"")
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
fn random_tables_round_trip() {
    let mut state = 1_u64;
    let mut below = move |limit: usize| {
        state = state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit
    };
    for _ in 0..100 {
        let mut writer = csv::WriterBuilder::new()
            .delimiter(b",;\t"[below(3)])
            .terminator([csv::Terminator::CRLF, csv::Terminator::Any(b'\n')][below(2)])
            .from_writer(Vec::new());
        writer.write_record(["x", "key", "y"]).unwrap();
        let mut expected = Vec::new();
        for _ in 0..below(8) {
            let mut cell =
                || -> Vec<u8> { (0..below(5)).map(|_| b"ab ,;\t\"\n\r"[below(9)]).collect() };
            let row = [cell(), [cell(), b"k".to_vec(), cell()].concat(), cell()];
            writer.write_record(&row).unwrap();
            expected.push(row[1].clone());
        }
        assert_eq!(
            read(writer.into_inner().unwrap(), &column("key"))
                .unwrap()
                .0,
            expected
        );
    }
}
