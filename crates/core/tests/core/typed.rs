use std::borrow::Cow;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use bloomwire::hash::{AnyHash, HashType, Mix64, SipHash13, Xxh3};
use bloomwire::kinds::{self, Blocked, Classic, KindType};
use bloomwire::{Ability, Error, Guard, Key, Typed};

use crate::*;

fn assert_like_the_dynamic_filter<K: kinds::Insert, H: HashType>() {
    let mut typed = Typed::<K, H>::new(300, 0.01).unwrap();
    let mut dynamic = Filter::create(*typed.geometry(), *typed.hasher()).unwrap();
    for key in (0..200).chain(150..250) {
        assert_eq!(typed.insert(key), dynamic.insert(key));
    }
    let file = dynamic.to_bytes().unwrap();
    assert_eq!(typed.to_bytes().unwrap(), file);

    let view = Typed::<K, H>::view(&file, None).unwrap();
    let read = |offset: u64, buffer: &mut [u8]| {
        buffer.copy_from_slice(&file[offset as usize..][..buffer.len()]);
        Ok(())
    };
    let mut external = Typed::<K, H>::external(read, None).unwrap();
    for key in 0..2000 {
        let answer = dynamic.contains(key);
        assert_eq!(
            (view.contains(key), external.contains(key)),
            (answer, Ok(answer))
        );
    }
    let address = typed.payload().as_ptr();
    let again = typed.into_dynamic().into_typed::<K, H>().unwrap();
    assert_eq!((again.payload().as_ptr(), again == view), (address, true));
    assert_eq!(Guard::new(again).get(7, Some), Some(7));
}

#[test]
fn typed_filters_give_the_same_bytes_and_answers() {
    assert_like_the_dynamic_filter::<Blocked, SipHash13>();
    assert_like_the_dynamic_filter::<Blocked, Mix64>();
    assert_like_the_dynamic_filter::<Classic, Xxh3>();
    assert_like_the_dynamic_filter::<kinds::Counting, Mix64>();
    assert_like_the_dynamic_filter::<kinds::Scalable, Xxh3>();
    assert_like_the_dynamic_filter::<kinds::Window, AnyHash>();
    assert_like_the_dynamic_filter::<kinds::AnyKind, Mix64>();
}

fn refusals<K: KindType, H: HashType>(filter: &Filter) -> [Error; 4] {
    let (file, geometry, hasher) = (
        filter.to_bytes().unwrap(),
        *filter.geometry(),
        *filter.hasher(),
    );
    [
        Typed::<K, H>::view(&file, None).unwrap_err(),
        Typed::<K, H>::create(geometry, hasher).unwrap_err(),
        Typed::<K, H>::resume(&mut file.clone(), None).unwrap_err(),
        filter.clone().into_typed::<K, H>().unwrap_err(),
    ]
}

#[test]
fn another_kind_or_hash_is_an_error_that_names_both() {
    let filter = empty(Kind::Classic, 10, 0.01);
    for error in refusals::<Blocked, Xxh3>(&filter) {
        assert_eq!(error.to_string(), "the filter is classic, not blocked");
    }
    for error in refusals::<Classic, Mix64>(&filter) {
        assert_eq!(error.to_string(), "the filter's hash is xxh3, not mix64");
    }
}

#[test]
fn a_kind_does_just_what_it_says_that_it_supports() {
    for kind in kinds_with(Ability::Insert) {
        let sizing = bloomwire::Sizing::new().kind(kind).keys(1000).rate(0.01);
        let geometry = sizing.removable(kind.supports(Ability::Remove)).plan();
        let other = Filter::create(geometry.unwrap(), xxh3()).unwrap();
        let mut filter = other.clone();
        let shared = bloomwire::Concurrent::create(*other.geometry(), xxh3());
        for (ability, outcome) in [
            (Ability::Insert, filter.insert(1).map(drop)),
            (Ability::Remove, filter.count(1).map(drop)),
            (Ability::Remove, filter.remove(1).map(drop)),
            (Ability::Merge, filter.union(&other)),
            (Ability::Merge, filter.intersect(&other)),
            (Ability::Merge, filter.estimated_union(&other).map(drop)),
            (Ability::Fold, filter.fold_to(256)),
            (Ability::Fold, filter.fold(0.1)),
            (Ability::Turn, filter.turn()),
            (Ability::Share, shared.map(drop)),
            (Ability::Expire, filter.start_clock(5, 0)),
            (Ability::Expire, filter.advance(9).map(drop)),
        ] {
            let expected = kind
                .supports(ability)
                .then_some(())
                .ok_or(Error::Unsupported);
            assert_eq!(outcome, expected, "{ability} on {kind}");
        }
        assert_eq!(Kind::from_name(&kind.name().to_uppercase()), Some(kind));
    }
}

