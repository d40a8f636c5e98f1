use std::cell::Cell;
use std::sync::Mutex;

use bloomwire::{
    Error, External, Filter, Fixed, Geometry, Hasher, Header, Kind, bytes, fixed, plan,
};

use crate::*;

#[test]
fn every_storage_gives_the_same_file() {
    let keys: Vec<u64> = (0..300).collect();
    for kind in kinds_with(Ability::Insert) {
        let geometry = plan(kind, tight(kind, 100, 300), 0.01).unwrap();
        let mut heap = with_keys(Filter::create(geometry, xxh3()).unwrap(), 0..300);
        let mut fixed = bloomwire::advanced::fixed::<2000>(Ok(geometry), xxh3());
        let mut buffer = [0xff; 2001];
        let mut borrowed = Filter::init(geometry, xxh3(), &mut buffer[1..]).unwrap();
        fixed.insert_batch(&keys).unwrap();
        borrowed.insert_batch(&keys).unwrap();
        heap.set_metadata(b"list 7").unwrap();
        fixed.set_metadata(b"list 7").unwrap();
        borrowed.set_metadata(b"list 7").unwrap();
        assert_eq!(fixed.to_bytes(), heap.to_bytes());
        assert_eq!(borrowed.to_bytes(), heap.to_bytes());
        assert_eq!(heap.payload().as_ptr().addr() % 64, 0);
        assert_eq!(fixed.payload().as_ptr().addr() % 64, 0);

        assert_eq!(
            Filter::init(
                geometry,
                xxh3(),
                &mut buffer[..geometry.bytes() as usize - 1]
            )
            .unwrap_err(),
            Error::BufferTooSmall
        );
    }
}

#[test]
fn a_static_filter_is_sized_at_compile_time_and_can_load_a_file() {
    static SEEN: Mutex<Filter<Fixed<{ bytes!(1000, 0.01) }>>> = Mutex::new(fixed!(1000, 0.01));
    let mut seen = SEEN.lock().unwrap();
    assert_eq!(*seen, Filter::new(1000, 0.01).unwrap());
    assert_eq!(
        fixed!(Kind::Scalable, 10, 0.01),
        Filter::create(plan(Kind::Scalable, 10, 0.01).unwrap(), Hasher::default()).unwrap()
    );

    let saved = with_keys(empty(Kind::Window, 100, 0.01), 0..100);
    seen.copy_from(&saved).unwrap();
    assert_eq!(
        seen.copy_from(&empty(Kind::Classic, 9999, 0.01)),
        Err(Error::BufferTooSmall)
    );
    assert_eq!(*seen, saved);
}

#[test]
fn every_small_size_round_trips_at_any_alignment_with_trailing_bytes() {
    for cells in 1..=130 {
        for (kind, generations) in [(Kind::Classic, 0), (Kind::Counting, 0), (Kind::Window, 2)] {
            let geometry = Geometry::new(kind, cells, 3, generations, 9, 0.0).unwrap();
            let mut filter = with_keys(Filter::create(geometry, xxh3()).unwrap(), 0..9);
            filter.set_metadata(&vec![7; cells as usize - 1]).unwrap();
            let file = filter.to_bytes().unwrap();
            assert_eq!(
                (file.len(), Header::parse(&file).unwrap().file_len()),
                (filter.file_len(), file.len() as u64)
            );

            let flash = [&vec![0; cells as usize % 8][..], &file, &[0xff; 5]].concat();
            let view = Filter::view(&flash[cells as usize % 8..], None).unwrap();
            assert_eq!(view.to_bytes().unwrap(), file);
            assert!((0..99).all(|key| view.contains(key) == filter.contains(key)));
            assert_holds(&view, 0..9);
        }
    }
}

#[test]
fn a_filter_saves_page_by_page_and_resumes_in_place() {
    for kind in kinds_with(Ability::Insert) {
        for page in [1, 50, 64, 256] {
            let mut filter = with_keys(empty(kind, tight(kind, 100, 400), 0.01), 0..100);
            filter.set_metadata(b"boot 3").unwrap();
            let (mut memory, mut saved) = (vec![0xff; 5000], 0);
            while let written @ 1.. = filter.write_at(saved, &mut memory[saved..saved + page]) {
                saved += written;
            }
            assert_eq!(memory[..saved], filter.to_bytes().unwrap());

            let mut resumed = Filter::resume(&mut memory, None).unwrap();
            (100..400).for_each(|key| assert!(resumed.insert(key).is_ok()));
            assert_eq!(resumed, with_keys(filter, 100..400));
        }
    }
}

