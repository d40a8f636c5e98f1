use std::collections::HashMap;

use bloomwire::{Error, Kind, Sizing};

use crate::*;

fn stashed(filter: &Filter) -> u8 {
    filter.payload()[0]
}

/// Inserts `from`, `from + 1` and so on, and gives the first key that finds no room.
fn fill(filter: &mut Filter, from: u64) -> u64 {
    (from..).find(|&key| filter.insert(key).is_err()).unwrap()
}

#[test]
fn plans_take_a_quarter_of_a_counting_filter_at_any_size() {
    for keys in [
        10_000,
        16_385,
        65_537,
        1_000_000,
        123_456_789,
        1_000_000_000,
    ] {
        for (rate, most_bits) in [(0.01, 10.0), (0.001, 13.5)] {
            let geometry = plan(Kind::Cuckoo, keys, rate).unwrap();
            assert!(
                geometry.bytes() as f64 * 8.0 <= most_bits * keys as f64,
                "{geometry:?}"
            );
            assert!(geometry.rate_at(keys) <= rate);
        }
    }
}

#[test]
fn plans_never_change() {
    let shape =
        |keys, rate| plan(Kind::Cuckoo, keys, rate).map(|plan| (plan.cells(), plan.hashes()));
    assert_eq!(shape(1, 0.01), Ok((9, 5)));
    assert_eq!(shape(10_000, 0.01), Ok((10_844, 7)));
    assert_eq!(shape(1_000_000, 0.001), Ok((1_065_834, 10)));
    // Short fingerprints would crowd the stash of so large a table.
    assert_eq!(shape(1_000_000, 0.1).unwrap().1, 5);
    assert_eq!(shape(1_000_000_000, 0.1).unwrap().1, 7);
    assert_eq!(shape(100_000_000_000, 0.01).unwrap().1, 8);
    // Two lengths of fingerprint can tie on the way to the best.
    let tiny = Sizing::new().kind(Kind::Cuckoo).bytes(104).rate(0.001);
    assert_eq!(
        tiny.plan().map(|plan| (plan.capacity(), plan.hashes())),
        Ok((14, 10))
    );
    assert_eq!(shape(1000, 1e-17), Err(Error::RateUnreachable));
    assert_eq!(shape(1 << 48, 0.01), Err(Error::TooLarge));
}

#[test]
fn any_two_of_keys_rate_and_size_give_the_third() {
    let cuckoo = Sizing::new().kind(Kind::Cuckoo);
    let planned = plan(Kind::Cuckoo, 20_000, 0.001).unwrap();
    let sized = cuckoo.bytes(planned.bytes());
    assert!((20_000..20_010).contains(&sized.rate(0.001).plan().unwrap().capacity()));
    assert_near(sized.keys(20_000).plan().unwrap().rate(), 0.00095, 0.00005);
    assert_eq!(
        cuckoo
            .keys(20_000)
            .bits_per_key(16.0)
            .plan()
            .unwrap()
            .hashes(),
        12
    );
    for impossible in [
        cuckoo.keys(20_000).bits_per_key(7.0),
        cuckoo.keys(20_000).bits_per_key(f64::NAN),
        cuckoo.rate(0.01).bytes(72),
        cuckoo.keys(100).rate(0.01).hashes(4),
        cuckoo.keys(100).rate(0.01).hashes(56),
        cuckoo.keys(100).rate(0.01).generations(2),
    ] {
        assert_eq!(
            impossible.plan(),
            Err(Error::InvalidGeometry),
            "{impossible:?}"
        );
    }
}

#[test]
fn the_planned_keys_fit_at_every_size() {
    for keys in (1..=1200).chain([4095, 4096, 10_000, 100_000]) {
        let rate = [0.1, 0.01, 0.001][keys as usize % 3];
        let own = keys << 20..(keys << 20) + keys;
        let filter = with_keys(empty(Kind::Cuckoo, keys, rate), own.clone());
        assert_holds(&filter, own);
        assert!(!filter.is_overfull() && stashed(&filter) <= 1, "{keys}");
        assert_eq!(filter.estimated_keys(), keys as f64);
    }
}

#[test]
fn the_rate_holds_when_full() {
    for rate in [0.1, 0.01, 0.001] {
        let filter = with_keys(empty(Kind::Cuckoo, 50_000, rate), 0..50_000);
        let expected = filter.estimated_rate();
        assert!(expected <= rate);
        assert_near(
            measured_rate(&filter, 500_000),
            expected,
            noise(expected, 500_000),
        );
    }
}

