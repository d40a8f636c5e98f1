use crate::*;

/// Calls `check` with the integers from 30 to 99 in every layout.
pub fn each_layout(mut check: impl FnMut(&bloomwire_keys)) {
    let integers: Vec<u64> = (30..100).collect();
    let bytes: Vec<u8> = integers.iter().flat_map(|key| key.to_le_bytes()).collect();
    let narrow: Vec<u32> = (0..=70).map(|i| i * 8).collect();
    let wide: Vec<u64> = (0..=70).map(|i| i * 8).collect();
    let slices = bytes.chunks(8).map(|key| bloomwire_slice {
        data: data(key),
        len: 8,
    });
    let slices: Vec<_> = slices.collect();
    let digests = integers
        .iter()
        .map(|key| Hasher::default().digest(key).unwrap().into());
    let digests: Vec<bloomwire_digest> = digests.collect();
    for keys in [
        bloomwire_keys_u64(integers.as_ptr(), 70),
        bloomwire_keys_fixed(data(&bytes), 8, 70),
        bloomwire_keys_offsets32(data(&bytes), 560, narrow.as_ptr(), 70),
        bloomwire_keys_offsets64(data(&bytes), 560, wide.as_ptr(), 70),
        bloomwire_keys_slices(slices.as_ptr(), 70),
        bloomwire_keys_digests(digests.as_ptr(), 70),
    ] {
        check(&keys);
    }
}

#[test]
fn every_layout_equals_single_calls() {
    each_layout(|keys| {
        for kind in kinds_that_insert() {
            let (mut filter, mut results) = (sample(kind), [9; 70]);
            let (mut quiet, mut reporting) = (Handle::copy_of(&filter), Handle::copy_of(&filter));
            assert_eq!(
                c!(bloomwire_contains_batch(
                    &quiet.0,
                    keys,
                    results.as_mut_ptr()
                )),
                0
            );
            assert!(
                (30..100)
                    .map(|key| u8::from(filter.contains(key)))
                    .eq(results)
            );

            assert_eq!(
                c!(bloomwire_insert_batch(&mut quiet.0, keys, null_mut())),
                0
            );
            assert_eq!(
                c!(bloomwire_insert_batch(
                    &mut reporting.0,
                    keys,
                    results.as_mut_ptr()
                )),
                0
            );
            assert!(
                (30..100)
                    .map(|key| u8::from(!filter.insert(key).unwrap()))
                    .eq(results)
            );
            quiet.assert_equals(&filter);
            reporting.assert_equals(&filter);
        }
        let (mut hasher, mut digests) = (zeroed(), zeroed::<[bloomwire_digest; 70]>());
        assert_eq!(c!(bloomwire_hasher_init(&mut hasher, &options())), 0);
        assert_eq!(
            c!(bloomwire_hasher_digest_batch(
                &hasher,
                keys,
                digests.as_mut_ptr()
            )),
            0
        );
        let expected = (30..100).map(|key| Hasher::default().digest(key).unwrap());
        assert!(expected.eq(digests.map(bloomwire::Digest::from)));
    });
}

#[test]
fn a_bad_batch_changes_nothing_and_reads_as_maybe() {
    let filter = built(Kind::Blocked, Hasher::default().with_key_length(8), 0..0);
    let (mut handle, words) = (Handle::copy_of(&filter), [0u64; 3]);
    let (bytes, batch, argument) = (
        data(&words),
        BLOOMWIRE_ERROR_INVALID_BATCH,
        BLOOMWIRE_ERROR_INVALID_ARGUMENT,
    );
    let slices = [bytes, null()].map(|data| bloomwire_slice { data, len: 8 });
    for (keys, status) in [
        (
            bloomwire_keys_fixed(bytes, 4, 2),
            BLOOMWIRE_ERROR_KEY_LENGTH,
        ),
        (bloomwire_keys_fixed(bytes, 0, 2), batch),
        (bloomwire_keys_fixed(bytes, usize::MAX, 2), batch),
        (
            bloomwire_keys_offsets32(bytes, 24, [8, 0, 8].as_ptr(), 2),
            batch,
        ),
        (
            bloomwire_keys_offsets64(bytes, 15, [0, 8, 16].as_ptr(), 2),
            batch,
        ),
        (bloomwire_keys_offsets32(bytes, 16, null(), 2), argument),
        (bloomwire_keys_u64(null(), 2), argument),
        (
            bloomwire_keys_u64(bytes.wrapping_byte_add(1).cast(), 2),
            argument,
        ),
        (bloomwire_keys_slices(slices.as_ptr(), 2), argument),
        (
            bloomwire_keys {
                count: 2,
                ..zeroed()
            },
            argument,
        ),
    ] {
        let [mut asked, mut inserted] = [[0; 2]; 2];
        assert_eq!(
            c!(bloomwire_contains_batch(
                &handle.0,
                &keys,
                asked.as_mut_ptr()
            )),
            status
        );
        assert_eq!(
            c!(bloomwire_insert_batch(
                &mut handle.0,
                &keys,
                inserted.as_mut_ptr()
            )),
            status
        );
        assert_eq!([asked, inserted], [[1; 2]; 2]);
    }
    let too_many = bloomwire_keys_u64(words.as_ptr(), usize::MAX / 16 + 1);
    assert_eq!(
        c!(bloomwire_insert_batch(&mut handle.0, &too_many, null_mut())),
        argument
    );
    handle.assert_equals(&filter);

    let none = bloomwire_keys_offsets32(null(), 0, null(), 0);
    assert_eq!(
        c!(bloomwire_contains_batch(&handle.0, &none, null_mut())),
        0
    );
}
