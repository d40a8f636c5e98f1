//! Reads keys, in batches, from lists and tables as people save them.
//!
//! Bytes pass through `source` (gzip, text encodings), are cut into keys by `lines` or `table`,
//! and are then checked and decoded by `spelling`. No step allocates for each key.

mod batch;
mod header;
mod lines;
mod options;
mod source;
mod spelling;
#[cfg(feature = "command")]
mod stream;
mod table;

use std::io::Read;

use anyhow::{Context, Result, bail};

pub use batch::Batch;
pub use options::{Column, KeyType, Options};
pub use source::Source;
#[cfg(feature = "command")]
pub use stream::Stream;

/// The longest line or table row that is read.
pub const MAX_LINE: usize = 16 << 20;

/// How much text makes a batch: enough to pay for a hand-over, and little enough to stay in cache.
const CHUNK: usize = 128 << 10;

/// Turns one source into batches of keys.
pub struct Reader {
    name: String,
    cutter: Cutter,
    speller: spelling::Speller,
}

enum Cutter {
    Lines(lines::Lines),
    Table(Box<table::Table>),
    Argument(Option<Vec<u8>>),
}

impl Reader {
    /// Reads `input`, which messages call `name`.
    pub fn new(name: &str, input: impl Read + Send + 'static, options: &Options) -> Result<Self> {
        let cutter = Self::cutter(name, input, options).with_context(|| name.to_owned())?;
        Ok(Self::with_cutter(name, cutter, options))
    }

    /// Gives `key` as it stands, even if it is empty or holds a line break.
    fn argument(key: Vec<u8>, options: &Options) -> Self {
        Self::with_cutter("-e", Cutter::Argument(Some(key)), options)
    }

    fn with_cutter(name: &str, cutter: Cutter, options: &Options) -> Self {
        Self {
            name: name.to_owned(),
            cutter,
            speller: spelling::Speller::new(options),
        }
    }

    fn cutter(name: &str, input: impl Read + Send + 'static, options: &Options) -> Result<Cutter> {
        let mut text = source::text(input, options.encoding)?;
        Ok(match &options.column {
            Some(column) => Cutter::Table(Box::new(table::Table::new(text, column, options)?)),
            None if source::is_table(name.as_ref()) => bail!(
                "this is a table, so choose its keys with --column NAME, or with --column NUMBER \
                 if it has no header. {}",
                header::list_columns(&mut text, options)?
            ),
            None => Cutter::Lines(lines::Lines::new(text)),
        })
    }

    /// Refills `batch`, or gives false at the end. It hands over the keys that have arrived
    /// without waiting for more, so a batch may be of any size, even empty.
    pub fn read(&mut self, batch: &mut Batch) -> Result<bool> {
        batch.clear();
        batch.source.clone_from(&self.name);
        let more = match &mut self.cutter {
            Cutter::Lines(lines) => lines.read(batch),
            Cutter::Table(table) => table.read(batch),
            Cutter::Argument(key) => Ok(key.take().map(|key| batch.push_argument(&key)).is_some()),
        };
        let more = more.with_context(|| self.name.clone())?;
        self.speller.spell(batch)?;
        Ok(more)
    }
}
