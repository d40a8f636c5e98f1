//! The files that hold signing keys.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use bloomwire::PublicKey;
use p256::SecretKey;
use p256::ecdsa::SigningKey;
use p256::pkcs8::DecodePrivateKey;

/// Far more than any key or signature takes.
const MOST_BYTES: u64 = 64 << 10;

pub fn read_small(path: &Path) -> Result<Vec<u8>> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let read = File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
    let len = read.with_context(|| format!("cannot read {name}"))?;
    ensure!(
        (len as u64) < MOST_BYTES,
        "{name} is too long to be a key or a signature"
    );
    Ok(bytes)
}

pub fn public_key(path: &Path) -> Result<PublicKey> {
    PublicKey::from_pem(read_small(path)?).map_err(|error| anyhow!("{}: {error}", path.display()))
}

/// Reads what `openssl genpkey` or `openssl ecparam -genkey` wrote.
pub fn private_key(path: &Path) -> Result<SigningKey> {
    let name = path.display();
    let blocks = pem::parse_many(read_small(path)?).unwrap_or_default();
    let block = blocks
        .iter()
        .find(|block| block.tag().ends_with("PRIVATE KEY"));
    let block = block.with_context(|| format!("{name} holds no private key in PEM"))?;
    ensure!(
        !block.tag().starts_with("ENCRYPTED") && block.headers().get("DEK-Info").is_none(),
        "{name} is encrypted; let openssl open it: openssl pkey -in KEY.pem | bloomwire sign FILE \
         --key /dev/stdin"
    );
    let key = match block.tag() {
        "EC PRIVATE KEY" => SecretKey::from_sec1_der(block.contents()).ok(),
        _ => SecretKey::from_pkcs8_der(block.contents()).ok(),
    };
    key.map(SigningKey::from).with_context(|| {
        format!(
            "{name} is not a P-256 key; make one with: openssl genpkey -algorithm EC -pkeyopt \
             ec_paramgen_curve:P-256"
        )
    })
}
