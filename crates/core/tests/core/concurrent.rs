//! Real threads. `tests/loom.rs` checks the ordering guarantee over every interleaving.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::thread;

use bloomwire::{
    Concurrent, Error, Field, Filter, FixedAtomic, HashFunction, Hasher, Kind, bytes, plan,
};

use crate::*;

#[test]
fn threads_build_the_sequential_bytes_and_each_new_key_is_reported() {
    for kind in [Kind::Classic, Kind::Blocked] {
        let shared = Concurrent::create(plan(kind, 400_000, 1e-6).unwrap(), xxh3()).unwrap();
        let told_new: Vec<Vec<bool>> = thread::scope(|scope| {
            let threads = [(); 4].map(|()| {
                scope.spawn(|| (0..50_000).map(|key| shared.insert(key).unwrap()).collect())
            });
            shared
                .insert_batch(&(50_000..99_000).collect::<Vec<_>>())
                .unwrap();
            threads.map(|thread| thread.join().unwrap()).into()
        });
        assert!((0..50_000).all(|key| told_new.iter().any(|answers| answers[key])));
        assert_eq!(shared.insert(1), Ok(false));
        assert_eq!(
            shared.snapshot().unwrap(),
            with_keys(empty(kind, 400_000, 1e-6), 0..99_000)
        );

        let mut results = vec![false; 1000];
        shared
            .contains_batch(&(98_500..99_500).collect::<Vec<_>>(), &mut results)
            .unwrap();
        assert_eq!(results, [[true; 500], [false; 500]].concat());
        assert_eq!(
            shared.contains_batch(&[STRANGERS], &mut results),
            Err(Error::InvalidBatch)
        );
        assert_eq!(results, [true; 1000]);
    }
}

#[test]
fn a_filter_keeps_its_keys_wherever_the_allocator_puts_it() {
    let filters: Vec<_> = (1..200)
        .map(|keys| Concurrent::new(keys, 0.2).unwrap())
        .collect();
    for filter in filters {
        filter.insert_batch(&[1, 2, 3]).unwrap();
        assert_holds(&filter.snapshot().unwrap(), 1..4);
    }
}

#[test]
fn a_snapshot_taken_among_writers_is_a_whole_file_with_every_finished_key() {
    let (shared, finished) = (Concurrent::new(100_000, 0.01).unwrap(), AtomicU64::new(0));
    thread::scope(|scope| {
        scope.spawn(|| {
            for key in 0..100_000 {
                shared.insert(key).unwrap();
                finished.store(key + 1, Ordering::Release);
            }
        });
        for _ in 0..20 {
            let finished = finished.load(Ordering::Acquire);
            let file = shared.snapshot().unwrap().to_bytes().unwrap();
            assert_holds(&Filter::view(&file, None).unwrap(), 0..finished);
        }
    });
}

#[test]
fn it_works_without_a_heap_and_takes_in_a_saved_filter() {
    const WORDS: usize = bytes!(100, 0.01) / size_of::<usize>();
    static FIXED: Concurrent<FixedAtomic<WORDS>> = {
        let Ok(geometry) = plan(Kind::Blocked, 100, 0.01) else {
            panic!()
        };
        let Ok(filter) = Concurrent::fixed(geometry, Hasher::new(HashFunction::Xxh3)) else {
            panic!()
        };
        filter
    };
    let mut words = [const { AtomicUsize::new(!0) }; WORDS];
    let lent = Concurrent::init(*FIXED.geometry(), *FIXED.hasher(), &mut words).unwrap();
    let saved = with_keys(empty(Kind::Blocked, 100, 0.01), 0..50);
    lent.union(&saved).unwrap();
    (0..50).for_each(|key| assert!(FIXED.insert(key).is_ok()));
    assert_eq!(lent.snapshot_in(&mut [1; 200]).unwrap(), saved);
    assert_eq!(FIXED.snapshot_in(&mut [1; 200]).unwrap(), saved);

    assert_eq!(
        lent.union(&empty(Kind::Blocked, 999, 0.01)),
        Err(Error::Mismatch(Field::Size))
    );
    assert_eq!(
        Concurrent::init(*saved.geometry(), xxh3(), &mut words[1..]).unwrap_err(),
        Error::BufferTooSmall
    );
    assert_eq!(
        Concurrent::<FixedAtomic<1>>::fixed(*saved.geometry(), xxh3()).unwrap_err(),
        Error::BufferTooSmall
    );
    assert_eq!(
        Concurrent::create(plan(Kind::Counting, 1, 0.1).unwrap(), xxh3()).unwrap_err(),
        Error::Unsupported
    );
    assert!(
        Concurrent::create(*saved.geometry(), xxh3().with_key_length(2))
            .unwrap()
            .contains("wrong length")
    );
}

#[test]
fn batches_report_new_keys_until_the_rate_is_about_to_double() {
    for kind in kinds_with(Ability::Share) {
        let shared = Concurrent::create(plan(kind, 50_000, 0.01).unwrap(), xxh3()).unwrap();
        let mut new = [false; 4];
        shared
            .insert_batch_reporting(&[1, 2, 1, 3], &mut new)
            .unwrap();
        assert_eq!(new, [true, true, false, true]);
        let report = |keys: std::ops::Range<u64>| {
            let keys = Vec::from_iter(keys);
            shared.insert_batch_reporting(&keys, &mut vec![false; keys.len()])
        };
        assert_eq!(report(0..50_000), Ok(()));
        assert_eq!(report(50_000..500_000), Err(Error::Overfull));
        assert!(measured_rate(&shared.snapshot().unwrap(), 100_000) < 0.02);
    }
}
