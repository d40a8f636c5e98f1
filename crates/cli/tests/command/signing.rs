//! `sign`, and `verify --public-key`. `cargo xtask firmware` holds both to openssl.

use p256::SecretKey;
use p256::ecdsa::signature::hazmat::PrehashSigner;
use p256::ecdsa::{Signature, SigningKey};
use p256::pkcs8::{EncodePrivateKey, EncodePublicKey, LineEnding};

use crate::shell::Shell;

fn key(seed: u8) -> SecretKey {
    SecretKey::from_slice(&[seed; 32]).unwrap()
}

/// A shell with the filter `f`, and two pairs of keys: `1.pem` and `1.pub`, `2.pem` and `2.pub`.
fn shell() -> Shell {
    let sh = Shell::new();
    for seed in [1, 2] {
        let private = key(seed).to_pkcs8_pem(LineEnding::LF).unwrap();
        let public = key(seed).public_key().to_public_key_pem(LineEnding::LF);
        sh.write(&format!("{seed}.pem"), private.as_bytes());
        sh.write(&format!("{seed}.pub"), public.unwrap());
    }
    sh.ok("bloomwire build keys -n 2000 -o f");
    sh
}

#[track_caller]
fn is_refused(sh: &Shell, arguments: &str, cause: &str) {
    let run = sh.run(&format!("bloomwire verify {arguments}"));
    assert!(run.status == 1 && run.err.contains(cause), "{run:?}");
}

#[test]
fn only_the_signer_s_key_passes() {
    let sh = shell();
    is_refused(&sh, "f --public-key 1.pub", "not signed");
    sh.ok("printf mine >> f; bloomwire sign f --key 1.pem");
    assert!(
        sh.ok("bloomwire verify f keys --public-key 1.pub")
            .contains("serial 1")
    );
    assert!(sh.read("f").ends_with(b"mine"));
    is_refused(&sh, "f --public-key 2.pub", "not signed with this key");

    sh.ok("bloomwire sign f --key 2.pem --serial 7");
    assert!(
        sh.ok("bloomwire verify f --public-key 2.pub")
            .contains("serial 7")
    );
    sh.fails("bloomwire sign f --key 2.pem --serial 6", "only rises");
}

#[test]
fn a_signature_made_elsewhere_is_attached_only_if_it_passes() {
    let sh = shell();
    sh.ok("cp f plain; cp f here; bloomwire sign here --key 1.pem; bloomwire sign f --digest d");
    let signature: Signature = SigningKey::from(key(1))
        .sign_prehash(&sh.read("d"))
        .unwrap();
    sh.write("der", signature.to_der());
    sh.write("raw", signature.to_bytes());
    for (arguments, cause) in [
        ("der --public-key 2.pub", "does not pass"),
        ("der --public-key 1.pub --serial 2", "does not pass"),
        ("d --public-key 1.pub", "not a P-256 signature"),
        ("der", "--public-key"),
    ] {
        sh.fails(&format!("bloomwire sign f --signature {arguments}"), cause);
        sh.assert_same("f", "plain");
    }
    for form in ["der", "raw"] {
        sh.ok(&format!(
            "cp plain f; bloomwire sign f --signature {form} --public-key 1.pub"
        ));
        sh.assert_same("f", "here");
    }
}

#[test]
fn a_key_is_read_however_it_was_saved_and_a_wrong_file_is_named() {
    let sh = shell();
    let sec1 = key(1).to_sec1_pem(LineEnding::CRLF).unwrap();
    let parameters =
        "-----BEGIN EC PARAMETERS-----\r\nBggqhkjOPQMBBw==\r\n-----END EC PARAMETERS-----";
    sh.write("saved.pem", format!("\u{feff}{parameters}\r\n{}", *sec1));
    sh.ok("bloomwire sign f --key saved.pem; bloomwire verify f --public-key 1.pub; cp f signed");
    sh.fails("bloomwire sign f --key 1.pub", "1.pub holds no private key");
    sh.fails("bloomwire sign f --key /dev/zero", "too long");
    sh.fails("bloomwire sign f --digest f", "also an input");
    sh.fails("bloomwire sign keys --key 1.pem", "not a Bloomwire filter");
    sh.fails(
        "bloomwire verify f --public-key 1.pem",
        "1.pem: not a P-256 public key",
    );
    sh.assert_same("f", "signed");
}

#[test]
fn a_patch_and_emitted_source_carry_the_signature() {
    let sh = shell();
    sh.ok("cp f old; bloomwire add f -e new; bloomwire sign f --key 1.pem --serial 2");
    sh.ok("bloomwire diff old f -o p; bloomwire patch old p -o made");
    sh.assert_same("made", "f");
    let source = sh.ok("bloomwire emit f --lang c --name list");
    let bytes = source.split("0x").skip(1);
    let bytes: Vec<_> = bytes
        .map(|rest| u8::from_str_radix(&rest[..2], 16).unwrap())
        .collect();
    assert_eq!(bytes, sh.read("f"));
    assert_eq!(
        sh.json("bloomwire info f --json")["file_bytes"],
        bytes.len()
    );
}

#[test]
fn a_change_drops_the_signature_says_so_and_takes_the_next_serial() {
    let sh = shell();
    sh.ok("bloomwire sign f --key 1.pem --serial 4");
    sh.warns("bloomwire add f -e new", "no signature");
    is_refused(&sh, "f --public-key 1.pub", "not signed");
    let verified = sh.ok("bloomwire sign f --key 1.pem; bloomwire verify f --public-key 1.pub");
    assert!(verified.contains("serial 5"));
}
