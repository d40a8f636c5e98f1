//! `bloomwire replay`: whether a filter pays on a real workload, and how big it should be.

mod census;
mod contestant;
mod counter;
mod plot;
mod report;
mod sqlite;
mod trial;

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bloomwire::{Hasher, KeyType};

use self::contestant::Design;
use self::counter::Counter;
use self::sqlite::Database;
use self::trial::{Store, Workload};
use crate::args::{self, Hashing};
use crate::input::{self, Column, Options, Source, Stream};
use crate::spool::KeySpool;
use crate::{number, replace, terminal};

/// Try filters of several sizes on a real workload, and recommend one
///
/// Runs a log of queries with no filter, and then behind a filter of each kind and budget. With
/// --sqlite, each "maybe" is a real lookup; otherwise each is modelled as --lookup-cost.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire replay --stored keys.txt --queries log.txt --lookup-cost 100us
  bloomwire replay --stored keys.txt --queries log.txt --kind rocksdb,blocked --bits-per-key 6,10
  bloomwire replay --sqlite app.db --table users --column email --queries log.txt --plot cost.svg")]
pub struct Replay {
    /// A file of the keys that the store holds; may be repeated
    #[arg(long, value_name = "KEYS", required_unless_present = "sqlite")]
    stored: Vec<PathBuf>,

    /// What one lookup in the store takes
    #[arg(long, value_name = "TIME", default_value = "100us", value_parser = number::duration)]
    lookup_cost: Duration,

    /// A SQLite database that holds the keys, in --table and --column; it is only read
    #[arg(long, value_name = "FILE", requires_all = ["table", "column"], conflicts_with_all = ["stored", "lookup_cost"])]
    sqlite: Option<PathBuf>,

    /// The database's table
    #[arg(long, value_name = "NAME", requires = "sqlite")]
    table: Option<String>,

    /// A file of the keys that were looked up, in order; may be repeated
    #[arg(long, value_name = "LOG", required = true)]
    queries: Vec<PathBuf>,

    /// The log's column, if it is a table [default: --column, for a .csv or .tsv file]
    #[arg(long, value_name = "NAME|NUMBER", value_parser = Column::parse)]
    queries_column: Option<Column>,

    /// The budgets to try
    #[arg(long, value_name = "BITS,...", value_delimiter = ',', default_value = "4,8,10,16", value_parser = number::bits_per_key)]
    bits_per_key: Vec<f64>,

    /// The kinds, and the storage engines' formats, to try
    #[arg(long, value_name = "KIND,...", value_delimiter = ',', default_value = "blocked,classic", value_parser = args::one_of(Design::ALL, Design::name))]
    kind: Vec<Design>,

    /// Also try filters that keep only the first N bytes of each key
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    prefix: Vec<NonZero<u16>>,

    #[command(flatten)]
    hashing: Hashing,

    /// How a line spells a key [default: text, or as suits the database's column]
    #[arg(long, value_name = "TYPE", value_parser = input::key_type())]
    key_type: Option<KeyType>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Also draw times and rates in this SVG file
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    overwrite: replace::Overwrite,

    #[command(flatten)]
    options: Options,
}

impl Replay {
    pub fn run(mut self) -> Result<()> {
        let inputs: Vec<_> = self
            .stored
            .iter()
            .chain(&self.queries)
            .chain(&self.sqlite)
            .collect();
        if let Some(plot) = &self.plot {
            replace::check(plot, &inputs)?;
            (self.overwrite).check(plot, "a picture in SVG", |start| start.starts_with(b"<svg"))?;
        }
        let from_stdin = inputs.iter().filter(|path| path.as_os_str() == "-").count();
        ensure!(
            from_stdin < 2,
            "only one of --stored and --queries can be standard input"
        );
        self.bits_per_key.sort_by(f64::total_cmp);
        self.bits_per_key.dedup();

        let database = self.database()?;
        let key_type = database
            .as_ref()
            .map(|database| database.key_type)
            .or(self.key_type);
        let hasher = self.hashing.hasher(key_type.unwrap_or_default(), None)?;
        self.kind
            .iter()
            .try_for_each(|design| design.check(&hasher))?;
        let prefixed = self
            .prefix
            .iter()
            .map(|&bytes| args::with_prefix(hasher, bytes));
        let hashers: Vec<_> = [Ok(hasher)]
            .into_iter()
            .chain(prefixed)
            .collect::<Result<_>>()?;
        let workload = Workload {
            log: self.log(&hasher)?,
            stored: self.stored(&hasher, database.as_ref())?,
            counter: Counter::cache_misses(),
            store: match &database {
                Some(database) => Store::Real(database.lookup()?),
                None => Store::Modelled(self.lookup_cost),
            },
        };
        let report = workload.replay(&hashers, &self.kind, &self.bits_per_key)?;

        if let Some(path) = &self.plot {
            replace::replace(path, |out| {
                Ok(out.write_all(plot::svg(&report)?.as_bytes())?)
            })?;
        }
        terminal::print(if self.json {
            format!("{:#}", report.json())
        } else {
            report.text()
        })
    }

    fn database(&self) -> Result<Option<Database>> {
        let (Some(path), Some(table), Some(column)) =
            (&self.sqlite, &self.table, self.options.column())
        else {
            return Ok(None);
        };
        let database = Database::open(path, table, &column.to_string(), self.key_type);
        database
            .map(Some)
            .with_context(|| path.display().to_string())
    }

    fn log(&self, hasher: &Hasher) -> Result<KeySpool> {
        let mut options = self
            .options
            .clone()
            .for_hasher(hasher)
            .beside_column(&self.queries);
        if let Some(column) = &self.queries_column {
            options.columns = vec![column.clone()];
        }
        let mut log = KeySpool::default();
        Stream::plain(Source::list(&[], &self.queries), &options)?
            .for_each(|batch, ()| batch.keys().try_for_each(|key| log.push(key)))?;
        ensure!(log.count() > 0, "the log has no queries");
        Ok(log)
    }

    fn stored(&self, hasher: &Hasher, database: Option<&Database>) -> Result<KeySpool> {
        let mut stored = KeySpool::default();
        let mut add = |key: &[u8]| stored.push(key);
        match database {
            Some(database) => database.for_each_key(add)?,
            None => {
                let options = self.options.clone().for_hasher(hasher);
                Stream::plain(Source::list(&[], &self.stored), &options)?
                    .for_each(|batch, ()| batch.keys().try_for_each(&mut add))?;
            }
        }
        ensure!(stored.count() > 0, "the store has no keys");
        Ok(stored)
    }
}
