use std::ffi::CStr;

use bloomwire::Kernel;

use crate::*;

#[test]
fn counting_filters_count_remove_and_export() {
    let mut filter = sample(Kind::Counting);
    let mut handle = Handle::copy_of(&filter);
    handle.insert(7);
    assert_eq!(output!(bloomwire_count_u64(&handle.0, 7)), Ok(2));
    for (key, status) in [(7, 1), (7, 1), (7, 0)] {
        assert_eq!(c!(bloomwire_remove_u64(&mut handle.0, key)), status);
    }
    filter.remove(7).unwrap();
    handle.assert_equals(&filter);

    let mut memory = [0xffu8; 200];
    for (memory, len) in [(null_mut(), 0), (room(&mut memory), 200)] {
        let classic = open!(bloomwire_to_classic(&handle.0, memory, len)).unwrap();
        classic.assert_equals(&filter.to_classic().unwrap());
    }
    let mut other = Handle::copy_of(&sample(Kind::Classic));
    assert_eq!(
        c!(bloomwire_remove_u64(&mut other.0, 1)),
        BLOOMWIRE_ERROR_UNSUPPORTED
    );
    assert_eq!(
        output!(bloomwire_count_u64(&other.0, 1)),
        Err(BLOOMWIRE_ERROR_UNSUPPORTED)
    );
    assert_eq!(
        c!(bloomwire_turn(&mut other.0)),
        BLOOMWIRE_ERROR_UNSUPPORTED
    );
}

#[test]
fn windows_turn_and_clear() {
    let mut filter = built(Kind::Window, Hasher::default(), 0..130);
    let mut handle = Handle::copy_of(&filter);
    assert_eq!(c!(bloomwire_turn(&mut handle.0)), 0);
    filter.turn().unwrap();
    handle.assert_equals(&filter);
    assert_eq!(c!(bloomwire_clear(&mut handle.0)), 0);
    handle.assert_equals(&built(Kind::Window, Hasher::default(), 0..0));
}

#[test]
fn filters_combine_estimate_and_fold() {
    let (mut a, b) = (
        sample(Kind::Classic),
        built(Kind::Classic, Hasher::default(), 30..200),
    );
    let (mut first, second) = (Handle::copy_of(&a), Handle::copy_of(&b));
    let (x, y) = (&raw mut first.0, &second.0);
    assert_eq!(output!(bloomwire_estimated_keys(x)), Ok(a.estimated_keys()));
    assert_eq!(output!(bloomwire_estimated_rate(x)), Ok(a.estimated_rate()));
    assert_eq!(
        output!(bloomwire_estimated_union(x, y)).ok(),
        a.estimated_union(&b).ok()
    );
    assert_eq!(
        output!(bloomwire_estimated_intersection(x, y)).ok(),
        a.estimated_intersection(&b).ok()
    );
    assert_eq!(
        [c!(bloomwire_is_overfull(x)), c!(bloomwire_is_overfull(y))],
        [0, 1]
    );

    assert_eq!(c!(bloomwire_union(x, x)), BLOOMWIRE_ERROR_INVALID_ARGUMENT);
    assert_eq!(c!(bloomwire_intersect(x, y)), 0);
    a.intersect(&b).unwrap();
    first.assert_equals(&a);
    let mut folded = Handle::copy_of(&a);
    assert_eq!(c!(bloomwire_union(&mut first.0, y)), 0);
    first.assert_equals(&b);

    assert_eq!(c!(bloomwire_fold(&mut folded.0, 0.05)), 0);
    a.fold(0.05).unwrap();
    folded.assert_equals(&a);
    assert_eq!(c!(bloomwire_fold_to(&mut folded.0, 16)), 0);
    a.fold_to(16).unwrap();
    folded.assert_equals(&a);
    assert_eq!(
        c!(bloomwire_union(&mut folded.0, y)),
        BLOOMWIRE_ERROR_MISMATCH_SIZE
    );
}

