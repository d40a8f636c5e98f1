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
    let failed = bloomwire::files::replace(&paths[0], |file| {
        filter().0.write_to(file)?;
        Err(Error::Full)
    });
    assert_eq!(failed, Err(Error::Full));
    assert!(paths.iter().all(|path| fs::read(path).unwrap() == b"old"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

/// A list in Linux's form, from its entries: a tag, the permissions, and a user or group.
#[cfg(target_os = "linux")]
fn acl(entries: &[(u16, u16, u32)]) -> Vec<u8> {
    let entry = |&(tag, may, id): &(u16, u16, u32)| {
        [
            &tag.to_le_bytes()[..],
            &may.to_le_bytes(),
            &id.to_le_bytes(),
        ]
        .concat()
    };
    [vec![2, 0, 0, 0], entries.iter().flat_map(entry).collect()].concat()
}

#[test]
#[cfg(target_os = "linux")]
fn saving_keeps_a_files_acl_and_takes_none_from_its_folder() {
    use rustix::fs::{XattrFlags, getxattr, setxattr};
    const ACCESS: &str = "system.posix_acl_access";
    let (folder, (filter, _)) = (tempfile::tempdir().unwrap(), filter());
    let reader = |user| {
        acl(&[
            (1, 6, !0),
            (2, 4, user),
            (4, 0, !0),
            (16, 4, !0),
            (32, 0, !0),
        ])
    };
    let [listed, plain] = ["listed", "plain"].map(|name| folder.path().join(name));
    [&listed, &plain]
        .map(|path| fs::write(path, "old"))
        .into_iter()
        .for_each(Result::unwrap);
    setxattr(&listed, ACCESS, &reader(1234), XattrFlags::empty()).unwrap();
    let default = "system.posix_acl_default";
    setxattr(folder.path(), default, &reader(5678), XattrFlags::empty()).unwrap();
    for path in [&listed, &plain] {
        let access = || {
            let mut list = [0; 256];
            let list = getxattr(path, ACCESS, &mut list).map(|len| list[..len].to_vec());
            (list, fs::metadata(path).unwrap().mode())
        };
        let before = access();
        filter.save(path).unwrap();
        assert_eq!(access(), before);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_being_written_has_no_name_for_a_kill_to_leave() {
    let folder = tempfile::tempdir().unwrap();
    let written = bloomwire::files::replace(&folder.path().join("filter"), |_| {
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
        Ok::<_, Error>(())
    });
    assert_eq!(
        (written, fs::read_dir(&folder).unwrap().count()),
        (Ok(()), 1)
    );
}

#[test]
fn a_gzipped_file_loads_and_an_endless_stream_is_read_no_further_than_a_filter() {
    use std::io::{Read, Write, repeat};
    let filter = with_keys(empty(Kind::Blocked, 200_000, 0.01), 0..1000);
    let (folder, file) = (tempfile::tempdir().unwrap(), filter.to_bytes().unwrap());
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(&file).unwrap();
    let (path, mut packed) = (folder.path().join("ids.bloom.gz"), packer.finish().unwrap());
    fs::write(&path, &packed).unwrap();
    assert_eq!(Filter::load(&path, None).as_ref(), Ok(&filter));
    let half = packed.len() / 2;
    assert_eq!(
        Filter::read_from(&packed[..half], None),
        Err(Error::Truncated)
    );
    packed[half] ^= 0x10;
    assert!(Filter::read_from(&packed[..], None).is_err());

    assert_eq!(
        Filter::read_from(repeat(b'y'), None),
        Err(Error::NotAFilter)
    );
    assert_eq!(Filter::read_from(file.chain(repeat(0)), None), Ok(filter));
}
