//! `bloomwire query`.

mod filters;
mod output;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use bloomwire_foreign::Format;

use crate::args::SecretFile;
use crate::foreign::{self, Opened, TypeFlag};
use crate::input::{Column, Keys, Purpose, Source};
use crate::stored::Stored;
use crate::terminal;
use filters::Filters;
use output::{Output, Shown};

/// Print the keys that may be in a filter
///
/// Reads standard input if no keys are named, and spells keys as the filter was built. The exit
/// status is 0 if any key was selected, 1 if none was, and 2 after an error. With several filters,
/// or the folder of a RocksDB or LevelDB database, each key is followed by the files that may hold
/// it. If FILTER is a Parquet file, --column names the column whose own filters answer.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire query users.bloom -e ada@example.com
  bloomwire query users.bloom signups.txt -v > certainly-new.txt
  tail -f domains.log | bloomwire query blocked.bloom
  bloomwire query users.bloom orders.csv --column email --rows
  bloomwire query monday.bloom tuesday.bloom -e ada@example.com
  bloomwire query events.parquet --column user_id -e 1042")]
pub struct Query {
    /// The filter file; more filters may follow it
    filter: PathBuf,

    /// One more filter, such as a pipe, which would otherwise be read as keys; may be repeated
    #[arg(long = "filter", value_name = "FILE")]
    more_filters: Vec<PathBuf>,

    /// Select the keys that are certainly absent
    #[arg(short = 'v', long)]
    invert_match: bool,

    /// Print only the number of keys selected
    #[arg(short, long)]
    count: bool,

    /// Print nothing, and stop at the first key that is selected
    #[arg(short, long, conflicts_with = "count")]
    quiet: bool,

    /// Print each selected key's whole row as it was written, under the table's header
    #[arg(long, requires = "column")]
    rows: bool,

    /// Follow each key with the filters that may hold it, even if there is only one
    #[arg(long, conflicts_with_all = ["invert_match", "count", "quiet", "rows", "format"])]
    which: bool,

    /// If FILTER is a Parquet file, the column of KEYS that holds the keys
    #[arg(long, value_name = "NAME|NUMBER", value_parser = Column::parse, requires = "column")]
    keys_column: Option<Column>,

    #[command(flatten)]
    secret: SecretFile,

    /// Skip the payload's checksum, to open a huge file at once; damage may then hide keys
    #[arg(long)]
    unverified: bool,

    /// Read another system's format
    #[arg(long, value_parser = foreign::format(), conflicts_with_all = ["secret_file", "unverified", "more_filters"])]
    format: Option<Format>,

    /// How a line spells a key, for a format that does not record it [default: text]
    #[arg(long, value_name = "TYPE", value_parser = foreign::key_type())]
    key_type: Option<TypeFlag>,

    #[command(flatten)]
    keys: Keys,
}

impl Query {
    pub fn run(mut self) -> Result<bool> {
        let (filters, lists): (Vec<_>, _) = std::mem::take(&mut self.keys.files)
            .into_iter()
            .partition(|path| filters::is_filter(path, &self.filter));
        self.keys.files = lists;
        self.more_filters.splice(..0, filters);

        let shown = self.shown();
        self.keys.options.keep_rows = shown == Shown::Rows;
        if !matches!(shown, Shown::Nothing | Shown::Count) {
            self.keys.options.purpose = Purpose::Print;
            let filters = [&self.filter].into_iter().chain(&self.more_filters);
            let files = filters.filter(|path| path.is_file()).cloned();
            let read: Vec<_> = files.map(Source::File).chain(self.keys.sources()).collect();
            Source::check_output(&read)?;
        }
        let mut output = Output::new(shown, self.invert_match);
        let asked = self.ask(&mut output);
        output.finish(asked)
    }

    fn shown(&self) -> Shown {
        if self.quiet {
            Shown::Nothing
        } else if self.count {
            Shown::Count
        } else if self.rows {
            Shown::Rows
        } else if self.which || !self.more_filters.is_empty() && !self.invert_match {
            Shown::Holders
        } else {
            Shown::Keys
        }
    }