#[test]
fn it_agrees_with_an_exact_multiset_at_full_load() {
    // At 40 bits no two keys look alike, so counts are exact.
    for (keys, rate, steps) in [
        (5000, 0.03, 1_000_000),
        (50, 0.01, 200_000),
        (2000, 1e-12, 200_000),
    ] {
        let mut filter = empty(Kind::Cuckoo, keys, rate);
        let mut random = fastrand::Rng::with_seed(keys);
        let (mut held, mut counts) = (Vec::new(), HashMap::new());
        for step in 0..steps {
            if held.len() as u64 == keys {
                let key = held.swap_remove(random.usize(..held.len()));
                assert_eq!(filter.remove(key), Ok(true));
                if counts.remove(&key) == Some(2) {
                    counts.insert(key, 1);
                }
            }
            let key = match held.last() {
                Some(&last) if step % 50 == 0 && counts[&last] == 1 => last,
                _ => step,
            };
            let was_absent = !filter.contains(key);
            assert_eq!(filter.insert(key), Ok(was_absent));
            held.push(key);
            *counts.entry(key).or_insert(0) += 1;
            if step % 20_000 == 0 {
                for (&key, &count) in &counts {
                    let found = filter.count(key).unwrap();
                    assert!(found == count || found > count && rate > 1e-9);
                }
            }
        }
        held.iter()
            .for_each(|&key| assert_eq!(filter.remove(key), Ok(true)));
        assert_eq!(filter, empty(Kind::Cuckoo, keys, rate));
    }
}

#[test]
fn an_insert_without_room_changes_no_byte() {
    for (slots, bits) in [(5, 1), (64, 7), (3000, 26), (500, 27), (100, 55)] {
        let mut filter = sized(Kind::Cuckoo, slots, bits);
        let refused = fill(&mut filter, 0);
        assert!(refused as f64 > 0.94 * slots as f64 && stashed(&filter) == 7);
        let before = filter.clone();
        let error = filter.insert(refused).unwrap_err();
        assert!(error == Error::Full || bits == 1 && error == Error::TooManyCopies);
        assert_eq!(filter, before);
        assert_holds(&filter, 0..refused);

        let mut batch = sized(Kind::Cuckoo, slots, bits);
        assert_eq!(
            batch.insert_batch(&Vec::from_iter(0..2 * slots + 8)),
            Err(error)
        );
        assert_eq!(batch, before);
    }
}

#[test]
fn stashed_keys_can_be_removed_or_make_way() {
    let mut filter = sized(Kind::Cuckoo, 200, 30);
    let end = fill(&mut filter, 0);
    let in_stash = |filter: &Filter, key: u64| {
        let digest = filter.hasher().digest(key).unwrap().to_bytes();
        filter.payload()[8..64].chunks(8).any(|word| word == digest)
    };
    let (stash, table): (Vec<u64>, Vec<u64>) = (0..end).partition(|&key| in_stash(&filter, key));

    let mut emptied = filter.clone();
    for &key in &stash {
        assert_eq!(
            (emptied.remove(key), emptied.contains(key)),
            (Ok(true), false)
        );
    }
    assert_eq!(emptied.payload()[8..64], [0; 56]);

    // A fifth copy can only go to the stash, where another key must give up its place.
    table
        .iter()
        .for_each(|&key| assert_eq!(filter.remove(key), Ok(true)));
    filter.insert_batch(&["hot"; 5]).unwrap();
    assert_eq!(filter.count("hot"), Ok(5));
    assert!(!in_stash(&filter, stash[0]) && stash.iter().all(|&key| filter.contains(key)));
}

#[test]
fn copies_are_counted_up_to_five() {
    let mut filter = with_keys(empty(Kind::Cuckoo, 1000, 1e-6), 0..500);
    assert_eq!(filter.insert_batch(&["a"; 1000]), Err(Error::TooManyCopies));
    for copies in (1..=5).rev() {
        assert_eq!(
            (filter.count("a"), filter.contains("a")),
            (Ok(copies), true)
        );
        assert_eq!(filter.remove("a"), Ok(true));
    }
    let before = filter.clone();
    assert_eq!(filter.remove("a"), Ok(false));
    assert_eq!(filter, before);
    assert_holds(&filter, 0..500);
}

#[test]
fn different_keys_that_look_alike_share_the_stash_safely() {
    let alike = Vec::from_iter((0..11).map(|low| digest(1 << 63 | 1 << 30 | low)));
    for first in 0..alike.len() {
        let mut filter = empty(Kind::Cuckoo, 100, 0.01);
        filter.insert_batch(&alike).unwrap();
        assert_eq!(stashed(&filter), 7);
        let mut left = alike.clone();
        left.rotate_left(first);
        while let Some(digest) = left.pop() {
            assert_eq!(filter.remove(digest), Ok(true));
            assert!(left.iter().all(|&other| filter.contains(other)));
        }
        assert_eq!(filter, empty(Kind::Cuckoo, 100, 0.01));
    }
}

