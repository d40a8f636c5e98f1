//! `bloomwire merge` and `bloomwire fold`, which make a filter from filters.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use bloomwire::{Ability, Error, Filter, Kind};
use bloomwire_foreign::Format;

use super::output::check_foreign;
use crate::args::{self, Metadata, SecretFile};
use crate::fill::Overfill;
use crate::foreign;
use crate::number::{self, show_bytes, show_rate};
use crate::replace::{self, Destination, Overwrite};
use crate::{stored, terminal};

#[derive(clap::Args)]
struct Output {
    /// The filter file to write, which may be an input; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    #[command(flatten)]
    overwrite: Overwrite,

    #[command(flatten)]
    secret: SecretFile,
}

/// Reads another input.
type Load<'a> = dyn Fn(&Path) -> Result<Filter> + 'a;

impl Output {
    /// Changes a copy of `input`. The output is locked first, since it may be an input.
    fn derive(
        &self,
        input: &Path,
        change: impl FnOnce(&mut Filter, &Load<'_>) -> Result<()>,
    ) -> Result<()> {
        replace::check(&self.output, self.secret.path().as_slice())?;
        replace::check_binary(&self.output)?;
        let destination = Destination::lock(&self.output)?;
        let secret = self.secret.read()?;
        let load = |path: &Path| destination.load(path, secret);
        let mut filter = load(input)?;
        self.overwrite.check_filter(&self.output)?;
        change(&mut filter, &load)?;
        destination.save(&filter, input, None)
    }
}

/// Combine filters of the same kind, size and hash
///
/// Elastic filters may differ in size. The result keeps the first filter's capacity and rate, and unless --metadata is given its
/// metadata. `build --like` makes filters that can merge.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire merge monday.bloom tuesday.bloom -o week.bloom
  bloomwire merge ours.bloom theirs.bloom --intersect -o shared.bloom")]
pub struct Merge {
    /// The filter files
    #[arg(required = true)]
    filters: Vec<PathBuf>,

    /// Keep the keys that are in every filter, not those in any
    #[arg(long)]
    intersect: bool,

    /// Merge filters of Parquet, Guava or Spark
    #[arg(long, value_parser = foreign::format(), conflicts_with_all = ["secret_file", "metadata"])]
    format: Option<Format>,

    #[command(flatten)]
    metadata: Metadata,

    #[command(flatten)]
    overfill: Overfill,

    #[command(flatten)]
    output: Output,
}

impl Merge {
    pub fn run(self) -> Result<()> {
        if let Some(format) = self.format {
            check_foreign(&self.output.overwrite, &self.output.output, format)?;
            return foreign::merge(
                format,
                &self.filters,
                self.intersect,
                &self.overfill,
                &self.output.output,
            );
        }
        let (first, others) = self.filters.split_first().context("name a filter")?;
        self.output.derive(first, |filter, load| {
            stored::require(first, filter.geometry().kind(), Ability::Merge, "merge")?;
            self.metadata.apply(filter)?;
            let before = filter.estimated_keys();
            others.iter().try_for_each(|path| {
                let other = load(path)?;
                let merged = if self.intersect {
                    filter.intersect(&other)
                } else {
                    filter.union(&other)
                };
                merged.with_context(|| {
                    format!("cannot merge {} with {}", first.display(), path.display())
                })
            })?;
            self.overfill.check(&self.output.output, filter, before)
        })
    }
}

/// Shrink a filter as far as a false-positive rate allows, or drop its counters
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire fold roomy.bloom -p 1% -o small.bloom
  bloomwire fold counting.bloom --kind classic -o device.bloom")]
pub struct Fold {
    /// The filter file
    filter: PathBuf,

    /// The highest false-positive rate that the result may have
    #[arg(short = 'p', long, value_name = "P", value_parser = number::rate, allow_hyphen_values = true, required_unless_present = "kind")]
    rate: Option<f64>,

    /// Turn a counting filter into a classic one, which gives the same answers in a quarter of the size
    #[arg(long, value_parser = args::one_of(&[Kind::Classic], Kind::name))]
    kind: Option<Kind>,

    #[command(flatten)]
    output: Output,
}

impl Fold {
    pub fn run(self) -> Result<()> {
        self.output.derive(&self.filter, |filter, _| {
            let before = filter.file_len();
            let kind = filter.geometry().kind();
            if self.kind.is_some_and(|wanted| wanted != kind) {
                *filter = filter.to_classic().with_context(|| {
                    let name = self.filter.display();
                    format!("only a counting filter becomes classic, and {name} is a {kind} one")
                })?;
            }
            stored::require(&self.filter, kind, Ability::Fold, "fold")?;
            match self.rate.map_or(Ok(()), |rate| filter.fold(rate)) {
                Err(Error::RateUnreachable) => bail!(
                    "the rate of {} is {} already, and folding only raises it",
                    self.filter.display(),
                    show_rate(filter.estimated_rate())
                ),
                folded => folded?,
            }
            let [before, after] = [before, filter.file_len()].map(|len| show_bytes(len as u64));
            terminal::status(format_args!("folded from {before} to {after}"));
            Ok(())
        })
    }
}
