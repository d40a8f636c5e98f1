//! The static kind's builder, and its rounds.

use bloomwire::Builder;

use super::*;

fn created(rate: f64) -> bloomwire_builder {
    let mut builder = zeroed();
    assert_eq!(c!(bloomwire_builder_create(&mut builder, rate, null())), 0);
    builder
}

fn built_by(builder: &mut bloomwire_builder) -> Result<Handle, i32> {
    Handle::made_by(|filter| c!(bloomwire_builder_build(builder, filter)))
}

fn expected(members: &[u64], never: &[u64]) -> Filter {
    let mut builder = Builder::new(0.1, Hasher::default()).unwrap();
    builder.insert_batch(members).unwrap();
    builder.exclude_batch(never).unwrap();
    builder.build().unwrap()
}

fn batch(keys: &[u64]) -> bloomwire_keys {
    bloomwire_keys_u64(keys.as_ptr(), keys.len())
}

#[test]
fn a_builder_gives_the_cores_bytes() {
    let keys: Vec<u64> = (0..30_000).collect();
    let (members, never) = keys.split_at(10_000);
    let folder = tempfile::tempdir().unwrap();
    let path = std::ffi::CString::new(folder.path().to_str().unwrap()).unwrap();
    let mut builder = created(0.1);
    assert_eq!(c!(bloomwire_builder_set_threads(&mut builder, 2)), 0);
    assert_eq!(
        c!(bloomwire_builder_spill_to(&mut builder, path.as_ptr(), 0)),
        0
    );
    assert_eq!(
        c!(bloomwire_builder_insert_batch(
            &mut builder,
            &batch(&members[1..])
        )),
        0
    );
    assert_eq!(
        c!(bloomwire_builder_insert(&mut builder, data(&[0u8; 8]), 8)),
        0
    );
    let mut plain = built_by(&mut builder).unwrap();
    plain.assert_equals(&expected(members, &[]));
    assert_eq!(c!(bloomwire_is_exact(&plain.0)), 0);
    assert_eq!(plain.insert(1), BLOOMWIRE_ERROR_IMMUTABLE);

    assert_eq!(
        c!(bloomwire_builder_exclude_batch(&mut builder, &batch(never))),
        0
    );
    let exact = built_by(&mut builder).unwrap();
    c!(bloomwire_builder_free(&mut builder));
    exact.assert_equals(&expected(members, never));
    exact.assert_answers_like(&expected(members, never));
    assert_eq!(c!(bloomwire_is_exact(&exact.0)), 1);
}

#[test]
fn a_conflict_gives_its_digest() {
    let (mut builder, mut digest) = (created(0.1), zeroed::<bloomwire_digest>());
    assert_eq!(
        c!(bloomwire_builder_insert(&mut builder, data(b"ann"), 3)),
        0
    );
    assert_eq!(c!(bloomwire_builder_conflict(&builder, &mut digest)), 0);
    let status = c!(bloomwire_builder_exclude(&mut builder, data(b"ann"), 3));
    assert_eq!(status, BLOOMWIRE_ERROR_CONFLICT);
    assert_eq!(c!(bloomwire_builder_conflict(&builder, &mut digest)), 1);
    assert_eq!(
        digest.opaque.to_le_bytes(),
        Hasher::default().digest("ann").unwrap().to_bytes()
    );
    c!(bloomwire_builder_free(&mut builder));
}

#[test]
fn misuse_is_an_error() {
    let mut builder = created(0.1);
    let status = c!(bloomwire_builder_spill_to(
        &mut builder,
        c"no/such/folder".as_ptr(),
        0
    ));
    assert_eq!(status, BLOOMWIRE_ERROR_IO);
    let status = c!(bloomwire_builder_insert_batch(&mut builder, null()));
    assert_eq!(status, BLOOMWIRE_ERROR_INVALID_ARGUMENT);
    c!(bloomwire_builder_free(&mut builder));
    c!(bloomwire_builder_free(&mut builder));
    c!(bloomwire_builder_free(null_mut()));
    let status = c!(bloomwire_builder_set_threads(&mut builder, 1));
    assert_eq!(status, BLOOMWIRE_ERROR_INVALID_HANDLE);
    assert_eq!(
        built_by(&mut builder).err(),
        Some(BLOOMWIRE_ERROR_INVALID_HANDLE)
    );
    let status = c!(bloomwire_builder_create(&mut builder, 1.5, null()));
    assert_eq!(status, BLOOMWIRE_ERROR_INVALID_RATE);
}

#[test]
fn a_round_gives_the_builders_bytes() {
    let keys: Vec<u64> = (0..3000).collect();
    let (base, count) = (Handle::copy_of(&sample(Kind::Classic)), keys.len());
    let digests: Vec<_> = (keys.iter())
        .map(|key| bloomwire_digest::from(Hasher::default().digest(key).unwrap()))
        .collect();
    let size = size_of::<bloomwire_round>() as u32;
    let mut round = bloomwire_round {
        size,
        rate: 0.1,
        keys: count as u64,
        ..zeroed()
    };
    assert_eq!(output!(bloomwire_round_pieces(&round)), Ok(1));
    let (digests, mut pieces) = (digests.as_ptr(), vec![9; count]);
    assert_eq!(
        c!(bloomwire_round_assign(
            &round,
            digests,
            count,
            pieces.as_mut_ptr()
        )),
        0
    );
    assert_eq!(pieces, vec![0; count]);

    let (mut piece, mut len) = (Vec::<u8>::new(), 0);
    for status in [BLOOMWIRE_ERROR_BUFFER_TOO_SMALL, BLOOMWIRE_OK] {
        piece.resize(len, 0);
        let (buffer, capacity) = (room(&mut piece), len);
        let solved = c!(bloomwire_round_solve(
            &round,
            0,
            digests,
            count,
            null(),
            0,
            buffer,
            capacity,
            &mut len
        ));
        assert_eq!(solved, status);
    }
    let piece = bloomwire_slice {
        data: data(&piece),
        len,
    };
    let joined = open!(bloomwire_round_join(&round, &base.0, &piece, 1)).unwrap();
    joined.assert_equals(&expected(&keys, &[]));

    round.number = 1;
    let refused = open!(bloomwire_round_join(&round, &base.0, &piece, 1));
    assert_eq!(refused.err(), Some(BLOOMWIRE_ERROR_INVALID_ARGUMENT));
    (round.excluded, round.passed) = (500_000, 70_000);
    assert_eq!(output!(bloomwire_round_pieces(&round)), Ok(2));
    round.keys = 0;
    assert_eq!(
        output!(bloomwire_round_pieces(&round)),
        Err(BLOOMWIRE_ERROR_INVALID_ARGUMENT)
    );
}
