//! `bloomwire build`.

use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use bloomwire::{Ability, Filter, Geometry, Hasher, KeyType, Kind, Sizing};
use bloomwire_foreign::{Format, KeyType as Spelling, Size};

use crate::args::{self, DEFAULT_RATE, Hashing, Metadata, SecretFile};
use crate::digests::{self, DigestSpool};
use crate::distinct::distinct;
use crate::fixed_list::{self, Never};
use crate::input::{Keys, Purpose, Survey};
use crate::number::{self, show_bytes, show_count, show_rate};
use crate::replace::{self, Destination};
use crate::stored::{self, Stored};
use crate::terminal::{self, Progress};
use crate::{clock, foreign};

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
  bloomwire build today.txt --for 24h -n 1M -o seen.bloom
  bloomwire build ids.txt --key-type int --format guava -o ids.bin")]
pub struct Build {
    /// The filter file to write; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// The number of keys to plan for [default: the keys read, adjacent repeats once]
    #[arg(short = 'n', long, value_name = "N", value_parser = number::count)]
    capacity: Option<u64>,

    /// The false-positive rate [default: 1%]
    #[arg(short = 'p', long, value_name = "P", value_parser = number::rate, allow_hyphen_values = true)]
    rate: Option<f64>,

    /// Size the filter by bits for each key, in place of -p
    #[arg(long, value_name = "BITS", value_parser = number::bits_per_key, conflicts_with_all = ["rate", "bytes"])]
    bits_per_key: Option<f64>,

    /// Size the filter by the bytes of its payload, in place of -p or -n
    #[arg(long, value_name = "SIZE", value_parser = number::bytes)]
    bytes: Option<u64>,

    /// Take the kind, size, hash and key rules from this filter, so that the two can merge
    #[arg(long, value_name = "FILTER", conflicts_with_all = [
        "capacity", "rate", "bits_per_key", "bytes", "kind", "hashes", "hash", "seed", "ignore_case", "unicode", "prefix", "key_type", "duration",
    ])]
    like: Option<PathBuf>,

    /// The kind of filter [default: blocked for rates from 10% to 0.1%, else classic]
    #[arg(long, value_parser = args::kind())]
    kind: Option<Kind>,

    /// Make a timed filter, a window that remembers each key this long, such as 24h; -n is the
    /// keys in that time
    #[arg(long = "for", value_name = "TIME", value_parser = number::duration)]
    duration: Option<Duration>,

    #[command(flatten)]
    never: Never,

    /// Fix the number of hashes, k: 4, 8 or 16 for a blocked filter [default: the best]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u8).range(1..=64))]
    hashes: Option<u8>,

    #[command(flatten)]
    hashing: Hashing,

    /// A public number that chooses which keys are false positives
    #[arg(long, value_name = "N", default_value = "0", value_parser = number::seed, allow_negative_numbers = true)]
    seed: u64,

    #[command(flatten)]
    secret: SecretFile,

    /// Keep only the first N bytes of each key
    #[arg(long, value_name = "N")]
    prefix: Option<NonZero<u16>>,

    /// How a line spells a key [default: text; int with --hash mix64]
    #[arg(long, value_name = "TYPE", value_parser = foreign::key_type())]
    key_type: Option<Spelling>,

    #[command(flatten)]
    metadata: Metadata,

    /// Write another system's format
    #[arg(long, value_parser = foreign::format(), conflicts_with_all = [
        "bytes", "like", "kind", "hashes", "hash", "secret_file", "ignore_case", "unicode", "prefix", "metadata", "duration", "never",
    ])]
    format: Option<Format>,

    #[command(flatten)]
    keys: Keys,
}

