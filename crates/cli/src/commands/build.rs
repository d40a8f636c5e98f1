//! `bloomwire build`.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use bloomwire::{Filter, Geometry, Hasher, KeyType, Kind, Sizing};
use bloomwire_foreign::{Format, Size};

use super::DEFAULT_RATE;
use crate::args::{self, Hashing, Keys, SecretFile, Spelling};
use crate::digests::DigestSpool;
use crate::foreign;
use crate::number::{self, show_bytes, show_count, show_rate};
use crate::replace::{self, Destination};
use crate::stored::{self, Stored};
use crate::terminal::{self, Progress};

/// Build a filter from lists of keys
///
/// Reads standard input if no keys are named. The output is replaced only once the new filter is
/// whole and on disk.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire build users.txt.gz -o users.bloom -p 0.1%
  bloomwire build export.csv --column email --ignore-case -o users.bloom
  bloomwire build sha1-counts.txt --column 1 --delimiter : --key-type hex -o leaked.bloom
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
        "capacity", "rate", "bits_per_key", "bytes", "kind", "hashes", "hash", "seed", "ignore_case", "prefix", "key_type",
    ])]
    like: Option<PathBuf>,

    /// The kind of filter [default: blocked for rates from 10% to 0.1%, else classic]
    #[arg(long, value_parser = args::kind())]
    kind: Option<Kind>,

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

    /// How a line spells a key
    #[arg(long, value_name = "TYPE", default_value = "text")]
    key_type: Spelling,

    /// Text to keep in the file, such as the list's version
    #[arg(long, value_name = "TEXT")]
    metadata: Option<OsString>,

    /// Write another system's format
    #[arg(long, value_parser = foreign::format(), conflicts_with_all = [
        "bytes", "like", "kind", "hashes", "hash", "secret_file", "ignore_case", "prefix", "metadata",
    ])]
    format: Option<Format>,

    #[command(flatten)]
    keys: Keys,
}

impl Build {
    pub fn run(self) -> Result<()> {
        replace::check(&self.output, &self.keys.paths())?;
        replace::check(&self.output, self.secret.path().as_slice())?;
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
            // A list of hex keys decides the length rule, unless another filter has done so.
            (Some(geometry), hasher)
                if self.like.is_some() || hasher.key_type() != KeyType::Hex =>
            {
                self.in_one_pass(geometry, hasher)?
            }
            (geometry, hasher) => self.in_two_passes(geometry, hasher)?,
        };
        stored::save(&filter, Destination::lock(&self.output)?)?;

        let geometry = filter.geometry();
        if geometry.kind() == Kind::Window && count > geometry.capacity() {
            terminal::warn(format_args!(
                "the window is sure to hold only the last {} of these {} keys",
                show_count(geometry.capacity()),
                show_count(count)
            ));
        }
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

    /// The hasher, and the geometry unless that depends on counting the keys.
    fn parameters(&self) -> Result<(Option<Geometry>, Hasher)> {
        let secret = self.secret.read()?;
        if let Some(path) = &self.like {
            let file = Stored::open(path)?;
            let model = file.view_unverified(secret)?;
            return Ok((Some(*model.geometry()), *model.hasher()));
        }
        let hasher = self
            .hashing
            .hasher(self.key_type.native()?, secret)?
            .with_seed(self.seed);
        let hasher = self
            .prefix
            .map_or(Ok(hasher), |bytes| args::with_prefix(hasher, bytes))?;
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
        let mut sizing = super::plan::sizing(keys, rate, self.bytes, self.hashes);
        sizing = self
            .bits_per_key
            .into_iter()
            .fold(sizing, Sizing::bits_per_key);
        Ok(self.kind.into_iter().fold(sizing, Sizing::kind).plan()?)
    }

    fn create(&self, geometry: Geometry, hasher: Hasher) -> Result<Filter> {
        let mut filter = stored::create(geometry, hasher)?;
        filter.set_metadata(
            self.metadata
                .as_deref()
                .unwrap_or_default()
                .as_encoded_bytes(),
        )?;
        Ok(filter)
    }

    fn in_one_pass(&self, geometry: Geometry, hasher: Hasher) -> Result<(Filter, u64)> {
        let (mut filter, mut count) = (self.create(geometry, hasher)?, 0);
        self.keys.hashed(&hasher)?.for_each(|_, digests| {
            count += digests.len() as u64;
            Ok(filter.insert_batch(digests)?)
        })?;
        Ok((filter, count))
    }

    fn in_two_passes(
        &self,
        geometry: Option<Geometry>,
        mut hasher: Hasher,
    ) -> Result<(Filter, u64)> {
        let mut spool = DigestSpool::default();
        let mut lengths = BTreeSet::new();
        self.keys.hashed(&hasher)?.for_each(|batch, digests| {
            if hasher.key_type() == KeyType::Hex && lengths.len() < 2 {
                lengths.extend(batch.keys().map(<[u8]>::len));
            }
            spool.push(digests)
        })?;
        if let (1, Some(&length)) = (lengths.len(), lengths.first()) {
            hasher = hasher.with_key_length(length.try_into().unwrap_or(0));
        }
        let geometry = match geometry {
            Some(geometry) => geometry,
            None => {
                ensure!(spool.count() > 0, super::NO_KEYS);
                // A repeat takes up a place in a window, as any key does.
                let window = self.kind == Some(Kind::Window);
                self.plan(Some(if window { spool.count() } else { spool.runs() }))?
            }
        };
        let mut filter = self.create(geometry, hasher)?;
        let mut progress = Progress::steps("inserting", spool.count());
        spool.for_each(|digests| {
            progress.advance(digests.len() as u64);
            Ok(filter.insert_batch(digests)?)
        })?;
        Ok((filter, spool.count()))
    }
}
