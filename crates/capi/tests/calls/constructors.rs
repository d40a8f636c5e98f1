use std::ffi::CString;

use crate::*;

type Parts = (*const bloomwire_kind_part, *const bloomwire_hash_part);

/// The part for each entry of one of the core's lists.
macro_rules! parts {
    ([] $($(#[$doc:meta])* $code:literal $Type:ident $name:literal $module:ident,)*) => {
        pastey::paste! { [$([<bloomwire_use_ $name>]()),*] }
    };
}

/// Each kind with each hash.
fn combinations() -> impl Iterator<Item = (Kind, Hasher, Parts)> {
    let kinds = Kind::ALL.iter().zip(bloomwire::each_kind!(parts));
    kinds.flat_map(|(&kind, part)| {
        let hashes = HashFunction::ALL.iter().zip(bloomwire::each_hash!(parts));
        hashes.map(move |(&function, hash)| (kind, Hasher::new(function), (part, hash)))
    })
}

/// Those of the kinds that can start empty and take keys.
fn growing() -> impl Iterator<Item = (Kind, Hasher, Parts)> {
    combinations().filter(|(kind, ..)| kind.supports(bloomwire::Ability::Insert))
}

fn options_of(hasher: Hasher) -> bloomwire_options {
    bloomwire_options {
        hash: hasher.hash() as u32,
        ..options()
    }
}

/// Reads from the `Vec<u8>` at `context`, and fails past its end.
extern "C" fn read(context: *mut c_void, offset: u64, buffer: *mut c_void, len: usize) -> i32 {
    // SAFETY: the tests give a live vector, and the library gives room for `len` bytes.
    let (file, buffer) = unsafe {
        (
            &*context.cast::<Vec<u8>>(),
            std::slice::from_raw_parts_mut(buffer.cast(), len),
        )
    };
    let part = file.get(offset as usize..offset as usize + len);
    part.map(|part| buffer.copy_from_slice(part))
        .map_or(7, |()| 0)
}

#[test]
fn every_way_to_start_builds_the_cores_file() {
    for (kind, hasher, (part, hash)) in growing() {
        let (geometry, options) = (geometry(kind), options_of(hasher));
        let mut memory = [[0xffu8; 2000]; 2];
        let [a, b] = &mut memory;
        for handle in [
            open!(bloomwire_create(&geometry, &options)),
            open!(bloomwire_init(&geometry, &options, room(a), 2000)),
            open!(bloomwire_init_with(
                part,
                hash,
                &geometry,
                null(),
                room(b),
                2000
            )),
        ] {
            let (mut handle, mut filter) = (handle.unwrap(), built(kind, hasher, 0..0));
            for key in (0..most(kind, 200)).chain(90..most(kind, 210)) {
                assert_eq!(handle.insert(key), (!filter.insert(key).unwrap()).into());
            }
            handle.assert_equals(&filter);
        }
        let short = c!(bloomwire_geometry_bytes(&geometry)) as usize - 1;
        assert_eq!(
            open!(bloomwire_init(&geometry, &options, room(a), short)).err(),
            Some(BLOOMWIRE_ERROR_BUFFER_TOO_SMALL)
        );
    }
    let handle = open!(bloomwire_new(100, 0.01)).unwrap();
    handle.assert_equals(&Filter::new(100, 0.01).unwrap());
}

#[test]
fn every_way_to_open_gives_the_cores_answers_and_refuses_damage() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("filter");
    let name = CString::new(path.to_str().unwrap()).unwrap();
    for (kind, hasher, (part, hash)) in combinations() {
        let mut filter = built(kind, hasher, 0..most(kind, 150));
        filter.set_metadata(b"list 7").unwrap();
        let handle = Handle::copy_of(&filter);
        assert_eq!(c!(bloomwire_save(&handle.0, name.as_ptr())), 0);
        let mut file = std::fs::read(&path).unwrap();
        assert_eq!(file, filter.to_bytes().unwrap());

        let checked = |file: &Vec<u8>| {
            let (bytes, len) = (data(file), file.len());
            let context = std::ptr::from_ref(file).cast_mut().cast();
            [
                open!(bloomwire_view(bytes, len, null())),
                open!(bloomwire_view_with(part, hash, bytes, len, null())),
                open!(bloomwire_from_bytes(bytes, len, null())),
                open!(bloomwire_load(name.as_ptr(), null())),
                open!(bloomwire_map(name.as_ptr(), null())),
                open!(bloomwire_external(Some(read), context, null())),
                open!(bloomwire_external_with(
                    part,
                    hash,
                    Some(read),
                    context,
                    null()
                )),
            ]
        };
        for handle in checked(&file) {
            handle.unwrap().assert_answers_like(&filter);
        }
        let (payload, options) = (filter.payload(), options_of(hasher));
        let bare = open!(bloomwire_view_payload(
            &handle.info().geometry,
            &options,
            data(payload),
            payload.len()
        ));
        bare.unwrap().assert_answers_like(&filter);

        file[64] ^= 1;
        std::fs::write(&path, &file).unwrap();
        for handle in checked(&file) {
            assert_eq!(handle.err(), Some(BLOOMWIRE_ERROR_PAYLOAD_CHECKSUM));
        }
        for handle in [
            open!(bloomwire_view_unverified(data(&file), file.len(), null())),
            open!(bloomwire_map_unverified(name.as_ptr(), null())),
        ] {
            let mut handle = handle.unwrap();
            assert_eq!(handle.insert(1), BLOOMWIRE_ERROR_READ_ONLY);
            assert_eq!(handle.info().metadata_len, 6);
            let mut copy = open!(bloomwire_copy(&handle.0)).unwrap();
            copy.assert_answers_like(&filter);
            let takes_keys = kind.supports(bloomwire::Ability::Insert);
            assert_eq!(copy.insert(99) == BLOOMWIRE_MAYBE, takes_keys);
        }
    }
}

#[test]
fn a_header_that_does_not_fit_its_payload_is_refused_despite_good_crcs() {
    for (kind, hasher, (part, hash)) in combinations() {
        let mut file = built(kind, hasher, 0..50).to_bytes().unwrap();
        // 65,536 more cells, and as many more planned keys.
        file[18] += 1;
        file[32] += 1;
        let crc = crc32fast::hash(&file[..60]);
        file[60..64].copy_from_slice(&crc.to_le_bytes());
        let (len, context) = (file.len(), (&raw mut file).cast());
        for handle in [
            open!(bloomwire_view(data(&file), len, null())),
            open!(bloomwire_view_with(part, hash, data(&file), len, null())),
            open!(bloomwire_external(Some(read), context, null())),
            open!(bloomwire_resume(room(&mut file), len, null())),
        ] {
            assert_eq!(handle.err(), Some(BLOOMWIRE_ERROR_MALFORMED), "{kind:?}");
        }
    }
}

#[test]
fn a_saved_filter_resumes_in_place_with_its_metadata() {
    for (kind, hasher, (part, hash)) in growing() {
        let mut filter = built(kind, hasher, 0..50);
        filter.set_metadata(b"list 7").unwrap();
        let mut a = filter.to_bytes().unwrap();
        a.resize(3000, 0xff);
        let mut b = a.clone();
        filter
            .insert_batch(&(50..most(kind, 250)).collect::<Vec<u64>>())
            .unwrap();
        for handle in [
            open!(bloomwire_resume(room(&mut a), 3000, null())),
            open!(bloomwire_resume_with(
                part,
                hash,
                room(&mut b),
                3000,
                null()
            )),
        ] {
            let mut handle = handle.unwrap();
            (50..most(kind, 250)).for_each(|key| assert!(handle.insert(key) >= 0));
            handle.assert_equals(&filter);
        }
    }
}

#[test]
fn a_constructor_that_names_its_parts_refuses_other_files() {
    let file = sample(Kind::Blocked).to_bytes().unwrap();
    let view = |kind, hash| {
        open!(bloomwire_view_with(
            kind,
            hash,
            data(&file),
            file.len(),
            null()
        ))
        .err()
    };
    let (blocked, siphash) = (bloomwire_use_blocked(), bloomwire_use_siphash13());
    assert_eq!(
        view(bloomwire_use_window(), siphash),
        Some(BLOOMWIRE_ERROR_MISMATCH_KIND)
    );
    assert_eq!(
        view(blocked, bloomwire_use_xxh3()),
        Some(BLOOMWIRE_ERROR_MISMATCH_HASH)
    );
    assert_eq!(
        view(null(), siphash),
        Some(BLOOMWIRE_ERROR_INVALID_ARGUMENT)
    );
    assert_eq!(
        view(blocked, null()),
        Some(BLOOMWIRE_ERROR_INVALID_ARGUMENT)
    );
}

#[test]
fn xxh3_ignores_case_only_through_its_larger_part() {
    let hasher = Hasher::new(HashFunction::Xxh3)
        .with_ignore_case(true)
        .with_verbatim(true);
    let filter = built(Kind::Blocked, hasher, 0..100);
    let (file, kind) = (filter.to_bytes().unwrap(), bloomwire_use_blocked());
    let view = |hash| {
        open!(bloomwire_view_with(
            kind,
            hash,
            data(&file),
            file.len(),
            null()
        ))
    };
    assert_eq!(
        view(bloomwire_use_xxh3()).err(),
        Some(BLOOMWIRE_ERROR_MISMATCH_KEY_RULES)
    );
    for handle in [
        view(bloomwire_use_xxh3_ignore_case()),
        Ok(Handle::copy_of(&filter)),
    ] {
        handle.unwrap().assert_answers_like(&filter);
    }
}

#[test]
fn options_become_the_cores_hasher_and_come_back_as_info() {
    let given = bloomwire_options {
        ignore_case: 9,
        prefix: 5,
        key_length: 8,
        key_type: BLOOMWIRE_KEY_TYPE_INT,
        seed: 77,
        secret: SECRET.as_ptr(),
        ..options()
    };
    let hasher = (Hasher::default()
        .with_secret(&SECRET)
        .unwrap()
        .with_seed(77))
    .with_ignore_case(true)
    .with_prefix(5)
    .with_key_length(8)
    .with_key_type(bloomwire::KeyType::Int);
    let handle = open!(bloomwire_create(&geometry(Kind::Window), &given)).unwrap();
    let filter = Filter::create(plan(Kind::Window, 100, 0.01).unwrap(), hasher).unwrap();
    handle.assert_equals(&filter);

    let info = handle.info();
    assert_eq!(
        [info.hash, info.ignore_case, info.prefix, info.key_length],
        [BLOOMWIRE_HASH_SIPHASH13, 1, 5, 8]
    );
    assert_eq!([info.key_type, info.has_secret, info.layers], [2, 1, 1]);
    assert_eq!((info.seed, info.geometry.generations), (77, 4));
    assert_eq!(info.payload_len, filter.payload().len());

    let file = handle.file();
    let view = |secret| open!(bloomwire_view(data(&file), file.len(), secret)).err();
    assert_eq!(view(SECRET.as_ptr()), None);
    assert_eq!(view(null()), Some(BLOOMWIRE_ERROR_SECRET_REQUIRED));
    assert_eq!(view([1; 16].as_ptr()), Some(BLOOMWIRE_ERROR_WRONG_SECRET));
}

#[test]
fn a_failed_read_is_an_error_and_an_external_filter_only_answers_queries() {
    let mut file = sample(Kind::Blocked).to_bytes().unwrap();
    let context = &raw mut file;
    let external = || open!(bloomwire_external(Some(read), context.cast(), null()));
    let mut handle = external().unwrap();
    assert_eq!(handle.insert(1), BLOOMWIRE_ERROR_READ_ONLY);
    assert_eq!(
        output!(bloomwire_estimated_keys(&handle.0)),
        Err(BLOOMWIRE_ERROR_UNSUPPORTED)
    );
    assert_eq!(
        (handle.info().payload_len, handle.info().metadata_len),
        (0, 0)
    );
    // SAFETY: no read is under way.
    unsafe { (*context).clear() };
    assert_eq!(handle.contains(1000), BLOOMWIRE_ERROR_IO);
    assert_eq!(external().err(), Some(BLOOMWIRE_ERROR_IO));
    assert_eq!(
        open!(bloomwire_external(None, null_mut(), null())).err(),
        Some(BLOOMWIRE_ERROR_INVALID_ARGUMENT)
    );
}

#[test]
fn a_missing_file_leaves_its_cause_in_errno() {
    let missing = open!(bloomwire_load(c"no such filter".as_ptr(), null()));
    assert_eq!(missing.err(), Some(BLOOMWIRE_ERROR_IO));
    assert_eq!(
        std::io::Error::last_os_error().kind(),
        std::io::ErrorKind::NotFound
    );
}

#[test]
fn a_resumed_filter_grows_to_the_end_of_its_memory_and_no_further() {
    let grown = built(Kind::Scalable, Hasher::default(), 0..200);
    for (len, last) in [
        (grown.file_len(), 0),
        (grown.file_len() - 1, BLOOMWIRE_ERROR_FULL),
    ] {
        let mut memory = sample(Kind::Scalable).to_bytes().unwrap();
        memory.resize(2 * len, 0);
        let mut handle = open!(bloomwire_resume(room(&mut memory), len, null())).unwrap();
        assert_eq!((50..200).map(|key| handle.insert(key)).min(), Some(last));
    }
}

#[test]
fn mending_reports_a_file_that_it_cannot_open() {
    assert_eq!(
        c!(bloomwire_mend(c"no/such/file".as_ptr())),
        BLOOMWIRE_ERROR_IO
    );
}

#[test]
fn each_unicode_rule_has_its_option() {
    use bloomwire::Unicode;
    for (code, rule) in [
        (BLOOMWIRE_UNICODE_NFC, Unicode::Nfc),
        (BLOOMWIRE_UNICODE_CASELESS, Unicode::Caseless),
    ] {
        let options = bloomwire_options {
            unicode: code,
            ..options()
        };
        let handle = open!(bloomwire_create(&geometry(Kind::Classic), &options)).unwrap();
        handle.assert_equals(&built(
            Kind::Classic,
            Hasher::default().with_unicode(rule),
            0..0,
        ));
    }
}