#[test]
fn no_payload_makes_a_call_panic_or_half_done() {
    let geometry = *sized(Kind::Cuckoo, 6, 3).geometry();
    let mut random = fastrand::Rng::with_seed(7);
    let mut payload = vec![0; geometry.bytes() as usize];
    for (at, value) in [(0, 8), (8, 1), (63, 1)] {
        payload[at] = value;
        let view = Filter::view_payload(geometry, xxh3(), &payload);
        assert_eq!(view.unwrap_err(), Error::Malformed);
        payload[at] = 0;
    }
    let mut malformed = 0;
    for _ in 0..30 {
        random.fill(&mut payload);
        payload[0] = 7;
        let view = Filter::view_payload(geometry, xxh3(), &payload);
        let mut filter = view.unwrap().to_heap().unwrap();
        for key in 0..3 {
            let before = filter.clone();
            match filter.insert(key) {
                Ok(_) => assert_eq!(filter.remove(key), Ok(true)),
                Err(error) => {
                    assert_eq!(filter, before);
                    malformed += u32::from(error == Error::Malformed);
                }
            }
        }
    }
    assert!(malformed > 0);
}

/// The counts and CRCs are from `tests/reference/cuckoo.py`.
#[test]
fn a_full_table_has_the_references_bytes() {
    for (slots, bits, refused, crc) in [(300, 5, 298, 0xb3aa_deee), (700, 30, 680, 0xf1fc_45ee)] {
        let mut filter = sized(Kind::Cuckoo, slots, bits);
        let first = (1..).find(|&key| filter.insert(digest(spread(key))).is_err());
        assert_eq!(
            (first, crc32fast::hash(filter.payload())),
            (Some(refused), crc)
        );
    }
}

/// A filter whose slots of 16 bits hold these entries, with an empty stash.
fn holding(entries: &[u16]) -> Filter {
    let geometry = Geometry::new(Kind::Cuckoo, entries.len() as u64, 14, 0, 0, 0.0).unwrap();
    let mut payload = vec![0; 64];
    payload.extend(entries.iter().flat_map(|entry| entry.to_le_bytes()));
    payload.resize(geometry.bytes() as usize, 0);
    let view = Filter::view_payload(geometry, xxh3(), &payload);
    view.unwrap().to_heap().unwrap()
}

/// The reference comes to these two slots at its 16,384th look and the next, and not before.
#[test]
fn a_search_ends_after_its_last_look() {
    for (free, in_stash) in [(38_320, 0), (38_321, 1)] {
        let mut entries = Vec::from_iter((0..60_000).map(|slot| (spread(slot) >> 48) as u16 | 4));
        entries[free] = 0;
        let mut filter = holding(&entries);
        assert_eq!(filter.insert(digest(spread(1))), Ok(true));
        assert_eq!(stashed(&filter), in_stash);
    }
}

#[test]
fn a_key_is_found_in_any_of_its_slots_and_in_several() {
    let mut filter = holding(&[0; 40]);
    filter.insert_batch(&[7; 4]).unwrap();
    let table = filter.payload()[64..].as_chunks().0[..40].iter();
    let all: Vec<u16> = table.copied().map(u16::from_le_bytes).collect();
    for kept in 0..16u32 {
        // An entry ends with the number of its slot among the key's four.
        let keep = |&entry: &u16| entry * (kept >> (entry % 4) & 1) as u16;
        let filter = holding(&Vec::from_iter(all.iter().map(keep)));
        assert_eq!(filter.count(7), Ok(kept.count_ones()));
        assert_eq!(filter.contains(7), kept != 0);
    }
}

#[test]
fn a_fifth_copy_with_no_room_is_too_many_and_not_full() {
    let mut filter = sized(Kind::Cuckoo, 50, 30);
    filter.insert_batch(&["hot"; 4]).unwrap();
    let refused = fill(&mut filter, 0);
    assert_eq!(filter.insert(refused), Err(Error::Full));
    assert_eq!(filter.insert("hot"), Err(Error::TooManyCopies));
}

#[test]
fn one_key_past_the_capacity_is_overfull() {
    let mut filter = empty(Kind::Cuckoo, 100, 0.01);
    for keys in 1..103 {
        filter.insert(keys).unwrap();
        assert_eq!(filter.is_overfull(), keys > 100);
    }
}

#[test]
fn the_least_rate_is_that_of_colliding_digests() {
    let geometry = Geometry::new(Kind::Cuckoo, 1 << 40, 55, 0, 0, 0.0).unwrap();
    assert_near(geometry.rate_at(1) * 2f64.powi(63), 1.0, 1e-6);
}

/// Only the pages of these few keys are touched.
#[test]
#[cfg(target_pointer_width = "64")]
fn a_batch_finds_its_keys_past_two_to_the_32_slots() {
    let filter = with_keys(sized(Kind::Cuckoo, (1 << 32) + 1000, 1), 0..4);
    let mut results = [false; 64];
    filter
        .contains_batch(&[0, 1, 2, 3].repeat(16), &mut results)
        .unwrap();
    assert_eq!(results, [true; 64]);
}
