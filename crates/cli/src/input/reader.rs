//! Tells what one source is, and turns it into batches of keys.

use std::io::Read;

use anyhow::{Context, Result, anyhow, bail};

use super::batch::{Batch, Origin};
use super::bytes::{MAX_LINE, trim};
use super::column::Column;
use super::json::{self, Json};
use super::lines::Lines;
use super::names::{self, Name};
use super::options::{Options, has_extension};
#[cfg(feature = "command")]
use super::parquet::Parquet;
use super::spelling::Speller;
use super::table::{self, Table};
use super::text::{self, Ahead};
use super::tuples::Tuples;

/// Turns one source into batches of keys.
pub struct Reader {
    name: String,
    cutter: Cutter,
    pub(super) speller: Speller,
    /// What spells the keys instead, if they have several parts.
    tuples: Option<Tuples>,
}

enum Cutter {
    Argument(Option<Vec<u8>>),
    Lines(Lines),
    Table(Box<Table>),
    Json(Box<Json>),
    #[cfg(feature = "command")]
    Parquet(Box<Parquet>),
}

impl Cutter {
    fn new(name: &str, input: impl Read + Send + 'static, options: &Options) -> Result<Self> {
        let input = text::unpacked(input)?;
        #[cfg(feature = "command")]
        if text::is_parquet(input.peek()) {
            return Ok(Self::Parquet(Box::new(Parquet::spool(input, options)?)));
        }
        let mut text = text::text(input, name, options)?;
        let mut column = options.column();
        if options.may_be_plain && column.is_some() && is_plain_list(&mut text, options)? {
            column = None;
        }
        let is_open = !options.lines && !options.binary && !options.is_raw();
        if is_open && options.delimiter.is_none() && json::is_next(&mut text, options)? {
            return Ok(Self::Json(Box::new(Json::new(text, options))));
        }
        Ok(match column {
            Some(column) => Self::Table(Box::new(Table::new(text, column, options)?)),
            None if is_open
                && options.columns.is_empty()
                && has_extension(name.as_ref(), &["csv", "tsv"]) =>
            {
                bail!(
                    "this is a table, so choose its keys with --column NAME, or with --column NUMBER \
                 if it has no header, or take its whole lines with --lines. {}",
                    table::list_columns(&mut text, options)?
                )
            }
            None => Self::Lines(Lines::new(text, options.is_raw())?),
        })
    }
}

/// Whether the text starts with a key that is alone on its line, and is no title or header.
fn is_plain_list(text: &mut Ahead, options: &Options) -> Result<bool> {
    let head =
        text.peek_until(|head| head.len() > MAX_LINE || options.first_line(head, false).is_some())?;
    let is_numbered = |column: &Column| column.to_string().starts_with(char::is_numeric);
    let has_no_header = options.header_line.is_none() && options.column().is_some_and(is_numbered);
    Ok(options
        .first_line(head, true)
        .map(trim)
        .is_some_and(|line| {
            let is_alone = line.iter().all(|byte| !b" \t,;".contains(byte));
            is_alone && Name::of(line).is_some()
                || names::is_number(line)
                || has_no_header && names::is_word(line)
        }))
}

impl Reader {
    /// Reads `input`, which messages call `name`.
    pub fn new(name: &str, input: impl Read + Send + 'static, options: &Options) -> Result<Self> {
        let cutter = Cutter::new(name, input, options).with_context(|| name.to_owned())?;
        Ok(Self::with_cutter(name, cutter, options))
    }

    /// Gives `key` as it stands, even if it is empty or holds a line break or a BOM.
    pub(super) fn argument(key: Vec<u8>, options: &Options) -> Self {
        Self::with_cutter("-e", Cutter::Argument(Some(key)), options)
    }

    #[cfg(feature = "command")]
    pub(super) fn parquet(name: &str, file: Parquet, options: &Options) -> Self {
        Self::with_cutter(name, Cutter::Parquet(Box::new(file)), options)
    }

    fn with_cutter(name: &str, cutter: Cutter, options: &Options) -> Self {
        Self {
            name: name.to_owned(),
            cutter,
            speller: Speller::new(name, options),
            tuples: options.has_parts().then(|| Tuples::new(name, options)),
        }
    }

    /// Refills `batch`, or gives false at the end. It hands over the keys that have arrived
    /// without waiting for more, so a batch may be of any size, even empty.
    pub fn read(&mut self, batch: &mut Batch) -> Result<bool> {
        batch.clear();
        batch.source.clone_from(&self.name);
        let more = match &mut self.cutter {
            Cutter::Argument(_) if self.tuples.is_some() => Err(anyhow!(
                "this key has one part, and --column names several; give a row on standard input"
            )),
            Cutter::Argument(key) => {
                batch.origin = Origin::Argument;
                Ok(key.take().map(|key| batch.text.push(&key)).is_some())
            }
            Cutter::Lines(lines) => lines.read(batch),
            Cutter::Table(table) => table.read(batch),
            Cutter::Json(json) => json.read(batch),
            #[cfg(feature = "command")]
            Cutter::Parquet(file) => file.read(batch),
        };
        let more = more.with_context(|| self.name.clone())?;
        match (&mut self.tuples, more) {
            (None, true) => self.speller.spell(batch)?,
            (None, false) => self.speller.finish()?,
            (Some(tuples), true) => tuples.spell(batch)?,
            (Some(tuples), false) => tuples.finish()?,
        }
        Ok(more || self.speller.blocklist.finish(batch))
    }
}
