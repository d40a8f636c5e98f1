//! Ceilings, buffers, repeats, crafted keys and forged payloads.

use bloomwire::{Error, External, Filter};

use super::{assert_opens, elastic, held, planned};
use crate::{assert_holds, digest, spread, with_keys, xxh3};

const CEILING: u64 = 1 << 32;

#[test]
fn past_the_ceiling_an_insert_is_an_error_and_no_key_is_lost() {
    for ceiling in [1, 2, 128, 129, 5000] {
        let mut filter = with_keys(elastic(1e-6, ceiling, false), 0..ceiling);
        let full = filter.clone();
        assert_eq!(
            (filter.insert(ceiling), filter.insert(0)),
            (Err(Error::Full), Ok(false))
        );
        assert!(filter == full);
        assert_holds(&filter, 0..ceiling);
    }
}

#[test]
fn in_a_buffer_it_grows_until_that_is_full() {
    for len in (232..40_000).step_by(997) {
        let (geometry, mut buffer) = (planned(0.01, CEILING, true), vec![0xa5; len]);
        let mut filter = Filter::init(geometry, xxh3(), &mut buffer).unwrap();
        let keys = (0..)
            .find(|&key: &u64| filter.insert(key).is_err())
            .unwrap();
        assert_eq!(filter.insert(keys), Err(Error::Full));
        let on_heap = with_keys(elastic(0.01, CEILING, true), 0..keys);
        assert!(filter == on_heap && filter.payload().len() > len * 8 / 10);
        assert_eq!(filter.union(&on_heap), Err(Error::Full));
        assert!(filter == on_heap);
        filter.fold(0.01).unwrap();
        assert_holds(&filter, 0..keys);
    }
}

/// `bloomwire plan --lang c` sizes a buffer so.
#[test]
fn a_buffer_needs_32_spare_bytes_for_each_bit_of_a_fingerprint() {
    for (keys, list) in [1, 129, 300, 513, 1000, 4097, 6000]
        .into_iter()
        .flat_map(|keys| (0..10).map(move |list| (keys, list << 32)))
    {
        for (rate, ceiling) in [(0.3, keys), (0.01, keys), (1e-9, CEILING)] {
            let geometry = planned(rate, ceiling, false);
            let len = geometry.bytes_at(keys) + 32 * u64::from(geometry.hashes());
            let mut buffer = vec![0; len as usize];
            let mut filter = Filter::init(geometry, xxh3(), &mut buffer).unwrap();
            assert_eq!(
                filter.try_extend(list..list + keys),
                Ok(()),
                "{keys} at {rate}"
            );
        }
    }
}

#[test]
fn a_key_inserted_a_million_times_is_counted_in_a_few_bytes() {
    let before = with_keys(elastic(0.01, 10, true), 0..3);
    let mut filter = before.clone();
    filter.insert_batch(&vec![7u64; 1_000_000]).unwrap();
    assert_eq!(
        (filter.count(7), filter.payload().len()),
        (Ok(1_000_000), 232)
    );
    (1..1_000_000).for_each(|_| assert_eq!(filter.remove(7), Ok(true)));
    assert!(filter.contains(7));
    assert_eq!((filter.remove(7), filter.remove(7)), (Ok(true), Ok(false)));
    assert!(filter == before);
}

#[test]
fn a_count_that_overflows_sticks() {
    let mut filter = with_keys(elastic(0.01, CEILING, true), 0..500);
    for doublings in 1..=33 {
        filter.union(&filter.clone()).unwrap();
        assert_eq!(
            filter.count(499),
            Ok(u32::try_from(1u64 << doublings).unwrap_or(u32::MAX))
        );
        assert_opens(&filter);
    }
    let stuck = filter.clone();
    assert_eq!((filter.remove(3), filter.insert(4)), (Ok(true), Ok(false)));
    assert!(filter == stuck);
}

#[test]
fn crafted_keys_fit_in_little_room_or_are_refused() {
    let one_home = |key: u64| spread(key) >> 20;
    let last_home = |key: u64| !(spread(key) >> 20);
    let one_region = |key: u64| spread(key) >> 2;
    let sorted = |key: u64| key * (u64::MAX / 50_000);
    for craft in [one_home, last_home, one_region, sorted] {
        let (mut filter, mut taken) = (elastic(0.01, CEILING, true), Vec::new());
        for key in (0..20_000).map(|key| digest(craft(key))) {
            match filter.insert(key) {
                Ok(_) => taken.push(key),
                Err(error) => assert_eq!(error, Error::Crowded),
            }
        }
        let mut again = elastic(0.01, CEILING, true);
        again.insert_batch(&taken).unwrap();
        assert!(taken.len() >= 255 && filter == again);
        assert!(filter.payload().len() as u64 <= 2 * filter.geometry().bytes_at(held(&filter)));
        assert_opens(&filter);
        for key in taken {
            assert!(filter.contains(key) && filter.remove(key).unwrap());
        }
        assert!(filter == elastic(0.01, CEILING, true));
    }
}

#[test]
fn a_query_through_a_callback_makes_a_few_small_reads() {
    let filter = with_keys(elastic(0.01, 5000, true), 0..5000);
    let (file, reads) = (filter.to_bytes().unwrap(), std::cell::Cell::new(0));
    let read = |offset: u64, buffer: &mut [u8]| {
        reads.set(reads.get() + 1);
        buffer.copy_from_slice(&file[offset as usize..][..buffer.len()]);
        Ok(())
    };
    let mut external = External::open(read, None).unwrap();
    reads.set(0);
    (0..10_000).for_each(|key| assert_eq!(external.contains(key), Ok(filter.contains(key))));
    assert!(reads.get() <= 7 * 10_000, "{}", reads.get());
}

/// With no checksum in the way, any one bit of a payload gives an error or a working filter.
#[test]
fn a_forged_payload_is_refused_or_works() {
    let good = with_keys(with_keys(elastic(0.01, 4000, true), 0..250), 0..20);
    for bit in 0..good.payload().len() * 8 {
        let mut payload = good.payload().to_vec();
        payload[bit / 8] ^= 1 << (bit % 8);
        let Ok(view) = Filter::view_payload(*good.geometry(), xxh3(), &payload) else {
            continue;
        };
        let mut filter = view.to_heap().unwrap();
        for key in 240..270 {
            match filter.insert(key) {
                Ok(_) => assert!(filter.contains(key)),
                Err(error) => assert_eq!(error, Error::Malformed),
            }
        }
        let before = filter.clone();
        match filter.union(&view) {
            Ok(()) => assert_opens(&filter),
            Err(error) => assert!(error == Error::Malformed && filter == before),
        }
    }
}
