//! What `add` and `remove` share.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use bloomwire::Filter;

use crate::args::{Metadata, SecretFile};
use crate::input::Keys;
use crate::replace::{self, Destination};
use crate::stored;

#[derive(clap::Args)]
pub struct Update {
    /// The filter file
    pub filter: PathBuf,

    #[command(flatten)]
    pub secret: SecretFile,

    #[command(flatten)]
    pub metadata: Metadata,

    #[command(flatten)]
    pub keys: Keys,
}

impl Update {
    /// Reads the filter. Other writers are held off from before that until it is replaced.
    pub fn begin(&self) -> Result<(Filter, Destination)> {
        let destination = Destination::lock(&self.filter)?;
        let mut filter = destination.load(&self.filter, self.secret.read()?)?;
        ensure!(
            replace::start_of(&self.filter).is_none_or(|start| stored::is_filter(&start)),
            "{} is compressed; unpack it to change it",
            self.filter.display()
        );
        ensure!(
            !stored::has_foreign_tail(&self.filter),
            "{0} has other bytes after its filter, which a change would lose; `bloomwire merge \
             {0} -o FILE` copies the filter alone",
            self.filter.display()
        );
        replace::check(&self.filter, &self.keys.paths())?;
        self.metadata.apply(&mut filter)?;
        Ok((filter, destination))
    }
}
