//! Names, abilities, metadata and structs of an earlier size.

use std::ffi::{CStr, c_char};

use bloomwire::{Ability, KeyType};

use crate::*;

fn text(name: *const c_char) -> Option<&'static str> {
    // SAFETY: the library's names are static C strings.
    (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_str().unwrap())
}

#[test]
fn names_and_abilities_are_the_cores() {
    for &kind in Kind::ALL {
        assert_eq!(text(bloomwire_kind_name(kind as u32)), Some(kind.name()));
        for &ability in Ability::ALL {
            assert_eq!(
                bloomwire_kind_supports(kind as u32, ability as u32),
                kind.supports(ability).into()
            );
        }
    }
    let abilities = [
        BLOOMWIRE_ABILITY_INSERT,
        BLOOMWIRE_ABILITY_REMOVE,
        BLOOMWIRE_ABILITY_MERGE,
        BLOOMWIRE_ABILITY_FOLD,
        BLOOMWIRE_ABILITY_TURN,
        BLOOMWIRE_ABILITY_SHARE,
        BLOOMWIRE_ABILITY_EXPIRE,
    ];
    assert!(
        Ability::ALL
            .iter()
            .map(|&ability| ability as u32)
            .eq(abilities)
    );
    assert_eq!(
        text(bloomwire_hash_name(BLOOMWIRE_HASH_MIX64)),
        Some("mix64")
    );
    assert_eq!(
        text(bloomwire_key_type_name(KeyType::Hex as u32)),
        Some("hex")
    );
    for code in [99, 257] {
        let names = [
            bloomwire_kind_name(code),
            bloomwire_hash_name(code),
            bloomwire_key_type_name(code),
        ];
        assert_eq!(names.map(text), [None; 3]);
        assert_eq!(
            bloomwire_kind_supports(code, 1),
            BLOOMWIRE_ERROR_UNKNOWN_KIND
        );
        assert_eq!(
            bloomwire_kind_supports(1, code),
            BLOOMWIRE_ERROR_INVALID_ARGUMENT
        );
    }
}

#[test]
fn every_error_in_the_header_has_its_name() {
    let header = include_str!("../../../../include/bloomwire.h");
    let errors = header.lines().filter_map(|line| {
        line.strip_prefix("#define BLOOMWIRE_ERROR_")?
            .split_once(' ')
    });
    let errors: Vec<_> = errors
        .map(|(name, code)| (name, code.parse().unwrap()))
        .collect();
    assert!(errors.len() > 50);
    for &(name, code) in &errors {
        assert_eq!(text(bloomwire_status_name(code)), Some(name));
    }
    assert_eq!(
        [0, 1, -1000].map(|code| text(bloomwire_status_name(code))),
        [None; 3]
    );
}

#[test]
fn metadata_is_read_from_memory_and_through_a_callback() {
    unsafe extern "C" fn read(file: *mut c_void, offset: u64, to: *mut c_void, len: usize) -> i32 {
        assert!(len <= 64);
        // SAFETY: the context is the file, which the library reads within.
        unsafe { to.copy_from(file.byte_add(offset as usize), len) };
        0
    }
    let (mut filter, metadata) = (sample(Kind::Blocked), Vec::from_iter(1..=150u8));
    filter.set_metadata(&metadata).unwrap();
    let mut file = filter.to_bytes().unwrap();
    let external = open!(bloomwire_external(Some(read), room(&mut file), null())).unwrap();
    for handle in [external, Handle::copy_of(&filter)] {
        for len in [0, 70, 150, 200] {
            let mut buffer = vec![0xff; len];
            assert_eq!(
                output!(bloomwire_read_metadata(&handle.0, room(&mut buffer), len)),
                Ok(150)
            );
            assert!(buffer.iter().eq(metadata.iter().chain(&[0; 50]).take(len)));
        }
    }
}

#[test]
fn key_rules_come_back_as_they_were_given() {
    let mut given = bloomwire_options {
        unicode: BLOOMWIRE_UNICODE_CASELESS,
        verbatim: 9,
        ..options()
    };
    let create = |given: &_| open!(bloomwire_create(&geometry(Kind::Classic), given));
    let info = create(&given).unwrap().info();
    assert_eq!((info.unicode, info.verbatim), (2, 1));
    assert_eq!(create(&options()).unwrap().info().verbatim, 0);
    given.unicode = 3;
    assert_eq!(create(&given).err(), Some(BLOOMWIRE_ERROR_INVALID_ARGUMENT));
}

#[test]
#[cfg_attr(miri, ignore = "Miri cannot map files")]
fn keys_are_added_to_a_file_in_place() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("ids.bloom");
    let path = std::ffi::CString::new(file.to_str().unwrap()).unwrap();
    sample(Kind::Blocked).save(&file).unwrap();
    let (mut mapped, key) = (zeroed(), 50u64.to_le_bytes());
    assert_eq!(
        c!(bloomwire_mapped_mut_commit(&mut mapped)),
        BLOOMWIRE_ERROR_INVALID_HANDLE
    );
    assert_eq!(
        c!(bloomwire_mapped_mut_open(
            &mut mapped,
            path.as_ptr(),
            null()
        )),
        0
    );
    for known in [BLOOMWIRE_ABSENT, BLOOMWIRE_MAYBE] {
        assert_eq!(
            c!(bloomwire_mapped_mut_contains(&mapped, data(&key), 8)),
            known
        );
        assert_eq!(
            c!(bloomwire_mapped_mut_insert(&mut mapped, data(&key), 8)),
            known
        );
    }
    let more = bloomwire_keys_u64([51, 52].as_ptr(), 2);
    assert_eq!(c!(bloomwire_mapped_mut_insert_batch(&mut mapped, &more)), 0);
    assert_eq!(c!(bloomwire_mapped_mut_commit(&mut mapped)), 0);
    assert_eq!(
        Filter::load(&file, None).unwrap(),
        built(Kind::Blocked, Hasher::default(), 0..53)
    );
    c!(bloomwire_mapped_mut_free(&mut mapped));
    assert_eq!(c!(bloomwire_mend(path.as_ptr())), 0);
}
