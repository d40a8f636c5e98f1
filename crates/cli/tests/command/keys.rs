//! How lists and tables become filters.

use std::io::Write;

use crate::shell::{Shell, lines};

#[test]
fn a_list_however_saved_gives_the_same_file() {
    let sh = Shell::new();
    let clean = lines("key-", 0..1000);
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n\r\n").trim_end());
    sh.write("windows", &windows);
    sh.write(
        "utf16",
        windows
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(clean.as_bytes()).unwrap();
    sh.write("keys.gz", gzip.finish().unwrap());
    sh.write(
        "table.csv",
        format!("Export\n\nn;Key\n{}", lines("1,5;key-", 0..1000)),
    );
    sh.write("padded", lines(" \tkey-", 0..1000));
    sh.write("twice", lines("key-", (0..2000).map(|n| n / 2)));
    sh.write("first", lines("key-", 0..400).trim_end());
    sh.write("second", lines("key-", 400..1000));
    sh.ok("bloomwire build keys -o clean");
    for input in [
        "windows",
        "utf16",
        "keys.gz",
        "< keys.gz",
        "table.csv --column key",
        "padded --trim",
        "twice",
        "first - < second",
        "keys -n 1e3 -p 1%",
    ] {
        sh.ok(&format!("bloomwire build -o f {input}"));
        assert!(sh.read("f") == sh.read("clean"), "{input}");
    }
    assert_eq!(sh.ok("bloomwire query clean utf16"), clean);
}

#[test]
fn several_files_share_one_warning() {
    let sh = Shell::new();
    sh.write("a", "x\ny \n");
    sh.warns(
        "bloomwire build a a -o f",
        "a: line 2: \"y \" has white space",
    );
    sh.warns("bloomwire query f a", "--trim");
    sh.write("b", "Émile\n");
    sh.warns("bloomwire build b --ignore-case -o f", "--ignore-case");
    sh.warns("bloomwire query f b", "--ignore-case");
}

#[test]
fn a_query_spells_keys_as_the_build_did() {
    let sh = Shell::new();
    sh.write("hashes", "00FF11:12\r\nABCDEF:3\r\n");
    sh.ok("bloomwire build hashes --column 1 --delimiter : --key-type hex -n 100 -o hex");
    assert_eq!(sh.ok("bloomwire query hex -e abcdef -e 123456"), "abcdef\n");
    sh.fails("bloomwire query hex -e abcd", "2 bytes long");
    sh.fails("bloomwire query hex -e password", "not hex");
    sh.fails("echo abcd | bloomwire add hex", "line 1");
    sh.fails("bloomwire query hex --key-type text -e abc", "--key-type");
    sh.ok("printf 'ab\\nabcd\\n' | bloomwire build --key-type hex -o mixed");
    assert_eq!(sh.count("mixed -e AB -e ABCD"), 2);

    sh.ok("printf '7\\n-1\\n' | bloomwire build --key-type int -n 100 -o int");
    assert_eq!(sh.count("int -e 007 -e -1 -e 18446744073709551615 -e 8"), 3);
    sh.write("bad", "1\n\n2x\n");
    sh.fails("bloomwire build bad --key-type int -o int", "bad: line 3");
    assert_eq!(sh.count("int -e 7"), 1);
}

#[test]
fn key_rules_are_kept_in_the_file() {
    let sh = Shell::new();
    sh.ok("echo Ada@Example.org | bloomwire build -n 100 --ignore-case --prefix 5 -o f");
    assert_eq!(
        sh.ok("bloomwire query f -e ADA@else -e bob@example.org"),
        "ADA@else\n"
    );
}

#[test]
fn mistaken_files_are_named_and_spared() {
    let sh = Shell::new();
    sh.write("users.csv", "id,email\n1,a\n");
    sh.fails("bloomwire build users.csv -o f", "\"id\", \"email\"");
    sh.fails("bloomwire build keys nowhere -o f", "nowhere");
    sh.fails("bloomwire build . -o f", "folder");
    sh.fails("bloomwire build keys -o nowhere/f", "folder");
    sh.fails("bloomwire build -o f < /dev/null", "no keys");
    assert!(!sh.path("f").exists());
    sh.fails("bloomwire build keys -o ./keys", "also an input");
    sh.fails("bloomwire build -o keys < keys", "also an input");
    sh.fails("bloomwire add keys others", "keys");
    assert_eq!(sh.read("keys"), lines("key-", 0..1000).as_bytes());
}

#[test]
fn an_argument_is_its_exact_bytes() {
    let sh = Shell::new();
    sh.warns("bloomwire build -e '\u{feff}a' -p 1e-9 -o f", "--trim");
    assert_eq!(sh.count("f -e '\u{feff}a'"), 1);
    assert_eq!(sh.count("f -e a"), 0);
}

#[test]
fn only_a_list_is_read_as_one() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -o f; cp f old");
    sh.write("000012.sst", b"\0\x0b\x01key\x01\0\0\0\0\0\0\0v");
    sh.fails("bloomwire add f keys 000012.sst", "--format rocksdb");
    sh.fails("bloomwire add f old", "a filter, not a list");
    sh.fails("tar cf - keys | bloomwire build -o f", "tar archive");
    sh.assert_same("f", "old");
}

