use bloomwire::{Geometry, Sizing};

use crate::*;

fn fields(g: bloomwire_geometry) -> (u32, u32, u32, u64, u64, f64) {
    (g.kind, g.hashes, g.generations, g.cells, g.capacity, g.rate)
}

#[track_caller]
fn assert_same(found: bloomwire_geometry, g: Geometry) {
    let (hashes, generations) = (g.hashes().into(), g.generations().into());
    let expected = (
        g.kind() as u32,
        hashes,
        generations,
        g.cells(),
        g.capacity(),
        g.rate(),
    );
    assert_eq!(fields(found), expected);
    assert_eq!(c!(bloomwire_geometry_bytes(&found)), g.bytes());
    assert_eq!(
        output!(bloomwire_geometry_bytes_at(&found, 999)),
        Ok(g.bytes_at(999))
    );
    assert_eq!(
        output!(bloomwire_geometry_rate_at(&found, 999)),
        Ok(g.rate_at(999))
    );
}

#[test]
fn plans_are_the_cores() {
    for &kind in Kind::ALL {
        assert_same(geometry(kind), plan(kind, 100, 0.01).unwrap());
    }
    let default = output!(bloomwire_plan(BLOOMWIRE_KIND_DEFAULT, 100, 0.01)).unwrap();
    assert_eq!(default.kind, BLOOMWIRE_KIND_BLOCKED);
    assert_eq!(
        output!(bloomwire_plan(257, 1, 0.1)).err(),
        Some(BLOOMWIRE_ERROR_UNKNOWN_KIND)
    );
    assert_eq!(
        output!(bloomwire_plan(1, 1, 1.0)).err(),
        Some(BLOOMWIRE_ERROR_INVALID_RATE)
    );
    let textbook = output!(bloomwire_textbook(1_000_000, 0.01)).unwrap();
    assert_eq!((textbook.bits, textbook.hashes), (9_585_059, 7));
}

#[test]
fn a_sizing_gives_only_the_fields_that_are_not_zero() {
    let none = || bloomwire_sizing {
        size: size_of::<bloomwire_sizing>() as u32,
        ..zeroed()
    };
    let new = Sizing::new;
    for (given, sizing) in [
        (
            bloomwire_sizing {
                keys: 50,
                bytes: 640,
                ..none()
            },
            new().keys(50).bytes(640),
        ),
        (
            bloomwire_sizing {
                rate: 0.02,
                bytes: 640,
                ..none()
            },
            new().rate(0.02).bytes(640),
        ),
        (
            bloomwire_sizing {
                kind: 5,
                hashes: 3,
                generations: 6,
                keys: 50,
                bits_per_key: 40.0,
                ..none()
            },
            new()
                .kind(Kind::Window)
                .hashes(3)
                .generations(6)
                .keys(50)
                .bits_per_key(40.0),
        ),
    ] {
        assert_same(
            output!(bloomwire_solve(&given)).unwrap(),
            sizing.plan().unwrap(),
        );
    }
    assert_eq!(
        output!(bloomwire_solve(&none())).err(),
        Some(BLOOMWIRE_ERROR_INVALID_SIZING)
    );
}

#[test]
fn a_geometry_that_was_tampered_with_is_refused() {
    let (classic, scalable) = (geometry(Kind::Classic), geometry(Kind::Scalable));
    for wrong in [
        bloomwire_geometry {
            reserved: 1,
            ..classic
        },
        bloomwire_geometry {
            hashes: 256 + 7,
            ..classic
        },
        bloomwire_geometry {
            cells: 0,
            ..classic
        },
        bloomwire_geometry {
            cells: 64,
            ..scalable
        },
    ] {
        let (error, mut memory) = (Some(BLOOMWIRE_ERROR_INVALID_GEOMETRY), [0u8; 999]);
        assert_eq!(open!(bloomwire_create(&wrong, null())).err(), error);
        assert_eq!(
            open!(bloomwire_init(&wrong, null(), room(&mut memory), 999)).err(),
            error
        );
        assert_eq!(output!(bloomwire_geometry_rate_at(&wrong, 1)).err(), error);
    }
    assert_eq!(c!(bloomwire_geometry_bytes(null())), 0);
}
