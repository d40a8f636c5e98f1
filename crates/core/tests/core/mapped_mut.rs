#![allow(unsafe_code, reason = "each test maps files that only it touches")]

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use bloomwire::{Ability, Error, MappedMut};

use crate::*;

fn open(path: &Path) -> Result<MappedMut, Error> {
    // SAFETY: nothing else writes to the test's file.
    unsafe { MappedMut::open(path, None) }
}

fn mend(path: &Path) -> Result<bool, Error> {
    // SAFETY: the same.
    unsafe { MappedMut::mend(path) }
}

#[test]
fn commits_give_the_bytes_of_a_filter_in_memory() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ids.bloom");
    for kind in kinds_with(Ability::Insert) {
        let mut filter = with_keys(empty(kind, 400_000, 0.01), 0..100);
        filter.set_metadata(b"version 7").unwrap();
        filter.save(&path).unwrap();
        if !kind.supports(Ability::Share) {
            assert_eq!(open(&path).unwrap_err(), Error::Unsupported);
            continue;
        }
        let mut mapped = open(&path).unwrap();
        for key in (50..300).chain(250..350) {
            assert_eq!(mapped.contains(key), filter.contains(key));
            assert_eq!(mapped.insert(key), filter.insert(key));
        }
        // Windows lets nobody else read a locked file.
        #[cfg(unix)]
        assert_eq!(
            count_present(&Filter::load(&path, None).unwrap(), 0..350),
            100
        );
        mapped.commit().unwrap();
        assert!(fs::read(&path).unwrap() == filter.to_bytes().unwrap());
        mapped
            .insert_batch(&(1000..9000).collect::<Vec<_>>())
            .unwrap();
        drop(mapped);
        assert!(fs::read(&path).unwrap() == with_keys(filter, 1000..9000).to_bytes().unwrap());
        assert_eq!(mend(&path), Ok(false));
    }
}

#[test]
fn damage_is_never_blessed_and_other_bytes_are_never_lost() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ids.bloom");
    let file = with_keys(empty(Kind::Blocked, 100, 0.01), 0..50)
        .to_bytes()
        .unwrap();
    for at in (64..file.len()).step_by(7) {
        let mut damaged = file.clone();
        damaged[at] ^= 1 << (at % 8);
        fs::write(&path, damaged).unwrap();
        open(&path)
            .unwrap()
            .insert_batch(&(50..100).collect::<Vec<_>>())
            .unwrap();
        assert_eq!(mend(&path), Err(Error::PayloadChecksum));
        assert_eq!(Filter::load(&path, None), Err(Error::PayloadChecksum));
    }
    let signed = [&file[..], b"a signature"].concat();
    fs::write(&path, &signed).unwrap();
    assert_eq!(open(&path).unwrap_err(), Error::Unsupported);
    assert_eq!(fs::read(&path).unwrap(), signed);
}

/// The journal that docs/reference/format.md describes, from one file to another.
fn journal(old: &[u8], new: &[u8]) -> Vec<u8> {
    let word = |file: &[u8], at: usize| u64::from_le_bytes(file[at..at + 8].try_into().unwrap());
    let changed = (64..old.len())
        .step_by(8)
        .filter(|&at| word(old, at) != word(new, at));
    let changes: Vec<_> = changed
        .flat_map(|at| [at as u64, word(old, at) ^ word(new, at)])
        .collect();
    let mut journal = b"BLMWJRNL".to_vec();
    let front = [word(old, 56), word(new, 56), changes.len() as u64 / 2];
    journal.extend(
        front
            .iter()
            .chain(&changes)
            .flat_map(|word| word.to_le_bytes()),
    );
    journal.extend(crc32fast::hash(&journal).to_le_bytes());
    journal
}

#[test]
fn every_state_that_a_crash_can_leave_mends_to_the_old_file_or_the_new() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ids.bloom");
    let filter = with_keys(empty(Kind::Classic, 100, 0.01), 0..50);
    let (old, new) = (
        filter.to_bytes().unwrap(),
        with_keys(filter, 50..54).to_bytes().unwrap(),
    );
    let journal = journal(&old, &new);
    let mended = |parts: &[&[u8]]| {
        fs::write(&path, parts.concat()).unwrap();
        (mend(&path), fs::read(&path).unwrap())
    };
    for cut in 0..journal.len() {
        assert_eq!(mended(&[&old, &journal[..cut]]), (Ok(false), old.clone()));
    }
    assert_eq!(
        mended(&[&old, &vec![0; journal.len()]]),
        (Ok(false), old.clone())
    );
    for cut in (64..=old.len()).step_by(8) {
        let torn = [&old[..64], &new[64..cut], &old[cut..]].concat();
        assert_eq!(mended(&[&torn, &journal]), (Ok(true), new.clone()));
    }
    assert_eq!(mended(&[&new, &journal]), (Ok(false), new.clone()));

    let mut damaged = old.clone();
    let stored = damaged[64..].iter().position(|&byte| byte != 0).unwrap();
    damaged[64 + stored] = 0;
    assert_eq!(mended(&[&damaged, &journal]).0, Err(Error::PayloadChecksum));
}

