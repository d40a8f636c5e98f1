//! `dedup`, beside what awk prints.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::shell::{Shell, lines};

/// What `!($0 in last) || NR - last[$0] > window { print } { last[$0] = NR }` prints.
fn awk(text: &[u8], window: usize) -> Vec<u8> {
    let (mut last, mut out) = (HashMap::new(), Vec::new());
    let text = text.strip_suffix(b"\n").unwrap_or(text);
    for (number, line) in text.split(|&byte| byte == b'\n').enumerate() {
        if last
            .insert(line, number)
            .is_none_or(|then| number - then > window)
        {
            out.extend([line, b"\n"].concat());
        }
    }
    out
}

fn mixed(count: u64) -> String {
    lines(
        "",
        (0..count).map(|n| n.wrapping_mul(0x9e37_79b9_7f4a_7c15) % 30_011 % (1 + n % 9000)),
    )
}

#[test]
fn the_output_is_awk_s_byte_for_byte() {
    let sh = Shell::new();
    let odd: &[u8] = b"\xef\xbb\xbfa\r\na\n\n\r\n\n a\na\r\n\0\0\xff\n7\n\x07\0\0\0\0\0\0\0\n07\n# c\n[\"a\"]\na\rb\n::1\n0::1\n";
    let text = [odd, mixed(40_000).as_bytes(), odd, b"last"].concat();
    sh.write("in.csv", &text);
    for (flags, window) in [
        ("", usize::MAX),
        ("--for 1h", usize::MAX),
        ("-p 1e-12", usize::MAX),
        ("--window 1", 1),
        ("--window 3000", 3000),
    ] {
        sh.ok(&format!("bloomwire dedup in.csv {flags} > out"));
        assert!(sh.read("out") == awk(&text, window), "{flags}");
    }
    assert_eq!(sh.ok("bloomwire dedup < /dev/null"), "");
}

#[test]
fn rules_decide_what_repeats_and_lines_pass_as_written() {
    let sh = Shell::new();
    for (text, flags, expected) in [
        ("a\nA\nb", "--ignore-case", "a\nb\n"),
        (" a \r\na\n\n \n", "--trim", " a \r\n\n"),
        ("007\r\n7\n\n\n8", "--key-type int", "007\r\n\n8\n"),
        ("AB\nab\n", "--key-type hex", "AB\n"),
        ("# x\na # y\na\n", "--comment '#'", "a # y\n"),
        (
            "May\r\nid,k\r\n1,a\r\n\"2,x\",\r\n3,a\r\n4,\r\n5,b",
            "--column k",
            "May\r\nid,k\r\n1,a\r\n\"2,x\",\r\n5,b\r\n",
        ),
        (
            "{\"k\":1}\n{}\n{\"k\":1}\n",
            "--column k",
            "{\"k\":1}\n{}\n",
        ),
    ] {
        sh.write("in", text);
        assert_eq!(sh.ok(&format!("bloomwire dedup in in {flags}")), expected);
    }
}

#[test]
fn a_filter_holds_its_rate_past_its_first_size() {
    let sh = Shell::new();
    for flags in ["", "--for 1h"] {
        let kept = sh.ok(&format!(
            "bloomwire dedup others others -n 100 -p 1% {flags}"
        ));
        assert!((19_800..=20_000).contains(&kept.lines().count()), "{flags}");
    }
    let kept = sh.ok("bloomwire dedup keys keys others keys --window 1000 -p 1e-9");
    assert_eq!(kept.lines().count(), 22_000);
}

#[test]
fn a_line_passes_again_once_its_time_is_over() {
    let sh = Shell::new();
    let run = |time: &str| sh.ok(&format!("echo a | bloomwire dedup --for {time} --state s"));
    assert_eq!([run("1h"), run("1h")], ["a\n", ""]);
    sh.ok("sleep 0.1");
    assert_eq!(run("50ms"), "a\n");
    // The second line is sent only after the first has come out.
    let slow = "(echo a; read line < seen; sleep 0.3; echo a) | bloomwire dedup --for 50ms";
    let script = format!("mkfifo seen; {slow} | (read line; echo > seen; cat)");
    assert_eq!(sh.ok(&script), "a\n");
}

#[test]
fn runs_that_share_a_state_print_what_one_run_does() {
    let sh = Shell::new();
    let text = mixed(90_000);
    sh.write("in", &text);
    for (flags, window) in [("", usize::MAX), ("--window 500", 500)] {
        sh.ok(&format!(
            "rm -f s out; for part in 1,10 11,70000 '70001,$'; do
               sed -n ${{part}}p in | bloomwire dedup --state s {flags} >> out
             done"
        ));
        assert!(sh.read("out") == awk(text.as_bytes(), window), "{flags}");
        // A window's file is rewritten before it holds every sighting.
        assert!(sh.read("s").len() < 20 * 40_000);
    }
}

#[test]
fn a_kill_loses_no_line() {
    let sh = Shell::new();
    let mut command = sh.command("exec bloomwire dedup --state s");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut output = BufReader::new(output).lines();
    // Each line is recorded before the next is printed.
    for line in ["a", "b", "c"] {
        writeln!(input, "{line}").unwrap();
        assert_eq!(output.next().unwrap().unwrap(), line);
    }
    sh.fails(
        "bloomwire dedup keys --state s",
        "another `dedup` is using it",
    );
    child.kill().unwrap();
    child.wait().unwrap();
    let again = "printf 'a\\nb\\nd\\n' | bloomwire dedup --state s";
    assert_eq!(sh.ok(again), "d\n");

    // Wherever a kill cuts the last block, its lines are new again, once.
    let whole = sh.read("s");
    for lost in [1, 20, 33, 39] {
        sh.write("s", &whole[..whole.len() - lost]);
        assert_eq!([sh.ok(again), sh.ok(again)], ["d\n", ""]);
    }
}

#[test]
fn a_state_that_cannot_serve_is_refused_and_spared() {
    let sh = Shell::new();
    sh.ok("bloomwire dedup keys --state s > /dev/null; cp s old; cp keys list");
    sh.fails(
        "bloomwire dedup keys --state s --ignore-case",
        "--ignore-case",
    );
    sh.fails("bloomwire dedup keys --state s --window 5", "--window");
    sh.fails(
        "bloomwire dedup others --state s > /dev/full",
        "standard output",
    );
    sh.assert_same("s", "old");
    sh.fails("bloomwire dedup others --state keys", "not a file that");
    sh.assert_same("keys", "list");
    for at in [9, 20, 69, 5000] {
        let mut damaged = sh.read("old");
        damaged[at] ^= 1;
        sh.write("s", damaged);
        sh.fails("bloomwire dedup keys --state s", "damaged");
    }
}

#[test]
fn a_state_that_a_release_wrote_goes_on() {
    let sh = Shell::new();
    sh.write(
        "s",
        include_bytes!("../../../../tests/stored/2-dedup.state"),
    );
    assert_eq!(sh.ok("seq 52 | bloomwire dedup --state s"), "51\n52\n");
}
