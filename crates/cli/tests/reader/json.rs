//! Keys in JSON.

use std::io::{self, Read};

use bloomwire::KeyType;
use bloomwire_cli::input::{Batch, MAX_LINE, Options, Reader};

use crate::{assert_clean, assert_refused, column, gzip, read, utf16};

#[test]
fn every_way_to_save_json_lines_gives_the_field() {
    let lines = [
        r#"{"user":{"id":"a","x":[{"id":1}]},"id":2}"#,
        r#" { "user" : { "\u0069d" : "Zo\u00eb\"" } } "#,
    ];
    let marked = format!("\u{feff}{}\r\n\r\n\u{feff}{}\r\n", lines[0], lines[1]);
    for saved in [
        lines.join("\n").into_bytes(),
        lines.join("\r").into_bytes(),
        format!("\n  \n{}\n", lines.join("\n")).into_bytes(),
        gzip(marked.as_bytes()),
        utf16(&marked, u16::to_le_bytes),
        marked.into_bytes(),
        lines.concat().into_bytes(),
        format!("[{}]", lines.join(",")).into_bytes(),
        format!("[\n{}\n]\n", lines.join(",\n").replace(':', ":\n")).into_bytes(),
    ] {
        assert_clean(saved, &column("user.id"), &["a", "Zoë\""]);
    }
}

#[test]
fn a_path_goes_through_objects_lists_and_dotted_names() {
    assert_clean(r#"{"a.b":{"c":"x"},"a":1}"#, &column("a.b.c"), &["x"]);
    assert_clean(r#"{"a":[{"b":"x"},{"b":"y"}]}"#, &column("a.1.b"), &["y"]);
    assert_clean(r#"{"7":"x"}"#, &column("7"), &["x"]);
    assert_clean("{\"a\":\"\"}\n{\"a\":true}", &column("a"), &["", "true"]);
    assert_clean("{id},a\n1,x\n", &column("a"), &["x"]);
}

#[test]
fn numbers_lose_no_digit() {
    let lines = "{\"a\":18446744073709551615}\n{\"a\":-1}\n{\"a\":\"9007199254740993\"}\n";
    let integers = Options {
        key_type: KeyType::Int,
        ..column("a")
    };
    let expected = [u64::MAX, u64::MAX, 9007199254740993].map(u64::to_le_bytes);
    assert_eq!(read(lines, &integers).unwrap().0, expected);
    assert_clean("{\"a\": 1.50 }", &column("a"), &["1.50"]);
    assert_refused(
        "{\"a\":1}\n{\"a\":1.5}",
        &integers,
        "in: line 2: \"1.5\" is not",
    );
}

#[test]
fn nulls_are_counted() {
    let lines = "{\"a\":{\"b\":\"x\"}}\n\n{\"a\":null}\n{\"a\":{\"b\":null}}\n{}\n";
    let (keys, warnings) = read(lines, &column("a.b")).unwrap();
    assert_eq!(keys, [b"x"]);
    assert_eq!(
        warnings,
        ["in: skipped rows with a null or no field \"a.b\": 3, the first on line 3"]
    );
}

#[test]
fn bad_json_is_named_by_its_line() {
    let deep = format!("{{\"a\":{}", "[".repeat(10_000));
    for (line, cause) in [
        ("{\"a\":\"x\"", "the JSON is not sound"),
        ("{\"a\":\"x\"\n{\"a\":1}", "the JSON is not sound"),
        ("\"a\"", "this is not an object"),
        (&deep, "the JSON is not sound"),
        ("{\"a\":\"x\",\"a\":\"y\"}", "the field is given twice"),
        ("{\"a\":{}}", "\"a\" is an object"),
        ("{\"a\":\"\\ud800\"}", "the JSON is not sound"),
    ] {
        assert_refused(
            format!("{{\"a\":1}}\n{line}\n"),
            &column("a"),
            &format!("in: line 2: {cause}"),
        );
    }
    assert_refused(
        "{\"id\":1,\"u\":{\"a\":2}}",
        &column("a"),
        "fields are \"id\", \"u.a\"",
    );
    assert_refused("// May\n{\"a\":1}\n", &column("a"), "--comment");
}

#[test]
fn a_list_or_a_run_of_strings_needs_no_column() {
    for saved in [
        r#"["a.example","b\u00e9",12]"#,
        "\u{feff}[\r\n  \"a.example\",\r\n  \"bé\",\r\n  12\r\n]\r\n",
        "[\"a.example\"]\n[]\n[\"bé\", 12]\n",
        "\"a.example\"\n\"b\\u00e9\"\n\n\"12\"",
    ] {
        assert_clean(saved, &Options::default(), &["a.example", "bé", "12"]);
    }
    assert_clean("[]", &Options::default(), &[]);
    assert_clean("\"a\"\n", &Options::default(), &["a"]);
    assert_clean("[[1,\"a\"],[2,\"b\"]]", &column("2"), &["a", "b"]);
    let feed = r#"{"name": "x", "list": ["a", "b"], "hosts": [{"ip": "c"}, {"ip": "d"}]}"#;
    assert_clean(feed, &column("list"), &["a", "b"]);
    assert_clean(feed, &column("hosts.ip"), &["c", "d"]);
    for (saved, cause) in [
        (feed, "\"name\", \"list\", \"hosts.ip\""),
        (
            "[{\"id\":1},{\"id\":2}]",
            "--column PATH. Its fields are \"id\"",
        ),
        ("{\"id\":1}\n{\"id\":2}\n", "--lines"),
        ("[[1,2],[3,4]]", "--column NUMBER"),
        ("[\"a\",\n\"b\"", "no `]`"),
        ("[\"a", "not sound"),
        ("[\"a\",\n\"b\",\n]", "line 3: the JSON is not sound"),
        ("[\"a\",\"b\" \"c\"]", "expected `,` or `]`"),
        ("\"a\"\n\"b\"\nc\n", "--lines"),
        ("[\"192.0.2.0/24\"]", "range of addresses"),
    ] {
        assert_refused(saved, &Options::default(), cause);
    }
}

#[test]
fn a_list_on_one_endless_line_is_a_stream() {
    struct Items;

    impl Read for Items {
        fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
            format!("\"{}\",", "k".repeat(1000)).as_bytes().read(out)
        }
    }

    let mut reader = Reader::new("in", b"[".chain(Items), &Options::default()).unwrap();
    let (mut batch, mut count) = (Batch::default(), 0);
    while count * 1000 < MAX_LINE + (1 << 20) {
        assert!(reader.read(&mut batch).unwrap());
        count += batch.len();
    }
}
