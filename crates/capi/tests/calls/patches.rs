use crate::*;

fn example() -> [Vec<u8>; 3] {
    let file = |keys| {
        built(Kind::Blocked, Hasher::default(), keys)
            .to_bytes()
            .unwrap()
    };
    let (old, new) = (file(0..50), file(2..55));
    let patch = bloomwire::diff(&old, &new).unwrap();
    [old, new, patch]
}

type InMemory = unsafe extern "C" fn(
    *const c_void,
    usize,
    *const c_void,
    usize,
    *mut c_void,
    usize,
    *mut usize,
) -> i32;

#[test]
fn a_buffer_is_filled_or_its_size_is_told() {
    let [old, new, patch] = example();
    for (call, other, expected) in [
        (bloomwire_diff as InMemory, &new, &patch),
        (bloomwire_patch, &patch, &new),
    ] {
        let into = |buffer: *mut c_void, capacity: usize, len: *mut usize| {
            c!(call(
                data(&old),
                old.len(),
                data(other),
                other.len(),
                buffer,
                capacity,
                len
            ))
        };
        for capacity in 0..expected.len() + 2 {
            let (mut buffer, mut len) = (vec![0xa5; expected.len() + 80], 0);
            let status = into(room(&mut buffer), capacity, &mut len);
            assert_eq!(len, expected.len());
            assert!(buffer[capacity..].iter().all(|&byte| byte == 0xa5));
            if capacity < len {
                assert_eq!(status, BLOOMWIRE_ERROR_BUFFER_TOO_SMALL);
            } else {
                assert_eq!((status, &buffer[..len]), (BLOOMWIRE_OK, &expected[..]));
            }
        }
        assert_eq!(
            into(null_mut(), 0, &mut 0),
            BLOOMWIRE_ERROR_BUFFER_TOO_SMALL
        );
        assert_eq!(
            into(null_mut(), 1, &mut 0),
            BLOOMWIRE_ERROR_INVALID_ARGUMENT
        );
        assert_eq!(
            into(null_mut(), 0, null_mut()),
            BLOOMWIRE_ERROR_INVALID_ARGUMENT
        );
    }
}

#[test]
fn each_refusal_has_its_code() {
    let [old, new, patch] = example();
    let stranger = sample(Kind::Classic).to_bytes().unwrap();
    for (base, patch, status) in [
        (&old[..], &new[..], BLOOMWIRE_ERROR_NOT_A_PATCH),
        (&old, &patch[..40], BLOOMWIRE_ERROR_DAMAGED_PATCH),
        (&old[..70], &patch, BLOOMWIRE_ERROR_TRUNCATED),
        (&new, &patch, BLOOMWIRE_ERROR_ALREADY_APPLIED),
        (&stranger, &patch, BLOOMWIRE_ERROR_WRONG_BASE),
    ] {
        let mut space = vec![0u8; new.len()];
        let buffer = room(&mut space);
        let made = output!(bloomwire_patch(
            data(base),
            base.len(),
            data(patch),
            patch.len(),
            buffer,
            new.len()
        ));
        assert_eq!(made, Err(status));
    }
}

struct Slots {
    old: Vec<u8>,
    new: Vec<u8>,
    room: usize,
}

unsafe extern "C" fn read(slots: *mut c_void, offset: u64, buffer: *mut c_void, len: usize) -> i32 {
    // SAFETY: the context is the test's `Slots`, and the library vouches for the buffer.
    unsafe {
        let old = &(*slots.cast::<Slots>()).old;
        buffer.copy_from(data(&old[offset as usize..][..len]), len);
    }
    0
}

unsafe extern "C" fn write(slots: *mut c_void, _: u64, bytes: *const c_void, len: usize) -> i32 {
    // SAFETY: as above.
    let (slots, bytes) = unsafe {
        (
            &mut *slots.cast::<Slots>(),
            std::slice::from_raw_parts(bytes.cast::<u8>(), len),
        )
    };
    slots.new.extend(bytes);
    (slots.new.len() > slots.room).into()
}

#[test]
fn a_stream_applies_through_callbacks() {
    let [old, new, patch] = example();
    for (room, status) in [(new.len(), BLOOMWIRE_OK), (64, BLOOMWIRE_ERROR_IO)] {
        let (old, mut patcher) = (old.clone(), zeroed::<bloomwire_patcher>());
        let mut slots = Slots {
            old,
            new: Vec::new(),
            room,
        };
        let context = (&raw mut slots).cast();
        assert_eq!(
            c!(bloomwire_patcher_init(
                &mut patcher,
                Some(read),
                Some(write),
                context
            )),
            0
        );
        assert_eq!(output!(bloomwire_patcher_new_len(&patcher)), Ok(0));
        for piece in patch.chunks(3) {
            let fed = c!(bloomwire_patcher_feed(
                &mut patcher,
                data(piece),
                piece.len()
            ));
            assert!(fed == BLOOMWIRE_OK || fed == status);
        }
        assert_eq!(
            output!(bloomwire_patcher_new_len(&patcher)),
            Ok(new.len() as u64)
        );
        assert_eq!(c!(bloomwire_patcher_finish(&mut patcher)), status);
        assert_eq!(slots.new == new, status == BLOOMWIRE_OK);

        let refused = c!(bloomwire_patcher_init(
            &mut patcher,
            Some(read),
            None,
            context
        ));
        assert_eq!(refused, BLOOMWIRE_ERROR_INVALID_ARGUMENT);
        assert_eq!(
            c!(bloomwire_patcher_finish(&mut patcher)),
            BLOOMWIRE_ERROR_INVALID_HANDLE
        );
    }
}
