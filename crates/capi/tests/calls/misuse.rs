use std::collections::HashSet;
use std::ffi::{CStr, c_char};

use crate::*;

fn text(pointer: *const c_char) -> &'static str {
    // SAFETY: the library's messages are static.
    unsafe { CStr::from_ptr(pointer) }.to_str().unwrap()
}

#[test]
fn a_null_freed_or_foreign_handle_is_an_error_and_never_absent() {
    let mut freed = Handle::copy_of(&sample(Kind::Counting));
    c!(bloomwire_free(&mut freed.0));
    let mut hasher: bloomwire_filter = zeroed();
    assert_eq!(
        c!(bloomwire_hasher_init((&raw mut hasher).cast(), null())),
        0
    );
    let misaligned = (&raw mut freed.0).wrapping_byte_add(1);
    for handle in [null_mut(), &raw mut freed.0, &raw mut hasher, misaligned] {
        let (keys, mut result) = (bloomwire_keys_u64(&1, 1), 0);
        for status in [
            c!(bloomwire_contains(handle, null(), 0)),
            c!(bloomwire_contains_prefix(handle, null(), 0)),
            c!(bloomwire_contains_digest(handle, zeroed())),
            c!(bloomwire_contains_batch(handle, &keys, &mut result)),
            c!(bloomwire_insert(handle, null(), 0)),
            c!(bloomwire_remove(handle, null(), 0)),
            c!(bloomwire_clear(handle)),
            c!(bloomwire_is_overfull(handle)),
        ] {
            assert_eq!(status, BLOOMWIRE_ERROR_INVALID_HANDLE);
        }
        assert_eq!((result, c!(bloomwire_file_len(handle))), (1, 0));
        c!(bloomwire_free(handle));
    }
    assert_eq!(
        c!(bloomwire_new(null_mut(), 1, 0.1)),
        BLOOMWIRE_ERROR_INVALID_HANDLE
    );
}

#[test]
fn null_is_the_empty_key_and_nothing_longer() {
    let mut handle = Handle::copy_of(&sample(Kind::Blocked));
    assert_eq!(
        c!(bloomwire_insert(&mut handle.0, null(), 0)),
        BLOOMWIRE_ABSENT
    );
    assert_eq!(
        c!(bloomwire_contains(&handle.0, data(b"x"), 0)),
        BLOOMWIRE_MAYBE
    );
    for status in [
        c!(bloomwire_contains(&handle.0, null(), 1)),
        c!(bloomwire_contains(&handle.0, data(b"x"), usize::MAX)),
        c!(bloomwire_insert(&mut handle.0, null(), 1)),
        c!(bloomwire_write(&handle.0, null_mut(), 999)),
        c!(bloomwire_estimated_keys(&handle.0, null_mut())),
        c!(bloomwire_save(&handle.0, null())),
    ] {
        assert_eq!(status, BLOOMWIRE_ERROR_INVALID_ARGUMENT);
    }
}

#[test]
fn a_key_of_the_wrong_length_is_an_error() {
    let filter = built(Kind::Blocked, Hasher::default().with_key_length(4), 0..0);
    let mut handle = Handle::copy_of(&filter);
    assert_eq!(
        [handle.contains(1), handle.insert(1)],
        [BLOOMWIRE_ERROR_KEY_LENGTH; 2]
    );
}

#[test]
fn options_of_another_size_are_refused() {
    for size in [0, options().size - 8, options().size + 8] {
        let given = bloomwire_options { size, ..options() };
        let made = open!(bloomwire_create(&geometry(Kind::Classic), &given));
        assert_eq!(made.err(), Some(BLOOMWIRE_ERROR_INVALID_ARGUMENT));
    }
}

#[test]
fn options_out_of_range_are_refused() {
    for (given, error) in [
        (
            bloomwire_options {
                hash: 257,
                ..options()
            },
            BLOOMWIRE_ERROR_UNKNOWN_HASH,
        ),
        (
            bloomwire_options {
                key_type: 99,
                ..options()
            },
            BLOOMWIRE_ERROR_UNKNOWN_KEY_TYPE,
        ),
        (
            bloomwire_options {
                prefix: 65_536,
                ..options()
            },
            BLOOMWIRE_ERROR_INVALID_ARGUMENT,
        ),
        (
            bloomwire_options {
                key_length: 65_536,
                ..options()
            },
            BLOOMWIRE_ERROR_INVALID_ARGUMENT,
        ),
        (
            bloomwire_options {
                hash: 2,
                secret: SECRET.as_ptr(),
                ..options()
            },
            BLOOMWIRE_ERROR_SECRET_UNSUPPORTED,
        ),
    ] {
        assert_eq!(
            open!(bloomwire_create(&geometry(Kind::Classic), &given)).err(),
            Some(error)
        );
    }
}

#[test]
fn a_full_buffer_loses_nothing() {
    let (geometry, mut memory) = (geometry(Kind::Scalable), [0u8; 400]);
    let mut handle = open!(bloomwire_init(&geometry, null(), room(&mut memory), 400)).unwrap();
    let refused = (0..999).find(|&key| handle.insert(key) < 0).unwrap();
    assert_eq!(handle.insert(refused), BLOOMWIRE_ERROR_FULL);
    handle.assert_equals(&built(Kind::Scalable, Hasher::default(), 0..refused));
}

#[test]
fn every_error_is_negative_and_has_its_own_message() {
    let message = |status| text(bloomwire_strerror(status));
    let errors = BLOOMWIRE_ERROR_MISMATCH_KEY_RULES..0;
    assert_eq!(errors.len(), 36);
    let messages: HashSet<_> = errors.clone().chain([0, i32::MIN]).map(message).collect();
    assert_eq!(messages.len(), errors.len() + 2);
    assert_eq!(
        [message(1), message(i32::MIN)],
        ["no error", "unknown error"]
    );
    assert_eq!(text(bloomwire_version()), env!("CARGO_PKG_VERSION"));
}
