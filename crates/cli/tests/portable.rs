//! What differs between operating systems, tested with no shell, so that it also runs on Windows.

#![allow(unsafe_code)]

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use bloomwire::{Error, Filter, MappedMut};

fn start(folder: &Path, arguments: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bloomwire"));
    command.args(arguments.split(' ')).current_dir(folder);
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    piped.stderr(Stdio::piped()).spawn().unwrap()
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
    let output = start(folder, &add).wait_with_output().unwrap();
    check(&user);
    drop(user);
    if cfg!(windows) && output.status.code() == Some(2) {
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(
            complaint.contains("cannot write f, which another program may have open"),
            "{complaint}"
        );
        assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
        assert_eq!(fs::read(folder.join("f")).unwrap(), before);
        run(folder, &add, b"");
    } else {
        assert!(output.status.success(), "{output:?}");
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
    assert_eq!(run(folder, "query f -c", b"ada\nbob\ncy\n"), b"3\n");
}

#[test]
fn the_library_saves_over_a_mapped_file_or_leaves_it_whole() {
    let scratch = tempfile::tempdir().unwrap();
    let path = scratch.path().join("Zoë 목록.bloom");
    let [old, new] = ["ada", "bob"].map(|key| {
        let mut filter = Filter::new(100, 0.01).unwrap();
        filter.insert(key).unwrap();
        filter
    });
    old.save(&path).unwrap();
    // SAFETY: the file is only ever replaced by a rename.
    let mapped = unsafe { Filter::map(&path, None) }.unwrap();
    let saved = new.save(&path);
    assert_eq!(mapped, old);
    drop(mapped);
    if cfg!(windows) && saved.is_err() {
        const ACCESS_DENIED: i32 = 5;
        assert_eq!(saved, Err(Error::Io(ACCESS_DENIED)));
        assert_eq!(Filter::load(&path, None).unwrap(), old);
        new.save(&path).unwrap();
    }
    assert_eq!(Filter::load(&path, None).unwrap(), new);
    assert_eq!(fs::read_dir(&scratch).unwrap().count(), 1);
}

#[test]
fn a_command_may_replace_a_filter_that_it_reads() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    run(folder, "build -n 1000 -p 1e-9 -o f", b"");
    run(folder, "build --like f -o f", b"ada\n");
    run(folder, "build --like f -o g", b"bob\n");
    run(folder, "merge g f -o f", b"");
    run(folder, "build --like f -o g", b"ada\nbob\ncy\n");
    run(folder, "patch f - -o f", &run(folder, "diff f g -o -", b""));
    run(folder, "fold f -p 1e-6 -o f", b"");
    assert_eq!(run(folder, "query f -c", b"ada\nbob\ncy\ndee\n"), b"3\n");
}

#[test]
fn the_library_and_the_command_share_one_lock_that_stops_no_reader() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, path) = (scratch.path(), scratch.path().join("f"));
    run(folder, "build -n 100 -o f", b"ada\n");
    // SAFETY: the file's other writers take its lock.
    let mut mapped = unsafe { MappedMut::open(&path, None) }.unwrap();
    mapped.insert("bob").unwrap();
    mapped.commit().unwrap();
    assert!(Filter::load(&path, None).unwrap().contains("bob"));
    let writers = ["add f --in-place -e cy", "add f -e dee"].map(|add| start(folder, add));
    mapped.insert("eve").unwrap();
    drop(mapped);
    for writer in writers {
        let output = writer.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    run(folder, "add f --in-place -e flo", b"");
    let all = b"ada\nbob\ncy\ndee\neve\nflo\n";
    assert_eq!(
        fs::read(&path).unwrap(),
        run(folder, "build --like f -o -", all)
    );
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
}

#[test]
fn a_query_ends_quietly_when_its_reader_leaves() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    fs::write(folder.join("keys"), keys("key-", 100_000)).unwrap();
    run(folder, "build keys -o f", b"");
    let mut query = start(folder, "query f keys");
    let first = BufReader::new(query.stdout.take().unwrap()).lines().next();
    assert_eq!(first.unwrap().unwrap(), "key-0");
    let output = query.wait_with_output().unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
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
