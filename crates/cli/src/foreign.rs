//! Other systems' filters, behind `--format`.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bloomwire_foreign::{Filter, Format, KeyType, ParquetColumn, Size};
use clap::builder::TypedValueParser;

use crate::args::{self, Keys, Spelling};
use crate::input::{Batch, Column, Options, Stream};
use crate::number::show_rate;
use crate::spool::KeySpool;
use crate::stored::Stored;
use crate::{replace, terminal};

/// A system's own sizing may miss the rate by this factor without a warning.
const TOLERANCE: f64 = 1.25;

pub fn format() -> impl TypedValueParser<Value = Format> {
    args::one_of(Format::ALL, Format::name)
}

fn key_type(spelling: Spelling) -> KeyType {
    match spelling {
        Spelling::Text => KeyType::Text,
        Spelling::Hex => KeyType::Hex,
        Spelling::Int => KeyType::Int,
        Spelling::Int32 => KeyType::Int32,
        Spelling::Utf16 => KeyType::Utf16,
    }
}

/// Reads keys as text, since each format turns text into bytes in its own way.
fn stream(keys: &Keys, mut options: Options, spelling: Spelling) -> Result<Stream<()>> {
    options.trim |= !matches!(spelling, Spelling::Text | Spelling::Utf16);
    Stream::plain(keys.sources(), &options)
}

fn insert(filter: &mut Filter, key: &[u8]) -> Result<()> {
    filter.insert(key)?;
    Ok(())
}

/// A filter to build.
pub struct Request {
    pub format: Format,
    pub spelling: Spelling,
    pub keys: Option<u64>,
    pub size: Size,
    pub seed: u64,
}

impl Request {
    pub fn build(&self, keys: &Keys, output: &Path) -> Result<()> {
        // Java's seeds are signed, and one of either sign can be given by its 32 bits.
        let seed = u32::try_from(self.seed)
            .map(u32::cast_signed)
            .or_else(|_| i32::try_from(self.seed.cast_signed()))
            .context("with --format, a seed has 32 bits")?;
        let create = |keys| Filter::with_seed(self.format, keys, self.size, seed);
        // Made at once even without a count, to refuse a bad request before any long work.
        let mut filter = create(self.keys.unwrap_or(1))?;
        if self.keys.is_some() {
            self.for_each_key(keys, |key| insert(&mut filter, key))?;
        } else {
            let (mut spool, mut last, mut count) = (KeySpool::default(), Vec::new(), 0);
            self.for_each_key(keys, |key| {
                count += u64::from(count == 0 || last != key);
                key.clone_into(&mut last);
                spool.push(key)
            })?;
            ensure!(count > 0, crate::commands::NO_KEYS);
            filter = create(count)?;
            spool.for_each(|keys| keys.iter().try_for_each(|key| insert(&mut filter, key)))?;
        }
        replace::replace(output, |out| Ok(filter.write_to(out)?))?;
        let real = filter.info().estimated_rate;
        if let Size::Rate(rate) = self.size
            && real > TOLERANCE * rate
        {
            terminal::warn(format_args!(
                "{} has a false-positive rate of {}, not {}: it is overfull, or the {} format's \
                 own sizing falls short; raise -n",
                output.display(),
                show_rate(real),
                show_rate(rate),
                self.format
            ));
        }
        Ok(())
    }

    fn for_each_key(&self, keys: &Keys, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let (key_type, mut buffer) = (key_type(self.spelling), Vec::new());
        stream(keys, keys.options.clone(), self.spelling)?.for_each(|batch, ()| {
            batch.spellings().enumerate().try_for_each(|(index, text)| {
                let key = key_type.encode(self.format, text, &mut buffer);
                key.map_err(Into::into)
                    .and_then(&mut visit)
                    .with_context(|| batch.place(index))
            })
        })
    }
}

/// What a file of another system holds.
pub enum Foreign {
    Filter(Format, Filter),
    Column(ParquetColumn),
}

impl Foreign {
    /// Gives nothing if the file is left to be a Bloomwire filter.
    pub fn open(
        file: &Stored,
        format: Option<Format>,
        column: Option<&Column>,
        spelling: Spelling,
    ) -> Result<Option<Self>> {
        let open = || -> Result<_> {
            if matches!(format, None | Some(Format::Parquet))
                && ParquetColumn::is_parquet_file(file.bytes())
            {
                let name = column.context("this is a Parquet file; name a column with --column")?;
                let file = File::open(&file.path)?;
                let column = ParquetColumn::open(&file, &name.to_string(), key_type(spelling))?;
                return Ok(Some(Self::Column(column)));
            }
            let read = |format| {
                Ok(Self::Filter(
                    format,
                    Filter::from_bytes(format, file.bytes())?,
                ))
            };
            format.map(read).transpose()
        };
        open().with_context(|| file.path.display().to_string())
    }

    /// Gives `visit` each batch of keys, and whether each key may be present.
    pub fn query(
        &self,
        keys: &Keys,
        spelling: Spelling,
        mut visit: impl FnMut(&Batch, &[bool]) -> Result<()>,
    ) -> Result<()> {
        let mut options = keys.options.clone();
        if let Self::Column(column) = self {
            options = options.beside_column(&keys.files);
            let bare = column
                .filters()
                .iter()
                .filter(|filter| filter.is_none())
                .count();
            if bare > 0 {
                terminal::warn(format_args!(
                    "{bare} of {} row groups have no filter for this column, so every key may be \
                     present",
                    column.filters().len()
                ));
            }
        }
        let (key_type, mut buffer, mut answers) = (key_type(spelling), Vec::new(), Vec::new());
        stream(keys, options, spelling)?
            .prints()
            .for_each(|batch, ()| {
                answers.clear();
                for (index, text) in batch.spellings().enumerate() {
                    let answer = match self {
                        Self::Column(column) => column.contains(text),
                        Self::Filter(format, filter) => key_type
                            .encode(*format, text, &mut buffer)
                            .map(|key| filter.contains(key)),
                    };
                    answers.push(answer.with_context(|| batch.place(index))?);
                }
                visit(batch, &answers)
            })
    }
}
