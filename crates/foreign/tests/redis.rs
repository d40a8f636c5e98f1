//! The operations behind RedisBloom's commands.

mod common;

use bloomwire_foreign::Error;
use bloomwire_foreign::redis::{Filter, Layout, Options};

fn reserve(rate: f64, capacity: u64, expansion: u32) -> Filter {
    let mut options = Options::default();
    (options.rate, options.capacity, options.expansion) = (rate, capacity, expansion);
    Filter::new(Layout::new(options).unwrap()).unwrap()
}

#[test]
fn the_figures_are_those_that_bf_info_gave() {
    for (name, figures) in [
        ("scaling", (1000, 1480, 1, 998, Some(2))),
        ("nonscaling", (1000, 1296, 1, 998, None)),
        ("default-grown", (1500, 2976, 4, 996, Some(2))),
        ("expansion4", (1050, 2632, 3, 998, Some(4))),
        ("unicode", (250, 448, 1, 205, Some(2))),
    ] {
        let dump = common::read(&format!("redis/{name}.scandump"));
        let length = u64::from_le_bytes(dump[8..16].try_into().unwrap()) as usize;
        let info = Layout::from_header(&dump[16..16 + length]).unwrap();
        assert_eq!(
            (
                info.capacity(),
                info.size(),
                info.layers(),
                info.items(),
                info.expansion()
            ),
            figures
        );
    }
}

#[test]
fn a_refused_insert_changes_nothing() {
    for (expansion, error) in [(0, Error::Full), (2, Error::OutOfMemory(64 + 16))] {
        let mut filter = reserve(0.001, 2, expansion);
        assert_eq!(
            [b"a", b"b", b"a"].map(|key| filter.insert(key).unwrap()),
            [true, true, false]
        );
        let before = filter.clone();
        assert_eq!(filter.insert_within(b"c", |_| false), Err(error));
        assert_eq!(filter, before);
    }
}

#[test]
fn growth_ends_with_an_error_when_the_rate_runs_out() {
    let mut filter = reserve(1e-300, 1, 1);
    let error = (0_u32..1000).find_map(|key| filter.insert(&key.to_le_bytes()).err());
    assert!(error.unwrap().to_string().contains("too small"));
    assert_eq!(
        Layout::from_header(&filter.layout().to_header()).as_ref(),
        Ok(filter.layout())
    );
}

#[test]
fn a_large_layer_is_dumped_in_chunks_of_16_mib() {
    let mut filter = reserve(0.01, 13_000_000, 2);
    (0_u32..1000).for_each(|key| assert!(filter.insert(&key.to_le_bytes()).unwrap()));
    let ends: Vec<i64> = filter.chunks().map(|(iterator, _)| iterator).collect();
    assert_eq!(
        ends,
        [1 + (16 << 20), 1 + filter.layout().size() as i64 - 96]
    );
    let mut copy = Filter::new(filter.layout().clone()).unwrap();
    filter
        .chunks()
        .for_each(|(iterator, data)| copy.load_chunk(iterator, data).unwrap());
    assert_eq!(copy, filter);
}

#[test]
fn a_misplaced_chunk_is_refused() {
    let mut filter = reserve(0.001, 2, 0);
    let before = filter.clone();
    assert_eq!(filter.load_chunk(999, b"abc"), Err(Error::ChunkOutside));
    assert_eq!(
        filter.load_chunk(i64::MAX, b"abc"),
        Err(Error::ChunkOutside)
    );
    assert_eq!(
        filter.load_chunk(10, b"abcdefghi"),
        Err(Error::ChunkTooLong)
    );
    for iterator in [i64::MIN, 0, 1, 3] {
        assert!(matches!(
            filter.load_chunk(iterator, b"abc"),
            Err(Error::Malformed(_))
        ));
    }
    assert_eq!(filter, before);
    assert_eq!(
        [i64::MIN, 0, 9, i64::MAX].map(|iterator| filter.chunk(iterator)),
        [None; 4]
    );
}
