//! Checking a file's signature on a host. Firmware brings its own cryptography.

use p256::ecdsa::signature::hazmat::PrehashVerifier;
use p256::ecdsa::{Signature, VerifyingKey};
use p256::pkcs8::DecodePublicKey;
use sha2::{Digest, Sha256};

use super::stamp::Stamped;
use crate::base::error::{Error, Result};

/// The public half of the ECDSA P-256 key that signs your lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKey(VerifyingKey);

impl PublicKey {
    /// Reads a key as `openssl pkey -pubout` writes it.
    pub fn from_pem(pem: impl AsRef<[u8]>) -> Result<Self> {
        let text = str::from_utf8(pem.as_ref()).map_err(|_| Error::InvalidPublicKey)?;
        VerifyingKey::from_public_key_pem(text.trim_start_matches('\u{feff}').trim())
            .map(Self)
            .map_err(|_| Error::InvalidPublicKey)
    }

    /// Checks that this key signed the file, and gives the file's serial. It needs no secret.
    pub fn verify(&self, file: &[u8]) -> Result<u64> {
        self.verify_stamped(&Stamped::read(file)?)
    }

    /// The same for a file that is not yet written.
    pub fn verify_stamped(&self, file: &Stamped<'_>) -> Result<u64> {
        let stamp = file.stamp();
        Signature::from_slice(&stamp.signature.ok_or(Error::Unsigned)?)
            .and_then(|signature| self.0.verify_prehash(&file.digest(), &signature))
            .map(|()| stamp.serial)
            .map_err(|_| Error::BadSignature)
    }
}

impl Stamped<'_> {
    /// The SHA-256 of [`message`](Self::message), which is what a key signs.
    pub fn digest(&self) -> [u8; 32] {
        let mut hash = Sha256::new();
        self.message(|piece| hash.update(piece));
        hash.finalize().into()
    }
}