#[test]
fn a_planned_filter_is_the_filter_that_plan_gives() {
    type Seen = bloomwire::planned!(Counting, SipHash13, 500, 0.01);
    let secret = Hasher::default().with_secret(&SECRET).unwrap();
    let mut seen = Seen::new();
    for hasher in [Hasher::default(), secret] {
        let filter = Filter::create(plan(Kind::Counting, 500, 0.01).unwrap(), hasher).unwrap();
        seen.insert_batch(&[1, 2, 3]).unwrap();
        assert_eq!(
            (seen.insert(3), seen.remove(3), seen.contains(3)),
            (Ok(false), Ok(true), true)
        );
        assert_eq!(seen.filter().into_dynamic(), with_keys(filter, 1..4));
        seen.clear();
        assert!(!seen.contains(1));
        seen.insert(1).unwrap();
        seen.reset(secret).unwrap();
    }
    assert!(matches!(seen.reset(xxh3()), Err(Error::WrongHash { .. })));
}

#[test]
fn iterators_insert_what_a_batch_does() {
    for count in [0, 1, 31, 32, 33, 4096, 10_000] {
        let built = Filter::from_keys(0..count, 0.01).unwrap();
        let mut extended = Filter::new(count.into(), 0.01).unwrap();
        assert_eq!(built, with_keys(extended.clone(), 0..count.into()));
        extended.extend((0..2 * count).filter(|&key: &u32| key < count));
        assert_eq!(built, extended);
    }
    let mut filter = Typed::<Blocked, Mix64>::new(100, 1e-3).unwrap();
    let keys = (0..100).map(|i| {
        if i == 70 {
            "short".into()
        } else {
            format!("id{i:06}")
        }
    });
    assert_eq!(filter.try_extend(keys), Err(Error::KeyLength));
    assert!((0..100).all(|i| filter.contains(format!("id{i:06}")) == (i < 70)));
}

#[test]
fn each_type_of_key_has_its_stated_bytes() {
    fn bytes(key: impl Key) -> Vec<u8> {
        key.key_bytes().as_ref().to_vec()
    }
    assert_eq!(
        [
            bytes(Box::<str>::from("a")),
            bytes(Cow::from("a")),
            bytes(Cow::from(&b"a"[..]))
        ],
        [b"a"; 3]
    );
    assert_eq!(
        [
            bytes(u128::from(u64::MAX)),
            bytes(-1i128),
            bytes(i128::from(u64::MAX))
        ],
        [[0xff; 8]; 3]
    );
    assert_eq!(bytes(1u128 << 64), (1u128 << 64).to_le_bytes());
    assert_eq!(bytes(i128::from(i64::MIN) - 1).len(), 16);
    let (v4, v6) = (Ipv4Addr::new(192, 0, 2, 1), Ipv6Addr::LOCALHOST);
    assert_eq!([bytes(v4), bytes(IpAddr::V4(v4))], [[192, 0, 2, 1]; 2]);
    assert_eq!([bytes(v6), bytes(IpAddr::V6(v6))], [1u128.to_be_bytes(); 2]);
    assert_eq!(bytes(uuid::Uuid::from_u128(1)), 1u128.to_be_bytes());
    assert_eq!(bytes(heapless::String::<4>::try_from("ab").unwrap()), b"ab");
    assert_eq!(
        bytes(heapless::Vec::<u8, 4>::from_slice(b"ab").unwrap()),
        b"ab"
    );
}

#[test]
fn a_heapless_vector_is_a_storage() {
    let geometry = plan(Kind::Scalable, 64, 0.01).unwrap();
    let dirty = heapless::Vec::<u8, 2000>::from_slice(&[0xff; 300]).unwrap();
    let mut filter = Filter::in_storage(geometry, xxh3(), dirty).unwrap();
    filter.extend(0..300);
    assert_eq!(filter, with_keys(empty(Kind::Scalable, 64, 0.01), 0..300));
    assert_eq!(filter.try_extend(0..10_000), Err(Error::Full));
    let small = Filter::in_storage(geometry, xxh3(), heapless::Vec::<u8, 8>::new());
    assert_eq!(small.unwrap_err(), Error::BufferTooSmall);
}

#[test]
fn serde_carries_the_file_and_checks_it() {
    let filter = with_keys(empty(Kind::Classic, 10, 0.01), 0..10);
    let (json, mut file) = (
        serde_json::to_value(&filter).unwrap(),
        filter.to_bytes().unwrap(),
    );
    assert_eq!(json, serde_json::json!(file));
    assert_eq!(serde_json::from_value::<Filter>(json).unwrap(), filter);
    file[64] ^= 1;
    let error = serde_json::from_value::<Filter>(serde_json::json!(file)).unwrap_err();
    assert_eq!(error.to_string(), Error::PayloadChecksum.to_string());
}
