//! One filter for many processes.

#![cfg(unix)]
#![allow(unsafe_code, reason = "only this library writes to the tests' files")]

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fs, thread};

use bloomwire::{Concurrent, Error, Field, MappedMut, Shared};

use crate::*;

fn scratch() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ids.bloom");
    (folder, path)
}

fn create(path: &Path, kind: Kind, keys: u64) -> Result<Shared, Error> {
    // SAFETY: see above.
    unsafe { Shared::create(path, plan(kind, keys, 0.01).unwrap(), xxh3()) }
}

fn open(path: &Path) -> Result<Shared, Error> {
    // SAFETY: see above.
    unsafe { Shared::open(path, None) }
}

/// What every way to open a file says of it.
fn outcomes(path: &Path) -> [Result<(), Error>; 5] {
    // SAFETY: see above.
    unsafe {
        [
            Filter::load(path, None).map(drop),
            Filter::map(path, None).map(drop),
            Filter::map_unverified(path, None).map(drop),
            open(path).map(drop),
            MappedMut::mend(path).map(drop),
        ]
    }
}

#[test]
fn users_see_each_others_keys_and_the_last_leaves_an_ordinary_file() {
    for &kind in Kind::ALL {
        let (_folder, path) = scratch();
        if !kind.supports(Ability::Share) {
            let refusal = create(&path, kind, 1000).unwrap_err();
            assert!(matches!(refusal, Error::Unsupported | Error::Immutable));
            assert!(!path.exists());
            continue;
        }
        let [one, other] = [(); 2].map(|()| create(&path, kind, 1000).unwrap());
        assert_eq!((one.insert(0), other.insert(0)), (Ok(true), Ok(false)));
        let mut new = [false; 3];
        other.insert_batch_reporting(&[0, 1, 1], &mut new).unwrap();
        assert_eq!(new, [false, true, false]);
        one.insert_batch(&Vec::from_iter(2..500)).unwrap();
        other
            .union(&with_keys(empty(kind, 1000, 0.01), 500..1000))
            .unwrap();
        assert!((0..1000).all(|key| one.contains(key) && other.contains(key)));

        let expected = with_keys(empty(kind, 1000, 0.01), 0..1000);
        assert_eq!(one.snapshot().unwrap(), expected);
        assert_eq!(Filter::load(&path, None).unwrap(), expected);
        drop((one, other));
        // A process that another test is starting holds this one's files for a moment.
        // SAFETY: see above.
        while unsafe { MappedMut::mend(&path) } == Err(Error::InUse) {}
        assert!(fs::read(&path).unwrap() == expected.to_bytes().unwrap());
    }
}

#[test]
fn the_last_user_cuts_off_the_note() {
    let (_folder, path) = scratch();
    let len = empty(Kind::Blocked, 1000, 0.01).file_len() as u64;
    let is_cut = |_| {
        drop(create(&path, Kind::Blocked, 1000).unwrap());
        fs::metadata(&path).unwrap().len() == len
    };
    // A process that another test is starting may count as a user, now and then.
    assert!((0..100).any(is_cut));
}

