#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{FileTypeExt, MetadataExt, chown, symlink};
use std::process::Command;

use bloomwire::{Error, Kind};

use crate::*;

fn filter() -> (Filter, Vec<u8>) {
    let filter = with_keys(empty(Kind::Blocked, 100, 0.01), 0..100);
    let file = filter.to_bytes().unwrap();
    (filter, file)
}

#[test]
fn saving_follows_links_even_to_a_file_that_is_not_there_yet() {
    let (folder, (filter, file)) = (tempfile::tempdir().unwrap(), filter());
    let at = |name: &str| folder.path().join(name);
    fs::create_dir(at("lists")).unwrap();
    symlink(at("lists/current"), at("link")).unwrap();
    symlink("../lists/v7", at("lists/current")).unwrap();
    for _ in 0..2 {
        filter.save(at("link")).unwrap();
        assert!(at("link").is_symlink() && at("lists/current").is_symlink());
        assert_eq!(fs::read(at("lists/v7")).unwrap(), file);
        fs::write(at("lists/v7"), "old").unwrap();
    }
    symlink("circle", at("circle")).unwrap();
    assert!(matches!(filter.save(at("circle")), Err(Error::Io(1..))));
}

#[test]
fn saving_to_a_fifo_writes_through_it() {
    let (folder, (filter, file)) = (tempfile::tempdir().unwrap(), filter());
    let fifo = folder.path().join("fifo");
    assert!(
        Command::new("mkfifo")
            .arg(&fifo)
            .status()
            .unwrap()
            .success()
    );
    std::thread::scope(|scope| {
        scope.spawn(|| filter.save(&fifo).unwrap());
        assert_eq!(fs::read(&fifo).unwrap(), file);
    });
    assert!(fs::metadata(&fifo).unwrap().file_type().is_fifo());
}

#[test]
fn saving_takes_the_longest_name_and_keeps_the_owner() {
    let (folder, (filter, file)) = (tempfile::tempdir().unwrap(), filter());
    let deep = folder.path().join("d".repeat(255));
    fs::create_dir(&deep).unwrap();
    let path = deep.join("n".repeat(255));
    fs::write(&path, "old").unwrap();
    // Only root can give the file away. For anyone else it stays their own.
    let _ = chown(&path, Some(1234), Some(5678));
    let before = fs::metadata(&path).unwrap();
    filter.save(&path).unwrap();
    let after = fs::metadata(&path).unwrap();
    assert_eq!((after.uid(), after.gid()), (before.uid(), before.gid()));
    assert_eq!(fs::read(&path).unwrap(), file);
}

#[test]
fn a_failed_write_leaves_the_old_file_and_others_drafts() {
    let folder = tempfile::tempdir().unwrap();
    let draft = format!(".bloomwire-{}-0.tmp", std::process::id());
    let paths = ["filter", &draft].map(|name| folder.path().join(name));
    (paths.iter()).for_each(|path| fs::write(path, "old").unwrap());
    let failed = bloomwire::replace::replace(&paths[0], |file| {
        filter().0.write_to(file)?;
        Err(Error::Full)
    });
    assert_eq!(failed, Err(Error::Full));
    assert!(paths.iter().all(|path| fs::read(path).unwrap() == b"old"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}