#[test]
fn a_kill_loses_no_committed_key() {
    const STEP: u64 = 500;
    if let Some(path) = env::var_os("BLOOMWIRE_TEST_WRITER") {
        let mut mapped = open(path.as_ref()).unwrap();
        let first: u64 = env::var("BLOOMWIRE_TEST_FIRST").unwrap().parse().unwrap();
        for start in (first..).step_by(STEP as usize).take(1000) {
            mapped
                .insert_batch(&(start..start + STEP).collect::<Vec<_>>())
                .unwrap();
            mapped.commit().unwrap();
            println!("\ncommitted {}", start + STEP);
        }
        panic!("nobody killed the writer");
    }
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(19));
    let (path, mut committed) = (folder.path().join("ids.bloom"), 0);
    empty(Kind::Blocked, 1_000_000, 0.01).save(&path).unwrap();
    for _ in 0..25 {
        let mut writer = Command::new(env::current_exe().unwrap())
            .args([
                "--exact",
                "mapped_mut::a_kill_loses_no_committed_key",
                "--nocapture",
            ])
            .env("BLOOMWIRE_TEST_WRITER", &path)
            .env("BLOOMWIRE_TEST_FIRST", committed.to_string())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(writer.stdout.take().unwrap()).lines();
        let mut reports =
            lines.filter_map(|line| line.unwrap().strip_prefix("committed ")?.parse().ok());
        let first = reports.next().unwrap();
        std::thread::sleep(std::time::Duration::from_micros(rng.u64(..8000)));
        writer.kill().unwrap();
        writer.wait().unwrap();
        committed = reports.fold(first, u64::max);

        let unmended = fs::read(&path).unwrap();
        assert_holds(
            &Filter::view_unverified(&unmended, None).unwrap(),
            0..committed,
        );
        mend(&path).unwrap();
        assert_holds(&Filter::load(&path, None).unwrap(), 0..committed);
    }
}

#[test]
fn a_journal_that_points_outside_the_payloads_words_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ids.bloom");
    let filter = empty(Kind::Classic, 100, 0.01);
    let old = filter.to_bytes().unwrap();
    let mut journal = journal(&old, &with_keys(filter, 0..1).to_bytes().unwrap());
    for offset in [56, 65, old.len() as u64] {
        journal[32..40].copy_from_slice(&offset.to_le_bytes());
        let (rest, crc) = journal.split_last_chunk_mut().unwrap();
        *crc = crc32fast::hash(rest).to_le_bytes();
        let file = [&old[..], &journal].concat();
        fs::write(&path, &file).unwrap();
        assert_eq!(mend(&path), Err(Error::Malformed));
        assert_eq!(fs::read(&path).unwrap(), file);
    }
}

/// The test leaves what a failed write would, which Windows forbids while the file is locked.
#[test]
#[cfg(unix)]
fn a_commit_that_failed_half_way_can_be_tried_again() {
    use std::os::unix::fs::FileExt;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ids.bloom");
    let file = |keys: u64| {
        with_keys(empty(Kind::Classic, 100, 0.01), 0..keys)
            .to_bytes()
            .unwrap()
    };
    fs::write(&path, file(0)).unwrap();
    let mut mapped = open(&path).unwrap();
    mapped.insert_batch(&Vec::from_iter(0..20)).unwrap();
    let disk = fs::File::options().write(true).open(&path).unwrap();
    let journal = journal(&file(0), &file(20));
    disk.write_all_at(&journal, file(0).len() as u64).unwrap();
    disk.write_all_at(&file(20)[64..128], 64).unwrap();
    mapped.insert(20).unwrap();
    mapped.commit().unwrap();
    assert_eq!(fs::read(&path).unwrap(), file(21));
}

#[test]
fn loading_and_mapping_wait_for_a_commit_that_is_under_way() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ids.bloom");
    with_keys(empty(Kind::Blocked, 400_000, 0.01), 0..100)
        .save(&path)
        .unwrap();
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            let mut mapped = open(&path).unwrap();
            for start in (100..).step_by(500).take(20) {
                mapped
                    .insert_batch(&Vec::from_iter(start..start + 500))
                    .unwrap();
                mapped.commit().unwrap();
            }
        });
        while !writer.is_finished() {
            assert_holds(&Filter::load(&path, None).unwrap(), 0..100);
            // SAFETY: only this library writes to the file.
            assert_holds(&unsafe { Filter::map(&path, None) }.unwrap(), 0..100);
        }
    });
}
