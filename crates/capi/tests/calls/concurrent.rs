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
