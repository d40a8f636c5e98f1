//! `bloomwire verify`.

use std::path::PathBuf;

use anyhow::Result;
use bloomwire::Error;

use super::tally::Tally;
use crate::args::SecretFile;
use crate::blocklist::{List, Reach};
use crate::input::Keys;
use crate::number::show_count;
use crate::stored::Stored;
use crate::{digests, fill, signing, terminal};

/// Check a filter's checksums, its fill, its signature, and that it holds the given keys
///
/// Standard input is read only if - is named. The exit status is 0 if all is well, 1 if the filter
/// is overfull, passes most keys, lacks a key or fails --public-key, and 2 if it is damaged or
/// cannot be read.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire verify users.bloom
  bloomwire verify users.bloom export.csv --column email
  bloomwire verify deny.bloom --public-key public.pem")]
pub struct Verify {
    /// The filter file
    filter: PathBuf,

    /// Require a signature by the key whose public half this is
    #[arg(long, value_name = "PUBLIC.pem")]
    public_key: Option<PathBuf>,

    #[command(flatten)]
    secret: SecretFile,

    #[command(flatten)]
    keys: Keys,
}

impl Verify {
    pub fn run(self) -> Result<bool> {
        let file = Stored::open(&self.filter)?;
        let (name, mut signed) = (self.filter.display(), String::new());
        if let Some(path) = &self.public_key {
            match signing::public_key(path)?.verify(file.bytes()) {
                Ok(serial) => signed = format!("it is signed, with serial {serial}; "),
                Err(error @ (Error::Unsigned | Error::BadSignature)) => {
                    terminal::note(format_args!("{name}: {error}"));
                    return Ok(false);
                }
                Err(error) => anyhow::bail!("{name}: {error}"),
            }
        }
        let filter = file.view(self.secret.read()?)?;
        let (mut tally, mut present) = (Tally::default(), Vec::new());
        let mut checked = "no keys were checked".to_owned();
        let has_keys = !(self.keys.files.is_empty() && self.keys.arguments.is_empty());
        if has_keys && filter.hasher().key_type().is_blocklist() {
            let list = List::read(&self.keys, filter.hasher(), Reach::default())?;
            file.steady(|| {
                let cite = |key: &[u8]| key.escape_ascii().to_string();
                tally.record_absent(list.entries.count(), list.missing(&filter).map(cite));
                Ok(())
            })?;
            checked = format!("all {} entries are present", show_count(tally.keys));
        } else if has_keys {
            self.keys
                .hashed(filter.hasher())?
                .for_each(|batch, digests| {
                    file.steady(|| digests::probe(&filter, digests, &mut present))?;
                    tally.record(batch, &present);
                    Ok(())
                })?;
            checked = format!("all {} keys are present", show_count(tally.keys));
        }
        let faults: Vec<_> = tally
            .complaint()
            .into_iter()
            .chain(file.steady(|| Ok(fill::fault(&filter)))?)
            .collect();
        if faults.is_empty() {
            terminal::print(terminal::escaped(format_args!(
                "{name} is ok; {signed}{checked}"
            )))?;
        }
        // On standard error, where a closed pipe cannot turn this no into a yes.
        for fault in &faults {
            terminal::note(format_args!("{name} {fault}"));
        }
        Ok(faults.is_empty())
    }
}
