//! Pipes, long inputs and threads.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::shell::{Shell, lines};

#[test]
fn answers_come_while_the_pipe_is_still_open() {
    let sh = Shell::new();
    sh.ok("printf 'a\\nb\\n' | bloomwire build -n 100 -o f");
    for (command, exchanges) in [
        ("query f", [("a\n", "a"), ("x\nb\r\nunfinished", "b")]),
        ("dedup", [("a\n", "a"), ("a\nb\n", "b")]),
        (
            "query f --column k",
            [("n,k\n1,a\n", "a"), ("2,x\r\n3,b\r\n", "b")],
        ),
    ] {
        let mut command = sh.command(&format!("exec bloomwire {command}"));
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        let (sender, answers) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(output)
                .lines()
                .try_for_each(|line| sender.send(line))
        });
        for (question, answer) in exchanges {
            input.write_all(question.as_bytes()).unwrap();
            assert_eq!(
                answers
                    .recv_timeout(Duration::from_secs(60))
                    .unwrap()
                    .unwrap(),
                answer
            );
        }
        drop(input);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -o f");
    for command in ["query f", "dedup", "info f", "emit f --lang c"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = sh.command(&format!("exec bloomwire {command}"));
        let command = command
            .stdin(Stdio::piped())
            .stdout(writer)
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        // The input stays open, as behind `tail -f`. Not every command reads it.
        let mut input = child.stdin.take().unwrap();
        let _ = input.write_all(b"key-1\n");
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{command:?}: {output:?}"
        );
    }
}

#[test]
fn a_quiet_query_stops_at_its_first_key() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -o f; yes key-1 | bloomwire query -q f");
    sh.fails(
        "printf 'id,name\\n1,key-1\\n' | bloomwire query -q -v f",
        "--column",
    );
}

#[test]
#[cfg(target_os = "linux")]
fn input_larger_than_memory_streams_through() {
    let sh = Shell::new();
    let key = "k".repeat(100_000);
    sh.write("key", &key);
    // 80 MB of input, and 64 MiB for the whole process.
    let feed = "yes $(cat key) | head -n 800 | (ulimit -d 65536; bloomwire";
    sh.ok(&format!("{feed} build --hash xxh3 -o f)"));
    assert_eq!(sh.ok(&format!("{feed} query -c f)")), "800\n");
}

#[test]
fn long_lines_keep_their_place() {
    let sh = Shell::new();
    let list = format!("a\n{0}\n{0}x\nb\n", "k".repeat(70_000));
    sh.write("long", &list);
    assert!(sh.ok("bloomwire dedup long long") == list);
}

#[test]
fn threads_change_neither_bytes_nor_order() {
    let sh = Shell::new();
    // Enough for many batches, and for the digests to reach their temporary file.
    let list = lines("", 0..300_000);
    sh.write("long", &list);
    sh.ok("bloomwire build long --key-type text -o one --threads 1 -n 300k; cat long | bloomwire build --key-type text -o five --threads 5");
    sh.assert_same("one", "five");
    assert!(sh.ok("bloomwire query one long --threads 5") == list);
    sh.fails("TMPDIR=nowhere bloomwire build long -o one", "TMPDIR");
}
