//! CSV, TSV, and words between white space.

use bloomwire::KeyType;
use bloomwire_cli::input::{Delimiter, Options};

use crate::{Dice, assert_clean, assert_refused, column, drain, read, utf16};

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
        delimiter: Some(Delimiter::Byte(b':')),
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
fn random_tables_round_trip() {
    let mut dice = Dice(1);
    let mut below = |limit| dice.below(limit);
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

#[test]
fn files_joined_end_to_end_give_the_keys_of_each() {
    for (first, second) in [
        ("id,email\n1,a\n", "id,email\n2,b\n"),
        ("email\r\na\r\n", "email\r\nb\r\n"),
        ("\"email\",id\na,1\n", "\"email\",id\nb,2\n"),
        ("May\n\nid,email\n1,a\n", "June\n\nEmail;id;name\nb;2;Bo\n"),
    ] {
        let joined = format!("\u{feff}{first}\u{feff}{second}");
        assert_clean(&joined, &column("email"), &["a", "b"]);
        assert_clean(
            utf16(&joined, u16::to_le_bytes),
            &column("email"),
            &["a", "b"],
        );
    }
    assert_clean(
        "\u{feff}\"a\",1\n\u{feff}\"b\",2\n",
        &column("1"),
        &["a", "b"],
    );
    assert_clean(
        "id,email\n1,a\n\"ID\",\"Email\"\n2,b\n",
        &column("email"),
        &["a", "b"],
    );
    assert_refused(
        "id,email\n1,a\n\u{feff}id,mail\n2,b\n",
        &column("email"),
        "a new file starts on line 3",
    );
    let reordered = format!("id,email\n{}email,id\nb,2\n", "1,a\n".repeat(50));
    assert_refused(reordered, &column("email"), "lines 1 and 52");
}

#[test]
fn lines_are_counted_however_they_end() {
    for end in ["\n", "\r\n", "\r"] {
        let table = ["Title", "", "id,email", "\"1", "\",a", "", "2,b,c", ""].join(end);
        assert_refused(
            table,
            &column("email"),
            "line 7 has 3 cells but the header, on line 3",
        );
    }
}

fn words(name: &str) -> Options {
    Options {
        delimiter: Some(Delimiter::Whitespace),
        comment: Some("#".into()),
        ..column(name)
    }
}

#[test]
fn a_hosts_file_gives_every_name() {
    let hosts = "# \"open\n0.0.0.0 a # b\r\n\n  # c\n\t::1 \t d  \"e\n";
    assert_clean(hosts, &words("2-"), &["a", "d", "\"e"]);
    assert_clean(hosts, &words("1"), &["0.0.0.0", "::1"]);
    assert_refused("::1 a b\n", &words("2"), "--column 2-");
    assert_clean("::1 a.example#b\n", &words("2"), &["a.example"]);
}

#[test]
fn words_may_have_a_header() {
    assert_clean(
        "# users\n  ID  NAME\n   1  a\n  22  b\n",
        &words("name"),
        &["a", "b"],
    );
    assert_refused(
        "ID TEAM NAME\n1       a\n",
        &words("team"),
        "line 2 has 2 cells",
    );
}

#[test]
fn a_comment_in_a_table_may_hold_anything() {
    let options = Options {
        comment: Some("//".into()),
        ..column("email")
    };
    assert_clean(
        "// email,\"x\nid,email\n/,a\n// 1,2,\"3\n\"\n//\",b\n//",
        &options,
        &["a", "b"],
    );
}

#[test]
fn stray_quotes_and_any_line_end_are_read_as_the_csv_crate_reads_them() {
    let mut dice = Dice(2);
    let cells = [
        "a",
        "5\" b",
        "c\"\"d\"",
        "\"e,\r\"",
        "\"f\"\"\r\n\n\"",
        "\"\"\"\"",
        "g\"",
    ];
    for _ in 0..200 {
        let mut table = String::from("x,key,y\n");
        for _ in 0..dice.below(6) {
            table += &[(); 3].map(|()| dice.pick(&cells)).join(",");
            table += dice.pick(&["\n", "\r\n", "\r", "\r\n\n", "\r\r\n"]);
        }
        let rows = csv::Reader::from_reader(table.as_bytes()).into_byte_records();
        let expected: Vec<_> = rows.map(|row| row.unwrap()[1].to_vec()).collect();
        assert_eq!(
            read(&table, &column("key")).unwrap().0,
            expected,
            "{table:?}"
        );
    }
}