impl Build {
    pub fn run(mut self) -> Result<()> {
        self.settle_kind()?;
        let promised = self.survey()?;
        replace::check(&self.output, &self.keys.paths())?;
        replace::check(&self.output, self.secret.path().as_slice())?;
        replace::check(&self.output, &self.never.files)?;
        replace::check_binary(&self.output)?;
        if let Some(format) = self.format {
            let by_rate = Size::Rate(self.rate.unwrap_or(DEFAULT_RATE));
            let request = foreign::Request {
                format,
                spelling: self.key_type,
                keys: self.capacity,
                size: self.bits_per_key.map_or(by_rate, Size::BitsPerKey),
                seed: self.seed,
            };
            return request.build(&self.keys, &self.output);
        }
        let (filter, count) = match self.parameters()? {
            (Some(geometry), hasher) if geometry.kind() == Kind::Static => {
                let mut filter = fixed_list::build(
                    &self.keys,
                    &self.never,
                    geometry.rate(),
                    hasher,
                    self.like.is_none(),
                )?;
                self.metadata.apply(&mut filter)?;
                let count = filter.geometry().capacity();
                (filter, count)
            }
            _ if !self.never.files.is_empty() => bail!("--never goes with --kind static"),
            // A list of hex keys decides the length rule, unless another filter has done so.
            (Some(geometry), hasher)
                if geometry.kind() != Kind::Cuckoo
                    && (self.like.is_some() || hasher.key_type() != KeyType::Hex) =>
            {
                self.in_one_pass(geometry, hasher)?
            }
            (None, hasher) if promised > 0 => match self.as_promised(promised, hasher)? {
                Some(filter) => (filter, promised),
                None => self.in_two_passes(None, hasher)?,
            },
            (geometry, hasher) => self.in_two_passes(geometry, hasher)?,
        };
        stored::save(&filter, Destination::lock(&self.output)?)?;

        let geometry = filter.geometry();
        stored::warn_of_forgetting(geometry, count);
        terminal::status(format_args!(
            "{}: {} keys in a {} filter of {}, planned for {}",
            self.output.display(),
            show_count(count),
            geometry.kind(),
            show_bytes(filter.file_len() as u64),
            show_rate(geometry.rate())
        ));
        Ok(())
    }

    /// A window with a duration is the timed kind.
    fn settle_kind(&mut self) -> Result<()> {
        match (self.kind, self.duration) {
            (None | Some(Kind::Window | Kind::Timed), Some(_)) => self.kind = Some(Kind::Timed),
            (Some(kind), Some(_)) => {
                bail!("--for goes with --kind timed or window, and not with {kind}")
            }
            (Some(Kind::Timed), None) => bail!("say how long to remember keys, as in --for 24h"),
            (_, None) => {}
        }
        Ok(())
    }

    /// Takes a Parquet column's integers as integers, unless told otherwise. Gives the number of
    /// keys that the files promise, or 0.
    fn survey(&mut self) -> Result<u64> {
        if self.key_type.is_none() && self.like.is_none() && self.spelling() == Spelling::Text {
            self.keys.options.purpose = Purpose::BuildUntyped;
        }
        let survey = Survey::of(self.keys.sources(), &self.keys.options)?;
        if survey.integers && self.keys.options.purpose == Purpose::BuildUntyped {
            self.key_type = Some(Spelling::Int);
            self.keys.options.purpose = Purpose::Match;
        }
        Ok(survey.count.unwrap_or(0))
    }

    fn spelling(&self) -> Spelling {
        let implied = self.hashing.is_for_integers().then_some(Spelling::Int);
        self.key_type.or(implied).unwrap_or_default()
    }

    /// The hasher, and the geometry unless that depends on counting the keys.
    fn parameters(&mut self) -> Result<(Option<Geometry>, Hasher)> {
        let secret = self.secret.read()?;
        if let Some(path) = &self.like {
            let file = Stored::open(path)?;
            let model = file.view_unverified(secret)?;
            if model.geometry().kind().supports(Ability::Expire) {
                ensure!(
                    clock::now_for(&model).is_some(),
                    "the clock of {} does not count milliseconds since 1970",
                    path.display()
                );
                self.duration = Some(Duration::from_millis(model.clock()?.duration));
            }
            return Ok((Some(*model.geometry()), *model.hasher()));
        }
        let hasher = self
            .hashing
            .hasher(foreign::native(self.spelling())?, secret)?
            .with_seed(self.seed);
        let hasher = self
            .prefix
            .map_or(Ok(hasher), |bytes| args::with_prefix(hasher, bytes))?;
        if self.kind == Some(Kind::Static) {
            ensure!(
                (self.capacity, self.bytes, self.bits_per_key, self.hashes)
                    == (None, None, None, None),
                "a static filter is sized by its keys and -p alone"
            );
            return Ok((Some(self.plan(Some(1))?), hasher));
        }
        if self.capacity.is_some() || (self.bytes.is_some() && self.rate.is_some()) {
            return Ok((Some(self.plan(self.capacity)?), hasher));
        }
        // A request that cannot work for any count is refused before the keys are read.
        self.create(self.plan(Some(1))?, hasher)?;
        Ok((None, hasher))
    }

