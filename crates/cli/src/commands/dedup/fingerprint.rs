//! What stands for a line in memory: 128 bits, under a secret that no input can be chosen against.

use anyhow::{Context, Result};
use bloomwire::{Digest, HashFunction, Hasher, Secret};

use crate::input::Batch;

pub type Fingerprint = u128;

/// One secret for each half of a fingerprint.
pub type Secrets = [Secret; 2];

pub fn new_secrets() -> Result<Secrets> {
    let mut secrets = Secrets::default();
    getrandom::fill(secrets.as_flattened_mut()).context("the system gives no random bytes")?;
    Ok(secrets)
}

/// A hasher with the case and Unicode rules of `rules`, and no other. Under it `7` and `07` are
/// two lines, as are a UUID's two letter cases.
pub fn with_text_rules(function: HashFunction, rules: &Hasher) -> Hasher {
    let hasher = Hasher::new(function).with_verbatim(true);
    let hasher = hasher.with_ignore_case(rules.ignore_case());
    rules
        .unicode()
        .into_iter()
        .fold(hasher, Hasher::with_unicode)
}

/// Hashes each key twice.
#[derive(Clone, Copy)]
pub struct Fingerprinter([Hasher; 2]);

/// The fingerprints of a batch's keys.
#[derive(Default)]
pub struct Fingerprints([Vec<Digest>; 2]);

impl Fingerprinter {
    pub fn new(rules: &Hasher, [high, low]: &Secrets) -> Result<Self> {
        let hasher = with_text_rules(HashFunction::SipHash13, rules);
        Ok(Self([hasher.with_secret(high)?, hasher.with_secret(low)?]))
    }

    pub fn hash(&self, batch: &Batch, fingerprints: &mut Fingerprints) -> Result<()> {
        for (hasher, digests) in self.0.iter().zip(&mut fingerprints.0) {
            digests.resize(batch.len(), Digest::default());
            batch.digest(hasher, 0, digests)?;
        }
        Ok(())
    }
}

impl Fingerprints {
    pub fn iter(&self) -> impl Iterator<Item = Fingerprint> {
        let word = |digest: &Digest| u128::from(u64::from_le_bytes(digest.to_bytes()));
        let [high, low] = &self.0;
        (high.iter().zip(low)).map(move |(high, low)| word(high) << 64 | word(low))
    }
}
