use bloomwire::{Error, Kind};

use crate::*;

#[test]
fn stuck_counters_protect_other_keys() {
    // With so few counters, the keys share most of them.
    let mut filter = sized(Kind::Counting, 5, 4);
    filter.insert("B").unwrap();
    (0..300).for_each(|_| assert!(filter.insert("A").is_ok()));
    assert_eq!(filter.count("A"), Ok(u32::MAX));
    (0..300).for_each(|_| assert_eq!(filter.remove("A"), Ok(true)));
    assert!(filter.contains("B"));
}

#[test]
fn counts_follow_inserts_removals_and_unions() {
    let mut filter = empty(Kind::Counting, 100, 1e-6);
    filter.insert_batch(&["a", "a", "a", "b"]).unwrap();
    assert_eq!(
        ["a", "b", "c"].map(|key| filter.count(key).unwrap()),
        [3, 1, 0]
    );
    filter.union(&filter.clone()).unwrap();
    assert_eq!(filter.count("a"), Ok(6));

    let before = filter.clone();
    assert_eq!(filter.remove("c"), Ok(false));
    assert_eq!(filter, before);
    for key in ["a"; 6].into_iter().chain(["b"; 2]) {
        assert_eq!(filter.remove(key), Ok(true));
    }
    assert_eq!(filter, empty(Kind::Counting, 100, 1e-6));
}

#[test]
fn the_export_is_the_classic_filter_of_the_keys_that_remain() {
    let mut counting = with_keys(empty(Kind::Counting, 5000, 0.01), 0..6000);
    (5000..6000).for_each(|key| assert_eq!(counting.remove(key), Ok(true)));
    let mut classic = with_keys(empty(Kind::Classic, 5000, 0.01), 0..5000);
    assert_eq!(classic.payload().len() * 4, counting.payload().len());
    assert_eq!(counting.to_classic_in(&mut [0xff; 7000]).unwrap(), classic);
    assert_eq!(
        counting.to_classic_in(&mut [0; 100]).unwrap_err(),
        Error::BufferTooSmall
    );

    counting.set_metadata(b"v2").unwrap();
    classic.set_metadata(b"v2").unwrap();
    assert_eq!(counting.to_classic().unwrap(), classic);
}
