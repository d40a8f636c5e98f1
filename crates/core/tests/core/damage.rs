//! Damaged and forged files.

use bloomwire::{Error, External, Filter, Header, Kind};

use crate::*;

fn sample(kind: Kind) -> Vec<u8> {
    let mut filter = with_keys(
        empty(kind, 20, 0.05),
        0..if kind == Kind::Scalable { 200 } else { 20 },
    );
    filter.set_metadata(b"note").unwrap();
    filter.to_bytes().unwrap()
}

/// What every way of opening says; they must agree.
fn open(file: &[u8]) -> Result<(), Error> {
    let viewed = Filter::view(file, None).map(drop);
    assert_eq!(Filter::from_bytes(file, None).map(drop), viewed);
    assert_eq!(Filter::resume(&mut file.to_vec(), None).map(drop), viewed);
    let read = |offset: u64, buffer: &mut [u8]| {
        buffer.copy_from_slice(
            file.get(offset as usize..offset as usize + buffer.len())
                .ok_or(Error::Truncated)?,
        );
        Ok(())
    };
    assert_eq!(External::open(read, None).is_ok(), viewed.is_ok());
    viewed
}

/// The file with some bytes replaced, and its CRCs made right again.
fn forged(mut file: Vec<u8>, at: usize, bytes: &[u8]) -> Vec<u8> {
    file[at..at + bytes.len()].copy_from_slice(bytes);
    let body = crc32fast::hash(&file[64..]);
    file[56..60].copy_from_slice(&body.to_le_bytes());
    let header = crc32fast::hash(&file[..60]);
    file[60..64].copy_from_slice(&header.to_le_bytes());
    file
}

#[test]
fn any_flipped_bit_and_any_truncation_is_refused() {
    for kind in kinds_with(Ability::Insert) {
        let file = sample(kind);
        open(&file).unwrap();
        for bit in 0..file.len() * 8 {
            let mut damaged = file.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            let expected = match bit / 8 {
                0..4 => Error::NotAFilter,
                4 => Error::UnknownVersion(damaged[4]),
                5..64 => Error::HeaderChecksum,
                _ => Error::PayloadChecksum,
            };
            assert_eq!(open(&damaged), Err(expected));
        }
        (0..file.len()).for_each(|len| assert_eq!(open(&file[..len]), Err(Error::Truncated)));
    }
}

#[test]
fn only_the_explicit_call_skips_the_payloads_crc() {
    let mut file = sample(Kind::Blocked);
    *file.last_mut().unwrap() ^= 1;
    assert!(Filter::view_unverified(&file, None).is_ok());
    assert_eq!(
        Filter::view_unverified(&file[..file.len() - 1], None).unwrap_err(),
        Error::Truncated
    );
}

#[test]
fn what_is_unknown_is_refused_by_name() {
    for (at, error, words) in [
        (4, Error::UnknownVersion(200), "unknown format version 200"),
        (5, Error::UnknownKind(200), "unknown filter kind 200"),
        (6, Error::UnknownHash(200), "unknown hash function 200"),
        (7, Error::UnknownFlags(200), "unknown flags 200"),
        (10, Error::UnknownKeyType(200), "unknown key type 200"),
    ] {
        assert_eq!(open(&forged(sample(Kind::Classic), at, &[200])), Err(error));
        assert_eq!(error.to_string(), words);
    }
}

#[test]
fn fields_that_contradict_each_other_are_refused() {
    let forgeries: [(Kind, usize, &[u8]); 22] = [
        (Kind::Classic, 7, &[1]),           // a secret with XXH3
        (Kind::Classic, 8, &[0]),           // no hashes
        (Kind::Classic, 9, &[2]),           // generations
        (Kind::Classic, 11, &[1]),          // the reserved byte
        (Kind::Classic, 16, &[0, 0]),       // no cells
        (Kind::Classic, 17, &[9]),          // more cells than payload
        (Kind::Classic, 36, &[1]),          // a check value with no secret
        (Kind::Classic, 46, &[0xf8, 0x7f]), // a rate of NaN
        (Kind::Blocked, 8, &[5]),           // five lanes
        (Kind::Window, 128, &[4]),          // a generation past the ring
        (Kind::Window, 129, &[1]),          // the same, in a higher byte
        (Kind::Window, 136, &[21]),         // more inserts than the window
        (Kind::Window, 191, &[1]),          // the record's spare bytes
        (Kind::Timed, 9, &[1]),             // a single generation
        (Kind::Timed, 128, &[1]),           // a turn before the clock has started
        (Kind::Timed, 144, &[1]),           // a time likewise
        (Kind::Timed, 136, &[5; 17]),       // a started clock, in a unit that is none
        (Kind::Cuckoo, 136, &[1; 16]),      // two equal digests past the stash's end
        (Kind::Scalable, 9, &[2]),          // generations
        (Kind::Scalable, 136, &[1]),        // a layer's hashes
        (Kind::Scalable, 146, &[1]),        // more set bits than the limit
        (Kind::Scalable, 30, &[99]),        // a capacity that the first layer lacks
    ];
    for (kind, at, bytes) in forgeries {
        assert_eq!(
            open(&forged(sample(kind), at, bytes)),
            Err(Error::Malformed),
            "{kind} at {at}"
        );
    }
}

#[test]
fn a_scalable_filter_that_ends_inside_its_last_layer_is_malformed() {
    let mut file = sample(Kind::Scalable);
    let payload = Filter::view(&file, None).unwrap().payload().len();
    file.truncate(file.len() - 8);
    let file = forged(file, 24, &(payload as u64 - 8).to_le_bytes()[..6]);
    assert_eq!(open(&file), Err(Error::Malformed));
}

#[test]
fn a_header_that_claims_17_gb_is_refused_before_any_allocation() {
    let file = forged(sample(Kind::Classic), 16, &(17u64 << 33).to_le_bytes()[..6]);
    let file = forged(file, 24, &(17u64 << 30).to_le_bytes()[..6]);
    assert_eq!(Header::parse(&file).unwrap().geometry().bytes(), 17 << 30);
    assert_eq!(open(&file), Err(Error::Truncated));
    let path = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&path, file).unwrap();
    assert_eq!(Filter::load(&path, None).unwrap_err(), Error::Truncated);
}

#[test]
fn a_forged_file_that_opens_still_keeps_new_keys() {
    let mut rng = fastrand::Rng::with_seed(7);
    for kind in kinds_with(Ability::Insert) {
        let file = sample(kind);
        for _ in 0..3000 {
            let forged = forged(
                file.clone(),
                rng.usize(..file.len().min(200)),
                &[rng.u8(..)],
            );
            if open(&forged).is_ok() {
                let mut filter = Filter::from_bytes(&forged, None).unwrap();
                for key in 0..99 {
                    if filter.insert(key).is_err() {
                        break;
                    }
                    assert!(filter.contains(key));
                }
                assert!(filter.estimated_keys().is_finite() && filter.estimated_rate() <= 1.0);
            }
        }
    }
}
