//! What is known of the keys before any is read.

use anyhow::{Context, Result, ensure};

use super::options::Options;
use super::parquet::Parquet;
use super::source::{Source, parquet_file};

/// What the footers of Parquet files tell before any key is read.
#[derive(Clone, Copy, Default)]
pub struct Survey {
    /// Whether the keys come from a column of integers.
    pub integers: bool,
    /// The number of keys, if every source says so. Only reading them proves it.
    pub count: Option<u64>,
}

impl Survey {
    /// Reads the footer of each Parquet file among `sources`.
    pub fn of(sources: Vec<Source>, options: &Options) -> Result<Self> {
        let (mut count, mut first) = (Some(0_u64), None);
        for source in Source::unfold(sources)? {
            let file = match &source {
                Source::File(path) => parquet_file(path).ok().flatten().zip(Some(path.display())),
                _ => None,
            };
            let Some((file, name)) = file else {
                count = None;
                continue;
            };
            let (integers, keys) = Parquet::survey(file, options).context(name.to_string())?;
            count = count
                .zip(keys)
                .and_then(|(sum, keys)| sum.checked_add(keys));
            let (first_integers, first_name) = first.get_or_insert((integers, name.to_string()));
            ensure!(
                integers == *first_integers || !options.type_by_column,
                "the column holds integers in only one of {first_name} and {name}; choose with \
                 --key-type int or --key-type text"
            );
        }
        let integers = first.is_some_and(|first| first.0);
        Ok(Self { integers, count })
    }
}
