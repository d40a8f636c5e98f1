//! What `add` and `remove` share.

use std::path::PathBuf;

use anyhow::Result;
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
    /// Changes the filter, with other writers held off from before it is read until it is replaced.
    pub fn apply(&self, change: impl FnOnce(&mut Filter) -> Result<()>) -> Result<()> {
        let destination = Destination::lock(&self.filter)?;
        let mut filter = stored::load(&self.filter, self.secret.read()?)?;
        replace::check(&self.filter, &self.keys.paths())?;
        self.metadata.apply(&mut filter)?;
        change(&mut filter)?;
        stored::save(&filter, destination)
    }
}