#[test]
fn an_id_is_found_however_it_was_saved() {
    let sh = Shell::new();
    sh.write("ids", lines("", 0..100));
    sh.write(
        "pandas.csv",
        format!("id\n{}", lines("", 0..100).replace('\n', ".0\n")),
    );
    sh.ok("bloomwire build ids -o text; bloomwire build ids --key-type int -o int");
    sh.fails("bloomwire query text pandas.csv --column id", "--integers");
    for filter in ["text", "int"] {
        for keys in [
            "ids",
            "ids --key-type text",
            "pandas.csv --column id --key-type int",
        ] {
            assert_eq!(
                sh.count(&format!("{filter} {keys}")),
                100,
                "{filter} {keys}"
            );
        }
    }
    // The bytes of these spell digits, or hex.
    sh.ok("bloomwire build -e 3544668469065756977 --hash mix64 -o mix; bloomwire query mix -e 3544668469065756977");
    sh.ok("bloomwire build -e 6162 -e 010203 --key-type hex -p 1e-9 -o hex");
    assert_eq!([sh.count("hex -e 6162"), sh.count("hex -e ab")], [1, 0]);
}

#[test]
fn the_advice_of_a_refusal_reads_the_list() {
    let sh = Shell::new();
    let sha1 = "5baa61e4c9b93f3f0682250b6cf8331b7ee68fd8";
    for (list, key) in [
        (
            "# Ads, since May\n0.0.0.0 a.example b.example\n",
            "b.example",
        ),
        ("# Made Monday, 9:00\n192.0.2.1 3\n", "192.0.2.1"),
        ("a.example # banners\n", "a.example"),
        ("      3 a.example\n", "a.example"),
        (&format!("{}:3\n", sha1.to_uppercase()), sha1),
        (&format!("{sha1}  a, b.txt\n"), sha1),
        (&format!("SHA1 (a.txt) = {sha1}\n"), sha1),
    ] {
        sh.write("list", list);
        let refusal = sh.run("bloomwire build list -o f").err;
        let advice = refusal.split_once("; ").expect(list).1;
        let flags = advice
            .split(" reads ")
            .next()
            .unwrap()
            .split(" drops ")
            .next()
            .unwrap();
        sh.ok(&format!("bloomwire build list -p 1e-9 -o f {flags}"));
        assert_eq!(sh.count(&format!("f -e {key}")), 1, "{list}");
    }
}

#[test]
fn plain_names_are_kept_out_of_a_hosts_file_s_filter() {
    let sh = Shell::new();
    sh.write("hosts", lines("0.0.0.0 ad-", 0..100));
    sh.ok("bloomwire build hosts --column 2- --delimiter whitespace --kind static -p 10% --never others -o f");
    assert_eq!(sh.count("f others"), 0);
}
