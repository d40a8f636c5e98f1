//! Lists whose lines are not their keys, and lists that only look so.

use std::io::Cursor;

use bloomwire_cli::input::{Column, Delimiter, Options, Purpose};

use crate::{assert_clean, assert_refused, column, drain, read};

const SHA1: &str = "5baa61e4c9b93f3f0682250b6cf8331b7ee68fd8";

fn whole_lines() -> Options {
    Options {
        lines: true,
        ..Options::default()
    }
}

fn commented(mark: &str, options: Options) -> Options {
    Options {
        comment: Some(mark.into()),
        ..options
    }
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

#[track_caller]
fn assert_whole(list: &str, options: &Options) {
    assert_clean(list, options, &list.lines().collect::<Vec<_>>());
}

#[test]
fn a_line_with_more_than_its_name_is_refused_wherever_it_stands() {
    let hosts = "--column 2- --delimiter whitespace --comment '#'";
    let summed = "--column 1 --delimiter whitespace --key-type hex";
    let domains = numbered(300, |n| format!("host{n}.example"));
    let addresses = numbered(300, |n| format!("10.0.{}.{}", n / 200, n % 200));
    for (line, advice) in [
        ("0.0.0.0 ads.example.org", hosts),
        ("::1\tlocalhost", hosts),
        ("192.0.2.1\t3", "--column"),
        ("192.0.2.1 3", "--column 1 --delimiter whitespace"),
        ("ada@example.org;Ada", "--column"),
        ("     12 ads.example", "--column 2 --delimiter whitespace"),
        (&format!("{SHA1}  my notes.txt"), summed),
        (&format!("\\{SHA1} *a\\\\b"), summed),
        (
            &format!("SHA1 (a.txt) = {SHA1}"),
            "--column 2 --delimiter =",
        ),
        ("ads.example # banners", "--comment '#'"),
        ("ads.example#banners", "--comment '#'"),
        ("ads.example // banners", "--comment '//'"),
        ("ads.example ", "--trim"),
        ("'ads.example',", "quotation marks"),
        ("||ads.example^", "many domains"),
        ("@@||ads.example^$third-party", "many domains"),
        ("*.ads.example", "many domains"),
        ("ads.example##.banner", "many domains"),
        ("192.0.2.0/24", "range of addresses"),
        ("192.0.2.0/24 ; SBL1", "range of addresses"),
        ("2001:db8::/32", "range of addresses"),
        ("192.0.2.1-192.0.2.9", "range of addresses"),
    ] {
        assert_refused(line, &Options::default(), advice);
        assert_refused(line, &Options::default(), "--lines");
        assert_whole(line, &whole_lines());
        let above = if advice.contains("range") {
            &addresses
        } else {
            &domains
        };
        let late = Cursor::new(format!("{above}{line}\n"));
        let refusal = drain("in", late, &Options::default()).unwrap_err();
        assert!(refusal.contains("line 301: "), "{refusal}");
    }
    for (line, advice) in [
        (
            &*format!("{SHA1}:52"),
            "--column 1 --delimiter : --key-type hex",
        ),
        ("address=/ads.example/0.0.0.0", "many domains"),
        (".ads.example", "many domains"),
        ("[Adblock Plus 2.0]\n-banner.\n/ads/*", "many domains"),
        (
            "payload:\n  - '+.ads.example'\n  - '+.b.example'",
            "quotation marks",
        ),
        ("a\rb\rc\nd", "line break"),
    ] {
        assert_refused(line, &Options::default(), advice);
    }
}

#[test]
fn a_table_needs_a_column_whatever_its_name() {
    for table in [
        "id,email\n1,ada@example.org",
        "id, email\n1, ada@example.org",
        "1,example.com\n2,example.org",
        "name;city\nAda;London",
        "Customers\n\nuser_id,plan\nada,free",
        "sku\tcolour\nA1\tred",
        "the,23135851162\nof,13151942776\nand,12997637966",
        "ada|London|uk\nbob|Paris|fr\neve|Rome|it",
        "\"Lovelace, Ada\",\"London\"\n\"Doe, Jo\",\"Rome\"",
        &numbered(1000, |n| format!("{n},Customer no. {n}")),
    ] {
        assert_refused(table, &Options::default(), "--column");
        assert!(read(table, &whole_lines()).is_ok());
    }
    assert_refused(
        "# May\nid,name\n1,Ada",
        &Options::default(),
        "--comment '#'",
    );
}

#[test]
fn passwords_sentences_and_paths_need_no_flag() {
    for list in [
        "123456\npassword\n#1mom\npass word\na,b\n//x\n*.*\n\"quoted\"\n[1]\n{}\n||\na # b\n# 1\nada@example.org x",
        "#1mom\nhunter2\n!qaz\n;lkj",
        "pass,word\nhello,world",
        "[\n123456\nqwerty",
        "[2024-02-29] started\n[2024-02-29] stopped",
        "[1]\nqwerty",
        "{guid}\n{other}",
        "\"To be\"\nor not",
        "\"Hello,\" she said.\n\"Bye.\"",
        "Hello, world\nGoodbye, moon\nYes, please\nexample.com is down, again",
        "Lovelace, Ada\nHopper, Grace\nNoether, Emmy",
        "#love\n#rust\n#ff0000",
        "*.log\n*.tmp\ntarget\n.bashrc",
        "//server/share/My Documents\n//server/share/a,b.txt",
        "\"C:\\new\\table.txt\"\n\"C:\\temp\"",
        "a.txt\nb.txt\nb.txt copy\nreport, final.pdf",
        "https://example.org/a,b\nhttps://example.org/#top\nhttps://example.org/a b.pdf",
        "192.0.2.1:8080\n[2001:db8::1]:80\ncafe:80",
        "1.0\n1.1\n2.0",
        &numbered(300, |n| {
            format!("/home/ada/My Documents/report {n}, final.txt")
        }),
        &numbered(300, |n| format!("/srv/a,b,file{n}.txt")),
        &numbered(300, |n| format!("Sentence {n}, with a comma, or two.")),
        &(numbered(300, |n| format!("secret{n}")) + "# 1 fan\n192.0.2.0/24\nexample.com rocks"),
    ] {
        assert_whole(list, &Options::default());
    }
}

#[test]
fn comments_are_dropped_or_refused() {
    let late = numbered(300, |n| format!("host{n}.example")) + "#more\n";
    for (list, mark) in [
        ("# Made on Monday\nhunter 2\n", "#"),
        ("#!comment: common passwords\n123456\n", "#"),
        ("// Made on Monday\ncom\n", "//"),
        ("! Title: ads\nads.example\n", "!"),
        ("#ads\nads.example\n", "#"),
        ("ada\n# staff\nbob\n", "#"),
        ("ada # staff\nbob\n", "#"),
        (&late, "#"),
    ] {
        assert_refused(list, &Options::default(), &format!("--comment '{mark}'"));
        let (keys, _) = read(list, &commented(mark, Options::default())).unwrap();
        assert!(keys.iter().all(|key| !key.contains(&mark.as_bytes()[0])));
    }
    assert_clean(
        "\u{feff}# a\n  # b\nc.example # d\ne.example#f\ng\t#h\nWe are #1\nx y # z\nhttp://i/#j\nC#\n",
        &commented("#", Options::default()),
        &[
            "c.example",
            "e.example",
            "g",
            "We are #1",
            "x y",
            "http://i/#j",
            "C#",
        ],
    );
    assert_clean("# a\nb # c\n", &commented("#", whole_lines()), &["b # c"]);
}

#[test]
fn a_comment_or_a_title_never_chooses_the_delimiter() {
    let feed = "# made Monday, 9:00\n192.0.2.1\t3\n";
    assert_refused(feed, &column("1"), "--comment '#'");
    assert_clean(feed, &commented("#", column("1")), &["192.0.2.1"]);
    assert_refused(&feed[2..], &column("1"), "--delimiter");
    assert_refused("192.0.2.1 3\n", &column("1"), "--delimiter");
}

#[test]
fn a_row_without_the_column_is_refused_unless_the_list_may_be_plain() {
    let hosts = Options {
        delimiter: Some(Delimiter::Whitespace),
        ..commented("#", column("2-"))
    };
    let names = "# allowed\nlocalhost\na.example # why\n";
    assert_refused(names, &hosts, "line 2: \"localhost\" has no column 2");
    assert_refused("0.0.0.0 a.example\nb.example\n", &hosts, "line 2");
    let either = hosts.or_plain();
    assert_clean(names, &either, &["localhost", "a.example"]);
    assert_clean("0.0.0.0 a.example\n", &either, &["a.example"]);
    assert_refused("a.example\n0.0.0.0 b.example\n", &either, "line 2");
    let either = column("email").or_plain();
    assert_clean("ada@example.org\n", &either, &["ada@example.org"]);
    assert_clean("email\nada@example.org\n", &either, &["ada@example.org"]);
}

#[test]
fn spaces_after_a_delimiter_are_layout_if_the_first_row_has_them() {
    let table = "id, email, note\n1, ada@example.org, \"a, b\"\n2, \"b, c\", d\n";
    assert_clean(table, &column("email"), &["ada@example.org", "b, c"]);
    assert_clean("1, a\n2, b\n", &column("2"), &["a", "b"]);
    assert_refused("id,email\n1, ada@example.org\n", &column("email"), "--trim");
    assert_eq!(
        read("id,pw\n1, secret\n", &column("pw")).unwrap().0,
        [b" secret"]
    );
}

#[test]
fn integers_saved_as_fractions_are_refused_or_read() {
    for (list, column) in [
        ("id,n\n1.0,a\n-20.0,b\n", Column::parse("id").ok()),
        ("{\"id\":1.0}\n{\"id\":-20.0}", Column::parse("id").ok()),
        ("1.0\n-20.0\n", None),
    ] {
        let mut options = Options {
            columns: Vec::from_iter(column),
            ..Options::default()
        };
        assert_refused(list, &options, "--integers");
        options.as_is = true;
        assert_clean(list, &options, &["1.0", "-20.0"]);
        options.integers = true;
        assert_clean(list, &options, &["1", "-20"]);
    }
    let integers = Options {
        integers: true,
        ..Options::default()
    };
    assert_clean(
        "007\n+7\n-007\n-0\n000\n",
        &integers,
        &["7", "7", "-7", "0", "0"],
    );
    for rounded in ["1.23457E+15", "9007199254740992.0"] {
        assert_refused(format!("1\n{rounded}"), &Options::default(), "--integers");
        assert_refused(rounded, &integers, "all its digits");
    }
}

#[test]
fn digests_in_capitals_are_not_built_as_text_by_default() {
    let untyped = Options {
        purpose: Purpose::BuildUntyped,
        delimiter: Some(Delimiter::Byte(b':')),
        ..column("1")
    };
    assert_refused(
        format!("{}:3", SHA1.to_uppercase()),
        &untyped,
        "--key-type hex",
    );
    assert_clean(format!("{SHA1}:3"), &untyped, &[SHA1]);
}

#[test]
fn a_list_in_a_block_of_markdown_is_refused() {
    assert_refused(
        "```json\n[\"a\", \"b\"]\n```\n",
        &Options::default(),
        "Markdown",
    );
}
