//! `bloomwire build`.

mod blocklist;
mod design;
mod fixed_list;
mod lengths;
mod passes;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use bloomwire::{Filter, Kind};
use bloomwire_foreign::Format;

use self::design::Design;
use self::fixed_list::Never;
use super::output::check_foreign;
use crate::blocklist::Reach;
use crate::input::Keys;
use crate::number::{show_bytes, show_count, show_rate};
use crate::replace::{self, Destination, Overwrite};
use crate::stored::{self, Stored};
use crate::{fill, foreign, terminal};

/// Build a filter from lists of keys
///
/// Reads standard input if no keys are named. The output is replaced only once the new filter is
/// whole and on disk.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire build users.txt.gz -o users.bloom -p 0.1%
  bloomwire build export.csv --column email --ignore-case -o users.bloom
  bloomwire build sha1-counts.txt --column 1 --delimiter : --key-type hex -o leaked.bloom
  bloomwire build blocked.txt --kind static --never allowed.txt -o blocked.bloom
  bloomwire build blocked.txt --never allowed.txt --amend monday.bloom -o tuesday.bloom
  bloomwire build users.txt --kind elastic --removable -o growing.bloom
  bloomwire build hosts adblock.txt --key-type domain --kind static -o dns.bloom
  bloomwire build today.txt --for 24h -n 1M -o seen.bloom
  bloomwire build ids.txt --key-type int --format guava -o ids.bin")]
pub struct Build {
    /// The filter file to write; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    #[command(flatten)]
    design: Design,

    #[command(flatten)]
    never: Never,

    #[command(flatten)]
    reach: Reach,

    /// Number this version of the list, so that a device refuses an older one [default: the next
    /// after those of --like and of the file replaced, if either has one]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    serial: Option<u64>,

    /// Build even if there are no keys, or none for --never
    #[arg(long)]
    allow_empty: bool,

    #[command(flatten)]
    overwrite: Overwrite,

    /// Write another system's format
    #[arg(long, value_parser = foreign::format(), conflicts_with_all = [
        "bytes", "like", "kind", "hashes", "hash", "secret_file", "ignore_case", "unicode", "prefix", "metadata", "duration", "never", "subdomains", "verbatim", "clock_unit", "at", "serial", "max_keys", "removable",
    ])]
    format: Option<Format>,

    #[command(flatten)]
    keys: Keys,
}

impl Build {
    pub fn run(mut self) -> Result<()> {
        self.design.settle_kind()?;
        if let Some(old) = &self.never.amend {
            self.design.follow(old)?;
        }
        let promised = self.design.survey(&mut self.keys, self.format.is_some())?;
        replace::check(&self.output, &self.keys.paths())?;
        replace::check(&self.output, self.design.secret.path().as_slice())?;
        replace::check(&self.output, &self.never.files)?;
        replace::check_binary(&self.output)?;
        if let Some(format) = self.format {
            check_foreign(&self.overwrite, &self.output, format)?;
            return self
                .design
                .foreign(format, self.allow_empty)?
                .build(&self.keys, &self.output);
        }
        self.overwrite.check_filter(&self.output)?;

        let blueprint = self.design.blueprint()?;
        self.reach.check(&blueprint.hasher)?;
        let (filter, count) = if blueprint.hasher.key_type().is_blocklist() {
            let list = (&self.keys, self.reach);
            blocklist::build(&blueprint, list, &self.never, self.allow_empty)?
        } else if blueprint.kind() == Some(Kind::Static) {
            let filter = fixed_list::build(&blueprint, &self.keys, &self.never, self.allow_empty)?;
            let count = filter.geometry().capacity();
            (filter, count)
        } else {
            ensure!(
                self.never.files.is_empty(),
                "--never goes with --kind static"
            );
            passes::build(&blueprint, &self.keys, promised)?
        };
        if count == 0 && !self.allow_empty {
            self.check_empty()?;
        }
        if count > filter.geometry().capacity() || filter.probes() > 1 {
            self.design.overfill.check(&self.output, &filter, 0.0)?;
        }
        let source = self.design.like.as_ref().unwrap_or(&self.output);
        Destination::lock(&self.output)?.save(&filter, source, self.serial)?;
        self.report(&filter, count);
        filter.amendment().into_iter().for_each(fixed_list::report);
        Ok(())
    }

    /// An empty list is what a failed export leaves. Only a new file of a stated size may have one.
    fn check_empty(&self) -> Result<()> {
        ensure!(
            self.design.states_capacity(),
            "no keys were read; to make an empty filter, give its capacity with -n, or add \
             --allow-empty"
        );
        let is_empty = |file: Stored| {
            let filter = file.view_unverified(self.design.secret.read()?)?;
            Ok(filter.estimated_keys() < 0.5)
        };
        ensure!(
            replace::start_of(&self.output).is_none_or(|start| !stored::is_filter(&start))
                || Stored::open(&self.output)
                    .and_then(is_empty)
                    .unwrap_or(false),
            "no keys were read, and {} has some; to replace it with an empty filter, add \
             --allow-empty",
            self.output.display()
        );
        Ok(())
    }

    fn report(&self, filter: &Filter, count: u64) {
        let geometry = filter.geometry();
        fill::warn_of_forgetting(geometry, count);
        let tell = if self.design.solves_for_rate() {
            terminal::note
        } else {
            terminal::status
        };
        let holds = match geometry.kind() {
            Kind::Elastic => "up to",
            _ => "at",
        };
        tell(format!(
            "{}: {} keys in {} ({}), with a false-positive rate of {} {holds} {} keys",
            self.output.display(),
            show_count(count),
            show_bytes(filter.file_len() as u64),
            geometry.kind(),
            show_rate(geometry.rate()),
            show_count(geometry.capacity())
        ));
    }
}