#[test]
fn a_digest_stands_for_its_key() {
    let hasher = Hasher::default().with_prefix(3);
    let mut handle = Handle::copy_of(&built(Kind::Blocked, hasher, 0..0));
    let (mut own, mut plain) = (zeroed(), zeroed());
    assert_eq!(c!(bloomwire_hasher_of(&mut own, &handle.0)), 0);
    assert_eq!(c!(bloomwire_hasher_init(&mut plain, null())), 0);
    assert_eq!(c!(bloomwire_hasher_compare(&own, &own)), 0);
    assert_eq!(
        c!(bloomwire_hasher_compare(&own, &plain)),
        BLOOMWIRE_ERROR_MISMATCH_KEY_RULES
    );

    let digest = output!(bloomwire_hasher_digest(&own, data(b"abcd"), 4)).unwrap();
    assert_eq!(
        digest.opaque.to_le_bytes(),
        hasher.digest("abc").unwrap().to_bytes()
    );
    let parts = [b"ab", b"cz"].map(|part| bloomwire_slice {
        data: data(part),
        len: 2,
    });
    let joined = output!(bloomwire_hasher_digest_parts(&own, parts.as_ptr(), 2)).unwrap();
    assert_eq!(joined.opaque, digest.opaque);
    let integer = |hasher| output!(bloomwire_hasher_digest_u64(hasher, 42)).map(|d| d.opaque);
    assert_eq!(integer(&own), Err(BLOOMWIRE_ERROR_INTEGER_AS_TEXT));
    assert_eq!(
        integer(&plain),
        output!(bloomwire_hasher_digest(&plain, data(b"42"), 2)).map(|d| d.opaque)
    );

    for status in [BLOOMWIRE_ABSENT, BLOOMWIRE_MAYBE] {
        assert_eq!(c!(bloomwire_contains_digest(&handle.0, digest)), status);
        assert_eq!(c!(bloomwire_insert_digest(&mut handle.0, digest)), status);
    }
    for (prefix, status) in [("abcx", 1), ("xyz", 0), ("xy", 1), ("", 1)] {
        let (bytes, len) = (data(prefix.as_bytes()), prefix.len());
        assert_eq!(c!(bloomwire_contains_prefix(&handle.0, bytes, len)), status);
    }
}

#[test]
fn a_filter_is_written_whole_or_by_pages_with_its_metadata() {
    let mut filter = built(Kind::Blocked, Hasher::default(), 0..0);
    filter.set_metadata(b"list 7").unwrap();
    let (geometry, mut memory) = (geometry(Kind::Blocked), [0u8; 200]);
    for handle in [
        open!(bloomwire_create(&geometry, null())),
        open!(bloomwire_init(&geometry, null(), room(&mut memory), 200)),
    ] {
        let (mut handle, long) = (handle.unwrap(), vec![0u8; 65_536]);
        assert_eq!(
            c!(bloomwire_set_metadata(&mut handle.0, data(b"list 7"), 6)),
            0
        );
        assert_eq!(
            c!(bloomwire_set_metadata(
                &mut handle.0,
                data(&long),
                long.len()
            )),
            BLOOMWIRE_ERROR_METADATA_TOO_LONG
        );
        let (mut file, mut page) = (Vec::<u8>::new(), [0u8; 50]);
        while let Ok(len @ 1..) = output!(bloomwire_write_at(
            &handle.0,
            file.len(),
            room(&mut page),
            50
        )) {
            file.extend(&page[..len]);
        }
        assert_eq!(file, filter.to_bytes().unwrap());
        assert_eq!(
            output!(bloomwire_peek_file_len(data(&file), 64)),
            Ok(file.len() as u64)
        );
        assert_eq!(
            output!(bloomwire_peek_file_len(data(&file), 63)),
            Err(BLOOMWIRE_ERROR_TRUNCATED)
        );
        assert_eq!(
            c!(bloomwire_write(&handle.0, room(&mut file), file.len() - 1)),
            BLOOMWIRE_ERROR_BUFFER_TOO_SMALL
        );
    }
}

#[test]
fn each_kernel_can_be_forced_by_name() {
    let filter = sample(Kind::Blocked);
    let mut handle = Handle::copy_of(&filter);
    for kernel in Kernel::available() {
        let name = std::ffi::CString::new(kernel.name()).unwrap();
        assert_eq!(c!(bloomwire_set_kernel(&mut handle.0, name.as_ptr())), 0);
        // SAFETY: the name is static text.
        assert_eq!(unsafe { CStr::from_ptr(handle.info().kernel) }, &*name);
        handle.assert_answers_like(&filter);
    }
    assert_eq!(
        c!(bloomwire_set_kernel(&mut handle.0, c"mmx".as_ptr())),
        BLOOMWIRE_ERROR_UNSUPPORTED
    );
}