#[test]
fn a_heap_payload_starts_a_cache_line_as_it_grows_and_shrinks() {
    let mut growing = empty(Kind::Scalable, 64, 0.01);
    for key in 0..5000 {
        growing.insert(key).unwrap();
        assert_eq!(growing.payload().as_ptr().addr() % 64, 0);
    }
    let mut folded = empty(Kind::Classic, 5000, 0.01);
    folded.fold_to(1000).unwrap();
    assert_eq!(folded.payload().as_ptr().addr() % 64, 0);
}

#[test]
fn a_cleared_filter_is_a_new_one() {
    for kind in kinds_with(Ability::Insert) {
        let mut filter = with_keys(empty(kind, tight(kind, 64, 500), 0.01), 0..500);
        assert_eq!(filter.layers() > 1, kind == Kind::Scalable);
        filter.clear();
        assert_eq!(filter, empty(kind, tight(kind, 64, 500), 0.01));
    }
}

#[test]
fn metadata_has_a_limit() {
    let mut filter = empty(Kind::Classic, 1, 0.1);
    filter.set_metadata(&[1; 65_535]).unwrap();
    assert_eq!(
        filter.set_metadata(&[2; 65_536]),
        Err(Error::MetadataTooLong)
    );
    assert_eq!(
        Filter::view(&filter.to_bytes().unwrap(), None)
            .unwrap()
            .metadata(),
        [1; 65_535]
    );
    assert_eq!(
        fixed!(1, 0.1).set_metadata(&[2; 65_536]),
        Err(Error::MetadataTooLong)
    );
}

#[test]
fn a_bare_payload_is_queried_with_its_parameters() {
    for kind in kinds_with(Ability::Insert) {
        let filter = with_keys(empty(kind, 100, 0.01), 0..100);
        let view = |payload| Filter::view_payload(*filter.geometry(), xxh3(), payload);
        assert_eq!(view(filter.payload()).unwrap(), filter);
        assert_eq!(view(&filter.payload()[8..]).unwrap_err(), Error::Malformed);
        assert_eq!(view(&[]).unwrap_err(), Error::Malformed);
    }
}

#[test]
fn an_external_filter_answers_like_a_view_and_passes_on_failed_reads() {
    for kind in kinds_with(Ability::Insert) {
        let mut filter = with_keys(empty(kind, tight(kind, 100, 200), 0.01), 0..200);
        filter.set_metadata(b"in flash").unwrap();
        let (file, reads, broken) = (filter.to_bytes().unwrap(), Cell::new(0), Cell::new(false));
        let read = |offset: u64, buffer: &mut [u8]| {
            reads.set(reads.get() + 1);
            assert!((1..=64).contains(&buffer.len()));
            buffer.copy_from_slice(&file[offset as usize..][..buffer.len()]);
            if broken.get() {
                Err(Error::Io(5))
            } else {
                Ok(())
            }
        };
        let mut external = External::open(read, None).unwrap();
        assert_eq!(
            (external.geometry(), external.hasher()),
            (filter.geometry(), filter.hasher())
        );
        let mut start = [0; 5];
        assert_eq!(
            (external.read_metadata(&mut start), &start),
            (Ok(8), b"in fl")
        );
        reads.set(0);
        assert!((0..1000).all(|key| external.contains(key) == Ok(filter.contains(key))));
        assert_eq!(reads.get() == 1000, kind == Kind::Blocked);
        broken.set(true);
        assert!((0..1000).all(|key| external.contains(key) == Err(Error::Io(5))));
        assert_eq!(External::open(read, None).unwrap_err(), Error::Io(5));
    }
}

#[test]
fn an_array_of_just_the_payloads_size_is_enough() {
    use bloomwire::{Concurrent, FixedAtomic};
    const WORDS: usize = 64 / size_of::<usize>();
    let geometry = Geometry::new(Kind::Classic, 512, 3, 0, 0, 0.0).unwrap();
    let short = Some(Error::BufferTooSmall);
    assert_eq!(
        Concurrent::<FixedAtomic<WORDS>>::fixed(geometry, xxh3()).err(),
        None
    );
    assert_eq!(
        Concurrent::<FixedAtomic<{ WORDS - 1 }>>::fixed(geometry, xxh3()).err(),
        short
    );
    assert_eq!(bloomwire::advanced::fixed_bytes(Ok(geometry)), 64);
}
