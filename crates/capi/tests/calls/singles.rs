//! Single calls, which a handle may fuse for its hash and kernel.

use bloomwire::{Digest, Kernel, Sizing};

use crate::*;

#[test]
fn every_hash_kernel_and_hash_count_answers_as_the_core_does() {
    for &function in HashFunction::ALL {
        for (hashes, seed) in [(4, 0), (8, 0), (8, 7), (16, 0)] {
            for kernel in Kernel::available() {
                let sizing = Sizing::new().kind(Kind::Blocked).keys(99).rate(0.1);
                let hasher = Hasher::new(function).with_seed(seed);
                let mut filter =
                    Filter::create(sizing.hashes(hashes).plan().unwrap(), hasher).unwrap();
                let mut handle = Handle::copy_of(&filter);
                assert_eq!(
                    c!(bloomwire_set_kernel(
                        &mut handle.0,
                        kernel.c_name().as_ptr()
                    )),
                    0
                );
                let status = |answer: bloomwire::Result<bool>| {
                    answer.map_or_else(bloomwire::Error::code, i32::from)
                };
                for key in (0..50).chain(40..60) {
                    assert_eq!(
                        handle.insert(key),
                        status(filter.insert(key).map(|new| !new))
                    );
                    let text = vec![key as u8; key as usize % 12];
                    let known = hasher.digest(&text).map(|digest| filter.contains(digest));
                    assert_eq!(
                        c!(bloomwire_contains(&handle.0, data(&text), text.len())),
                        status(known)
                    );
                    assert_eq!(
                        c!(bloomwire_insert(&mut handle.0, data(&text), text.len())),
                        status(known)
                    );
                    let _ = filter.insert(&text);
                }
                handle.assert_equals(&filter);
                handle.assert_answers_like(&filter);
            }
        }
    }
}

#[test]
fn a_secret_a_length_rule_and_a_view_keep_their_meaning() {
    let filter = built(
        Kind::Blocked,
        Hasher::default().with_secret(&SECRET).unwrap(),
        0..50,
    );
    let file = filter.to_bytes().unwrap();
    let mut view = open!(bloomwire_view(data(&file), file.len(), SECRET.as_ptr())).unwrap();
    view.assert_answers_like(&filter);
    assert_eq!(view.insert(77), BLOOMWIRE_ERROR_READ_ONLY);
    assert_eq!(
        c!(bloomwire_insert(&mut view.0, null(), 0)),
        BLOOMWIRE_ERROR_READ_ONLY
    );

    let folded = built(
        Kind::Blocked,
        Hasher::default().with_ignore_case(true),
        0..0,
    );
    assert_eq!(
        Handle::copy_of(&folded).insert(1),
        BLOOMWIRE_ERROR_INTEGER_AS_TEXT
    );
}

#[test]
fn digests_are_counted_and_removed() {
    let filter = sample(Kind::Counting);
    let (mut handle, digest): (_, Digest) =
        (Handle::copy_of(&filter), filter.hasher().digest(7).unwrap());
    assert_eq!(
        output!(bloomwire_count_digest(&handle.0, digest.into())),
        Ok(1)
    );
    assert_eq!(
        c!(bloomwire_remove_digest(&mut handle.0, digest.into())),
        BLOOMWIRE_MAYBE
    );
    assert_eq!(handle.contains(7), BLOOMWIRE_ABSENT);
}

#[test]
fn a_timed_filter_follows_its_clock() {
    let mut handle = Handle::copy_of(&sample(Kind::Timed));
    assert_eq!(
        c!(bloomwire_advance(&mut handle.0, 1)),
        BLOOMWIRE_ERROR_NO_CLOCK
    );
    assert_eq!(c!(bloomwire_start_clock(&mut handle.0, 10, 100)), 0);
    let at = |now| {
        c!(bloomwire_contains_at(
            &handle.0,
            data(&7u64.to_le_bytes()),
            8,
            now
        ))
    };
    assert_eq!([at(119), at(120)], [BLOOMWIRE_MAYBE, BLOOMWIRE_ABSENT]);
    assert_eq!(
        [120, 119].map(|now| c!(bloomwire_advance(&mut handle.0, now))),
        [1, 0]
    );
    let clock: bloomwire_clock = output!(bloomwire_get_clock(&handle.0)).unwrap();
    assert_eq!(
        (clock.duration, clock.now, handle.contains(7)),
        (10, 120, BLOOMWIRE_ABSENT)
    );
}

#[test]
fn a_prefix_rule_keeps_its_meaning() {
    let hasher = Hasher::default().with_prefix(2);
    let mut filter = Filter::create(plan(Kind::Blocked, 100, 0.01).unwrap(), hasher).unwrap();
    let mut handle = Handle::copy_of(&filter);
    filter.insert("abc").unwrap();
    assert_eq!(c!(bloomwire_insert(&mut handle.0, data(b"abd"), 3)), 0);
    assert_eq!(c!(bloomwire_contains(&handle.0, data(b"abe"), 3)), 1);
    handle.assert_equals(&filter);
}