    fn plan(&self, keys: Option<u64>) -> Result<Geometry> {
        let sized = self.bytes.is_some() || self.bits_per_key.is_some();
        let rate = self.rate.or((!sized).then_some(DEFAULT_RATE));
        let mut sizing = args::sizing(keys, rate, self.bytes, self.hashes);
        sizing = self
            .bits_per_key
            .into_iter()
            .fold(sizing, Sizing::bits_per_key);
        Ok(self.kind.into_iter().fold(sizing, Sizing::kind).plan()?)
    }

    fn create(&self, geometry: Geometry, hasher: Hasher) -> Result<Filter> {
        let mut filter = stored::create(geometry, hasher)?;
        self.metadata.apply(&mut filter)?;
        if let Some(duration) = self.duration {
            filter.start_clock(clock::ticks(duration), clock::now())?;
        }
        Ok(filter)
    }

    fn in_one_pass(&self, geometry: Geometry, hasher: Hasher) -> Result<(Filter, u64)> {
        let (mut filter, mut count) = (self.create(geometry, hasher)?, 0);
        self.keys.hashed(&hasher)?.for_each(|_, digests| {
            count += digests.len() as u64;
            digests::insert(&mut filter, digests)
        })?;
        Ok((filter, count))
    }

    /// Reads the keys once, into the filter that two passes would give if there are `promised` of
    /// them and no two in a row are equal. Gives nothing if that is not so.
    fn as_promised(&self, promised: u64, hasher: Hasher) -> Result<Option<Filter>> {
        if hasher.key_type() == KeyType::Hex || self.kind == Some(Kind::Cuckoo) {
            return Ok(None);
        }
        let planned = self.plan(Some(promised));
        let Ok(mut filter) = planned.and_then(|geometry| self.create(geometry, hasher)) else {
            return Ok(None);
        };
        let (mut last, mut count) = (None, 0);
        let warnings = self.keys.hashed(&hasher)?.try_all(|digests| {
            if digests::repeats(&mut last, digests) > 0 {
                return Ok(false);
            }
            count += digests.len() as u64;
            digests::insert(&mut filter, digests).map(|()| true)
        })?;
        let warnings = warnings.filter(|_| count == promised);
        warnings.iter().flatten().for_each(terminal::warn);
        Ok(warnings.map(|_| filter))
    }

    fn in_two_passes(
        &self,
        geometry: Option<Geometry>,
        mut hasher: Hasher,
    ) -> Result<(Filter, u64)> {
        let mut spool = DigestSpool::default();
        let mut lengths = BTreeSet::new();
        self.keys.hashed(&hasher)?.for_each(|batch, digests| {
            if self.like.is_none() && hasher.key_type() == KeyType::Hex && lengths.len() < 2 {
                lengths.extend(batch.keys().map(<[u8]>::len));
            }
            spool.push(digests)
        })?;
        if let (1, Some(&length)) = (lengths.len(), lengths.first()) {
            hasher = hasher.with_key_length(length.try_into().unwrap_or(0));
        }
        // A cuckoo filter would keep a copy for each repeat, and has room for only a few.
        if geometry.map(|geometry| geometry.kind()).or(self.kind) == Some(Kind::Cuckoo) {
            spool = distinct(spool)?;
        }
        let geometry = match geometry {
            Some(geometry) => geometry,
            None => {
                ensure!(spool.count() > 0, args::NO_KEYS);
                // A repeat takes up a place in a window, as any key does.
                let window = self.kind.is_some_and(|kind| kind.supports(Ability::Turn));
                self.plan(Some(if window { spool.count() } else { spool.runs() }))?
            }
        };
        let mut filter = self.create(geometry, hasher)?;
        let [count, capacity] = [spool.count(), geometry.capacity()].map(show_count);
        let overflow = format!("cannot put {count} keys in a filter planned for {capacity}");
        let mut progress = Progress::steps("inserting", spool.count());
        spool.for_each(|digests| {
            progress.advance(digests.len() as u64);
            digests::insert(&mut filter, digests).with_context(|| overflow.clone())
        })?;
        Ok((filter, spool.count()))
    }
}