#[test]
fn many_may_create_it_at_once() {
    let (folder, path) = scratch();
    thread::scope(|scope| {
        for key in 0..8 {
            let path = &path;
            scope.spawn(move || create(path, Kind::Blocked, 1_000_000).unwrap().insert(key));
        }
    });
    assert_holds(&Filter::load(&path, None).unwrap(), 0..8);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn other_parameters_damage_and_other_bytes_are_refused() {
    let (_folder, path) = scratch();
    let geometry = plan(Kind::Blocked, 1000, 0.01).unwrap();
    let keyed = Hasher::default().with_secret(&SECRET).unwrap();
    // SAFETY: see above.
    let attempt = |geometry, hasher| unsafe { Shared::create(&path, geometry, hasher) }.map(drop);
    assert_eq!([(); 2].map(|()| attempt(geometry, keyed)), [Ok(()); 2]);
    assert_eq!(
        attempt(geometry, Hasher::default()),
        Err(Error::SecretRequired)
    );
    assert_eq!(
        attempt(geometry, keyed.with_seed(1)),
        Err(Error::Mismatch(Field::Seed))
    );
    for keys in [1001, 2000] {
        let other = plan(Kind::Blocked, keys, 0.01).unwrap();
        assert_eq!(attempt(other, keyed), Err(Error::Mismatch(Field::Size)));
    }
    let classic = attempt(plan(Kind::Classic, 1000, 0.01).unwrap(), keyed);
    assert!(matches!(classic, Err(Error::WrongKind { .. })));

    let mut file = empty(Kind::Blocked, 1000, 0.01).to_bytes().unwrap();
    fs::write(&path, [&file[..], b"my own bytes"].concat()).unwrap();
    assert_eq!(open(&path).unwrap_err(), Error::Unsupported);
    let stamped = empty(Kind::Blocked, 1000, 0.01).stamped(7).to_bytes();
    fs::write(&path, stamped.unwrap()).unwrap();
    assert_eq!(outcomes(&path)[3..], [Err(Error::Stamped); 2]);
    file[100] ^= 1;
    fs::write(&path, file).unwrap();
    assert_eq!(open(&path).unwrap_err(), Error::PayloadChecksum);
}

/// Leaves `file` as a restart would: the note names another boot.
fn restart(path: &Path, mut file: Vec<u8>) {
    let boot = file.len() - 40;
    file[boot] ^= 1;
    fs::write(path, file).unwrap();
}

#[test]
fn after_a_power_cut_it_opens_only_if_nothing_was_inserted_since_a_checkpoint() {
    let (_folder, path) = scratch();
    let shared = create(&path, Kind::Blocked, 1000).unwrap();
    shared.insert(0).unwrap();
    shared.checkpoint().unwrap();
    let saved = fs::read(&path).unwrap();
    shared.insert(1).unwrap();
    let unsaved = fs::read(&path).unwrap();
    drop(shared);

    // The second has only what the insert itself flushed, so its bits still match the old CRC.
    for file in [unsaved.clone(), [&unsaved[..64], &saved[64..]].concat()] {
        assert!(Filter::view_unverified(&file, None).is_err());
        restart(&path, file);
        assert_eq!(outcomes(&path), [Err(Error::Unsaved); 5]);
    }
    let copy = path.with_extension("copy");
    fs::write(&copy, unsaved).unwrap();
    assert_eq!(outcomes(&copy), [Err(Error::Unsaved); 5]);

    restart(&path, saved);
    assert!(open(&path).unwrap().contains(0));
}

#[test]
fn a_file_in_use_is_not_replaced_and_its_loss_is_reported() {
    let (_folder, path) = scratch();
    let shared = create(&path, Kind::Blocked, 1000).unwrap();
    assert_eq!(empty(Kind::Blocked, 9, 0.01).save(&path), Err(Error::InUse));
    // SAFETY: see above.
    let in_place = unsafe { MappedMut::open(&path, None) };
    assert_eq!(in_place.unwrap_err(), Error::InUse);
    fs::remove_file(&path).unwrap();
    assert!(matches!(shared.checkpoint(), Err(Error::Io(_))));
}

#[test]
fn a_file_that_its_first_user_is_still_opening_is_not_replaced() {
    let (_folder, path) = scratch();
    let new = with_keys(empty(Kind::Blocked, 1000, 0.01), 0..1);
    for delay in [0, 1, 30] {
        fs::write(&path, empty(Kind::Blocked, 1000, 0.01).to_bytes().unwrap()).unwrap();
        // A first user holds this lock while it checks the file.
        let checking = fs::File::open(&path).unwrap();
        checking.lock_shared().unwrap();
        thread::scope(|scope| {
            let saving = scope.spawn(|| new.save(&path));
            thread::sleep(std::time::Duration::from_millis(delay));
            let shared = open(&path).unwrap();
            assert_eq!(saving.join().unwrap(), Err(Error::InUse));
            assert!(!shared.contains(0) && shared.checkpoint().is_ok());
        });
    }
}

const STEP: u64 = 200;

/// Inserts from `first` on, with a checkpoint now and then, until it is killed.
fn start_worker(path: &Path, first: u64) -> Child {
    Command::new(env::current_exe().unwrap())
        .args([
            "--exact",
            "shared::kills_lose_no_finished_insert",
            "--nocapture",
        ])
        .env("BLOOMWIRE_TEST_WORKER", path)
        .env("BLOOMWIRE_TEST_FIRST", first.to_string())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
fn kills_lose_no_finished_insert() {
    if let Some(path) = env::var_os("BLOOMWIRE_TEST_WORKER") {
        let shared = create(path.as_ref(), Kind::Blocked, 1_000_000).unwrap();
        let first: u64 = env::var("BLOOMWIRE_TEST_FIRST").unwrap().parse().unwrap();
        for start in (first..).step_by(STEP as usize) {
            shared
                .insert_batch(&Vec::from_iter(start..start + STEP))
                .unwrap();
            println!("\nfinished {}", start + STEP);
            if start.is_multiple_of(4 * STEP) {
                shared.checkpoint().unwrap();
            }
        }
    }
    let ((_folder, path), mut rng) = (scratch(), fastrand::Rng::with_seed(33));
    for round in 0..8 {
        let firsts = [0, 1].map(|worker| (2 * round + worker) << 32);
        for (first, mut worker) in firsts.map(|first| (first, start_worker(&path, first))) {
            let lines = BufReader::new(worker.stdout.take().unwrap()).lines();
            let mut reports =
                lines.filter_map(|line| line.unwrap().strip_prefix("finished ")?.parse().ok());
            let started = reports.next().unwrap();
            thread::sleep(std::time::Duration::from_micros(rng.u64(..3000)));
            worker.kill().unwrap();
            worker.wait().unwrap();
            let finished = first..reports.fold(started, u64::max);
            assert_holds(&Filter::load(&path, None).unwrap(), finished);
        }
    }
    let left = Filter::load(&path, None).unwrap();
    assert!(!left.is_overfull());
    assert_eq!(open(&path).unwrap().snapshot().unwrap(), left);
}

#[test]
fn readers_and_newcomers_never_take_a_busy_file_for_a_damaged_one() {
    let ((_folder, path), done) = (scratch(), AtomicBool::new(false));
    create(&path, Kind::Classic, 100_000)
        .unwrap()
        .insert(0)
        .unwrap();
    thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                let loaded = Filter::load(&path, None).map(|filter| filter.contains(0));
                assert_eq!(loaded, Ok(true));
            }
        });
        let users = [1, 2].map(|user| {
            let path = &path;
            scope.spawn(move || {
                (0..20).try_for_each(|key| open(path)?.insert(key << user).map(drop))
            })
        });
        let outcomes = users.map(|user| user.join().unwrap());
        done.store(true, Ordering::Relaxed);
        assert_eq!(outcomes, [Ok(()); 2]);
    });
}

#[test]
fn a_forked_child_shares_a_concurrent_filter_and_a_shared_one() {
    let (_folder, path) = scratch();
    let concurrent = Concurrent::new(1000, 1e-9).unwrap();
    let shared = create(&path, Kind::Blocked, 1000).unwrap();
    // SAFETY: the child takes no lock of this process's, and leaves without unwinding.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            let inserted = concurrent.insert("ada").and(shared.insert("ada"));
            drop(shared);
            libc::_exit(inserted.is_err().into());
        }
        let mut status = 1;
        assert_eq!((libc::waitpid(child, &mut status, 0), status), (child, 0));
    }
    assert!(concurrent.contains("ada") && shared.contains("ada"));
    // The child's leaving did not end the parent's use.
    assert_eq!(empty(Kind::Blocked, 9, 0.01).save(&path), Err(Error::InUse));
}
