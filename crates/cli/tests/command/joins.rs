//! `query` on tables, and on several filters.

use std::process::Stdio;

use crate::shell::{Shell, lines};

fn with_filter() -> Shell {
    let sh = Shell::new();
    sh.ok("bloomwire build -e a -e c -p 1e-9 -o f");
    sh
}

#[test]
fn rows_are_printed_as_they_were_written() {
    let sh = with_filter();
    for (header, a, b, c) in [
        (
            "\u{feff}n,\"K\"\r\n",
            "\"1\r\n\"\"\",\"a\"\r\n",
            "2,b,\r\n",
            " 3 ,c\r\n",
        ),
        ("k\tn\r", "a\t1\r", "b\t2\r", "c\t\r"),
        (
            "",
            "{ \"k\" : \"\\u0061\" }\n",
            "{\"k\":\"b\"}\r\n",
            " {\"n\":1.0,\"k\":\"c\"}\n",
        ),
    ] {
        sh.write("t", [header, a, b, c].concat());
        let query = "bloomwire query f t --column k --rows";
        assert_eq!(sh.ok(query), [header, a, c].concat());
        assert_eq!(sh.ok(&format!("{query} -v")), [header, b].concat());
        assert_eq!(sh.ok(&format!("{query} t")), [header, a, c, a, c].concat());
        assert_eq!(sh.count("f t --column k --rows"), 2);
    }
    sh.write("t", "Title\r\nn;k\r\n\r\n1;a");
    assert_eq!(
        sh.ok("bloomwire query f t --column k --rows"),
        "n;k\r\n1;a\r\n"
    );
    let none = sh.run("bloomwire query f t --column k --rows -v");
    assert_eq!((none.status, none.out.as_str()), (1, "n;k\r\n"));
    sh.write("t", "n,k\n1,\n2,b\n");
    let run = sh.warns(
        "bloomwire query f t --column k --rows -v",
        "nothing in column 2: 1",
    );
    assert_eq!(run.out, "n,k\n2,b\n");
    sh.fails(
        "bloomwire query f t --column 1- --delimiter whitespace --rows",
        "several keys",
    );
}

#[test]
fn rows_keep_their_keys_across_batches() {
    let sh = Shell::new();
    let row = |n: u64| {
        format!(
            "{n},\"x\r\n{}\",key-{}\r\n",
            "y".repeat(n as usize % 90),
            n % 2000
        )
    };
    let table = |rows: &mut dyn Iterator<Item = u64>| {
        "n,note,k\r\n".to_owned() + &rows.map(row).collect::<String>()
    };
    sh.write("t.csv", table(&mut (0..12_000)));
    let joined =
        sh.ok("bloomwire build keys -p 1e-9 -o f; bloomwire query f t.csv --column k --rows");
    assert!(joined == table(&mut (0..12_000).filter(|n| n % 2000 < 1000)));
}

#[test]
fn several_filters_say_which_may_hold_each_key() {
    let sh = with_filter();
    sh.write("secret", "0123456789abcdef");
    sh.ok(
        "bloomwire build -e B -e C --ignore-case --hash xxh3 -p 1e-9 -o g
           bloomwire build -e c --secret-file secret -p 1e-9 -o h",
    );
    sh.write("asked", "a\nb\nc\nd\n");
    assert_eq!(
        sh.ok("bloomwire query f g asked h --secret-file secret"),
        "a\tf\nb\tg\nc\tf\tg\th\n"
    );
    assert_eq!(sh.ok("bloomwire query f g -v < asked"), "d\n");
    assert_eq!(sh.count("f g asked"), 3);
    assert_eq!(sh.ok("gzip < g > z; bloomwire query f z -e b"), "b\tz\n");
    assert_eq!(
        sh.ok("cat g | bloomwire query f --filter /dev/stdin -e b"),
        "b\t/dev/stdin\n"
    );
    assert_eq!(sh.ok("bloomwire query f --which -e a"), "a\tf\n");
    assert_eq!(sh.run("bloomwire query f g -e d").status, 1);
    sh.write("t", "k\na\nb\nd\n");
    assert_eq!(
        sh.ok("bloomwire query f g t --column k --rows"),
        "k\na\nb\n"
    );

    sh.ok("bloomwire build others --seed 1 -p 1e-9 -o seeded");
    let expected = lines("other-", 0..20_000).replace('\n', "\tseeded\n");
    assert!(sh.ok("bloomwire query f seeded others") == expected);
}

#[test]
fn a_filter_that_cannot_answer_fails_the_whole_query() {
    let sh = with_filter();
    sh.write("secret", "0123456789abcdef");
    sh.write("wrong", "fedcba9876543210");
    sh.ok(
        "bloomwire build -e c --secret-file secret -o h; bloomwire build -e 1 --key-type int -o n",
    );
    sh.fails(
        "bloomwire query f h -e a",
        "h: the filter was built with a secret",
    );
    sh.fails(
        "bloomwire query f h -e a --secret-file wrong",
        "not built with this secret",
    );
    sh.fails("bloomwire query f n -e 1", "ask them apart");
    sh.fails("head -c 70 f > cut; bloomwire query f cut -e a", "cut: ");
    sh.fails(
        ": > empty.bloom; bloomwire query f empty.bloom -e z",
        "empty.bloom: ",
    );
    sh.fails(
        "cp f 1.bf; : > 2.bf; bloomwire query 1.bf 2.bf -e z",
        "2.bf: ",
    );
}

#[test]
fn a_closed_pipe_never_changes_the_status() {
    let sh = with_filter();
    sh.write("t", format!("k\n{}a\n", "b\n".repeat(100_000)));
    sh.write("u", "k\nb\n");
    for (arguments, status) in [
        ("-c -v -e a", 1),
        ("-c -e a", 0),
        ("-e b", 1),
        ("t --column k --rows", 0),
        ("u --column k --rows", 1),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = sh.command(&format!("exec bloomwire query f {arguments}"));
        let run = command
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!(
            (run.status.code(), run.stderr.len()),
            (Some(status), 0),
            "{arguments}"
        );
    }
}

#[test]
fn no_command_reads_its_own_output() {
    let sh = with_filter();
    for script in [
        "query f keys >> keys",
        "query f < keys >> keys",
        "query f keys >> f",
        "dedup others ./keys >> keys",
    ] {
        sh.fails(&format!("bloomwire {script}"), "is also the output");
    }
    assert_eq!(sh.read("keys"), lines("key-", 0..1000).as_bytes());
    sh.ok("bloomwire query f keys -v -c >> keys; bloomwire dedup < /dev/null > /dev/null");
}
