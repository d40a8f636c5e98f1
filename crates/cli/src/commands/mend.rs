//! `bloomwire mend`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use bloomwire::{Error, MappedMut};

use crate::terminal;

/// Finish an `add` that was cut short while it changed a file in place
///
/// That `add` left a record of its changes and of the checksums that follow from them. This carries
/// out the record and checks the whole file. It takes the checksums from that record, so a
/// damaged file stays refused. A shared filter whose users were all killed becomes an ordinary file.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire mend huge.bloom")]
pub struct Mend {
    /// The filter file
    filter: PathBuf,
}

impl Mend {
    #[allow(unsafe_code)]
    pub fn run(self) -> Result<()> {
        let (path, name) = (&self.filter, terminal::escaped(self.filter.display()));
        // SAFETY: every Bloomwire writer takes the file's lock, or replaces the file by renaming.
        match unsafe { MappedMut::mend(path) } {
            Ok(true) => terminal::print(format_args!("{name} is mended")),
            Ok(false) => terminal::print(format_args!("{name} is ok, and needed no mending")),
            Err(Error::Unsupported) => {
                bail!(
                    "{name} is never changed in place, so it has nothing to mend; `verify` checks it"
                )
            }
            Err(error) => bail!("cannot mend {name}: {error}"),
        }
    }
}
