#![allow(unsafe_code)]

use std::fs;

use bloomwire::{Error, Filter, Hasher, Kind, plan};

use crate::*;

#[test]
fn a_saved_filter_loads_and_maps() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("keys.bloom");
    for kind in kinds_with(Ability::Insert) {
        let hasher = Hasher::default().with_secret(&SECRET).unwrap();
        let mut filter = with_keys(
            Filter::create(plan(kind, tight(kind, 500, 2000), 0.01).unwrap(), hasher).unwrap(),
            0..2000,
        );
        filter.set_metadata(b"watermark 42").unwrap();
        filter.save(&path).unwrap();
        assert_eq!(fs::read(&path).unwrap(), filter.to_bytes().unwrap());
        assert_eq!(Filter::load(&path, Some(&SECRET)).unwrap(), filter);
        assert_eq!(
            Filter::load(&path, None).unwrap_err(),
            Error::SecretRequired
        );

        // SAFETY: the file is only ever replaced by a rename.
        let mapped = unsafe { Filter::map(&path, Some(&SECRET)) }.unwrap();
        empty(kind, 1, 0.5).save(&path).unwrap();
        assert_eq!(mapped, filter);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_damaged_file_is_refused() {
    let path = tempfile::NamedTempFile::new().unwrap();
    let mut filter = with_keys(empty(Kind::Blocked, 50, 0.01), 0..50);
    filter.set_metadata(b"note").unwrap();
    let file = filter.to_bytes().unwrap();
    for at in [65, 127, 130] {
        let mut damaged = file.clone();
        damaged[at] ^= 4;
        fs::write(&path, damaged).unwrap();
        assert_eq!(
            Filter::load(&path, None).unwrap_err(),
            Error::PayloadChecksum
        );
        // SAFETY: nothing writes to the file while these live.
        unsafe {
            assert_eq!(
                Filter::map(&path, None).unwrap_err(),
                Error::PayloadChecksum
            );
            assert!(Filter::map_unverified(&path, None).is_ok());
        }
    }
    for len in [0, 63, 100, file.len() - 1] {
        fs::write(&path, &file[..len]).unwrap();
        assert_eq!(Filter::load(&path, None).unwrap_err(), Error::Truncated);
        assert_eq!(
            // SAFETY: nothing else writes this file.
            unsafe { Filter::map_unverified(&path, None) }.unwrap_err(),
            Error::Truncated
        );
    }
}

#[cfg(unix)]
#[test]
fn saving_keeps_permissions_and_a_failure_leaves_nothing_behind() {
    use std::os::unix::fs::PermissionsExt;

    let (folder, filter) = (tempfile::tempdir().unwrap(), empty(Kind::Classic, 1, 0.1));
    let (path, subfolder) = (folder.path().join("f"), folder.path().join("sub"));
    let stale = folder
        .path()
        .join(format!("f.{}-0.tmp", std::process::id()));
    fs::write(&stale, "someone else's").unwrap();
    filter.save(&path).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o604)).unwrap();
    filter.save(&path).unwrap();
    assert_eq!(
        fs::metadata(&path).unwrap().permissions().mode() & 0o777,
        0o604
    );
    assert_eq!(fs::read(&stale).unwrap(), b"someone else's");

    fs::create_dir(&subfolder).unwrap();
    assert!(matches!(filter.save(&subfolder), Err(Error::Io(1..))));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
    let nowhere = subfolder.join("none/f");
    assert!(matches!(filter.save(nowhere), Err(Error::Io(1..))));
    let missing = Filter::load(subfolder.join("none"), None).unwrap_err();
    assert!(missing.to_string().contains("No such file"), "{missing}");
}

#[cfg(target_os = "linux")]
fn load_from(pipe: &impl std::os::fd::AsRawFd) -> Result<Filter, Error> {
    Filter::load(format!("/dev/fd/{}", pipe.as_raw_fd()), None)
}

#[cfg(target_os = "linux")]
#[test]
fn a_filter_loads_from_a_pipe() {
    use std::io::Write;

    let filter = with_keys(empty(Kind::Blocked, 1000, 0.01), 0..1000);
    let file = filter.to_bytes().unwrap();
    for (len, expected) in [
        (file.len(), Ok(filter)),
        (file.len() - 1, Err(Error::Truncated)),
    ] {
        let (reader, mut writer) = std::io::pipe().unwrap();
        writer.write_all(&file[..len]).unwrap();
        drop(writer);
        assert_eq!(load_from(&reader), expected);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn loading_from_a_pipe_leaves_what_follows_the_filter() {
    let filters = [100, 1000].map(|keys| with_keys(empty(Kind::Classic, keys, 0.01), 0..keys));
    let (reader, writer) = std::io::pipe().unwrap();
    for filter in &filters {
        filter.write_to(&writer).unwrap();
    }
    drop(writer);
    for filter in filters {
        assert_eq!(load_from(&reader), Ok(filter));
    }
}

#[test]
fn an_io_error_keeps_its_cause() {
    use std::io::{self, ErrorKind};

    for (kind, error) in [
        (ErrorKind::UnexpectedEof, Error::Truncated),
        (ErrorKind::OutOfMemory, Error::OutOfMemory),
        (ErrorKind::Other, Error::Io(0)),
    ] {
        assert_eq!(Error::from(io::Error::from(kind)), error);
    }
    assert_eq!(Error::Io(0).to_string(), "a read or write failed");
}
