//! Numbered and signed files.

use bloomwire::{Error, External, Filter, Kind, PublicKey, Stamp, Stamped, diff, patch};
use p256::ecdsa::signature::hazmat::PrehashSigner;
use p256::ecdsa::{Signature, SigningKey};
use p256::pkcs8::{EncodePublicKey, LineEnding};

use crate::*;

fn private(seed: u8) -> SigningKey {
    SigningKey::from_slice(&[seed; 32]).unwrap()
}

fn pem(seed: u8, ending: LineEnding) -> String {
    let key = p256::PublicKey::from(private(seed).verifying_key());
    key.to_public_key_pem(ending).unwrap()
}

fn public(seed: u8) -> PublicKey {
    PublicKey::from_pem(pem(seed, LineEnding::LF)).unwrap()
}

fn signed(file: Stamped<'_>) -> Vec<u8> {
    let signature: Signature = private(1).sign_prehash(&file.digest()).unwrap();
    let file = file.with_signature(&signature.to_bytes().into());
    file.to_bytes().unwrap()
}

fn list(kind: Kind, metadata: &[u8]) -> Filter {
    let mut filter = if kind.supports(Ability::Insert) {
        with_keys(empty(kind, 100, 0.01), 0..50)
    } else {
        let mut builder = bloomwire::Builder::new(0.01, Hasher::default()).unwrap();
        (0..50u64).for_each(|key| builder.insert(key).unwrap());
        builder.build().unwrap()
    };
    filter.set_metadata(metadata).unwrap();
    filter
}

#[test]
fn every_reader_finds_the_same_filter_under_a_stamp() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("signed.bloom");
    for (&kind, len) in Kind::ALL.iter().zip([0, 1, 64, 65].into_iter().cycle()) {
        let filter = list(kind, &vec![7; len]);
        let mut file = signed(filter.stamped(9));
        assert_eq!(file.len(), filter.file_len() + 128);
        assert_eq!(Filter::view(&file, None).unwrap(), filter);
        std::fs::write(&path, &file).unwrap();
        assert_eq!(Filter::load(&path, None).unwrap(), filter);
        let (loaded, serial) = Filter::load_signed(&path, &public(1), None).unwrap();
        assert_eq!((loaded.to_bytes(), serial), (filter.to_bytes(), 9));
        let refusal = Filter::load_signed(&path, &public(2), None).err();
        assert_eq!(refusal, Some(Error::BadSignature));

        let read = |offset: u64, buffer: &mut [u8]| {
            buffer.copy_from_slice(&file[offset as usize..][..buffer.len()]);
            Ok(())
        };
        let mut external = External::open(read, None).unwrap();
        assert!((0..200u64).all(|key| external.contains(key) == Ok(filter.contains(key))));
        assert_eq!(Filter::resume(&mut file, None).unwrap(), filter);
    }
}

#[test]
fn a_signature_covers_every_byte_but_the_crcs() {
    let (file, key) = (signed(list(Kind::Classic, b"v1").stamped(9)), public(1));
    for at in (0..56).chain(64..file.len()) {
        let mut forged = file.clone();
        forged[at] ^= 1;
        assert!(Filter::view(&forged, None).is_err(), "{at}");
        let body = crc32fast::hash(&forged[64..]);
        forged[56..60].copy_from_slice(&body.to_le_bytes());
        let header = crc32fast::hash(&forged[..60]);
        forged[60..64].copy_from_slice(&header.to_le_bytes());
        assert!(key.verify(&forged).is_err(), "{at}");
    }
}

#[test]
fn a_new_serial_drops_the_signature_and_serial_0_drops_the_stamp() {
    let filter = list(Kind::Blocked, b"v1");
    let file = signed(filter.stamped(9));
    let renumbered = |serial| Stamped::read(&file).unwrap().with_serial(serial).to_bytes();
    let stamp = Stamp::of(&renumbered(u64::MAX).unwrap()).unwrap();
    assert_eq!((stamp.serial, stamp.signature), (u64::MAX, None));
    assert_eq!(renumbered(0), filter.to_bytes());
    for serial in [0, 9] {
        let refusal = public(1).verify(&renumbered(serial).unwrap());
        assert_eq!(refusal, Err(Error::Unsigned));
    }
}

#[test]
fn a_patch_carries_the_stamp_for_little_more_than_its_signature() {
    let (old, new) = (list(Kind::Blocked, b""), list(Kind::Blocked, b"v2"));
    let files = [
        old.to_bytes().unwrap(),
        old.stamped(1).to_bytes().unwrap(),
        signed(old.stamped(1)),
        signed(new.stamped(2)),
    ];
    for old in &files {
        for new in &files {
            let made = diff(old, new).unwrap();
            assert!(made.len() <= 64 + 70, "{}", made.len());
            assert_eq!(&patch(old, &made).unwrap(), new);
        }
    }
}

#[test]
fn a_public_key_is_read_however_an_editor_saved_it() {
    let saved = format!("\u{feff}{}\r\n", pem(1, LineEnding::CRLF));
    assert_eq!(PublicKey::from_pem(saved), Ok(public(1)));
    for text in [&b""[..], b"\xff", &pem(1, LineEnding::LF).as_bytes()[..100]] {
        assert_eq!(PublicKey::from_pem(text), Err(Error::InvalidPublicKey));
    }
}
