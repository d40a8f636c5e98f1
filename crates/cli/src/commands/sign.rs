//! `bloomwire sign`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use bloomwire::{Error, Stamped};
use p256::ecdsa::Signature;
use p256::ecdsa::signature::hazmat::PrehashSigner;

use crate::replace::{self, Destination};
use crate::stored::Stored;
use crate::{signing, terminal};

/// Sign a filter in place, with ECDSA P-256 and SHA-256
///
/// The signature covers the whole filter and its serial. A filter with no serial gets serial 1. No
/// secret is needed. If the key is in an HSM, write the digest with --digest, have the HSM sign it,
/// and attach the result with --signature.
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("way").required(true),
    after_help = "Examples:
  bloomwire sign deny.bloom --key key.pem
  bloomwire sign deny.bloom --digest deny.sha256
  bloomwire sign deny.bloom --signature deny.sig --public-key public.pem"
)]
pub struct Sign {
    /// The filter file
    filter: PathBuf,

    /// The private key, in PEM as openssl writes it
    #[arg(long, value_name = "KEY.pem", group = "way")]
    key: Option<PathBuf>,

    /// Only write the 32 bytes that must be signed; - is standard output
    #[arg(long, value_name = "FILE", group = "way")]
    digest: Option<PathBuf>,

    /// Attach this signature of the digest: DER, or r and s in 64 bytes
    #[arg(long, value_name = "FILE", group = "way", requires = "public_key")]
    signature: Option<PathBuf>,

    /// The public key that the new signature must pass
    #[arg(long, value_name = "PUBLIC.pem", conflicts_with = "digest")]
    public_key: Option<PathBuf>,

    /// Raise the serial to N first
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    serial: Option<u64>,

    #[command(flatten)]
    overwrite: replace::Overwrite,
}

impl Sign {
    pub fn run(self) -> Result<()> {
        let name = self.filter.display();
        if let Some(output) = &self.digest {
            replace::check(output, &[&self.filter])?;
            replace::check_binary(output)?;
            let is_digest = |_: &[u8]| output.metadata().is_ok_and(|file| file.len() == 32);
            self.overwrite.check(output, "a digest", is_digest)?;
            let digest = self.numbered(&Stored::open_still(&self.filter)?)?.digest();
            return replace::replace(output, |out| Ok(out.write_all(&digest)?));
        }
        ensure!(
            self.filter.is_file(),
            "cannot sign {name}: it is not a file"
        );
        let destination = Destination::lock(&self.filter)?;
        let file = Stored::open(&self.filter)?;
        let numbered = self.numbered(&file)?;
        let signature: Signature = match (&self.key, &self.signature) {
            (Some(key), _) => signing::private_key(key)?.sign_prehash(&numbered.digest())?,
            (_, Some(signature)) => read_signature(signature)?,
            _ => bail!("give --key, --digest or --signature"),
        };
        let signed = numbered.with_signature(&signature.to_bytes().into());
        if let Some(path) = &self.public_key
            && signing::public_key(path)?.verify_stamped(&signed).is_err()
        {
            bail!(
                "the signature does not pass {}, so {name} is unchanged: it was made with another \
                 key, or for another file or serial",
                path.display()
            );
        }
        // Bytes after the filter are their owner's, and stay.
        let rest = &file.bytes()[file.header()?.file_len() as usize..];
        destination.replace(|out| {
            signed.write(|piece| out.write_all(piece))?;
            Ok(out.write_all(rest)?)
        })?;
        terminal::status(format_args!(
            "{name} is signed, with serial {}",
            signed.stamp().serial
        ));
        Ok(())
    }

    /// The file with the serial that it is signed with.
    fn numbered<'a>(&self, file: &'a Stored) -> Result<Stamped<'a>> {
        let name = self.filter.display();
        let stamped =
            Stamped::read(file.bytes()).map_err(|error: Error| anyhow!("{name}: {error}"))?;
        let old = stamped.stamp().serial;
        let serial = self.serial.unwrap_or(old.max(1));
        ensure!(
            serial >= old,
            "{name} has serial {old}, and a serial only rises"
        );
        Ok(stamped.with_serial(serial))
    }
}

fn read_signature(path: &Path) -> Result<Signature> {
    let bytes = signing::read_small(path)?;
    let signature = Signature::from_der(&bytes).or_else(|_| Signature::from_slice(&bytes));
    signature.ok().with_context(|| {
        let name = path.display();
        format!("{name} is not a P-256 signature in binary: DER, or r and s in 64 bytes")
    })
}
