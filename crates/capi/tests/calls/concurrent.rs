use crate::*;

#[test]
fn a_shared_filter_equals_a_plain_one() {
    batches::each_layout(|keys| {
        let (geometry, mut memory) = (geometry(Kind::Blocked), [u64::MAX; 24]);
        let [mut lent, mut heap] = zeroed();
        let len = c!(bloomwire_geometry_bytes(&geometry)) as usize;
        let mut init = |len| {
            c!(bloomwire_concurrent_init(
                &mut lent,
                &geometry,
                null(),
                room(&mut memory),
                len
            ))
        };
        assert_eq!(
            [init(len - 1), init(len)],
            [BLOOMWIRE_ERROR_BUFFER_TOO_SMALL, 0]
        );
        assert_eq!(
            c!(bloomwire_concurrent_create(&mut heap, &geometry, null())),
            0
        );

        for shared in [&mut lent, &mut heap] {
            for status in [BLOOMWIRE_ABSENT, BLOOMWIRE_MAYBE] {
                assert_eq!(c!(bloomwire_concurrent_contains_u64(shared, 100)), status);
                assert_eq!(c!(bloomwire_concurrent_insert_u64(shared, 100)), status);
            }
            let (first, mut results) = (built(Kind::Blocked, Hasher::default(), 0..35), [9; 70]);
            assert_eq!(
                c!(bloomwire_concurrent_union(
                    shared,
                    &Handle::copy_of(&first).0
                )),
                0
            );
            assert_eq!(
                c!(bloomwire_concurrent_contains_batch(
                    shared,
                    keys,
                    results.as_mut_ptr()
                )),
                0
            );
            assert!((30..100).map(|key| u8::from(key < 35)).eq(results));
            assert_eq!(c!(bloomwire_concurrent_insert_batch(shared, keys)), 0);

            let mut copy = [0xffu8; 200];
            for (memory, len) in [(null_mut(), 0), (room(&mut copy), 200)] {
                let snapshot = open!(bloomwire_concurrent_snapshot(shared, memory, len)).unwrap();
                snapshot.assert_equals(&built(Kind::Blocked, Hasher::default(), 0..101));
            }
            c!(bloomwire_concurrent_free(shared));
            assert_eq!(
                c!(bloomwire_concurrent_contains_u64(shared, 1)),
                BLOOMWIRE_ERROR_INVALID_HANDLE
            );
        }
    });
}

#[test]
#[cfg(unix)]
fn two_handles_share_a_file_and_report_new_keys() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ids.bloom");
    let name = std::ffi::CString::new(path.to_str().unwrap()).unwrap();
    let (planned, [mut one, mut other]) = (geometry(Kind::Blocked), zeroed());
    let open = |handle, geometry| {
        c!(bloomwire_shared_open(
            handle,
            name.as_ptr(),
            geometry,
            null()
        ))
    };
    assert_eq!(open(&raw mut one, null()), BLOOMWIRE_ERROR_IO);
    assert_eq!(
        [open(&raw mut one, &planned), open(&raw mut other, null())],
        [0, 0]
    );

    assert_eq!(
        c!(bloomwire_concurrent_insert_u64(&one, 0)),
        BLOOMWIRE_ABSENT
    );
    let (numbers, mut results) = ([0u64, 1, 1], [9; 3]);
    let keys = bloomwire_keys_u64(numbers.as_ptr(), 3);
    let reported = c!(bloomwire_concurrent_insert_batch_reporting(
        &other,
        &keys,
        results.as_mut_ptr()
    ));
    assert_eq!((reported, results), (0, [1, 0, 1]));
    assert_eq!(
        c!(bloomwire_concurrent_contains_u64(&one, 1)),
        BLOOMWIRE_MAYBE
    );

    let (mut info, mut hasher): (bloomwire_info, _) = (zeroed(), zeroed());
    info.size = size_of_val(&info) as u32;
    assert_eq!(c!(bloomwire_concurrent_get_info(&other, &mut info)), 0);
    assert_eq!(info.geometry.cells, planned.cells);
    assert_eq!(c!(bloomwire_concurrent_hasher(&mut hasher, &other)), 0);
    let mut digest = zeroed();
    assert_eq!(c!(bloomwire_hasher_digest_u64(&hasher, 1, &mut digest)), 0);
    assert_eq!(
        c!(bloomwire_concurrent_contains_digest(&one, digest)),
        BLOOMWIRE_MAYBE
    );

    assert_eq!(c!(bloomwire_shared_checkpoint(&one)), 0);
    let expected = built(Kind::Blocked, Hasher::default(), 0..2)
        .to_bytes()
        .unwrap();
    assert!(std::fs::read(&path).unwrap().starts_with(&expected));
    c!(bloomwire_concurrent_free(&mut one));
    c!(bloomwire_concurrent_free(&mut other));

    assert_eq!(
        c!(bloomwire_concurrent_create(&mut one, &planned, null())),
        0
    );
    assert_eq!(
        c!(bloomwire_shared_checkpoint(&one)),
        BLOOMWIRE_ERROR_UNSUPPORTED
    );
    c!(bloomwire_concurrent_free(&mut one));
}

#[test]
fn an_integer_is_never_absent_from_a_filter_of_text() {
    let (mut filter, mut options): (_, bloomwire_options) = zeroed();
    (options.size, options.ignore_case) = (size_of_val(&options) as u32, 1);
    let planned = geometry(Kind::Blocked);
    assert_eq!(
        c!(bloomwire_concurrent_create(&mut filter, &planned, &options)),
        0
    );
    let status = c!(bloomwire_concurrent_contains_u64(&filter, 42));
    assert_eq!(status, BLOOMWIRE_ERROR_INTEGER_AS_TEXT);
    c!(bloomwire_concurrent_free(&mut filter));
}