    fn ask(&mut self, output: &mut Output) -> Result<()> {
        let spelling = self.key_type.and_then(|flag| flag.foreign().ok());
        let in_parquet = self.filter.is_file() && Source::File(self.filter.clone()).is_parquet();
        self.check_parquet_use(in_parquet)?;
        let column = self.keys.options.column();
        let contents = match foreign::open(&self.filter, self.format, column, spelling)? {
            Opened::Native(file) => return self.ask_native(file, output),
            Opened::Foreign(contents) => contents,
        };
        ensure!(
            self.more_filters.is_empty() && !self.which,
            "only Bloomwire's own filters can be asked together, and {} is another system's",
            self.filter.display()
        );
        self.key_type.map(TypeFlag::foreign).transpose()?;
        ensure!(
            self.keys.options.columns.len() < 2,
            "only Bloomwire's own filters have keys of several parts, so give --column once"
        );
        if let Some(column) = self.keys_column.take() {
            (self.keys.options.columns, self.keys.options.own_column) = (vec![column], true);
        }
        if self.shown() == Shown::Keys
            && !self.invert_match
            && let Some(found) = contents.print_holders(&self.keys, spelling)?
        {
            output.note_printed(found);
            return Ok(());
        }
        contents.query(&self.keys, spelling, |batch, present| {
            output.select(batch, present)
        })
    }

    /// A Parquet file is asked if it comes first, and is a list of keys anywhere else. Where a
    /// command line could mean either, it is refused.
    fn check_parquet_use(&self, in_parquet: bool) -> Result<()> {
        let name = self.filter.display();
        if !in_parquet {
            let is_piped = self.format == Some(Format::Parquet) || !self.filter.is_file();
            ensure!(
                self.keys_column.is_none() || is_piped,
                "--keys-column is for asking a Parquet file, which {name} is not; use --column"
            );
            return Ok(());
        }
        if let Some(filter) = self.more_filters.first() {
            bail!(
                "{name} comes first, which asks that Parquet file's own filters; to look its \
                 column up in {}, name the filter first",
                filter.display()
            );
        }
        let options = self.keys.options.clone().beside_column(&self.keys.files);
        let is_named = self.keys_column.is_some();
        ensure!(
            is_named || !self.keys.sources().iter().any(Source::is_parquet),
            "{name} comes first, which asks that Parquet file's own filters. To ask them for a \
             column of another Parquet file, name that with --keys-column; to ask several \
             Parquet files, run `query` on each"
        );
        ensure!(
            is_named || !self.rows || options.column().is_some(),
            "{name} comes first, which asks that Parquet file's own filters; --rows prints rows \
             of the table that holds the keys, so name one, and its column with --keys-column"
        );
        Ok(())
    }

    fn ask_native(&mut self, first: Stored, output: &mut Output) -> Result<()> {
        let more = self.more_filters.iter().map(|path| Stored::open(path));
        let files = [Ok(first)].into_iter().chain(more);
        let files = files.collect::<Result<Vec<_>>>()?;
        let mut filters = Filters::open(&files, self.secret.read()?, self.unverified)?;
        let hasher = filters.hasher();
        let given = self.key_type.map(TypeFlag::native).transpose()?;
        if let Some(given) = given.filter(|&given| given != hasher.key_type()) {
            // Unless a filter is verbatim, an integer and its digits are one key in it.
            let joins = |it| matches!(it, bloomwire::KeyType::Text | bloomwire::KeyType::Int);
            ensure!(
                !hasher.verbatim() && joins(given) && joins(hasher.key_type()),
                "{} was built with --key-type {}",
                self.filter.display(),
                hasher.key_type().name()
            );
            self.keys.options.integers |= given == bloomwire::KeyType::Int;
        }
        let stream = self.keys.asked(&hasher)?.prints();
        if self.shown() != Shown::Holders {
            let mut present = Vec::new();
            return stream.for_each(|batch, digests| {
                filters.any(batch, digests, &mut present)?;
                output.select(batch, &present)
            });
        }
        let names: Vec<_> = files
            .iter()
            .map(|file| terminal::escaped(file.path.display()))
            .collect();
        stream.for_each(|batch, digests| {
            let mut keys = batch.spellings();
            filters.each(batch, digests, |answers| {
                for (index, key) in keys.by_ref().take(answers[0].len()).enumerate() {
                    let holders = names.iter().zip(answers).filter(|pair| pair.1[index]);
                    output.holders(key, holders.map(|pair| pair.0.as_bytes()))?;
                }
                Ok(())
            })?;
            output.flush()
        })
    }
}
