//! The concurrent filter's ordering guarantee, over every interleaving: `cargo xtask loom`.

#![cfg(loom)]

use bloomwire::{Concurrent, Geometry, Hasher, Kind};
use loom::sync::Arc;
use loom::sync::atomic::{AtomicBool, Ordering};
use loom::thread;

/// Filters so small that keys share words: kind, cells and hashes.
const CLASSIC: (Kind, u64, u8) = (Kind::Classic, 128, 2);
const BLOCKED: (Kind, u64, u8) = (Kind::Blocked, 512, 4);

fn check(filters: &[(Kind, u64, u8)], model: fn(Arc<Concurrent>)) {
    for &(kind, cells, hashes) in filters {
        let geometry = Geometry::new(kind, cells, hashes, 0, 0, 0.0).unwrap();
        loom::model(move || {
            model(Arc::new(
                Concurrent::create(geometry, Hasher::default()).unwrap(),
            ))
        });
    }
}

fn insert_elsewhere(filter: &Arc<Concurrent>, key: &'static str) -> thread::JoinHandle<bool> {
    let filter = filter.clone();
    thread::spawn(move || filter.insert(key).unwrap())
}

#[test]
fn of_two_threads_with_one_new_key_at_least_one_is_told() {
    check(&[CLASSIC, BLOCKED], |filter| {
        let other = insert_elsewhere(&filter, "key");
        let new = filter.insert("key").unwrap();
        assert!(filter.contains("key"));
        assert!(other.join().unwrap() || new);
    });
}

#[test]
fn no_insert_undoes_another() {
    check(&[CLASSIC, BLOCKED], |filter| {
        let other = insert_elsewhere(&filter, "left");
        filter.insert("right").unwrap();
        other.join().unwrap();
        assert!(filter.contains("left") && filter.contains("right"));
    });
}

/// The publisher may find its bits already set by a third thread, and write nothing itself.
/// Three threads on four bits would have too many interleavings; both kinds set bits alike.
#[test]
fn a_key_is_found_after_its_insert_is_published() {
    check(&[CLASSIC], |filter| {
        let published = Arc::new(AtomicBool::new(false));
        let racer = insert_elsewhere(&filter, "key");
        let publisher = thread::spawn({
            let (filter, published) = (filter.clone(), published.clone());
            move || {
                filter.insert("key").unwrap();
                published.store(true, Ordering::Release);
            }
        });
        if published.load(Ordering::Acquire) {
            assert!(filter.contains("key") && filter.snapshot().unwrap().contains("key"));
        }
        racer.join().unwrap();
        publisher.join().unwrap();
    });
}
