//! What differs between operating systems, tested with no shell, so that it also runs on Windows.

#![allow(unsafe_code)]

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use bloomwire::Filter;

fn start(folder: &Path, arguments: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bloomwire"));
    command.args(arguments.split(' ')).current_dir(folder);
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    piped.spawn().unwrap()
}

#[track_caller]
fn run(folder: &Path, arguments: &str, input: &[u8]) -> Vec<u8> {
    let mut child = start(folder, arguments);
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{arguments}: {output:?}");
    output.stdout
}

fn keys(prefix: &str, count: u32) -> Vec<u8> {
    let lines = (0..count).map(|number| format!("{prefix}{number}\n"));
    lines.collect::<String>().into()
}

#[test]
fn standard_streams_are_binary() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, keys) = (scratch.path(), keys("key-", 3000));
    run(folder, "build -n 3000 -o empty", b"");
    run(folder, "build -n 3000 -o f", &keys);
    let file = fs::read(folder.join("f")).unwrap();
    // The bytes that a text stream would translate, or end at.
    assert!(b"\n\r\x1a".iter().all(|byte| file.contains(byte)));
    assert_eq!(run(folder, "build -n 3000 -o -", &keys), file);
    let patch = run(folder, "diff empty f -o -", b"");
    assert_eq!(run(folder, "patch empty - -o -", &patch), file);
    assert_eq!(
        run(folder, "query f", b"key-1\r\nkey-2\n"),
        b"key-1\nkey-2\n"
    );
}

#[test]
fn paths_and_keys_may_be_outside_ascii() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("Zoë 목록");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("名簿.txt"), "ada\n").unwrap();
    run(&folder, "build 名簿.txt -n 9 -o фильтр", b"");
    run(&folder, "add фильтр -e 민수", b"");
    let filter = Filter::load(folder.join("фильтр"), None).unwrap();
    assert!(filter.contains("ada") && filter.contains("민수"));
}

/// Adds `key` while `user` has the file. Windows may refuse that, and then allows it afterwards.
fn add_beside<T>(folder: &Path, key: &str, user: T, check: impl Fn(&T)) {
    let (add, before) = (
        format!("add f -e {key}"),
        fs::read(folder.join("f")).unwrap(),
    );
    let status = start(folder, &add).wait().unwrap();
    check(&user);
    drop(user);
    if cfg!(windows) && status.code() == Some(2) {
        assert_eq!(fs::read(folder.join("f")).unwrap(), before);
        run(folder, &add, b"");
    } else {
        assert!(status.success());
    }
}

#[test]
fn saving_over_an_open_or_mapped_file_leaves_it_whole() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, path) = (scratch.path(), scratch.path().join("f"));
    run(folder, "build -n 100 -p 1e-9 -o f", b"ada\n");
    add_beside(folder, "bob", File::open(&path).unwrap(), |_| {});
    // SAFETY: the file is only ever replaced by a rename.
    let mapped = unsafe { Filter::map(&path, None) }.unwrap();
    add_beside(folder, "cy", mapped, |mapped| {
        assert!(mapped.contains("bob") && !mapped.contains("cy"));
    });
    run(folder, "build --like f -o g", b"dee\n");
    run(folder, "merge g f -o f", b"");
    assert_eq!(run(folder, "query f -c", b"ada\nbob\ncy\ndee\n"), b"4\n");
}

#[test]
fn writers_take_turns_readers_do_not_wait_and_a_kill_frees_the_lock() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    run(folder, "build -n 100k -o f", b"ada\n");
    let mut holder = start(folder, "add f");
    // More than a pipe holds, so the command has its lock by the end of this write.
    let input = holder.stdin.as_mut().unwrap();
    input.write_all(&keys("never-", 30_000)).unwrap();
    let waiting = ["a", "b", "c"].map(|name| {
        fs::write(folder.join(name), keys(name, 1000)).unwrap();
        start(folder, &format!("add f {name}"))
    });
    assert_eq!(run(folder, "query f", b"ada\n"), b"ada\n");
    holder.kill().unwrap();
    holder.wait().unwrap();
    for mut writer in waiting {
        assert!(writer.wait().unwrap().success());
    }
    assert_eq!(run(folder, "query f -c a b c", b""), b"3000\n");
    assert_eq!(fs::read_dir(folder).unwrap().count(), 4);
}
